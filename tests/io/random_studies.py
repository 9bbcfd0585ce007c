"""Simulated studies, written in every layout with random headers and extra columns."""

import random
from collections import Counter
from datetime import date, datetime, timedelta
from itertools import combinations
from typing import NamedTuple

import pandas as pd

WORDS = [
    "Ash",
    "Birch",
    "Cedar",
    "Elm",
    "Fir",
    "Hazel",
    "Ivy",
    "Juno",
    "Kiko",
    "Lola",
    "Milo",
    "Nala",
    "Otis",
    "Pia",
    "Quill",
    "Rosa",
    "Sami",
    "Tiko",
    "Uma",
    "Vera",
    "Wren",
    "Xeno",
    "Yara",
    "Zola",
    "Abel",
    "Bora",
    "Cleo",
    "Dodo",
    "Echo",
    "Faro",
]
NAME_STYLES = (
    lambda rng, n: rng.sample(WORDS, n),
    lambda rng, n: [str(number) for number in rng.sample(range(7000, 7900), n)],
    lambda rng, n: [f"0A{number:08X}" for number in rng.sample(range(2**32), n)],
    lambda rng, n: [f"K{number:02}" for number in rng.sample(range(1, 99), n)],
    lambda rng, n: [word[:3].upper() + rng.choice("XZ") for word in rng.sample(WORDS, n)],
    lambda rng, n: [str(number) for number in rng.sample(range(2, 2 * n + 2), n)],
)
# Headers that the manual lists, and headers that it does not.
HEADERS = {
    "individual": (
        ["ID", "Bird", "animal_id", "Ring", "Tag", "Individual"],
        ["Code", "Oiseau", "who", "Mark"],
    ),
    "group": (
        ["Flock", "Group", "party_id", "Sighting", "Obs.No"],
        ["Bande", "key2", "Troupeau", "Batch"],
    ),
    "date": (["Date", "date", "Datum"], ["Jour", "when", "today"]),
    "time": (["Time", "time", "Heure"], ["Klok", "at"]),
    "location": (["Site", "Feeder", "location"], ["Wood", "Mangeoire"]),
    "members": (["Members", "IDs", "Individuals"], ["seen", "Wer", "Compo"]),
    "member": (["Bird", "ID", "Member_", "ind."], ["Ibex", "V", "col"]),
    "pair": (["ID1,ID2", "Actor,Recipient", "ind_a,ind_b"], ["Qui,Avec", "left,right"]),
    "focal": (["Focal,Partner", "focal_id,neighbour"], ["Subject,Modifier", "Target,Near"]),
    "edge": (["from,to", "Source,Target", "node1,node2"], ["a,b", "Var1,Var2", "ID1,ID2"]),
    "weight": (["weight", "SRI", "hwi"], ["assoc", "w", "bond_score"]),
}
DATE_FORMATS = ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d-%b-%y", "%d.%m.%Y")
NOTES = ("", "", "", "", "flew off to the north", "seen from the hide", "very windy, hard to see")


class Group(NamedTuple):
    members: list[str]
    start: datetime
    location: str


class Case(NamedTuple):
    text: str
    options: dict[str, object]  # that the layout cannot do without
    weights: dict[frozenset[str], float]


def compute_sri(groups):
    together = Counter(frozenset(pair) for group in groups for pair in combinations(group, 2))
    seen = Counter(name for group in groups for name in group)
    return {pair: n / (sum(seen[name] for name in pair) - n) for pair, n in together.items()}


