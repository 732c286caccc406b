"""Loading the companion models, such as the ranker. Each is a checkpoint of its own, with its own tokenizer."""

from typing import Any

import torch
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]  # exported lazily
from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import nn

from reflectnet.errors import UserError
from reflectnet.models.pretrained import check_weights, load_tokenizer, quietly
from reflectnet.models.sources import Source, locate, pinned
from reflectnet.system.hub import explain_model
from reflectnet.windows.tokenizer import plain_tokenizer


def load_companion(source: Source, builder: Any, dtype: torch.dtype = torch.float32) -> tuple[Source, Tokenizer, Any]:
    """The source at its exact revision, its tokenizer, and the network that the Auto class `builder` makes of it.

    Each weight is cast to the floating-point `dtype` as it is read, so a bf16 network is never held in fp32.
    """
    from transformers import AutoConfig  # slow to import, and a converted model does without

    name, revision = locate(source)
    try:
        with quietly():
            config = AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)
            tokenizer = load_tokenizer(source, config)
            network, report = builder.from_pretrained(
                name,
                revision=revision,
                dtype=dtype,
                trust_remote_code=False,
                use_kernels=False,  # kernels are code from the Hub
                output_loading_info=True,
            )
    except (OSError, ValueError, SafetensorError, httpx.HTTPError) as error:
        raise UserError(f"Cannot load '{source.name}': {explain_model(error)}") from error
    check_weights(source, report)
    return pinned(source), plain_tokenizer(tokenizer.backend_tokenizer.to_str()), network.eval()


def cast_linear_layers(network: nn.Module, dtype: torch.dtype) -> None:
    """Cast in place, one layer at a time, so that memory never holds the network twice."""
    for layer in network.modules():
        if isinstance(layer, nn.Linear):
            layer.weight = nn.Parameter(layer.weight.to(dtype))
