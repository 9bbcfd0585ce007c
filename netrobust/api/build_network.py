from netrobust import limits
from netrobust.api import shared_options as shared
from netrobust.api.command import Command, ExtraTable, Section, declare_command
from netrobust.api.steps import analyse_parts, build_provenance, read_source, stream_matrices
from netrobust.association.indices import DEFAULT_INDEX
from netrobust.core.reading import DEFAULT_READING, Reading
from netrobust.core.results import Result
from netrobust.exceptions import InputError, Parameter
from netrobust.io.writers.extensions import GRAPH_EXTENSIONS, TABLE_EXTENSIONS
from netrobust.reporting import terminal
lazy from netrobust.association.build import to_network
lazy from netrobust.core.network import Network

type NetworkResult = Result[Network]


def _stream_pairs(result: NetworkResult) -> object:
    if not all(part.compute_denominators for part in result.parts.values()):
        raise InputError(
            t"{Parameter('pairs_out')} requires observations, not a finished network. Pass the "
            t"field file instead."
        )
    return result.stream_tables(lambda part: part.iter_pair_tables())


COMMAND = Command(
    "build-network",
    Section.STAGES,
    limits.OBSERVATIONS,
    terminal.summarize_network,
    extensions=TABLE_EXTENSIONS + GRAPH_EXTENSIONS,
    extra_tables={
        "matrix": ExtraTable("The square matrix of weights.", stream_matrices, "individual"),
        "pairs": ExtraTable(
            "Every pair, even if never together, as a regression model needs.",
            _stream_pairs,
            "source target weight together denominator",
        ),
    },
)


@declare_command(COMMAND)
def build_network(
    source: shared.NetworkInput,
    reading: Reading = DEFAULT_READING,
    *,
    index: shared.IndexOption = DEFAULT_INDEX,
    by: shared.ByOption = None,
) -> NetworkResult:
    """Build the association network: a row for each pair that was seen together.

    With -o, also as .graphml, .gml or Pajek's .net. centrality writes .graphml with each
    individual's community, stability and scores.

    Returns:
        `source, target, weight, together, denominator`; an isolate is a row to itself with weight
        0. A finished network is returned unchanged. `detail.matrix` is the square matrix.
    """
    loaded = read_source(source, reading, COMMAND.name, "observations", "network", by=by)
    provenance = build_provenance(COMMAND.name, loaded, reading, index=index)
    return analyse_parts(loaded, lambda part: to_network(part, index), provenance)