class Study:
    """With `is_clean`, headers are familiar ones and there are no extra columns."""

    def __init__(self, seed, is_clean):
        self.rng, self.is_clean = (rng := random.Random(seed)), is_clean
        self.names = rng.choice(NAME_STYLES)(rng, rng.randint(7, 24))
        self.date_format, self.groups = rng.choice(DATE_FORMATS), []
        first_day = date(2024, rng.randint(1, 11), rng.randint(1, 28))
        for day in range(rng.randint(5, 16)):
            midnight = datetime.combine(first_day + timedelta(day), datetime.min.time())
            pool = rng.sample(self.names, len(self.names))  # nobody is in two groups on one day
            for hour in range(8, 8 + rng.randint(2, 4)):
                size = rng.choice((1, 2, 2, 3, 3, 4, 5))
                members, pool = pool[:size], pool[size:]
                start = midnight + timedelta(hours=hour, seconds=rng.randrange(1800))
                self.groups += [Group(members, start, rng.choice("NSW") + "1")] * bool(members)

    def get_header(self, role):
        known, unknown = HEADERS[role]
        return self.rng.choice(known if self.is_clean or self.rng.random() < 0.6 else unknown)

    def build_context(self, has_key):
        """Return a row for each group, with some of its key, date, time and location."""
        rng, starts = self.rng, [group.start for group in self.groups]
        key_format = rng.choice(("{}", "G{}", "s{:03}"))
        columns = {}
        if has_key:
            columns[self.get_header("group")] = [
                key_format.format(k + 1) for k in range(len(starts))
            ]
        if rng.random() < 0.8:
            columns[self.get_header("date")] = [s.strftime(self.date_format) for s in starts]
            if rng.random() < 0.5:
                columns[self.get_header("time")] = [s.strftime("%H:%M") for s in starts]
        if rng.random() < 0.5:
            columns[self.get_header("location")] = [group.location for group in self.groups]
        return self.add_design(pd.DataFrame(columns, index=range(len(starts))))

    def add_design(self, frame):
        """Add columns that describe each row's occasion."""
        rng = self.rng
        makers = {
            rng.choice(("Treatment", "Regime")): lambda: rng.choice(("Low", "High")),
            rng.choice(("Sunny", "playback_on", "Rain")): lambda: rng.randrange(2),
            rng.choice(("Observer", "Obs.Initials")): lambda: rng.choice(("JS", "MK", "TP")),
            rng.choice(("Temp", "lux")): lambda: round(rng.uniform(2, 30), 1),
            rng.choice(("Notes", "Bemerkung")): lambda: rng.choice(NOTES),
            rng.choice(("Block", "Transect")): lambda: rng.randint(1, 4),
        }
        headers = rng.sample(list(makers), 0 if self.is_clean else rng.randint(0, 3))
        return frame.assign(**{h: [makers[h]() for _ in range(len(frame))] for h in headers})

    def add_traits(self, frame, names):
        rng = self.rng
        makers = {
            rng.choice(("Sex", "Geschlecht")): lambda: rng.choice("FM"),
            rng.choice(("Age", "years")): lambda: rng.randint(1, 12),
            rng.choice(("Mass", "wing_mm")): lambda: round(rng.uniform(15, 80), 1),
            rng.choice(("Adult", "is_breeder")): lambda: rng.randrange(2),
        }
        for header in rng.sample(list(makers), 0 if self.is_clean else rng.randint(0, 2)):
            values = {name: makers[header]() for name in self.names}
            frame = frame.assign(**{header: [values[name] for name in names]})
        return frame

    def build_case(self, *frames, groups=None, weights=None, **options):
        """Join `frames` side by side, perhaps after row numbers."""
        frame = pd.concat([item.reset_index(drop=True) for item in frames], axis=1)
        if not self.is_clean and self.rng.random() < 0.2:
            frame.insert(0, self.rng.choice(("", "Record", "X")), range(1, len(frame) + 1))
        text = frame.to_csv(index=False, sep=self.rng.choice(",,;\t"))
        return Case(
            text, options, weights or compute_sri(groups or [g.members for g in self.groups])
        )

    def list_sightings(self):
        return [(k, name) for k, group in enumerate(self.groups) for name in group.members]

    def list_pairs(self):
        return [(k, p) for k, g in enumerate(self.groups) for p in combinations(g.members, 2)]

    def list_days(self):
        return [group.start.strftime(self.date_format) for group in self.groups]


