"""The registry of association indices."""

from typing import NamedTuple

from netrobust.core.reading import TOTAL_INDEX


class Coefficients(NamedTuple):
    """index = together * x / max(seen * (n_a + n_b) - both_seen * b, 1).

    x counts the units in which a pair was together, n_a and n_b those in which each was seen, and
    b those in which both were. Kernels evaluate every index by this one formula.
    """

    together: float
    seen: float
    both_seen: float


class IndexSpec(NamedTuple):
    description: str
    coefficients: Coefficients
    sums_amounts: bool = False  # if so, each group counts by its amount


DEFAULT_INDEX = "sri"
INDICES = {
    "sri": IndexSpec("simple ratio index", Coefficients(1.0, 1.0, 1.0)),
    "hwi": IndexSpec("half-weight index", Coefficients(2.0, 1.0, 0.0)),
    "count": IndexSpec("count of times together", Coefficients(1.0, 0.0, 0.0)),
    TOTAL_INDEX: IndexSpec("total of the records' amounts", Coefficients(1.0, 0.0, 0.0), True),
}
