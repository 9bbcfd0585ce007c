"""The sizes above which a command refuses before it starts."""

from string.templatelib import Template
from typing import NamedTuple

from netrobust.exceptions import InputError, Parameter


class Limit(NamedTuple):
    maximum: int
    unit: str
    remedy: Template

    def check_count(
        self, count: int, required_bytes: float | None = None, parameter: str | None = None
    ) -> None:
        """Raise InputError if `count`, which may be the value of `parameter`, is over the limit."""
        if count > self.maximum:
            memory = f" and would need {required_bytes / 1e9:,.1f} GB" if required_bytes else ""
            raise InputError(
                (t"{Parameter(parameter, count)}: " if parameter else t"")
                + t"{count:,} {self.unit} exceed the limit of {self.maximum:,}{memory}. "
                + self.remedy
            )


_FILTER = t"Filter the data with {Parameter('min_sightings')} or {Parameter('where')}"
_SPLIT = _FILTER + t", or split it with {Parameter('by')}."

INDIVIDUALS = Limit(30_000, "individuals", _SPLIT)
SIGHTINGS = Limit(50_000_000, "sightings", _SPLIT)
COOCCURRENCES = Limit(
    500_000_000,
    "co-occurrences (pairs within groups)",
    t"Check that the group column names single groups, not days or sites. " + _SPLIT,
)
EDGES = Limit(30_000_000, "edges", _SPLIT)
CELLS = Limit(500_000_000, "cells", t"Split the file, or save it with a row per sighting.")
COLUMNS = Limit(500_000, "columns", t"Delete the empty ones, or save a row per sighting.")
R_STRINGS = Limit(5_000_000, "strings", t"In R, save the table with write.csv, or as Parquet.")
BYTES = Limit(2_000_000_000, "bytes of text", t"Split the file, or save it as Parquet.")
REPLICATES = Limit(10_000_000, "replicates", t"10,000 give r_com to about three decimals.")
PERMUTATIONS = Limit(1_000_000, "permutations", t"10,000 resolve p to 0.0001.")
SWAPS = Limit(10**11, "swaps", t"Omit it: the default length is enough to mix.")
PRESENCE = Limit(
    4_000_000_000, "individuals times sampling periods", t"Use longer periods, or none. " + _SPLIT
)
SIMULATED_TRIALS = Limit(
    5_000_000_000, "chances of a sighting", t"Simulate fewer individuals, or a shorter study."
)
SIMULATED_INDIVIDUALS = INDIVIDUALS._replace(remedy=SIMULATED_TRIALS.remedy)
SIMULATED_SIGHTINGS = SIGHTINGS._replace(remedy=SIMULATED_TRIALS.remedy)
SIMULATED_PERIODS = Limit(10_000_000, "sampling periods", SIMULATED_TRIALS.remedy)
RUNS = Limit(100_000_000, "data sets", t"Use a smaller grid, or fewer runs in each cell.")
SIZES = Limit(10_000, "sizes", t"A dozen show the trend.")
SCORE_EDGES = Limit(3_000_000, "edges", _SPLIT)  # shortest paths visit each, from each individual
SCORE_REPLICATES = Limit(50_000_000, "individuals times replicates", t"1,000 replicates suffice.")

# Network types cost far more for each individual than communities do.
_THRESHOLD = _FILTER + t", or keep only strong edges with {Parameter('threshold')}."
NODES = Limit(5_000, "nodes", t"Simulate a smaller network.")
STUDY_NODES = Limit(1_000, "nodes", t"Study smaller networks.")
METRIC_NODES = Limit(10_000, "individuals", _THRESHOLD)
METRIC_EDGES = Limit(1_000_000, "edges", _THRESHOLD)
TYPE_NODES = Limit(NODES.maximum, "individuals", _THRESHOLD)
TYPE_EDGES = Limit(250_000, "edges", _THRESHOLD)
STRUCTURE_INDIVIDUALS = INDIVIDUALS._replace(maximum=2_000)  # each step of a fit visits every pair

OBSERVATIONS = (INDIVIDUALS, SIGHTINGS, EDGES)
