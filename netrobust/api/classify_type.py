from typing import Annotated

from netrobust import limits
from netrobust.api import shared_options as shared
from netrobust.api.command import Command, ExtraTable, Section, declare_command, stack_attribute
from netrobust.api.steps import analyse_parts, build_provenance, read_source
from netrobust.association.indices import DEFAULT_INDEX
from netrobust.core.reading import DEFAULT_READING, Reading
from netrobust.core.results import Result
from netrobust.options import Option
from netrobust.reporting import type_terminal
from netrobust.seeds import resolve_seed
lazy from netrobust.classification.classify import Classification, classify_network
lazy from netrobust.io.load import Kind
lazy from netrobust.parallel.chunks import Workers

type ClassifyResult = Result[Classification]

COMMAND = Command(
    "classify-type",
    Section.TYPES,
    (limits.TYPE_NODES, limits.TYPE_EDGES),
    type_terminal.summarize_classification,
    describe_part=type_terminal.format_classification,
    extra_tables={
        "thresholds": ExtraTable(
            "The likeliest type at each threshold.",
            stack_attribute("threshold_table"),
            "threshold edges type probability fit verdict distance status",
        )
    },
)


@declare_command(COMMAND)
def classify_type(
    source: shared.NetworkInput,
    reading: Reading = DEFAULT_READING,
    *,
    index: shared.IndexOption = DEFAULT_INDEX,
    threshold: Annotated[
        float | None,
        Option(
            "Count only edges of at least this weight. By default any edge or, if that is too "
            "dense, the lowest threshold that is not.",
            "WEIGHT",
            minimum=0,
        ),
    ] = None,
    replicates: Annotated[
        int,
        Option(
            "Also say how often each type wins in this many bootstraps.",
            "N",
            minimum=0,
            limit=limits.REPLICATES,
            applies_to=shared.BEFORE_NETWORK,
        ),
    ] = 0,
    by: shared.ByOption = None,
    seed: shared.SeedOption = None,
    jobs: shared.JobsOption = None,
    scheduler: shared.SchedulerOption = None,
) -> ClassifyResult:
    """Say which of six types a network is, or which mixture of two, if any.

    The types are ring-lattice, small-world, random, scale-free, core-periphery and cellular.

    Returns:
        A row for each type, likeliest first. `probability` assumes that the network is one of the
        six; `fit` is a p-value for how typical it is of that type. `verdict` is the likeliest type
        if that fits, and otherwise "none". Where the network is too small, sparse or dense to tell,
        `status` says so and the numbers are empty. `mixture_share` is the type's share of the edges
        in the nearest mixture, and `mixture_verdict` says whether that fits. `across_thresholds`
        says whether the likeliest type changes in `detail.threshold_table`. For observations,
        `structure` is the verdict of `classify_structure`, and `swapped_share` and
        `bootstrap_share` say how often each type is the likeliest in swapped and resampled data.
    """
    seed, workers = resolve_seed(seed), Workers(jobs, scheduler)
    kinds: tuple[Kind, ...] = ("observations", "network")
    loaded = read_source(source, reading, COMMAND.name, *kinds, by=by, resampling=bool(replicates))
    settings = {"index": index, "threshold": threshold, "replicates": replicates or None}
    provenance = build_provenance(COMMAND.name, loaded, reading, seed, **settings)
    arguments = (index, threshold, replicates, seed, workers)
    return analyse_parts(loaded, lambda part: classify_network(part, *arguments), provenance)
