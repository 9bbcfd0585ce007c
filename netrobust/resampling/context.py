"""When and where the groups were seen, as far as the observations record it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from netrobust.core.arrays import Bools, Codes
from netrobust.core.observations import Observations
from netrobust.options import split_commas

# A column rules nothing out if it is mostly blank, or if nearly all its values are the same.
MAX_BLANK_FRACTION = 0.5
MAX_MODE_FRACTION = 0.9

type Strata = tuple[str, ...]  # the columns that swaps stay within, or that define blocks


class ContextColumns(NamedTuple):
    """Each is empty where the observations have no informative column."""

    time: tuple[str, ...]
    location: tuple[str, ...]


def parse_strata(within: str | Sequence[str]) -> Strata:
    names = split_commas(within)
    return () if [name.casefold() for name in names] == ["none"] else names


def format_strata(strata: Strata) -> str:
    """Return the value of `within` or `block`, as options and tables spell it."""
    return ",".join(strata) or "none"


def find_blanks(observations: Observations, columns: Sequence[str]) -> Bools:
    """Return the mask of the sightings in which any of `columns` is blank."""
    mask = np.zeros(len(observations.sightings), bool)
    for name in columns:
        if observations.sightings[name].hasnans:
            mask |= observations.get_codes(name) < 0
    return mask


def is_informative(observations: Observations, columns: Sequence[str]) -> bool:
    if not columns or any(name not in observations.sightings for name in columns):
        return False
    blank = find_blanks(observations, columns)
    counts = np.bincount(observations.factorize_columns(columns)[~blank], minlength=1)
    return bool(
        blank.mean() <= MAX_BLANK_FRACTION and counts.max() < MAX_MODE_FRACTION * counts.sum()
    )


def find_context_columns(observations: Observations) -> ContextColumns:
    # Where no swap leaves its period, a period is not a separate null model.
    times = ("date",) if observations.keeps_periods else ("date", "sampling_period")
    time = [name for name in times if is_informative(observations, [name])][:1]
    # A place is the combination of the columns that name one, such as a site and a feeder.
    # One that varies within a group, such as a natal area, is a trait.
    location: list[str] = []
    count = 0
    for name in observations.location_columns:
        codes, incidence = observations.factorize_columns([name]), observations.incidence
        is_of_group = (codes == codes[incidence.indptr[incidence.sighting_groups]]).all()
        if is_of_group and find_blanks(observations, [name]).mean() <= MAX_BLANK_FRACTION:
            previous, count = count, int(observations.factorize_columns([*location, name]).max())
            location += [name] * (count > previous)
    is_usable = is_informative(observations, location)
    return ContextColumns(tuple(time), tuple(location) if is_usable else ())


def rank_times(observations: Observations, column: str) -> Codes | None:
    """Return each group's rank in time (-1 if blank), or None if the order is unknown."""
    in_file = observations.sightings[column].cat.codes.to_numpy()
    used = pd.unique(in_file[in_file >= 0])
    order = _sort_time_labels(list(observations.sightings[column].cat.categories[used]))
    if order is None:
        return None
    ranks = np.full(len(observations.sightings[column].cat.categories) + 1, -1, np.int32)
    ranks[used[order]] = np.arange(len(used))
    return ranks[observations.get_codes(column)[observations.incidence.indptr[:-1]]]


def _sort_time_labels(labels: list[str]) -> list[int] | None:
    """Return the indices of `labels`, which are in the file's order, in order of time.

    This is the one use of the file's order: where the labels do not say, nothing else does.
    """
    appearance = list(range(len(labels)))
    if len({re.sub(r"\d+", "0", label) for label in labels}) != 1:
        return appearance  # names, such as Jan and Feb
    by_text = sorted(appearance, key=labels.__getitem__)  # decides between 1 and 01
    fields = [[int(digits) for digits in re.findall(r"\d+", label)] for label in labels]
    if len(fields[0]) < 2 or any(
        numbers[0] > 31 for numbers in fields
    ):  # a day number, or the year first
        return sorted(by_text, key=fields.__getitem__)
    # The reader keeps dates as typed where the day and the month could be either way round.
    day_first = sorted(by_text, key=lambda k: (fields[k][2:], fields[k][1::-1]))
    month_first = sorted(by_text, key=lambda k: (fields[k][2:], fields[k]))
    if day_first == month_first:
        return day_first
    return appearance if appearance in (day_first, month_first) else None


def find_date_range(observations: Observations) -> tuple[str | None, str | None]:
    ranks = rank_times(observations, "date") if "date" in observations.sightings else None
    if ranks is None or ranks.max() < 0:
        return None, None
    rows = observations.incidence.indptr[[np.argmax(ranks == 0), ranks.argmax()]]
    first, last = observations.sightings["date"].cat.categories[
        observations.get_codes("date")[rows]
    ]
    return first, last
