"""`@declare_command`: validates a function's options, and describes it to the command line."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from enum import StrEnum
from operator import attrgetter
from typing import Any, NamedTuple, cast

from netrobust.api.calls import Call, current_call
from netrobust.api.files import buffer_pipes, check_files
from netrobust.core.results import Result
from netrobust.io.writers.atomic import begin_transaction
from netrobust.io.writers.extensions import TABLE_EXTENSIONS
from netrobust.io.writers.paths import hash_input_paths
from netrobust.limits import Limit
from netrobust.options import OptionGroup, get_declarations
from netrobust.reporting.blocks import Summary, preview_table

type TableGetter = Callable[[Any], Any]  # from a Result, a DataFrame or an iterable of batches


class Section(StrEnum):
    """The section of `netrobust --help` that lists a command."""

    COMMUNITIES = "Communities"
    INDIVIDUALS = "Individuals and traits"
    STAGES = "Stages of the analysis"
    TYPES = "Network types"
    SIMULATION = "Simulation"


# The help for the first word of the commands that have two.
GROUPS = {
    "simulate": "Make simulated sightings, flocks or networks.",
    "study": "Run the papers' simulation studies.",
}


class ExtraTable(NamedTuple):
    help: str
    get_table: TableGetter
    columns: str = ""  # separated by spaces; a `by` column avoids these names in every table


@dataclass(frozen=True)
class Command:
    """The help is the function's docstring, up to any "Returns:", and then `limits`."""

    name: str
    section: Section
    limits: tuple[Limit, ...]
    # On a terminal, each part is summarised, and `footer` follows.
    summarize_part: Callable[[Any], Summary] = lambda part: preview_table(part.table)
    footer: str = ""
    # Elsewhere, the table is written, and each part's conclusion goes to standard error.
    get_table: TableGetter = attrgetter("table")
    describe_part: Callable[[Any], str] | None = None
    extensions: tuple[str, ...] = TABLE_EXTENSIONS  # of `--output`
    extra_tables: Mapping[str, ExtraTable] = field(default_factory=dict)  # each is `--KEY-out`
    extra_help: Iterable[str] = ()


def declare_command[**P, R](command: Command) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Validate the options and paths of each call, and run it in one transaction."""

    def wrap_function(function: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(function)
        def call_validated(*args: P.args, **kwargs: P.kwargs) -> R:
            bound = inspect.signature(function).bind(*args, **kwargs)
            arguments, declarations = bound.arguments, get_declarations(function)
            values = {
                name: item.parse_value(arguments[name])
                for name, item in declarations.items()
                if name in arguments
            }
            call = Call(declarations, values)
            arguments |= values
            groups = {k: v for k, v in arguments.items() if isinstance(v, OptionGroup)}
            for group in groups.values():
                declarations, values = declarations | group.get_fields(), values | vars(group)
            inputs = check_files(declarations.values(), values)
            with begin_transaction(), current_call.set(call), ExitStack() as stack:
                arguments |= {name: buffer_pipes(group, stack) for name, group in groups.items()}
                result = function(*bound.args, **bound.kwargs)
            if isinstance(result, Result):
                return cast(R, _complete_result(result, command, inputs))
            return result

        call_validated.command = command  # type: ignore[attr-defined]
        return call_validated

    return wrap_function


def _complete_result(result: Result[Any], command: Command, inputs: list[str]) -> Result[Any]:
    """Add what the writers need: the inputs to protect, and the columns that `by` must avoid."""
    columns = {name for table in command.extra_tables.values() for name in table.columns.split()}
    if result.by and command.extra_tables:
        columns.update(next(iter(result.parts.values())).table.columns)
    provenance = replace(result.provenance, input_keys=hash_input_paths(inputs))
    return replace(result, provenance=provenance, reserved_columns=frozenset(columns))


def stack_attribute(name: str) -> TableGetter:
    """Return a getter for the table that is the attribute `name` of each part."""
    return lambda result: result.stack_tables(attrgetter(name))


def stream_batches(result: Any) -> Any:
    return result.stream_tables(lambda part: part.tables())
