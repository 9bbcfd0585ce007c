import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_ridge import KernelRidge

import netrobust
from netrobust.classification import classifier
from netrobust.classification.features import DESCRIBED, FEATURES
from netrobust.classification.resampled import TypeShares
from netrobust.classification.verdicts import FailureCause, Frequency
from netrobust.exceptions import InputError, UsageError
from netrobust.reporting.type_differences import WORDINGS
from netrobust.reporting.type_summaries import describe_classification
from netrobust.reporting.type_tables import build_type_tables
from netrobust.simulation.generators import TYPES, NetworkType
from tests.statistical.scenarios import simulate_ranges


def to_edge_list(graph, weight=1.0):
    graph = nx.convert_node_labels_to_integers(graph)
    rows = [(a, b, data.get("weight", weight)) for a, b, data in graph.edges(data=True)]
    rows += [(node, node, 0.0) for node in nx.isolates(graph)]
    table = pd.DataFrame(rows, columns=["source", "target", "weight"])
    return table.astype({"source": str, "target": str})


def run_classifier(table, **options):
    return netrobust.classify_type(table, seed=1, **options).detail


def format_summary(result):
    headline, paragraphs = describe_classification(result)
    return " ".join([headline, *paragraphs])


def generate_flocks(pools, count, size):
    """Draw each flock at random from one of `pools`, in turn."""
    rng = np.random.default_rng(1)
    members = (rng.choice(pools[flock % len(pools)], size, replace=False) for flock in range(count))
    rows = [
        (f"f{flock}", f"b{individual}")
        for flock, individuals in enumerate(members)
        for individual in individuals
    ]
    return pd.DataFrame(rows, columns=["group", "individual"])


def test_scores_and_leave_one_out_error_match_scikit_learn():
    rng, labels = np.random.default_rng(1), np.arange(45) % 3
    examples = rng.normal(size=(45, len(FEATURES))) * 0.01 + labels[:, None] * 0.002
    model = classifier.train_classifier(examples, labels)
    kernel = classifier._compute_kernel(examples, examples, model.scale, model.density_scale)
    targets, ridge = (
        np.eye(3)[labels] - 1 / 3,
        KernelRidge(classifier.DEFAULT_TUNING.ridge, kernel="precomputed"),
    )
    np.testing.assert_allclose(
        model.compute_scores(examples) - 1 / 3,
        ridge.fit(kernel, targets).predict(kernel),
        atol=1e-6,
    )
    is_error = [
        ridge.fit(kernel[mask][:, mask], targets[mask]).predict(kernel[~mask][:, mask]).argmax()
        != label
        for label, mask in zip(labels, ~np.eye(45, dtype=bool), strict=True)
    ]
    assert 0 < model.error == pytest.approx(np.mean(is_error))


@pytest.mark.verify
def test_a_lattice_with_one_edge_moved_is_a_small_world():
    ring = nx.circulant_graph(40, [1, 2, 3])
    table = run_classifier(to_edge_list(ring)).table
    assert list(table.columns[:4]) == ["type", "probability", "fit", "verdict"]
    assert {type(value) for value in (*table["type"], *table["verdict"])} == {str}
    assert sorted(table["type"]) == sorted(TYPES)
    assert table["probability"].is_monotonic_decreasing
    assert table["probability"].sum() == pytest.approx(1)
    assert table.loc[0, ["type", "fit", "verdict"]].tolist() == ["ring-lattice", 1, "ring-lattice"]
    assert table["mixture_share"].tolist() == [1, 0, 0, 0, 0, 0]
    assert table["structure"].isna().all()
    ring.remove_edge(0, 1)
    ring.add_edge(0, 20)
    assert run_classifier(to_edge_list(ring)).verdict == "small-world"


def test_a_rejection_names_the_outlier_features():
    result = run_classifier(to_edge_list(nx.bipartite.random_graph(30, 30, 0.3, seed=1)))
    assert result.verdict == "none"
    assert result.table["fit"].max() < 0.02
    assert result.table["distance"].min() > 2
    assert set(result.table["mixture_verdict"]) == {"none"}
    summary = format_summary(result)
    assert "are less often associates themselves (0%, against at least" in summary
    assert "those shares describe that mixture, and not the animals" in summary
    [types] = build_type_tables(result)
    assert {row[types.columns.index("fits")] for row in types.rows} == {"no"}


def test_every_described_feature_has_words():
    assert set(WORDINGS) == set(DESCRIBED) <= set(FEATURES)


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (nx.cycle_graph(9), FailureCause.TOO_SMALL),
        (
            nx.gnm_random_graph(15, 26, seed=1),
            FailureCause.TOO_SMALL,
        ),  # by the classifier's error rate
        (nx.gnp_random_graph(50, 0.9, seed=1), FailureCause.TOO_DENSE),
        (nx.gnm_random_graph(100, 30, seed=1), FailureCause.TOO_SPARSE),
    ],
)
def test_inseparable_types_give_a_cause_and_no_probabilities(graph, cause):
    result = run_classifier(to_edge_list(graph))
    assert result.main.failure is cause
    assert result.table["status"].str.startswith(cause).all()
    assert result.table[["probability", "fit"]].isna().all(axis=None)
    assert result.verdict == "none"
    assert cause in format_summary(result)


