import warnings

import pytest
from transformers import PreTrainedModel

from reflectnet.config import AdapterConfig
from reflectnet.models.encoder import Encoder
from reflectnet.models.pretrained import Source, load_pretrained

NAMES = {"activation_checkpointing_enable", "gradient_checkpointing_enable"}


@pytest.fixture
def stage_encoder(encoder):
    return Encoder(load_pretrained(Source(str(encoder))).transformer, AdapterConfig(), "mrc")


def test_gradient_checkpointing_is_turned_on_without_a_warning(stage_encoder):
    with warnings.catch_warnings(action="error"):
        stage_encoder.checkpoint_gradients()
    assert all(layer.gradient_checkpointing for layer in stage_encoder.transformer.encoder.layer)


@pytest.mark.parametrize("name", sorted(NAMES))
def test_gradient_checkpointing_is_asked_for_by_whichever_name_transformers_has(stage_encoder, monkeypatch, name):
    asked = []
    for any_name in NAMES:
        monkeypatch.delattr(PreTrainedModel, any_name, raising=False)
    monkeypatch.setattr(PreTrainedModel, name, lambda _, options: asked.append(options), raising=False)
    stage_encoder.checkpoint_gradients()
    assert asked == [{"use_reentrant": False}]
