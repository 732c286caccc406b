"""kill -9 at random moments. A moment is a count of function calls, so that a failure can be repeated."""

import json
import multiprocessing
import random
import signal

import pytest

from tests.builders import tiny_settings
from tests.training.victim import STAGES, train_until


@pytest.mark.parametrize("rank", [0, 2])
def test_ten_kills_spread_over_all_stages_change_nothing(encoder, tmp_path, rank):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.training.victim"])

    def attempt(name, stage=None, moment=None):
        changes = {"adapters__rank": rank, "dropout": 0.1, "mrc__epochs": 2, "reflection__epochs": 2, "data__limit": 48}
        changes |= {"runtime__checkpoint_seconds": 0, "runtime__mining_chunk": 8, "reflection__batch_size": 8}
        settings = tiny_settings(encoder, tmp_path / name / "run", **changes)
        process = context.Process(target=train_until, args=(settings, stage, moment, tmp_path / "calls.json"))
        process.start()
        process.join()
        return process.exitcode

    assert attempt("calm") == 0
    calls, rng = json.loads((tmp_path / "calls.json").read_text()), random.Random(rank)
    for stage in STAGES:
        for _ in range(2):
            assert attempt("killed", stage, rng.randrange(calls[stage] // 8, calls[stage] // 2)) == -signal.SIGKILL
    assert attempt("killed") == 0

    calm, killed = (
        {path.relative_to(run): path.read_bytes() for path in run.rglob("*.*") if path.name != "config.yaml"}
        for run in (tmp_path / "calm/run", tmp_path / "killed/run")
    )
    assert {"reflection.safetensors", "predictions.json", "mrc-history.jsonl"} <= {path.name for path in calm}
    assert calm.keys() == killed.keys()
    assert [path for path in calm if calm[path] != killed[path]] == []
    last = json.loads((tmp_path / "calls.json").read_text())
    assert last["mrc"] == 0 and last["mining"] < calls["mining"] / 4  # finished work was not done again
