"""Communities in animal social networks, and how far to trust them."""

from netrobust._version import __version__
from netrobust.exceptions import InputError
lazy from netrobust.api.assortativity import compute_assortativity
lazy from netrobust.api.bootstrap import bootstrap
lazy from netrobust.api.build_network import build_network
lazy from netrobust.api.centrality import compute_centrality
lazy from netrobust.api.classify_structure import classify_structure
lazy from netrobust.api.classify_type import classify_type
lazy from netrobust.api.compare import compare
lazy from netrobust.api.detect import detect
lazy from netrobust.api.effort import effort
lazy from netrobust.api.inspect_input import inspect_input
lazy from netrobust.api.metrics import metrics
lazy from netrobust.api.permute import permute
lazy from netrobust.api.plot import plot
lazy from netrobust.api.rcom import rcom
lazy from netrobust.api.simulate_flocks import simulate_flocks
lazy from netrobust.api.simulate_network import simulate_network
lazy from netrobust.api.simulate_sightings import simulate_sightings
lazy from netrobust.api.study_rcom import study_rcom
lazy from netrobust.api.study_types import study_types
lazy from netrobust.api.tidy import tidy
lazy from netrobust.api.write_graph import write_graph
lazy from netrobust.api.write_report import write_report
lazy from netrobust.core.reading import Reading
lazy from netrobust.io.writers.tables import write_table

__all__ = [
    "InputError", "Reading", "__version__", "bootstrap", "build_network", "classify_structure",
    "classify_type", "compare", "compute_assortativity", "compute_centrality", "detect", "effort",
    "inspect_input", "metrics", "permute", "plot", "rcom", "simulate_flocks", "simulate_network",
    "simulate_sightings", "study_rcom", "study_types", "tidy", "write_graph", "write_report",
    "write_table",
]  # fmt: skip
