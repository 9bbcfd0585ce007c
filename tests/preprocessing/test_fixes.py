import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import netrobust
from netrobust import Reading
from netrobust.preprocessing import fixes
from netrobust.resampling.null_models import build_null_model
from tests.reference import streams
from tests.statistical.streams import simulate_fixes

OPTIONS = {"distance": 50, "interval": 300}
MOVEBANK = (
    "event-id,visible,timestamp,location-long,location-lat,algorithm-marked-outlier,"
    "manually-marked-valid,eobs:start-timestamp,sensor-type,tag-local-identifier,"
    "individual-local-identifier,utm-easting,utm-northing,utm-zone,study-local-timestamp\n"
)


def build_movebank(*rows):
    """A row is the individual, the longitude, `visible`, and the marks of outlier and valid."""
    return MOVEBANK + "".join(
        f"{k},{visible},2024-03-14 22:00:0{k}.000,{x},{x and -33.5},{marks},"
        f"2024-03-14 21:5{k}:00.000,"
        f'"gps","7{k}","{name}",{k}00000,6290000,5{k}S,2024-03-15 09:00:0{k}.000\n'
        for k, (name, x, visible, marks) in enumerate(rows, 1)
    )


def build_fixes(header, *rows):
    return f"ID,Time,{header}\n" + "".join(
        f"{row[0]},12:00:0{k},{row[2:]}\n" for k, row in enumerate(rows)
    )


# The centre and the spread of the positions.
REGIONS = {
    "metres": ((715_000, 5_505_300), (150, 150)),
    "equator": ((0, 0), (0.0015, 0.0015)),
    "date line": ((180, -17), (0.0015, 0.0015)),
    "high latitude": ((179.999, 84), (0.015, 0.0015)),
    "pole": ((0, 89.999), (180, 0.001)),
}


@pytest.mark.parametrize("region", REGIONS)
def test_groups_equal_those_of_all_pairs(monkeypatch, region):
    monkeypatch.setattr(fixes, "_BATCH_FIXES", 64)
    rng, (centre, spread), is_degrees = (
        np.random.default_rng(1),
        REGIONS[region],
        region != "metres",
    )
    x, y = (centre + rng.uniform(-1, 1, (600, 2)) * spread).T
    table = pd.DataFrame(
        {
            "id": rng.choice([*"ABCDEFGHIJKLMNOPQRST"], 600),
            "timestamp": 1_710_460_000 + 10 * rng.integers(600, size=600),  # ties, and midnight
            "lon" if is_degrees else "x": (x + 180) % 360 - 180 if is_degrees else x,
            "lat" if is_degrees else "y": y,
        }
    )
    measure = streams.measure_arc if is_degrees else math.dist
    expected = streams.group_fixes(table.itertuples(index=False), 50, 300, measure)
    actual = netrobust.tidy(table, Reading(**OPTIONS)).table.astype(str).groupby("group")
    assert Counter(frozenset(names) for _, names in actual["individual"]) == expected
    assert max(map(len, expected)) > 3


def test_distance_is_inclusive_and_links_form_chains(load_groups):
    rows = ("A,1000,2000", "B,1030,2040", "C,1080,2040", "D,1130.01,2040")
    assert load_groups(build_fixes("X,Y", *rows), **OPTIONS) == ["ABC", "D"]


def test_movebank_export_drops_and_counts_bad_fixes(load_content):
    text = build_movebank(
        ("A", 151.0, "true", ","),
        ("B", 151.0004, "true", "true,true"),
        ("C", 151.0002, "false", ","),
        ("D", 999, "true", "true,"),
        ("E", "", "true", ","),
        ("", 151.0, "true", ","),
        ("F", 151.001, "true", ","),
    )
    loaded = load_content(text, **OPTIONS, timezone="Australia/Sydney")
    table = loaded.parts[""].table
    assert list(zip(table["individual"], table["group"], strict=True)) == [
        ("A", "1"),
        ("B", "1"),
        ("F", "2"),
    ]
    assert {*table["date"]} == {"2024-03-15"}  # its times are in UTC
    assert loaded.dropped == {"marked as outliers": 2, "with no coordinates": 1, "with nobody": 1}


def test_failed_fixes_at_the_origin_are_no_group(load_content, load_groups):
    far = build_fixes("Lon,Lat", "A,0,0", "B,0,0", "C,36.5,-1.5")
    assert load_content(far, **OPTIONS).dropped == {"at 0,0": 2}
    assert load_groups(build_fixes("Lon,Lat", "A,0,0", "B,0.0001,0"), **OPTIONS) == ["AB"]


