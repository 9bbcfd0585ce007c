"""Exit statuses, streams, signals and atomic output, tested through subprocesses."""

import os
import resource
import shutil
import signal
import sys

import pytest
from typer.main import get_command

from netrobust import __version__
from netrobust.api.command import GROUPS
from netrobust.cli.main import build_app
from tests import factories
from tests.cli.reference import iter_commands
from tests.conftest import FLOCKS, ROOT, wait_until

# Runs each argument as a command line, then prints the imported modules to standard error.
RUN_EACH_ARGUMENT = """
import runpy, sys
for command_line in sys.argv[1:]:
    sys.argv[1:] = command_line.split()
    try:
        runpy.run_module("netrobust", run_name="__main__")
    except SystemExit as system_exit:
        assert system_exit.code == 0, command_line
print(*sys.modules, file=sys.stderr)
"""


def get_error_message(process):
    assert len(process.stderr.splitlines()) == 1
    assert not process.stdout
    return process.stderr


@pytest.mark.parametrize(
    "content", [None, b"", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", b"source,target,weight\nA,B,1\n"]
)
def test_invalid_input_gives_one_message_and_no_file(run_cli, tmp_path, content):
    if content is not None:
        (tmp_path / "in.csv").write_bytes(content)
    assert "in.csv" in get_error_message(run_cli("rcom", "in.csv", "-o", "out.csv", status=1))
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    "arguments",
    [["--nonsense"], ["--jobs", 0], ["--replicates", 0], ["-o", "x.xlsx"], ["--seed", -1]],
)
def test_usage_error_exits_with_status_2(run_cli, arguments):
    assert not run_cli("rcom", FLOCKS, *arguments, status=2).stdout


def test_validation_error_names_the_flag(run_cli):
    process = run_cli("rcom", FLOCKS, "--min-sightings", -1, status=2)
    assert get_error_message(process) == "netrobust: --min-sightings must be 0 or more, got -1.\n"


def test_limits_are_checked_before_computation(run_cli, tmp_path):
    assert "limit of 10,000,000" in get_error_message(
        run_cli("rcom", FLOCKS, "--replicates", 10**9, status=1)
    )
    rows = "".join(f"{i // 2},b{i}\n" for i in range(40_000))
    (tmp_path / "many.csv").write_text(f"group,individual\n{rows}")
    assert "would need" in get_error_message(run_cli("rcom", "many.csv", status=1))


def test_input_is_never_overwritten(run_cli, tmp_path):
    shutil.copy(FLOCKS, tmp_path / "in.csv")
    (tmp_path / "link.csv").symlink_to("in.csv")
    run_cli("rcom", "in.csv", "-o", "link.csv", status=1)
    run_cli("rcom", "in.csv", "--counts-out", "./in.csv", status=1)
    run_cli("rcom", FLOCKS, "--attributes", "in.csv", "-o", "in.csv", status=1)
    assert (tmp_path / "in.csv").read_bytes() == FLOCKS.read_bytes()


@pytest.mark.parametrize("command", ["rcom", "permute", "detect", "effort"])
def test_quiet_prints_only_data(run_cli, command):
    process = run_cli(command, FLOCKS, "--quiet")
    assert not process.stderr
    assert len(factories.parse_csv(process.stdout)) >= 1


@pytest.mark.parametrize("table_format", ["csv", "parquet"])
def test_broken_pipe_exits_silently_with_status_0(start_process, table_format):
    process = start_process(
        "bootstrap", FLOCKS, "--replicates", 10**7, "-q", "--format", table_format, text=False
    )
    assert process.stdout.read(4) in (b"repl", b"PAR1")
    process.stdout.close()
    assert (process.wait(60), process.stderr.read()) == (0, b"")


@pytest.mark.parametrize(
    ("signal_number", "method"), [(signal.SIGINT, "fastgreedy"), (signal.SIGTERM, "louvain")]
)
def test_signal_preserves_the_existing_file_and_stops_workers(
    start_process, tmp_path, signal_number, method
):
    (tmp_path / "out.csv").write_text("existing")
    arguments = ("--replicates", 10**7, "--method", method, "--jobs", 2, "-q", "-o", "out.csv")
    process = start_process("bootstrap", FLOCKS, *arguments)
    wait_until(lambda: any(file.stat().st_size > 10**6 for file in tmp_path.glob(".*.part")))
    # A terminal sends SIGINT to the process group.
    (os.killpg if signal_number == signal.SIGINT else os.kill)(process.pid, signal_number)
    assert process.communicate(timeout=20) == ("", "")  # EOF requires the workers' exit too
    assert process.returncode == 128 + signal_number
    assert [file.read_text() for file in tmp_path.iterdir()] == ["existing"]


