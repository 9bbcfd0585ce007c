"""Properties of individuals, such as sex or age."""

from typing import NamedTuple

import numpy as np

from netrobust.core.arrays import Bools, Floats

MAX_CATEGORY_FRACTION = 0.75  # of the individuals; with more values, a trait is an identifier


class Trait(NamedTuple):
    """Each individual's number, or its index into `categories`; NaN where that is unknown."""

    name: str
    values: Floats
    categories: tuple[str, ...] | None = None  # None for a number
    is_from_sightings: bool = False  # and so not independent of the network

    @property
    def is_known(self) -> Bools:
        mask: Bools = ~np.isnan(self.values)
        return mask

    @property
    def value_count(self) -> int:
        return len(np.unique(self.values[self.is_known]))

    @property
    def is_identifier(self) -> bool:
        """Whether its categories mostly have one member, as ring numbers and notes do."""
        maximum = max(2, MAX_CATEGORY_FRACTION * self.is_known.sum())
        return self.categories is not None and self.value_count > maximum
