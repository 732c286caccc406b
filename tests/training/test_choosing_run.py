"""One small run with a ranker, a checker and several candidates."""

import json
import shutil
from unittest.mock import Mock

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import gelu

from reflectnet import Reader, UserError
from reflectnet.cli.ablate import ADDITIONS
from reflectnet.config import SPEEDS
from reflectnet.datasets import history, leaderboard
from reflectnet.models.model import Model
from reflectnet.training import checking, loop
from reflectnet.training.reflecting import ReflectionTask
from reflectnet.training.tasks import MrcTask
from tests.builders import SAMPLE_DEV, SAMPLE_TRAIN, read_lines, tiny_settings, write_lines
from tests.conftest import call

TEXT = "The ferry stopped in winter.\n\nThe bridge was opened in 1932."


@pytest.fixture(scope="module")
def run(encoder, ranker, checker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("choosing")
    changes = {"ranker": ranker, "reflection__candidates": 3, "checker__name": checker, "checker__epochs": 1}
    changes |= {"data__dev": write_lines(folder / "dev.jsonl", read_lines(SAMPLE_DEV)[:6]), "data__limit": 24}
    changes |= {"adapters__rank": 2, "windows__length": 128, "runtime__dev_questions": 0}
    changes |= {"reflection__exact_spans": "true"}
    assert call("train", *tiny_settings(encoder, folder / "run", **changes)) is None
    return folder / "run"


def test_each_stage_is_trained_and_only_its_own_weights_are_saved(run):
    assert history.read(run).keys() == {"mrc-checker", "mrc", "reflection"}
    tuned = load_file(run / "model/checker.safetensors")
    assert all("lora_" in name for name in tuned) and all(weight.any() for weight in tuned.values())
    assert not [path for path in (run / "model").iterdir() if path.is_dir()] and not list(run.glob("*checkpoint*"))


def test_the_saved_model_predicts_what_the_run_reported(run, command, tmp_path):
    command("predict", run.parent / "dev.jsonl", "--model", run / "model", "--output", tmp_path / "p.json")
    now, reported = (leaderboard.read(path) for path in (tmp_path / "p.json", run / "predictions.json"))
    assert len(now) == 6 and [each[:2] for each in now] == [each[:2] for each in reported]
    assert [score for p in now for score in p[2:]] == pytest.approx([s for p in reported for s in p[2:]], abs=1e-4)


def test_saved_to_stand_alone_it_answers_the_same_from_any_folder(run, tmp_path):
    Model.from_pretrained(run / "model").save(tmp_path / "first", standalone=True)
    moved = shutil.move(tmp_path / "first", tmp_path / "moved")
    manifest = json.loads((moved / "reflectnet.json").read_text())
    manifest["ranker"]["name"] = manifest["checker"]["source"]["name"] = str(tmp_path / "absent")
    (moved / "reflectnet.json").write_text(json.dumps(manifest))
    answers = [Reader.from_pretrained(each).ask("when", TEXT, top_k=3) for each in (run / "model", moved)]
    assert answers[0] == answers[1] and answers[0].confidence > 0


def test_stored_in_format_2_its_checker_still_reads_every_window_and_its_spans_stay_uncut(run, tmp_path):
    old = shutil.copytree(run / "model", tmp_path / "old")
    manifest = json.loads((old / "reflectnet.json").read_text()) | {"format_version": 2}
    del manifest["checker"]["every_window"], manifest["exact_spans"]
    (old / "reflectnet.json").write_text(json.dumps(manifest))
    then, now = Model.from_pretrained(old), Model.from_pretrained(run / "model")
    assert then.checker.every_window and now.exact_spans and not then.exact_spans
    now.exact_spans = False
    assert then.mrc_fingerprint() == now.mrc_fingerprint()


def as_in_format_3(tensors):
    """Without the columns of the evidence that it did not have."""
    kept = [at for at in range(-79, 0) if not (-26 <= at < -19 or at >= -3)]
    return {
        name: torch.cat([each[..., :-79], each[..., kept]], -1)
        if each.ndim and each.shape[-1] % 32 == 79 % 32
        else each
        for name, each in tensors.items()
    }


def test_stored_in_format_3_its_scorer_gives_the_logits_that_it_gave(run, tmp_path):
    old = shutil.copytree(run / "model", tmp_path / "old")
    stored = as_in_format_3(load_file(old / "reflection.safetensors"))
    save_file(stored, old / "reflection.safetensors")
    reflection, features = Model.from_pretrained(old).reflection, torch.randn(5, 79)
    reflection.without.add("encoder")
    known = (as_in_format_3({"": features})[""] - stored["feature_mean"]) / stored["feature_scale"]
    hidden = gelu(known @ stored["scorer.0.weight"][:, -69:].T + stored["scorer.0.bias"])
    logits = hidden @ stored["scorer.2.weight"].T + stored["scorer.2.bias"]
    torch.testing.assert_close(reflection(None, None, features), logits)


@pytest.fixture(scope="module")
def new_questions(tmp_path_factory):
    folder, labels = tmp_path_factory.mktemp("new"), []
    for number in range(12):
        (folder / f"{number}.md").write_text(f"Lake {number} froze in 19{number:02}.")
        labels += [
            {"question": each, "file": f"{number}.md", "answers": [f"19{number:02}"]} for each in ("when", "year")
        ]
    return write_lines(folder / "labels.jsonl", labels)


def scorer_settings(run, ranker, output, **changes):
    changes |= {"ranker": ranker, "reflection__candidates": 2, "mrc__epochs": 0, "adapters__rank": 2}
    return tiny_settings(run / "mrc", output, data__dev=run.parent / "dev.jsonl", runtime__dev_questions=0, **changes)


def test_a_run_that_format_3_left_in_the_middle_of_reflection_goes_on(
    run, ranker, new_questions, command, tmp_path, monkeypatch
):
    settings = scorer_settings(run, ranker, tmp_path / "run", data__train=new_questions, runtime__checkpoint_seconds=0)
    step = loop._step

    def after_one_step(*arguments):
        if arguments[-1] > 1:
            raise UserError("stopped")
        return step(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr("reflectnet.training.loop._step", after_one_step)
        assert command("train", *settings, fails=True).error == "stopped"
    checkpoint = tmp_path / "run/reflection-checkpoint.safetensors"
    stored = as_in_format_3(load_file(checkpoint))
    assert len(stored["model/feature_mean"]) == 69
    save_file(stored, checkpoint)
    command("train", *settings)
    scale = Model.from_pretrained(tmp_path / "run/model").reflection.feature_scale
    assert scale[:53].equal(stored["model/feature_scale"][:53]) and (scale[53:60] == 1).all()


def test_with_folds_each_new_question_is_calibrated_on_once_by_a_scorer_that_did_not_train_on_it(
    run, ranker, new_questions, command, tmp_path, monkeypatch
):
    trained, answered, calibrated, reflect = [], [], [], checking.reflect

    def task(predictor, reflection, train, questions, *rest):
        trained[:] = questions
        return ReflectionTask(predictor, reflection, train, questions, *rest)

    def reflecting(predictor, mined, questions, speed=None):
        if speed == "balanced":
            assert set(questions).isdisjoint(trained)
            answered.extend(questions)
        return reflect(predictor, mined, questions, speed=speed)

    monkeypatch.setattr("reflectnet.training.run.ReflectionTask", task)
    monkeypatch.setattr("reflectnet.training.run.refit", lambda old, answers: calibrated.append(answers) or old)
    monkeypatch.setattr(checking, "reflect", reflecting)
    known = write_lines(tmp_path / "known.jsonl", read_lines(SAMPLE_TRAIN)[:24])  # the reader trained on some
    changes = {"data__train": f"[{new_questions},{known}]", "data__holdout": 0, "reflection__folds": 3}
    command("train", *scorer_settings(run, ranker, tmp_path / "run", **changes))
    assert 24 <= len(answered) == len(set(answered)) < len(trained) == 48
    assert len(calibrated[SPEEDS.index("balanced")]) == len(answered) and not list(tmp_path.glob("run/*checkpoint*"))


def test_folds_of_reflection_are_refused_where_the_reader_trains_on_the_same_questions(command, encoder, tmp_path):
    error = command("train", *tiny_settings(encoder, tmp_path / "run", reflection__folds=2), fails=True).error
    assert "reflection.folds needs mrc.epochs=0" in error


def test_a_checker_of_rank_0_is_not_tuned_and_is_saved_by_name_alone(command, encoder, ranker, checker, tmp_path):
    dev = write_lines(tmp_path / "dev.jsonl", read_lines(SAMPLE_DEV)[:2])
    changes = {"ranker": ranker, "reflection__candidates": 2, "data__dev": dev, "data__limit": 24}
    changes |= {"checker__name": checker, "checker__rank": 0, "checker__every_window": False}
    command("train", *tiny_settings(encoder, tmp_path / "run", **changes))
    assert history.read(tmp_path / "run").keys() == {"mrc", "reflection"}
    assert not load_file(tmp_path / "run/model/checker.safetensors")
    loaded = Model.from_pretrained(tmp_path / "run/model").checker
    assert (loaded.rank, loaded.every_window) == (0, False)


@pytest.mark.parametrize("dtype", ["bf16", "int8"])
@pytest.mark.usefixtures("any_cpu")
def test_it_answers_in_fewer_bits(run, dtype):
    assert Reader.from_pretrained(run / "model", dtype=dtype).ask("when", TEXT, always_answer=True)


def test_its_ablation_adds_one_part_at_a_time(run, command):
    table = command("ablate", run).out
    assert [line.split()[0] for line in table.splitlines()[1:]] == [*ADDITIONS, "full"]
    stored = [json.loads((run / "ablations" / name / "model/reflectnet.json").read_text()) for name in ADDITIONS]
    left_out = [set(each["reflection"]["without"]) for each in stored[1:]]
    assert [len(each) for each in left_out] == [5, 4, 3, 2, 1] and all(map(set.issuperset, left_out, left_out[1:]))


def test_a_checker_without_a_ranker_or_candidates_is_refused(command, encoder, checker, tmp_path):
    error = command("train", *tiny_settings(encoder, tmp_path / "run", checker__name=checker), fails=True).error
    assert "checker.name needs a ranker" in error


def test_a_run_in_folds_on_files_that_stops_after_its_checker_goes_on_to_the_same_model(
    command, encoder, ranker, checker, tmp_path, monkeypatch
):
    monkeypatch.setattr("reflectnet.models.checker._MAX_REPLY", 3)  # an untrained T5 never stops by itself
    labels = []
    for number in range(6):
        (tmp_path / f"{number}.md").write_text(f"# Bridge {number}\n\nIt is red and blue.\n\n- Opened in 193{number}.")
        asked = {"when": [f"193{number}"], "which colours": [["red", "blue"]], "is it red": ["yes"], "who": []}
        labels += [{"question": text, "file": f"{number}.md", "answers": own} for text, own in asked.items()]
    path = write_lines(tmp_path / "labels.jsonl", labels)
    changes = {"ranker": ranker, "reflection__candidates": 2, "checker__name": checker, "checker__epochs": 1}
    changes |= {"data__train": path, "data__dev": path, "data__holdout": 0, "mrc__folds": 2, "adapters__rank": 2}
    command("train", *tiny_settings(encoder, tmp_path / "whole", **changes))
    stopped = tiny_settings(encoder, tmp_path / "stopped", **changes)
    with monkeypatch.context() as patch:
        patch.setattr(MrcTask, "losses", Mock(side_effect=UserError("stopped")))
        assert command("train", *stopped, fails=True).error == "stopped"
    command("train", *stopped)
    for stage in ("checker", "mrc", "reflection"):
        assert len({(tmp_path / n / f"model/{stage}.safetensors").read_bytes() for n in ("whole", "stopped")}) == 1
    types = json.loads((tmp_path / "whole/types.json").read_text())
    assert [types[kind]["questions"] for kind in ("single_span", "multi_span", "yes", "no")] == [6, 6, 6, 0]
