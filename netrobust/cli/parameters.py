"""Declarations as Typer parameters. Typer passes text, and `Declaration` parses it."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer

from netrobust.exceptions import Parameter, UsageError
from netrobust.options import Declaration, Role, format_flag

_SHORT_FLAGS = {"output": ("-o",), "quiet": ("-q",)}


def build_parameters(declarations: Sequence[Declaration]) -> list[inspect.Parameter]:
    files = _list_files(declarations)
    return [_build_parameter(item, [item] == files[-1:]) for item in declarations]


def collect_values(
    declarations: Sequence[Declaration], raw_values: Mapping[str, Any], context: typer.Context
) -> dict[str, Any]:
    """Return the options that were typed, as text or lists of text. Defaults are left out."""
    values = {}
    for item in declarations:
        source = context.get_parameter_source(item.name)
        if source and source.name == "COMMANDLINE":
            is_single = isinstance(value := raw_values[item.name], list) and not item.is_sequence
            values[item.name] = _select_value(item, value) if is_single else value
    if names := [item.name for item in _list_files(declarations)]:
        # One file for each positional input; any more, and they are all the first input.
        *paths, others = (values.pop(name, []) for name in names)
        paths += others
        values |= dict(zip(names, paths if len(paths) <= len(names) else [paths], strict=False))
    return values


def _list_files(declarations: Sequence[Declaration]) -> list[Declaration]:
    return [item for item in declarations if item.is_positional and item.option.role is Role.INPUT]


def _is_free_text(declaration: Declaration) -> bool:
    return declaration.item_type not in (bool, int, float) and not declaration.option.choices


def _select_value(declaration: Declaration, values: list[str]) -> str | list[str]:
    """A later number or choice overrides, as usual. A second column or file would be lost."""
    if declaration.is_positional:
        return values
    if len(set(values)) > 1:
        parameter = Parameter(declaration.name, values)
        metavar = declaration.option.metavar
        raise UsageError(t"{parameter} takes one value ({metavar}), got {' and '.join(values)}.")
    return values[0]


def _build_parameter(declaration: Declaration, is_variadic: bool) -> inspect.Parameter:
    name, item_type, is_sequence, option, default, is_positional = declaration
    metavar = option.metavar or "|".join(option.choices) or None
    is_repeatable = is_sequence or (_is_free_text(declaration) and not is_positional)
    value_type: Any = list[str] if is_repeatable or is_variadic else str
    if is_sequence and item_type is not str:
        metavar = f"{metavar},..."
    if item_type is bool:
        value_type = bool | None if default is None else bool
    elif default is not inspect.Parameter.empty:  # only for `--help` to show
        default = str(default) if default and not is_sequence else None
        default = [default] if default and is_repeatable else default
    if is_positional:
        marker = typer.Argument(help=option.help, metavar=metavar)
    else:

        def complete_choices(incomplete: str) -> list[str]:
            return [choice for choice in option.choices if choice.startswith(incomplete)]

        # A switch whose default is None can also be turned off.
        negation = f"/{format_flag(f'no_{name}')}" * (item_type is bool and default is None)
        marker = typer.Option(
            format_flag(name) + negation,
            *_SHORT_FLAGS.get(name, ()),
            help=option.help,
            metavar=metavar,
            rich_help_panel=option.panel,
            autocompletion=complete_choices if option.choices else None,
        )
    annotation: Any = Annotated[value_type, marker]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
