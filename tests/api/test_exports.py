"""What other programs read: the matrix, every pair, GraphML, and the communities' profiles."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netrobust
from netrobust import Reading
from tests import factories
from tests.cli.commands import run_arguments
from tests.conftest import FLOCKS, ROOT

BIRDS = ROOT / "sample_data/birds.csv"


@pytest.mark.parametrize(
    "names",
    [
        [*"ABCDE"],
        ["007", "7", "1e3", "10", "2.5"],
        ["=A1", "-b", 'c,"d"', "\u00e9 \u00e8", "<e>"],
        ["date", "time", "Rain", "Sunny", "weight"],
    ],
)
@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_matrix_gives_back_the_same_network(names, extension, tmp_path):
    groups = [[names[i] for i in g] for g in ([0, 1], [0, 1], [1, 2], [2, 3], [2, 3], [0, 3], [4])]
    netrobust.write_table(factories.build_sightings(groups), source := tmp_path / "in.csv")
    matrix, keep = tmp_path / f"matrix.{extension}", [f"--keep={name}" for name in names]
    first = run_arguments(["detect", str(source), *keep])
    run_arguments(["build-network", str(source), *keep, "--matrix-out", str(matrix)])
    second = run_arguments(["detect", str(matrix)])
    assert (second.status, second.stdout) == (0, first.stdout), second.stderr


@pytest.mark.parametrize(("index", "expected"), [("sri", [3, 3, 2]), ("hwi", [2, 1.5, 1.5])])
def test_every_pair_has_its_denominator(index, expected):
    network = netrobust.build_network(factories.build_sightings(["AB", "A", "BC"]), index=index)
    pairs = pd.concat(network.detail.iter_pair_tables())
    assert list(pairs["source"] + pairs["target"]) == ["AB", "AC", "BC"]
    assert list(pairs["denominator"]) == expected
    assert list(network.table["denominator"]) == expected[::2]


def test_matrix_and_pairs_are_the_same_in_batches(monkeypatch):
    network = netrobust.build_network(FLOCKS, Reading(period="day")).detail
    matrix, pairs = network.matrix, pd.concat(network.iter_pair_tables(), ignore_index=True)
    monkeypatch.setattr("netrobust.core.network._BATCH_CELLS", 100)
    assert network.matrix.equals(matrix)
    assert pd.concat(network.iter_pair_tables(), ignore_index=True).equals(pairs)
    assert np.allclose(pairs["weight"] * pairs["denominator"], pairs["together"])


def test_networkx_and_igraph_read_every_attribute(tmp_path):
    traits = pd.read_csv(BIRDS).assign(name="x", note=["<a & b>", "007", None, "=1\u00e9"] * 8)
    reading = Reading(attributes=traits)
    result = netrobust.compute_centrality(FLOCKS, reading, replicates=100, seed=1)
    netrobust.write_graph(result, path := tmp_path / "network.graphml")
    stability = netrobust.rcom(FLOCKS, replicates=100, seed=1).detail.individuals["stability"]
    expected = result.table.drop(columns=["seed", "status"]).assign(stability=stability)
    expected = expected.rename(columns={"individual": "name"})
    graph, other = nx.read_graphml(path), igraph.Graph.Read_GraphML(str(path))
    for nodes in (
        pd.DataFrame([data for _, data in graph.nodes(data=True)]),
        other.get_vertex_dataframe().replace("", None).reset_index(),
    ):
        for name, column in expected.items():
            assert list(nodes[name].dropna()) == list(column.dropna()), name
    edges = netrobust.build_network(FLOCKS).table
    for name in ("weight", "together", "denominator"):
        assert other.es[name] == [value for *_, value in graph.edges(data=name)] == [*edges[name]]
    assert netrobust.build_network(path).table.equals(edges)


def test_communities_are_described_also_after_bootstrap_and_renumbering():
    data = factories.build_sightings(
        ["AB", "AB", "AB", "CDE", "CD", "DE", "F"],
        date=[f"2020-01-0{day}" for day in (3, 1, 2, 4, 5, 6, 7)],
        location=[*"NNSSSSN"],
    )
    traits = pd.DataFrame({"id": [*"ABCDE"], "sex": [*"FFMMF"], "age": [1, 2, 3, None, 6]})
    reading, options = Reading(attributes=traits), {"replicates": 20, "seed": 1}
    table = netrobust.rcom(data, reading, **options).detail.communities
    assert table.loc[:, "main_location":].values.tolist() == [
        ["S", 1, "2020-01-04", "2020-01-06", "M: 2; F: 1", 4.5],
        ["N", pytest.approx(2 / 3), "2020-01-01", "2020-01-03", "F: 2", 1.5],
    ]
    replicates = netrobust.bootstrap(data, reading, **options).table
    pd.testing.assert_frame_equal(netrobust.rcom(replicates).detail.communities, table)
    earlier = pd.DataFrame({"individual": [*"AC"], "community": [1, 2]})
    matched = netrobust.rcom(data, reading, match=earlier, **options).detail.communities
    assert list(matched["main_location"]) == ["N", "S"]
