"""Group membership, as the CSR arrays that the kernels use."""

import hashlib
from typing import NamedTuple

import numpy as np

from netrobust.core.arrays import Bools, Codes, Floats, Ints
from netrobust.core.stays import Stays


class Incidence(NamedTuple):
    """Group g has the distinct `members[indptr[g]:indptr[g + 1]]`, and is in `group_units[g]`.

    A unit is what is counted and resampled: a sampling period, or else the group itself.
    """

    individual_count: int
    indptr: Ints
    members: Codes
    group_units: Codes
    unit_count: int
    by_period: bool
    stays: Stays | None = None
    amounts: Floats | None = None  # of each group, for the index `total`

    @property
    def group_count(self) -> int:
        return len(self.indptr) - 1

    @property
    def group_sizes(self) -> Ints:
        return np.diff(self.indptr)

    @property
    def is_pairwise(self) -> bool:
        """Whether the records are pairs per sampling period, in which a repeat counts once."""
        return (
            self.by_period and self.amounts is None and bool(self.group_sizes.max(initial=0) <= 2)
        )

    @property
    def sighting_groups(self) -> Codes:
        return np.repeat(np.arange(self.group_count, dtype=np.int32), self.group_sizes)

    def select_groups(self, mask: Bools) -> Incidence:
        """Return the groups in `mask`. Individuals and units keep their numbers."""
        sizes = self.group_sizes
        return self._replace(
            indptr=np.append(0, np.cumsum(sizes[mask])),
            members=self.members[np.repeat(mask, sizes)],
            group_units=self.group_units[mask],
            amounts=None if self.amounts is None else self.amounts[mask],
        )

    def count_pairs(self) -> int:
        """Return the number of pairs that could have met."""
        n = self.individual_count
        return self.stays.count_pairs() if self.stays else n * (n - 1) // 2

    def compute_digest(self) -> str:
        """Return a hash that is equal for equal data."""
        digest = hashlib.sha256(repr((self.individual_count, self.by_period)).encode())
        stays = vars(self.stays).values() if self.stays else ()
        for values in (self.indptr, self.members, self.group_units, self.amounts, *stays):
            digest.update(b"" if values is None else np.asarray(values).tobytes())
        return digest.hexdigest()
