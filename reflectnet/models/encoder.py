"""A stage's encoder: a transformer of its own, or its own low-rank adapters on a transformer that both stages share."""

import copy
import re
import warnings
from typing import Any

import torch
from torch import Tensor, nn

from reflectnet.config import AdapterConfig
from reflectnet.errors import UserError
from reflectnet.models.batch import Batch
from reflectnet.models.companion import cast_linear_layers

# RoFormer's positions are a fixed table. Some releases of transformers give it no gradient, which DDP refuses.
_SINUSOIDS = ".embed_positions.weight"


class Encoder(nn.Module):
    def __init__(self, transformer: Any, adapters: AdapterConfig, stage: str) -> None:
        """With a rank above 0, `transformer` gets adapters under the name `stage`, beside any that it has."""
        super().__init__()
        self.transformer = transformer
        self.adapters = adapters
        self.stage = stage
        self.size: int = transformer.config.hidden_size
        self.embedding_size: int = transformer.get_input_embeddings().embedding_dim
        self._adapted_layers = _add_adapters(transformer, adapters, stage) if adapters.rank else []

    def forward(self, batch: Batch, added: Tensor | None = None) -> Tensor:
        """(batch, tokens, hidden), in fp32. `added`, such as the answer embedding, goes onto the input embeddings."""
        self.activate()
        embedded = self.transformer.get_input_embeddings()(batch.ids)  # (batch, tokens, embedding)
        if added is not None:
            embedded = embedded + added
        inputs = {"inputs_embeds": embedded, "attention_mask": batch.attention}
        if reads_segments(self.transformer.config):
            inputs["token_type_ids"] = batch.segments
        hidden: Tensor = self.transformer(**inputs).last_hidden_state
        return hidden.float()

    def activate(self) -> None:
        """Make this stage's adapters the ones in use."""
        for layer in self._adapted_layers:
            if layer.active_adapters != [self.stage]:
                layer.set_adapter(self.stage)

    def checkpoint_gradients(self) -> None:
        """Keep no activations, and work them out again in the backward pass."""
        if not self.transformer.supports_gradient_checkpointing:
            raise UserError(
                f"runtime.gradient_checkpointing does not work with {self.transformer.config.model_type} encoders. "
                "To save memory, lower runtime.micro_batch"
            )
        # transformers 5.17 has only the second name. Later releases warn of it, and 6 will have only the first.
        enable = getattr(self.transformer, "activation_checkpointing_enable", None)
        enable = enable or self.transformer.gradient_checkpointing_enable
        enable({"use_reentrant": False})

    def tuned(self) -> dict[str, Tensor]:
        """The weights that this stage trains and saves, under names that do not depend on the stage."""
        parameters = dict(self.transformer.named_parameters())
        if self._adapted_layers:
            suffix = f".{self.stage}.weight"
            return {name.removesuffix(suffix): weight for name, weight in parameters.items() if name.endswith(suffix)}
        # Some buffers must be saved too, such as fixed word vectors. The state dict says which.
        saved_names = self.transformer.state_dict(keep_vars=True).keys()
        buffers = {name: buffer for name, buffer in self.transformer.named_buffers() if name in saved_names}
        return parameters | buffers

    def branch(self, stage: str) -> "Encoder":
        """An encoder for another stage, which starts out equal to this one."""
        if not self._adapted_layers:
            return Encoder(copy.deepcopy(self.transformer), self.adapters, stage)
        branched = Encoder(self.transformer, self.adapters, stage)
        weights = self.tuned()
        with torch.no_grad():
            for name, parameter in branched.tuned().items():
                parameter.copy_(weights[name])
        return branched

    def frozen(self, dtype: torch.dtype) -> "Encoder":
        """For answering only: adapters are folded in, and linear layers cast once rather than at each window."""
        transformer = self._with_adapters_folded_in()
        cast_linear_layers(transformer, dtype)
        return Encoder(transformer, AdapterConfig(), self.stage).eval()

    def _with_adapters_folded_in(self) -> Any:
        """A copy of the transformer without adapters. It shares the weights that they leave unchanged."""
        # deepcopy does not copy what its memo already holds.
        memo = {id(weight): weight for weight in self.transformer.parameters()}
        transformer = copy.deepcopy(self.transformer, memo)
        for name, layer in self.transformer.named_modules():
            if layer in self._adapted_layers:
                linear = transformer.get_submodule(name).base_layer
                linear.weight = nn.Parameter(linear.weight + layer.get_delta_weight(self.stage))
                transformer.set_submodule(name, linear)
        return transformer


class StageModel(nn.Module):
    """An encoder and its heads. Heads run in fp32: in bf16, many scores would tie."""

    encoder: Encoder

    def tuned(self) -> dict[str, Tensor]:
        """All that must be saved of this stage."""
        encoder = {f"encoder.{name}": weight for name, weight in self.encoder.tuned().items()}
        everything = self.state_dict(keep_vars=True)
        heads = {name: weight for name, weight in everything.items() if not name.startswith("encoder.")}
        return encoder | heads

    def unfreeze(self) -> None:
        """Let gradients reach this stage's weights and no others."""
        self.encoder.activate()
        tuned = set(self.tuned().values())
        for name, parameter in self.named_parameters():
            parameter.requires_grad_(parameter in tuned and not name.endswith(_SINUSOIDS))

    def restore(self, weights: dict[str, Tensor]) -> None:
        """Load weights that `tuned` gave. Nothing is changed unless all their names and shapes fit."""
        current = self.tuned()
        for name in sorted(current.keys() | weights.keys()):
            if name not in current or name not in weights or current[name].shape != weights[name].shape:
                raise ValueError(f"the weight {name} does not fit the encoder")
        with torch.no_grad():
            for name, tensor in current.items():
                tensor.copy_(weights[name])


def reads_segments(config: Any) -> bool:
    """Whether a transformer with this config tells the question from the document by segment ids."""
    return getattr(config, "type_vocab_size", 0) > 1


def _add_adapters(transformer: Any, adapters: AdapterConfig, stage: str) -> list[Any]:
    """Put a LoRA adapter on each linear layer above the frozen layers, and return the layers that now have one."""
    from peft import LoraConfig, inject_adapter_in_model  # slow to import, and fully tuned models do without
    from peft.tuners.lora import LoraLayer

    targets = [
        name
        for name, module in transformer.named_modules()
        if isinstance(module, nn.Linear | LoraLayer) and _takes_adapter(name, adapters.frozen_layers)
    ]
    if not targets:
        raise UserError(
            f"adapters.frozen_layers is {adapters.frozen_layers}, which leaves the encoder no layer to tune"
        )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Already found a `peft_config`")  # the other stage's adapters, as intended
        config = LoraConfig(r=adapters.rank, lora_alpha=2 * adapters.rank, target_modules=targets)
        inject_adapter_in_model(config, transformer, stage)
    return [transformer.get_submodule(name) for name in targets]


def _takes_adapter(name: str, frozen_layers: int) -> bool:
    """Of a linear layer with a name such as `encoder.layer.7.attention.self.query`."""
    if re.search(r"\.(base_layer|lora_)", name):  # a part of another stage's adapter
        return False
    layer_number = re.search(r"\.(\d+)\.", name)
    return layer_number is not None and int(layer_number[1]) >= frozen_layers
