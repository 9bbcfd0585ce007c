"""Airoldi, Bai & Carley's study: whether metrics distinguish generators, and types.

Errors are balanced: the mean over classes of each class's error, so guessing gives 50% between
two classes however unequal their sizes. No setting is shared between training and test.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from netrobust.core.arrays import Floats, Ints
from netrobust.core.results import OK
from netrobust.graph_metrics.metrics import METRICS
from netrobust.parallel.checkpoint import CheckpointedRun
from netrobust.parallel.chunks import Workers, map_chunks
from netrobust.seeds import Stream, derive_seed
from netrobust.simulation.generators import GENERATORS, TYPES, GeneratorSpec, NetworkType
from netrobust.studies.types_design import build_design, number_settings
from netrobust.studies.types_features import STUDY_FEATURES, compute_study_features
lazy from netrobust.studies import types_scoring as scoring

type Groups = Mapping[str, Ints]  # the rows of each class

_COLUMNS = ("analysis", "classifier", "first", "second", "networks", "error", "auc")


@dataclass(frozen=True, eq=False)
class Sample:
    """The simulated networks: each one's generator, and its row of STUDY_FEATURES."""

    nodes: int
    generators: Sequence[str]
    features: Floats

    def group_by_generator(self, network_type: NetworkType) -> Groups:
        names = [name for name, generator in GENERATORS.items() if generator.type is network_type]
        return {name: np.flatnonzero(np.isin(self.generators, name)) for name in names}

    def group_by_type(self) -> Groups:
        groups = {str(name): self.group_by_generator(name) for name in TYPES}
        return {name: np.concatenate(list(rows.values())) for name, rows in groups.items()}

    @property
    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.features, columns=STUDY_FEATURES)
        table.insert(0, "generator", self.generators)
        table.insert(0, "type", [str(GENERATORS[name].type) for name in self.generators])
        return table


@dataclass(frozen=True, eq=False)
class TypeStudy:
    sample: Sample
    results: pd.DataFrame
    seed: int

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.results.assign(seed=self.seed, status=OK)

    def compute_mean_pairwise_error(self, classifier: str) -> float:
        rows = self.results[self.results["analysis"].eq("separability")].dropna(subset="second")
        return float(rows.loc[rows["classifier"] == classifier, "error"].mean())


class _Task(NamedTuple):
    """The classes to distinguish: a pair or, without `second`, all those in `first`."""

    analysis: str
    first: str
    second: str | None
    groups: Groups


def run_type_study(
    nodes: int, between: str, networks: int, run: CheckpointedRun, workers: Workers
) -> TypeStudy:
    specs = build_design(nodes, between, networks)
    inputs = (specs, nodes, run.seed)
    features = run.compute_rows(_measure_chunk, inputs, len(specs), workers, label="Networks")
    sample = Sample(nodes, [generator.name for generator, _ in specs], features)
    tasks = [(task, name) for task in _iter_tasks(sample) for name in scoring.CLASSIFIERS]
    shared = (features, np.array(number_settings(specs, nodes)), tasks, run.seed)
    chunks = map_chunks(_score_chunk, shared, len(tasks), workers, label="Cross-validations")
    rows = [row for chunk in chunks for row in chunk]
    types = list(sample.group_by_type().values())
    for metric, column in zip(METRICS, features.T, strict=False):
        bits = scoring.compute_information_gain(column, types)
        rows.append({"analysis": "information_gain", "first": metric, "bits": bits})
    return TypeStudy(sample, pd.DataFrame(rows).astype({"networks": "Int64"}), run.seed)


def _measure_chunk(shared: tuple[list[GeneratorSpec], int, int], start: int, stop: int) -> Floats:
    specs, nodes, seed = shared
    rows = []
    for item in range(start, stop):
        rng = np.random.default_rng(derive_seed(seed, Stream.TYPE_STUDY, item))
        while not (graph := specs[item].generate_graph(nodes, rng)).edge_count:
            pass  # the sparsest settings can leave a small network without an edge to measure
        rows.append(compute_study_features(graph))
    return np.array(rows)


def _iter_tasks(sample: Sample) -> Iterator[_Task]:
    def iter_pairs(analysis: str, groups: Groups) -> Iterator[_Task]:
        for first, second in combinations(groups, 2):
            yield _Task(analysis, first, second, {first: groups[first], second: groups[second]})

    for network_type in TYPES:
        groups = sample.group_by_generator(network_type)
        if len(groups) > 1:
            yield _Task("stability", str(network_type), None, groups)
        if len(groups) > 2:
            yield from iter_pairs("stability", groups)
    yield from iter_pairs("separability", sample.group_by_type())
    yield _Task("separability", "all", None, sample.group_by_type())


def _score_chunk(
    shared: tuple[Floats, Ints, list[tuple[_Task, str]], int], start: int, stop: int
) -> list[dict[str, object]]:
    features, settings, tasks, seed = shared
    rows: list[dict[str, object]] = []
    for task, classifier in tasks[start:stop]:
        groups = list(task.groups.values())
        network_count, task_seed = sum(map(len, groups)), derive_seed(seed, *task.groups)
        error, auc = scoring.cross_validate(classifier, features, settings, groups, task_seed)
        values = (task.analysis, classifier, task.first, task.second, network_count, error, auc)
        rows.append(dict(zip(_COLUMNS, values, strict=True)))
    return rows
