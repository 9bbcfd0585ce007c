"""The references for `centrality` and `assortativity`: plain loops with SciPy and igraph.

plain_individuals.py centrality|assortativity field.csv traits.csv
"""

import sys
import warnings

import igraph
import numpy as np
import pandas as pd
from scipy import sparse, stats

REPLICATES = 1000


def read_incidence(path):
    table = pd.read_csv(path, dtype=str)
    rows, (columns, names) = pd.factorize(table["group"])[0], pd.factorize(table["individual"])
    return sparse.csr_array((np.ones(len(rows)), (rows, columns))), names


def build_graph(incidence):
    together = (incidence.T @ incidence).tocoo()
    sightings, upper = together.diagonal(), together.row < together.col
    i, j, x = together.row[upper], together.col[upper], together.data[upper]
    graph = igraph.Graph(incidence.shape[1], list(zip(i.tolist(), j.tolist(), strict=True)))
    graph.es["weight"] = (x / (sightings[i] + sightings[j] - x)).tolist()
    return graph


def iter_replicates(incidence):
    rng, count = np.random.default_rng(0), incidence.shape[0]
    for _ in range(REPLICATES):
        yield build_graph(incidence[rng.integers(count, size=count)])


def compute_centrality(path, _traits_path):
    incidence, _ = read_incidence(path)
    graph = build_graph(incidence)
    once = (
        graph.community_fastgreedy("weight").as_clustering(),
        graph.betweenness(weights=[1 / weight for weight in graph.es["weight"]]),
        graph.transitivity_local_undirected(weights="weight"),
    )
    with warnings.catch_warnings(action="ignore"):  # that a replicate is disconnected
        scores = [
            (g.strength(weights="weight"), g.eigenvector_centrality(weights="weight"))
            for g in iter_replicates(incidence)
        ]
    return once, np.percentile(scores, [2.5, 97.5], axis=0)


def compute_assortativity(path, traits_path):
    """igraph's own assortativity has no weights, but modularity is its numerator."""
    incidence, names = read_incidence(path)
    traits = pd.read_csv(traits_path, dtype=str).set_index("individual")
    codes, graph = pd.factorize(traits["sex"][names])[0], build_graph(incidence)
    labels = graph.community_fastgreedy("weight").as_clustering().membership

    def measure_graph(graph, codes):
        ends = np.bincount(codes, graph.strength(weights="weight"))
        return graph.modularity(codes.tolist(), "weight") / (1 - ((ends / ends.sum()) ** 2).sum())

    def measure_codes(codes):
        table = stats.contingency.crosstab(codes, labels).count
        return measure_graph(graph, codes), stats.contingency.association(table)

    rng = np.random.default_rng(0)
    classes = np.array_split(np.argsort(incidence.sum(axis=0)), 20)
    nulls = []
    for strata in ([np.arange(len(codes))], classes):
        for _ in range(REPLICATES):
            shuffled = codes.copy()
            for members in strata:
                shuffled[members] = rng.permutation(codes[members])
            nulls.append(measure_codes(shuffled))
    replicates = [measure_graph(g, codes) for g in iter_replicates(incidence)]
    return measure_codes(codes), nulls, np.percentile(replicates, [2.5, 97.5])


FUNCTIONS = {"centrality": compute_centrality, "assortativity": compute_assortativity}

if __name__ == "__main__":
    FUNCTIONS[sys.argv[1]](*sys.argv[2:])
