"""Each option of each command changes the result or is refused, for each kind of input."""

import json
import re

import pandas as pd
import pyarrow.parquet as pq
import pytest

from netrobust import Reading
from netrobust.options import Panel, Role, format_flag
from netrobust.simulation.generators import GENERATORS
from tests.cli import commands
from tests.cli.commands import COMMANDS, KINDS, get_declarations, run_command

# A value for each option whose declaration does not suggest one.
VALUES = {
    "method": "label-propagation", "index": "count", "block": "none", "by": "season",
    "within": "none", "threshold": 0.1, "null": 3, "swaps": 5, "step": 30, "stay": 2, "degree": 4,
    "generator": "ring-lattice", "neighbours": 4, "exponent": 6, "edges": 30, "founders": 3,
    "cells": 3, "shortcuts": 2, "individuals": 12, "networks": 60, "between": "bridge",
    "permutations": 99, ("assortativity", "replicates"): 1000,
    ("centrality", "replicates"): 1000, ("classify-type", "replicates"): 60,
    "trait": "sex", "categorical": "rank",
    ("assortativity", "within"): "sex",
}  # fmt: skip
# The other options with which an option can have an effect.
CONTEXTS = {
    "index": {"threshold": 0.1},
    "within": {"null": 3},
    "place_fidelity": {"places": 2},
    "step": {"sizes": None},
}


def choose_value(command, declaration, base, inputs):
    name, option = declaration.name, declaration.option
    current = base.get(name, declaration.default)
    if option.role is Role.INPUT:
        return inputs / "own2.csv"
    if value := VALUES.get((command, name), VALUES.get(name)):
        return value
    if declaration.item_type is bool:
        return True
    if option.choices:
        return next(choice for choice in option.choices if choice != current)
    if declaration.item_type is float:
        return current / 2 if current else 0.45
    assert declaration.item_type is int, f"add a value for {name} to VALUES"
    return (current or 1) + 1


def get_context(command, name, kind):
    generators = (key for key, item in GENERATORS.items() if name in item.parameters)
    context = {"generator": key} if (key := next(generators, None)) else CONTEXTS.get(name, {})
    return commands.select_options(command, context, kind)


def run_for_result(command, options, directory):
    """Return the outcome, the tables without the columns that echo an option, and the metadata."""
    outputs = commands.build_outputs(command, directory, "parquet", has_plot=False)
    if "network1" in str(options.get("source")):  # it has no denominators for absent pairs
        outputs.pop("pairs_out", None)
    if (outcome := run_command(command, options | outputs | {"quiet": True})).status:
        return outcome, None, None
    if outputs["output"].suffix == ".html":
        return outcome, re.sub(r"(?s)<h2>Methods.*?(<h1|$)", "", outputs["output"].read_text()), {}
    echoes = ["method", "seed", "replicates", "permutations", "subsamples", "threshold", "block"]
    tables = [pd.read_parquet(p).drop(columns=echoes, errors="ignore") for p in outputs.values()]
    metadata = json.loads(pq.read_schema(outputs["output"]).metadata[b"netrobust"])
    return outcome, [table.to_csv() for table in tables], metadata


def list_analysis_options(command):
    """Options for running, such as `jobs`, must not change the result."""
    excluded = {*Reading.get_fields(), *commands.list_sources(command), "format"}
    return [
        item
        for name, item in get_declarations(command).items()
        if name not in excluded
        and item.option.role in (Role.VALUE, Role.INPUT)
        and (item.option.panel not in (Panel.RUNNING, Panel.FIGURE) or name == "seed")
    ]


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        commands.mark_slow(command, kind)
        for command in COMMANDS
        for kind in (KINDS if commands.list_sources(command) else KINDS[:1])
    ],
)
def test_each_option_changes_the_result_or_is_refused(command, kind, inputs, tmp_path):
    quick = commands.build_options(command, inputs, kind)
    plain = run_for_result(command, quick, tmp_path)
    if plain[0].status:  # the command does not take this kind of input
        assert kind != "observations", plain[0].stderr
        assert f"{kind}1.csv" in plain[0].stderr
        return
    for declaration in list_analysis_options(command):
        name, base = declaration.name, quick | get_context(command, declaration.name, kind)
        _, before, metadata = plain if base == quick else run_for_result(command, base, tmp_path)
        assert before, name
        value = choose_value(command, declaration, base, inputs)
        outcome, after, _ = run_for_result(command, base | {name: value}, tmp_path)
        applies = kind in (declaration.option.applies_to or KINDS)
        if outcome.status:
            assert re.search(f"{format_flag(name)}|{value}", outcome.stderr), outcome.stderr
            assert name not in metadata.get("settings", {}), f"{name} is refused, but recorded"
            assert not applies or name == "by" or declaration.option.requires, outcome.stderr
        elif name == "seed" and after == before:
            # A p-value of few permutations may coincide.
            others = (run_for_result(command, base | {name: s}, tmp_path)[1] for s in range(3, 30))
            assert metadata["seed"] is None or any(other != before for other in others)
        else:
            assert applies, f"{name} is accepted for {kind}"
            assert after != before, f"{name} is ignored for {kind}"


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "value",
    [
        pytest.param("9" * 400, id="huge"),
        *(pytest.param(v, marks=pytest.mark.verify) for v in ("1e400", "1,0x", "nan", "x\udcff")),
    ],
)
def test_invalid_value_of_any_option_gives_one_message(command, value, inputs):
    quick = commands.build_options(command, inputs)
    for name, item in get_declarations(command).items():
        is_checked = item.item_type in (int, float) or item.option.choices or not value.isascii()
        if item.option.role is Role.VALUE and item.item_type is not bool and is_checked:
            options = quick | get_context(command, name, "observations") | {name: value}
            status, stdout, stderr = run_command(command, options)
            assert (status > 0, stdout, stderr.count("\n")) == (True, b"", 1), (name, stderr)
            assert (name if item.is_positional else format_flag(name)) in stderr
