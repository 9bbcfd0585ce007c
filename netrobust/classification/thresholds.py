"""The thresholds at which a weighted network is classified. A type depends on which edges count."""

import math
from typing import NamedTuple

import numpy as np

from netrobust.classification.reference_set import get_size_error
from netrobust.core.arrays import Floats
from netrobust.core.network import Network

_THRESHOLD_COUNT = 3
_TIE_TOLERANCE = 1e-9  # relative; weights that differ by rounding error are tied
# The sparsest network has half the edges of the densest, but a mean degree within these bounds.
_MIN_LAST_DEGREE, _MAX_LAST_DEGREE = 2, 5


class Cut(NamedTuple):
    threshold: float  # 0 keeps every edge
    edge_count: int


def list_pair_weights(network: Network) -> Floats:
    """Return the weight of each linked pair, largest first. Of two arcs, the heavier counts."""
    order = np.argsort(-network.weight, kind="stable")
    if network.directed:
        low, high = np.sort([network.source[order], network.target[order]], axis=0)
        first = np.unique(low * np.int64(len(network.individuals)) + high, return_index=True)[1]
        order = order[np.sort(first)]
    return network.weight[order]


def choose_cuts(node_count: int, weights: Floats, max_edges: int) -> list[Cut]:
    """Return cuts that span the densities at which types can be told apart, densest first.

    `weights` are in descending order. There are fewer cuts where ties leave fewer.
    """
    is_last_of_tie = np.append(weights[1:], 0) < weights * (1 - _TIE_TOLERANCE)
    sizes = (np.flatnonzero(is_last_of_tie[:max_edges]) + 1).tolist()
    counts = np.array([size for size in sizes if not get_size_error(node_count, size)])
    if not len(counts):
        return []
    sparsest = np.clip(counts[-1] / node_count, _MIN_LAST_DEGREE, _MAX_LAST_DEGREE) * node_count / 2
    chosen = []
    for target in np.geomspace(counts[-1], sparsest, _THRESHOLD_COUNT)[: len(counts)]:
        index = np.abs(np.log(counts / target)).argmin()
        chosen.append(int(counts[index]))
        counts = np.delete(counts, index)
    return [Cut(_round_threshold(weights, size), size) for size in sorted(chosen, reverse=True)]


def _round_threshold(weights: Floats, edge_count: int) -> float:
    """Return the number with the fewest digits that keeps exactly `edge_count` edges."""
    if edge_count == len(weights):
        return 0.0
    kept, dropped = float(weights[edge_count - 1]), float(weights[edge_count])
    for digits in range(1, 16):
        decimals = digits - 1 - math.floor(math.log10(kept))
        nearest = round(kept, decimals)
        threshold = nearest if nearest <= kept else round(nearest - 10.0**-decimals, decimals)
        if dropped < threshold <= kept:
            return threshold
    return kept
