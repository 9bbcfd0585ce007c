"""GPS fixes: a row for each position of one individual."""

import numpy as np

from netrobust.core.arrays import Bools, Floats
from netrobust.core.reading import Reading
from netrobust.exceptions import InputError, Parameter
from netrobust.io.layouts.records import Records
from netrobust.io.schema import Role, Schema
from netrobust.io.table import Table
from netrobust.io.values.marks import ABSENT, PRESENT, classify_cells
from netrobust.io.values.numbers import parse_numbers

MAX_DEGREES = (180.0, 90.0)
_MAX_METRES = 1e8  # more than any map projection needs
# Collars write 0,0 for a failed fix. It is a real position only with other fixes this close.
_ORIGIN_DEGREES, _ORIGIN_METRES = 1.0, 100_000.0


def parse_fixes(table: Table, schema: Schema, reading: Reading) -> Records:
    """An outlier is dropped before its coordinates are checked, since they may be anything."""
    [individual], coordinates = schema[Role.INDIVIDUAL], schema[Role.COORDINATE]
    is_kept = table.cells[individual] >= 0
    dropped: dict[str, int] = {}

    def drop_rows(mask: Bools, reason: str) -> None:
        dropped[reason] = int(np.count_nonzero(mask & is_kept))
        is_kept[mask] = False

    drop_rows(_find_outliers(table, schema), "marked as outliers")
    drop_rows((table.cells[coordinates] < 0).any(axis=0), "with no coordinates")
    positions = np.empty((table.row_count, 2))
    for axis in range(2):
        positions[:, axis] = _parse_axis(table, schema, axis, is_kept)
    extent = np.maximum(np.abs(positions[:, 0]), np.abs(positions[:, 1]))
    nearest = extent.min(where=is_kept & (extent > 0), initial=np.inf)
    if (_ORIGIN_DEGREES if schema.is_degrees else _ORIGIN_METRES) < nearest < np.inf:
        drop_rows(extent == 0, "at 0,0")
    rows = np.flatnonzero(is_kept)
    positions = positions if is_kept.all() else positions[rows]
    individuals = table[individual, rows]
    return Records(table, schema, rows, individuals, positions=positions, dropped=dropped)


def _find_outliers(table: Table, schema: Schema) -> Bools:
    """In Movebank, an owner's mark of validity overrides a filter's mark of an outlier."""

    def find_marks(role: Role, mark: int) -> Bools:
        mask = np.zeros(table.row_count, bool)
        for index in schema[role]:
            column = table[index]
            if ((marks := classify_cells(column)) > PRESENT).any():
                raise InputError(
                    t"{table.describe_cell(index, marks.argmax())} is neither true nor false. "
                    t"Correct it, or list the column in {Parameter('ignore')}."
                )
            mask |= (marks == mark) & column.filled
        return mask

    is_marked = find_marks(Role.OUTLIER, PRESENT) & ~find_marks(Role.VALID, PRESENT)
    return is_marked | find_marks(Role.VISIBLE, ABSENT)


def _parse_axis(table: Table, schema: Schema, axis: int, is_kept: Bools) -> Floats:
    column = table[index := schema[Role.COORDINATE][axis]]
    values = column.map_values(parse_numbers(column.values), np.nan)
    maximum = MAX_DEGREES[axis] if schema.is_degrees else _MAX_METRES
    if not (invalid := is_kept & ~(np.abs(values) <= maximum)).any():
        return values
    cell = table.describe_cell(index, row := invalid.argmax())
    if np.isnan(values[row]):
        raise InputError(f"{cell} is not a coordinate. Use decimal degrees, or metres.")
    if not schema.is_degrees:
        raise InputError(f"{cell} is out of range for metres. Correct it, or leave it blank.")
    raise InputError(
        t"{cell} is out of range: a {('longitude', 'latitude')[axis]} is from -{maximum:g} to "
        t"{maximum:g}. Correct it, or check {Parameter('coordinates')} and "
        t"{Parameter('coordinate_unit')}."
    )
