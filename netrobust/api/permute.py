import logging
from dataclasses import replace
from typing import Annotated

from netrobust import limits
from netrobust.api import shared_options as shared
from netrobust.api.command import (
    Command,
    ExtraTable,
    Section,
    declare_command,
    stack_attribute,
)
from netrobust.api.steps import (
    analyse_parts,
    build_provenance,
    read_source,
)
from netrobust.association.indices import DEFAULT_INDEX
from netrobust.community.methods import DEFAULT_METHOD
from netrobust.core.reading import DEFAULT_READING, Reading
from netrobust.core.results import OK, Result
from netrobust.exceptions import Parameter
from netrobust.options import Option, Requirement
from netrobust.reporting import explanations, terminal
from netrobust.resampling.statistics import DEFAULT_STATISTIC, STATISTICS
from netrobust.seeds import resolve_seed
lazy from netrobust.core.observations import Observations
lazy from netrobust.parallel.chunks import Workers
lazy from netrobust.resampling.context import parse_strata
lazy from netrobust.resampling.explanations import Significance
lazy from netrobust.resampling.significance import Measure, run_permutation_test

log = logging.getLogger("netrobust")

type PermuteResult = Result[Significance]

_USES_METHOD = Requirement(
    lambda specified: STATISTICS[specified.get("statistic", DEFAULT_STATISTIC)].uses_method,
    t"has no effect on this {Parameter('statistic')}, which uses no communities. Omit it",
)

COMMAND = Command(
    "permute",
    Section.COMMUNITIES,
    (*limits.OBSERVATIONS, limits.PERMUTATIONS),
    terminal.summarize_significance,
    describe_part=explanations.describe_significance,
    extra_tables={
        "null": ExtraTable(
            "The whole null distribution.",
            stack_attribute("distribution"),
            "within permutation statistic value",
        )
    },
)


@declare_command(COMMAND)
def permute(
    source: shared.ObservationsInput,
    reading: Reading = DEFAULT_READING,
    *,
    index: shared.IndexOption = DEFAULT_INDEX,
    method: Annotated[str, replace(shared.METHOD, requires=_USES_METHOD)] = DEFAULT_METHOD,
    statistic: Annotated[
        str,
        Option(
            "Modularity Q, or the index's coefficient of variation (preferred companions).",
            choices=STATISTICS,
        ),
    ] = DEFAULT_STATISTIC,
    within: shared.WithinOption = None,
    permutations: shared.PermutationsOption = 1000,
    swaps: Annotated[
        int | None,
        Option(
            "Trial swaps in each chain. By default, enough to mix.",
            "N",
            minimum=1,
            limit=limits.SWAPS,
        ),
    ] = None,
    by: shared.ByOption = None,
    seed: shared.SeedOption = None,
    jobs: shared.JobsOption = None,
    scheduler: shared.SchedulerOption = None,
) -> PermuteResult:
    """Test whether chance, timing, place or carry-over can explain the structure.

    Swaps keep each group's size and each individual's number of sightings. By default there is a
    row for each null that the data allow: free swaps, swaps within dates, and swaps within dates
    and places. Rows within dates also test whether the same pairs recur much later.

    Returns:
        A row for each null model. `verdict` is the first explanation that was not ruled out.
        `detail.findings` has those of the swaps, and `detail.distribution` every permuted value.
    """
    seed, workers = resolve_seed(seed), Workers(jobs, scheduler)
    loaded = read_source(source, reading, COMMAND.name, "observations", by=by, resampling=True)
    measure = Measure(statistic, index, method)

    def analyse_part(part: Observations) -> Significance:
        strata = None if within is None else parse_strata(within)
        result = run_permutation_test(part, strata, measure, permutations, swaps, seed, workers)
        for test in result.tests:
            if test.status != OK:
                log.warning("No p-value for --within %s (%s).", test.within, test.status)
        return result

    settings: dict[str, object] = {"statistic": statistic, "index": index, "method": method}
    settings |= {"within": within, "permutations": permutations, "swaps": swaps}
    provenance = build_provenance(COMMAND.name, loaded, reading, seed, **settings)
    return analyse_parts(loaded, analyse_part, provenance)
