"""Kernel ridge classification, with probabilities calibrated on leave-one-out predictions.

Both the fit and every leave-one-out prediction come from one matrix inverse. That takes less time
than importing scikit-learn, whose KernelRidge gives neither those predictions nor probabilities.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from netrobust.classification.features import FEATURES
from netrobust.core.arrays import Floats, Ints
from netrobust.graph_metrics.metrics import METRICS

_METRIC_WEIGHT = 0.4  # the 47 are correlated, and would dominate the structural features
_DENSITY = FEATURES.index("degree_mean")
_INVERSE_TEMPERATURES = np.geomspace(1, 60, 80)


class Tuning(NamedTuple):
    ridge: float
    density_scale: float  # networks that differ this much in density count for 1/e as much
    relevance_power: float  # features are weighted by the spread of the classes' means, to this


DEFAULT_TUNING = Tuning(ridge=0.03, density_scale=0.1, relevance_power=0)


@dataclass(frozen=True, eq=False)
class Classifier:
    """Classes count equally, however many examples each has."""

    examples: Floats  # a row each, which starts with FEATURES
    scale: Floats
    density_scale: float
    weights: Floats  # of each example, for each class
    inverse_temperature: float  # converts scores to log odds
    error: float  # balanced, by leave-one-out

    def compute_distances(self, features: Floats) -> Floats:
        return _compute_distances(features, self.examples, self.scale)

    def compute_scores(self, features: Floats) -> Floats:
        """A score is near 1 for the row's class, 0 for others, and intermediate for a mixture."""
        kernel = _compute_kernel(features, self.examples, self.scale, self.density_scale)
        return kernel @ self.weights + 1 / len(self.weights[0])

    def to_probabilities(self, scores: Floats) -> Floats:
        return np.exp(_compute_log_softmax(self.inverse_temperature * scores))


def train_classifier(
    examples: Floats,
    labels: Ints,
    mixture_weights: Floats | None = None,
    tuning: Tuning = DEFAULT_TUNING,
) -> Classifier:
    """`labels` count from 0, and each occurs.

    Examples after the last label are mixtures, each with a row of `mixture_weights`. They train
    the region between the classes, and are excluded from the calibration.
    """
    sd = examples.std(axis=0)
    varies = sd > 1e-9 * (1 + np.abs(examples[0]))
    varies[_DENSITY] = False  # it has a separate term in the kernel
    weight = np.where(np.arange(len(sd)) < len(METRICS), _METRIC_WEIGHT, 1.0) * varies
    sd, counts = np.where(varies, sd, 1), np.bincount(labels)
    means = [examples[: len(labels)][labels == label].mean(axis=0) for label in range(len(counts))]
    weight *= (weight * np.std(means, axis=0) / sd) ** tuning.relevance_power
    # Two examples are then 1 apart, on average.
    scale = weight / sd / np.sqrt(2 * (weight @ weight or 1))

    one_hot = np.eye(len(counts))[labels]
    targets = one_hot if mixture_weights is None else np.vstack([one_hot, mixture_weights])
    ridge = np.diag(tuning.ridge * (targets @ counts) / counts.mean())
    inverse = np.linalg.inv(
        _compute_kernel(examples, examples, scale, tuning.density_scale) + ridge
    )
    weights = inverse @ (targets - 1 / len(counts))
    loo_scores = (targets - weights / np.diag(inverse)[:, None])[: len(labels)]

    share = 1 / (counts[labels] * len(counts))
    # Platt's soft targets: a few hundred examples without an error do not justify certainty.
    label_smoothing = 1 / (len(labels) + 2)
    smoothed = (one_hot * (1 - label_smoothing) + label_smoothing / len(counts)) * share[:, None]
    log_probabilities = (_compute_log_softmax(beta * loo_scores) for beta in _INVERSE_TEMPERATURES)
    best = np.argmax([(smoothed * values).sum() for values in log_probabilities])
    error = share @ (loo_scores.argmax(axis=1) != labels)
    return Classifier(
        examples, scale, tuning.density_scale, weights, _INVERSE_TEMPERATURES[best], float(error)
    )


def compute_squared_distances(rows: Floats, others: Floats) -> Floats:
    centre = others.mean(axis=0)
    rows, others = rows - centre, others - centre
    squared = (rows**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * rows @ others.T
    return np.asarray(np.maximum(squared, 0))


def _compute_distances(rows: Floats, examples: Floats, scale: Floats) -> Floats:
    return np.sqrt(compute_squared_distances(rows * scale, examples * scale))


def _compute_kernel(rows: Floats, examples: Floats, scale: Floats, density_scale: float) -> Floats:
    density_distance = np.abs(rows[:, [_DENSITY]] - examples[:, _DENSITY]) / density_scale
    return np.asarray(np.exp(-_compute_distances(rows, examples, scale) - density_distance))


def _compute_log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))
