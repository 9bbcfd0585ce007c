"""How a logger's stream was cut into groups, for the methods text and the figure."""

from typing import NamedTuple

import pandas as pd


class ReadGrouping(NamedTuple):
    stream_columns: tuple[str, ...]  # a group's reads agree in these
    gap: float  # a longer pause, in seconds, always ends a group
    time_scale: float | None = None  # of the mixture; None if the pauses alone decide
    is_estimated: bool = False  # whether both were chosen from the reads


class FixGrouping(NamedTuple):
    distance: float
    interval: float
    is_degrees: bool
    is_shifted: bool  # whether times were rounded to the points halfway between multiples


class Stream(NamedTuple):
    """`excerpt` is a short stretch, with a row per read or fix, and `individual` and `group`.

    Reads add `seconds` on the local clock, and their date and stream columns. Fixes add
    `sampling_period`, and `x` and `y` as the file has them.
    """

    grouping: ReadGrouping | FixGrouping
    excerpt: pd.DataFrame
