"""Groups tag reads, by a mixture of Gaussians or by the pauses between them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from netrobust.core.arrays import Floats, Ints
from netrobust.core.column import Column, factorize_keys
from netrobust.core.reading import Reading
from netrobust.core.sightings import SECONDS_PER_DAY, Sightings
from netrobust.core.streams import ReadGrouping
from netrobust.preprocessing.reads import SortedReads
lazy from netrobust.preprocessing.mixture import find_mixture_starts
lazy from netrobust.preprocessing.time_scale import choose_time_scale, compute_gap

_EXCERPT_GROUPS = 8


def group_detections(
    detections: Sightings, reading: Reading, stream_columns: Sequence[str]
) -> tuple[Sightings, ReadGrouping]:
    """A stream is the detections with the same `stream_columns`. A group gets its first date."""
    for name in ("date", "location"):
        if name in detections.columns:
            detections = detections.drop_blanks(name)
    order, reads = _sort_reads(detections, stream_columns)
    if reading.gap is not None:
        grouping = ReadGrouping(tuple(stream_columns), reading.gap)
        is_start = reads.find_pauses(reading.gap)
    else:
        time_scale = reading.time_scale or 1.0
        gap, is_estimated = compute_gap(time_scale), not reading.time_scale
        if is_estimated and len(order):
            individuals = detections["individual"].sort_values().codes[order]
            time_scale, gap = choose_time_scale(reads, individuals)
        grouping = ReadGrouping(tuple(stream_columns), gap, time_scale, is_estimated)
        is_start = find_mixture_starts(reads, time_scale, compute_gap(time_scale))
        is_start |= reads.find_pauses(gap)
        detections.log.notes.append(f"grouped by a mixture at time scale {time_scale:.2g}")
    group = np.empty(len(order), np.int64)
    group[order] = np.cumsum(is_start) - 1
    if "date" in detections.columns:
        first_dates = detections["date"].select_rows(order[is_start])
        detections = detections.assign_columns(date=first_dates.select_rows(group))
    return detections.assign_columns(group=Column.from_codes(factorize_keys(group))), grouping


def select_read_excerpt(detections: Sightings, grouping: ReadGrouping) -> pd.DataFrame:
    """Return the reads of a few successive groups, around the middle row."""
    names = [name for name in {*grouping.stream_columns, "date"} if name in detections.columns]
    middle, mask = len(detections) // 2, np.ones(len(detections), bool)
    for name in names:
        mask &= detections[name].codes == detections[name].codes[middle]
    rows, seconds = np.flatnonzero(mask), np.asarray(detections.seconds)
    rows = rows[np.argsort(seconds[rows], kind="stable")]
    ranks = factorize_keys(detections["group"].codes[rows])
    first = min(ranks[rows == middle][0] - _EXCERPT_GROUPS // 2, ranks[-1] + 1 - _EXCERPT_GROUPS)
    rows = rows[(ranks >= first) & (ranks < max(first, 0) + _EXCERPT_GROUPS)]
    offsets = 0 if detections.offsets is None else detections.offsets[rows[0]]
    excerpt = detections.build_frame(rows, ["individual", "group", *sorted(names)])
    return excerpt.assign(seconds=seconds[rows] + offsets)


def _sort_reads(detections: Sightings, stream_columns: Sequence[str]) -> tuple[Ints, SortedReads]:
    seconds: Floats = np.asarray(detections.seconds)
    keys = [detections[name].codes for name in stream_columns] or [np.zeros(len(seconds), int)]
    stream = factorize_keys(*keys)
    stream = stream.astype(np.min_scalar_type(stream.max(initial=0)))  # enables radix sort
    order = np.argsort(seconds, kind="stable")
    order = order[np.argsort(stream[order], kind="stable")]
    seconds, is_first = seconds[order], np.ones(len(order), bool)
    is_first[1:] = np.diff(stream[order]) != 0
    pauses = np.diff(seconds, prepend=-np.inf)
    pauses[is_first] = np.inf
    has_dates = "date" in detections.columns
    days = detections["date"].codes[order] if has_dates else seconds // SECONDS_PER_DAY
    is_first[1:] |= days[1:] != days[:-1]
    starts = np.flatnonzero(is_first)
    ranges = np.maximum.reduceat(seconds, starts) - seconds[starts]
    return order, SortedReads(seconds, pauses, starts, ranges)
