"""The classifier's error rates. The default versions use fewer networks, and so looser bounds."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pytest

import netrobust
from netrobust.classification.conformal import MIN_FIT
from netrobust.classification.placement import classify_graph, compute_placement
from netrobust.classification.reference_set import build_reference_set
from netrobust.classification.references import generate_reference
from netrobust.classification.verdicts import Separation
from netrobust.parallel.chunks import Workers
from netrobust.simulation.generators import GENERATORS, TYPES
from netrobust.simulation.graph_builder import mix_graphs
from netrobust.simulation.settings import Settings, Size
from tests.statistical.graph_zoo import (
    EXTERNAL_GENERATORS,
    UNTYPED_GENERATORS,
    generate_builtin_graph,
    generate_external_graph,
)

WORKERS = Workers()
SIZES = [(60, 4), (60, 10), (80, 6), (120, 8), (120, 16), (250, 6), (250, 12), (500, 4), (500, 10)]


class Outcome(NamedTuple):
    source: str
    truth: str
    likeliest: str
    probability: float
    verdict: str


@cache
def get_references(nodes, edges):
    return build_reference_set([(nodes, edges)], nodes * edges, WORKERS)


def build_outcome(source, truth, placement):
    return Outcome(
        source, truth, placement.ranked_types[0], placement.probability.max(), placement.verdict
    )


def report_error_rates(outcomes):
    """Return the shares of wrong types and of `none`, and print them by generator."""
    error = np.array([item.likeliest != item.truth for item in outcomes])
    rejection = np.array([item.verdict == "none" for item in outcomes])
    sources = np.array([item.source for item in outcomes])
    for source in [*dict.fromkeys(sources), None]:
        rows = sources == source if source else slice(None)
        print(f"{source or 'all'}: {len(error[rows])} networks,", end=" ")
        print(f"{error[rows].mean():.1%} wrong, {rejection[rows].mean():.1%} none")
    return error.mean(), rejection.mean()


def classify_samples(sources, sizes, seed):
    """Classify each network as the command would, with references and a seed of its own."""
    rng = np.random.default_rng(seed)
    for n, d in sizes:
        for name, truth, generate in sources:
            graph = generate(n, d, int(rng.integers(2**31)))
            yield build_outcome(
                name, truth, classify_graph(graph, int(rng.integers(2**31)), WORKERS)
            )


BUILTIN = [
    (name, generator.type, partial(generate_builtin_graph, name))
    for name, generator in GENERATORS.items()
]
EXTERNAL = [
    (name, network_type, partial(generate_external_graph, generate))
    for network_type, sources in EXTERNAL_GENERATORS.items()
    for name, generate in sources.items()
]
UNTYPED = [
    (name, "none", partial(generate_external_graph, generate))
    for name, generate in UNTYPED_GENERATORS.items()
]


@pytest.mark.verify
def test_error_rate_on_builtin_generators():
    error, _ = report_error_rates(list(classify_samples(BUILTIN, SIZES * 2, seed=911)))
    assert error <= 0.03


@pytest.mark.verify
def test_error_rate_on_external_generators():
    error, rejection = report_error_rates(list(classify_samples(EXTERNAL, SIZES, seed=912)))
    assert error <= 0.1
    assert rejection <= 0.1


@pytest.mark.verify
def test_rejection_rate_on_untyped_networks():
    _, rejection = report_error_rates(list(classify_samples(UNTYPED, SIZES, seed=913)))
    assert rejection >= 0.8


@pytest.mark.verify
def test_rejection_rate_on_geometric_networks():
    """These are the hardest to reject, because their clusters resemble cells."""
    _, rejection = report_error_rates(list(classify_samples(UNTYPED[:1], SIZES * 5, seed=916)))
    assert rejection >= 0.8


@pytest.mark.verify
def test_pairwise_error_on_the_papers_grid():
    study = netrobust.study_types(seed=904).detail
    error = study.compute_mean_pairwise_error("netrobust")
    print(f"{error:.2%} on settings that were held out")
    assert error <= 0.02
    assert study.compute_mean_pairwise_error("naive-bayes") > error


@pytest.mark.verify
def test_error_rate_on_a_sample_of_external_generators():
    error, rejection = report_error_rates(list(classify_samples(EXTERNAL[::3], [(60, 6)], seed=1)))
    assert error == 0
    assert rejection <= 1 / 6


def test_rejection_rate_on_a_sample_of_untyped_networks():
    assert report_error_rates(list(classify_samples(UNTYPED[:3], [(64, 10)], seed=2)))[1] == 1


def iter_held_out(nodes, edges, count):
    references = get_references(nodes, edges)
    for number in range(count):
        (generator, _), graph = generate_reference(nodes, edges, 915, number)
        if generator.type != "ring-lattice":
            yield TYPES.index(generator.type), compute_placement(graph, references)


@pytest.mark.verify
def test_probability_is_calibrated_and_fit_is_a_p_value():
    """On networks small enough for errors to be common."""
    sizes, count, tolerance = [(20, 50), (24, 60), (34, 78), (60, 120)], 3000, 0.03
    results = [row for size in sizes for row in iter_held_out(*size, count)]
    predicted = np.array([placement.probability for _, placement in results]).ravel()
    actual = np.eye(len(TYPES))[[label for label, _ in results]].ravel()
    for low, high in (0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1):
        rows = (predicted > low) & (predicted <= high)
        print(f"{rows.sum()} stated {predicted[rows].mean():.3f}, true {actual[rows].mean():.3f}")
        sampling_error = 2 * actual[rows].std() / rows.sum() ** 0.5
        assert actual[rows].mean() == pytest.approx(
            predicted[rows].mean(), abs=tolerance + sampling_error
        )
    fit = np.array([placement.fits[label].p_value for label, placement in results])
    print(f"below {MIN_FIT}: {np.mean(fit < MIN_FIT):.3f}, below 0.5: {np.mean(fit < 0.5):.3f}")
    assert np.mean(fit < MIN_FIT) <= MIN_FIT + tolerance / 3
    assert np.mean(fit < 0.5) == pytest.approx(0.5, abs=2 * tolerance)


@pytest.mark.parametrize("other", ["scale-free-power", "core-periphery-uniform"])
def test_a_mixture_is_rejected_and_its_components_rank_first(other):
    rng, size = np.random.default_rng(3), Size(130, 12)
    generators = [GENERATORS["small-world-rewire"], GENERATORS[other]]
    graphs = [
        item.build_spec(size, Settings()).generate_graph(size.nodes, rng) for item in generators
    ]
    placement = classify_graph(mix_graphs(graphs, [0.5, 0.5], rng), 3, WORKERS)
    assert placement.verdict == "none"
    assert placement.separation is Separation.CLOSE
    assert set(placement.ranked_types[:2]) == {item.type for item in generators}
