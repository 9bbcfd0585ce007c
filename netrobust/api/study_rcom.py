from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from netrobust import limits
from netrobust.api import shared_options as shared
from netrobust.api.command import Command, Section, declare_command, stream_batches
from netrobust.api.steps import release_checkpoint
from netrobust.association.indices import DEFAULT_INDEX
from netrobust.community.methods import DEFAULT_METHOD
from netrobust.core.results import UNSPLIT_KEY, Provenance, Result
from netrobust.exceptions import Parameter, UsageError
from netrobust.options import Option
from netrobust.reporting import terminal
lazy from netrobust.parallel.checkpoint import CheckpointedRun
lazy from netrobust.parallel.chunks import Workers
lazy from netrobust.simulation.sightings import Design
lazy from netrobust.studies.rcom_grid import RcomStudy, Study, measure_networks

type StudyResult = Result[RcomStudy]

_FIDELITIES = tuple(step / 20 for step in range(21))
_P_OBS = (0.05, 0.2, 0.4, 0.8)
_FIGURE_2_AXES = ((40,), (4,), _FIDELITIES, _P_OBS, (100,))
_PAPER_AXES = ((10, 20, 30, 40), (2, 3, 4, 5), _FIDELITIES, _P_OBS, (100,))

COMMAND = Command(
    "study rcom",
    Section.SIMULATION,
    (limits.INDIVIDUALS, limits.RUNS),
    terminal.summarize_rcom_study,
    get_table=stream_batches,
)


@declare_command(COMMAND)
def study_rcom(
    *,
    individuals: Annotated[Sequence[int] | None, shared.POPULATION_SIZE] = None,
    communities: Annotated[Sequence[int] | None, shared.COMMUNITY_COUNT] = None,
    fidelity: Annotated[Sequence[float] | None, shared.FIDELITY] = None,
    p_obs: Annotated[Sequence[float] | None, shared.P_OBS] = None,
    periods: Annotated[Sequence[int] | None, shared.PERIOD_COUNT] = None,
    paper: Annotated[bool, Option("The paper's full design: 4 x 4 x 21 x 4 cells.")] = False,
    networks: Annotated[
        int, Option("Simulated networks in each cell.", "N", minimum=1, limit=limits.RUNS)
    ] = 100,
    replicates: shared.ReplicatesOption = 100,
    index: shared.IndexOption = DEFAULT_INDEX,
    method: shared.MethodOption = DEFAULT_METHOD,
    checkpoint: shared.CheckpointOption = None,
    seed: shared.SeedOption = None,
    jobs: shared.JobsOption = None,
    scheduler: shared.SchedulerOption = None,
) -> StudyResult:
    """Measure Q and r_com over a grid of simulated studies: a row for each network.

    Each axis is a comma list. One that is left out is as in the paper's Figure 2: 40 individuals,
    4 communities, fidelity 0 to 1 by 0.05, p_obs 0.05, 0.2, 0.4 and 0.8, and 100 periods.

    Returns:
        `detail.cells` averages the rows, and `detail.recovery` says how often the communities were
        right at each level of r_com.
    """
    defaults = _PAPER_AXES if paper else _FIGURE_2_AXES
    requested = (individuals, communities, fidelity, p_obs, periods)
    axes = tuple(
        tuple(dict.fromkeys(default if values is None else values))
        for values, default in zip(requested, defaults, strict=True)
    )
    if not all(axes):
        parameter = Parameter(Design._fields[axes.index(())], ())
        raise UsageError(t"{parameter} needs at least one value.")
    study = Study(axes, networks, replicates, index, method, 0)
    study.check_size()

    settings: dict[str, object] = dict(zip(Design._fields, axes, strict=True))
    settings |= {"networks": networks, "replicates": replicates, "index": index, "method": method}
    run = CheckpointedRun(settings, seed, checkpoint)
    study, workers = replace(study, seed=run.seed), Workers(jobs, scheduler)
    rows = run.compute_rows(
        measure_networks, study, study.total, workers, label="Networks", holds_gil=True
    )
    release_checkpoint(run)
    provenance = Provenance(COMMAND.name, settings, run.seed)
    return Result({UNSPLIT_KEY: RcomStudy(study, rows)}, provenance)
