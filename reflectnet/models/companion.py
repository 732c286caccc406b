"""Loading the companion models, such as the ranker. Each is a checkpoint of its own, with its own tokenizer."""

from typing import Any

import torch
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]  # exported lazily
from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoConfig

from reflectnet.errors import UserError
from reflectnet.models.int8 import Int8Linear
from reflectnet.models.pretrained import Source, check_weights, load_tokenizer, locate, pinned, quietly
from reflectnet.system.hub import explain


def load_companion(source: Source, builder: Any, dtype: torch.dtype = torch.float32) -> tuple[Source, Tokenizer, Any]:
    """The source at its exact revision, its tokenizer, and the network that the Auto class `builder` makes of it.

    Each weight is cast to the floating-point `dtype` as it is read, so a bf16 network is never held in fp32.
    """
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
        raise UserError(f"Cannot load '{source.name}': {explain(error)}") from error
    check_weights(source, report)
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.no_truncation()
    backend.encode_special_tokens = True  # a literal "[SEP]" is text
    return pinned(source), backend, network.eval()


def cast_linear_layers(network: nn.Module, dtype: torch.dtype) -> None:
    """Cast in place, one layer at a time, so that memory never holds the network twice."""
    linear_names = [name for name, layer in network.named_modules() if isinstance(layer, nn.Linear)]
    for name in linear_names:
        layer: Any = network.get_submodule(name)
        if dtype != torch.int8:
            layer.weight = nn.Parameter(layer.weight.to(dtype))
        elif not name.endswith(".wo"):  # T5's inputs to these have outliers that eight bits cannot hold
            network.set_submodule(name, Int8Linear(layer))
