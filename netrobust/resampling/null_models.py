"""Null models, by the parallel scheme of Besag & Clifford (1989).

One chain runs backward from the data to a hub, and each permutation is a chain of the same length
from the hub. Under the null the data are then one more such chain, so the p-value is valid however
well the chain mixes, and the permutations are independent of each other.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from netrobust.core.arrays import Bools, Codes, Floats, Ints
from netrobust.core.column import factorize_keys
from netrobust.core.incidence import Incidence
from netrobust.core.observations import Observations
from netrobust.core.results import OK
from netrobust.resampling.context import Strata, find_blanks, find_context_columns
from netrobust.resampling.swaps import Chain, build_chain, build_incidence, resize_chain, run_chain
from netrobust.seeds import Stream, derive_seed

MIN_MOVABLE = 0.2
AMOUNT_RATIO = 2  # the amounts of two records that are swapped differ by less than this factor
MIN_PILOT_STEPS = 200_000  # so that on small data no possible swap is missed


class ChainSummary(NamedTuple):
    swaps: int
    accepted: float  # the fraction of swaps
    movable: float  # the fraction of sightings that can move
    fixed: float  # the fraction of sightings whose time or place is blank


@dataclass(frozen=True, eq=False)
class NullModel:
    strata: Strata
    chain: Chain
    state: Codes  # of the observed data
    hub: Codes
    seed: int
    summary: ChainSummary

    @property
    def is_testable(self) -> bool:
        return self.summary.movable >= MIN_MOVABLE

    @property
    def status(self) -> str:
        return (
            OK if self.is_testable else f"cannot be tested: {format_movable(self.summary.movable)}"
        )

    @property
    def observed(self) -> Incidence:
        """The observed data, in the layout of the permutations."""
        return build_incidence(self.chain, self.state)

    def draw_permutation(self, item: int) -> Incidence:
        return build_incidence(self.chain, run_chain(self.chain, self.hub, self.seed, item).state)


def format_percent(fraction: float) -> str:
    """Round down, so that a fraction below MIN_MOVABLE never appears to reach it."""
    return "under 1%" if 0 < fraction < 0.01 else f"{int(100 * fraction + 1e-9)}%"


def format_movable(movable: float) -> str:
    return f"{f'only {format_percent(movable)}' if movable else 'none'} of the sightings can move"


def assign_strata(observations: Observations, strata: Strata) -> Codes:
    """Return each sighting's stratum. A group with a blank date or place is one of its own."""
    codes, blank = observations.factorize_columns(strata), _find_fixed(observations, strata)
    incidence = observations.incidence
    keys = [np.where(blank, len(codes) + incidence.sighting_groups, codes)]
    if observations.keeps_periods and not incidence.is_pairwise:  # whose chain does this itself
        keys.append(incidence.group_units[incidence.sighting_groups])
    if incidence.amounts is not None:
        keys.append(_classify_amounts(incidence.amounts)[incidence.sighting_groups])
    if (is_source := observations.find_sources()) is not None:
        keys.append(is_source.astype(np.int32))
    return factorize_keys(*keys).astype(np.int32) if blank.any() or keys[1:] else codes


def _classify_amounts(amounts: Floats) -> Ints:
    """Swaps within these classes nearly keep each individual's total, which differs by habit."""
    ratios = amounts.max() / np.where(amounts > 0, amounts, np.inf)  # free of the unit
    ranks = np.floor(np.log(np.clip(ratios, 1, 1e300)) / np.log(AMOUNT_RATIO) + 1e-9)
    return np.where(amounts > 0, 1 + ranks, 0).astype(np.int64)


def _find_fixed(observations: Observations, strata: Strata) -> Bools:
    context = ("date", *observations.location_columns)
    return find_blanks(observations, [name for name in strata if name in context])


def build_null_model(
    observations: Observations, strata: Strata, seed: int, swaps: int | None = None
) -> NullModel:
    strata = tuple(observations.resolve_column(name) for name in strata)
    chain, observed = build_chain(observations.incidence, assign_strata(observations, strata))
    # `movable` is a property of the data, so the pilot chain does not use `seed`.
    pilot = resize_chain(chain, max(MIN_PILOT_STEPS, int(chain.steps.sum())))
    _, accepted, moved = run_chain(pilot, observed, 0, 0)
    if swaps is not None:
        chain = resize_chain(chain, swaps)
    seed = derive_seed(seed, Stream.SWAPS, *strata)
    hub = run_chain(chain, observed, derive_seed(seed, Stream.HUB), 0, backward=True).state
    movable = moved.sum() / max(chain.incidence.indptr[-1], 1)
    accepted_fraction = accepted / max(int(pilot.steps.sum()), 1)
    fixed = float(_find_fixed(observations, strata).mean())
    summary = ChainSummary(int(chain.steps.sum()), accepted_fraction, float(movable), fixed)
    return NullModel(strata, chain, observed, hub, seed, summary)


def build_schedule_null(observations: Observations, seed: int) -> NullModel:
    """Return swaps within dates where those can be tested, and free swaps otherwise."""
    time = find_context_columns(observations).time
    if time and (model := build_null_model(observations, time, seed)).is_testable:
        return model
    return build_null_model(observations, (), seed)
