"""How well the observed association indices estimate the true ones (Whitehead 2008)."""

import math

import numpy as np

from netrobust.association.build import compute_edges
from netrobust.association.replicate_weights import compute_replicate_weights
from netrobust.community.methods import DEFAULT_METHOD
from netrobust.core.arrays import Codes
from netrobust.core.incidence import Incidence
from netrobust.core.reading import TOTAL_INDEX
from netrobust.resampling.blocks import Blocks
from netrobust.resampling.bootstrap import draw_counts, plan_bootstrap

TARGET_ACCURACY = 0.8
_DESIGN_REPLICATES = 256
_MIN_DESIGN_EFFECT = 1.1  # independent groups reach this by sampling error
_MAX_DESIGN_CELLS = 2**26


def estimate_accuracy(incidence: Incidence, design_effect: float) -> tuple[float, float]:
    """Return the social differentiation S and the accuracy, by the method of moments.

    Each pair's count is binomial given its true simple ratio index, with the variance multiplied
    by `design_effect`. With amounts, its total is instead a sum over a Poisson number of records.
    """
    _, _, weight, together = compute_edges(incidence, _choose_index(incidence))
    pair_count = incidence.count_pairs()
    if together is None or not len(weight) or pair_count < 2:
        return math.nan, math.nan
    mean = float(weight.sum()) / pair_count
    variance = float(weight @ weight) / pair_count - mean**2
    if variance < 1e-12 * (1 if incidence.amounts is None else mean**2):
        return 0.0, 0.0
    if incidence.amounts is not None:  # the sum of squares is unbiased for a total's variance
        noise = incidence.amounts**2 * incidence.group_sizes * (incidence.group_sizes - 1) / 2
    else:
        # w (1 - w) / (d - 1) is unbiased for a pair's sampling variance. At d = 1, w is all noise.
        denominator = together / weight
        noise = np.where(
            denominator > 1.5, weight * (1 - weight) / np.maximum(denominator - 1, 1), 1
        )
    true_variance = max(0.0, variance - design_effect * float(noise.sum()) / pair_count)
    return math.sqrt(true_variance) / mean, math.sqrt(true_variance / variance)


def _choose_index(incidence: Incidence) -> str:
    return "sri" if incidence.amounts is None else TOTAL_INDEX


def compute_effort_factor(accuracy: float) -> float:
    """Return the multiple of the data that would reach TARGET_ACCURACY; NaN at an accuracy of 0."""
    odds = TARGET_ACCURACY**2 / (1 - TARGET_ACCURACY**2)
    return odds * (1 - accuracy**2) / accuracy**2 if accuracy > 0 else math.nan


def estimate_design_effect(incidence: Incidence, blocks: Blocks) -> float:
    """Return the variance of the indices when blocks are drawn, over that when units are."""
    if not 1 < blocks.block_count < incidence.unit_count:
        return 1.0
    # This is a property of the data, so it does not use the caller's seed.
    plan = plan_bootstrap(incidence, _choose_index(incidence), DEFAULT_METHOD, 0)
    source, target, *_ = plan.pairs.cooccurrences
    if not len(source):
        return 1.0
    observed = compute_replicate_weights(*plan.pairs, np.ones((incidence.unit_count, 1), np.int32))
    count = min(_DESIGN_REPLICATES, max(8, _MAX_DESIGN_CELLS // len(source)))

    def sum_squares(unit_blocks: Codes) -> float:
        total, block_count = 0.0, int(unit_blocks.max()) + 1
        for start in range(0, count, plan.lane_count):
            counts = draw_counts(unit_blocks, 0, start, min(count, start + plan.lane_count))
            weights, drawn = compute_replicate_weights(*plan.pairs, counts)
            total += ((weights - observed[0]) ** 2).sum(where=drawn[:, source] & drawn[:, target])
        return total * block_count / (block_count - 1)

    ratio = sum_squares(blocks.unit_blocks) / (sum_squares(plan.unit_blocks) or math.inf)
    return ratio if ratio >= _MIN_DESIGN_EFFECT else 1.0
