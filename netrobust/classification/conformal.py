"""How typical a network is of some references, and which features are outliers."""

from typing import NamedTuple

import numpy as np

from netrobust.classification.classifier import compute_squared_distances
from netrobust.classification.features import DESCRIBED, FEATURES, STRUCTURE, get_structure
from netrobust.core.arrays import Floats, Ints
from netrobust.simulation.generators import TYPES, NetworkType

MIN_FIT = 0.02
LATTICE = TYPES.index(NetworkType.RING_LATTICE)

_NEIGHBOURS, _LOCAL_NEIGHBOURS = 3, 10
# Added to each variance, in units of the mean variance within a type. Without it, a direction in
# which our generators do not vary would reject the networks of other generators.
_TOLERANCE = 0.15
# Without a real core or communities these are noise, and would make any network appear typical.
_UNSTABLE = ("core_share", "core_ties", "community_balance")
_STABLE = [index for index, name in enumerate(STRUCTURE) if name not in _UNSTABLE]
_LATTICE_FEATURES = [
    FEATURES.index(name)
    for name in ("degree_min", "degree_max", "closure_3", "transitivity", "closeness_mean")
]


class Fit(NamedTuple):
    p_value: float
    # From the nearest references, as a multiple of the median reference's. Unlike `p_value`, it
    # goes on changing beyond the last reference.
    distance: float


def compute_within_type_scale(references: Floats, labels: Ints) -> Floats:
    """Return each structural feature's standard deviation within a type, pooled over types."""
    types = np.delete(np.arange(len(TYPES)), LATTICE)
    variances = [get_structure(references[labels == label]).var(axis=0) for label in types]
    return np.asarray(np.sqrt(np.mean(variances, axis=0)) + 1e-3)


def compute_type_fits(values: Floats, references: Floats, labels: Ints) -> list[Fit]:
    """Return the fit to each of TYPES. `values` and each reference are a row of FEATURES."""
    scale = compute_within_type_scale(references, labels)

    def compute_type_fit(label: int) -> Fit:
        group = references[labels == label]
        if label != LATTICE:
            return compute_fit(get_structure(values), get_structure(group), scale)
        # There is only one ring lattice of a size, and a network either is it or is not.
        is_equal = np.allclose(values[_LATTICE_FEATURES], group[0, _LATTICE_FEATURES], 1e-9, 0)
        return Fit(float(is_equal), np.nan)

    return [compute_type_fit(label) for label in range(len(TYPES))]


def compute_fit(values: Floats, references: Floats, scale: Floats) -> Fit:
    """Return a conformal p-value, from structural features.

    The network is pooled with the references. Each one's nonconformity is its distance from its
    nearest neighbours, and the p-value is the share that have at least the network's.
    """
    points = (np.vstack([values, references]) / scale)[:, _STABLE]
    variances, axes = np.linalg.eigh(np.cov(points.T))
    points = points @ axes / np.sqrt(variances + _TOLERANCE)
    distances = compute_squared_distances(points, points)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, 1 : _LOCAL_NEIGHBOURS + 1]
    knn_distance = np.take_along_axis(distances, nearest[:, :_NEIGHBOURS], axis=1).sum(axis=1)
    # Some parts of a type's range are sparser than others, so correct partly for local density.
    local = knn_distance[nearest].mean(axis=1) + 0.1 * np.median(knn_distance) + 1e-12
    nonconformity = knn_distance / np.sqrt(local)
    p_value = float(np.mean(nonconformity >= nonconformity[0]))
    return Fit(p_value, _compute_distance_ratio(values, references, scale))


def _compute_distance_ratio(values: Floats, references: Floats, scale: Floats) -> float:
    """Whitening with the network included would bound its distance, so this does not whiten."""
    points = (np.vstack([values, references]) / scale)[:, _STABLE]
    squares = np.sort(compute_squared_distances(points, points[1:]), axis=1)
    typical = np.median(squares[1:, 1 : _NEIGHBOURS + 1].sum(axis=1))
    return float(np.sqrt(squares[0, :_NEIGHBOURS].sum() / typical))


class OutlierFeature(NamedTuple):
    name: str
    value: float
    bound: float  # the references' minimum or maximum, which `value` is beyond

    @property
    def is_high(self) -> bool:
        return self.value > self.bound


def find_outlier_features(values: Floats, references: Floats) -> list[OutlierFeature]:
    """Return the features in DESCRIBED that are outside the references' range, by excess."""
    low, high = references.min(axis=0), references.max(axis=0)
    bounds = np.clip(values, low, high)
    excess = np.abs(values - bounds)
    excess_ratio = excess / (high - low + 0.02 * np.abs(high) + 1e-3)
    return [
        OutlierFeature(FEATURES[index], values[index], bounds[index])
        for index in np.argsort(-excess_ratio, kind="stable")
        if excess[index] > 1e-9 and FEATURES[index] in DESCRIBED
    ]
