import random
import shutil
from statistics import correlation, median

import pytest
import torch
from msgspec.structs import replace

from reflectnet import Reader, UserError, calibrate, teach
from reflectnet.config import SPEEDS
from reflectnet.datasets import read_examples
from reflectnet.documents.annotation import AnswerType
from reflectnet.models.model import Model
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring.calibration import Calibration, Calibrator, Guarantee
from reflectnet.training.teaching import trials
from reflectnet.training.teaching.lessons import read
from reflectnet.training.teaching.variant import Variant
from tests.builders import CPU, read_lines, untrained_model, write_lines
from tests.conftest import call

WORDS = "river bridge steel storm trains wind deck arch side cars long over".split()  # noqa: SIM905
SURE = Calibrator(True, 1.0, 2.5, guarantee=Guarantee(0.9, 0.1, 0.0), spread=(0.92,) * 50)
"""Of an untrained model, whose logits are about 0, it makes one that gives every answer."""
SHY = replace(SURE, intercept=0.7, spread=(0.67,) * 50)
"""And this, one that gives none at a precision of 0.8."""


@pytest.fixture
def save(encoder, like_shipped, tmp_path):
    def saved(kind="shipped", calibrator=SURE):
        model = like_shipped() if kind == "shipped" else untrained_model(encoder, rank=2 * (kind == "adapters"))
        model.calibrations = dict.fromkeys(SPEEDS, Calibration(long=calibrator, short=calibrator, given=calibrator))
        model.save(tmp_path / "model", standalone=True)
        return tmp_path / "model"

    return saved


def write_labels(folder, count, name="labels", answers=("1932",), paragraphs=1, suffix="txt"):
    """Each question has a file of its own, with 1932 among random words."""
    rng, lines = random.Random(name), []
    for number in range(count):
        words = [rng.choices(WORDS, k=9) for _ in range(paragraphs)]
        words[0].insert(rng.randrange(9), "1932")
        (folder / f"{name}{number}.{suffix}").write_text("\n\n".join(map(" ".join, words)))
        lines.append({"question": "when was it opened", "file": f"{name}{number}.{suffix}", "answers": list(answers)})
    return write_lines(folder / f"{name}.jsonl", lines)


def ask(model, labels, speed=None, **options):
    pairs = [(line["question"], labels.parent / line["file"]) for line in read_lines(labels)]
    return Reader.from_pretrained(model, speed=speed).ask_each(pairs, **options)


def row(out, step):
    """Given, right, wrong and silent, in the last table that has the step."""
    return [int(cell) for cell in [line for line in out.splitlines() if line.startswith(step)][-1].split()[1:5]]


def weights(model, stage):
    return (model / f"{stage}.safetensors").read_bytes()


def relabel(labels, answers):
    """Make these the right answers. Each is the type and the parts, or None if the question is to have none."""
    lines = [line | {"answers": []} for line in read_lines(labels)]
    for line, answer in zip(lines, answers, strict=True):
        if answer:
            kind, parts = answer
            line |= {"evidence": parts[0]} if kind == "long_only" else {"answers": [parts]}
    return write_lines(labels, lines)


def predicted(model, labels, *options):
    output = labels.with_suffix(".replies")
    assert call("predict", labels, "--model", model, "--output", output, *options) is None
    return [(reply["type"], reply["best_guess"]) for reply in read_lines(output)]


@pytest.mark.parametrize("kind", ["paper", "adapters", "shipped"])
def test_remembered_states_give_the_answers_and_confidences_of_ask(save, tmp_path, kind):
    model, labels = save(kind), write_labels(tmp_path, 4, paragraphs=12)
    predictor = Predictor(Model.from_pretrained(model), CPU, 8, frozen=True)
    lessons = list(read(predictor, read_examples([labels]), predictor.speed))
    variant = Variant.as_it_is(predictor)
    predictor.model.reflection.encoder = None  # it is not run again
    marks = variant.marks(variant.answers(lessons), 0.8)
    expected = [answer.confidence for answer in ask(model, labels, always_answer=True)]
    assert [mark.confidence for mark in marks] == pytest.approx(expected, abs=1e-5)


