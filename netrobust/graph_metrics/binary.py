"""From a weighted network to the binary graph on which the metrics and types are defined."""

import numpy as np

from netrobust.association.build import to_network
from netrobust.core.graph import Graph
from netrobust.core.network import Edges, Network
from netrobust.core.observations import Observations
from netrobust.limits import EDGES, Limit


def threshold_edges(
    node_count: int, edges: Edges | Network, threshold: float | None, directed: bool = False
) -> Graph:
    mask = edges.weight >= (threshold or 0)
    return Graph(node_count, edges.source[mask], edges.target[mask], directed)


def build_network_within_limits(
    data: Observations | Network,
    index: str,
    threshold: float | None,
    node_limit: Limit,
    edge_limit: Limit = EDGES,
) -> Network:
    """The limits are checked before the network is built, as far as they can be."""
    node_limit.check_count(len(data.individuals))
    network = to_network(data, index, EDGES if threshold else edge_limit)
    edge_limit.check_count(int(np.count_nonzero(network.weight >= (threshold or 0))))
    return network
