import errno
import json
import pickle
from collections import defaultdict
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from reflectnet import parse
from reflectnet.config import load_config
from reflectnet.datasets import leaderboard, read_gold
from reflectnet.methods import caching
from reflectnet.models.batch import collate
from reflectnet.models.model import Model
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring import calibration
from reflectnet.scoring.nq import long_is_right, short_is_right
from reflectnet.training import run as stages
from reflectnet.training.inputs import load_inputs
from reflectnet.training.run_folder import RunFolder
from tests.builders import (
    ARCHITECTURES,
    CPU,
    SAMPLE_DEV,
    SAMPLE_TRAIN,
    example,
    read_lines,
    tiny_settings,
    tokens_of,
    untrained_model,
    write_lines,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def train(command, encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(stages, "write_report", lambda *_: None)  # which is slow to draw, and is tested apart

    def run(name="run", fails=False, encoder=encoder, **changes):
        return command("train", *tiny_settings(encoder, tmp_path / name, **{"data__limit": 40} | changes), fails=fails)

    return run


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("[!.]*") if path.is_file()}


@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_architecture_trains_and_reports_what_evaluate_finds(
    train, command, encoders, tmp_path, architecture, rank
):
    out = train(encoder=encoders(architecture), adapters__rank=rank, runtime__gradient_checkpointing=True).out
    rows = [line.split()[:2] for line in out.splitlines()[1:]]
    assert rows == [[kind, score] for kind in ("long", "short") for score in ("heuristic", "reflection")]
    run = tmp_path / "run"
    scored = json.loads(command("evaluate", SAMPLE_DEV, "--predictions", run / "predictions.json", "--json").out)
    stored = json.loads((run / "metrics.json").read_text())["reflection"]
    assert (scored["long"], scored["short"]) == (stored["long"], stored["short"])
    assert not list(run.glob("*checkpoint*"))
    assert load_file(run / "model/reflection.safetensors")["answer_embedding.weight"].any()


def test_a_finished_run_is_shown_again_and_never_overwritten(train, tmp_path):
    table, before = train().out, snapshot(tmp_path / "run")
    assert train(runtime__micro_batch=2).out == table
    assert "mrc.learning_rate=0.0003, not 0.1" in train(mrc__learning_rate=0.1, fails=True).error
    assert snapshot(tmp_path / "run") == before


def test_a_folder_with_other_things_in_it_is_refused(train, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/config.yaml").write_text("mine: 1")
    assert "holds no run" in train(fails=True).error
    assert (tmp_path / "run/config.yaml").read_text() == "mine: 1"


def test_two_runs_cannot_write_to_one_folder(train, tmp_path):
    with FileLock(tmp_path / "run/.lock"):
        assert "Another run is writing" in train(fails=True).error


@pytest.mark.parametrize("split", ["train", "dev"])
def test_bad_data_is_refused_before_training_and_can_be_put_right(train, tmp_path, split):
    items = read_lines(SAMPLE_DEV)
    for item in items[11 : 13 if split == "train" else 12]:  # training may leave one out
        item["annotations"][0]["long_answer"] = {"start_token": 3, "end_token": 9120}
    path = write_lines(tmp_path / "bad.jsonl", items)
    error = train(fails=True, **{f"data__{split}": path}).error
    assert error.startswith(f"{path}, line 12: long_answer ends at token 9120, but the document has ")
    assert snapshot(tmp_path / "run") == {}
    train()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data__train": "absent-*.gz"}, "reflectnet download nq --split train"),
        ({"data__dev": ""}, "data.dev is not set"),
        ({"windows__length": 513}, "reads at most 512"),
        ({"adapters__rank": 2, "adapters__frozen_layers": 2}, "no layer to tune"),
        ({"mrc__epochs": 0}, "encoder must name one"),
        ({"data__holdout": 0.999}, "leaves no page to train on"),
        ({"encoder": Path(__file__).parent}, "Cannot load the encoder"),
    ],
)
def test_settings_that_cannot_work_are_refused(train, changes, message):
    assert message in train(fails=True, **changes).error


def test_a_loss_that_is_not_finite_stops_the_run_and_spares_the_checkpoint(train, tmp_path):
    error = train(fails=True, mrc__learning_rate=1e20, runtime__checkpoint_seconds=0).error
    assert "mrc, step 2: the loss or its gradient is not finite" in error
    assert all(t.isfinite().all() for t in load_file(tmp_path / "run/mrc-checkpoint.safetensors").values())


def test_a_full_disk_leaves_the_last_checkpoint_and_the_run_continues_from_it(train, tmp_path, monkeypatch):
    write, written = Path.write_bytes, []

    def fill_up(path, content):
        if "checkpoint" in path.name:
            written.append(content)
            if len(written) == 3:
                write(path, content[:1000])
                raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        assert "No space left" in train(fails=True, runtime__checkpoint_seconds=0, mrc__epochs=2).error
    assert [path.read_bytes() for path in (tmp_path / "run").glob("*checkpoint*")] == [written[1]]
    assert train(mrc__epochs=2).out == train("undisturbed", mrc__epochs=2).out


