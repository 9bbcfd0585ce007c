"""Unoptimised implementations of the definitions in docs/statistics.md, as test oracles."""

from itertools import combinations

import numpy as np


def compute_association(groups, individual_count, index="sri", periods=None, unit_counts=None):
    """Return the matrix of indices. `unit_counts[u]` is the multiplicity of unit u."""
    periods = range(len(groups)) if periods is None else periods
    units = {u: [set(g) for g, p in zip(groups, periods, strict=True) if p == u] for u in periods}
    matrix = np.zeros((individual_count, individual_count))
    for a, b in combinations(range(individual_count), 2):
        together = count_a = count_b = count_both = 0
        for unit, unit_groups in units.items():
            count = 1 if unit_counts is None else unit_counts[unit]
            present = set().union(*unit_groups)
            together += count * any({a, b} <= group for group in unit_groups)
            count_a += count * (a in present)
            count_b += count * (b in present)
            count_both += count * ({a, b} <= present)
        if together:
            values = {
                "sri": together / (count_a + count_b - count_both),
                "hwi": 2 * together / (count_a + count_b),
            }
            matrix[a, b] = matrix[b, a] = values.get(index, together)
    return matrix


def compute_modularity(matrix, labels):
    strength, total = matrix.sum(axis=0), matrix.sum()
    is_same = np.equal.outer(labels, labels)
    return ((matrix - np.outer(strength, strength) / total) * is_same).sum() / total


def convert_to_sets(labels):
    return frozenset(frozenset(np.flatnonzero(labels == c).tolist()) for c in set(labels))


def list_greedy_partitions(matrix):
    """Return every partition that greedy merging can end in, under any tie-breaking."""
    strength, total = matrix.sum(axis=0), matrix.sum()
    gain = matrix - np.outer(strength, strength) / max(total, 1e-300)
    partitions, states = set(), {convert_to_sets(np.arange(len(matrix)))}
    while states:
        next_states = set()
        for state in states:
            gains = {
                (a, b): gain[np.ix_(list(a), list(b))].sum() for a, b in combinations(state, 2)
            }
            max_gain = max(gains.values(), default=0)
            if max_gain <= 1e-9:
                partitions.add(state)
                continue
            next_states |= {
                state - {a, b} | {a | b} for (a, b), g in gains.items() if g > max_gain - 1e-9
            }
        states = next_states
    return partitions


def compute_comembership(labels):
    """Return P from one row of `labels` per replicate, where -1 means not drawn."""
    is_drawn = (labels[:, :, None] >= 0) & (labels[:, None, :] >= 0)
    is_same = (labels[:, :, None] == labels[:, None, :]) & is_drawn
    return is_same.sum(axis=0) / np.maximum(is_drawn.sum(axis=0), 1)


def compute_assortativity(matrix, labels):
    membership = np.equal.outer(labels, np.unique(labels))
    mixing = membership.T @ matrix @ membership / matrix.sum()
    expected = mixing.sum(axis=0) @ mixing.sum(axis=1)
    return (np.trace(mixing) - expected) / (1 - expected)


def compute_newman(matrix, values, is_category):
    shares = matrix / matrix.sum()
    ends = shares.sum(axis=0)
    if is_category:
        same = values[:, None] == values
        return (shares[same].sum() - ends @ same @ ends) / (1 - ends @ same @ ends)
    centred = values - ends @ values
    return centred @ shares @ centred / (ends @ centred**2)
