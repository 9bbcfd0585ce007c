"""The error of `mixture_share`, and how often a weighted network gets an answer."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import netrobust
from netrobust.classification.mixture import estimate_mixture
from netrobust.classification.placement import classify_graph
from netrobust.classification.reference_set import MIN_FIT_REFERENCES
from netrobust.parallel.chunks import Workers
from netrobust.simulation.generators import GENERATORS, TYPES
from netrobust.simulation.graph_builder import mix_graphs
from netrobust.simulation.settings import Settings, Size
from tests.statistical.graph_zoo import (
    EXTERNAL_GENERATORS,
    UNTYPED_GENERATORS,
    generate_external_graph,
)

WORKERS = Workers(1)
MIXED_TYPES = TYPES[1:]
SIZES = [(70, 8), (90, 18), (130, 12), (160, 30), (240, 10)]


def estimate_shares(graph, rng):
    """With few references of the pure types, which saves time. The mixtures are as many as ever."""
    seed = int(rng.integers(2**31))
    return estimate_mixture(classify_graph(graph, seed, WORKERS, MIN_FIT_REFERENCES), seed, WORKERS)


def generate_builtin(network_type, nodes, degree, rng):
    """As `simulate network` would, with any generator of the type."""
    generators = [item for item in GENERATORS.values() if item.type == network_type]
    spec = generators[rng.integers(len(generators))].build_spec(Size(nodes, degree), Settings())
    return spec.generate_graph(nodes, rng)


def generate_external(network_type, nodes, degree, rng):
    generators = list(EXTERNAL_GENERATORS[network_type].values())
    while True:  # some round the number of nodes down
        generate = generators[rng.integers(len(generators))]
        graph = generate_external_graph(generate, nodes, degree, int(rng.integers(2**31)))
        if graph.node_count == nodes:
            return graph.shuffle_labels(rng)


def measure_errors(generate, sizes, pairs, seed):
    """Return a row per mixture, with three measures of the absolute error of its shares."""
    rng, rows = np.random.default_rng(seed), []
    for size in sizes:
        for pair in pairs:
            indices, truth, share = list(map(TYPES.index, pair)), np.zeros(6), rng.uniform(0.2, 0.8)
            truth[indices] = share, 1 - share
            graph = mix_graphs([generate(name, *size, rng) for name in pair], truth[indices], rng)
            mixture = estimate_shares(graph, rng)
            errors = np.abs(mixture.shares - truth)
            rows.append(
                {
                    "size": size,
                    "has_random": "random" in pair,
                    "six_types": errors.mean(),
                    "true_types": errors[indices].mean(),
                    "misassigned": errors.sum() / 2,
                    "stated": mixture.error,
                    "pair_found": all(mixture.shares[indices] > 0),
                    "rejected": mixture.verdict == "none",
                }
            )
    return pd.DataFrame(rows)


@pytest.mark.verify
@pytest.mark.parametrize("generate", [generate_builtin, generate_external])
def test_error_of_the_shares(generate):
    table = measure_errors(generate, SIZES, list(combinations(MIXED_TYPES, 2)) * 2, seed=931)
    for groups in ("size", "has_random", lambda _: "all"):
        print(table.groupby(groups).mean(numeric_only=True).round(3).to_string())
    assert table["six_types"].mean() <= 0.1
    if generate is generate_builtin:  # other libraries' parts are often outside the clear cases
        assert table["true_types"].mean() <= 0.1
    assert table["rejected"].mean() <= 0.1


@pytest.mark.verify
def test_a_pure_type_gets_nearly_all_the_edges():
    rng, verdicts, shares = (
        np.random.default_rng(932),
        Counter(),
        {name: [] for name in MIXED_TYPES},
    )
    for size in SIZES:
        for name in MIXED_TYPES:
            for generate in (generate_builtin, generate_external):
                mixture = estimate_shares(generate(name, *size, rng), rng)
                shares[name].append(mixture.shares[TYPES.index(name)])
                verdicts[str(mixture.verdict)] += 1
    medians = pd.DataFrame(shares).median()
    print(medians, "all:", np.median(list(shares.values())), verdicts)
    assert medians.min() >= 0.85


@pytest.mark.verify
def test_networks_of_no_type_seldom_fit_a_mixture():
    rng = np.random.default_rng(933)
    verdicts = Counter(
        (name, str(estimate_shares(generate_external_graph(generate, *size, 933), rng).verdict))
        for name, generate in UNTYPED_GENERATORS.items()
        for size in [(64, 6), (110, 10), (220, 8)]
    )
    print(verdicts)
    assert sum(verdicts[name, "none"] for name in UNTYPED_GENERATORS) >= 0.8 * verdicts.total()


def test_error_of_the_shares_in_one_mixture():
    table = measure_errors(generate_builtin, [(80, 22)], [("core-periphery", "cellular")], seed=1)
    assert table["pair_found"].item()
    assert table["misassigned"].item() <= 0.15  # looser than for the mean of many
    assert not table["rejected"].item()


def simulate_weighted_network(nodes, density, is_tied, rng):
    """Return an edge list. Individuals that are close on a plane have heavier edges."""
    source, target = np.triu_indices(nodes, 1)
    homes, activity = rng.random((nodes, 2)), rng.lognormal(0, 0.5, nodes)
    closeness = np.exp(-3 * np.linalg.norm(homes[source] - homes[target], axis=1))
    weight = activity[source] * activity[target] * closeness * rng.gamma(2, size=len(source))
    kept = np.argsort(-weight)[: round(density * len(weight))]
    weight = weight[kept] / weight[kept].mean()
    names = np.array([f"B{number}" for number in range(nodes)])
    weight = 1 + rng.poisson(2 * weight) if is_tied else weight
    return pd.DataFrame(
        {"source": names[source[kept]], "target": names[target[kept]], "weight": weight}
    )


@pytest.mark.verify
def test_weighted_networks_get_an_answer():
    rng, outcomes = np.random.default_rng(934), Counter()
    for number in range(50):
        nodes, density = round(20 * 20 ** rng.random()), min(1, rng.uniform(0.03, 1.1))
        table = simulate_weighted_network(nodes, density, number % 2, rng)
        result = netrobust.classify_type(table, seed=number, jobs=1).detail
        outcomes[str(result.main.failure or "ok")] += 1
        if result.main.failure:
            print(nodes, f"{density:.2f}", result.main.status)
    print(outcomes)
    assert outcomes["ok"] >= 0.9 * outcomes.total()
