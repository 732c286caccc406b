import gzip
import json
import os
import shutil
from collections import Counter

import pytest

from reflectnet import Reader
from reflectnet.datasets import kaggle, leaderboard, read_gold, replies, texts
from reflectnet.documents.annotation import AnswerType
from reflectnet.retrieval import collection
from reflectnet.scoring.nq import long_is_right, short_is_right
from tests.builders import SAMPLE_DEV, SAMPLE_TRAIN, SHARED, needs_shared, read_lines, write_lines
from tests.official import assert_equal_figures, official_scores


@pytest.fixture
def predict(command, finished_run, tmp_path):
    def run(source, *options, name="p.json", model=finished_run / "model"):
        assert command("predict", source, "--model", model, "--output", tmp_path / name, *options).out == ""
        return tmp_path / name

    return run


def test_a_tiny_model_learns_each_of_the_six_types_and_they_survive_export(predict):
    gold, right = read_gold([SAMPLE_TRAIN]), Counter()
    for name, answer, score, _ in leaderboard.read(predict(SAMPLE_TRAIN, "--score", "heuristic")):
        [label] = gold[name]
        if label.type == AnswerType.NO_ANSWER:
            right[label.type] += score < 0
        elif score > 0 and answer.type == label.type and long_is_right([label], answer):
            right[label.type] += not label.has_short or short_is_right([label], answer)
    totals = Counter(labels[0].type for labels in gold.values())
    assert all(right[kind] >= 0.7 * totals[kind] for kind in AnswerType), (right, totals)
    rows = kaggle.read(predict(SAMPLE_TRAIN, "--score", "heuristic", name="s.csv"))
    assert {row.answer.type for row in rows} == set(AnswerType)


def test_predict_needs_no_annotations_and_agrees_with_the_run(predict, finished_run, tmp_path):
    bare = [{key: value for key, value in item.items() if key != "annotations"} for item in read_lines(SAMPLE_DEV)]
    ours = leaderboard.read(predict(write_lines(tmp_path / "bare.jsonl", bare)))
    for a, b in zip(ours, leaderboard.read(finished_run / "predictions.json"), strict=True):
        assert a[:2] == b[:2]
        assert a[2:] == pytest.approx(b[2:], abs=1e-5)


def test_kaggle_export_uses_the_models_thresholds(predict, finished_run, tmp_path):
    scored = leaderboard.read(predict(SAMPLE_DEV))
    threshold = sorted(prediction.long_score for prediction in scored)[10]
    folder = shutil.copytree(finished_run / "model", tmp_path / "model")
    manifest = json.loads((folder / "reflectnet.json").read_text())
    manifest["calibrations"]["balanced"]["long"]["threshold"] = threshold
    (folder / "reflectnet.json").write_text(json.dumps(manifest))
    rows = kaggle.read(predict(SAMPLE_DEV, name="s.csv", model=folder))
    assert [row.answer.has_long for row in rows] == [prediction.long_score >= threshold for prediction in scored]


def test_a_bad_last_line_is_refused_before_the_model_is_loaded_and_the_old_output_stays(command, tmp_path):
    (source := tmp_path / "a.jsonl").write_text(SAMPLE_DEV.read_text() + "{oops}\n")
    (output := tmp_path / "p.json").write_text(old := '{"predictions": []}')
    result = command("predict", source, "--model", tmp_path / "absent", "--output", output, fails=True)
    assert result.error.startswith(f"{source}, line 25: ")
    assert output.read_text() == old


def test_the_output_may_not_be_an_input(command, tmp_path):
    source = shutil.copy(SAMPLE_DEV, tmp_path)
    assert "is also an input" in command("predict", source, "--output", source, fails=True).error


