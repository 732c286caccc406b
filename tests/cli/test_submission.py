import gzip
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from packaging.version import Version

from reflectnet.cli import submission
from reflectnet.datasets import leaderboard, read_examples
from reflectnet.models.model import Companion
from reflectnet.models.pretrained import Source
from reflectnet.reading.predictor import Predictor
from tests.builders import CPU, SAMPLE_DEV, predict, untrained_model, with_shipped_settings


@pytest.mark.slow
@pytest.mark.parametrize("is_like_shipped", [False, True])
def test_the_script_predicts_offline_from_the_folder_alone(
    encoder, ranker, checker, tmp_path, command, is_like_shipped
):
    base = shutil.copytree(encoder, tmp_path / "base")
    model = untrained_model(base, rank=2)
    if is_like_shipped:
        companions = {"embedder": ranker, "ranker": ranker, "judge": checker}
        with_shipped_settings(
            model, {name: shutil.copytree(folder, base / name) for name, folder in companions.items()}
        )
    model.save(tmp_path / "model")
    expected = list(predict(Predictor(model, CPU, 16), read_examples([SAMPLE_DEV])))
    command("submission", "--model", tmp_path / "model", "--output", tmp_path / "build")
    dockerfile = (tmp_path / "build/Dockerfile").read_text()
    assert dockerfile.startswith("FROM --platform=linux/amd64 ") and "COPY nq_model /nq_model" in dockerfile
    pinned = dict(line.split("==") for line in (tmp_path / "build/requirements.txt").read_text().split())
    assert pinned["peft"] == version("peft")
    assert Version(pinned["torch"]) < Version("2.11")  # later default builds have no kernels for a V100
    moved = (tmp_path / "build/nq_model").rename(tmp_path / "moved here")
    shutil.rmtree(base)
    shutil.rmtree(tmp_path / "model")
    lines = SAMPLE_DEV.read_bytes().splitlines(keepends=True)
    for number, part in enumerate([lines[:9], lines[9:]]):
        (tmp_path / f"nq-test-0{number}.jsonl.gz").write_bytes(gzip.compress(b"".join(part)))

    environment = os.environ | {
        "HF_HOME": str(tmp_path / "empty"),
        "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
    }
    arguments = [moved / "submission.sh", tmp_path / "nq-test-??.jsonl.gz", tmp_path / "out.json"]
    result = subprocess.run(arguments, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0 and "Device: CPU" in result.stderr, result.stderr
    assert leaderboard.read(tmp_path / "out.json") == expected


def test_a_companion_that_was_never_needed_is_fetched_first(like_shipped, checker, tmp_path, command, monkeypatch):
    model = like_shipped()
    model.companions["judge"] = Companion(Source("example/judge"))
    model.save(tmp_path / "model")
    cache = {}
    monkeypatch.setattr("reflectnet.models.model.cached_folder", cache.get)
    monkeypatch.setattr(submission, "cached_folder", cache.get)
    monkeypatch.setattr(submission, "load_companion", lambda source, *_: cache.update({source: checker}))
    command("submission", "--model", tmp_path / "model", "--output", tmp_path / "build")
    assert (tmp_path / "build/nq_model/model/judge/config.json").read_text() == (checker / "config.json").read_text()


def test_what_a_killed_attempt_left_is_cleared_away(finished_run, tmp_path, command):
    (tmp_path / ".build.0123abcd.draft/nq_model").mkdir(parents=True)
    command("submission", "--model", finished_run / "model", "--output", tmp_path / "build")
    assert [path.name for path in tmp_path.iterdir()] == ["build"]


def test_a_folder_with_something_in_it_is_not_replaced(tmp_path, command):
    (tmp_path / "notes.txt").touch()
    assert "is already there" in command("submission", "--output", tmp_path, fails=True).error
