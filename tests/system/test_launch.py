"""`predict` and `calibrate` under `accelerate launch`."""

import msgspec
import pytest

from reflectnet.datasets import leaderboard
from reflectnet.models.model import Model
from tests.builders import SAMPLE_DEV, read_lines, write_lines
from tests.launching import launch


def test_two_processes_predict_seven_questions_as_one_does(command, finished_run, tmp_path):
    arguments = "predict", SAMPLE_DEV, "--limit", 7, "--model", finished_run / "model", "--device", "cpu", "--output"
    command(*arguments, tmp_path / "one.json")
    (output := tmp_path / "two.json").write_text("my notes")
    result = launch(2, "-m", "reflectnet", *arguments, output, "--force")
    assert result.returncode == 0, result.stderr
    one, two = leaderboard.read(tmp_path / "one.json"), leaderboard.read(output)
    assert len(two) == 7 and [each[:2] for each in two] == [each[:2] for each in one]
    assert [score for p in two for score in p[2:]] == pytest.approx([s for p in one for s in p[2:]], abs=1e-5)


def test_two_processes_calibrate_as_one_does(command, finished_run, tmp_path):
    items = [
        item | {"example_id": f"{item['example_id']}{n}", "question_text": f"{word} {item['question_text']}"}
        for item in read_lines(SAMPLE_DEV)
        for n, word in enumerate(["so", "and", "now"])
    ]
    data = write_lines(tmp_path / "own.jsonl", items[:-1])
    arguments = "calibrate", data, "--model", finished_run / "model", "--precision", 0.05, "--output"
    said = command(*arguments, tmp_path / "one").out
    result = launch(2, "-m", "reflectnet", *arguments, tmp_path / "two")
    assert result.returncode == 0, result.stderr
    assert result.stdout == said.replace(str(tmp_path / "one"), str(tmp_path / "two"))
    one, two = (Model.from_pretrained(tmp_path / name).calibration("balanced").long for name in ("one", "two"))
    assert msgspec.structs.astuple(two.guarantee) == pytest.approx(msgspec.structs.astuple(one.guarantee), abs=1e-4)


def test_a_bad_line_in_another_processs_share_is_named_once(tiny_model, tmp_path):
    items = read_lines(SAMPLE_DEV)[:4]
    del items[1]["document_text"]
    arguments = "predict", write_lines(tmp_path / "a.jsonl", items), "--model", tiny_model, "--output", tmp_path / "p"
    result = launch(2, "-m", "reflectnet", *arguments)
    assert result.returncode != 0 and result.stderr.count("line 2: the question has neither") == 1
