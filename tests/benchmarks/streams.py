"""Whole commands on loggers' streams. All data are simulated, but for the tits."""

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tests.benchmarks.targets import time_baseline, write_tits
from tests.benchmarks.timing import find_published_file, time_netrobust

COLUMNS = ("Case", "Seconds", "Reference (s)", "Ratio", "Target", "Peak (MB)")
ROW_COUNT = 1_000_000
MAX_RATIO, MAX_MEGABYTES = 12, 3000
START = np.datetime64("2024-01-01T00:00:00")


def time_streams(directory):
    """The reference is the baseline for the tits, and otherwise a tenth of the rows."""

    def build_row(case, timing, reference, max_ratio):
        ratio = timing.seconds / reference
        is_met = ratio <= max_ratio and timing.megabytes <= MAX_MEGABYTES
        verdict = f"{max_ratio}: {'met' if is_met else 'MISSED'}"
        return case, timing.seconds, reference, ratio, verdict, timing.megabytes

    if (reads := find_published_file("tits/detections.csv.gz")) and (path := write_tits(directory)):
        timing = time_netrobust(f"tidy {reads}")
        yield build_row("tidy, 170,770 tit reads", timing, time_baseline(path, 1000), 1)
    cases = {
        "reads": (simulate_reads, ""),
        "fixes": (simulate_fixes, "--distance 50 --interval 600"),
    }
    for name, (simulate_stream, options) in cases.items():
        small, large = directory / "small.csv", directory / "large.csv"
        write_stream(simulate_stream(ROW_COUNT), small)
        write_stream(simulate_stream(10 * ROW_COUNT), large)
        for command in ("tidy", "build-network"):
            reference = time_netrobust(f"{command} {small} {options}", 2).seconds
            timing = time_netrobust(f"{command} {large} {options}", 1)
            yield build_row(f"{command}, ten million {name}", timing, reference, MAX_RATIO)


def write_stream(columns, path):
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns), path, options)


def simulate_reads(row_count, individual_count=500, feeder_count=8):
    """Flocks of 40 reads of up to 8 birds, at each feeder every ten minutes or so by day."""
    rng, flock = np.random.default_rng(1), np.arange(row_count) // 40
    turn, feeder = np.divmod(np.arange(flock[-1] + 1), feeder_count)
    day, turn = np.divmod(turn, 60)
    starts = 86_400 * day + 25_000 + 600 * turn + rng.uniform(0, 300, len(turn))
    seconds = (starts[flock] + rng.normal(0, 60, row_count)).astype(np.int64)
    members = rng.integers(individual_count, size=(len(turn), 8))
    individual = members[flock, rng.integers(8, size=row_count)]
    tags = pa.array([f"0A{n:08X}" for n in rng.choice(2**32, individual_count, replace=False)])
    order = np.argsort(seconds)
    return {
        "Timestamp": START + seconds[order],
        "Feeder": pa.array([f"F{n}" for n in range(feeder_count)]).take(feeder[flock[order]]),
        "Tag": tags.take(individual[order]),
    }


def simulate_fixes(row_count, individual_count=200, herd_count=20):
    """Herds in a square of 0.2 degrees, with a fix every ten minutes, sorted by individual."""
    rng = np.random.default_rng(1)
    individual, period = np.divmod(np.arange(row_count), row_count // individual_count)
    centres = rng.uniform(0, 0.2, (2, period[-1] + 1, herd_count))
    x, y = centres[:, period, individual % herd_count] + rng.normal(0, 0.0003, (2, row_count))
    return {
        "timestamp": START + 600 * period + rng.integers(-60, 60, row_count),
        "location-long": np.round(36 + x, 7),
        "location-lat": np.round(y - 2, 7),
        "individual-local-identifier": pa.array([f"A{n:03}" for n in range(individual_count)]).take(
            individual
        ),
    }
