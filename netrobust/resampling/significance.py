"""The permutation test: which of chance, timing, place and carry-over can be ruled out."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from netrobust.association.build import compute_edges
from netrobust.community.detection import find_failures
from netrobust.community.methods import METHODS
from netrobust.core.arrays import Codes, Floats
from netrobust.core.incidence import Incidence
from netrobust.core.observations import Observations
from netrobust.core.results import OK
from netrobust.parallel.chunks import Workers, map_chunks
from netrobust.resampling import recurrence
from netrobust.resampling.context import Strata, find_context_columns, format_strata, is_informative
from netrobust.resampling.explanations import Explanation, NullTest, Significance
from netrobust.resampling.failures import log_failures
from netrobust.resampling.null_models import NullModel, assign_strata, build_null_model
from netrobust.resampling.statistics import STATISTICS
from netrobust.resampling.summaries import NO_PAIRS, compute_p_value
from netrobust.seeds import derive_seed

MAX_BASELINE_PERMUTATIONS = 200  # of the simpler nulls behind `within`, which have no row


class Measure(NamedTuple):
    statistic: str
    association_index: str
    method: str

    def compute_value(self, incidence: Incidence, seed: int, is_observed: bool = False) -> float:
        edges, n = compute_edges(incidence, self.association_index), incidence.individual_count
        return STATISTICS[self.statistic].compute_value(n, edges, self.method, seed, is_observed)

    @property
    def uses_communities(self) -> bool:
        return STATISTICS[self.statistic].uses_method


def run_permutation_test(
    observations: Observations,
    within: Strata | None,
    measure: Measure,
    permutations: int,
    swaps: int | None,
    seed: int,
    workers: Workers,
) -> Significance:
    """Test swaps `within` these columns or, by default, each null model that the data allow."""
    incidence, (time, location) = observations.incidence, find_context_columns(observations)
    observed = measure.compute_value(incidence, seed, is_observed=True)
    has_periods = is_informative(observations, ["sampling_period"])

    def list_controls(strata: Strata) -> frozenset[Explanation]:
        by_period = has_periods and (observations.keeps_periods or "sampling_period" in strata)
        controls = {
            Explanation.CHANCE: True,
            Explanation.TIMING: by_period or (bool(time) and set(time) <= set(strata)),
            Explanation.PLACE: bool(location) and set(location) <= set(strata),
        }
        return frozenset(name for name, is_kept in controls.items() if is_kept)

    @cache
    def prepare_recurrence(by_period: bool) -> tuple[recurrence.Timeline | None, Codes | None]:
        timeline = recurrence.build_timeline(observations, by_period)
        if not (timeline and measure.uses_communities):
            return timeline, None
        settings = (measure.association_index, measure.method, seed, workers)
        return timeline, recurrence.detect_distant_communities(incidence, timeline, *settings)

    def run_test(strata: Strata, count: int = permutations) -> NullTest:
        model = build_null_model(observations, strata, seed, swaps)
        status = NO_PAIRS if np.isnan(observed) else model.status
        chunks = map_chunks(
            _compute_chunk,
            (model, measure),
            count if status == OK else 0,
            workers,
            label=f"Swaps within {format_strata(strata)}" if strata else "Free swaps",
            holds_gil=measure.uses_communities and METHODS[measure.method].holds_gil,
        )
        values = np.concatenate([np.empty(0), *chunks])
        p_value, controls = compute_p_value(observed, values), list_controls(strata)
        is_failed = np.isnan(values)  # swaps keep the group sizes, so there are always edges
        log_failures(failure_count := int(is_failed.sum()))
        test = NullTest(
            strata, controls, values[~is_failed], p_value, model.summary, status, failure_count
        )
        if status != OK or Explanation.TIMING not in controls:
            return test
        by_date = "date" in time and "date" in strata and not observations.keeps_periods
        timeline, labels = prepare_recurrence(not by_date)
        if not timeline:
            return test
        p_value = recurrence.compute_recurrence_p_value(
            observations, model, timeline, labels, count, workers
        )
        if labels is not None:
            log_failures(block_count := int(find_failures(labels.T).sum()))
            failure_count += block_count
        return replace(
            test, recurrence_p_value=p_value, timeline=timeline, failure_count=failure_count
        )

    context = {*time, *location, "date", "sampling_period", "location"}
    requested = tuple(map(observations.resolve_column, within or ()))
    traits = tuple(name for name in requested if name not in context)
    if within:
        # The verdict also needs free swaps, and these strata without their traits.
        simpler = dict.fromkeys([(), tuple(name for name in requested if name in context)])
        count = min(permutations, MAX_BASELINE_PERMUTATIONS)
        baselines = [run_test(strata, count) for strata in simpler if strata != requested]
        tests = [run_test(requested)]
    elif within is not None:
        baselines = tests = [run_test(())]
    else:
        baselines = [run_test(())]
        tests = [*baselines]
        for strata in filter(None, (time, location and time + location)):
            # With one location a day, a null model equals the previous one, and must agree with it.
            if tests[-1].strata and _has_same_strata(observations, strata, tests[-1].strata):
                tests.append(replace(tests[-1], strata=strata, controls=list_controls(strata)))
            else:
                tests.append(run_test(strata))
        if time and location and tests[-1].status != OK:
            tests.append(run_test(location))
    recorded = list_controls(time + location)
    n = incidence.individual_count
    return Significance(
        measure.statistic, observed, tuple(tests), tuple(baselines), recorded, traits, n, seed
    )


def _has_same_strata(observations: Observations, first: Strata, second: Strata) -> bool:
    return np.array_equal(assign_strata(observations, first), assign_strata(observations, second))


def _compute_chunk(shared: tuple[NullModel, Measure], start: int, stop: int) -> Floats:
    model, measure = shared
    return np.array(
        [
            measure.compute_value(model.draw_permutation(item), derive_seed(model.seed, item))
            for item in range(start, stop)
        ]
    )
