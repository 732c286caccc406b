"""The three speeds and the number formats, from training to `ask`."""

import random

import pytest
import torch
from msgspec.structs import replace

from reflectnet import Reader, UserError
from reflectnet.config import SPEEDS
from reflectnet.datasets import leaderboard, read_examples
from reflectnet.methods.base import Scored
from reflectnet.methods.runner import Runner
from reflectnet.methods.windowed import WindowedMethod
from reflectnet.models.model import Model
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring import calibration
from reflectnet.scoring.calibration import Calibration, Calibrator, Guarantee
from tests.builders import (
    ARCHITECTURES,
    CPU,
    SAMPLE_DEV,
    SAMPLE_TRAIN,
    predict,
    read_lines,
    tiny_settings,
    untrained_model,
    write_lines,
)

LAKES = [f"Lake number {number} froze in the winter, and the ferry stopped." for number in range(300)]
QUESTION = "when was the bridge opened"


def lengthened(source, path):
    """Each page with a long tail of further paragraphs."""
    items = read_lines(source)
    for item in items:
        for lake in LAKES[:40]:
            start = len(item["document_text"].split(" "))
            item["document_text"] += f" <P> {lake} </P>"
            end = len(item["document_text"].split(" "))
            item["long_answer_candidates"].append({"start_token": start, "end_token": end, "top_level": True})
    return write_lines(path, items)


def tuned_model(encoder):
    model = untrained_model(encoder, rank=2)
    for stage in model.stages.values():
        for weight in stage.encoder.tuned().values():
            weight.data.normal_(std=0.3)
    return model


def test_each_speed_reads_less_and_a_cpu_reads_no_padding(encoder):
    read = {}
    for speed in SPEEDS:
        model, masks = untrained_model(encoder), []
        model.mrc.register_forward_hook(lambda _, inputs, __, masks=masks: masks.append(inputs[0].attention))
        Reader(Predictor(model, CPU, speed=speed)).ask(QUESTION, ["\n\n".join(LAKES), "A short one."])
        assert all(mask.all() for mask in masks)
        read[speed] = sum(mask.numel() for mask in masks)
    assert read["exhaustive"] > 3 * read["balanced"] > 6 * read["fast"]


@pytest.mark.parametrize("speed", ["balanced", "fast"])
@pytest.mark.parametrize("dtype", ["fp32", "bf16"])
def test_neither_the_order_of_documents_nor_the_batch_size_nor_other_questions_change_the_answer(encoder, speed, dtype):
    documents, answers = ["\n\n".join(LAKES[at : at + 30]) for at in range(0, 150, 30)], []
    for size in (1, 64):
        random.Random(size).shuffle(documents)
        reader = Reader(Predictor(tuned_model(encoder), CPU, size, dtype, speed, frozen=True))
        answers.append(reader.ask(["which lake is number 77", "who"][:size], documents, always_answer=True)[0])
    one, many = answers
    assert (one.spans, one.document) == (many.spans, many.document)
    assert one.confidence == pytest.approx(many.confidence, abs=1e-4)
    assert all(one.document[start:end] == text for text, start, end in one.spans)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_frozen_model_answers_as_it_did_with_its_adapters(encoders, architecture):
    before, after = (
        list(
            predict(Predictor(tuned_model(encoders(architecture)), CPU, frozen=frozen), read_examples([SAMPLE_DEV], 4))
        )
        for frozen in (False, True)
    )
    assert [each.answer for each in before] == [each.answer for each in after]
    assert [each.long_score for each in before] == pytest.approx([each.long_score for each in after], abs=1e-5)


def test_a_frozen_model_keeps_its_heads_in_fp32(encoder):
    model = Predictor(untrained_model(encoder), CPU, precision="bf16", frozen=True).model
    linear = [layer for layer in model.mrc.encoder.modules() if isinstance(layer, torch.nn.Linear)]
    assert {layer.weight.dtype for layer in linear} == {torch.bfloat16}
    assert model.mrc.span_head.weight.dtype == torch.float32