def test_only_an_earlier_prediction_file_is_replaced_without_force(predict, command, finished_run, tmp_path):
    model = shutil.copytree(finished_run / "model", tmp_path / "model")
    before = (weights := model / "mrc.safetensors").read_bytes()
    error = command("predict", SAMPLE_DEV, "--model", model, "--output", weights, "--force", fails=True).error
    assert "is also an input" in error and weights.read_bytes() == before
    (notes := tmp_path / "p.json").write_text("my notes")
    error = command("predict", SAMPLE_DEV, "--model", model, "--output", notes, fails=True).error
    assert "is not an earlier prediction file" in error and notes.read_text() == "my notes"
    predict(SAMPLE_DEV, "--limit", 1, "--force").chmod(0o600)
    for format in ("files", "squad", "drop", "nq", "nq"):
        output = predict(SAMPLE_DEV, "--limit", 2, "--format", format)
    assert (len(leaderboard.read(output)), output.stat().st_mode & 0o777) == (2, 0o600)


def test_a_device_that_is_not_there_is_named(predict, command, tmp_path):
    assert predict(SAMPLE_DEV, "--limit", 1, "--device", "cpu").exists()
    error = command("predict", SAMPLE_DEV, "--output", tmp_path / "q", "--device", "cuda:99", fails=True).error
    assert "Cannot use the device 'cuda:99'" in error


def test_no_fault_in_a_label_stops_predict(predict, tmp_path):
    beyond = [{"long_answer": {"start_token": 5, "end_token": 10**6}, "short_answers": "none"}]
    source = write_lines(tmp_path / "nq.jsonl", [read_lines(SAMPLE_DEV)[0] | {"annotations": beyond}])
    assert len(leaderboard.read(predict(source))) == 1
    source = write_lines(tmp_path / "a", [{"id": "q1", "question": "when", "context": "In May.", "answers": [[[1]]]}])
    assert [name for name, _ in texts.read(predict(source))] == ["q1"]


@pytest.fixture
def labels(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "a.md").write_text("# Bridge\n\nThe **bridge** was opened in 1932.")
    (folder / "b.txt").write_text("The tunnel was dug by Ann Lee.")
    asked = [("when was the bridge opened", "notes/a.md"), ("who dug the tunnel", "notes"), ("when", "notes")]
    records = [{"id": n, "question": text, "file": name, "answers": ["1932"]} for n, (text, name) in enumerate(asked)]
    return write_lines(tmp_path / "labels.jsonl", records)


@pytest.mark.parametrize("options", [[], ["--always-answer"]])
def test_questions_on_files_and_folders_are_answered_as_ask_does(predict, command, finished_run, labels, options):
    output, reader = predict(labels, *options), Reader.from_pretrained(finished_run / "model")
    for reply, asked in zip(replies.read(output), read_lines(labels), strict=True):
        answer = reader.ask(asked["question"], labels.parent / asked["file"], always_answer=bool(options))
        best = answer.best_guess or answer
        assert (reply.given, ", ".join(reply.answer)) == (bool(answer), answer.text)
        assert (", ".join(reply.best_guess), reply.type, reply.file) == (best.text, best.type, best.source)
        assert reply.closest == [passage.text for passage in answer.closest] != []
        assert reply.confidence == pytest.approx(best.confidence, abs=1e-5)
    assert json.loads(command("evaluate", labels, "--predictions", output, "--json").out)["all"]["questions"] == 3


@pytest.mark.parametrize("speed", ["balanced", "exhaustive"])
def test_a_large_folder_is_selected_from_as_ask_does_it(predict, finished_run, labels, monkeypatch, speed):
    monkeypatch.setattr(collection, "SMALL", 5)
    write_lines(labels, [{"id": word, "question": word, "file": "notes"} for word in ("tunnel", "bridge", "zebra")])
    found = replies.read(predict(labels, "--always-answer", "--speed", speed))
    reader = Reader.from_pretrained(finished_run / "model", speed=speed)
    answers = reader.ask([reply.id for reply in found], labels.parent / "notes", always_answer=True)
    assert [(", ".join(reply.answer), reply.file) for reply in found] == [(a.text, a.source) for a in answers]
    if speed == "balanced":
        assert [reply.file[-5:] for reply in found[:2]] == ["b.txt", "/a.md"]


