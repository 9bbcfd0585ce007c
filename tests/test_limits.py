"""Each limit is in the manual, and input past it is refused in little memory."""

import gzip
import re
import resource
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from netrobust import limits
from tests.conftest import FLOCKS, ROOT

LIMITS = {name: value for name, value in vars(limits).items() if isinstance(value, limits.Limit)}
MEMORY_CAP = 2 * 10**9
R_HEADER = b"X\n\0\0\0\2\0\4\3\0\0\2\3\0"
HUGE = 10**23
GRID = ",".join(map(str, range(2, 2002)))

CASES = [
    ("BYTES", "tidy bytes.csv"),
    ("CELLS", "tidy cells.parquet"),
    ("COLUMNS", "tidy columns.csv.gz"),
    ("R_STRINGS", "tidy strings.rds"),
    ("SIGHTINGS", "tidy sightings.csv.gz"),
    ("INDIVIDUALS", "rcom individuals.csv"),
    ("COOCCURRENCES", "rcom cooccurrences.csv"),
    *(
        ("EDGES", f"{command} edges.csv")
        for command in ("build-network", "detect", "rcom", "permute", "effort", "report")
    ),
    ("PRESENCE", "build-network periods.csv"),
    ("PRESENCE", "effort periods.csv"),
    ("REPLICATES", f"rcom {FLOCKS} --replicates {HUGE}"),
    ("PERMUTATIONS", f"permute {FLOCKS} --permutations {HUGE}"),
    ("SWAPS", f"permute {FLOCKS} --swaps {HUGE}"),
    ("SIZES", f"effort {FLOCKS} --sizes {HUGE}"),
    ("RUNS", f"effort {FLOCKS} --subsamples 99999999"),
    ("RUNS", "study rcom --networks 99999999"),
    ("SIMULATED_TRIALS", "simulate sightings --individuals 30000"),
    ("SIMULATED_TRIALS", "simulate flocks --days 1000000 --flocks-per-day 1000"),
    ("SIMULATED_TRIALS", f"study rcom --networks 1 --communities {GRID} --individuals 9,30000"),
    ("SIMULATED_INDIVIDUALS", f"simulate flocks --individuals {HUGE}"),
    ("SIMULATED_SIGHTINGS", "simulate sightings --periods 5000000"),
    ("SIMULATED_PERIODS", "simulate sightings --periods 99999999999"),
    ("SIMULATED_PERIODS", "study rcom --individuals 2 --p-obs 0 --periods 4000000000"),
    ("NODES", f"simulate network random --nodes {HUGE}"),
    ("STUDY_NODES", f"study types --nodes {HUGE}"),
    ("METRIC_NODES", "metrics edges.csv"),
    ("METRIC_EDGES", "metrics clique.csv"),
    ("METRIC_EDGES", "metrics clique.csv --threshold 0.1"),
    ("TYPE_NODES", "classify-type clique.csv"),
    ("TYPE_EDGES", "classify-type cells.csv"),
    ("SCORE_EDGES", "centrality clique.csv"),
    ("SCORE_REPLICATES", f"centrality {FLOCKS} --replicates 9000000"),
    ("STRUCTURE_INDIVIDUALS", "classify-structure clique.csv"),
]

RUN_EACH_ARGUMENT = """
import contextlib, sys
from netrobust.cli.main import main
for line in sys.argv[1:]:
    sys.argv[1:] = [*line.split(), "--quiet"]
    with contextlib.suppress(SystemExit):
        main()
"""


@pytest.fixture
def inputs(tmp_path):
    def write_groups(name, groups, has_periods=False):
        group = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        table = pd.DataFrame({"group": group, "individual": np.concatenate(groups)})
        table["individual"] = "B" + table.individual.astype(str)
        table = table.assign(sampling_period=group) if has_periods else table
        table.to_csv(tmp_path / f"{name}.csv", index=False)

    with (tmp_path / "bytes.csv").open("wb") as file:
        file.write(b"group,individual\n")
        file.truncate(limits.BYTES.maximum + 1)  # sparse, so it takes no disk space
    nulls = pa.nulls(limits.CELLS.maximum // 20 + 1)
    pq.write_table(
        pa.table(dict.fromkeys("abcdefghijklmnopqrst", nulls)), tmp_path / "cells.parquet"
    )
    for name, content in {
        "columns.csv.gz": b"a," * limits.COLUMNS.maximum + b"a\n",
        "sightings.csv.gz": b"group,individual\n" + b"1,a\n" * limits.SIGHTINGS.maximum,
        "strings.rds": R_HEADER + b"\0\4\0\t\0\0\0\1a" * (limits.R_STRINGS.maximum + 1),
    }.items():
        (tmp_path / name).write_bytes(gzip.compress(content, 1))
    singles = [[i] for i in range(10)]
    write_groups("individuals", [range(30_001), *singles])
    write_groups("cooccurrences", [range(30_000), range(15_000), *singles])
    write_groups("edges", [range(30_000), *singles])
    write_groups("clique", [range(7_000), *singles])
    write_groups("cells", [*np.arange(4_000).reshape(10, -1), *singles])
    write_groups("periods", [[i % 30_000] for i in range(140_000)], has_periods=True)


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def assert_names_limit(message, name):
    maximum, unit, _ = LIMITS[name]
    assert f"{unit} exceed the limit of {maximum:,}" in message or f"to {maximum:,}," in message


def test_manual_lists_exactly_the_limits_of_the_code():
    rows = re.findall(r"^\| ([\d,]+) \| (.+?) \|", (ROOT / "docs/limits.md").read_text(), re.M)
    assert sorted(rows) == sorted({(f"{item.maximum:,}", item.unit) for item in LIMITS.values()})


def test_every_limit_has_a_case():
    assert {name for name, _ in CASES} == set(LIMITS)


def test_input_past_each_limit_is_refused_under_a_memory_cap(inputs, start_process):
    program = [sys.executable, "-c", RUN_EACH_ARGUMENT]
    first_cases = dict(reversed(CASES))
    # The large files come first: each library that a later command loads takes address space.
    lines = {name: first_cases[name] for name, _ in CASES}
    process = start_process(*lines.values(), program=program, preexec_fn=cap_memory)
    output, errors = process.communicate(timeout=300)
    assert output == ""
    for name, message in zip(lines, errors.splitlines(), strict=True):
        assert_names_limit(message, name)


@pytest.mark.verify
@pytest.mark.parametrize(("name", "line"), CASES, ids=[line[:50] for _, line in CASES])
def test_refusal_takes_under_five_seconds_of_cpu(inputs, start_process, name, line):
    def cap_memory_and_time():
        cap_memory()
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))

    start_process(*line.split()).communicate(timeout=300)  # compiles the kernels
    process = start_process(*line.split(), "--quiet", preexec_fn=cap_memory_and_time)
    assert_names_limit(process.communicate(timeout=300)[1], name)
