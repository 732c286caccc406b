"""One small run with a ranker, a checker and several candidates."""

import json
import shutil
from unittest.mock import Mock

import pytest
from safetensors.torch import load_file, save_file

from reflectnet import Reader, UserError
from reflectnet.config import SPEEDS
from reflectnet.datasets import history, leaderboard
from reflectnet.methods.ranked.packed.ablations import ADDITIONS
from reflectnet.methods.ranked.packed.settings import Settings
from reflectnet.models.model import Model
from reflectnet.training import checking
from reflectnet.training.reflecting import ReflectionTask
from reflectnet.training.tasks import MrcTask
from tests.builders import SAMPLE_DEV, SAMPLE_TRAIN, read_lines, tiny_settings, write_lines
from tests.conftest import call

pytestmark = pytest.mark.slow

TEXT = "The ferry stopped in winter.\n\nThe bridge was opened in 1932."


@pytest.fixture(scope="module")
def run(encoder, ranker, checker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("choosing")
    changes = {"ranker": ranker, "checker__name": checker, "reflection__candidates": 3, "checker__every_window": False}
    changes |= {"data__dev": write_lines(folder / "dev.jsonl", read_lines(SAMPLE_DEV)[:6]), "data__limit": 24}
    changes |= {"adapters__rank": 2, "windows__length": 128, "runtime__dev_questions": 0}
    changes |= {"reflection__exact_spans": "true"}
    assert call("train", *tiny_settings(encoder, folder / "run", **changes)) is None
    return folder / "run"


def test_each_stage_is_trained_and_only_its_own_weights_are_saved(run):
    assert history.read(run).keys() == {"mrc", "reflection"}
    assert {path.stem for path in run.glob("model/*.safetensors")} == {"mrc", "reflection", "seen"}
    model = Model.from_pretrained(run / "model")
    assert (model.method, Settings.of(model)) == ("ranked", Settings(3, True, 0, checks_every_window=False))
    assert not [path for path in (run / "model").iterdir() if path.is_dir()] and not list(run.glob("*checkpoint*"))


def test_the_saved_model_predicts_what_the_run_reported(run, command, tmp_path):
    command("predict", run.parent / "dev.jsonl", "--model", run / "model", "--output", tmp_path / "p.json")
    now, reported = (leaderboard.read(path) for path in (tmp_path / "p.json", run / "predictions.json"))
    assert len(now) == 6 and [each[:2] for each in now] == [each[:2] for each in reported]
    assert [score for p in now for score in p[2:]] == pytest.approx([s for p in reported for s in p[2:]], abs=1e-4)


def test_saved_to_stand_alone_it_answers_the_same_from_any_folder_and_names_none(run, tmp_path, tmp_path_factory):
    Model.from_pretrained(run / "model").save(tmp_path / "first", standalone=True)
    moved = shutil.move(tmp_path / "first", tmp_path / "moved")
    assert not [path for path in moved.rglob("*.json") if str(tmp_path_factory.getbasetemp()) in path.read_text()]
    answers = [Reader.from_pretrained(each).ask("when", TEXT, top_k=3) for each in (run / "model", moved)]
    assert answers[0] == answers[1] and answers[0].confidence > 0
    shutil.rmtree(moved / "ranker")
    with pytest.raises(UserError, match="damaged or incomplete: it has no ranker/"):
        Reader.from_pretrained(moved)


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


def test_a_checkpoint_that_an_earlier_version_left_is_refused_and_the_stage_can_start_again(
    run, ranker, new_questions, command, tmp_path, monkeypatch
):
    settings = scorer_settings(run, ranker, tmp_path / "run", data__train=new_questions)
    with monkeypatch.context() as patch:
        patch.setattr("reflectnet.training.run.refit", Mock(side_effect=UserError("stopped")))
        assert command("train", *settings, fails=True).error == "stopped"
    checkpoint = tmp_path / "run/reflection-checkpoint.safetensors"
    stored = {name.replace("scorer.hidden", "scorer.0"): value.clone() for name, value in load_file(checkpoint).items()}
    save_file(stored, checkpoint)
    assert "from another version of ReflectNet. Delete it" in command("train", *settings, fails=True).error
    checkpoint.unlink()
    command("train", *settings)


def test_with_folds_each_new_question_is_calibrated_on_once_by_a_scorer_that_did_not_train_on_it(
    run, ranker, new_questions, command, tmp_path, monkeypatch
):
    trained, answered, calibrated, reflect = [], [], [], checking.reflect

    def task(predictor, reflection, train, questions, *rest):
        trained[:] = questions
        return ReflectionTask(predictor, reflection, train, questions, *rest)

    def reflecting(predictor, mined, questions, effort=None):
        if effort and effort.speed == "balanced":
            assert set(questions).isdisjoint(trained)
            answered.extend(questions)
        return reflect(predictor, mined, questions, effort)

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


def test_it_answers_in_fewer_bits(run):
    assert Reader.from_pretrained(run / "model", dtype="bf16").ask("when", TEXT, always_answer=True)


def test_its_ablation_adds_one_part_at_a_time(run, command):
    table = command("ablate", run).out
    assert [line.split()[0] for line in table.splitlines()[1:]] == [*ADDITIONS, "full"]
    stored = [json.loads((run / "ablations" / name / "model/reflectnet.json").read_text()) for name in ADDITIONS]
    left_out = [set(each["reflection"]["without"]) for each in stored[1:]]
    assert [len(each) for each in left_out] == [5, 4, 3, 2, 1] and all(map(set.issuperset, left_out, left_out[1:]))


def test_a_checker_without_a_ranker_or_candidates_is_refused(command, encoder, checker, tmp_path):
    error = command("train", *tiny_settings(encoder, tmp_path / "run", checker__name=checker), fails=True).error
    assert "checker.name needs a ranker" in error


def test_a_run_in_folds_on_files_that_is_stopped_goes_on_to_the_same_model(
    command, encoder, ranker, checker, tmp_path, monkeypatch
):
    labels = []
    for number in range(6):
        (tmp_path / f"{number}.md").write_text(f"# Bridge {number}\n\nIt is red and blue.\n\n- Opened in 193{number}.")
        asked = {"when": [f"193{number}"], "which colours": [["red", "blue"]], "is it red": ["yes"], "who": []}
        labels += [{"question": text, "file": f"{number}.md", "answers": own} for text, own in asked.items()]
    path = write_lines(tmp_path / "labels.jsonl", labels)
    changes = {"ranker": ranker, "reflection__candidates": 2, "checker__name": checker}
    changes |= {"data__train": path, "data__dev": path, "data__holdout": 0, "mrc__folds": 2, "adapters__rank": 2}
    command("train", *tiny_settings(encoder, tmp_path / "whole", **changes))
    stopped = tiny_settings(encoder, tmp_path / "stopped", **changes)
    with monkeypatch.context() as patch:
        patch.setattr(MrcTask, "losses", Mock(side_effect=UserError("stopped")))
        assert command("train", *stopped, fails=True).error == "stopped"
    command("train", *stopped)
    for stage in ("mrc", "reflection"):
        assert len({(tmp_path / n / f"model/{stage}.safetensors").read_bytes() for n in ("whole", "stopped")}) == 1
    types = json.loads((tmp_path / "whole/types.json").read_text())
    assert [types[kind]["questions"] for kind in ("single_span", "multi_span", "yes", "no")] == [6, 6, 6, 0]
