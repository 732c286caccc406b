import json
import shutil

import pytest
from scipy.special import logit

from reflectnet import Reader
from reflectnet.config import SPEEDS
from reflectnet.datasets import leaderboard
from reflectnet.models.model import Model
from reflectnet.scoring import calibration
from reflectnet.scoring.calibration import Calibrator
from tests.builders import SAMPLE_DEV, SAMPLE_TRAIN, read_lines, write_lines
from tests.conftest import call


@pytest.fixture
def model(finished_run, tmp_path):
    return shutil.copytree(finished_run / "model", tmp_path / "model")


@pytest.fixture(scope="module")
def own(finished_run, tmp_path_factory):
    """New questions, labelled so that the model's most confident long answers are right and all else is wrong."""
    folder = tmp_path_factory.mktemp("own")
    items = [
        item | {"example_id": f"{item['example_id']}{n}", "question_text": f"{word} {item['question_text']}"}
        for item in read_lines(SAMPLE_DEV)
        for n, word in enumerate(["so", "and", "now", "but", "then"])
    ]
    path = write_lines(folder / "own.jsonl", items)
    assert call("predict", path, "--model", finished_run / "model", "--output", folder / "p.json") is None
    predictions = leaderboard.read(folder / "p.json")
    cut = sorted(prediction.long_score for prediction in predictions)[10]
    for item, (_, answer, score, _) in zip(items, predictions, strict=True):
        span = {"start_token": answer.long.start, "end_token": answer.long.end}
        item["annotations"] = [{"long_answer": span if score >= cut else {}}]
    return write_lines(path, items)


def test_a_guarantee_is_stored_and_predict_keeps_to_it(command, model, own, tmp_path):
    weights = (model / "reflection.safetensors").read_bytes()
    assert (
        "no guarantee"
        in command("predict", own, "--model", model, "--output", tmp_path / "p.json", "--guaranteed", fails=True).error
    )
    long, short, *_ = command("calibrate", own, "--model", model, "--precision", "0.8").out.splitlines()
    stored = Model.from_pretrained(model).calibration("balanced")
    assert stored.long.fitted and (stored.long.guarantee.precision, stored.long.guarantee.delta) == (
        0.8,
        0.1,
    )
    assert stored.short.guarantee is None and "cannot support" in short
    assert (model / "reflection.safetensors").read_bytes() == weights

    command("predict", own, "--model", model, "--output", tmp_path / "p.json", "--guaranteed")
    given = leaderboard.read(tmp_path / "p.json")
    assert [p.answer.has_long for p in given] == [p.long_score >= stored.long.guaranteed_threshold for p in given]
    assert f"answers {sum(p.answer.has_long for p in given) / len(given):.1%} of questions" in long
    assert not any(prediction.answer.has_short for prediction in given)


def test_a_refit_keeps_a_guarantee_and_says_so(command, model, own):
    command("calibrate", own, "--model", model, "--precision", "0.8", "--speed", "fast")
    before = Model.from_pretrained(model).calibration("fast").long
    assert "0.8 still stands" in command("calibrate", own, "--model", model, "--limit", 100, "--speed", "fast").out
    after = Model.from_pretrained(model).calibration("fast").long
    assert after.guarantee == before.guarantee and after.slope != before.slope


def test_a_target_out_of_reach_changes_nothing_and_says_what_it_would_take(command, model, own):
    before = (model / "reflectnet.json").read_bytes()
    error = command("calibrate", own, "--model", model, "--precision", "0.9", "--limit", "25", fails=True).error
    assert "Long answers: 25 questions cannot support a precision of 0.9; " in error and "unchanged" in error
    assert "The highest that they support is 0." in error
    assert (model / "reflectnet.json").read_bytes() == before


def test_a_copy_leaves_the_model_as_it_is(command, model, own, tmp_path):
    command("calibrate", own, "--model", model, "--output", tmp_path / "copy")
    assert Model.from_pretrained(tmp_path / "copy").calibration("balanced").long.fitted
    assert not Model.from_pretrained(model).calibration("balanced").long.fitted  # its run held nothing out
    assert "not changed in place" in command("calibrate", own, fails=True).error


def test_copies_of_one_question_are_no_further_evidence(command, model, own, tmp_path):
    item = next(item for item in read_lines(own) if item["annotations"][0]["long_answer"])
    path = write_lines(tmp_path / "copies", [item | {"example_id": n} for n in range(200)])
    assert "1 questions cannot" in command("calibrate", path, "--model", model, "--precision", "0.5", fails=True).error


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"example_id": 7, "document_url": "elsewhere"}, "trained on this question (7)"),
        ({"question_text": "something new"}, "trained on this question's page"),
    ],
)
def test_questions_that_the_model_trained_on_are_refused(command, model, tmp_path, change, message):
    path = write_lines(tmp_path / "a", [read_lines(SAMPLE_DEV)[0], read_lines(SAMPLE_TRAIN)[0] | change])
    assert command("calibrate", path, "--model", model, fails=True).error.startswith(
        f"{path}, line 2: the model {message}"
    )


def test_squad_files_are_accepted_and_a_percentage_is_not(command, model, tmp_path):
    qas = [
        {"id": str(n), "question": f"When {n}?", "answers": [{"text": "1932", "answer_start": 3}]} for n in range(60)
    ]
    (path := tmp_path / "a").write_text(json.dumps({"data": [{"paragraphs": [{"context": "In 1932.", "qas": qas}]}]}))
    assert "answers 100.0% of questions" in command("calibrate", path, "--model", model, "--precision", "0.9").out
    assert "between 0 and 1" in command("calibrate", path, "--model", model, "--precision", "90", fails=True).error


def test_each_speed_is_fitted_on_the_logits_that_ask_has_at_it(command, tiny_model, tmp_path, monkeypatch):
    for name, count in (("short", 2), ("long", 60)):
        (tmp_path / f"{name}.txt").write_text("\n\n".join(f"Lake {number} froze in 1932." for number in range(count)))
    lines = [{"question": "when", "file": f"{name}.txt", "answers": ["1932"]} for name in ("short", "long")]
    # A calibrator that shows which answers it was fitted on.
    monkeypatch.setattr(
        calibration, "fit", lambda logits, heuristic: Calibrator(True, 1, sum(max(o.score, -99) for o in logits))
    )
    command("calibrate", write_lines(tmp_path / "a.jsonl", lines), "--model", tiny_model, "--output", tmp_path / "new")
    fitted = Model.from_pretrained(tmp_path / "new").calibrations
    for speed in SPEEDS:
        answers = Reader.from_pretrained(tiny_model, speed=speed).ask_each(
            [(line["question"], tmp_path / line["file"]) for line in lines]
        )
        assert fitted[speed].given.intercept == pytest.approx(sum(logit(a.confidence) for a in answers), abs=1e-5)
