"""Every declared command, with small inputs and quick arguments, for the generated tests."""

import contextlib
import io
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from typer.main import get_command

import netrobust
from netrobust.cli.adapter import list_declarations
from netrobust.cli.main import build_app, list_commands, run_app
from netrobust.options import Role, format_flag

COMMANDS = {function.command.name: function for function in list_commands([])}
SLOW_COMMANDS = ("report", "classify-structure", "classify-type", "study types")
APP = get_command(build_app([]))
KINDS = ("observations", "network", "communities", "replicates")

# Passed wherever a command declares the option and it applies to the input.
QUICK_OPTIONS = {
    "replicates": 8, "permutations": 19, "subsamples": 2, "sizes": 2, "networks": 5, "nodes": 20,
    "days": 6, "periods": 10, "seed": 1, "jobs": 1, "generator": "random-number",
}  # fmt: skip
_COMMAND_OPTIONS = {
    "assortativity": {"trait": "sex,rank", "permutations": 39, "replicates": 100},
    "centrality": {"replicates": 100},
    "study rcom": {"fidelity": 0.6, "p_obs": 0.2, "networks": 2},
}


class Outcome(NamedTuple):
    status: int
    stdout: bytes
    stderr: str


@cache
def get_declarations(command):
    return {item.name: item for item in list_declarations(COMMANDS[command])}


def list_options(command, role):
    return [name for name, item in get_declarations(command).items() if item.option.role is role]


def list_sources(command):
    declarations = get_declarations(command)
    return [name for name in list_options(command, Role.INPUT) if declarations[name].is_positional]


def mark_slow(command, *others):
    """Return a test's parameters, under `verify` for a command that takes seconds."""
    return pytest.param(command, *others, marks=[pytest.mark.verify] * (command in SLOW_COMMANDS))


def select_options(command, options, kind="observations"):
    declarations = get_declarations(command)
    return {
        name: value
        for name, value in options.items()
        if name in declarations and kind in (declarations[name].option.applies_to or KINDS)
    }


def build_options(command, directory, kind="observations"):
    """Return the options of a quick run on the inputs that `write_inputs` put in `directory`."""
    options = select_options(command, QUICK_OPTIONS | _COMMAND_OPTIONS.get(command, {}), kind)
    options |= {"attributes": directory / "traits1.csv"} if "trait" in options else {}
    sources = enumerate(list_sources(command), 1)
    return options | {name: directory / f"{kind}{number}.csv" for number, name in sources}


def build_outputs(command, directory, table_extension="csv", has_plot=True):
    """Return a path for each output of `command`."""
    paths = {}
    for name in list_options(command, Role.OUTPUT):
        extensions = get_declarations(command)[name].option.extensions
        extension = next(e for e in (table_extension, "svg", *extensions) if e in extensions)
        if has_plot or name != "plot":
            paths[name] = directory / f"{name}.{extension}"
    return paths


def format_arguments(command, options):
    arguments, declarations = command.split(), get_declarations(command)
    for name, item in declarations.items():
        if (value := options.get(name)) is None:
            continue
        arguments += [] if item.is_positional else [format_flag(name)]
        if value is not True:
            arguments += map(str, value if isinstance(value, list) else [value])
    return arguments


def run_command(command, options):
    return run_arguments(format_arguments(command, options))


def run_arguments(arguments):
    """Run the command line in this process."""
    stdout, stderr = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
        status = run_app(APP, arguments)
    stdout.flush()
    return Outcome(status, stdout.buffer.getvalue(), stderr.getvalue())


def write_inputs(directory: Path):
    """Write two samples of each kind. Their communities are weak, so that options matter."""
    for number in (1, 2):
        simulation = netrobust.simulate_flocks(
            individuals=20, communities=3, fidelity=0.8, days=10, seasons=2, seed=2 * number - 1
        ).detail
        data = simulation.table
        tables = {
            "observations": data,
            "network": netrobust.build_network(data).table,
            "communities": netrobust.detect(data).table,
            "replicates": netrobust.bootstrap(data, replicates=8, seed=1).table,
            "traits": simulation.truth[["individual", "sex"]].assign(rank=[1, 2, 3, 5] * 5),
            "own": simulation.truth[["individual", "community"]].eval("community = community + 10"),
        }
        for name, table in tables.items():
            netrobust.write_table(table, directory / f"{name}{number}.csv")
    return directory
