"""kill -9 at random moments. A moment is a count of function calls, so that a failure can be repeated."""

import json
import multiprocessing
import random
import signal
import socket
import sys
from multiprocessing.connection import wait

import pytest
import torch
from safetensors.torch import load_file

from tests.builders import tiny_settings
from tests.training.victim import STAGES, train_until


@pytest.fixture
def context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.training.victim"])
    return context


@pytest.mark.parametrize("rank", [0, 2])
def test_ten_kills_spread_over_all_stages_change_nothing(context, encoder, tmp_path, rank):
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
    assert last["mrc"] == last["mined chunks"] == 0 < calls["mined chunks"]  # finished work was not done again


def launch(context, count, settings, folder, victim=None, stage=None, moment=None):
    """As a launcher does, start the processes and kill the rest when one fails. Returns their exit codes."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}
    shared |= dict.fromkeys(["WORLD_SIZE", "LOCAL_WORLD_SIZE"], str(count))
    shared |= {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}
    processes = []
    for rank in range(count):
        environment = shared | dict.fromkeys(["RANK", "LOCAL_RANK"], str(rank)) if count > 1 else {}
        fate = (stage, moment) if rank == victim else (None, None)
        arguments = settings, *fate, folder / f"calls{rank}.json", environment
        processes.append(context.Process(target=train_until, args=arguments))
        processes[-1].start()
    wait([process.sentinel for process in processes], timeout=600)
    for process in processes:
        process.join(120 if victim is None else 1)
        process.kill()
        process.join()
    return [process.exitcode for process in processes]


@pytest.mark.parametrize("is_beyond_paper", [False, True])
def test_adapters_under_two_processes_train_as_under_one_and_survive_a_kill_of_either(
    context, encoder, tmp_path, is_beyond_paper
):
    def attempt(name, count, *fate):
        changes = {"adapters__rank": 2, "data__limit": 36, "data__holdout": 0, "runtime__checkpoint_seconds": 0}
        changes |= {"mrc__batch_size": 7, "reflection__batch_size": 7, "runtime__micro_batch": 2}
        changes |= {"reflection__rivals": is_beyond_paper, "reflection__warm_start": is_beyond_paper}
        return launch(context, count, tiny_settings(encoder, tmp_path / name / "run", **changes), tmp_path, *fate)

    assert attempt("one", 1) == [0]
    assert attempt("two", 2) == [0, 0]
    calls = json.loads((tmp_path / "calls1.json").read_text())
    for victim, stage in enumerate(["mrc", "reflection"]):
        assert attempt("killed", 2, victim, stage, calls[stage] // 2)[victim] == -signal.SIGKILL
        assert (tmp_path / f"killed/run/{stage}-checkpoint.safetensors").exists()
    assert attempt("killed", 2) == [0, 0]

    for stage in ("mrc", "reflection"):
        one, two, killed = (
            load_file(tmp_path / n / f"run/model/{stage}.safetensors") for n in ("one", "two", "killed")
        )
        assert any(weight.any() for name, weight in two.items() if "lora_B" in name)
        # A warm start's line search enlarges the features' rounding.
        torch.testing.assert_close(two, one, atol=5e-4 if is_beyond_paper else 2e-5, rtol=0)
        torch.testing.assert_close(killed, two, atol=0, rtol=0)
    assert (tmp_path / "killed/run/predictions.json").read_bytes() == (
        tmp_path / "two/run/predictions.json"
    ).read_bytes()