def test_a_few_labels_move_the_threshold_and_nothing_else(command, save, tmp_path):
    model, labels, new = save(calibrator=SHY), write_labels(tmp_path, 30), write_labels(tmp_path, 5, "new")
    relabel(labels, predicted(model, labels))
    before = {file.name: file.read_bytes() for file in model.glob("*.*")}
    out = command("teach", labels, "--model", model, "--output", tmp_path / "taught").out
    assert (row(out, "before"), row(out, "threshold")) == ([0, 0, 0, 30], [30, 30, 0, 0])
    assert "by file" in out and "Kept the new threshold" in out and "From 200" in out

    for old, taught in zip(ask(model, new), ask(tmp_path / "taught", new), strict=True):
        assert taught and not old and taught.calibrated and taught.text == old.best_guess.text
    taught = Model.from_pretrained(tmp_path / "taught")
    assert taught.calibration("balanced").given.guarantee == SURE.guarantee  # it is on the logit
    assert taught.calibration("balanced").given.slope == SURE.slope and taught.calibration("fast").given == SHY
    assert weights(tmp_path / "taught", "reflection") == weights(model, "reflection")
    assert before == {file.name: file.read_bytes() for file in model.glob("*.*")}


def test_from_python_teach_and_calibrate_print_nothing_and_return_what_they_did(save, tmp_path, capfd):
    model, labels = save(calibrator=SHY), write_labels(tmp_path, 30)
    guesses = ask(model, labels, always_answer=True)
    middle = median(guess.confidence for guess in guesses)
    answers = predicted(model, labels)
    relabel(
        labels, [answer if guess.confidence > middle else None for guess, answer in zip(guesses, answers, strict=True)]
    )
    write_lines(labels, [*read_lines(labels), read_lines(labels)[0] | {"id": "a copy"}])
    capfd.readouterr()
    taught = teach(labels, tmp_path / "taught", model=model)
    calibrated = calibrate([str(labels)], tmp_path / "calibrated", model=model, speed="balanced")
    assert capfd.readouterr() == ("", "")
    assert (taught.questions, taught.figures["before"].silent) == (30, 30) and taught.kept in taught.figures
    assert (calibrated.questions, calibrated.guarantees) == (30, {"balanced": SURE.guarantee})
    for result in (taught, calibrated):
        assert "1 questions repeat another with the same document, and count once" in result.notices
        assert Reader.from_pretrained(result.output)
    with pytest.raises(UserError, match="speed is 'quick'"):
        teach(labels, tmp_path / "other", model=model, speed="quick")


def test_an_overconfident_model_is_not_silenced_and_the_user_is_told_what_to_do(command, save, tmp_path):
    model, labels = save(), write_labels(tmp_path, 30)
    relabel(labels, [answer if number % 2 else None for number, answer in enumerate(predicted(model, labels))])
    out = command("teach", labels, "--model", model, "--output", tmp_path / "taught").out
    assert row(out, "before") == [30, 15, 15, 0] and row(out, "threshold")[1] < 15
    assert "Could not improve" in out and "only 0.50" in out and "calibrate" in out and "--precision" in out
    assert all(ask(tmp_path / "taught", labels))


def test_the_models_are_compared_at_the_precision_asked_for(save, tmp_path):
    model, labels = save(calibrator=replace(SHY, intercept=-1.0, spread=(0.27,) * 50)), write_labels(tmp_path, 40)
    relabel(labels, [answer if number % 4 else None for number, answer in enumerate(predicted(model, labels))])

    def taught(precision):
        return teach(labels, tmp_path / str(precision), model=model, precision=precision).summary

    assert "Could not improve" in taught(0.8)
    assert "ask it with --precision 0.5" in taught(0.5)
    assert all(ask(tmp_path / "0.5", labels, precision=0.5)) and not any(ask(model, labels, precision=0.5))
    with pytest.raises(UserError, match="between 0 and 1"):
        taught(80)


