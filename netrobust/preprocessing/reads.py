"""The times of tag reads, in the form that every grouping takes."""

from typing import NamedTuple

import numpy as np

from netrobust.core.arrays import Bools, Floats, Ints

MAX_GAP = 600.0  # seconds: a longer pause ends a mixture's flock at any time scale
_TOLERANCE_SECONDS = 1e-6


class SortedReads(NamedTuple):
    """Reads by stream, then by time. A day is the reads of one stream on one date."""

    seconds: Floats
    pauses: Floats  # before each read; infinite at the start of a stream
    day_starts: Ints
    day_ranges: Floats  # from the first read to the last, in seconds

    def find_pauses(self, gap: float) -> Bools:
        """Return the mask of the reads that follow more than `gap` seconds without one."""
        return self.pauses > gap + _TOLERANCE_SECONDS

    def get_day_ranges(self, rows: Ints) -> Floats:
        return self.day_ranges[np.searchsorted(self.day_starts, rows, "right") - 1]
