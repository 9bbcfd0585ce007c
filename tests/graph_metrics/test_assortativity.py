import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netrobust
from netrobust import InputError, Reading
from tests import factories
from tests.conftest import FLOCKS, ROOT
from tests.reference.plain import compute_newman

BIRDS = pd.read_csv(ROOT / "sample_data/birds.csv")
MASS = np.random.default_rng(1).normal(20, 2, len(BIRDS)).round(1)


def analyse_traits(trait, source=FLOCKS, columns=frozendict(), **options):
    reading = Reading(attributes=BIRDS.assign(**columns))
    options = {"permutations": 199, "seed": 1} | options
    return netrobust.compute_assortativity(source, reading, trait=trait, **options).table


def test_tit_reads_match_assortnet(shared_directory):
    tits = shared_directory / "data/tits"
    reading = Reading(gap=30, attributes=tits / "individuals.csv")
    table = netrobust.compute_assortativity(
        tits / "detections.csv.gz", reading, trait="SPECIES,SEX", replicates=1, permutations=1
    ).table
    assert list(table["individuals"]) == [151, 119]
    assert list(table["assortativity"]) == pytest.approx([0.007337, -0.031398], abs=1e-6)


def test_statistics_match_plain_formulas_among_individuals_with_a_value():
    is_known = np.arange(len(BIRDS)) % 5 > 0
    columns = {"mass": pd.Series(MASS + 2e6)[is_known], "home": BIRDS["home"][is_known]}
    table = analyse_traits("home,mass", columns=columns)
    matrix = netrobust.build_network(FLOCKS).detail.matrix.to_numpy()[np.ix_(is_known, is_known)]
    labels = netrobust.detect(FLOCKS).table["community"].to_numpy(int)[is_known]
    homes, mass = BIRDS["home"].to_numpy()[is_known], MASS[is_known]
    assert list(table["missing"]) == [7, 7]
    assert list(table["assortativity"]) == pytest.approx(
        [compute_newman(matrix, homes, True), compute_newman(matrix, mass, False)], abs=1e-7
    )
    eta = pd.Series(mass).groupby(labels).transform("mean").std() / pd.Series(mass).std()
    cramer = stats.contingency.association(pd.crosstab(homes, labels))
    assert list(table["community_effect_size"]) == pytest.approx([cramer, eta], abs=1e-7)


def test_the_test_is_two_sided():
    couples = [[f"F{a}", f"M{b}"] for a in range(6) for b in range(6)]
    data = factories.build_sightings(couples).assign(sex=lambda t: t["individual"].str[0])
    row = netrobust.compute_assortativity(data, trait="sex", seed=1).table.iloc[0]
    assert (row["assortativity"], row["verdict"]) == (pytest.approx(-1), "disassortative")


def test_troops_that_differ_in_sightings_are_still_assortative():
    data = factories.build_sightings(["ABCDEF", "GHIJKL", "ABCDE", "ABCDEF", "BCDEF"] * 6 + ["AG"])
    data["troop"] = np.where(data["individual"] < "G", 1, 2)
    row = netrobust.compute_assortativity(data, trait="troop", seed=1).table.iloc[0]
    assert (row["kind"], row["verdict"]) == ("category", "assortative")


def test_within_removes_what_the_strata_explain():
    columns = {"size": BIRDS["community"] + MASS / 20}
    assert analyse_traits("size", columns=columns)["p_value"][0] <= 0.01
    assert analyse_traits("size", columns=columns, within="community")["p_value"][0] > 0.05
    assert "not tested" in analyse_traits("sex", within="sex")["status"][0]


def test_location_is_described_but_not_tested():
    row = analyse_traits("location").iloc[0]
    assert row[["assortativity", "community_effect_size"]].notna().all()
    assert row[["p_value", "community_p_value", "assortativity_low"]].isna().all()


def test_a_finished_network_and_a_tidy_table_give_the_same_value():
    direct = analyse_traits("sex")
    network = analyse_traits("sex", netrobust.build_network(FLOCKS).table)
    tidy = netrobust.tidy(FLOCKS, Reading(attributes=BIRDS)).table
    options = {"permutations": 199, "seed": 1}
    assert netrobust.compute_assortativity(tidy, trait="sex", **options).table.equals(direct)
    assert network["shuffle_p_value"].equals(direct["shuffle_p_value"])


def test_a_trait_as_people_type_it_gives_the_clean_result():
    is_known = BIRDS.index > 3
    spellings = {"F": ["F", "f", "Female", " F "], "M": ["M", "m", "male", "MALE"]}
    typed = [spellings[sex][i % 4] for i, sex in enumerate(BIRDS["sex"])]
    typed[:4] = ["?", "U", "unknown", "NA"]
    masses = [*["?", "n/a", "-", ""], *(str(mass).replace(".", ",") for mass in MASS[4:])]
    clean = {"sex": BIRDS["sex"][is_known], "mass": pd.Series(MASS)[is_known]}
    pd.testing.assert_frame_equal(
        analyse_traits("sex,mass", columns={"sex": typed, "mass": masses}),
        analyse_traits("sex,mass", columns=clean),
    )


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("age", {}, "number"),
        ("age", {"categorical": "age"}, "category"),
        ("Family no.", {}, "category"),
        ("motherID", {}, "category"),
        ("lipid", {}, "number"),
    ],
)
def test_numbers_are_labels_by_header_or_by_option(name, options, expected):
    table = analyse_traits(name, columns={name: BIRDS["community"]}, **options)
    assert table["kind"][0] == expected


@pytest.mark.parametrize(
    ("trait", "columns", "expected"),
    [
        ("age", {}, "no such trait. The traits are: community, home, sex"),
        ("sex", {"sex": "F"}, "only one value"),
        ("sex", {"sex": "?"}, "missing for every individual"),
        ("sex", {"individual": BIRDS["individual"] + "x"}, "no column contains the individuals"),
        ("ring", {"ring": "R" + BIRDS["individual"]}, "as an identifier"),
        (
            "mass",
            {"mass": ["12.5g", *MASS[1:].astype(str)]},
            "mostly numbers, but includes '12.5g'",
        ),
        ("date", {}, "one value for each individual"),
    ],
)
def test_an_unusable_trait_gets_a_clear_error(trait, columns, expected):
    with pytest.raises(InputError, match=expected):
        analyse_traits(trait, columns=columns)