def build_weighted_ring():
    """Every pair is linked. The heavier edges are a ring lattice, and the heaviest are cells."""
    graph = nx.complete_graph(40)
    graph.add_edges_from(nx.circulant_graph(40, range(1, 9)).edges, weight=0.55)
    graph.add_edges_from(nx.caveman_graph(5, 8).edges, weight=0.9)
    return to_edge_list(graph, 0.1)


def test_a_dense_network_is_classified_at_the_lowest_threshold_that_allows_it():
    result = run_classifier(build_weighted_ring())
    assert result.threshold_table[["threshold", "edges", "type"]].fillna("").values.tolist() == [
        [0, 780, ""],
        [0.5, 320, "ring-lattice"],
        [0.9, 140, "cellular"],
    ]
    columns = ["threshold", "verdict", "status", "across_thresholds"]
    assert result.table.loc[0, columns].tolist() == [0.5, "ring-lattice", "ok", "changes"]
    summary = format_summary(result)
    assert summary.startswith("At threshold 0.5, the network is ring-lattice")
    assert "320 of 780 edges that weigh at least 0.5" in summary
    assert "With every edge it is too dense" in summary


def test_a_threshold_that_was_specified_is_never_replaced():
    result = run_classifier(build_weighted_ring(), threshold=0)
    assert result.main.failure is FailureCause.TOO_DENSE
    assert "closest to ring-lattice (0.5) and cellular (0.9)" in format_summary(result)


@pytest.mark.verify
def test_home_ranges_along_a_line_are_reported_as_a_gradient():
    result = run_classifier(simulate_ranges(1).drop(columns="truth"))
    assert set(result.table["structure"]) == {"gradient"}
    assert "show a gradient" in describe_classification(result).headline
    again = run_classifier(simulate_ranges(1).drop(columns="truth")[::-1], jobs=1)
    assert again.table.equals(result.table)
    assert again.threshold_table.equals(result.threshold_table)


@pytest.mark.verify
def test_swaps_show_cells_that_sampling_explains():
    """A few large flocks are cliques, though no bird prefers any other."""
    result = run_classifier(generate_flocks([range(200)], 10, 9))
    assert result.placement.ranked_types[0] == result.swapped.modal_type == "cellular"
    assert "The sampling alone gives the same type" in format_summary(result)
    assert "not tested against a gradient: telling" in format_summary(result)


@pytest.mark.verify
def test_true_cells_persist_in_replicates_but_not_after_swaps():
    sightings = generate_flocks(np.arange(48).reshape(4, 12), 60, 3)
    result = run_classifier(sightings, replicates=30, jobs=1)
    assert result.verdict == "cellular"
    assert result.table.loc[0, "bootstrap_share"] >= 0.9
    assert result.table.loc[0, "swapped_share"] < 0.5
    assert "of 30 bootstrap replicates" in format_summary(result)
    assert run_classifier(sightings, replicates=30, jobs=3).table.equals(result.table)


def test_invalid_input_and_options_raise():
    ring = to_edge_list(nx.cycle_graph(5_001))
    with pytest.raises(InputError, match="limit of 5,000"):
        run_classifier(ring)
    with pytest.raises(InputError, match="observations"):
        run_classifier(ring, replicates=10)
    for options in ({"threshold": -1}, {"threshold": float("nan")}, {"replicates": -1}):
        with pytest.raises(UsageError):
            run_classifier(ring, **options)


@pytest.mark.parametrize(
    ("file", "closest", "verdicts"),
    [
        ("networks/football.gml", {"cellular"}, {"cellular"}),
        pytest.param(
            "networks/karate_edges.csv",
            {"core-periphery", "scale-free"},
            {"none"},
            marks=pytest.mark.verify,
        ),
        pytest.param("tits/groups.csv", {"cellular"}, {"none"}, marks=pytest.mark.verify),
    ],
)
def test_verdicts_on_published_networks(shared_directory, file, closest, verdicts):
    result = run_classifier(shared_directory / "data" / file)
    assert result.placement.ranked_types[0] in closest
    assert result.verdict in verdicts


def test_directions_are_ignored_and_the_summary_says_so():
    arcs = to_edge_list(nx.DiGraph([(0, 1), (1, 0), (2, 1), (2, 3)])).assign(directed=True)
    result = run_classifier(arcs)
    assert (list(result.main.graph.source), list(result.main.graph.target)) == (
        [0, 1, 2],
        [1, 2, 3],
    )
    assert "Directions were ignored" in format_summary(result)


@pytest.mark.parametrize(
    ("random_share", "cellular_share", "expected"),
    [
        (0.5, 0.5, Frequency.USUALLY),
        (0.75, 0.25, Frequency.SOMETIMES),
        (0.1, 0.2, Frequency.SOMETIMES),  # below the threshold, but the modal type
        (0.8, 0.2, Frequency.SELDOM),
        (1.0, 0.0, Frequency.NEVER),
    ],
)
def test_frequency_thresholds(random_share, cellular_share, expected):
    shares = TypeShares(20, np.array([0, 0, random_share, 0, 0, cellular_share]))
    assert shares.get_frequency(NetworkType.CELLULAR) is expected
