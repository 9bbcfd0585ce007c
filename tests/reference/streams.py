"""Unoptimised implementations of the definitions in docs/loggers.md, as test oracles."""

import math
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
from scipy.special import digamma, softmax

EARTH_RADIUS = 6_371_008.8


def label_by_mixture(times, rate):
    """Return each time's likeliest component. Every component competes for every read."""
    count = math.ceil(len(times) / 10)
    means = times[((np.arange(count) + 0.5) * len(times) / count).astype(int)]
    log_densities = -((times[:, None] - means) ** 2) / rate
    for _ in range(50):
        shares = softmax(log_densities, axis=1)
        shares = shares[:, shares.sum(axis=0) >= 0.1]
        sizes = shares.sum(axis=0)
        squares = (times[:, None] - times @ shares / sizes) ** 2
        shapes, rates = 2 + sizes / 2, rate + (shares * squares).sum(axis=0) / 2
        log_precisions = digamma(shapes) - np.log(rates)
        log_densities = (
            digamma(1 + sizes) + (log_precisions - 1 / sizes - shapes / rates * squares) / 2
        )
    return log_densities.argmax(axis=1)


def measure_arc(first, second):
    """Return the haversine distance between two pairs of longitude and latitude."""
    (x1, y1), (x2, y2) = np.radians([first, second])
    h = math.sin((y2 - y1) / 2) ** 2 + math.cos(y1) * math.cos(y2) * math.sin((x2 - x1) / 2) ** 2
    return 2 * EARTH_RADIUS * math.asin(math.sqrt(h))


def group_fixes(fixes, distance, interval, measure_distance):
    """Return the count of each set of individuals. A fix is (individual, seconds, x, y)."""
    periods = defaultdict(dict)
    for individual, seconds, *position in fixes:
        period = math.floor(seconds / interval + 0.5)
        candidate = (abs(seconds - period * interval), seconds, position)
        periods[period][individual] = min(candidate, periods[period].get(individual, candidate))
    groups = Counter()
    for nearest in periods.values():
        group_of = {individual: frozenset([individual]) for individual in nearest}
        for a, b in combinations(nearest, 2):
            if measure_distance(nearest[a][2], nearest[b][2]) <= distance:
                joined = group_of[a] | group_of[b]
                group_of |= dict.fromkeys(joined, joined)
        groups.update(set(group_of.values()))
    return groups
