"""Coverage of the intervals, and error rates of the trait tests, on simulated populations."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import netrobust
from tests.reference.plain import compute_newman


class Design(NamedTuple):
    individuals: int = 40
    communities: int = 4
    fidelity: float = 5.0  # how much likelier a member of the host community is to join
    unevenness: float = 0.0  # the SD of log detectability
    days: int = 30
    groups_per_day: int = 10
    attendance: float = 1.0  # the chance of being present on a day, which links its groups
    has_dates: bool = True
    stay: float = 1.0  # the share of the study for which an individual is present


DESIGNS = {
    "even": Design(),
    "no communities": Design(fidelity=1, has_dates=False),
    "uneven": Design(unevenness=0.9),
    "uneven and sparse": Design(80, unevenness=0.9, days=12),
    "nearly separate": Design(fidelity=60),
    "ten dependent days": Design(days=10, groups_per_day=30, attendance=0.7, unevenness=0.5),
    "turnover": Design(60, days=60, stay=0.5, unevenness=0.5),
}


def draw_population(design, rng):
    n = design.individuals
    return pd.DataFrame(
        {
            "individual": [f"A{i:03}" for i in range(n)],
            "clan": np.arange(n) % design.communities,
            "detectability": np.exp(design.unevenness * rng.normal(size=n)),
            "arrival": rng.uniform(0, 1 - design.stay, n),
            "sex": rng.permutation(np.resize(["F", "M"], n)),
            "mass": rng.lognormal(size=n),
        }
    )


def draw_groups(design, population, rng, days):
    """Return a matrix of groups by individuals."""
    shape = (days, design.groups_per_day, design.individuals)
    is_host = rng.integers(design.communities, size=(*shape[:2], 1)) == population["clan"].values
    rate = np.where(is_host, design.fidelity, 1) * population["detectability"].values
    time = (np.arange(days)[:, None, None] + 0.5) / days - population["arrival"].values
    is_present = (rng.random((days, 1, shape[2])) < design.attendance) & (time >= 0)
    chance = 1 - np.exp(-5 * rate / rate.sum(axis=2).mean())
    return ((rng.random(shape) < chance) & is_present & (time <= design.stay)).reshape(-1, shape[2])


def draw_sightings(design, population, rng):
    groups, members = np.nonzero(draw_groups(design, population, rng, design.days))
    table = pd.DataFrame({"group": groups, "individual": population["individual"].values[members]})
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(groups // design.groups_per_day, "D")
    return table.assign(date=dates.strftime("%Y-%m-%d")) if design.has_dates else table


def compute_true_network(design, population, rng):
    """Return the simple ratio index of a study that is far longer."""
    groups = draw_groups(design, population, rng, 60_000 // design.groups_per_day).astype("f4")
    together = (groups.T @ groups).astype(float)
    seen = together.diagonal().copy()
    np.fill_diagonal(together, 0)
    return together / (seen[:, None] + seen - together)


def measure_coverage(design, set_count, replicates):
    hits = {name: [] for name in ("strength", "eigenvector", "clan", "sex", "mass")}
    for seed in range(set_count):
        rng = np.random.default_rng([1, seed])
        population = draw_population(design, rng)
        matrix = compute_true_network(design, population, rng)
        data = draw_sightings(design, population, rng)
        reading = netrobust.Reading(attributes=population)
        options = {"replicates": replicates, "seed": seed, "jobs": 1}
        scores = netrobust.compute_centrality(data, **options).table
        rows = pd.Index(population["individual"]).get_indexer(scores["individual"])
        vector = np.abs(np.linalg.eigh(matrix)[1][:, -1])
        for name, truth in {
            "strength": matrix.sum(0),
            "eigenvector": vector / vector.max(),
        }.items():
            low, high = scores[f"{name}_low"], scores[f"{name}_high"]
            hits[name] += list(((low <= truth[rows]) & (truth[rows] <= high))[low.notna()])
        traits = netrobust.compute_assortativity(
            data, reading, trait="clan,sex,mass", permutations=1, **options
        ).table
        for row in traits.itertuples():
            values = population[row.trait].to_numpy()[rows]
            truth = compute_newman(matrix[np.ix_(rows, rows)], values, row.kind == "category")
            hits[row.trait].append(row.assortativity_low <= truth <= row.assortativity_high)
    return {name: round(float(np.mean(values)), 3) for name, values in hits.items()}


@pytest.mark.verify
@pytest.mark.parametrize("name", DESIGNS)
def test_intervals_cover_the_truth(name):
    coverage = measure_coverage(DESIGNS[name], 200, 1000)
    print(name, coverage)
    assert min(coverage.values()) >= 0.88


def test_intervals_cover_the_truth_in_a_few_sets():
    coverage = measure_coverage(DESIGNS["uneven"], 6, 200)
    assert coverage["strength"] >= 0.88
    assert coverage["eigenvector"] >= 0.8


def measure_rejections(design, set_count):
    """Return the share of significant results, for each trait and test."""
    tables = []
    for seed in range(set_count):
        rng = np.random.default_rng([2, seed])
        population = draw_population(design, rng)
        # These make an animal easier to see, and have no other effect.
        boldness = np.log(population["detectability"]) + 0.3 * rng.normal(size=len(population))
        population = population.assign(boldness=boldness, marked=np.where(boldness > 0, "a", "b"))
        result = netrobust.compute_assortativity(
            draw_sightings(design, population, rng),
            netrobust.Reading(attributes=population),
            trait="sex,mass,boldness,marked,clan",
            replicates=1,
            permutations=199,
            seed=seed,
            jobs=1,
        )
        columns = ["p_value", "community_p_value", "shuffle_p_value"]
        tables.append(result.table.set_index("trait")[columns] <= 0.05)
    return pd.concat(tables).groupby("trait").mean()


@pytest.mark.verify
@pytest.mark.parametrize("name", ["even", "uneven", "uneven and sparse", "turnover"])
def test_meaningless_traits_are_rarely_significant(name):
    rates = measure_rejections(DESIGNS[name], 1000)
    print(name, rates, sep="\n")
    assert rates.drop(index="clan", columns="shuffle_p_value").max(axis=None) <= 0.07
    assert rates.loc["clan"].min() >= 0.9


def test_only_the_planted_trait_is_usually_significant():
    rates = measure_rejections(DESIGNS["uneven"], 12)
    assert rates.drop("clan")["p_value"].mean() <= 0.15
    assert rates.loc["clan"].min() >= 0.9
