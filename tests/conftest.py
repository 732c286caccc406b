import gc
import os
import sys
from functools import cache
from typing import NamedTuple

os.environ["OMP_NUM_THREADS"] = "1"  # tiny models are faster so, and sums come out the same in every process
os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX2"  # so that "auto" is fp32 on every processor

import pytest
import torch
from accelerate.state import AcceleratorState

from reflectnet.cli.app import main
from tests.builders import (
    save_checker,
    save_encoder,
    save_ranker,
    tiny_settings,
    untrained_model,
    with_shipped_settings,
)

# A test that takes `gpu` or `device` gets the machine's GPU. The rest compare exact figures, so it is hidden from them.
HAS_GPU, _VISIBLE = torch.cuda.is_available(), os.environ.get("CUDA_VISIBLE_DEVICES")
if HAS_GPU:
    torch.cuda.init()  # while it can still be seen
    torch.cuda.device_count()  # which torch remembers
    torch.cuda.is_available = lambda: False


@pytest.fixture(scope="session", autouse=True)
def hidden_gpu():
    """From the processes that tests start. Done at import, it would hide the GPU from pytest's own workers too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDA_VISIBLE_DEVICES", "")
        yield


def pytest_collection_finish():
    """A run collects garbage three times. Going through the imported modules would be a third of its time."""
    gc.freeze()


class Result(NamedTuple):
    out: str
    error: str | None
    """The one line that a failed command ends with."""


def call(*arguments):
    """Run a command in this process. Returns its error line, if it has one."""
    AcceleratorState._reset_state(reset_partial_state=True)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stop:
        patch.setattr(sys, "argv", ["reflectnet", *map(str, arguments)])
        main()
    assert "\n" not in str(stop.value.code)
    return stop.value.code or None


@pytest.fixture
def gpu(monkeypatch):
    if not HAS_GPU:
        pytest.skip("there is no GPU")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")  # for the processes that the test starts
    if _VISIBLE is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", _VISIBLE)
    return torch.device("cuda")


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    """Each in turn is the one that a command takes by default."""
    return request.getfixturevalue("gpu") if request.param == "gpu" else torch.device("cpu")


@pytest.fixture
def command(capsys):
    def run(*arguments, fails=False):
        error = call(*arguments)
        assert (error is not None) == fails, error
        return Result(capsys.readouterr().out, error)

    return run


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    return cache(lambda architecture: save_encoder(tmp_path_factory.mktemp(architecture), architecture))


@pytest.fixture(scope="session")
def encoder(encoders):
    return encoders("roberta")


@pytest.fixture(scope="session")
def ranker(tmp_path_factory):
    return save_ranker(tmp_path_factory.mktemp("ranker"))


@pytest.fixture(scope="session")
def checker(tmp_path_factory):
    return save_checker(tmp_path_factory.mktemp("checker"))


@pytest.fixture(scope="session")
def like_shipped(encoder, ranker, checker):
    """Builds an untrained model that takes the path that the package's own does."""
    companions = {"embedder": ranker, "ranker": ranker, "judge": checker}
    return lambda: with_shipped_settings(untrained_model(encoder, length=128), companions)


@pytest.fixture(scope="session")
def tiny_model(like_shipped, tmp_path_factory):
    """The folder of such a model. Tests must not change it."""
    folder = tmp_path_factory.mktemp("tiny") / "model"
    like_shipped().save(folder)
    return folder


@pytest.fixture(scope="session")
def finished_run(encoder, tmp_path_factory):
    """A run long enough for the tiny model to learn the sample by heart. Tests must not change it."""
    output = tmp_path_factory.mktemp("finished") / "run"
    settings = tiny_settings(
        encoder,
        output,
        data__holdout=0,
        windows__length=160,
        mrc__epochs=60,
        mrc__learning_rate=5e-3,
        mrc__head_learning_rate=5e-3,
        runtime__dev_questions=0,
    )
    assert call("train", *settings) is None
    return output
