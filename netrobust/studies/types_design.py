"""The design of Airoldi, Bai & Carley's experiment: their Table 2."""

import math
from itertools import product
from typing import Any

from netrobust.simulation.generators import GENERATORS, GeneratorSpec, NetworkType
from netrobust.simulation.settings import Settings

PAPER_NODES = 250
DEFAULT_NETWORKS = 500  # the minimum per generator: a random generator's grid has only 17 points


def _list_shares(first: int, last: int, step: int) -> list[float]:
    return [value / 100 for value in range(first, last + 1, step)]


def build_design(nodes: int, between: str, networks: int) -> list[GeneratorSpec]:
    """Return each generator's grid, repeated until it has at least `networks` specs.

    At another size than the paper's, settings that count nodes change in proportion.
    """

    def scale_counts(first: int, last: int, step: int, unit: int = 1) -> list[int]:
        counts = (count * nodes / PAPER_NODES for count in range(first, last + 1, step))
        return sorted({unit * max(1, round(count / unit)) for count in counts})

    def list_edge_counts(step: int) -> list[int]:
        # The paper's "311, 622, ..., 28012" has lost digits: these are 10% to 90% of the pairs.
        return [nodes * (nodes - 1) // 2 * share // 100 for share in range(10, 91, step)]

    ring, exponents = scale_counts(2, 50, 2, unit=2), [1.0, 2.0, 3.0, 4.0, 5.0]
    tenths, twentieths = _list_shares(10, 90, 10), _list_shares(10, 90, 5)
    middle, p_ring = _list_shares(25, 75, 10), _list_shares(20, 80, 10)
    cells = [count for count in scale_counts(2, 20, 2) if count > 1]
    cellular = {"cells": cells, "p_within": middle, "p_between": middle, "between": [between]}
    grids: dict[str, dict[str, Any]] = {
        "1.1": {"neighbours": ring},
        "2.1": {"neighbours": ring, "p_rewire": twentieths},
        "2.2": {"neighbours": ring, "shortcuts": scale_counts(1, 10, 1), "exponent": exponents},
        "2.3": {"neighbours": ring, "p_local": p_ring, "p_distant": p_ring, "exponent": exponents},
        "3.1": {"p_edge": twentieths},
        "3.2": {"edges": list_edge_counts(5)},
        "4.1": {"founders": scale_counts(10, 50, 5), "p_founders": tenths, "p_edge": tenths},
        "4.2": {"edges": list_edge_counts(10), "exponent": exponents},
        "5.1": {"core": tenths, "p_edge": middle},
        "5.2": {"core": tenths, "p_edge": middle},
        "6.1": cellular,
        "6.2": cellular | {"exponent": [1.0]},
    }
    specs: list[GeneratorSpec] = []
    for generator in GENERATORS.values():
        grid = grids[generator.number]
        rows = [dict(zip(grid, row, strict=True)) for row in product(*grid.values())]
        repeats = math.ceil(networks / len(rows))
        specs += [GeneratorSpec(generator, Settings(**row)) for row in rows] * repeats
    return specs


def number_settings(specs: list[GeneratorSpec], nodes: int) -> list[int]:
    """Give the same number to the networks of a type that have the same settings.

    The random generators' only setting is the density, which one gives as a number of edges.
    """
    numbers: dict[tuple[NetworkType, object], int] = {}

    def number_spec(spec: GeneratorSpec) -> int:
        generator, settings = spec
        key: object = settings
        if generator.type is NetworkType.RANDOM:
            key = round(20 * (settings.p_edge or (settings.edges or 0) / math.comb(nodes, 2)))
        return numbers.setdefault((generator.type, key), len(numbers))

    return list(map(number_spec, specs))
