"""Each output of each command is checked against each input and output, and holds no directory."""

import contextlib
import os
from itertools import combinations, product

import pandas as pd
import pytest

from netrobust.cli.main import run_app
from netrobust.options import Role
from tests.cli import commands
from tests.cli.commands import COMMANDS, build_options, list_options, run_command

READERS = [command for command in COMMANDS if commands.list_sources(command)]


@pytest.fixture
def aliases(tmp_path, monkeypatch):
    """Names of the file `data/field`, which has no extension and so suits every output."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    (field := tmp_path / "data/field").write_text("existing")
    (tmp_path / "symlink").symlink_to(field)
    (tmp_path / "hardlink").hardlink_to(field)
    yield [field, "symlink", "hardlink"]
    assert [file.read_text() for file in (tmp_path / "data").iterdir()] == ["existing"]


def assert_refused(command, options, status, expected):
    outcome = run_command(command, options)
    assert (outcome.status, outcome.stdout) == (status, b""), (options, outcome.stderr)
    assert expected in outcome.stderr


def run_redirected(command, options, path):
    with open(path, "a") as stdout, contextlib.redirect_stdout(stdout):  # noqa: PTH123
        return run_app(commands.APP, commands.format_arguments(command, options))


@pytest.mark.parametrize("command", READERS)
def test_no_output_replaces_an_input(command, inputs, aliases, capsys):
    base = build_options(command, inputs) | {"output": os.devnull}
    for source, output in product(*(list_options(command, r) for r in (Role.INPUT, Role.OUTPUT))):
        for alias in aliases:
            assert_refused(command, base | {source: "data/field", output: alias}, 1, "is an input")
        assert run_redirected(command, base | {source: "symlink", output: "-"}, "hardlink") == 1
        assert "standard output: it is an input" in capsys.readouterr().err


@pytest.mark.parametrize("command", READERS)
def test_no_output_replaces_or_joins_several_inputs(command, inputs, aliases):
    base, source = build_options(command, inputs), commands.list_sources(command)[0]
    files = [base[source], base[source], "data/field"]
    for output in list_options(command, Role.OUTPUT):
        assert_refused(command, base | {source: files, output: "symlink"}, 1, "is an input")
        assert_refused(command, base | {source: "data", output: "hardlink"}, 1, "is an input")
    for output in list_options(command, Role.OUTPUT) + list_options(command, Role.CHECKPOINT):
        options = base | {source: "data", output: "data/new"}
        assert_refused(command, options, 1, "inside the input directory")


@pytest.mark.parametrize("command", [c for c in COMMANDS if len(list_options(c, Role.OUTPUT)) > 1])
def test_no_output_replaces_another(command, inputs, aliases, tmp_path):
    base = build_options(command, inputs) | {"output": os.devnull}
    (tmp_path / "dangling").symlink_to("new")
    pairs = [*product(["data/field"], aliases), ("new", "data/../new"), ("new", "dangling")]
    for first, second in combinations(list_options(command, Role.OUTPUT), 2):
        for paths in (*pairs, ("-", "-")):
            options = base | dict(zip((first, second), paths, strict=True))
            assert_refused(command, options, 2, "Two outputs")
        assert run_redirected(command, base | {first: "symlink", second: "-"}, "hardlink") == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_unwritable_output_is_refused_before_the_input_is_read(command, tmp_path):
    base = build_options(command, tmp_path / "absent")
    paths = {
        "no/file": "does not exist",
        "x" * 300: "too long",
        "new/": "directory",
        "": "directory",
    }
    for output, (path, expected) in product(list_options(command, Role.OUTPUT), paths.items()):
        assert_refused(command, base | {output: f"{tmp_path}/{path}"}, 1, expected)


@pytest.mark.parametrize(
    "command", [pytest.param(c, marks=[pytest.mark.verify] * (c != "rcom")) for c in COMMANDS]
)
def test_each_table_can_go_to_standard_output(command, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outputs = commands.build_outputs(command, tmp_path, has_plot=False)
    options = build_options(command, inputs) | outputs
    assert run_command(command, options).status == 0
    for name, path in outputs.items():
        assert run_command(command, options | {name: "-"}).stdout == path.read_bytes()
    assert set(tmp_path.iterdir()) == set(outputs.values())


@pytest.mark.parametrize("command", [commands.mark_slow(c) for c in COMMANDS])
def test_no_output_contains_a_directory(command, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"attributes": inputs / "traits1.csv", "checkpoint": tmp_path / "run"}
    files["match" if command == "detect" else "communities"] = inputs / "own1.csv"
    names = list_options(command, Role.INPUT) + list_options(command, Role.CHECKPOINT)
    options = build_options(command, inputs) | {k: v for k, v in files.items() if k in names}
    outputs = commands.build_outputs(command, tmp_path, "parquet")
    outcome = run_command(command, options | outputs)
    assert outcome.status == 0, outcome.stderr
    for path in outputs.values():
        content = path.read_bytes().decode(errors="replace")
        content += pd.read_parquet(path).to_csv() if path.suffix == ".parquet" else ""
        assert inputs.name not in content
        assert tmp_path.name not in content


@pytest.mark.parametrize(
    "command", [commands.mark_slow(c) for c in READERS if COMMANDS[c].command.extra_tables]
)
def test_by_column_has_one_name_in_all_tables(command, inputs, tmp_path):
    outputs = commands.build_outputs(command, tmp_path, has_plot=False)
    options = build_options(command, inputs) | outputs | {"second": None}
    source = commands.list_sources(command)[0]

    def read_headers(by):
        (path := tmp_path / "in.csv").write_text(options[source].read_text().replace("season", by))
        outcome = run_command(command, options | {source: path, "by": by})
        assert outcome.status == 0, outcome.stderr
        return {name: list(pd.read_csv(path, nrows=0)) for name, path in outputs.items()}

    headers = read_headers("season")
    assert {header[0] for header in headers.values()} == {"season"}
    for name, table in COMMANDS[command].command.extra_tables.items():
        columns = [column for column in headers[f"{name}_out"][1:] if column.islower()]
        assert columns == table.columns.split()
    for by in {header[-2] for header in headers.values() if header[-2].islower()}:
        assert {header[0] for header in read_headers(by).values()} == {f"by_{by}"}
