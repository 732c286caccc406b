"""`reflectnet export`: a model's encoder and span head, as `AutoModelForQuestionAnswering` loads them."""

from copy import deepcopy
from pathlib import Path

import torch
from transformers import AutoModelForQuestionAnswering

from reflectnet.errors import UserError
from reflectnet.models.model import Model
from reflectnet.models.pretrained import FAMILIES, quietly
from reflectnet.system.files import require_new_folder, whole


def export(name: str | None, output: Path) -> None:
    require_new_folder(output)
    model = Model.named(name)
    config = deepcopy(model.pretrained.network.config)
    if config.model_type not in FAMILIES:
        raise UserError(f"{name} is a {config.model_type} model, which transformers does not have")
    config.num_labels = 2  # start and end, whatever the checkpoint was tuned for before
    with quietly():
        network = AutoModelForQuestionAnswering.from_config(config, dtype=torch.float32)

    span_head = model.pretrained._replace(network=network).span_head()
    if span_head.state_dict().keys() != model.mrc.span_head.state_dict().keys():
        raise UserError(
            f"{name} has a span head of one layer, and transformers' own for {config.model_type} has more. "
            "To export, train from a checkpoint that has a question-answering head"
        )
    span_head.load_state_dict(model.mrc.span_head.state_dict())
    # Adapters are folded in. Any pooler stays as it was drawn, since nothing reads it.
    tuned = model.mrc.encoder.frozen(torch.float32).transformer.state_dict()
    network.base_model.load_state_dict(network.base_model.state_dict() | tuned)

    with whole(output) as draft, quietly():
        network.save_pretrained(draft)
        model.pretrained.tokenizer.save_pretrained(draft)