def test_data_that_changed_under_a_stopped_run_is_refused(train, tmp_path):
    path = write_lines(tmp_path / "train.jsonl", read_lines(SAMPLE_TRAIN))
    train(data__train=path)
    (tmp_path / "run/metrics.json").unlink()
    write_lines(path, read_lines(SAMPLE_TRAIN)[1:])
    assert "the content of data.train has changed" in train(data__train=path, fails=True).error


def test_reflection_is_trained_again_from_an_mrc_model_without_mining_again(train, tmp_path, monkeypatch):
    train()
    for name, rate in (("same", 1e-4), ("other", 1e-2)):
        with monkeypatch.context() as patch:
            patch.setattr(caching, "_write", lambda *_: pytest.fail("mined again"))
            train(name, encoder=tmp_path / "run/model", mrc__epochs=0, reflection__learning_rate=rate)
    first, same, other = (
        {stage: (tmp_path / name / f"model/{stage}.safetensors").read_bytes() for stage in ("mrc", "reflection")}
        for name in ("run", "same", "other")
    )
    assert first == same
    assert first["mrc"] == other["mrc"] and first["reflection"] != other["reflection"]


def test_accumulation_does_not_change_the_weights(train, tmp_path):
    train("whole")
    train("split", runtime__micro_batch=3)
    whole, split = (load_file(tmp_path / name / "model/mrc.safetensors") for name in ("whole", "split"))
    torch.testing.assert_close(whole, split, atol=1e-5, rtol=0)


def test_held_out_pages_are_not_trained_on_nor_taken_from_an_earlier_models_training(train, tmp_path, finished_run):
    train(data__limit=96)
    assert len(Model.from_pretrained(tmp_path / "run/model").seen) == 9 + 9 * 6  # pages of the 16, and their questions
    train("again", encoder=finished_run / "model", mrc__epochs=0, data__limit=96)  # which has seen them all
    assert not Model.from_pretrained(tmp_path / "again/model").calibration("balanced").long.fitted


def test_a_run_on_squad_files_is_a_start_for_one_on_nq(train, tmp_path):
    qas = [{"id": str(n), "question": "When?", "answers": [{"text": "1932", "answer_start": 3}]} for n in range(5)]
    path = write_lines(
        tmp_path / "squad.json", [{"data": [{"paragraphs": [{"context": "In 1932, yes.", "qas": qas}]}]}]
    )
    train("squad", data__train=path, data__dev=path, data__holdout=0)
    train(encoder=tmp_path / "squad/model", windows__length=96, mrc__learning_rate=0)
    squad, nq = (load_file(tmp_path / name / "model/mrc.safetensors") for name in ("squad", "run"))
    assert torch.equal(squad["span_head.weight"], nq["span_head.weight"])
    assert not torch.equal(squad["type_head.weight"], nq["type_head.weight"])


def test_both_stages_run_in_bf16_and_log_their_curves(train, tmp_path):
    train(runtime__precision="bf16", runtime__trackers="[tensorboard]", data__limit=20)
    events = EventAccumulator(str(tmp_path / "run/reflectnet")).Reload()
    for stage, head in (("mrc", "span"), ("reflection", "short")):
        names = "loss", f"{head}_loss", "gradient_norm", "windows_per_second", "dev_long_f1", "dev_short_recall_at_90"
        assert {f"{stage}/{name}" for name in names} <= set(events.Tags()["scalars"])
    assert events.Scalars("reflection/loss")[0].step > events.Scalars("mrc/loss")[-1].step
    assert read_lines(tmp_path / "run/mrc-history.jsonl")[-1]["loss"] == pytest.approx(
        events.Scalars("mrc/loss")[-1].value
    )


def test_out_of_fold_mining_reads_no_question_with_a_model_that_trained_on_its_page(train, tmp_path, monkeypatch):
    trained, mined, reflected = {}, {}, []

    def watch(owner, name, note):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *arguments: (note(*arguments), original(*arguments))[1])

    def pages(store, questions):
        return {store.column("origin")[index] for index in questions}

    def note_trained(run, predictor, questions, _):
        trained[predictor] = pages(run.inputs.train, questions)

    def note_mined(predictor, store, *_):
        mined.setdefault(predictor, set()).update(pages(store, range(len(store))))

    watch(stages.Run, "mrc_task", note_trained)
    watch(stages, "mine", note_mined)
    watch(stages, "ReflectionTask", lambda _, __, rows, *rest: reflected.append(rows))
    train(mrc__folds=2, data__limit=96)
    main, *folds = trained
    assert len(folds) == 2 and all(trained[predictor].isdisjoint(mined[predictor]) for predictor in trained)
    assert mined[folds[0]] == trained[folds[1]] and mined[folds[0]] | mined[folds[1]] == trained[main]
    [rows] = reflected
    for index in range(96):  # the joined rows belong to their questions
        tokens, [guess] = rows.store[index], rows[index]
        assert tokens.question.tobytes() in guess.window
        assert list(guess.answer.long[:2]) in tokens.document.bounds.tolist() + tokens.document.wholes.tolist()


