"""The output formats and their extensions. `--help` imports this, so it must not import NumPy."""

import os
from pathlib import Path

from netrobust.exceptions import UsageError

TABLE_FORMATS = ("csv", "tsv", "json", "parquet")
TABLE_EXTENSIONS = (*TABLE_FORMATS, "txt", "csv.gz", "tsv.gz", "json.gz")
GRAPHML = "graphml"  # the one graph format whose nodes carry attributes
GRAPH_EXTENSIONS = (GRAPHML, "gml", "net")
PLOT_EXTENSIONS = ("png", "svg", "pdf")


def get_extension(path: str | os.PathLike[str], allowed: tuple[str, ...]) -> str:
    """Return the extension of `path` among `allowed`, or `allowed[0]` if it has none."""
    matches = [name for name in allowed if Path(path).name.lower().endswith(f".{name}")]
    if Path(path).suffix and not matches:
        choices = ", ".join(f".{name}" for name in allowed)
        raise UsageError(f"Cannot write {path}: the extension must be one of {choices}.")
    return matches[0] if matches else allowed[0]


def get_table_format(path: str | os.PathLike[str] | None, requested: str | None) -> str:
    if requested or path is None:
        return requested or "csv"
    return get_extension(path, TABLE_EXTENSIONS).removesuffix(".gz").replace("txt", "csv")