def write_long(study):
    indices, names = zip(*study.list_sightings(), strict=True)
    individuals = study.add_traits(pd.DataFrame({study.get_header("individual"): names}), names)
    return study.build_case(study.build_context(True).iloc[list(indices)], individuals)


def write_wide(study):
    cells = pd.DataFrame([dict(enumerate(group.members)) for group in study.groups])
    stem = study.get_header("member")
    context = study.build_context(study.rng.random() < 0.5)
    return study.build_case(context, cells.rename(columns=lambda k: f"{stem}{k + 1}"))


def write_list(study):
    separator = study.rng.choice((" ", ", ", ";", "|"))
    cells = {study.get_header("members"): [separator.join(g.members) for g in study.groups]}
    return study.build_case(study.build_context(True), pd.DataFrame(cells))


def build_presences(study):
    present, absent = study.rng.choice(((1, 0), (1, 0), (1, ""), ("x", ""), ("TRUE", "FALSE")))
    rows = [[present if n in g.members else absent for n in study.names] for g in study.groups]
    return pd.DataFrame(rows, columns=study.names)


def write_matrix(study):
    return study.build_case(study.build_context(study.rng.random() < 0.5), build_presences(study))


def build_individuals(study):
    frame = pd.DataFrame({study.get_header("individual"): study.names})
    return study.add_traits(frame, study.names)


def write_transposed(study):
    stem = study.rng.choice(("g", "Flock ", "scan_"))
    cells = build_presences(study).T.rename(columns=lambda k: f"{stem}{k + 1}")
    return study.build_case(build_individuals(study), cells)


def write_columns(study):
    stem = study.rng.choice(("Group ", "flock") if study.is_clean else ("Group ", "G", "Bande "))
    cells = pd.DataFrame([dict(enumerate(group.members)) for group in study.groups]).T
    return study.build_case(cells.rename(columns=lambda k: f"{stem}{k + 1}"))


def write_history(study):
    days, cells = study.list_days(), {}
    labels = study.rng.choice((["N", "S", "W", "E"], ["pod a", "pod b", "pod c", "pod d"]))
    labels = labels if study.is_clean or study.rng.random() < 0.7 else ["1", "2", "3", "4"]
    for day, group in zip(days, study.groups, strict=True):
        cells.setdefault(day, {}).update(dict.fromkeys(group.members, labels[group.start.hour - 8]))
    return study.build_case(build_individuals(study), pd.DataFrame(cells, index=study.names))


def write_pairs(study):
    """Independent records, so that no two share a key or a time."""
    rng = study.rng
    pairs = [rng.sample(study.names[:8], 2) for _ in study.groups for _ in range(2)]
    days = [day for day in study.list_days() for _ in range(2)]
    context = study.add_design(pd.DataFrame({study.get_header("date"): days}))
    ends = pd.DataFrame(pairs, columns=study.get_header("pair").split(","))
    return study.build_case(context, ends, groups=pairs)


def write_focal(study):
    rows = [
        (k, group.members[0], other)
        for k, group in enumerate(study.groups)
        for other in group.members[1:] or [""]
    ]
    frame = pd.DataFrame(rows, columns=["index", *study.get_header("focal").split(",")])
    context = study.build_context(False).assign(Scan=range(1, len(study.groups) + 1))
    return study.build_case(context.iloc[frame.pop("index")], frame)


def write_expanded_pairs(study):
    """Each group as all its pairs. Only a stop is right, since a key may also be a period."""
    rows = [
        (k, *pair)
        for k, group in enumerate(study.groups)
        for pair in list(combinations(group.members, 2)) or [(group.members[0], "")]
    ]
    frame = pd.DataFrame(rows, columns=["index", "ID1", "ID2"])
    return study.build_case(study.build_context(True).iloc[frame.pop("index")], frame)


def write_pair_history(study):
    days, cells = study.list_days(), {}
    for k, pair in study.list_pairs():
        cells.setdefault(days[k], {})[tuple(sorted(pair))] = 1
    pairs = list(combinations(sorted(study.names), 2))
    blank = study.rng.choice((0, ""))
    marks = pd.DataFrame({day: [seen.get(p, blank) for p in pairs] for day, seen in cells.items()})
    ends = pd.DataFrame(pairs, columns=study.get_header("pair").split(","))
    return study.build_case(ends, marks, groups=[pair for _, pair in study.list_pairs()])