@pytest.mark.parametrize(
    "answers", [None, 7, [], ["not in the file"], [[[1]]], {"text": None}, [{"text": "1932", "answer_start": 9999}]]
)
def test_no_fault_in_the_label_of_a_question_on_a_file_stops_predict(predict, labels, answers):
    write_lines(labels, [record | {"answers": answers} for record in read_lines(labels)])
    assert [reply.id for reply in replies.read(predict(labels))] == ["0", "1", "2"]


def test_a_file_whose_name_is_not_utf_8_is_named_in_its_reply(predict, labels):
    (labels.parent / "notes/a.md").unlink()
    (labels.parent / "notes/b.txt").rename(labels.parent / os.fsdecode(b"notes/caf\xe9.txt"))
    [reply] = replies.read(predict(write_lines(labels, read_lines(labels)[1:2])))
    assert "notes/caf" in reply.file


def test_a_question_on_a_file_without_text_gets_silence(predict, labels):
    (labels.parent / "notes/a.md").write_text("\n")
    first, *rest = replies.read(predict(labels, "--always-answer"))
    assert (first.given, first.best_guess) == (False, []) and all(reply.given for reply in rest)


def test_spans_are_not_written_for_questions_on_files_unless_asked_for(command, labels, tmp_path):
    assert "is Kaggle's file" in command("predict", labels, "--output", tmp_path / "p.csv", fails=True).error
    assert (
        "is on a folder" in command("predict", labels, "--output", tmp_path / "p", "--format", "nq", fails=True).error
    )


@pytest.mark.parametrize("format", ["files", "squad", "drop", "nq"])
def test_a_data_sets_format_gets_a_span_where_ask_gives_the_passage(predict, tiny_model, labels, format):
    text = "The tunnel was dug by Ann Lee, " + "and then by many others, " * 15 + "to drain the mine."
    (labels.parent / "notes/b.txt").write_text(text)
    write_lines(labels, [{"id": 1, "question": "why was the tunnel dug", "file": "notes/b.txt"}])
    output = predict(labels, "--always-answer", "--format", format, model=tiny_model)
    if format == "nq":
        assert leaderboard.read(output)[0].answer.short
    else:
        [reply] = replies.read(output)
        assert reply.answer and (reply.answer == [text]) == (format == "files")


def test_control_characters_in_a_file_do_not_reach_the_terminal(command, tmp_path):
    source = write_lines(tmp_path / "a", [read_lines(SAMPLE_DEV)[0] | {"example_id": "\x1b[2J\n"}] * 2)
    assert r"the id \x1b[2J\n is repeated" in command("predict", source, "--output", tmp_path / "p", fails=True).error


@needs_shared
def test_every_layout_gets_the_same_predictions_and_the_official_scorer_accepts_them(predict, command):
    pages = SHARED / "nq-pages"
    original = predict(gold := pages / "original-dev.jsonl.gz", name="original.json")
    assert predict(pages / "hub-layout-dev.parquet").read_bytes() == original.read_bytes()
    with_bytes, without = leaderboard.read(original), leaderboard.read(predict(pages / "simplified-dev.jsonl.gz"))
    records = map(json.loads, gzip.decompress(gold.read_bytes()).splitlines())
    for a, b, source in zip(with_bytes, without, records, strict=True):
        spans, plain = [a.answer.long, *a.answer.short], [b.answer.long, *b.answer.short]
        assert (a.id, a[2:], a.answer.yes_no) == (b.id, b[2:], b.answer.yes_no)
        assert [span[:2] for span in spans] == [span[:2] for span in plain]
        keys = "start_token", "end_token", "start_byte", "end_byte"
        assert a.answer.long in [
            tuple(candidate[key] for key in keys) for candidate in source["long_answer_candidates"]
        ]
    ours = json.loads(command("evaluate", gold, "--predictions", original, "--json").out)
    assert_equal_figures(ours, official_scores(gold, original))
