from functools import partial

import pytest

import netrobust
from netrobust.parallel.progress import use_progress_callback
from tests.conftest import FLOCKS


@pytest.mark.parametrize(
    "run_function",
    [
        partial(netrobust.effort, FLOCKS, sizes=2, subsamples=2),
        partial(netrobust.study_rcom, fidelity=[0.9], p_obs=[0.4], networks=3),
        pytest.param(
            partial(netrobust.study_types, nodes=20, networks=5), marks=pytest.mark.verify
        ),
    ],
    ids=lambda function: function.func.__name__,
)
def test_checkpoint_exists_during_a_run_and_is_deleted_on_success(run_function, tmp_path):
    paths = set()
    with use_progress_callback(lambda *_: paths.update(tmp_path.iterdir())):
        run_function(checkpoint=tmp_path / "run", seed=1, jobs=1)
    assert [path.suffix for path in paths] == [".checkpoint"]
    assert not list(tmp_path.iterdir())
