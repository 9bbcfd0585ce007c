"""Writes the simulated logger files of sample_data/ into the working directory."""

from pathlib import Path

import numpy as np
import pandas as pd

from tests.statistical import streams


def write_feeders(directory):
    """Write a file for each feeder, with a title and no header, as a logger does."""
    directory.mkdir(exist_ok=True)
    for seed, name in enumerate(("north", "south")):
        reads = streams.simulate_reads(seed, duration=90, pause=1800, days=10, birds=32)
        lines = (f"{tag} {time.replace('T', ' ')}\n" for time, tag, _ in reads.to_numpy())
        (directory / f"{name}.txt").write_text(f"Simulated-logger-{name}\n{''.join(lines)}")


def write_collars(path):
    """Write Movebank's columns, with a few outliers and failed fixes."""
    fixes, rng = streams.simulate_fixes(1, preference=0.5, animals=16), np.random.default_rng(1)
    has_position = rng.random(len(fixes)) > 0.03
    columns = {
        "event-id": fixes.index + 1,
        "visible": np.where(rng.random(len(fixes)) > 0.01, "true", "false"),
        "timestamp": fixes["timestamp"].str.replace("T", " ") + ".000",
        "location-long": (10 + (fixes["easting"] - 500_000) / 55_600).where(has_position),
        "location-lat": (60 + (fixes["northing"] - 5_500_000) / 111_200).where(has_position),
        "individual-local-identifier": fixes["animal"],
    }
    pd.DataFrame(columns).to_csv(path, index=False, float_format="%.6f")


if __name__ == "__main__":
    write_feeders(Path("feeders"))
    write_collars(Path("collars.csv"))
    streams.simulate_contacts(1, preference=1.5, animals=16).to_csv("contacts.csv", index=False)
