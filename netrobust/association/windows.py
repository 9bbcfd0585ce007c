"""Under `presence`: the units in which each of a pair was seen during the other's stay."""

from typing import NamedTuple

import numpy as np

from netrobust.core.arrays import Codes, IndexArray
from netrobust.core.incidence import Incidence


class Windows(NamedTuple):
    """`units` lists each individual's units by day. Without stays, both arrays are empty.

    For pair e, `units[bounds[e, 0]:bounds[e, 1]]` are those of its source that count, and
    columns 2 and 3 bound those of its target.
    """

    units: Codes
    bounds: IndexArray


def build_windows(incidence: Incidence, source: Codes, target: Codes) -> Windows:
    if (stays := incidence.stays) is None:
        return Windows(np.empty(0, np.int32), np.empty((0, 4), np.uint32))
    members = incidence.members.astype(np.int64)
    units = incidence.group_units[incidence.sighting_groups]
    if incidence.by_period:  # a repeat within a period counts once
        keys = np.sort(members * incidence.unit_count + units)
        members, units = np.divmod(keys[np.diff(keys, prepend=-1) > 0], incidence.unit_count)
    # Days are merged into the spans between arrivals and departures, which bounds the table.
    days, spans = np.unique([stays.first, stays.last + 1], return_inverse=True)
    first, stop = spans.reshape(2, -1)
    cells = members * len(days) + (np.searchsorted(days, stays.unit_days, "right") - 1)[units]
    offsets = np.zeros(incidence.individual_count * len(days) + 1, np.uint32)
    np.add.at(offsets[1:], cells, np.uint32(1))
    np.cumsum(offsets, out=offsets)
    bounds = np.empty((len(source), 4), np.uint32)
    for column, (own, other) in enumerate([(source, target), (target, source)]):
        row = own * np.int64(len(days))
        bounds[:, 2 * column] = offsets[row + first[other]]
        bounds[:, 2 * column + 1] = offsets[row + stop[other]]
    return Windows(units[np.argsort(cells)].astype(np.int32), bounds)
