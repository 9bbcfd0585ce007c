"""The options of every `--plot`. `--help` imports this, so it must not import Matplotlib."""

from dataclasses import dataclass
from typing import Annotated

from netrobust.options import Option, OptionGroup, Panel

COLUMN_WIDTH, PAGE_WIDTH = 8.5, 17.0  # cm, as journals commonly require
NODE_OPTIONS = ("colour_by", "labels")  # for figures that show individuals


@dataclass(frozen=True, kw_only=True)
class PlotSettings(OptionGroup):
    plot_panel: Annotated[str | None, Option("Draw one panel alone.", "NAME", Panel.FIGURE)] = None
    plot_width: Annotated[
        float | None,
        Option(
            f"By default {COLUMN_WIDTH:g} for one panel, and {PAGE_WIDTH:g} for more.",
            "CM",
            Panel.FIGURE,
            minimum=7,
            maximum=60,
        ),
    ] = None
    colour_by: Annotated[
        str | None, Option("Colour individuals by a trait, or by location.", "TRAIT", Panel.FIGURE)
    ] = None
    labels: Annotated[
        bool | None,
        Option("Name the individuals. By default, only where they are few.", None, Panel.FIGURE),
    ] = None
