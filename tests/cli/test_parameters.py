"""How the command line's words reach a function, and how its help and errors read."""

import re

import pytest

from netrobust.cli.adapter import list_declarations
from netrobust.cli.main import run_app
from netrobust.cli.parameters import collect_values
from tests.cli.commands import APP, COMMANDS


def parse_arguments(command, *arguments):
    context = APP.commands[command].make_context(command, list(arguments))
    return collect_values(list_declarations(COMMANDS[command]), context.params, context)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("detect a", {"source": "a"}),
        ("detect a --seed 1 b", {"source": ["a", "b"], "seed": "1"}),
        ("detect a --index hwi --index sri", {"source": "a", "index": "sri"}),
        ("compare a", {"first": "a"}),
        ("compare a b", {"first": "a", "second": "b"}),
        ("compare a b c", {"first": ["a", "b", "c"]}),
    ],
)
def test_only_typed_options_are_passed_and_several_files_are_a_list(arguments, expected):
    assert parse_arguments(*arguments.split()) == expected


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("rcom f.csv --index x", "--index must be one of sri, hwi, count, total, got 'x'."),
        ("rcom f.csv --replicates 1,000", "--replicates must be an integer, got '1,000'."),
        ("simulate flocks --fidelity 0,7", "--fidelity must be a finite number, got '0,7'."),
        (
            f"study rcom --periods {10**23}",
            f"--periods must be at most {2**63 - 1:,}, got {10**23}.",
        ),
        ("tidy f.csv --exclude x\udcff", r"--exclude must be UTF-8 text, got 'x\udcff'."),
        (
            "permute f.csv --within date --within sex",
            "--within takes one value (COL,...|none), got date and sex.",
        ),
    ],
)
def test_wrong_value_is_quoted_in_plain_words(capsys, arguments, expected):
    assert run_app(APP, arguments.split()) == 2
    assert capsys.readouterr().err == f"netrobust: {expected}\n"


@pytest.mark.parametrize("command", ["", "simulate", *COMMANDS])
def test_help_shows_no_python_types(capsys, command):
    assert run_app(APP, [*command.split(), "--help"]) == 0
    text = capsys.readouterr().out
    assert f"Usage: netrobust {command}" in text
    assert not re.search(r"<\w+(\[\w+\])?>|[{}]", text)
