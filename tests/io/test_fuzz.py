"""Damaged tables under any options give a result or InputError, and nothing else."""

import random

import pytest

import netrobust
from netrobust import InputError, Reading
from netrobust.core.reading import LAYOUTS
from tests.io.random_studies import WRITERS, Study

CELLS = (
    "", "NA", "0", "1", "-1", "x", "0.5", "1e999", "99999999999999999999", "#REF!", "#", '""',
    "A B", "a;b", "?", "Total", "\uff11", "\u00b2", "2024-02-30", "31/12/99", "0001-01-01", "45365",
    "25:61", "09:00:05+25:00", "12:00 PM", "1710406790", "Date", "Time", "ID", "group", "weight",
    "file", "individual", "Focal", "sampling_period", "Year", "Month", "Day", "hour", "minute",
)  # fmt: skip
OPTIONS = {
    "layout": LAYOUTS,
    "gap": (0, 30),
    "grouping": ("mixture",),
    "presence": ("seen", "1,2", "Date,Date"),
    "coordinates": ("1,2", "3,4"),
    "interval": (1, 86_400),
    "columns": ("none", "a,b", "tag,date,time"),
    "skip_rows": (0, 1, 500),
    "period": ("day", "month", "2"),
    "repeats": ("merge", "keep", "sum"),
    "date_format": ("%d/%m/%Y", "%y%m%d%H%M%S", "%Y-%m-%d %H:%M%z", "ms", "days", "none", "%"),
    "time_format": ("%H%M%S", "s", "days", "%Q"),
    "timezone": ("Europe/Berlin", ""),
    "member_sep": ("space", "any", "-", ""),
    "sep": ("tab", "space", "none"),
    "directed": (True,),
    "start": ("2024-06-01", "3"),
    "where": ("1=1", "2!=x"),
    "pair": ("1,2", "2,3"),
    "members": ("*", "2", "2,3,4"),
    **dict.fromkeys(["id", "group", "weight", "ignore", "fill_down"], ("1", "2", "3")),
    **dict.fromkeys(["date", "time", "location"], ("1", "2", "1,2,3", "none")),
}


def damage_table(rng, text):
    separator = max(",;\t", key=text.count)
    rows = [line.split(separator)[:12] for line in text.splitlines()][: rng.choice((2, 3, 6, 14))]
    for _ in range(rng.randint(0, 4)):
        row, column = rng.choice(rows), rng.randrange(len(rows[0]))
        match rng.randrange(4):
            case 0:
                row[column : column + 1] = [rng.choice(CELLS)]
            case 1:
                rows[0][column] = rng.choice(CELLS)
            case 2:
                values = rng.sample(CELLS, rng.randint(1, 2))
                for other in rows[1:]:
                    other[column : column + 1] = [rng.choice(values)]
            case _:
                rows.insert(rng.randint(1, len(rows)), row[: rng.randint(0, len(row))])
    return "\n".join(map(separator.join, rows)) + rng.choice(("\n", ""))


def run_case(path, seed):
    """Return whether the case was read."""
    rng = random.Random(seed)
    case = rng.choice([*WRITERS.values()])(Study(seed, is_clean=False))
    path.write_text(damage_table(rng, case.text))
    options = {
        name: rng.choice(OPTIONS[name]) for name in rng.sample([*OPTIONS], rng.randint(0, 2))
    }
    source = path
    if rng.random() < 0.15:
        (other := path.with_name("other.csv")).write_text(damage_table(rng, case.text))
        source = [path, other]
    try:
        netrobust.inspect_input(source, Reading(**case.options | options))
    except InputError:
        return False
    return True


@pytest.mark.parametrize("count", [100, pytest.param(5000, marks=pytest.mark.verify)])
def test_any_table_gives_a_result_or_an_input_error(tmp_path, count):
    is_read = [run_case(tmp_path / "field.csv", seed) for seed in range(count)]
    assert 0.05 < sum(is_read) / count < 0.95
