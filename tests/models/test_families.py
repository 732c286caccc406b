"""An encoder either matches transformers' own forward pass, or is refused by name."""

import pytest
import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoModelForQuestionAnswering

from reflectnet.config import AdapterConfig
from reflectnet.errors import UserError
from reflectnet.models.encoder import Encoder
from reflectnet.models.mrc import MrcModel
from reflectnet.models.pretrained import FAMILIES, Source, load_pretrained
from reflectnet.system.hardware import autocast
from tests.builders import backend, tiny_settings
from tests.training.toy import Ids

SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
OWN_SIZES = {
    "albert": {"embedding_size": 16},
    "convbert": {"embedding_size": 32},
    "deberta-v2": {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "position_buckets": 8},
    "distilbert": {"hidden_dim": 64},
    "electra": {"embedding_size": 16},
    "mobilebert": {"embedding_size": 16, "intra_bottleneck_size": 16, "true_hidden_size": 16},
    "modernbert": {"bos_token_id": 2, "cls_token_id": 2, "eos_token_id": 3, "sep_token_id": 3, "local_attention": 4},
    "rembert": {"input_embedding_size": 16, "output_embedding_size": 16},
    "roformer": {"embedding_size": 32},
}


def save(folder, family, builder=AutoModelForQuestionAnswering):
    special = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend("wordpiece"), **special)
    tokenizer.save_pretrained(folder)
    padding = 1 if family == "mpnet" else 0  # its positions count from there, whatever its settings say
    sizes = SIZES | OWN_SIZES.get(family, {})
    config = AutoConfig.for_model(family, vocab_size=len(tokenizer), pad_token_id=padding, **sizes)
    torch.manual_seed(0)
    network = builder.from_config(config)
    for weight in network.parameters():  # as they are drawn, positions and neighbours would hardly count
        weight.data += 0.1 * torch.randn_like(weight)
    network.save_pretrained(folder)
    return folder


def two_windows(padding):
    """The second is padded."""
    ids = torch.randint(5, 100, (2, 12), generator=torch.Generator().manual_seed(0))
    ids[:, 0], ids[:, 4], ids[0, 11], ids[1, 8], ids[1, 9:] = 2, 3, 3, 3, padding
    attention = (ids != padding).long()
    return Ids(ids, attention, (torch.arange(12) > 4) * attention)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_gives_transformers_own_logits_and_can_be_trained(tmp_path, family, device):
    pretrained = load_pretrained(Source(str(save(tmp_path, family))))
    config, head = pretrained.network.config, pretrained.span_head().to(device)
    encoder = Encoder(pretrained.transformer, AdapterConfig(), "mrc").to(device).eval()
    batch = Ids(*(tensor.to(device) for tensor in two_windows(config.pad_token_id)))
    segments = {"token_type_ids": batch.segments} if getattr(config, "type_vocab_size", 0) > 1 else {}
    reference = AutoModelForQuestionAnswering.from_pretrained(tmp_path, use_kernels=False).to(device)
    theirs, real = reference(batch.ids, attention_mask=batch.attention, **segments), batch.attention.bool()
    expected = torch.stack([theirs.start_logits, theirs.end_logits], dim=-1)[real]
    torch.testing.assert_close(head(encoder(batch))[real], expected, atol=1e-4, rtol=1e-4)

    for precision, dtype in {"bf16": torch.bfloat16, "fp16": torch.float16}.items():
        with autocast(device, precision):
            hidden = encoder.frozen(dtype)(batch)
        assert (head(hidden)[real] - expected).abs().max() < 0.2 * expected.abs().max()
    MrcModel(encoder, head).unfreeze()
    head(encoder(batch))[real].square().sum().backward()
    assert [name for name, weight in encoder.named_parameters() if weight.requires_grad and weight.grad is None] == []


@pytest.mark.parametrize(
    "family", ["longformer", "deberta", "squeezebert", "big_bird", "splinter", "xlnet", "bart", "luke"]
)
def test_any_other_family_is_refused_by_name(tmp_path, family):
    AutoConfig.for_model(family).save_pretrained(tmp_path)
    with pytest.raises(UserError, match=f"is a {family} model.*Name one of these families: albert, bert"):
        load_pretrained(Source(str(tmp_path)))


def test_gradient_checkpointing_is_refused_where_a_family_has_none(command, tmp_path):
    settings = tiny_settings(save(tmp_path / "albert", "albert", AutoModel), tmp_path / "run", data__limit=12)
    error = command("train", *settings, "runtime.gradient_checkpointing=true", fails=True).error
    assert "does not work with albert" in error and "lower runtime.micro_batch" in error
