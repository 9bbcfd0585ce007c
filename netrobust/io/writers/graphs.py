"""Writers of GraphML, GML and Pajek."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import batched, repeat

import numpy as np
import pandas as pd

from netrobust.core.network import Network
from netrobust.core.results import join_columns
from netrobust.exceptions import InputError
from netrobust.io.writers.atomic import open_atomic
from netrobust.io.writers.extensions import GRAPH_EXTENSIONS, get_extension

_GRAPHML_TYPES = {"i": "long", "f": "double"}  # by the kind of a dtype; any other is a string


def write_network(
    network: Network, path: str | os.PathLike[str], nodes: pd.DataFrame | None = None
) -> None:
    """Write `network` in the format of the extension of `path`. GraphML also stores `nodes`.

    igraph's writers round weights to 15 digits, so their output would not round-trip.
    """
    nodes = network.get_graph()[1] if nodes is None else nodes
    lines = GRAPH_WRITERS[get_extension(path, GRAPH_EXTENSIONS)](network, nodes)
    with open_atomic(path) as stream:
        for batch in batched(lines, 10_000, strict=False):
            stream.write("\n".join([*batch, ""]).encode())


def _iter_edges(network: Network) -> Iterator[tuple[int, int, float, int | None]]:
    together = repeat(None) if network.together is None else network.together.tolist()
    ends = network.source.tolist(), network.target.tolist()
    return zip(*ends, network.weight.tolist(), together, strict=False)


def _escape_characters(name: str, pattern: str) -> str:
    return re.sub(pattern, lambda match: f"&#{ord(match[0])};", name)


def _escape_xml(text: str) -> str:
    if re.search("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", text):
        raise InputError(f"GraphML cannot store the control character in {text!r}. Rename it.")
    return _escape_characters(text, '[&<>"\t\n\r]')


def _format_graphml(network: Network, nodes: pd.DataFrame) -> Iterator[str]:
    # igraph identifies a node by `name`, and Gephi by `label`. Both store the XML's own `id`.
    names = pd.Series(network.individuals, dtype="str")
    nodes = join_columns(pd.DataFrame({"name": names, "label": names}), nodes, ["id"])
    edges = {"weight": network.weight, "together": network.together}
    edges["denominator"] = network.denominator
    tables = {
        "node": nodes,
        "edge": pd.DataFrame({k: v for k, v in edges.items() if v is not None}),
    }
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for domain, table in tables.items():
        for index, name in enumerate(table.columns):
            value_type = _GRAPHML_TYPES.get(table[name].dtype.kind, "string")
            attributes = f'attr.name="{_escape_xml(name)}" attr.type="{value_type}"'
            yield f'  <key id="{domain[0]}{index}" for="{domain}" {attributes}/>'
    yield f'  <graph edgedefault="{"directed" if network.directed else "undirected"}">'
    ids = list(map(_escape_xml, network.individuals))
    for node, data in zip(ids, _format_data("n", nodes), strict=True):
        yield f'    <node id="{node}">{data}</node>'
    ends = network.source.tolist(), network.target.tolist()
    for source, target, data in zip(*ends, _format_data("e", tables["edge"]), strict=True):
        yield f'    <edge source="{ids[source]}" target="{ids[target]}">{data}</edge>'
    yield "  </graph>\n</graphml>"


def _format_data(prefix: str, table: pd.DataFrame) -> Iterator[str]:
    """Yield each row's `data` elements. A missing value has none."""

    def format_column(index: int, column: pd.Series) -> Iterator[str]:
        format_value = repr if column.dtype.kind in _GRAPHML_TYPES else _escape_xml
        for value, is_missing in zip(column.tolist(), column.isna().tolist(), strict=True):
            yield "" if is_missing else f'<data key="{prefix}{index}">{format_value(value)}</data>'

    columns = (format_column(index, table[name]) for index, name in enumerate(table))
    return map("".join, zip(*columns, strict=True))


def _format_gml(network: Network, _nodes: pd.DataFrame) -> Iterator[str]:
    yield f"graph [\n  directed {int(network.directed)}"
    for number, name in enumerate(network.individuals):
        label = _escape_characters(name, '[&"]|[^ -~]')
        yield f'  node [ id {number} label "{label}" ]'
    for source, target, weight, together in _iter_edges(network):
        attribute = "" if together is None else f" together {together}"
        real = np.format_float_positional(weight, trim="0")  # GML requires the decimal point
        yield f"  edge [ source {source} target {target} weight {real}{attribute} ]"
    yield "]"


def _format_pajek(network: Network, _nodes: pd.DataFrame) -> Iterator[str]:
    yield f"*Vertices {len(network.individuals)}"
    for number, name in enumerate(network.individuals, 1):
        label = _escape_characters(name, r'["\\\x00-\x1f]|&(?=#?\w+;)')
        yield f'{number} "{label}"'
    yield "*Arcs" if network.directed else "*Edges"
    for source, target, weight, _ in _iter_edges(network):
        yield f"{source + 1} {target + 1} {weight!r}"


GRAPH_WRITERS: dict[str, Callable[[Network, pd.DataFrame], Iterator[str]]] = {
    "graphml": _format_graphml,
    "gml": _format_gml,
    "net": _format_pajek,
}
