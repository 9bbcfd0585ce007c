"""The positions of nodes and of their labels."""

from collections.abc import Iterator, Sequence

import numpy as np
lazy import igraph

from netrobust.community.igraph_methods import seed_igraph
from netrobust.core.arrays import Floats, Ints
from netrobust.core.network import Edges, find_connected_nodes

MIN_EDGES_PER_NODE = 12  # that the layout of a large network uses
MAX_SEPARATED_NODES = 400  # overlaps are removed only up to this size


def find_strongest_edges(edges: Edges, per_node: int) -> Ints:
    """Return the indices of the edges that are among the `per_node` strongest of either end."""
    order = np.argsort(-edges.weight, kind="stable")
    ends = np.column_stack([edges.source[order], edges.target[order]]).ravel()
    by_end = np.argsort(ends, kind="stable")
    rank = np.arange(len(ends)) - np.searchsorted(ends[by_end], ends[by_end])
    return np.unique(order[by_end[rank < per_node] // 2])


def compute_positions(n: int, edges: Edges, gap: float) -> Floats:
    """Return a force-directed layout in the square from -1 to 1, with isolates in rows below."""
    connected = np.flatnonzero(find_connected_nodes(n, edges.source, edges.target))
    isolates = np.setdiff1d(np.arange(n), connected)
    column_count = max(1, int(2 / (1.5 * gap)))
    row, column = np.divmod(np.arange(len(isolates)), column_count)
    row_height = min(1.5 * gap, 0.6 / (row.max(initial=0) + 1))
    positions = np.empty((n, 2))
    positions[isolates] = np.column_stack([-1 + 1.5 * gap * column, -1 + row_height * row])
    if len(connected):
        # Sample by weight: the strongest edges alone omit the many weak ones between clusters.
        random_keys = np.random.default_rng(0).exponential(size=len(edges.weight))
        per_node = max(MIN_EDGES_PER_NODE, 4000 // n)
        selected = find_strongest_edges(edges._replace(weight=edges.weight / random_keys), per_node)
        ends = np.searchsorted(connected, [edges.source[selected], edges.target[selected]])
        weights = np.sqrt(edges.weight[selected] / edges.weight[selected].mean())
        # A weak edge from each node to a hidden hub stops the components from diverging.
        hub = len(connected)
        pairs = [*zip(*ends.tolist(), strict=True), *((i, hub) for i in range(hub))]
        weights = np.append(weights * 3 * hub / len(selected), np.full(hub, 0.15 / np.sqrt(hub)))
        with seed_igraph(0):
            layout = igraph.Graph(hub + 1, pairs).layout_fruchterman_reingold(
                weights=weights.tolist(), niter=300, grid=n > 3000
            )
        points = _scale_to_square(np.array(layout.coords)[:hub])
        if n <= MAX_SEPARATED_NODES:
            points = _remove_overlaps(points, gap)
        isolate_height = (row.max() + 1.5) * row_height if len(isolates) else 0.0
        points[:, 1] = 1 - (1 - points[:, 1]) * (1 - isolate_height / 2)
        positions[connected] = points
    return positions


def _scale_to_square(points: Floats) -> Floats:
    low, high = points.min(axis=0), points.max(axis=0)
    return np.asarray((2 * points - low - high) / np.maximum(high - low, 0.6 * (high - low).max()))


def _remove_overlaps(points: Floats, gap: float) -> Floats:
    for _ in range(40):
        offsets = points[:, None] - points
        distance = np.maximum(np.hypot(offsets[..., 0], offsets[..., 1]), 1e-9)
        overlap = np.maximum(gap - distance, 0) / distance
        points = np.clip(points + 0.4 * np.einsum("ij,ijk->ik", overlap, offsets), -1, 1)
    return points


def iter_label_positions(
    points: Floats, widths: Sequence[float], height: float, radius: float, max_x: float
) -> Iterator[tuple[int, float, float]]:
    """Yield the index and centre of each label that fits by its point, within `max_x`."""
    boxes = np.empty((2 * len(points), 4))  # centres and half sizes
    boxes[:, 2:], boxes[: len(points), :2], count = radius, points, len(points)
    directions = np.array(
        [(0, 1), (0, -1), (1, 0), (-1, 0), (0.8, 1), (-0.8, 1), (0.8, -1), (-0.8, -1)]
    )
    for i, (point, width) in enumerate(zip(points, widths, strict=True)):
        half = np.array([width, height]) / 2
        centres = point + directions * (half + 1.05 * radius)
        overlaps = np.abs(centres[:, None] - boxes[:count, :2]) < half + boxes[:count, 2:]
        is_clear = ~overlaps.all(axis=2).any(axis=1) & (np.abs(centres[:, 0]) + half[0] <= max_x)
        if is_clear.any():
            x, y = centres[is_clear.argmax()]
            boxes[count], count = (x, y, *half), count + 1
            yield i, x, y
