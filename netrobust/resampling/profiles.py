"""Where and when individuals and communities were seen, and their make-up by trait."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from netrobust.core.arrays import Codes, Floats
from netrobust.core.observations import Observations
from netrobust.core.partition import Partition
from netrobust.core.replicates import PROFILE_COLUMNS
from netrobust.core.traits import Trait
from netrobust.resampling.context import find_blanks, find_context_columns, rank_times

MAX_LISTED_CATEGORIES = 8


def find_main_locations(
    observations: Observations, owners: Codes, owner_count: int
) -> tuple[pd.Series, Floats]:
    """Return each owner's most frequent location, and its share of those that are recorded.

    Sighting k, in the canonical order, belongs to `owners[k]`, or to none for -1.
    """
    columns = find_context_columns(observations).location or observations.location_columns[:1]
    names, shares = pd.Series(index=range(owner_count), dtype="str"), np.full(owner_count, np.nan)
    rows = np.flatnonzero((owners >= 0) & ~find_blanks(observations, columns))
    if not (columns and len(rows)):
        return names, shares
    locations = observations.factorize_columns(columns)[rows]
    keys = owners[rows] * np.int64(locations.max() + 1) + locations
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    order = np.lexsort((-counts, owners[rows[first]]))
    seen, starts = np.unique(owners[rows[first[order]]], return_index=True)
    main = order[starts]
    labels = [
        observations.sightings[c].cat.categories[observations.get_codes(c)[rows[first[main]]]]
        for c in columns
    ]
    names.iloc[seen] = [" ".join(words) for words in zip(*labels, strict=True)]
    shares[seen] = counts[main] / np.bincount(owners[rows])[seen]
    return names, shares


def describe_communities(
    observations: Observations, partition: Partition, traits: Sequence[Trait]
) -> pd.DataFrame:
    """Return a row for each community of two or more, in the order of their first members."""
    is_member = partition.is_member
    rows = np.full(len(is_member), -1, np.int32)
    rows[is_member] = pd.factorize(partition.labels[is_member])[0]
    owners, count = rows[observations.incidence.members], partition.communities
    values = (
        *find_main_locations(observations, owners, count),
        *_find_date_ranges(observations, owners, count),
    )
    columns: dict[str, Any] = dict(zip(PROFILE_COLUMNS, values, strict=True))
    for trait in traits:
        by_community = pd.Series(trait.values[is_member]).groupby(rows[is_member])
        name = f"{trait.name}_{'mean' if trait.categories is None else 'counts'}"
        columns[name] = (
            by_community.mean()
            if trait.categories is None
            else pd.Series([_format_counts(trait, v) for _, v in by_community], dtype="str")
        )
    return pd.DataFrame(columns)


def _find_date_ranges(
    observations: Observations, owners: Codes, owner_count: int
) -> list[pd.Series]:
    ranks = rank_times(observations, "date") if "date" in observations.sightings else None
    if ranks is None:
        return [pd.Series(index=range(owner_count), dtype="str")] * 2
    ranks = ranks[observations.incidence.sighting_groups]
    mask = (owners >= 0) & (ranks >= 0)
    by_owner = pd.Series(ranks)[mask].groupby(owners[mask])
    dates, codes = observations.sightings["date"].cat.categories, observations.get_codes("date")
    return [
        pd.Series(dates[codes[rows]], rows.index, "str").reindex(range(owner_count))
        for rows in (by_owner.idxmin(), by_owner.idxmax())
    ]


def _format_counts(trait: Trait, values: pd.Series) -> str:
    """Return text such as "M: 7; F: 5; missing: 1"."""
    assert trait.categories is not None
    counts = np.bincount(values.dropna().to_numpy(int))
    order = np.argsort(-counts, kind="stable")
    items = [(trait.categories[k], counts[k]) for k in order[:MAX_LISTED_CATEGORIES]]
    items += [("others", counts[order[MAX_LISTED_CATEGORIES:]].sum())]
    items += [("missing", values.isna().sum())]
    return "; ".join(f"{name}: {count}" for name, count in items if count)
