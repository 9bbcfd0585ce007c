import pandas as pd
import pytest

import netrobust
from netrobust import InputError, Reading
from tests import factories
from tests.factories import compute_weights


def test_duplicate_member_counts_once():
    assert compute_weights(factories.build_sightings(["AAB", "A"])) == {"AB": 0.5}


def test_matrix_cell_above_one_counts_once():
    matrix = pd.DataFrame({"A": [2, 2, 0], "B": [1, 0, 1], "C": [0, 0, 1]})
    assert compute_weights(matrix, Reading(layout="matrix")) == {"AB": 1 / 3, "BC": 0.5}


def test_reciprocal_edges_merge_unless_weights_conflict():
    edges = pd.DataFrame({"source": ["A", "B"], "target": ["B", "A"], "weight": [2, 2]})
    assert compute_weights(edges) == {"AB": 2}
    with pytest.raises(InputError, match=r"A.*B|B.*A"):
        compute_weights(edges.assign(weight=[2, 3]))


def test_repeated_edges_without_weights_are_counted():
    assert compute_weights(pd.DataFrame({"source": list("AAB"), "target": list("BBC")})) == {
        "AB": 2,
        "BC": 1,
    }


def test_pair_with_a_missing_member_is_a_singleton_group():
    pairs = pd.DataFrame({"a": list("AAAB"), "b": ["B", "B", None, None], "day": [1, 1, 2, 3]})
    assert compute_weights(pairs, Reading(layout="pairs", pair="a,b")) == {"AB": 0.5}
    assert compute_weights(pairs, Reading(layout="pairs", pair="a,b", period="day")) == {
        "AB": 1 / 3
    }


@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_isolate_survives_a_file_round_trip(tmp_path, extension):
    network = netrobust.build_network(factories.build_sightings(["AB", "CD", "E"])).table
    assert network.iloc[-1, :4].tolist() == ["E", "E", 0, 0]
    netrobust.write_table(network, path := tmp_path / f"network.{extension}")
    partition = netrobust.detect(path).detail
    assert (list(partition.individuals), partition.communities, partition.isolates) == (
        list("ABCDE"),
        2,
        1,
    )
