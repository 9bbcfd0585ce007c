import io
import re

import igraph
import pandas as pd
import pytest

import netrobust
from netrobust.cli.console import print_summary
from netrobust.reporting import type_terminal
from netrobust.simulation.generators import GENERATORS


def read_table(process):
    return pd.read_csv(io.StringIO(process.stdout))


def test_a_directed_network_pipes_into_metrics(run_cli):
    network = run_cli(
        "simulate", "network", "random-number", "--edges", 60, "--directed", "--seed", 1
    )
    values = read_table(run_cli("metrics", "-", stdin=network.stdout)).set_index("metric")["value"]
    assert len(values) == 47
    assert values["degree_mean"] == pytest.approx(60 / (100 * 99))  # isolates are preserved
    assert values["hierarchy"] > 0.9


def test_a_simulated_network_is_classified_and_plotted(run_cli, tmp_path):
    network = run_cli("simulate", "network", "core-periphery", "--nodes", 50, "--seed", 1)
    assert "--seed 1" in network.stderr
    process = run_cli("classify-type", "-", "--seed", 1, "--plot", "type.svg", stdin=network.stdout)
    assert set(read_table(process)["verdict"]) == {"core-periphery"}
    assert "The most similar reference came from core-periphery-" in process.stderr
    assert "Verdict: core-periphery" in (tmp_path / "type.svg").read_text()


def test_a_mixture_is_written_as_graphml(run_cli, tmp_path):
    process = run_cli(
        "simulate", "network", "1.1=0.5,3.2=0.5", "--seed", 1, "-o", "n.graphml", "--quiet"
    )
    assert process.stdout == process.stderr == ""
    graph = igraph.read(str(tmp_path / "n.graphml"))
    assert (graph.vcount(), graph.ecount()) == (100, 400)


def test_help_lists_the_generators_and_an_invalid_setting_exits_with_2(run_cli):
    help_text = run_cli("simulate", "network", "--help").stdout
    assert all(name in help_text for name in GENERATORS)
    assert (
        "--p-rewire" in run_cli("simulate", "network", "small-world", "--cells", 3, status=2).stderr
    )


@pytest.mark.verify
def test_the_study_is_independent_of_jobs_and_writes_its_outputs(run_cli, tmp_path):
    study = ("study", "types", "--nodes", 24, "--networks", 20, "--seed", 1)
    process = run_cli(*study, "--jobs", 2, "--plot", "panels.pdf", "--metrics-out", "all.csv")
    assert process.stdout == run_cli(*study, "--jobs", 1).stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["all.csv", "panels.pdf"]
    assert set(pd.read_csv(tmp_path / "all.csv")["generator"]) == set(GENERATORS)


def test_terminal_summaries_show_metrics_and_the_verdict(capsys):
    network = netrobust.simulate_network("ring-lattice", nodes=30, neighbours=4, seed=1).table
    print_summary(type_terminal.summarize_metrics(netrobust.metrics(network).detail))
    assert re.search(r"clustering +0.500 +0.500 +0.500 +0.000", capsys.readouterr().out)
    print_summary(
        type_terminal.summarize_classification(netrobust.classify_type(network, seed=1).detail)
    )
    assert capsys.readouterr().out.startswith("The network is ring-lattice")
