"""How a network differs from its nearest type, in terms of individuals and their associates."""

from typing import NamedTuple

from netrobust.classification.conformal import OutlierFeature
from netrobust.classification.placement import Placement

_MAX_DIFFERENCES = 4


class _Wording(NamedTuple):
    template: str
    low: str
    high: str
    number_format: str = ""  # empty where the feature's unit means nothing to a reader
    is_degree: bool = False  # then the feature is a share of the other individuals


WORDINGS = {
    "degree_min": _Wording(
        "the least connected individual has {} associates", "fewer", "more", ".0f", True
    ),
    "degree_max": _Wording(
        "the best connected individual has {} associates", "fewer", "more", ".0f", True
    ),
    "degree_sd": _Wording(
        "the standard deviation of the number of associates is {}", "lower", "higher", ".1f", True
    ),
    "degree_split": _Wording(
        "individuals fall {} sharply into the well and the poorly connected", "less", "more"
    ),
    "assortativity": _Wording("well connected individuals keep {} to each other", "less", "more"),
    "periphery_ties": _Wording(
        "poorly connected individuals associate {} with each other", "less", "more"
    ),
    "transitivity": _Wording(
        "two associates of an individual are {} often associates themselves", "less", "more", ".0%"
    ),
    "overlap": _Wording(
        "associates have {} of their other associates in common", "fewer", "more", ".0%"
    ),
    "shortcuts": _Wording(
        "{} links join individuals with few associates in common", "fewer", "more", ".0%"
    ),
    "modularity": _Wording(
        "the division into communities, as modularity, is {}", "weaker", "stronger", ".2f"
    ),
    "community_closure": _Wording(
        "individuals form {} tight circles within their communities", "fewer", "more"
    ),
    "slowest_mode": _Wording(
        "the most separate part of the population is {} cut off", "less", "more"
    ),
    "two_sidedness": _Wording(
        "individuals fall {} clearly into two sides that link to each other", "less", "more"
    ),
    "connectedness": _Wording(
        "{} pairs are joined by any chain of associates", "fewer", "more", ".0%"
    ),
    "average_distance": _Wording(
        "individuals are {} steps apart on average", "fewer", "more", ".1f"
    ),
}


def describe_differences(placement: Placement) -> str:
    """Return clauses for the largest differences, or nothing if there are none."""
    [(node_count, _)] = placement.references.plan.sizes
    outliers = placement.outliers[:_MAX_DIFFERENCES]
    return "; ".join(_describe_outlier(outlier, node_count) for outlier in outliers)


def _describe_outlier(outlier: OutlierFeature, node_count: int) -> str:
    wording = WORDINGS[outlier.name]
    text = wording.template.format(wording.high if outlier.is_high else wording.low)
    scale = node_count - 1 if wording.is_degree else 1
    value, bound = (format(number * scale, wording.number_format) for number in outlier[1:])
    if not wording.number_format or value == bound:
        return text
    return f"{text} ({value}, against at {'most' if outlier.is_high else 'least'} {bound})"
