"""Declarations of options, as `name: Annotated[type, Option(...)] = default`.

Validation, the command line, its help and the command reference all derive from them.
"""

import inspect
import math
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from enum import Enum, StrEnum, auto
from functools import cache
from string.templatelib import Template
from typing import Annotated, Any, NamedTuple, TypeAliasType, Union, cast, get_args, get_origin

from netrobust.exceptions import Parameter, UsageError
from netrobust.limits import Limit

MAX_INTEGER = 2**63 - 1  # that NumPy and the kernels accept
KIND_DESCRIPTIONS = {  # of input, from the first stage to the last
    "observations": "observations",
    "network": "a finished network",
    "communities": "a table of communities",
    "replicates": "finished replicates",
}
_FLAGS = {"start": "--from", "end": "--to"}  # `from` is a keyword in Python


class Panel(StrEnum):
    """The section of `--help` that lists an option."""

    ANALYSIS = "Analysis"
    RUNNING = "Running"
    OUTPUT = "Output"
    FIGURE = "Figure"
    NETWORK = "Network"
    SETTINGS = "Settings"
    LAYOUT = "Layout"
    COLUMNS = "Columns"
    GROUPING = "Grouping"
    FILTERS = "Filters"


class Role(Enum):
    VALUE = auto()
    INPUT = auto()  # a file that no output may overwrite
    OUTPUT = auto()  # a file that is checked before the work starts
    CHECKPOINT = auto()  # the command line derives its default from the output


class Requirement(NamedTuple):
    """A condition on a call's other options, without which an option has no effect."""

    is_met: Callable[[Mapping[str, Any]], bool]  # takes the options that the caller specified
    description: Template  # follows the option's name in the error


def require_option(name: str) -> Requirement:
    return Requirement(lambda specified: name in specified, t"requires {Parameter(name)}")


def exclude_option(name: str) -> Requirement:
    description = t"has no effect with {Parameter(name)}. Omit one"
    return Requirement(lambda specified: name not in specified, description)


@dataclass(frozen=True, eq=False, repr=False)
class Option:
    help: str
    metavar: str | None = None
    panel: Panel = Panel.ANALYSIS
    _: KW_ONLY
    role: Role = Role.VALUE
    choices: Collection[str] = ()
    minimum: float = -math.inf
    maximum: float = math.inf
    limit: Limit | None = None
    comma_separated: bool = True  # for a sequence: whether "a,b" is two items
    extensions: tuple[str, ...] = ()  # that an output may have
    # Where an option has no effect, specifying it is an error, and provenance omits its default.
    applies_to: tuple[str, ...] = ()  # the kinds of input for which it has an effect; () is all
    requires: Requirement | None = None

    def __repr__(self) -> str:
        return repr(self.help)


