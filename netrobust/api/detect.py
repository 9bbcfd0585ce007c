import logging
from dataclasses import replace

from netrobust import limits
from netrobust.api import shared_options as shared
from netrobust.api.command import (
    Command,
    Section,
    declare_command,
)
from netrobust.api.steps import (
    analyse_parts,
    build_provenance,
    match_result,
    read_references,
    read_source,
)
from netrobust.association.indices import DEFAULT_INDEX
from netrobust.community.methods import DEFAULT_METHOD, METHODS
from netrobust.core.reading import DEFAULT_READING, Reading
from netrobust.core.results import Result
from netrobust.io.writers.extensions import GRAPHML, TABLE_EXTENSIONS
from netrobust.reporting import terminal
from netrobust.seeds import resolve_seed
lazy from netrobust.association.build import to_network
lazy from netrobust.community.detection import detect_partition
lazy from netrobust.core.network import Network
lazy from netrobust.core.observations import Observations
lazy from netrobust.core.partition import Partition

log = logging.getLogger("netrobust")

type DetectResult = Result[Partition]

COMMAND = Command(
    "detect",
    Section.STAGES,
    limits.OBSERVATIONS,
    terminal.summarize_partition,
    extensions=(*TABLE_EXTENSIONS, GRAPHML),
)


@declare_command(COMMAND)
def detect(
    source: shared.NetworkInput,
    reading: Reading = DEFAULT_READING,
    *,
    index: shared.IndexOption = DEFAULT_INDEX,
    method: shared.MethodOption = DEFAULT_METHOD,
    match: shared.MatchOption = None,
    by: shared.ByOption = None,
    seed: shared.SeedOption = None,
) -> DetectResult:
    """Find the communities: a row for each individual.

    Returns:
        `individual, community, modularity, method`, and `seed` for a method that draws random
        numbers. Communities count from 1, largest first, unless `by` or `match` numbers them after
        an earlier partition; each isolate has its own. `detail.network` is the network in which
        they were detected.
    """
    seed = resolve_seed(seed)
    used_seed = None if METHODS[method].is_deterministic else seed
    loaded = read_source(source, reading, COMMAND.name, "observations", "network", by=by)
    references = read_references(match, reading, COMMAND.name, loaded.by)

    def analyse_part(part: Observations | Network) -> Partition:
        network = to_network(part, index)
        if network.directed:
            log.info("Communities ignore direction: each pair's two weights are summed.")
        if not len(network.weight):
            log.warning("Q is empty: no two individuals were seen together.")
        return replace(detect_partition(network, method, seed), seed=used_seed)

    settings = {"index": index, "method": method}
    provenance = build_provenance(COMMAND.name, loaded, reading, used_seed, **settings)
    return match_result(analyse_parts(loaded, analyse_part, provenance), references)