def test_a_guarantee_holds_only_at_its_own_speed(encoder):
    model = untrained_model(encoder)
    model.calibrations = {"exhaustive": Calibration(given=Calibrator(True, guarantee=Guarantee(0.9, 0.1, -9)))}
    assert Reader(Predictor(model, CPU, speed="exhaustive")).ask(QUESTION, "In 1932.", guaranteed=True).calibrated
    fast = Reader(Predictor(model, CPU, speed="fast"))
    assert not fast.ask(QUESTION, "In 1932.", always_answer=True).calibrated
    with pytest.raises(UserError, match="no guarantee at the speed fast, only at exhaustive"):
        fast.ask(QUESTION, "In 1932.", guaranteed=True)


def test_calibrate_fits_each_speed_on_its_own_answers_or_only_the_one_named(command, finished_run, tmp_path):
    context = "In 1932.\n\n" + "\n\n".join(LAKES[:60])
    items = [{"id": n, "question": f"When {n}?", "context": context, "answers": ["1932"]} for n in range(3)]
    data, model = write_lines(tmp_path / "a.jsonl", items), finished_run / "model"
    with pytest.MonkeyPatch.context() as patch:  # a calibrator that shows which answers it was fitted on
        patch.setattr(calibration, "fit", lambda logits, heuristic: Calibrator(True, 1.0, logits[0].score))
        patch.setattr(Runner, "score", by_size_read)
        patch.setattr(WindowedMethod, "top_answers", counting(WindowedMethod.top_answers))
        command("calibrate", data, "--model", model, "--output", tmp_path / "all")
        command("calibrate", data, "--model", model, "--output", tmp_path / "one", "--speed", "fast")
    every, one = (Model.from_pretrained(tmp_path / name).calibrations for name in ("all", "one"))
    assert every["exhaustive"].long.intercept == every["balanced"].long.intercept > every["fast"].long.intercept > 640
    assert one == Model.from_pretrained(model).calibrations | {"fast": every["fast"]}


def counting(top_answers):
    def counted(self, queries, effort):
        sizes = [sum(len(excerpt.document.ids) for excerpt in self.excerpts(query, effort)) for query in queries]
        found = zip(sizes, top_answers(self, queries, effort), strict=True)
        return [[replace(candidate, features={"read": size}) for candidate in candidates] for size, candidates in found]

    return counted


def by_size_read(_, shortlists, scorer):
    return [[Scored.from_outputs(each, [each.features["read"]] * 2) for each in listed] for listed in shortlists]


def test_a_run_calibrates_each_speed_and_reports_dev_at_its_own(command, encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(
        calibration, "fit", lambda logits, heuristic: Calibrator(True, 1.0, sum(o.score for o in logits[:9]))
    )
    monkeypatch.setattr(Calibrator, "confidence", lambda _, logit: max(logit, -99))
    train, dev = lengthened(SAMPLE_TRAIN, tmp_path / "train"), lengthened(SAMPLE_DEV, tmp_path / "dev")
    changes = {"data__train": train, "data__dev": dev, "data__limit": 24, "data__holdout": 0.4, "windows__length": 160}
    command("train", *tiny_settings(encoder, tmp_path / "run", speed="fast", windows__step=128, **changes))
    model = Model.from_pretrained(tmp_path / "run/model")
    assert model.speed == "fast"
    assert (
        model.calibrations["exhaustive"].long == model.calibrations["balanced"].long != model.calibrations["fast"].long
    )

    def answers(*options):
        command("predict", dev, "--model", tmp_path / "run/model", "--output", tmp_path / "p.json", *options)
        return [each.answer for each in leaderboard.read(tmp_path / "p.json")]

    reported = [each.answer for each in leaderboard.read(tmp_path / "run/predictions.json")]
    assert reported == answers() != answers("--speed", "exhaustive")


def test_an_unknown_speed_or_dtype_is_named():
    with pytest.raises(UserError, match="speed is 'quick', and must be one of exhaustive, balanced, fast"):
        Reader.from_pretrained(speed="quick")
    with pytest.raises(UserError, match="dtype is 'int4', and must be one of auto, fp32, bf16, fp16, int8"):
        Reader.from_pretrained(dtype="int4")
