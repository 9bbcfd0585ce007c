import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netrobust.classification.reference_set import get_size_error
from netrobust.classification.thresholds import choose_cuts, list_pair_weights
from netrobust.core.network import Network


@given(
    st.integers(20, 60),
    st.floats(0.2, 1),
    st.sampled_from([1, 2, 3, 17]),
    st.sampled_from([1e-200, 1e-3, 1.0, 1e40]),
)
def test_a_cut_keeps_its_edges_and_can_be_classified(nodes, density, decimals, scale):
    weights = np.random.default_rng(nodes).random(int(density * nodes * (nodes - 1) / 2))
    weights = np.sort(weights.round(decimals) + 0.1)[::-1] * scale
    cuts = choose_cuts(nodes, weights, 10**6)
    assert len({cut.edge_count for cut in cuts}) == 3
    for threshold, edge_count in cuts:
        assert np.count_nonzero(weights >= threshold) == edge_count
        assert not get_size_error(nodes, edge_count)
    if lower := weights[cuts[0].edge_count :].tolist():
        assert get_size_error(nodes, np.count_nonzero(weights >= lower[0]))


@pytest.mark.parametrize(
    ("weights", "counts", "expected"),
    [
        ([1.0], [200], [(0, 200)]),
        ([1.0], [700], []),
        ([0.1 + 0.2, 0.3], [100, 100], [(0, 200)]),
        ([0.5714, 0.3333, 0.1], [100, 200, 480], [(0.3, 300), (0.5, 100)]),
    ],
)
def test_ties_stay_together_and_thresholds_are_short(weights, counts, expected):
    assert choose_cuts(40, np.repeat(weights, counts), 10**6) == expected


def test_the_heavier_arc_gives_a_pair_its_weight():
    source, target = np.array([[0, 1, 1], [1, 0, 2]], np.int32)
    network = Network(np.array([*"ABC"]), source, target, np.array([1.0, 5, 2]), directed=True)
    assert list(list_pair_weights(network)) == [5, 2]
