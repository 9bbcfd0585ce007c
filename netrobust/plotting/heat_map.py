"""The co-membership matrix P as a heat map."""

import numpy as np
from matplotlib.axes import Axes

from netrobust.plotting.figures import BLACK, get_class_style, shorten_label
from netrobust.resampling.robustness import Robustness

MAX_ROWS = 800  # about one pixel each
FONT_SIZE = 6


def draw_heat_map(result: Robustness, has_labels: bool | None, axes: Axes, width: float) -> None:
    """Draw P, ordered by community and then by stability."""
    observed = result.observed
    labels = np.where(observed.labels < 0, len(observed.sizes), observed.labels)
    parts = result.individuals["subcommunity"].fillna("~").factorize(sort=True)[0]  # "~" is last
    order = np.lexsort((-result.individuals["stability"].fillna(-1).to_numpy(), parts, labels))
    order = order[:: -(-len(order) // MAX_ROWS)]
    matrix = result.comembership.get_matrix(order.astype(np.int32))
    image = axes.imshow(
        matrix, cmap="Greys", vmin=0, vmax=1, interpolation="nearest", aspect="auto"
    )
    bar = axes.figure.colorbar(image, ax=axes, fraction=0.05, pad=0.03)
    bar.set_label("Share of replicates in one community")
    strip = (-0.5 - 0.033 * len(order), -0.5 - 0.008 * len(order))
    for label in np.flatnonzero(observed.sizes >= 2):
        if len(rows := np.flatnonzero(labels[order] == label)):
            colour, span = get_class_style(label)[0], (rows[0] - 0.5, rows[-1] + 0.5)
            axes.fill_between(span, *strip, fc=colour, ec=BLACK, lw=0.3)
            axes.fill_betweenx(span, *strip, fc=colour, ec=BLACK, lw=0.3)
    axes.set(xlim=(strip[0], len(order) - 0.5), ylim=(len(order) - 0.5, strip[0]))
    axes.set(
        title="Co-membership matrix P", xlabel="Individuals, by community", xticks=[], yticks=[]
    )
    if has_labels is not False and len(order) * FONT_SIZE * 1.1 <= 72 * (0.88 * width - 0.6):
        names = [shorten_label(name, 12) for name in observed.individuals[order]]
        axes.set_yticks(range(len(order)), names, size=FONT_SIZE)
    else:
        axes.set_ylabel("Individuals, by community")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
