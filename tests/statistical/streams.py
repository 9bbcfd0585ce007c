"""Simulated loggers, turnover and contacts, whose truth is known."""

import numpy as np
import pandas as pd

START = np.datetime64("2024-01-08T08:00:00")
COMMUNITY_COUNT = 4


def format_names(numbers):
    return np.char.add("B", np.char.zfill(np.asarray(numbers).astype(str), 3))


def simulate_reads(seed, duration, pause, reads=4, shape="bell", days=6, birds=60):
    """Tag reads at one feeder, with each one's true `flock`, for eight hours or 150 flocks a day.

    A flock lasts about `duration` seconds, and each member is read about `reads` times. With the
    shape "bell" or "flat", of the reads' times, pauses are exponential, and so flocks may touch.
    With "apart", they are from 0.5 to 1.5 times `pause`.
    """
    rng, tables = np.random.default_rng(seed), []
    communities = np.arange(birds) % COMMUNITY_COUNT
    for day in range(days):
        clock = 0
        while clock < 8 * 3600 and len(tables) < 150 * (day + 1):
            chances = np.where(communities == rng.integers(COMMUNITY_COUNT), 0.3, 0.03)
            members = np.flatnonzero(rng.random(birds) < chances)
            members = members.repeat(1 + rng.poisson(reads - 1, len(members)))
            length, size = duration * rng.lognormal(0, 0.4), len(members)
            shares = rng.random(size) if shape == "flat" else rng.normal(0.5, 0.25, size)
            seconds = np.rint(86_400 * day + clock + length * shares)
            tables.append(np.column_stack([seconds, members, np.full(size, len(tables))]))
            factor = rng.uniform(0.5, 1.5) if shape == "apart" else rng.exponential()
            clock += length + pause * factor
    table = np.concatenate(tables).astype(int)
    seconds, members, flocks = table[np.argsort(table[:, 0], kind="stable")].T
    times = (START + seconds).astype(str)
    return pd.DataFrame({"timestamp": times, "tag": format_names(members), "flock": flocks})


def simulate_fixes(seed, preference=0.0, animals=20, days=10, fixes_per_day=4, patches=8):
    """Fixes in metres, two hours apart, of animals that each pick a patch afresh every time.

    With probability `preference` an animal picks its community's patch of that moment.
    """
    rng = np.random.default_rng(seed)
    period, animal = np.divmod(np.arange(days * fixes_per_day * animals), animals)
    favoured = rng.integers(patches, size=(period[-1] + 1, COMMUNITY_COUNT))
    patch = rng.integers(patches, size=len(period))
    is_loyal = rng.random(len(period)) < preference
    patch = np.where(is_loyal, favoured[period, animal % COMMUNITY_COUNT], patch)
    day, turn = np.divmod(period, fixes_per_day)
    seconds = 86_400 * day + 7200 * turn + rng.integers(60, size=len(period))
    x, y = rng.normal(0, 8, (2, len(period))) + np.array(np.divmod(patch, 3)) * 500
    return pd.DataFrame(
        {
            "animal": format_names(animal),
            "timestamp": (START + seconds).astype(str),
            "easting": np.round(500_000 + x, 1),
            "northing": np.round(5_500_000 + y, 1),
        }
    )


def simulate_turnover(seed, preference=0.0, animals=40, days=24, stay=10, groups_per_day=3):
    """Groups drawn from the animals that are present, with `born` and `died` beside each."""
    rng, rows = np.random.default_rng(seed), []
    born, rates = rng.integers(1 - stay, days, animals), rng.lognormal(0, 0.4, animals)
    for group in range(days * groups_per_day):
        day, is_own = group // groups_per_day, np.arange(animals) % 2 == rng.integers(2)
        chances = 0.2 * rates * np.where(is_own, 1 + preference, 1 - preference)
        is_member = (born <= day) & (day < born + stay) & (rng.random(animals) < chances)
        rows += [(group, animal, day) for animal in np.flatnonzero(is_member)]
    group, animal, day = np.array(rows).T
    dates = {"date": day, "born": born[animal], "died": born[animal] + stay - 1}
    columns = {k: (START.astype("datetime64[D]") + v).astype(str) for k, v in dates.items()}
    return pd.DataFrame({"group": group, "individual": format_names(animal), **columns})


def simulate_contacts(seed, preference=0.0, habit=0.0, animals=20, days=12, count=600):
    """Contacts of random pairs. They last exp(`preference`) times as long within a community.

    `habit` spreads the animals' rates as actors and as recipients, and their usual durations.
    """
    rng = np.random.default_rng(seed)
    acting, receiving, lasting = rng.lognormal(0, habit, (3, animals))
    actor, recipient = (rng.choice(animals, count, p=p / p.sum()) for p in (acting, receiving))
    is_same = actor % COMMUNITY_COUNT == recipient % COMMUNITY_COUNT
    duration = lasting[actor] * lasting[recipient] * rng.lognormal(3 + preference * is_same, 0.8)
    dates = START.astype("datetime64[D]") + np.sort(rng.integers(days, size=count))
    table = pd.DataFrame(
        {
            "date": dates.astype(str),
            "actor": format_names(actor),
            "recipient": format_names(recipient),
            "duration": np.ceil(duration).astype(int),
        }
    )
    return table[actor != recipient].reset_index(drop=True)
