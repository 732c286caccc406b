import json

import pytest

from reflectnet.datasets import replies
from reflectnet.datasets.replies import Reply
from tests.builders import SAMPLE_DEV, write_lines

ANSWERS = {"a": ["1932"], "b": ["Ann Lee"], "c": ["red"], "d": ["yes"], "e": [], "f": []}
REPLIES = [
    Reply("a", True, ["in 1932"], ["in 1932"], "single_span", 0.9),
    Reply("b", False, [], ["Ann Lee"], "single_span", 0.4),
    Reply("c", True, ["blue"], ["blue"], "single_span", 0.7),
    Reply("d", True, ["yes"], ["yes"], "yes", 0.8),
    Reply("e", True, ["Tom"], ["Tom"], "single_span", 0.6),
    Reply("f", False, [], ["Tom"], "single_span", 0.2),
]


@pytest.fixture
def labels(tmp_path):
    records = [{"id": name, "question": "what", "file": "absent.pdf", "answers": own} for name, own in ANSWERS.items()]
    return write_lines(tmp_path / "labels.jsonl", records)


@pytest.fixture
def predictions(tmp_path):
    replies.write(path := tmp_path / "replies.jsonl", REPLIES)
    return path


def test_evaluate_reports_by_kind_without_the_documents(command, labels, predictions):
    result = json.loads(command("evaluate", labels, "--predictions", predictions, "--json", "--intervals").out)
    counts = ("questions", "given", "right", "wrong", "silent", "precision", "recall", "best_guess")
    assert {kind: [result[kind][name] for name in counts] for kind in ("all", "span", "yes-no", "none")} == {
        "all": [6, 4, 2, 2, 2, 0.5, 0.5, 0.75],
        "span": [3, 2, 1, 1, 1, 0.5, 1 / 3, 2 / 3],
        "yes-no": [1, 1, 1, 0, 0, 1, 1, 1],
        "none": [2, 1, 0, 1, 1, 0, None, None],
    }
    assert result["all"]["calibration_error"] == pytest.approx((0.1 + 0.6 + 0.7 + 0.2 + 0.6 + 0.2) / 6)
    assert result["intervals"]["yes-no"]["precision"] == pytest.approx([1, 0.2065, 1], abs=1e-4)
    table = command("evaluate", labels, "--predictions", predictions).out.splitlines()
    rows = [" ".join(row.split()) for row in table]
    assert rows[0] == "questions precision rightly answered in short in reach false answers"
    assert [row for row in rows if row.startswith("none")] == ["none 2 0.0 - - - 50.0", "none 1 0 1 1 - 40.0"]


def test_a_passage_is_right_but_not_in_short_and_three_closest_passages_are_in_reach(
    command, labels, predictions, tmp_path
):
    passage = ["After six years of work, the bridge was opened in 1932."]
    changed = [
        Reply("a", True, passage, passage, "long_only", 0.9),
        Reply("b", False, [], [], "no_answer", closest=["Tom painted it.", "Ann Lee built it."]),
        Reply("c", False, [], [], "no_answer", closest=["One.", "Two.", "Three.", "It is red."]),
    ]
    replies.write(path := tmp_path / "changed.jsonl", changed + REPLIES[3:])
    arguments = "evaluate", labels, "--predictions", path, "--against", predictions
    result = json.loads(command(*arguments, "--json").out)
    shares = ("recall", "in_short", "in_reach", "false_answers")
    assert [result["all"][name] for name in shares] == [0.5, 0.25, 0.75, 0.5]
    assert [result["intervals"]["all"][name][0] for name in shares] == [0.5, 0.25, 0.75, 0.5]
    assert [result["difference"]["all"][name][0] for name in shares] == [0, -0.25, 0.25, 0]
    assert command(*arguments).out.count("in reach") == 3


def test_a_prediction_file_without_types_or_closest_passages_is_read_as_spans(command, labels, tmp_path):
    answers = ANSWERS | {"b": ["Ann Lee", "Tom"]}
    rows = [{"id": name, "given": bool(parts), "answer": parts, "best_guess": parts} for name, parts in answers.items()]
    path = write_lines(tmp_path / "older.jsonl", rows)
    result = json.loads(command("evaluate", labels, "--predictions", path, "--json").out)["all"]
    assert result["recall"] == result["in_short"] == result["in_reach"] == 0.75


def test_another_systems_texts_are_scored_and_compared(command, labels, predictions, tmp_path):
    (other := tmp_path / "other\x1b.json").write_text(json.dumps(ANSWERS))
    result = json.loads(command("evaluate", labels, "--predictions", other, "--against", predictions, "--json").out)
    assert (result["all"]["recall"], result["all"]["calibration_error"]) == (1, None)
    assert result["difference"]["all"]["recall"][0] == 0.5
    assert "other\\x1b.json" in command("evaluate", labels, "--predictions", predictions, "--against", other).out


def test_predictions_may_be_a_list_of_objects(command, tmp_path):
    gold = write_lines(tmp_path / "a", [{"id": 1, "question": "when", "context": "In May.", "answers": ["May"]}])
    (path := tmp_path / "p.json").write_text(json.dumps([{"id": 1, "prediction_text": "May"}], indent=1))
    assert json.loads(command("evaluate", gold, "--predictions", path, "--json").out)["exact_match"] == 1


def test_what_cannot_be_scored_is_named(command, labels, predictions, tmp_path):
    def error(gold, path, *options):
        return command("evaluate", gold, "--predictions", path, *options, fails=True).error

    assert "NQ and DROP have rules" in error(SAMPLE_DEV, predictions)
    assert "with --predictions" in command("evaluate", labels, fails=True).error
    assert "holds spans" in error(labels, write_lines(tmp_path / "p.json", [{"predictions": []}]))
    unlabelled = write_lines(tmp_path / "a", [{"id": "a", "question": "what", "file": "a.md"}])
    assert "line 1: the question a has no answers" in error(unlabelled, predictions)
    replies.write(predictions, REPLIES[1:])
    assert "no prediction for the id a" in error(labels, predictions)
