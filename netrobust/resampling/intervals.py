"""Bootstrap intervals that keep their coverage where there are few blocks to draw."""

from statistics import NormalDist

import numpy as np

from netrobust.core.arrays import Floats, Ints
from netrobust.resampling.bootstrap import BootstrapPlan
from netrobust.resampling.summaries import ALPHA

MIN_INTERVAL_BLOCKS = 8
MIN_INTERVAL_REPLICATES = 100


def count_individual_blocks(plan: BootstrapPlan) -> Ints:
    """Return the number of blocks in which each individual was seen."""
    cooccurrences, block_count = plan.pairs.cooccurrences, np.int64(plan.unit_blocks.max() + 1)
    n = len(cooccurrences.seen)
    individuals = np.repeat(np.arange(n), cooccurrences.seen)
    visits = np.unique(individuals * block_count + plan.unit_blocks[cooccurrences.individual_units])
    return np.bincount(visits // block_count, minlength=n)


def compute_expanded_intervals(values: Floats, block_counts: Ints) -> tuple[Floats, Floats]:
    """Return Hesterberg's (2015) expanded percentile interval of each column, ignoring NaN.

    It takes the percentiles at which a normal interval would be as wide as Student's. A column
    with too few blocks or replicates gets NaN. `values` is sorted in place.
    """
    values.sort(axis=0)
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    tails = np.array([_compute_tail(max(int(n), MIN_INTERVAL_BLOCKS)) for n in block_counts])
    is_valid = (block_counts >= MIN_INTERVAL_BLOCKS) & (counts > 0)
    is_valid &= len(values) >= MIN_INTERVAL_REPLICATES
    ranks = np.maximum(np.floor(tails * (counts + 1)).astype(int) - 1, 0)
    low, high = (
        np.where(is_valid, values[rows, np.arange(len(counts))], np.nan)
        for rows in (ranks, counts - 1 - ranks)
    )
    return low, high


def _compute_tail(block_count: int) -> float:
    normal, freedom = NormalDist(), block_count - 1
    z = normal.inv_cdf(ALPHA / 2)
    # The Cornish-Fisher series for Student's quantile, since SciPy is slow to import.
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return normal.cdf(t * (block_count / freedom) ** 0.5)
