"""How well flocks are recovered, and the error rates with fixes, presence and totals."""

import numpy as np
import pandas as pd
import pytest

import netrobust
from netrobust import Reading
from tests.statistical import streams

GAPS = (2, 3, 5, 7, 10, 15, 20, 30, 45, 60, 90, 120, 180, 300, 600)
TEMPOS = ((10, 30), (30, 120), (60, 240), (120, 480), (300, 900), (600, 1500))  # seconds


def compute_sri(table, names):
    """Return the index of every pair, from the columns `group` and `individual`."""
    groups, members = table["group"].factorize()[0], names.get_indexer(table["individual"])
    matrix = np.zeros((groups.max() + 1, len(names)))
    matrix[groups, members] = 1
    together, seen = matrix.T @ matrix, matrix.sum(axis=0)
    return (together / np.maximum(seen[:, None] + seen - together, 1))[
        np.triu_indices(len(names), 1)
    ]


def correlate_groups(first, second):
    names = pd.Index(sorted({*first["individual"], *second["individual"]}))
    return np.corrcoef(compute_sri(first, names), compute_sri(second, names))[0, 1]


def measure_recovery(reads):
    """Return the correlation with the truth of the default, of scale 1, and of the best gap."""
    truth = reads.rename(columns={"flock": "group", "tag": "individual"})
    default, standard = (
        correlate_groups(netrobust.tidy(reads[["timestamp", "tag"]], reading).table, truth)
        for reading in (Reading(), Reading(time_scale=1))
    )
    pauses = pd.to_datetime(reads["timestamp"]).diff().dt.total_seconds()
    gaps = [gap for gap in GAPS if np.sum(pauses > gap) > 50]  # else all are always together
    groupings = (truth.assign(group=(pauses > gap).cumsum()) for gap in gaps)
    return default, standard, max(correlate_groups(groups, truth) for groups in groupings)


def test_brief_flocks_are_recovered_although_the_standard_scale_merges_them():
    default, standard, best_gap = measure_recovery(streams.simulate_reads(1, 10, 30, days=2))
    assert default >= best_gap > standard + 0.1


@pytest.mark.verify
@pytest.mark.parametrize(("duration", "pause"), TEMPOS)
@pytest.mark.parametrize("shape", ["bell", "flat", "apart"])
def test_mixture_recovers_the_network_as_well_as_the_best_gap(request, shape, duration, pause):
    if (shape, duration) == ("flat", 10):
        request.applymarker(pytest.mark.xfail(strict=True, reason="0.989, against 0.991 by a gap"))
    samples = (streams.simulate_reads(seed, duration, pause, 5, shape) for seed in range(11, 21))
    default, standard, best_gap = np.mean([measure_recovery(reads) for reads in samples], axis=0)
    print(f"{shape} {duration} {pause}: default, scale 1 and best gap: ", end="")
    print(f"{default:.4f} {standard:.4f} {best_gap:.4f}")
    assert default >= best_gap - 0.0005  # equal to three decimals


def test_tit_flocks_match_those_of_gmmevents(shared_directory):
    reads = pd.read_csv(shared_directory / "data/tits/detections.csv.gz")
    reads = reads[(reads["Location"] == "1E") & reads["Date"].isin([2, 3, 4, 5, 6, 8])]
    expected = pd.read_csv(shared_directory / "expected/tit_flocks_1E.csv")
    correlation = correlate_groups(netrobust.tidy(reads).table, expected)
    print(f"correlation {correlation:.3f}")
    assert correlation >= 0.95


@pytest.mark.verify
def test_tits_keep_the_standard_scale_at_each_feeder_on_each_day(shared_directory):
    reads = pd.read_csv(shared_directory / "data/tits/detections.csv.gz")
    parts = [part for key in ("Location", ["Location", "Date"]) for _, part in reads.groupby(key)]
    reading = Reading(grouping="mixture", time_format="s")
    scales = [netrobust.tidy(p, reading).detail.stream.grouping.time_scale for p in [reads, *parts]]
    print(f"scale 1 in {scales.count(1)} of {len(scales)}: {scales}")
    assert {*scales[:5]} == {1}
    assert scales.count(1) >= 0.9 * len(scales)


TOTALS = {"weight": "duration"}
# The simulator, its settings, the reading, and a preference that should be detected.
SCENARIOS = {
    "presence seen": (streams.simulate_turnover, {}, {"presence": "seen"}, 0.95),
    "presence given": (streams.simulate_turnover, {}, {"presence": "born,died"}, 0.95),
    "totals": (streams.simulate_contacts, {}, TOTALS, 1.5),
    "totals with habits": (streams.simulate_contacts, {"habit": 0.6}, TOTALS, 2),
    "directed totals": (streams.simulate_contacts, {"habit": 0.6}, TOTALS | {"directed": True}, 2),
    "fixes": (streams.simulate_fixes, {}, {"distance": 60, "interval": 7200}, 0.4),
}


def measure_rejections(name, statistic, count, has_preference=False):
    """Return the share of data sets with a `swap_p_value` of 0.05 or less, for each null model."""
    simulate_data, settings, options, preference = SCENARIOS[name]
    index = "total" if "weight" in options else "sri"
    test = {"index": index, "statistic": statistic, "permutations": 39, "jobs": 1}
    samples = (simulate_data(s, preference * has_preference, **settings) for s in range(count))
    tables = (
        netrobust.permute(d, Reading(**options), seed=s, **test).table
        for s, d in enumerate(samples)
    )
    return np.mean([table["swap_p_value"] <= 0.05 for table in tables], axis=0)


@pytest.mark.verify
@pytest.mark.parametrize("statistic", ["modularity", "cv"])
@pytest.mark.parametrize("name", SCENARIOS)
def test_false_positive_rate_is_nominal_and_a_preference_is_detected(name, statistic):
    rates, power = (
        measure_rejections(name, statistic, 500),
        measure_rejections(name, statistic, 50, True),
    )
    print(f"{name}, {statistic}: false positives {rates}, power {power}")
    assert rates.max() <= 0.075  # 0.05 and two and a half standard errors
    assert power.min() >= 0.5
