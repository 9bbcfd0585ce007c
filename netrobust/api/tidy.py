from netrobust import limits
from netrobust.api import shared_options as shared
from netrobust.api.command import Command, Section, declare_command
from netrobust.api.steps import analyse_parts, build_provenance, read_source
from netrobust.core.reading import DEFAULT_READING, Reading
from netrobust.core.results import Result
from netrobust.reporting import terminal
lazy from netrobust.core.observations import Observations

type TidyResult = Result[Observations]

COMMAND = Command(
    "tidy", Section.STAGES, (limits.INDIVIDUALS, limits.SIGHTINGS), terminal.summarize_observations
)


@declare_command(COMMAND)
def tidy(source: shared.ObservationsInput, reading: Reading = DEFAULT_READING) -> TidyResult:
    """Write out a field file as it was understood: a row for each sighting.

    --plot draws a stretch of the reads or fixes with their groups, to judge the grouping by eye.

    Returns:
        `group, individual`, then `date, location, sampling_period` where known, then the file's
        other columns and any joined traits, all as text. Every other function gives the same
        result for this table as for its source.
    """
    loaded = read_source(source, reading, COMMAND.name, "observations")
    return analyse_parts(loaded, lambda part: part, build_provenance(COMMAND.name, loaded, reading))
