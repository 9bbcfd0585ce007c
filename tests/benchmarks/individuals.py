"""`centrality` and `assortativity` against plain loops, through the command line and Python."""

import sys

import numpy as np
import pandas as pd

import netrobust
from tests.benchmarks import plain_individuals, targets
from tests.benchmarks.timing import Timing, time_command, time_function, time_netrobust

TARGET = 5


def time_individuals(directory):
    paths = targets.write_data_sets(directory)
    for name in [name for name in paths if name != targets.SMALL]:
        names = pd.read_csv(paths[name], dtype=str)["individual"].unique()
        sexes = np.random.default_rng(0).choice(["F", "M"], len(names))
        traits = directory / "traits.csv"
        pd.DataFrame({"individual": names, "sex": sexes}).to_csv(traits, index=False)
        for command in plain_individuals.FUNCTIONS:
            yield from _time_case(command, name, paths[name], traits)


def _time_case(command, name, path, traits):
    options = {"trait": "sex"} if command == "assortativity" else {}
    arguments = f"{command} {path} --attributes {traits}" + " --trait sex" * bool(options)
    script = f"{sys.executable} {plain_individuals.__file__} {command} {path} {traits}"
    yield f"{command}, {name}", time_netrobust(arguments), time_command(script).seconds, TARGET

    function, reading = (
        getattr(netrobust, f"compute_{command}"),
        netrobust.Reading(attributes=traits),
    )
    seconds = time_function(lambda: function(path, reading, **options).table)
    reference = time_function(lambda: plain_individuals.FUNCTIONS[command](path, traits), 1)
    yield f"{command}, {name}, in Python", Timing(seconds, 0), reference, TARGET