def test_write_failure_preserves_every_existing_file(run_cli, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("existing")
    arguments = ("--communities-out", "a.csv", "--counts-out", "b.csv", "-q")
    assert "b.csv" in get_error_message(
        run_cli("rcom", FLOCKS, *arguments, status=1, preexec_fn=limit_file_size)
    )
    assert [file.read_text() for file in tmp_path.iterdir()] == ["existing"] * 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")  # noqa: PTH110
def test_write_failure_on_standard_output_is_an_error(start_process):
    with open("/dev/full", "w") as full_device:  # noqa: PTH123
        process = start_process("rcom", FLOCKS, "-q", stdout=full_device)
    assert process.communicate()[1] == "netrobust: standard output: No space left on device.\n"
    assert process.returncode == 1


def test_closed_and_append_mode_streams_are_handled(run_shell):
    command = "netrobust detect sample_data/flocks.csv"
    assert len(run_shell(f"{command} 2>&-").splitlines()) == 33
    assert run_shell(f"{command} -q 2>&1 >&- || true").startswith(
        "netrobust: standard output: Bad file"
    )
    log = run_shell(f"echo existing > log; {command} -o /dev/stdout >> log; cat log")
    assert log.startswith("existing\nindividual,community")


def test_concurrent_first_runs_from_a_read_only_install_without_home(
    run_cli, start_process, tmp_path
):
    install = tmp_path / "install"
    shutil.copytree(ROOT / "netrobust", install / "netrobust", ignore=lambda *_: ["__pycache__"])
    for package in install.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()  # a file blocks mkdir, even for root
    env = {"PYTHONPATH": install, "TMPDIR": tmp_path, "XDG_CACHE_HOME": "/dev/null/cache"}
    arguments = ("build-network", FLOCKS, "--quiet")
    expected = (run_cli(*arguments).stdout, "")
    processes = [start_process(*arguments, env=env) for _ in range(2)]
    assert [process.communicate() for process in processes] == [expected] * 2
    modification_times = {
        file: file.stat().st_mtime_ns for file in tmp_path.glob("runtime-*/netrobust/*/*.nbc")
    }
    assert modification_times
    assert start_process(*arguments, env=env).communicate() == expected
    assert {file: file.stat().st_mtime_ns for file in modification_times} == modification_times


def test_help_of_every_command_imports_no_numerical_library(start_process):
    names = [name for name, _ in iter_commands(get_command(build_app([])))]
    command_lines = ["--version", *(f"{name} --help" for name in ("", *GROUPS, *names))]
    process = start_process(*command_lines, program=[sys.executable, "-c", RUN_EACH_ARGUMENT])
    output, imports = process.communicate()
    assert process.returncode == 0, imports
    assert f"netrobust {__version__}" in output
    assert output.count("Usage:") == len(command_lines) - 1 > 15
    assert "typer" in imports.split()
    assert not set(imports.split()) & {"numba", "numpy", "pandas", "igraph"}


def test_plain_run_imports_no_library_that_it_does_not_use(start_process):
    command_line = f"rcom {FLOCKS} --replicates 10"
    process = start_process(command_line, program=[sys.executable, "-c", RUN_EACH_ARGUMENT])
    imports = set(process.communicate()[1].split())
    assert "pandas" in imports
    assert not imports & {"matplotlib", "igraph", "sklearn", "rdata", "jinja2", "distributed"}


def test_igraph_does_not_import_matplotlib_which_still_works_afterwards(run_cli, tmp_path):
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = run_cli("detect", FLOCKS, "--method=leiden", env=env).stderr
    assert "igraph.drawing" in imports
    assert "matplotlib.figure" not in imports
    for method in ("leiden", "fastgreedy"):  # igraph loads before, or after, Matplotlib
        run_cli("detect", FLOCKS, f"--method={method}", f"--plot={method}.svg")
        assert "Community" in (tmp_path / f"{method}.svg").read_text()


def test_shell_completes_commands_and_choices(run_shell):
    template = "COMP_WORDS='{}' COMP_CWORD={} _NETROBUST_COMPLETE=complete_bash netrobust"
    assert run_shell(template.format("netrobust per", 1)).split() == ["permute"]
    assert run_shell(template.format("netrobust rcom x --method lo", 4)).split() == ["louvain"]


def test_terminal_shows_progress_and_a_summary_with_escaped_names(run_in_pty, tmp_path):
    text = FLOCKS.read_text().replace("A01", "[bold]x[/]").replace("A02", "e\x1b[2Jf")
    (tmp_path / "in.csv").write_text(text)
    output = run_in_pty("rcom", "in.csv", "--replicates", 100_000)
    for part in (
        "Bootstrap replicates",
        " left",
        "under resampling",
        "Least certain",
        "[bold]x[/]",
    ):
        assert part in output
    assert "\x1b[2J" not in output
    assert "preference" not in output


def test_only_the_first_run_reports_compilation(run_in_pty, tmp_path):
    env = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    outputs = [run_in_pty("build-network", FLOCKS, **env) for _ in range(2)]
    assert ["Compiling" in output for output in outputs] == [True, False]


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param(("study", "rcom", "--networks", 5), marks=pytest.mark.verify),
        ("effort", FLOCKS, "--subsamples", 30, "--replicates", 400),
    ],
)
def test_killed_run_resumes_to_identical_output(run_cli, start_process, tmp_path, arguments):
    process = start_process(*arguments, "-o", "out.csv", "--jobs", 1)
    wait_until(lambda: any(file.stat().st_size > 2000 for file in tmp_path.glob("*.checkpoint")))
    process.kill()
    process.wait()
    assert not (tmp_path / "out.csv").exists()
    assert "Resuming" in run_cli(*arguments, "-o", "out.csv").stderr
    [resumed] = [file.read_text() for file in tmp_path.iterdir()]
    assert run_cli(*arguments, "--seed", factories.parse_csv(resumed).seed[0]).stdout == resumed
