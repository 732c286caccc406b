import pytest
import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from reflectnet.models.batch import collate
from tests.builders import CPU, example, save_encoder, tokens_of, untrained_model


@pytest.mark.parametrize(("architecture", "rank"), [("bert", 0), ("roberta", 2), ("distilbert", 0), ("modernbert", 2)])
def test_transformers_gets_the_tuned_readers_span_logits(command, encoders, tmp_path, architecture, rank):
    start = encoders(architecture)
    if architecture == "modernbert":
        start = save_encoder(tmp_path / "start", architecture, AutoModelForQuestionAnswering)
    model = untrained_model(start, rank)
    for weight in model.mrc.tuned().values():
        weight.data += 0.1 * torch.randn_like(weight)
    model.save(tmp_path / "model")
    command("export", "--model", tmp_path / "model", "--output", tmp_path / "reader")

    network, report = AutoModelForQuestionAnswering.from_pretrained(tmp_path / "reader", output_loading_info=True)
    assert not report["missing_keys"] and not report["unexpected_keys"]
    assert AutoTokenizer.from_pretrained(tmp_path / "reader").get_vocab() == model.pretrained.tokenizer.get_vocab()
    batch = collate([model.slicer.window(tokens_of(model.tokenizer, example("<P> in 1932 </P>")), 0)], 1, CPU)
    theirs = network(batch.ids, **({"token_type_ids": batch.segments} if architecture == "bert" else {}))
    ours = model.mrc(batch)
    for exported, expected in ((theirs.start_logits, ours.start), (theirs.end_logits, ours.end)):
        torch.testing.assert_close(exported[batch.pointable], expected[batch.pointable], atol=1e-4, rtol=1e-4)


def test_a_head_that_transformers_cannot_hold_and_a_folder_in_use_are_refused(command, encoders, tmp_path):
    untrained_model(encoders("modernbert")).save(tmp_path / "model")
    arguments = "export", "--model", tmp_path / "model", "--output"
    assert "span head of one layer" in command(*arguments, tmp_path / "reader", fails=True).error
    command(*arguments, tmp_path / "model", fails=True)
    assert [path.name for path in tmp_path.iterdir()] == ["model"] and (tmp_path / "model/reflectnet.json").exists()