def test_labels_that_bear_the_model_out_leave_it_as_it_was(command, save, tmp_path):
    model = save(calibrator=replace(SURE, intercept=0.0))
    labels = write_labels(tmp_path, 40)
    relabel(labels, [answer if number % 2 else None for number, answer in enumerate(predicted(model, labels))])
    assert "answers as before" in command("teach", labels, "--model", model, "--output", tmp_path / "taught").out
    for file in model.glob("*.*"):
        assert (tmp_path / "taught" / file.name).read_bytes() == file.read_bytes()


def test_more_labels_teach_the_scorer_which_answers_to_trust(command, save, tmp_path, monkeypatch):
    monkeypatch.setitem(trials.LABELS, "scorer", 60)
    model, labels, new = save("adapters", SHY), write_labels(tmp_path, 60), write_labels(tmp_path, 20, "new")
    old = [answer.confidence for answer in ask(model, labels)]  # the surer half is wrong, which no threshold can mend
    relabel(labels, [a if c < median(old) else None for a, c in zip(predicted(model, labels), old, strict=True)])
    assert "Kept the new scorer" in command("teach", labels, "--model", model, "--output", tmp_path / "taught").out
    assert correlation(*([a.confidence for a in ask(each, new)] for each in (model, tmp_path / "taught"))) < -0.3


def test_a_taught_scorer_chooses_anew_and_drops_the_claims_on_the_old(command, save, tmp_path, monkeypatch):
    monkeypatch.setitem(trials.LABELS, "scorer", 30)
    model, labels, new = save(), write_labels(tmp_path, 30, suffix="md"), write_labels(tmp_path, 10, "new", suffix="md")
    sections = {}
    for line in read_lines(labels) + read_lines(new):
        file = tmp_path / line["file"]
        sections[file.name] = [file.read_text(), f"It was opened by {file.stem}, when the weather was fine"]
        file.write_text("# One\n\n{}\n\n# Two\n\n{}\n".format(*sections[file.name]))

    def choices(folder):
        return [int("opened" in answer.passage) for answer in ask(folder, new, always_answer=True)]

    old_choices = choices(model)
    wanted = min((0, 1), key=old_choices.count)
    relabel(labels, [("long_only", [sections[line["file"]][wanted]]) for line in read_lines(labels)])
    out = command("teach", labels, "--model", model, "--output", tmp_path / "taught").out
    assert "Kept the new scorer" in out and "guarantees are dropped" in out
    assert choices(tmp_path / "taught").count(wanted) >= 9 > old_choices.count(wanted)
    assert weights(tmp_path / "taught", "mrc") == weights(model, "mrc")
    taught = Model.from_pretrained(tmp_path / "taught")
    parts = {(speed, part): taught.calibration(speed)[part] for speed in SPEEDS for part in ("long", "short", "given")}
    assert [name for name, each in parts.items() if each.fitted] == [("balanced", "given")]
    assert not any(each.guarantee for each in parts.values())


def test_a_taught_scorer_leaves_the_other_speeds_answering(command, save, tmp_path, monkeypatch):
    monkeypatch.setitem(trials.LABELS, "scorer", 40)
    model, labels, taught = save(), write_labels(tmp_path, 40), tmp_path / "taught"
    lines = read_lines(labels)
    for line in lines[10:]:  # most now have no answer, which drags every logit down
        (tmp_path / line["file"]).write_text(f"{line['file']} is closed.")
        line |= {"question": "who built it for Initech", "answers": []}
    assert (
        "Kept the new scorer" in command("teach", write_lines(labels, lines), "--model", model, "--output", taught).out
    )
    assert list(map(bool, ask(taught, labels))) == [True] * 10 + [False] * 30
    for speed in ("fast", "exhaustive"):
        assert all(ask(taught, labels, speed)[:10])


def test_a_copy_holds_the_companions_only_if_its_model_does(command, like_shipped, tmp_path):
    labels = write_labels(tmp_path, 20)
    for standalone in (True, False):
        model, taught = tmp_path / f"model-{standalone}", tmp_path / f"taught-{standalone}"
        like_shipped().save(model, standalone)
        command("teach", labels, "--model", model, "--output", taught)
        shutil.rmtree(model)
        assert [(taught / name).is_dir() for name in ("embedder", "ranker", "judge")] == [standalone] * 3
        assert all(ask(taught, labels, always_answer=True))


