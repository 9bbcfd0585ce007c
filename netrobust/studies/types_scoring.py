"""Cross-validated errors and information gain for the study of network types."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator as Rng
from scipy.stats import entropy
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB

from netrobust.classification.classifier import DEFAULT_TUNING, Tuning, train_classifier
from netrobust.core.arrays import Bools, Floats, Ints
from netrobust.graph_metrics.metrics import METRICS

FOLDS = 5

_INNER_FOLDS = 3
_VARIANCE_FLOOR = 1e-6  # of standardised metrics: a lattice's have zero variance
_MAX_EXAMPLES = 600  # per class, because kernel ridge takes cubic time
_BINS = 20
# Density is left out of both: a setting that is held out may be the only one with its density.
_TUNINGS = (
    # Where settings of two classes coincide, most features are noise, and the default overfits.
    Tuning(ridge=1.0, density_scale=np.inf, relevance_power=4),
    DEFAULT_TUNING._replace(density_scale=np.inf),
)


class _Examples(NamedTuple):
    features: Floats
    labels: Ints
    settings: Ints  # rows with the same number are held out together

    def select_rows(self, rows: Ints | Bools) -> _Examples:
        return _Examples(self.features[rows], self.labels[rows], self.settings[rows])


def _predict_naive_bayes(examples: _Examples, test: Floats, rng: Rng) -> Floats:
    """The paper's classifier, on the 47 metrics alone. Equal priors suit a balanced error."""
    train, labels = examples.features[:, : len(METRICS)], examples.labels
    test = test[:, : len(METRICS)]
    sd = train.std(axis=0)
    varies, class_count = sd > 1e-12, labels.max() + 1
    model = GaussianNB(priors=np.full(class_count, 1 / class_count), var_smoothing=_VARIANCE_FLOOR)
    model.fit(train[:, varies] / sd[varies], labels)
    # Logarithms, since its probabilities round to 0 and 1 and would tie in the AUC.
    return np.asarray(model.predict_joint_log_proba(test[:, varies] / sd[varies]))


def _predict_kernel_ridge(examples: _Examples, test: Floats, rng: Rng) -> Floats:
    """Use the tuning that errs least in a cross-validation within `examples`."""
    members = (np.flatnonzero(examples.labels == k) for k in range(examples.labels.max() + 1))
    rows = np.concatenate([rng.permutation(indices)[:_MAX_EXAMPLES] for indices in members])
    examples = examples.select_rows(rows)
    folds = assign_folds(examples.settings, examples.labels, _INNER_FOLDS, rng)

    def predict_scores(tuning: Tuning, train: _Examples, features: Floats) -> Floats:
        return train_classifier(*train[:2], tuning=tuning).compute_scores(features)

    def compute_error(tuning: Tuning) -> float:
        scores = _predict_held_out(partial(predict_scores, tuning), examples, folds)
        return _compute_error(examples.labels, scores)

    # A class with one setting, as in a small study, cannot be both trained on and held out.
    can_tune = all(np.ptp(folds[examples.labels == label]) for label in np.unique(examples.labels))
    tuning = min(_TUNINGS, key=compute_error) if can_tune else _TUNINGS[0]
    return predict_scores(tuning, examples, test)


CLASSIFIERS: dict[str, Callable[[_Examples, Floats, Rng], Floats]] = {
    "naive-bayes": _predict_naive_bayes,
    "netrobust": _predict_kernel_ridge,
}


def cross_validate(
    classifier: str, features: Floats, settings: Ints, groups: Sequence[Ints], seed: int
) -> tuple[float, float]:
    """Return the balanced error of classifying the groups of rows and, for two groups, the AUC.

    Rows with the same number in `settings` are held out together.
    """
    rows, rng = np.concatenate(groups), np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    examples = _Examples(features[rows], labels, settings[rows])
    folds = assign_folds(examples.settings, labels, FOLDS, rng)
    predict = CLASSIFIERS[classifier]
    scores = _predict_held_out(lambda train, test: predict(train, test, rng), examples, folds)
    auc = roc_auc_score(labels, scores[:, 1] - scores[:, 0]) if len(groups) == 2 else np.nan
    return _compute_error(labels, scores), float(auc)


def assign_folds(settings: Ints, labels: Ints, fold_count: int, rng: Rng) -> Ints:
    """Assign each class's settings to the folds in turn. One that classes share has one fold."""
    _, first_rows, inverse = np.unique(settings, return_index=True, return_inverse=True)
    order = np.lexsort((rng.random(len(first_rows)), labels[first_rows]))
    return np.asarray(np.argsort(order)[inverse] % fold_count)


def _predict_held_out(
    predict: Callable[[_Examples, Floats], Floats], examples: _Examples, folds: Ints
) -> Floats:
    scores = np.empty((len(folds), examples.labels.max() + 1))
    for fold in np.unique(folds):
        mask = folds == fold
        scores[mask] = predict(examples.select_rows(~mask), examples.features[mask])
    return scores


def _compute_error(labels: Ints, scores: Floats) -> float:
    return 1 - float(balanced_accuracy_score(labels, scores.argmax(axis=1)))


def compute_information_gain(values: Floats, groups: Sequence[Ints]) -> float:
    """Return the mutual information, in bits, of a metric's quantile and equally likely groups."""
    values = np.round(values, 10)  # rounding error must not split a constant
    weights = np.concatenate([np.full(len(group), 1 / len(group)) for group in groups])
    pooled, shares = values[np.concatenate(groups)], np.arange(1, _BINS) / _BINS
    cuts = np.quantile(pooled, shares, weights=weights, method="inverted_cdf")
    # A value at a cut gets a separate bin, or one common value would absorb the others.
    bins = np.searchsorted(cuts, values) + np.searchsorted(cuts, values, side="right")
    joint = np.array([np.bincount(bins[group], minlength=2 * _BINS) for group in groups])
    joint = joint / joint.sum(axis=1, keepdims=True)
    return max(0.0, float(entropy(joint.sum(axis=0), base=2) - entropy(joint.T, base=2).mean()))
