"""The return type of the public functions."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

lazy import pandas as pd

from netrobust.exceptions import UsageError
lazy from netrobust.core.observations import RENAMED_PREFIX

UNSPLIT_KEY = ""  # the key of the only part, without `by`
OK = "ok"  # the `status` of a row that has all its values, and no warning
BY_PREFIX = "by_"  # for a `by` column that is named like a column of the result
INPUTS_ATTRIBUTE = "netrobust_inputs"  # in `DataFrame.attrs`: the provenance's `input_keys`


class Tabular(Protocol):
    @property
    def table(self) -> pd.DataFrame: ...


@dataclass(frozen=True)
class Provenance:
    """The inputs that reproduce a result. Parquet files store them as metadata."""

    command: str
    settings: Mapping[str, object]
    seed: int | None = None
    digest: str | None = None  # SHA-256 of the input
    # Hashed paths, by which `plot` and `write_table` refuse to replace an input. Not stored.
    input_keys: frozenset[str] = field(default=frozenset(), repr=False, compare=False)


@dataclass(frozen=True, eq=False)
class Result[T: Tabular]:
    """A command's `table`, and the `detail` from which it is built.

    With `by`, `parts` has the detail for each value of that column, and `skipped` the reason for
    each value that had too little data.
    """

    parts: Mapping[str, T]
    provenance: Provenance
    by: str | None = None
    skipped: Mapping[str, str] = field(default_factory=dict)
    order: tuple[str, ...] = ()  # the keys of `parts` and `skipped` together
    reserved_columns: frozenset[str] = frozenset()  # of the command's tables, if it has several
    # Each part's observations or network, for outputs that show the individuals' traits.
    sources: Mapping[str, object] = field(default_factory=dict, repr=False)

    @property
    def detail(self) -> T:
        if self.by is not None:
            raise UsageError(f"This result is split by {self.by}: use `.parts`, not `.detail`.")
        return self.parts[UNSPLIT_KEY]

    @cached_property
    def table(self) -> pd.DataFrame:
        table = self.stack_tables(lambda part: part.table).copy(deep=False)
        if keys := self.provenance.input_keys:
            table.attrs[INPUTS_ATTRIBUTE] = " ".join(sorted(keys))
        return table

    def format_prefix(self, key: str) -> str:
        """Return the prefix of a message about one part."""
        return f"{self.by} {key}: " if self.by else ""

    def stack_tables(self, get_table: Callable[[T], pd.DataFrame]) -> pd.DataFrame:
        """Concatenate one table from each part, with a leading column that names the part."""
        if self.by is None:
            return get_table(self.detail)
        tables = {key: get_table(part) for key, part in self.parts.items()}
        first = next(iter(tables.values()))
        if "status" in first:
            tables |= {key: pd.DataFrame({"status": [text]}) for key, text in self.skipped.items()}
        columns = list(dict.fromkeys(name for table in tables.values() for name in table))
        # Empty cells must not turn counts and seeds into floats.
        dtypes = dict.fromkeys(first.select_dtypes("integer"), "Int64")
        keys = [key for key in self.order or tables if key in tables]
        aligned = [tables[key].reindex(columns=columns).astype(dtypes) for key in keys]
        return pd.concat(map(self._insert_by_column, keys, aligned, strict=True), ignore_index=True)

    def stream_tables(
        self, get_tables: Callable[[T], Iterable[pd.DataFrame]]
    ) -> Iterator[pd.DataFrame]:
        """Like `stack_tables`, in batches, for tables that do not fit in memory."""
        for key, part in self.parts.items():
            for table in get_tables(part):
                yield self._insert_by_column(key, table) if self.by else table

    def _insert_by_column(self, key: str, table: pd.DataFrame) -> pd.DataFrame:
        table = table.copy(deep=False)
        is_taken = self.by in table or self.by in self.reserved_columns
        table.insert(0, f"{BY_PREFIX * is_taken}{self.by}", key, allow_duplicates=True)
        return table


def join_columns(
    table: pd.DataFrame, others: pd.DataFrame, reserved: Iterable[str] = ()
) -> pd.DataFrame:
    """Append a user's columns, renaming any whose name is taken in any letter case."""
    taken, names = {name.casefold() for name in (*table.columns, *reserved)}, []
    for name in others.columns:
        while name.casefold() in taken:
            name = RENAMED_PREFIX + name
        taken.add(name.casefold())
        names.append(name)
    return pd.concat([table, others.set_axis(names, axis=1)], axis=1)