def write_detections(study):
    """Groups at different feeders overlap in time."""
    rng, rows = study.rng, []
    for group in study.groups:
        slot = "NSW".index(group.location[0])
        start = group.start.replace(minute=0, second=0)
        if (group.start.hour - 8) % 2 and not any(r[0] == start and r[1] == slot for r in rows):
            start -= timedelta(hours=1)
        if any(r[0] == start and r[1] == slot for r in rows):
            start += timedelta(minutes=20)
        reads = [*group.members, *rng.choices(group.members, k=2)]
        rows += [
            (start, slot, start + timedelta(seconds=7 * k + 1), n) for k, n in enumerate(reads)
        ]
    _, slots, times, names = zip(*sorted(rows, key=lambda row: row[2]), strict=True)
    columns = {study.get_header("location"): [f"F{slot}" for slot in slots]}
    clock = rng.choice(("%H:%M:%S", "%I:%M:%S %p"))
    if rng.random() < 0.5:
        columns[study.get_header("date")] = [time.strftime(study.date_format) for time in times]
        columns[study.get_header("time")] = [time.strftime(clock) for time in times]
    else:
        columns["timestamp"] = [time.strftime(f"{study.date_format} {clock}") for time in times]
    individuals = study.add_traits(pd.DataFrame({study.get_header("individual"): names}), names)
    return study.build_case(pd.DataFrame(columns), individuals, gap=30)


def write_fixes(study):
    """A day is one interval. Its groups are a kilometre apart, and each is a chain."""
    rng, rows = study.rng, []
    for group in study.groups:
        noon, north = group.start.replace(hour=12, minute=0, second=0), 1000 * group.start.hour
        rows += [
            (name, noon + timedelta(seconds=rng.randint(-60, 60)), 40 * k, north)
            for k, name in enumerate(group.members)
        ]
    names, times, east, north = zip(*sorted(rows), strict=True)
    columns = {"timestamp": [time.strftime(f"{study.date_format} %H:%M:%S") for time in times]}
    x, y = rng.choice((("Longitude", "Latitude"), ("lon", "lat"), ("x", "y"), ("UTM_E", "UTM_N")))
    if x.lower().startswith("lon"):  # a degree of longitude is 55.6 km here
        columns |= {y: [60 + m / 111_200 for m in north], x: [10 + m / 55_600 for m in east]}
    else:
        columns |= {x: [715_000 + m for m in east], y: [5_505_000 + m for m in north]}
    individuals = study.add_traits(pd.DataFrame({study.get_header("individual"): names}), names)
    case = study.build_case(pd.DataFrame(columns), individuals, distance=50, interval=300)
    # An interval is a sampling period, so a day on which both were seen apart counts once.
    days = {name: {g.start.date() for g in study.groups if name in g.members} for name in names}
    weights = {
        pair: sum(pair <= {*group.members} for group in study.groups)
        / len(set().union(*map(days.get, pair)))
        for pair in case.weights
    }
    return case._replace(weights=weights)


def write_edges(study):
    weights = compute_sri([group.members for group in study.groups])
    headers = [*study.get_header("edge").split(","), study.get_header("weight")]
    frame = pd.DataFrame([(*sorted(pair), w) for pair, w in weights.items()], columns=headers)
    return study.build_case(study.add_design(frame))


def write_adjacency(study):
    weights = compute_sri([group.members for group in study.groups])
    rows = [[weights.get(frozenset((a, b)), 0) for b in study.names] for a in study.names]
    frame = pd.DataFrame(rows, index=study.names, columns=study.names)
    return Case(frame.to_csv(), {}, weights)


WRITERS = {
    name.removeprefix("write_").replace("_", "-"): function
    for name, function in dict(vars()).items()
    if name.startswith("write_")
}
