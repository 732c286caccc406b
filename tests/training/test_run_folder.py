"""Which folders a run may write to, and which data a finished one stands for."""

import json
import shutil

import pytest

from reflectnet.methods import caching
from reflectnet.training import run_folder
from tests.builders import SAMPLE_DEV, SAMPLE_TRAIN, read_lines, tiny_settings, write_lines

pytestmark = pytest.mark.slow


@pytest.fixture
def train(command, encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("reflectnet.training.run.write_report", lambda *_: None)  # slow to draw, and tested apart
    data = {f"data__{n}": shutil.copy(path, tmp_path / n) for n, path in (("train", SAMPLE_TRAIN), ("dev", SAMPLE_DEV))}

    def run(fails=False, **changes):
        return command(
            "train", *tiny_settings(encoder, tmp_path / "run", **data, data__limit=30, **changes), fails=fails
        )

    return run


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("split", ["train", "dev"])
def test_a_finished_run_whose_data_has_changed_is_refused(train, tmp_path, split):
    table, before, original = train().out, contents(tmp_path / "run"), (tmp_path / split).read_bytes()
    write_lines(tmp_path / split, read_lines(tmp_path / split)[:20])
    assert f"the content of data.{split} has changed" in train(fails=True).error
    (tmp_path / split).write_bytes(original)
    assert train().out == table
    (tmp_path / split).unlink()
    assert train().out == table and contents(tmp_path / "run") == before


@pytest.mark.parametrize("place", [0, -2])
def test_a_large_file_is_known_by_its_ends(train, tmp_path, monkeypatch, place):
    monkeypatch.setattr(run_folder, "_WHOLE_BYTES", 1000)
    monkeypatch.setattr(run_folder, "_END_BYTES", 100)
    train()
    content = bytearray((tmp_path / "train").read_bytes())
    content[place] ^= 1
    (tmp_path / "train").write_bytes(content)
    assert "has changed" in train(fails=True).error


def test_a_stopped_run_goes_on_from_the_same_questions_saved_anew_and_mines_nothing_again(train, tmp_path, monkeypatch):
    train(runtime__mining_chunk=8)
    (tmp_path / "run/metrics.json").unlink()
    shutil.rmtree(tmp_path / "run/model")
    (tmp_path / "train").write_bytes((tmp_path / "train").read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setattr(caching, "_write", lambda *_: pytest.fail("mined again"))
    table = train(runtime__mining_chunk=5, runtime__read_batch=3, runtime__precision="bf16").out
    assert train().out == table


def test_data_that_an_upgrade_reads_differently_stops_a_training_but_not_an_ablation(train, command, tmp_path):
    train()
    inputs = tmp_path / "run/inputs.json"
    inputs.write_text(json.dumps(json.loads(inputs.read_text()) | {"data.dev": "0" * 64}))
    assert "heuristic" in command("ablate", tmp_path / "run", "--only", "heuristic").out
    (tmp_path / "run/metrics.json").unlink()
    assert "data.dev reads differently" in train(fails=True).error


@pytest.mark.parametrize("inputs", [{}, {"mine": "x"}, {"data.train": "a.json", "data.dev": "b.json"}, [1]])
def test_somebody_elses_inputs_file_makes_no_run(train, tmp_path, inputs):
    (folder := tmp_path / "run").mkdir()
    (folder / "inputs.json").write_text(json.dumps(inputs))
    (folder / "report.html").write_text("mine")
    before = contents(folder)
    assert "holds no run" in train(fails=True).error
    assert contents(folder) == before


def test_a_file_is_no_run(train, tmp_path):
    (tmp_path / "run").write_text("mine")
    assert "run is a file" in train(fails=True).error