@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize("folds", [0, 2])
def test_with_folds_reflection_starts_from_an_encoder_that_knows_no_answer(train, encoder, tmp_path, folds, rank):
    train(mrc__folds=folds, data__holdout=0, adapters__rank=rank, reflection__learning_rate=0)
    model, untuned = Model.from_pretrained(tmp_path / "run/model"), untrained_model(encoder)
    batch = collate([model.slicer.window(tokens_of(model.tokenizer, example("<P> a b c </P>")), 0)], 1, CPU)
    same = [torch.equal(model.reflection.encoder(batch), each.mrc.encoder(batch)) for each in (untuned, model)]
    assert same == [bool(folds), not folds]


def test_extra_data_is_never_held_out_and_never_brings_back_a_held_out_page(encoder, tmp_path):
    def split(**changes):
        recipe, *overrides = tiny_settings(encoder, tmp_path / "run", data__holdout=0.5, **changes)
        config = load_config(Path(recipe), overrides)
        inputs = load_inputs(config, RunFolder(config))
        return inputs.questions, inputs.held_out

    questions, held_out = split()
    own = read_lines(SAMPLE_TRAIN)[held_out[0]] | {"example_id": "again", "question_text": "what else"}
    extra = write_lines(tmp_path / "extra.jsonl", [*read_lines(SAMPLE_DEV), own])
    assert split(data__train=SAMPLE_DEV)[1]  # as train, some of them would be held out
    assert split(data__extra=f"[{extra}]") == ([*questions, *range(96, 120)], held_out)


def test_a_run_reports_its_best_guesses_by_the_type_of_the_gold_answer(finished_run):
    gold, expected = read_gold([SAMPLE_DEV]), defaultdict(lambda: {"questions": 0, "right": 0, "guessed": 0})
    for name, answer, *_ in leaderboard.read(finished_run / "predictions.json"):
        [label], is_right = gold[name], short_is_right if answer.has_short else long_is_right
        expected[answer.type.name.lower()]["guessed"] += 1
        expected[label.type.name.lower()]["questions"] += 1
        expected[label.type.name.lower()]["right"] += is_right([label], answer)
    del expected["no_answer"]
    assert json.loads((finished_run / "types.json").read_text()) == expected and len(expected) == 5


def test_calibration_is_fitted_on_held_out_questions_alone(train, monkeypatch):
    fitted = []
    monkeypatch.setattr(
        calibration, "fit", lambda logits, heuristic: fitted.append(len(logits)) or calibration.Calibrator()
    )
    train(data__limit=96)
    assert set(fitted) == {7 * 6}  # the questions of 7 pages; train has 54 more, and dev 24


def test_prepare_checks_and_tokenises_without_starting_a_run(command, encoder, tmp_path):
    command("prepare", *tiny_settings(encoder, tmp_path / "run"))
    assert len(list(tmp_path.glob("cache/tokens/*.arrow"))) == 2
    assert not (tmp_path / "run").exists()


def test_numbered_passages_are_read_with_their_numbers_also_by_the_saved_model(train, tmp_path, finished_run):
    train(numbered_passages=2, data__limit=12, data__holdout=0)
    tokenizer = Model.from_pretrained(tmp_path / "run/model").tokenizer
    page = tokenizer.document(example("<P> a </P> <P> b </P> <P> c </P>").document)
    assert tokenizer.text(page.ids).strip() == "¶ 1 a ¶ 2 b ¶ c"
    kept = {"encoder": finished_run / "model", "mrc__epochs": 0, "numbered_passages": 2}
    assert "was not trained with" in train("kept", fails=True, **kept).error


def test_a_model_without_table_headers_reads_only_the_pages_own_words_also_in_int8(train, tmp_path, finished_run):
    table = parse("| line | fare |\n|---|---|\n| red | 3 |\n| blue | 4 |", "markdown")

    def headers_read(folder, dtype):
        tokenizer = Predictor.load(folder, CPU, dtype=dtype).model.tokenizer
        return pickle.loads(pickle.dumps(tokenizer)).text(tokenizer.document(table).ids).count("fare")

    train(table_headers=False, data__limit=12, data__holdout=0)
    assert headers_read(finished_run / "model", "fp32") >= 2
    assert headers_read(tmp_path / "run/model", "fp32") == headers_read(tmp_path / "run/model", "int8") <= 1
    kept = {"encoder": finished_run / "model", "mrc__epochs": 0, "table_headers": False}
    assert "the other table_headers" in train("kept", fails=True, **kept).error
