import datetime
import errno
import gzip
import hashlib
import json
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import netrobust
from netrobust.exceptions import UsageError
from netrobust.io.writers import extensions
from netrobust.io.writers.atomic import begin_transaction
from netrobust.io.writers.graphs import GRAPH_WRITERS, write_network
from netrobust.io.writers.tables import TABLE_WRITERS
from tests import factories
from tests.cli.commands import run_command
from tests.conftest import FLOCKS

SPECIAL_IDENTIFIERS = [
    "007",
    "7",
    "NA1",
    "0110E5",
    "=1+1",
    "'=x",
    "@a",
    "-b",
    'a,"b"',
    "\u00c9mile",
    "<b>x</b>",
]


@pytest.mark.parametrize("extension", ["csv", "tsv", "csv.gz", "parquet"])
def test_identifiers_and_weights_round_trip(tmp_path, extension):
    names = SPECIAL_IDENTIFIERS
    data = factories.build_sightings([names[:5], names[5:], names[2:7], names[:3], names[7:]])
    network = netrobust.build_network(data).table
    netrobust.write_table(network, path := tmp_path / f"network.{extension}")
    actual = netrobust.build_network(path).table
    assert actual.drop(columns="together").equals(network.drop(columns="together"))

    netrobust.write_table(netrobust.bootstrap(data, replicates=30, seed=1).table, path)
    robustness = netrobust.rcom(path).detail
    assert list(robustness.observed.individuals) == sorted(SPECIAL_IDENTIFIERS)
    assert robustness.table.equals(netrobust.rcom(data, replicates=30, seed=1).table)


def test_formulas_are_escaped_but_signed_numbers_are_not(tmp_path):
    table = pd.DataFrame({"=a": ["=1+1", "-2.5", "+cmd", None], "b": [-1.5, 0.1, None, 1 / 3]})
    netrobust.write_table(table, path := tmp_path / "t.csv.gz")
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    assert lines == ["'=a,b", "'=1+1,-1.5", "-2.5,0.1", "'+cmd,", ",0.3333333333333333"]


def test_json_writes_missing_values_as_null(tmp_path):
    netrobust.write_table(pd.DataFrame({"id": ["007"], "q": [float("nan")]}), tmp_path / "t.json")
    assert json.loads((tmp_path / "t.json").read_text()) == [{"id": "007", "q": None}]


def test_parquet_metadata_reproduces_the_result(tmp_path):
    data = netrobust.simulate_flocks(fidelity=0.7, seed=1).table
    result = netrobust.rcom(data, index="hwi", replicates=77, block="date")
    netrobust.write_table(result.table, path := tmp_path / "t.parquet", None, result.provenance)
    metadata = json.loads(pq.read_schema(path).metadata[b"netrobust"])
    actual = netrobust.rcom(data, seed=metadata["seed"], **metadata["settings"])
    assert actual.table.equals(pd.read_parquet(path))
    assert (metadata["version"], metadata["digest"]) == (
        netrobust.__version__,
        actual.provenance.digest,
    )


def test_digest_is_the_sha256_of_the_input():
    assert (
        netrobust.tidy(FLOCKS).provenance.digest == hashlib.sha256(FLOCKS.read_bytes()).hexdigest()
    )


def test_failed_write_preserves_the_existing_file(tmp_path):
    def generate_batches():
        yield pd.DataFrame({"a": [1]})
        raise RuntimeError

    (path := tmp_path / "t.csv").write_text("existing")
    with pytest.raises(RuntimeError):
        netrobust.write_table(generate_batches(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["existing"]


def test_listed_formats_match_the_registries():
    assert tuple(TABLE_WRITERS) == extensions.TABLE_FORMATS
    assert tuple(GRAPH_WRITERS) == extensions.GRAPH_EXTENSIONS
    paths = [Path(f"t.{extension}") for extension in extensions.TABLE_EXTENSIONS]
    assert {extensions.get_table_format(path, None) for path in paths} == set(TABLE_WRITERS)


def test_unknown_format_is_rejected_before_writing(tmp_path):
    with pytest.raises(UsageError, match="format must be one of csv, tsv, json, parquet"):
        netrobust.write_table(pd.DataFrame({"a": [1]}), tmp_path / "t", "xlsx")
    assert not list(tmp_path.iterdir())


def write_text(table, path):
    netrobust.write_table(table, path)
    return path.read_text()


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pd.to_datetime(["2020-10-01", None]), "2020-10-01"),
        (pd.to_datetime(["2020-10-01 08:30:00", None]), "2020-10-01 08:30:00"),
        (pd.to_datetime(["2020-10-01 08:30:00", None], utc=True), "2020-10-01 08:30:00Z"),
        (pd.Categorical(pd.to_datetime(["2020-10-01", None])), "2020-10-01"),
        ([datetime.date(2020, 10, 1), None], "2020-10-01"),
        ([datetime.time(8, 30), None], "08:30:00"),
        (pd.PeriodIndex(["2020-10", None], freq="M"), "2020-10"),
        (pd.to_timedelta(["90min", None]), "0 days 01:30:00"),
        ([Path("a"), None], "a"),
    ],
)
def test_dates_and_other_objects_are_written_as_text(tmp_path, values, expected):
    table = pd.DataFrame({"n": [1, 2], "x": values})
    assert write_text(table, tmp_path / "t.csv") == f"n,x\n1,{expected}\n2,\n"
    assert [row["x"] for row in json.loads(write_text(table, tmp_path / "t.json"))] == [
        expected,
        None,
    ]


