"""Speed of the 47 metrics against plain igraph calls, and of the two classifiers."""

import igraph
import numpy as np

from netrobust.graph_metrics.metrics import measure_graph
from netrobust.studies.types_design import PAPER_NODES, build_design
from tests.benchmarks.targets import time_baseline, write_dated_copy, write_tits
from tests.benchmarks.timing import Timing, time_function, time_netrobust, write_sightings
from tests.reference.igraph_metrics import compute_igraph_metrics

STRIDE = 40  # through the paper's 9,461 settings

# Nodes, mean degree, and how many times the baseline's time the command may take.
NETWORKS = [(60, 8, 2), (250, 8, 2), (250, 20, 2), (250, 48, 2), (250, 170, 2), (3_000, 8, 20)]


def time_network_types(directory):
    """Yield (case, timing, the reference's seconds, the target for their ratio)."""
    rng = np.random.default_rng(0)
    specs = build_design(PAPER_NODES, "block", 1)[::STRIDE]
    graphs = [spec.generate_graph(PAPER_NODES, rng) for spec in specs]
    igraph_graphs = [
        igraph.Graph(g.node_count, np.column_stack([g.source, g.target])) for g in graphs
    ]
    measure_graph(graphs[0])
    timing = Timing(time_function(lambda: [measure_graph(graph) for graph in graphs], 1), 0.0)
    reference = time_function(lambda: [compute_igraph_metrics(graph) for graph in igraph_graphs], 1)
    yield (
        f"47 metrics, {len(graphs)} of the paper's networks; reference: igraph",
        timing,
        reference,
        10,
    )

    tits, network = write_tits(directory), directory / "network.csv"
    reference = tits and time_baseline(tits, 1000)
    for command in ("classify-type", "classify-structure") if tits else ():
        yield f"{command}, tits", time_netrobust(f"{command} {tits}", 2), reference, 1 / 2
    large = write_sightings(directory, 1000, 20_000)
    for name, path in (("", large), (", with dates", write_dated_copy(large))):
        timing = time_netrobust(f"classify-structure {path}", 1)
        yield f"classify-structure, 1,000 x 20,000{name}", timing, time_baseline(large, 1000), 1
    for nodes, degree, max_ratio in NETWORKS:
        time_netrobust(
            f"simulate network random-number --nodes {nodes} --degree {degree} -o {network}", 1
        )
        timing = time_netrobust(f"classify-type {network}", 2)
        yield f"classify-type, {nodes:,} nodes of degree {degree}", timing, reference, 1 / max_ratio
