"""What a whole run hands to its loop and its trackers."""

import pytest
from accelerate import Accelerator

from reflectnet.datasets import history
from tests.builders import tiny_settings

pytestmark = pytest.mark.slow


def test_both_stages_are_judged_on_held_out_questions(command, encoder, tmp_path):
    changes = {"data__holdout": 0.3, "mrc__keep_best": 2, "reflection__keep_best": 2}
    command("train", *tiny_settings(encoder, tmp_path / "run", **changes))
    stages = history.read(tmp_path / "run")
    assert [sum("held_out_score" in row for row in stages[name]) for name in ("mrc", "reflection")] == [2, 2]


def test_weights_and_biases_continues_its_run_in_the_runs_folder(command, encoder, tmp_path, monkeypatch):
    given = []
    monkeypatch.setattr(Accelerator, "init_trackers", lambda _, project, config, options: given.append(options))
    command("train", *tiny_settings(encoder, tmp_path / "run", data__limit=20))
    assert given == [{"wandb": {"name": "run", "dir": str(tmp_path / "run"), "resume": "auto"}}]
