from itertools import combinations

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
from netrobust.resampling.null_models import build_null_model
from tests import factories
from tests.reference import plain
from tests.statistical.streams import simulate_turnover

SIGHTINGS = factories.build_sightings(
    ["AC", "AC", "AB", "A", "B", "AD", "A"], date=[f"2024-03-{day}" for day in range(10, 17)]
)


def compute_expected(incidence, index, counts):
    """Restrict the plain index of each pair to the units within both stays."""
    groups, stays = np.split(incidence.members, incidence.indptr[1:-1]), incidence.stays
    n = incidence.individual_count
    matrix = np.zeros((n, n))
    for pair in map(list, combinations(range(n), 2)):
        mask = (stays.unit_days >= stays.first[pair].max()) & (
            stays.unit_days <= stays.last[pair].min()
        )
        members = [[k for k in range(2) if pair[k] in group] for group in groups]
        value = plain.compute_association(members, 2, index, incidence.group_units, counts * mask)[
            0, 1
        ]
        matrix[pair, pair[::-1]] = value
    return matrix


@pytest.mark.parametrize("index", ["sri", "hwi"])
@pytest.mark.parametrize("period", [None, "day", "week"])
@pytest.mark.parametrize("presence", ["seen", "born,died"])
def test_indices_and_replicates_match_the_plain_implementation(presence, period, index):
    table = simulate_turnover(3, animals=12, days=16, stay=9, groups_per_day=2)
    incidence = netrobust.tidy(table, Reading(presence=presence, period=period)).detail.incidence
    n, pairs = incidence.individual_count, build_cooccurrence_index(incidence, index)
    counts = np.random.default_rng(1).integers(3, size=(incidence.unit_count, 2), dtype=np.int32)
    counts[:, 0] = 1
    observed, drawn = (compute_expected(incidence, index, column) for column in counts.T)
    actual = factories.build_matrix(compute_edges(incidence, index), n)
    assert actual == pytest.approx(observed)
    assert actual.sum() > 2 * compute_edges(incidence._replace(stays=None), index).weight.sum()
    weights = compute_replicate_weights(*pairs, counts)[0]
    assert weights[1] == pytest.approx(drawn[pairs.cooccurrences[:2]])


def test_known_indices():
    assert factories.compute_weights(SIGHTINGS) == pytest.approx(
        {"AB": 1 / 7, "AC": 1 / 3, "AD": 1 / 6}
    )
    seen = factories.compute_weights(SIGHTINGS, Reading(presence="seen"))
    assert seen == pytest.approx({"AB": 1 / 3, "AC": 1, "AD": 1})
    traits = pd.DataFrame(
        {
            "id": [*"BCD"],
            "Born": ["11/03/2024", None, "14/03/2024"],
            "Died": [None, "10 Mar 2024", None],
        }
    )
    given = factories.compute_weights(SIGHTINGS, Reading(presence="Born,Died", attributes=traits))
    assert given == pytest.approx({"AB": 1 / 6, "AC": 1, "AD": 1 / 2})


def test_day_numbers_are_ordered_as_numbers():
    table = SIGHTINGS.assign(date=SIGHTINGS["group"] + 7)
    weights = factories.compute_weights(table, Reading(presence="seen"))
    assert weights == pytest.approx({"AB": 1 / 3, "AC": 1, "AD": 1})


def test_pairs_that_never_overlapped_have_no_denominator():
    network = netrobust.build_network(SIGHTINGS, Reading(presence="seen")).detail
    assert list(next(network.iter_pair_tables())["denominator"]) == [3, 2, 1, 0, 0, 0]
    assert netrobust.tidy(SIGHTINGS, Reading(presence="seen")).detail.incidence.count_pairs() == 3


@pytest.mark.parametrize("presence", ["seen", "born,died"])
def test_swaps_stay_within_stays(presence):
    observations = netrobust.tidy(simulate_turnover(1), Reading(presence=presence)).detail
    incidence, stays = observations.incidence, observations.incidence.stays
    days = pd.Series(stays.unit_days[incidence.sighting_groups])
    members = build_null_model(observations, (), 1).draw_permutation(0).members
    first, last = days.groupby(members).agg(["min", "max"]).to_numpy().T
    assert np.all((first >= stays.first) & (last <= stays.last))
    assert (
        np.array_equal(first, stays.first) and np.array_equal(last, stays.last)
    ) == stays.is_seen
    assert not days.groupby(members).sum().equals(days.groupby(incidence.members).sum())


@pytest.mark.parametrize("presence", ["seen", "born,died"])
def test_chain_equals_the_direct_command(tmp_path, presence):
    table, reading = simulate_turnover(1, 0.5), Reading(presence=presence)
    netrobust.write_table(netrobust.tidy(table, reading).table, path := tmp_path / "tidy.csv")
    options = {"replicates": 10, "seed": 1, "jobs": 1}
    direct = netrobust.bootstrap(table, reading, **options).table
    assert netrobust.bootstrap(path, **options).table.equals(direct)
    assert not netrobust.bootstrap(table, **options).table.equals(direct)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"born": "2024-03-20", "died": "2024-03-01"}, "ends before it starts"),
        ({"born": "2025-01-01", "died": None}, "most sightings are outside"),
        ({"born": "2019", "died": None}, "'2019' in born is not a date"),
        ({"born": "01/02/2024", "died": None}, "order of day and month"),
        ({"born": SIGHTINGS["date"], "died": None}, "one born for each animal"),
        ({"born": "2024-01-01"}, "no column 'died'"),
        ({"born": "1", "died": "2", "date": "spring"}, "requires dates"),
    ],
)
def test_invalid_stays_are_refused(columns, expected):
    table = SIGHTINGS.assign(**columns)
    with pytest.raises(InputError, match=expected):
        netrobust.tidy(table, Reading(presence="born,died"))
