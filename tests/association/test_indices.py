import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netrobust import InputError, Reading
from netrobust.association.build import compute_edges
from netrobust.association.indices import INDICES
from netrobust.association.replicate_weights import (
    build_cooccurrence_index,
    compute_replicate_weights,
)
from netrobust.core.network import Edges
from netrobust.limits import EDGES
from tests import factories
from tests.factories import compute_weights
from tests.reference import plain


@pytest.mark.parametrize(("index", "expected"), [("sri", 0.25), ("hwi", 0.4), ("count", 1)])
def test_indices_match_hand_calculation(index, expected):
    data = factories.build_sightings(["AB", "AC", "BC", "A"])
    assert compute_weights(data, index=index)["AB"] == expected


@pytest.mark.parametrize(("index", "expected"), [("sri", 1 / 3), ("hwi", 0.4), ("count", 1)])
def test_indices_by_day_match_hand_calculation(index, expected):
    # A and B are together on day 1 (twice) and apart on day 2. Only A is seen on day 3.
    dates = [f"2020-01-0{day}" for day in (1, 1, 2, 2, 3)]
    data = factories.build_sightings(["AB", "ABC", "A", "B", "A"], date=dates)
    assert compute_weights(data, Reading(period="day"), index=index)["AB"] == expected


def test_singleton_groups_count_in_the_denominator():
    data = factories.build_sightings(
        ["AB", "A", "B"], date=["2020-01-01", "2020-01-02", "2020-01-02"]
    )
    assert compute_weights(data)["AB"] == 1 / 3
    assert compute_weights(data, Reading(period="day"))["AB"] == 0.5


@given(
    factories.generate_group_lists(7, max_group_count=150),
    st.sampled_from([name for name, index in INDICES.items() if not index.sums_amounts]),
    st.sampled_from([0, 3, 140]),
    st.data(),
)
def test_kernels_match_the_definition(groups, index, period_count, data):
    rng = np.random.default_rng(data.draw(st.integers(0, 99)))
    groups = groups * (20 if period_count > 64 else 1)  # over 64 periods need a second uint64
    incidence = factories.build_incidence(
        groups, 7, rng.integers(period_count, size=len(groups)) if period_count else None
    )
    periods = incidence.group_units.tolist()
    expected = plain.compute_association(groups, 7, index, periods)
    assert np.array_equal(factories.build_matrix(compute_edges(incidence, index), 7), expected)

    counts = rng.integers(4, size=(incidence.unit_count, 2), dtype=np.int32)
    cooccurrence_index = build_cooccurrence_index(incidence, index)
    for weight, is_drawn, unit_counts in zip(
        *compute_replicate_weights(*cooccurrence_index, counts), counts.T, strict=True
    ):
        matrix = factories.build_matrix(Edges(*cooccurrence_index.cooccurrences[:2], weight), 7)
        assert np.array_equal(
            matrix, plain.compute_association(groups, 7, index, periods, unit_counts)
        )
        present = {
            i
            for group, unit in zip(groups, periods, strict=True)
            if unit_counts[unit]
            for i in group
        }
        assert set(np.flatnonzero(is_drawn)) == present


@pytest.mark.parametrize("column", ["sri", "hwi", "sri_by_date", "hwi_by_date"])
def test_sparrow_edges_match_asnipe(shared_directory, column):
    expected = pd.read_csv(shared_directory / "expected/sparrows_season3_edges.csv", dtype=str)
    weights = compute_weights(
        shared_directory / "data/sparrows/Flock_Season3_Dryad.csv",
        Reading(period="day" if column.endswith("date") else None),
        index=column[:3],
    )
    rows = zip(expected.source, expected.target, expected[column].astype(float), strict=True)
    assert weights == pytest.approx({"".join(sorted((a, b))): w for a, b, w in rows})


@pytest.mark.parametrize("n", [64, 65, 1000])
def test_sparse_and_dense_rows_give_the_same_counts_as_a_matrix_product(n):
    rng = np.random.default_rng(n)
    groups = [rng.choice(n, size, replace=False) for size in [2] * n + [3] * 50 + [60]]
    membership = np.array([np.bincount(group, minlength=n) for group in groups], float)
    expected = np.triu(membership.T @ membership, 1)
    edge_count = np.count_nonzero(expected)
    incidence = factories.build_incidence(groups, n)
    edges = compute_edges(incidence, "count", EDGES._replace(maximum=edge_count))
    assert np.array_equal([edges.source, edges.target], np.nonzero(expected))
    assert np.array_equal(edges.together, expected[expected > 0])
    with pytest.raises(InputError, match=f"^{edge_count:,} edges exceed"):
        compute_edges(incidence, "count", EDGES._replace(maximum=edge_count - 1))