def test_matrix_keeps_its_row_names(tmp_path):
    options = {"replicates": 20, "seed": 1}
    run_command("rcom", options | {"source": FLOCKS, "comembership_out": tmp_path / "cli.csv"})
    matrix = netrobust.rcom(FLOCKS, **options).detail.matrix
    assert write_text(matrix, tmp_path / "api.csv") == (tmp_path / "cli.csv").read_text()


def test_index_is_written_unless_it_is_row_numbers_or_a_column(tmp_path):
    table, path = pd.DataFrame({"id": ["a", "b"], "n": [1, 2]}), tmp_path / "t.csv"
    for variant in (table, table.set_index("id"), table.set_index("id", drop=False)):
        assert write_text(variant.iloc[[1, 0]], path) == "id,n\nb,2\na,1\n"
    assert write_text(table.groupby("id")["n"].sum(), path) == "id,n\na,1\nb,2\n"


@pytest.mark.parametrize(
    ("table", "name", "expected"),
    [
        (pd.DataFrame({"members": [["a", "b"]]}), "t.csv", "several values"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "t.json", "two columns"),
        ([pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]})], "t.csv", "Every batch"),
        ([], "t.parquet", "at least one"),
        (7, "t.csv", "must be a DataFrame"),
    ],
)
def test_table_that_the_format_cannot_hold_is_refused(tmp_path, table, name, expected):
    with pytest.raises(netrobust.InputError, match=expected):
        netrobust.write_table(table, tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("extension", extensions.GRAPH_EXTENSIONS)
def test_names_in_any_script_round_trip_through_a_graph_file(tmp_path, extension):
    names = ["a\x7fb", "c\x85d", "e\x9ff", "\u9ce5", "\U00020000", "g\ufdd0h", "&amp;", "&#65;"]
    network = netrobust.build_network(factories.build_sightings([names, names[:2]])).detail
    write_network(network, path := tmp_path / f"n.{extension}")
    assert list(netrobust.build_network(path).detail.individuals) == sorted(names)


def test_python_writers_refuse_an_input(tmp_path):
    (path := tmp_path / "field").write_bytes(FLOCKS.read_bytes())
    (link := tmp_path / "link").symlink_to(path)
    result = netrobust.detect(path)
    for write_output in (
        lambda: netrobust.write_table(result.table.head(), link),
        lambda: netrobust.write_table(result.detail.table, path, provenance=result.provenance),
        lambda: netrobust.plot(result, path),
        lambda: netrobust.write_report(path, link),
        lambda: netrobust.write_report(FLOCKS, path, netrobust.Reading(attributes=link)),
    ):
        with pytest.raises(netrobust.InputError, match="is an input"):
            write_output()
    assert path.read_bytes() == FLOCKS.read_bytes()


def test_failed_rename_restores_the_other_outputs(tmp_path):
    old, new, blocked = (tmp_path / name for name in ("old.csv", "new.csv", "blocked.csv"))
    old.write_text("existing")
    with pytest.raises(IsADirectoryError) as error, begin_transaction():
        for path in (old, new, blocked):
            netrobust.write_table(pd.DataFrame({"a": [1]}), path)
        blocked.mkdir()
    assert error.value.filename == str(blocked)
    assert (old.read_text(), set(tmp_path.iterdir())) == ("existing", {old, blocked})


def test_error_of_the_computation_is_not_attributed_to_the_output(tmp_path):
    def generate_batches():
        yield pd.DataFrame({"a": [1]})
        raise BrokenPipeError(errno.EPIPE, "a worker has gone")

    with begin_transaction(), pytest.raises(OSError, match="worker") as error:
        netrobust.write_table(generate_batches(), tmp_path / "t.csv")
    assert (error.type, error.value.filename) == (BrokenPipeError, None)
    assert not list(tmp_path.iterdir())  # although the transaction itself succeeded
