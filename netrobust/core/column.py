"""Dictionary-encoded text, so that each distinct value is processed only once."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from netrobust.core.arrays import Bools, Codes, Ints

type Indices = NDArray[np.integer[Any]]
type Rows = Indices | Bools | slice

BLANK = -1


@dataclass(frozen=True, eq=False)
class Column:
    """Cell i is `values[codes[i]]`, or BLANK. `values` may include some that no cell uses."""

    codes: Codes
    values: pa.Array

    @classmethod
    def from_text(cls, text: pa.Array | pa.ChunkedArray | Sequence[str | None]) -> Column:
        if not isinstance(text, pa.Array | pa.ChunkedArray):
            text = pa.array(text, pa.string())
        encoded = text.dictionary_encode()
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        indices = encoded.indices.fill_null(BLANK) if encoded.null_count else encoded.indices
        return cls(indices.to_numpy(), encoded.dictionary)

    @classmethod
    def from_codes(cls, codes: Indices) -> Column:
        """The text of code k is k + 1."""
        numbers = pa.array(np.arange(1, int(codes.max(initial=-1)) + 2))
        return cls(codes.astype(np.int32), numbers.cast(pa.string()))

    @property
    def filled(self) -> Bools:
        return self.codes >= 0

    def get_text(self, row: int | np.integer[Any]) -> str:
        return str(self.values[self.codes[row]].as_py()) if self.codes[row] >= 0 else ""

    def list_values(self) -> list[str]:
        return list(self.values.to_pylist())

    def select_rows(self, rows: Rows) -> Column:
        return Column(self.codes[rows], self.values)

    def map_values(self, mapped: Any, blank: object) -> NDArray[Any]:
        """Return `mapped[code]` or `blank` for each cell, in the dtype of `blank`."""
        lookup = np.asarray(mapped, np.asarray(blank).dtype)
        return np.append(lookup, np.asarray(blank)).take(self.codes)

    def isin(self, values: Iterable[str]) -> Bools:
        return self.map_values(pc.is_in(self.values, pa.array(values, pa.string())), False)

    def has_any_value(self, values: Iterable[str]) -> bool:
        return bool(pc.any(pc.is_in(self.values, pa.array(values, pa.string()))).as_py())

    def replace_values(self, values: pa.Array | Sequence[str | None]) -> Column:
        """Replace value i with `values[i]`. Equal values merge, and a null becomes BLANK."""
        replacement = Column.from_text(values)
        return Column(self.map_values(replacement.codes, np.int32(BLANK)), replacement.values)

    def compact_values(self) -> Column:
        """Remove the values that no cell uses."""
        return self.select_values(np.flatnonzero(self.find_used_values()))

    def find_used_values(self) -> Bools:
        mask = np.zeros(len(self.values) + 1, bool)
        mask[self.codes.astype(np.intp)] = True
        return mask[:-1]

    def sort_values(self) -> Column:
        """Compact and sort `values`. The cells keep their order."""
        column = self.compact_values()
        return column.select_values(pc.sort_indices(column.values).to_numpy())

    def select_values(self, indices: Indices) -> Column:
        """Keep `values[indices]`. Cells with any other value become BLANK."""
        if np.array_equal(indices, np.arange(len(self.values))):
            return self
        new_codes = np.full(len(self.values) + 1, BLANK, np.int32)
        new_codes[indices] = np.arange(len(indices))
        return Column(new_codes.take(self.codes), self.values.take(indices))

    def find_run_starts(self) -> Ints:
        return np.flatnonzero(self.codes != np.append(np.int32(BLANK), self.codes[:-1]))

    def to_arrow(self) -> pa.Array:
        return self.values.take(pa.array(self.codes, mask=~self.filled))

    def to_categorical(self) -> pd.Categorical[str]:
        categories = pd.Index(pd.array(self.values, dtype="str"))
        return pd.Categorical.from_codes(self.codes, categories, validate=False)


def get_raw_bytes(values: pa.Array) -> bytes:
    """Return the data buffer, for a fast test of whether any value contains a character."""
    data = values.buffers()[2]
    return bytes(data.to_pybytes()) if data else b""


def factorize_keys(*keys: Indices) -> Ints:
    """Number each row's combination of `keys`, in order of first appearance."""
    codes = pd.factorize(keys[0], size_hint=1024)[0]
    for key in keys[1:]:
        codes = pd.factorize(codes * (int(key.max(initial=0)) + 2) + key, size_hint=1024)[0]
    return codes.astype(np.int64, copy=False)


def count_distinct(*keys: Indices) -> int:
    if len(keys) == 1:
        return int(np.count_nonzero(np.bincount(keys[0] + 1)))
    return int(factorize_keys(*keys).max(initial=-1)) + 1


def is_contiguous(*keys: Indices) -> bool:
    """Whether the rows of each combination of `keys` are adjacent."""
    return bool(np.all(np.diff(factorize_keys(*keys)) >= 0))


def concatenate_columns(columns: Sequence[Column]) -> Column:
    """Join each row's cells with underscores. The result is BLANK where any of them is."""
    if len(columns) == 1:
        return columns[0]
    codes = factorize_keys(*(column.codes for column in columns))
    rows = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))  # each code's first
    labels = pc.binary_join_element_wise(*(c.select_rows(rows).to_arrow() for c in columns), "_")
    if pc.count_distinct(labels).as_py() + labels.null_count < len(labels):  # a_b + c, a + b_c
        labels = pc.binary_join_element_wise(labels, Column.from_codes(codes).values, "_")
    return Column(codes.astype(np.int32), labels).replace_values(labels)


def normalize_name(name: str) -> str:
    """Remove differences in letter case, spacing, digit width and a trailing full stop."""
    text = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return text.removesuffix(".") or text


def normalize_case(column: Column, keep: Collection[str] = ()) -> Column:
    """Replace variants such as North and NORTH with the more frequent one, except for `keep`."""
    column = column.compact_values()
    texts = column.list_values()
    keys = [(text in keep, text if text in keep else normalize_name(text)) for text in texts]
    if len(set(keys)) == len(keys):
        return column
    counts = np.bincount(column.codes + 1, minlength=len(texts) + 1)[1:]
    canonical = {key: text for _, text, key in sorted(zip(counts, texts, keys, strict=True))}
    return column.replace_values([canonical[key] for key in keys])


def truncate_text(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:37]}..."


def format_values(values: Sequence[str], max_items: int = 8) -> str:
    suffix = f" and {len(values) - max_items:,} more" if len(values) > max_items else ""
    return ", ".join(map(truncate_text, values[:max_items])) + suffix
