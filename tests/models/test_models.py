import json
import shutil

import pytest
import torch
from transformers import AutoModelForQuestionAnswering

from reflectnet.config import AdapterConfig, WindowConfig
from reflectnet.datasets import read_examples
from reflectnet.documents.annotation import AnswerType
from reflectnet.errors import UserError
from reflectnet.models.batch import collate
from reflectnet.models.model import Model
from reflectnet.models.mrc import MrcLabels, mrc_loss
from reflectnet.models.pretrained import Source, load_pretrained
from reflectnet.models.reflection import Mark, ReflectionModel, ReflectionShape, mark_answer
from reflectnet.reading.predictor import Predictor
from reflectnet.windows.labels import IGNORED
from tests.builders import ARCHITECTURES, CPU, SAMPLE_DEV, example, predict, save_encoder, tokens_of, untrained_model


def one_window(model):
    window = model.slicer.window(tokens_of(model.tokenizer, example("<P> a b c d </P> <P> e </P>")), 0)
    return window, collate([window], model.tokenizer.pair.padding, CPU)


def disturb(stage):
    with torch.no_grad():
        for name, weight in stage.tuned().items():
            weight += 0 if name == "scorer.feature_scale" else 0.1 * torch.randn_like(weight)


def predictions(model):
    return list(predict(Predictor(model, CPU), read_examples([SAMPLE_DEV], 4)))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_squad_checkpoints_span_head_is_taken_over_and_saved(tmp_path, architecture):
    folder = save_encoder(tmp_path / "encoder", architecture, AutoModelForQuestionAnswering)
    untrained_model(folder).save(tmp_path / "model")
    model = Model.from_pretrained(tmp_path / "model")
    _, batch = one_window(model)
    segments = {"token_type_ids": batch.segments} if architecture == "bert" else {}
    theirs, ours = AutoModelForQuestionAnswering.from_pretrained(folder)(batch.ids, **segments), model.mrc(batch)
    torch.testing.assert_close(ours.start[batch.pointable], theirs.start_logits[batch.pointable])
    torch.testing.assert_close(ours.end[batch.pointable], theirs.end_logits[batch.pointable])


@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_saved_model_predicts_the_same_when_loaded(encoders, tmp_path, architecture, rank):
    model = untrained_model(encoders(architecture), rank)
    before = predictions(model)
    for stage in model.stages.values():
        disturb(stage)
    model.save(tmp_path / "model")
    assert predictions(Model.from_pretrained(tmp_path / "model")) == predictions(model) != before
    assert {path.suffix for path in (tmp_path / "model").rglob("*.*")} == {".json", ".safetensors"}
    assert (tmp_path / "model/encoder").exists() == (rank == 0)


@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_tuned_weight_gets_a_gradient_even_without_a_multi_span_answer(encoders, architecture, rank):
    model = untrained_model(encoders(architecture), rank)
    _, batch = one_window(model)
    zero = torch.zeros(1, dtype=torch.long)
    labels = MrcLabels(zero, zero, zero, torch.full_like(batch.ids, IGNORED), zero + IGNORED)
    losses = {
        model.mrc: lambda: mrc_loss(model.mrc(batch), labels),
        model.reflection: lambda: model.reflection(batch, torch.ones_like(batch.ids), torch.ones(1, 42)),
    }
    for stage, loss in losses.items():
        stage.unfreeze()
        loss().sum().backward()
        tuned = [weight for weight in stage.parameters() if weight.requires_grad]
        assert len(tuned) > 8
        assert all(weight.grad is not None and weight.grad.isfinite().all() for weight in tuned)


@pytest.mark.parametrize("rank", [0, 2])
def test_reflection_starts_from_the_mrc_encoder_and_then_leaves_it_alone(encoder, rank):
    model = Model.from_encoder(load_pretrained(Source(str(encoder))), WindowConfig(), AdapterConfig(rank))
    disturb(model.mrc)
    _, batch = one_window(model)
    expected, fingerprint = model.mrc.encoder(batch), model.mrc_fingerprint()
    reflection = ReflectionModel(model.mrc.encoder, ReflectionShape(8, ())).eval()
    assert torch.equal(reflection.encoder(batch, reflection.answer_embedding(torch.ones_like(batch.ids))), expected)
    disturb(reflection)
    assert not torch.equal(reflection.encoder(batch), expected)
    assert torch.equal(model.mrc.encoder(batch), expected)
    assert model.mrc_fingerprint() == fingerprint
    assert (reflection.encoder.transformer is model.mrc.encoder.transformer) == (rank > 0)


def test_reflection_depends_on_the_marked_answer_and_on_the_head_features(finished_run):
    model = Model.from_pretrained(finished_run / "model")
    window, batch = one_window(model)
    first = int(window.can_start.argmax())

    def logits(kind=AnswerType.SINGLE_SPAN, passage=0, start=first, feature=0.0):
        marks = torch.from_numpy(mark_answer(window.passage == passage, kind, [(start, start + 1)]))[None]
        return tuple(model.reflection(batch, marks, torch.full((1, 42), feature))[0].tolist())

    assert logits() == logits()
    assert len({logits(), logits(start=first + 1), logits(passage=1), logits(AnswerType.YES), logits(feature=1.0)}) == 5


def test_marks_show_the_type_the_candidate_and_the_span(encoder):
    window, _ = one_window(untrained_model(encoder))
    first = int(window.can_start.argmax())
    marks = mark_answer(window.passage == 0, AnswerType.SINGLE_SPAN, [(first + 1, first + 3)])
    assert marks[0] == Mark.FIRST_TYPE + AnswerType.SINGLE_SPAN
    assert marks[first : first + 4].tolist() == [Mark.LONG, Mark.SHORT_BEGIN, Mark.SHORT_INSIDE, Mark.LONG]
    assert (marks != Mark.EMPTY).sum() == 5


def test_a_folder_that_is_no_model_or_is_damaged_or_too_new_is_named(finished_run, tmp_path):
    with pytest.raises(UserError, match=r"not a ReflectNet model.*Did you mean .*run/model"):
        Model.from_pretrained(finished_run)
    folder = shutil.copytree(finished_run / "model", tmp_path / "model")
    (folder / "reflection.safetensors").write_bytes(b"cut")
    with pytest.raises(UserError, match="model: the model is damaged"):
        Model.from_pretrained(folder)
    (folder / "reflectnet.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(UserError, match="format version 99"):
        Model.from_pretrained(folder)


def test_a_folder_names_its_method_and_one_that_this_version_lacks_is_refused(finished_run, tmp_path):
    folder = shutil.copytree(finished_run / "model", tmp_path / "model")
    manifest = json.loads((folder / "reflectnet.json").read_text())
    assert (manifest["method"], len(manifest["reflection"]["features"])) == ("paper", 42)
    (folder / "reflectnet.json").write_text(json.dumps(manifest | {"method": "other"}))
    with pytest.raises(UserError, match="no method called 'other', only paper, plain"):
        Predictor(Model.from_pretrained(folder), CPU)