@pytest.mark.parametrize("options", [{}, {"coordinates": "Lat,Long"}])
def test_headers_decide_which_is_the_latitude(load_groups, options):
    text = build_fixes("Lat,Long", "A,60,10", "B,60,10.0008", "C,60.0008,10")
    assert load_groups(text, **OPTIONS, **options) == ["AB", "C"]


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("Lon,Lat", ("A,10,60", "B,10,91"), "'91' in row 3, column Lat is out of range"),
        ("Lon,Lat", ("A,180.5,60", "B,10,60"), "a longitude is from -180 to 180"),
        ("Lon,Lat", ("A,10,60", "B,10,60N"), "'60N' in row 3, column Lat is not a coordinate"),
        ("Lon,Lat", ("A,,60", "B,10,"), "2 with no coordinates"),
        ("X,Y", ("A,10.00012,60.00031", "B,10.0143,60.0022"), "--coordinate-unit degrees"),
        ("X (km),Y (km)", ("A,710.5,5505", "B,711,5505"), "must be in metres or degrees"),
        ("X,Y,Zone", ("A,710000,5505000,32N", "B,710000,5505000,33N"), "between UTM zones"),
        ("X,Y,Site", ("A,710000,5505000,n", "B,710001,5505000,s"), "--location Site"),
        ("Lon,Lat,Valid", ("A,10,60,yes", "B,10,60,no"), "--where Valid=yes"),
        ("Lon,Lat,Outlier", ("A,10,60,no", "B,10,60,maybe"), "neither true nor false"),
        ("East,North", ("A,1000,600", "B,1000,601"), "--coordinates"),
    ],
)
def test_doubtful_fixes_stop(get_error_message, header, rows, expected):
    assert expected in get_error_message(build_fixes(header, *rows), **OPTIONS)


def test_stop_shows_the_usual_interval_and_distances(get_error_message):
    rows = [(name, 600 * k, x) for k in range(5) for name, x in (("A", 0), ("B", 30), ("C", 230))]
    text = "".join(f"{name},{1_710_000_000 + t},{7000 + x},9000\n" for name, t, x in rows)
    message = get_error_message("ID,timestamp,X,Y\n" + text)
    assert "usually 600 s apart" in message
    assert "30 m in 50% and 200 m in 75%" in message


def test_schedule_on_the_boundaries_is_not_split(load_content):
    rows = [(n, 7200 * k + 3600 + lag) for k in range(12) for n, lag in (("A", -5), ("B", 5))]
    text = "ID,timestamp,X,Y\n" + "".join(f"{n},{1_710_000_000 + t},7000,9000\n" for n, t in rows)
    loaded = load_content(text, distance=10, interval=7200)
    assert list(loaded.parts[""].incidence.group_sizes) == [2] * 12
    assert "shifted" in loaded.summary


def test_filters_choose_the_fixes_that_are_grouped(load_groups):
    text = build_fixes("X,Y,Fix", "A,1000,500,3D", "B,1010,500,2D", "B,2000,500,3D")
    assert load_groups(text, **OPTIONS) == ["AB"]
    assert load_groups(text, **OPTIONS, where="Fix=3D") == ["A", "B"]


def test_files_of_single_collars_are_grouped_together(load_groups, tmp_path):
    (directory := tmp_path / "collars").mkdir()
    for name, x in (("A", 10.0), ("B", 10.0001), ("C", 11.0)):
        rows = "".join(
            f"14.03.2024;{hour}:00:02;60,0;{x}\n".replace(f"{x}", f"{x}".replace(".", ","))
            for hour in (10, 12)
        )
        (directory / f"{name}.csv").write_text(
            "UTC_Date;UTC_Time;Latitude [°];Longitude [°]\n" + rows
        )
    assert load_groups(directory, **OPTIONS, id="file") == ["AB", "C", "AB", "C"]


def test_day_numbers_and_daily_fixes_are_separate_periods(load_groups):
    rows = "1,A,1000,500\n1,B,1000,510\n2,A,1000,500\n2,B,3000,510\n"
    timed = "Day,ID,X,Y,Time\n" + rows.replace("\n", ",12:00\n")
    daily = "Date,ID,X,Y\n" + "".join(f"2024-03-0{row}\n" for row in rows.splitlines())
    assert load_groups(timed, **OPTIONS) == ["AB", "A", "B"]
    assert load_groups(daily, distance=50, interval=86_400) == ["AB", "A", "B"]


def test_chain_equals_the_direct_command_and_swaps_keep_one_fix_per_interval(tmp_path):
    table, reading = simulate_fixes(1, 0.3, days=4), Reading(distance=60, interval=7200)
    result = netrobust.tidy(table, reading)
    netrobust.write_table(result.table, path := tmp_path / "tidy.csv")
    options = {"permutations": 9, "seed": 1, "statistic": "cv", "jobs": 1}
    assert netrobust.permute(path, **options).table.equals(
        netrobust.permute(table, reading, **options).table
    )
    swapped = build_null_model(result.detail, (), 1).draw_permutation(0)
    visits = {*zip(swapped.members, swapped.group_units[swapped.sighting_groups], strict=True)}
    assert len(visits) == len(table)
    assert not np.array_equal(swapped.members, result.detail.incidence.members)


def test_large_input_paths_give_the_same_table(monkeypatch, tmp_path):
    simulate_fixes(1, days=2).assign(note=["", "é", None, "a"] * 40).to_csv(
        path := tmp_path / "fixes.csv", index=False
    )
    reading = Reading(distance=60, interval=7200)
    expected = netrobust.tidy(path, reading).table
    monkeypatch.setattr("netrobust.io.formats.delimited._MAX_HASHED_VALUES", 0)
    monkeypatch.setattr("netrobust.io.observations._MAX_CATEGORIES", 100)
    actual = netrobust.tidy(path, reading).detail
    assert [name for name, _ in actual.measurements.values()] == ["time", "easting", "northing"]
    assert actual.table.to_csv() == expected.to_csv()
