from collections import Counter

import numpy as np
import pandas as pd
import pytest

import netrobust
from netrobust import InputError, Reading
from netrobust.association.build import compute_edges
from netrobust.association.replicate_weights import (
    build_cooccurrence_index,
    compute_replicate_weights,
)
from netrobust.resampling.accuracy import estimate_accuracy
from netrobust.resampling.null_models import build_null_model
from tests import factories
from tests.statistical.streams import simulate_contacts

CONTACTS = simulate_contacts(1, habit=0.5, animals=8, days=8, count=150)
HEADER = "Date,Actor,Recipient,Duration\n"


def compute_totals(rows, **options):
    table = factories.parse_csv(HEADER + "".join(f"2024-03-14,{row}\n" for row in rows))
    return factories.compute_weights(
        table, Reading(**{"weight": "Duration"} | options), index="total"
    )


@pytest.mark.parametrize("period", [None, "day"])
@pytest.mark.parametrize("directed", [False, True])
def test_totals_match_the_plain_sums(directed, period):
    expected = Counter()
    for _, *pair, duration in CONTACTS.itertuples(index=False):
        expected["".join(pair if directed else sorted(pair))] += duration
    reading = Reading(weight="duration", directed=directed, period=period)
    assert factories.compute_weights(CONTACTS, reading, index="total") == expected


@pytest.mark.parametrize("period", [None, "day"])
def test_replicates_match_the_plain_sums(period):
    incidence = netrobust.tidy(CONTACTS, Reading(weight="duration", period=period)).detail.incidence
    counts = np.random.default_rng(1).integers(3, size=(incidence.unit_count, 3), dtype=np.int32)
    expected = np.zeros((8, 8, 3))
    for (a, b), unit, amount in zip(
        incidence.members.reshape(-1, 2), incidence.group_units, incidence.amounts, strict=True
    ):
        expected[a, b] += amount * counts[unit]
    pairs = build_cooccurrence_index(incidence, "total")
    assert np.array_equal(
        compute_replicate_weights(*pairs, counts)[0].T, expected[pairs.cooccurrences[:2]]
    )
    assert incidence.amounts.sum() == CONTACTS["duration"].sum()


def test_known_totals():
    rows = ["A,B,1.5", "B,A,2", "A,B,4", "C,,", "C,C,9", "A,D,0", ",B,3"]
    assert compute_totals(rows) == {"AB": 7.5, "CC": 0, "DD": 0}
    assert compute_totals(rows, directed=True) == {"AB": 5.5, "BA": 2, "CC": 0, "DD": 0}
    assert compute_totals(rows, directed=True, weight="none") == {
        "AB": 2,
        "AD": 1,
        "BA": 1,
        "CC": 0,
    }
    assert compute_totals(["A,B,0:01:30", "B,A,1:00:00.5", "A,B,0"]) == {"AB": 3690.5}


def test_each_pair_of_a_group_gets_its_amount():
    table = factories.build_sightings(["ABC", "AB"], minutes=[10, 5])
    weights = factories.compute_weights(table, Reading(weight="minutes"), index="total")
    assert weights == {"AB": 15, "AC": 10, "BC": 10}


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        (["A,B,3", "A,C,"], {}, "row 2 has no Duration"),
        (["A,B,3", "A,C,long"], {}, "no number or H:MM:SS: 'long'"),
        (["A,B,0:00:03", "A,C,5"], {}, "no number or H:MM:SS: '5'"),
        (["A,B,3", "A,C,-1"], {}, "outside 0 to"),
        (["A,B,3", "A,C,1"], {"weight": None}, r"requires weight(?s:.*)weight='Duration'"),
        (["A,B,3", "A,C,1"], {"repeats": "merge"}, "would drop the amounts"),
        (["A,B,3", "A,C,1"], {"group": "Date"}, "another Duration than the rest of its group"),
        (["A,B,3", "B,A,3", "A,C,1", "C,A,1"], {}, "would be counted twice"),
    ],
)
def test_invalid_amounts_are_refused(rows, options, expected):
    with pytest.raises(InputError, match=expected):
        compute_totals(rows, **options)


def test_accuracy_estimates_the_correlation_with_the_true_totals():
    estimates, correlations = [], []
    first, second = np.triu_indices(40, 1)
    for seed in range(5):
        contacts = simulate_contacts(seed, preference=1, animals=40, count=4000)
        incidence = netrobust.tidy(contacts, Reading(weight="duration")).detail.incidence
        totals = factories.build_matrix(compute_edges(incidence, "total"), 40)[first, second]
        correlations.append(np.corrcoef(totals, first % 4 == second % 4)[0, 1])
        estimates.append(estimate_accuracy(incidence, 1)[1])
    assert 0.4 < np.mean(correlations) < 0.8
    assert np.mean(estimates) == pytest.approx(np.mean(correlations), abs=0.05)


def test_stop_offers_each_column_of_amounts():
    with pytest.raises(InputError) as error:
        netrobust.build_network(CONTACTS.assign(bouts=CONTACTS.index % 3 + 1), index="total")
    offered = [choice.options["weight"] for choice in error.value.choices]
    assert offered == ["duration", "bouts", "none"]


def test_weight_without_the_index_keeps_its_meaning():
    with pytest.raises(InputError, match="only with index total"):
        netrobust.permute(CONTACTS, Reading(weight="duration"))
    network = netrobust.build_network(CONTACTS, Reading(weight="duration", repeats="sum")).detail
    assert network.together is None


def test_swaps_keep_each_role_and_nearly_keep_each_total():
    observations = netrobust.tidy(CONTACTS, Reading(weight="duration", directed=True)).detail
    observed, is_source = observations.incidence, observations.find_sources()
    swapped = build_null_model(observations, (), 1).draw_permutation(0)
    amounts = pd.Series(observed.amounts[observed.sighting_groups])
    before, after = (amounts.groupby([data.members, is_source]) for data in (observed, swapped))
    assert before.size().equals(after.size())
    assert (after.sum() / before.sum()).between(0.5, 2).all()
    assert np.mean(observed.members != swapped.members) > 0.5


@pytest.mark.parametrize("directed", [False, True])
def test_chains_equal_the_direct_command(tmp_path, directed):
    reading, path = Reading(weight="duration", directed=directed), tmp_path / "stage.csv"
    netrobust.write_table(netrobust.tidy(CONTACTS, reading).table, path)
    options = {"replicates": 10, "seed": 1, "jobs": 1}
    direct = netrobust.bootstrap(CONTACTS, reading, index="total", **options).table
    assert netrobust.bootstrap(path, index="total", **options).table.equals(direct)
    plain = netrobust.bootstrap(CONTACTS, Reading(layout="pairs"), **options).table
    assert netrobust.bootstrap(path, **options).table.equals(plain)
    network = netrobust.build_network(path, index="total")
    assert network.detail.directed == directed
    netrobust.write_table(network.table, path := tmp_path / "network.csv")
    assert netrobust.detect(path).table.equals(
        netrobust.detect(CONTACTS, reading, index="total").table
    )
