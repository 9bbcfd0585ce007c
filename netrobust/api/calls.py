"""The call in progress: which of its options have an effect, and which must be refused."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from netrobust.exceptions import InputError, Parameter, UsageError
from netrobust.options import KIND_DESCRIPTIONS, Declaration

type PartsCheck = Callable[[str | None, int], None]  # takes `by` and the number of parts


class InputInfo(NamedTuple):
    name: str
    kind: str
    settings: Mapping[str, object] = frozendict()  # that an earlier stage recorded in it


class Call:
    """Applies the rules `requires` and `applies_to` of each Option."""

    def __init__(self, declarations: Mapping[str, Declaration], values: Mapping[str, Any]) -> None:
        self._specified = {k: v for k, v in values.items() if declarations[k].is_specified(v)}
        self._options = {name: item.option for name, item in declarations.items()}
        self._values = {k: values.get(k, item.default) for k, item in declarations.items()}
        self._unused: set[str] = set()
        for name, option in self._options.items():
            if option.requires and not option.requires.is_met(self._specified):
                self._unused.add(name)
                if name in self._specified:
                    parameter = Parameter(name, self._specified[name])
                    raise UsageError(t"{parameter} " + option.requires.description + t".")

    def get_value(self, name: str) -> Any:
        """Return the option's value or default, or None if the command has no such option."""
        return self._values.get(name)

    def check_inputs(self, inputs: Sequence[InputInfo]) -> None:
        """Raise InputError for an option that applies to none of `inputs`.

        A value that repeats what they record is not ignored, and so is accepted.
        """
        for name, option in self._options.items():
            if not option.applies_to or any(item.kind in option.applies_to for item in inputs):
                continue
            self._unused.add(name)
            for item in inputs if name in self._specified else ():
                if item.settings.get(name) != (value := self._specified[name]):
                    raise _build_kind_error(Parameter(name, value), option.applies_to, item)

    def select_used(self, settings: Mapping[str, object]) -> dict[str, object]:
        return {k: v for k, v in settings.items() if v is not None and k not in self._unused}


def _build_kind_error(parameter: Parameter, kinds: Sequence[str], item: InputInfo) -> InputError:
    expected = " or ".join(KIND_DESCRIPTIONS[kind] for kind in kinds)
    recorded = item.settings.get(parameter.name)
    origin = t"" if recorded is None else t", made with {parameter} {recorded}"
    return InputError(
        t"{parameter} requires {expected}, but {item.name} contains {KIND_DESCRIPTIONS[item.kind]}"
        + origin
        + t". Omit it, or pass the field file instead."
    )


current_call: ContextVar[Call] = ContextVar("call")
_parts_check: ContextVar[PartsCheck | None] = ContextVar("parts_check", default=None)


@contextmanager
def use_parts_check(check: PartsCheck) -> Iterator[None]:
    """Let `check` refuse a result that an output cannot hold, as soon as the input is read."""
    with _parts_check.set(check):
        yield


def check_parts(by: str | None, part_count: int) -> None:
    if check := _parts_check.get():
        check(by, part_count)
