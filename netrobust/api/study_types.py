from typing import Annotated

from netrobust import limits
from netrobust.api import shared_options as shared
from netrobust.api.command import Command, ExtraTable, Section, declare_command, stack_attribute
from netrobust.api.steps import release_checkpoint
from netrobust.core.results import UNSPLIT_KEY, Provenance, Result
from netrobust.options import Option
from netrobust.reporting import type_terminal
from netrobust.simulation.settings import BETWEEN_MODES
from netrobust.studies.types_design import DEFAULT_NETWORKS, PAPER_NODES
lazy from netrobust.parallel.checkpoint import CheckpointedRun
lazy from netrobust.parallel.chunks import Workers
lazy from netrobust.studies.types import TypeStudy, run_type_study

type StudyResult = Result[TypeStudy]

COMMAND = Command(
    "study types",
    Section.SIMULATION,
    (limits.STUDY_NODES,),
    type_terminal.summarize_type_study,
    extra_tables={
        "metrics": ExtraTable("Each simulated network's metrics.", stack_attribute("sample.table"))
    },
)


@declare_command(COMMAND)
def study_types(
    *,
    nodes: Annotated[
        int,
        Option(
            "Nodes in each network. Fewer are quicker.",
            "N",
            minimum=20,
            maximum=limits.STUDY_NODES.maximum,
        ),
    ] = PAPER_NODES,
    between: Annotated[
        str, Option("Link cells by pairs of nodes, or by single bridges.", choices=BETWEEN_MODES)
    ] = "block",
    networks: Annotated[
        int,
        Option(
            "Repeat a generator's settings until it has this many networks.",
            "N",
            minimum=5,
            maximum=100_000,
        ),
    ] = DEFAULT_NETWORKS,
    checkpoint: shared.CheckpointOption = None,
    seed: shared.SeedOption = None,
    jobs: shared.JobsOption = None,
    scheduler: shared.SchedulerOption = None,
) -> StudyResult:
    """Repeat the study of Airoldi, Bai & Carley (2011): can metrics tell network types apart?

    Returns:
        `analysis` is "stability" (can a type's generators be told apart?), "separability" (can
        types?) or "information_gain". `first` and `second` are what was told apart; where `second`
        is empty, it was everything within `first`. `error` is balanced and five-fold
        cross-validated, with each setting held out whole.
        `detail.sample.table` has every network's metrics.
    """
    settings = {"study": "types", "nodes": nodes, "between": between, "networks": networks}
    run = CheckpointedRun(settings, seed, checkpoint)
    study = run_type_study(nodes, between, networks, run, Workers(jobs, scheduler))
    release_checkpoint(run)
    return Result({UNSPLIT_KEY: study}, Provenance(COMMAND.name, settings, run.seed))
