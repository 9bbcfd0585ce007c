import numpy as np
import pandas as pd
import pytest

import netrobust
from netrobust import Reading
from netrobust.preprocessing import mixture
from netrobust.preprocessing.reads import SortedReads
from tests.reference.streams import label_by_mixture
from tests.statistical.streams import simulate_reads


def test_detections_are_grouped_by_gap_within_date_and_location(load_groups):
    rows = "1,0,A,f\n1,58,C,f\n1,28,B,f\n1,89,A,f\n1,10,D,g\n2,90,B,f\n"
    assert load_groups("Date,Time,Tag,Feeder\n" + rows, gap=30) == ["ABC", "A", "D", "B"]


def build_stream(seconds, day_range):
    pauses = np.diff(seconds, prepend=-np.inf)
    return SortedReads(seconds, pauses, np.array([0]), np.array([float(day_range)]))


@pytest.mark.parametrize("seed", range(6))
def test_mixture_matches_the_plain_implementation(seed):
    rng = np.random.default_rng(seed)
    centres = np.cumsum(rng.uniform(60, 450, 7))
    seconds = 1.7e9 + np.sort(np.rint(rng.choice(centres, 120) + rng.normal(0, 40, 120)))
    expected = np.diff(label_by_mixture(seconds - 1.7e9, 30_000 * 0.5**2), prepend=-1) != 0
    assert expected.sum() > 2
    assert np.array_equal(
        mixture.find_mixture_starts(build_stream(seconds, 30_000), 0.5, 1e9), expected
    )


def test_stream_that_never_pauses_is_cut_between_flocks(monkeypatch):
    monkeypatch.setattr(mixture, "MAX_SEGMENT_READS", 70)
    seconds = (500.0 * np.arange(20)[:, None] + np.arange(30)).ravel()
    is_start = mixture.find_mixture_starts(build_stream(seconds, 10_000), 1, 600)
    assert list(np.flatnonzero(is_start)) == list(range(0, 600, 30))


@pytest.mark.parametrize("options", [{}, {"time_scale": 100}])
def test_few_reads_hours_apart_are_never_one_flock(load_groups, options):
    rows = "".join(f"2024-03-14,{8 + 2 * k:02}:00:07,F1,{tag}\n" for k, tag in enumerate("ABCA"))
    assert load_groups("Date,Time,Feeder,Tag\n" + rows, **options) == ["A", "B", "C", "A"]


def test_mixture_keeps_feeders_apart_and_crosses_midnight(load_table):
    rows = "2024-03-14 23:59:50,F1,A\n2024-03-14 23:59:55,F2,B\n2024-03-15 00:00:05,F1,C\n"
    table = load_table("Timestamp,Feeder,Tag\n" + rows)
    assert list(zip(table["individual"], table["group"], strict=True)) == [
        ("A", "1"),
        ("C", "1"),
        ("B", "2"),
    ]
    assert {*table["date"]} == {"2024-03-14"}


def test_groups_do_not_depend_on_the_order_of_rows():
    parts = (simulate_reads(k, 15, 60, days=2).assign(feeder=f"F{k}") for k in range(2))
    reads = pd.concat(parts, ignore_index=True).drop(columns="flock")
    first, second = (
        netrobust.tidy(t).detail for t in (reads, reads.sample(frac=1, random_state=1))
    )
    assert first.stream.grouping == second.stream.grouping
    assert first.stream.grouping.time_scale < 1
    assert first.incidence.compute_digest() == second.incidence.compute_digest()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Time,ID\n09:00:05,A\n09:00:05,B\n09:02:05,A\n09:02:05,C\n", "--group Time"),
        ("Time,ID\n1,A\n2,B\n3,A\n4,C\n", "which rows form a group"),
        ("Time,Logger,Tag\n09:00:05,A,B\n09:00:09,B,C\n09:07:01,C,A\n09:08:02,A,C\n", "which rows"),
    ],
    ids=["scans", "numbered scans", "contacts"],
)
def test_rows_that_may_not_be_reads_stop(get_error_message, content, expected):
    assert expected in get_error_message(content)


@pytest.mark.parametrize(
    "options",
    [
        {"grouping": "gap"},
        {"grouping": "mixture", "gap": 30},
        {"time_scale": 1, "gap": 30},
        {"distance": 50, "gap": 30},
        {"layout": "long", "grouping": "mixture"},
    ],
)
def test_conflicting_options_are_refused(options):
    with pytest.raises(netrobust.InputError, match=r"requires|excludes"):
        Reading(**options)
