import logging

from netrobust import limits
from netrobust.api import shared_options as shared
from netrobust.api.command import Command, Section, declare_command
from netrobust.api.steps import analyse_parts, build_provenance, read_source
from netrobust.association.indices import DEFAULT_INDEX
from netrobust.core.reading import DEFAULT_READING, Reading
from netrobust.core.results import Result
from netrobust.reporting import type_terminal
from netrobust.reporting.type_thresholds import describe_binary_edges
lazy from netrobust.core.network import Network
lazy from netrobust.core.observations import Observations
lazy from netrobust.graph_metrics.binary import build_network_within_limits, threshold_edges
lazy from netrobust.graph_metrics.metrics import Metrics, measure_graph

log = logging.getLogger("netrobust")

type MetricsResult = Result[Metrics]

COMMAND = Command(
    "metrics",
    Section.TYPES,
    (limits.METRIC_NODES, limits.METRIC_EDGES),
    type_terminal.summarize_metrics,
)


@declare_command(COMMAND)
def metrics(
    source: shared.NetworkInput,
    reading: Reading = DEFAULT_READING,
    *,
    index: shared.IndexOption = DEFAULT_INDEX,
    threshold: shared.ThresholdOption = None,
    by: shared.ByOption = None,
) -> MetricsResult:
    """Measure the 47 network metrics of Airoldi, Bai & Carley (2011).

    Returns:
        `metric, value`, in the paper's order. Weights are dropped. Directed and disconnected
        networks are measured as they are, and no value is NaN.
    """
    loaded = read_source(source, reading, COMMAND.name, "observations", "network", by=by)
    provenance = build_provenance(COMMAND.name, loaded, reading, index=index, threshold=threshold)

    def analyse_part(part: Observations | Network) -> Metrics:
        network = build_network_within_limits(
            part, index, threshold, limits.METRIC_NODES, limits.METRIC_EDGES
        )
        if note := describe_binary_edges(network, threshold):
            log.info(note)
        node_count = len(network.individuals)
        return measure_graph(threshold_edges(node_count, network, threshold, network.directed))

    return analyse_parts(loaded, analyse_part, provenance)
