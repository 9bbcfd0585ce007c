"""A seed gives the recorded result. A change here needs an upgrade step in CHANGELOG.md."""

import io

import pandas as pd
import pytest

from tests.compatibility.record import RECORDED, load_commands, run_command


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.verify] * (n == "study-types")) for n in load_commands()],
)
def test_seeded_output_matches_the_recording(name):
    tables = run_command(name)
    assert set(tables) == {path.name for path in RECORDED.glob(f"{name}.*")}
    for file_name, text in tables.items():
        expected = pd.read_csv(RECORDED / file_name)  # a later version may add columns
        # BLAS and SIMD differ between processors in the last digits.
        pd.testing.assert_frame_equal(
            pd.read_csv(io.StringIO(text))[expected.columns], expected, rtol=1e-6
        )