def test_lists_are_taught_whatever_parts_they_are_cut_into(command, like_shipped, tmp_path, monkeypatch):
    monkeypatch.setitem(trials.LABELS, "scorer", 30)
    model, labels = like_shipped(), write_labels(tmp_path, 30)
    model.mrc.type_head.bias.data[AnswerType.SINGLE_SPAN :] = torch.tensor(
        [0, 9, 0, 0]
    )  # it takes every answer for a list
    scorer = model.reflection.scorer
    # One hidden unit makes the scorer sure of any list.
    scorer.hidden.weight.data[0, scorer.state_size + scorer.feature_names.index("is_list")] = 50
    scorer.output.weight.data[:, 0] = 1
    model.save(tmp_path / "model")
    lines = read_lines(labels)
    for number, line in enumerate(lines[:10]):
        parts = random.Random(number).sample(WORDS, 12)
        (tmp_path / line["file"]).write_text(f"{', '.join(parts[:-1])} and {parts[-1]}")
        line["answers"] = [parts]
    guesses = predicted(tmp_path / "model", write_lines(labels, lines))
    assert sum(len(parts) > 1 for _, parts in guesses) >= 3
    out = command("teach", labels, "--model", tmp_path / "model", "--output", tmp_path / "first").out
    assert row(out, "before")[0] == sum(map(bool, ask(tmp_path / "model", labels)))

    relabel(labels, guesses)
    out = command("teach", labels, "--model", tmp_path / "model", "--output", tmp_path / "taught").out
    best_guess = next(line for line in out.splitlines() if line.startswith("before")).split()[6]
    assert best_guess == "100.0" and ask(tmp_path / "taught", labels, always_answer=True)[0]


def test_taught_questions_cannot_teach_or_calibrate_again_but_their_files_can(command, save, tmp_path):
    model, labels, taught = save(calibrator=SHY), write_labels(tmp_path, 20), tmp_path / "taught"
    relabel(labels, predicted(model, labels, "--speed", "fast"))
    command("teach", labels, "--model", model, "--output", taught, "--speed", "fast")
    assert Model.from_pretrained(taught).speed == "fast"
    assert "trained on this question (" in command("calibrate", labels, "--model", taught, fails=True).error
    assert "there are 0" in command("teach", labels, "--model", taught, "--output", tmp_path / "b", fails=True).error
    write_lines(labels, [line | {"question": "who built it"} for line in read_lines(labels)])
    assert "20 questions" in command("teach", labels, "--model", taught, "--output", tmp_path / "b").out


def test_files_with_nothing_to_read_teach_nothing(command, save, tmp_path, monkeypatch):
    monkeypatch.setitem(trials.LABELS, "scorer", 20)
    lines = [{"id": str(n), "question": f"who is {n}", "context": "", "answers": []} for n in range(20)]
    out = command("teach", write_lines(tmp_path / "a", lines), "--model", save(), "--output", tmp_path / "b").out
    assert row(out, "scorer") == [0, 0, 0, 20] and "answers as before" in out


def test_refusals_come_before_anything_is_written(command, save, tmp_path, monkeypatch):
    model, labels, output = save(), write_labels(tmp_path, 19), tmp_path / "taught"

    def refusal(model=model, output=output):
        return command("teach", labels, "--model", model, "--output", output, fails=True).error

    lines = read_lines(labels)
    write_lines(labels, [*lines, lines[0] | {"id": "a copy"}])
    assert "at least 20 labelled questions that are new to the model, and there are 19" in refusal()
    assert "already there" in refusal(output=model)
    write_lines(labels, [*lines, {"question": "who", "file": lines[0]["file"]}])
    assert "line 20" in refusal()
    first_stage = Model.from_pretrained(model)
    first_stage.reflection = None
    first_stage.save(tmp_path / "mrc")
    assert "only its first stage" in refusal(tmp_path / "mrc")
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert "one process" in refusal() and not output.exists()
