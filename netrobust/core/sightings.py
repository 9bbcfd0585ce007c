"""Sightings between parsing and validation, after which they become Observations."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from string.templatelib import Template

import numpy as np
import pandas as pd

from netrobust.core.ambiguity import AmbiguityError, Choice
from netrobust.core.arrays import Bools, Floats, Ints
from netrobust.core.column import Column, Rows
from netrobust.core.observations import find_column
from netrobust.core.row_numbers import RowNumbers
from netrobust.exceptions import InputError, Parameter

GROUP_COLUMNS = ("date", "location", "sampling_period")  # constant within a group
STANDARD_COLUMNS = ("group", "individual", *GROUP_COLUMNS)
SECONDS_PER_DAY = 86_400.0

_MAX_BLANK_FRACTION = 0.05  # more is systematic, such as a date typed only on its first row


@dataclass(eq=False)
class ReadLog:
    """What one reading of an input dropped and noted, and the options that had no effect."""

    dropped: Counter[str] = field(default_factory=Counter)  # by reason
    notes: list[str] = field(default_factory=list)  # for the summary line
    unused: dict[Parameter, Template] = field(default_factory=dict)  # with an error message

    def format_dropped(self) -> str:
        return ", ".join(f"{count:,} {reason}" for reason, count in self.dropped.items() if count)


@dataclass(frozen=True, eq=False)
class Sightings:
    """The columns that `tidy` will write, with a cell for each sighting."""

    columns: dict[str, Column]
    row_numbers: RowNumbers
    log: ReadLog
    sources: Mapping[str, list[str]]  # a key of `columns` -> what options call its file's columns
    aliases: dict[str, str] = field(default_factory=dict)  # another name -> the key in `columns`
    seconds: Floats | None = None  # in UTC, if there are `offsets`
    offsets: Floats | None = None  # of the local clock, in seconds east of UTC
    positions: Floats | None = None  # of fixes: a row of x and y for each
    is_continuous: bool = False  # whether `seconds` is comparable between dates
    has_calendar: bool = False  # whether the dates are ISO dates
    date_formats: tuple[str, ...] = ()  # that fit, if day and month cannot be told apart

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, name: str) -> Column:
        return self.columns[find_column(name, list(self.columns), self.aliases)]

    def get_header(self, name: str) -> str:
        return ",".join(self.sources.get(name, ())) or name

    def assign_columns(self, **columns: Column) -> Sightings:
        return replace(self, columns=self.columns | columns)

    def select_rows(self, rows: Rows) -> Sightings:
        arrays = {name: getattr(self, name) for name in ("seconds", "offsets", "positions")}
        return replace(
            self,
            columns={name: column.select_rows(rows) for name, column in self.columns.items()},
            row_numbers=self.row_numbers[rows],
            **{name: array[rows] for name, array in arrays.items() if array is not None},
        )

    def build_frame(self, rows: Ints, names: Sequence[str]) -> pd.DataFrame:
        """Return the text of a few rows."""
        columns = {name: self.columns[name].select_rows(rows).to_arrow() for name in names}
        return pd.DataFrame({name: pd.array(text, dtype="str") for name, text in columns.items()})

    def drop_rows(self, mask: Bools, reason: str) -> Sightings:
        if not (count := int(np.count_nonzero(mask))):
            return self
        self.log.dropped[reason] += count
        return self.select_rows(np.flatnonzero(~mask))

    def drop_blanks(self, name: str) -> Sightings:
        """Drop the rows in which column `name` is blank. Raise InputError if there are many."""
        blank, header = ~self.columns[name].filled, self.get_header(name)
        if (count := np.count_nonzero(blank)) > max(_MAX_BLANK_FRACTION * len(self), 1):
            raise AmbiguityError(
                f"{count:,} sightings have no {header}, the first in "
                f"{self.row_numbers.describe_row(blank.argmax())}. Fill it in, or delete the rows.",
                [Choice({"fill_down": self.sources[name]}, 'a blank means "as above"')]
                if name in self.sources
                else [],
            )
        return self.drop_rows(blank, f"with no {header}")

    def require_calendar(self, subject: Template) -> None:
        """Raise InputError unless there are ISO dates, which `subject` requires."""
        if "date" not in self.columns:
            raise InputError(
                subject + t" requires dates. Name their column with {Parameter('date')}."
            )
        if self.has_calendar:
            return
        example = self["date"].get_text(self["date"].filled.argmax())
        if self.date_formats:
            raise AmbiguityError(
                subject + t" depends on the order of day and month in dates like {example}.",
                [Choice({"date_format": item}) for item in self.date_formats],
            )
        raise InputError(
            subject
            + t" requires dates with a day, a month and a year, but {self.get_header('date')} "
            t"has {example!r}. Add what is missing, or give their {Parameter('date_format')}."
        )
