"""A command gives the same result for an earlier stage's table as for the field file."""

import io
import shutil

import pandas as pd
import pytest

from netrobust.options import Role
from tests.cli import commands
from tests.cli.commands import COMMANDS, build_options, run_command, select_options

PRODUCERS = {
    "tidy": "observations",
    "build-network": "network",
    "detect": "communities",
    "bootstrap": "replicates",
}
# The columns that need sightings. Without them, these are empty or taken as certain.
SIGHTING_COLUMNS = {
    "compare": "rcom moved uncertain splits merges stayed change_p_value matrix_correlation "
    "matrix_p_value verdict status",
    "centrality": "sightings strength_low strength_high eigenvector_low eigenvector_high "
    "seed status",
    "assortativity": "assortativity_low assortativity_high p_value community_p_value "
    "sightings_p_value verdict",
    "classify-type": "swapped_share bootstrap_share structure",
}
OPTIONS = {"index": "hwi", "method": "walktrap"}


def run_successfully(command, options):
    outcome = run_command(command, options)
    assert outcome.status == 0, outcome.stderr
    return outcome.stdout


def check_chains(consumer, field, by, extension):
    """Compare each chain that `consumer` accepts with the direct command. Return their number."""
    directory = field.parent

    def get_options(command, path, kind="observations"):
        options = build_options(command, directory, kind) | {"second": None}
        options |= select_options(command, OPTIONS, kind) | {
            commands.list_sources(command)[0]: path
        }
        return options | (select_options(command, {"by": by}) if kind == "observations" else {})

    expected, count = run_successfully(consumer, get_options(consumer, field)), 0
    for producer, kind in PRODUCERS.items():
        if not (stage := directory / kind / f"{field.stem}.{extension}").exists():
            stage.parent.mkdir(exist_ok=True)
            run_successfully(producer, get_options(producer, field) | {"output": stage})
        if kind == "communities" and "communities" in commands.list_options(consumer, Role.INPUT):
            options = get_options(consumer, field) | {"communities": stage, "method": None}
            assert run_successfully(consumer, options | {"by": None}) == expected
        status, actual, message = run_command(consumer, get_options(consumer, stage, kind))
        if status:
            assert kind != "observations", message
            assert "requires" in message  # the chain is not valid
            continue
        count += 1
        if kind != "observations" and (columns := SIGHTING_COLUMNS.get(consumer)):
            first, second = (
                pd.read_csv(io.BytesIO(text)).drop(columns=columns.split(), errors="ignore")
                for text in (actual, expected)
            )
            pd.testing.assert_frame_equal(first, second)
        else:
            assert actual == expected, f"{producer} | {consumer}"
    return count


def write_field_file(inputs, directory, by):
    shutil.copy(inputs / "traits1.csv", directory)
    text = (inputs / "observations1.csv").read_text()
    (path := directory / "field.csv").write_text(text.replace("season", by or "season"))
    return path


# These describe their file, so their output for a stage's table differs by design.
CONSUMERS = [c for c in COMMANDS if commands.list_sources(c) and c not in ("report", "inspect")]


@pytest.mark.parametrize("consumer", [commands.mark_slow(c) for c in CONSUMERS])
@pytest.mark.parametrize(
    ("by", "extension"),
    [pytest.param(None, "parquet", marks=pytest.mark.verify), ("season", "csv")],
)
def test_each_valid_chain_equals_the_direct_command(consumer, by, extension, inputs, tmp_path):
    by = by or ("season" if consumer == "compare" else None)  # its one input must be split
    assert check_chains(consumer, write_field_file(inputs, tmp_path, by), by, extension) >= 1


@pytest.mark.parametrize(
    "by",
    [
        "block",
        "method",
        *(
            pytest.param(name, marks=pytest.mark.verify)
            for name in [
                "troop",
                "replicate",
                "modularity",
                "together",
                "drawn",
                "parts",
                "seed",
                "status",
            ]
        ),
    ],
)
def test_chains_do_not_depend_on_the_name_of_the_by_column(by, inputs, tmp_path):
    field = write_field_file(inputs, tmp_path, by)
    counts = [check_chains(consumer, field, by, "csv") for consumer in ("detect", "rcom")]
    assert counts == [2, 2]