class Declaration(NamedTuple):
    """One option of a function or dataclass."""

    name: str
    item_type: Any  # the first member of a union; for a sequence, the type of its items
    is_sequence: bool
    option: Option
    default: Any = None
    is_positional: bool = False

    def is_specified(self, value: Any) -> bool:
        """Whether a parsed argument requests anything. A default such as None or 0 does not."""
        return value is not None and bool(self.default or self.default is None or value)

    def parse_value(self, value: Any) -> Any:
        """Return `value` in the declared type, a sequence as a tuple. Raise UsageError if invalid.

        Any one-dimensional iterable, such as a Series, may stand for a sequence or for "a,b".
        """
        if value is None and (self.is_sequence or self.default is None):
            return self.default
        if self.option.role is not Role.VALUE:
            return value
        if self.is_sequence:
            items = self._list_items(value)
            items = split_commas(items) if self.option.comma_separated else items
            return tuple(map(self._parse_item, items))
        if self.item_type is str and not (self.option.choices or self.is_positional):
            value = ",".join(map(str, self._list_items(value)))
        return self._parse_item(value)

    def _list_items(self, value: Any) -> tuple[Any, ...]:
        dimensions = getattr(value, "ndim", 1)
        if dimensions > 1 or isinstance(value, Mapping | bytes):
            parameter, type_name = Parameter(self.name, value), type(value).__name__
            raise UsageError(t"{parameter} must be one value or a list of them, got a {type_name}.")
        is_scalar = isinstance(value, str) or not (dimensions and isinstance(value, Iterable))
        return (value,) if is_scalar else tuple(value)

    def _parse_item(self, value: Any) -> Any:
        option, parameter = self.option, Parameter(self.name, value)
        if option.choices and str(value) not in option.choices:
            choices = ", ".join(option.choices)
            raise UsageError(t"{parameter} must be one of {choices}, got {value!r}.")
        if self.item_type in (int, float):
            return self._parse_number(value)
        if self.item_type is bool:
            if str(value) not in ("True", "False", "1", "0", "None"):
                raise UsageError(t"{parameter} must be True or False, got {value!r}.")
            return str(value) in ("True", "1")
        if isinstance(value, str) and any("\ud800" <= char <= "\udfff" for char in value):
            raise UsageError(t"{parameter} must be UTF-8 text, got {value!r}.")
        return str(value) if self.item_type is str and not self.is_positional else value

    def _parse_number(self, value: Any) -> int | float:
        option, parameter = self.option, Parameter(self.name, value)
        number = _convert_number(value)
        is_integer = self.item_type is int
        if not (isinstance(number, int) if is_integer else abs(number) <= sys.float_info.max):
            expected = "an integer" if is_integer else "a finite number"
            raise UsageError(t"{parameter} must be {expected}, got {value!r}.")
        if not option.minimum <= number <= option.maximum:
            expected = f"from {option.minimum} to {option.maximum:,}"
            if option.maximum == math.inf:
                expected = f"{option.minimum} or more"
            raise UsageError(t"{parameter} must be {expected}, got {value}.")
        if option.limit:
            option.limit.check_count(int(number), parameter=self.name)
        if is_integer and number > MAX_INTEGER:
            raise UsageError(t"{parameter} must be at most {MAX_INTEGER:,}, got {value}.")
        return cast(int | float, self.item_type(number))


def _convert_number(value: Any) -> int | float:
    """Return a whole number as an int, at full precision, and NaN for what is not a number."""
    with suppress(ValueError):
        return int(str(value))
    with suppress(TypeError, ValueError, OverflowError):
        return int(number) if (number := float(value)).is_integer() else number
    return math.nan


@cache
def get_declarations(owner: Any) -> dict[str, Declaration]:
    """Return the parameters of a function or dataclass that are annotated with an Option."""
    declarations = {}
    for name, parameter in inspect.signature(owner).parameters.items():
        annotation = parameter.annotation
        if isinstance(annotation, TypeAliasType):
            annotation = annotation.__value__
        if get_origin(annotation) is Annotated and isinstance(get_args(annotation)[1], Option):
            value_type, option = get_args(annotation)
            if get_origin(value_type) is Union:
                value_type = get_args(value_type)[0]
            is_sequence = get_origin(value_type) is Sequence
            item_type = get_args(value_type)[0] if is_sequence else value_type
            is_positional = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
            declarations[name] = Declaration(
                name, item_type, is_sequence, option, parameter.default, is_positional
            )
    return declarations


@dataclass(frozen=True)
class OptionGroup:
    """A dataclass whose fields are options. A command that takes one gets a flag for each."""

    @classmethod
    def get_fields(cls) -> dict[str, Declaration]:
        return get_declarations(cast(Any, cls))

    def __post_init__(self) -> None:
        for name, declaration in self.get_fields().items():
            object.__setattr__(self, name, declaration.parse_value(getattr(self, name)))

    def get_specified(self) -> dict[str, Any]:
        """Return the fields that differ from their defaults."""
        declarations = self.get_fields()
        return {
            name: value
            for name, value in vars(self).items()
            # A DataFrame cannot be compared with None.
            if value is not None
            and ((default := declarations[name].default) is None or value != default)
        }


def format_flag(name: str) -> str:
    return _FLAGS.get(name, f"--{name.replace('_', '-')}")


def split_commas(value: str | Sequence[object] | None) -> tuple[str, ...]:
    """Return the items of "a,b", of ["a", "b"] or of a mixture."""
    items = [value] if isinstance(value, str) else value or ()
    return tuple(name.strip() for item in items for name in str(item).split(",") if name.strip())
