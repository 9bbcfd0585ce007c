from collections import Counter

import numpy as np
import pytest
from scipy.stats import norm

import netrobust
from netrobust.classification.features import FEATURES
from netrobust.exceptions import UsageError
from netrobust.studies.types_design import build_design, number_settings
from netrobust.studies.types_scoring import assign_folds, compute_information_gain, cross_validate


def test_the_design_is_the_papers_table_2():
    counts = Counter(generator.number for generator, _ in build_design(250, "block", 1))
    # The paper states 484 for 2.1 and 2,670 for 2.3, which its own grids do not give.
    assert list(counts.values()) == [25, 425, 1250, 6125, 17, 17, 729, 45, 54, 54, 360, 360]
    repeated = Counter(generator.number for generator, _ in build_design(250, "block", 100))
    assert (repeated["3.1"], repeated["2.1"]) == (102, 425)


@pytest.mark.parametrize("nodes", [20, 37, 1000])
def test_other_sizes_have_valid_settings(nodes):
    for _, settings in build_design(nodes, "bridge", 1):
        settings.check_size(nodes, directed=False)


def test_errors_are_balanced_and_agree_with_theory():
    """Normal classes 2 SD apart, one nine times the other: the best balanced error is 15.9%."""
    features = np.zeros((5000, len(FEATURES)))
    features[:, 5] = np.random.default_rng(1).normal(size=5000) + 2 * (np.arange(5000) < 500)
    groups = [np.arange(500), np.arange(500, 5000)]
    error, auc = cross_validate("naive-bayes", features, np.arange(5000), groups, seed=1)
    assert error == pytest.approx(norm.cdf(-1), abs=0.025)
    assert auc == pytest.approx(norm.cdf(2**0.5), abs=0.02)


@pytest.mark.parametrize("classifier", ["naive-bayes", "netrobust"])
def test_error_on_noise_is_one_half(classifier):
    features = np.random.default_rng(1).normal(size=(400, len(FEATURES)))
    groups = [np.arange(100), np.arange(100, 400)]
    error, _ = cross_validate(classifier, features, np.arange(400), groups, seed=1)
    assert error == pytest.approx(0.5, abs=0.08)


def test_repeats_of_a_setting_cannot_be_memorised():
    """The class is random for each setting, so only a shared setting could predict it."""
    rng, settings = np.random.default_rng(1), np.arange(240) // 4
    features = rng.normal(size=(60, len(FEATURES)))[settings]
    groups = [np.arange(120), np.arange(120, 240)]
    assert cross_validate("netrobust", features, np.arange(240), groups, seed=1)[0] < 0.05
    assert cross_validate("netrobust", features, settings, groups, seed=1)[0] > 0.35


def test_each_setting_is_in_one_fold_and_each_type_in_all():
    specs = build_design(250, "block", 100)
    settings = np.array(number_settings(specs, 250))
    labels = np.unique([generator.type for generator, _ in specs], return_inverse=True)[1]
    folds = assign_folds(settings, labels, 5, np.random.default_rng(1))
    assert len(set(zip(settings, folds, strict=True))) == len(set(settings))
    assert len(set(zip(labels, folds, strict=True))) == 6 * 5
    # Both random generators have the same 17 densities.
    assert len(set(settings[[generator.type == "random" for generator, _ in specs]])) == 17


def test_information_gain_matches_known_values():
    groups = [np.arange(100), np.arange(100, 1000)]
    assert compute_information_gain(np.arange(1000.0), groups) == pytest.approx(1, abs=0.03)
    assert compute_information_gain(np.arange(1000.0) % 100, groups) == pytest.approx(0, abs=1e-9)
    assert compute_information_gain(np.ones(1000), groups) == 0
    assert (
        compute_information_gain(np.minimum(np.arange(1000.0), 5), groups) > 0.02
    )  # nearly constant


def test_a_small_study_has_the_expected_rows_and_errors():
    study = netrobust.study_types(nodes=24, networks=40, between="bridge", seed=1).detail
    rows = Counter(study.table["analysis"])
    assert rows == {"stability": 2 * (5 + 3), "separability": 2 * (15 + 1), "information_gain": 47}
    assert (
        study.compute_mean_pairwise_error("netrobust")
        < study.compute_mean_pairwise_error("naive-bayes")
        < 0.3
    )
    gain = study.table.set_index("first")["bits"].dropna()
    assert gain["hierarchy"] == 0
    assert gain["degree_sd"] > 0.8


@pytest.mark.parametrize("options", [{"nodes": 5}, {"networks": 0}, {"between": "road"}])
def test_invalid_options_raise(options):
    with pytest.raises(UsageError):
        netrobust.study_types(**options)
