"""Pretrained encoders from the Hub or a folder, with their tokenizer and any span head.

transformers takes seconds to import, and a converted model does without it, so each function imports what it needs.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
import torch
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]  # exported lazily
from safetensors import SafetensorError
from torch import nn

from reflectnet.errors import UserError
from reflectnet.models.sources import Source as Source
from reflectnet.models.sources import cached_folder as cached_folder
from reflectnet.models.sources import fetch_one, fetch_tokenizer, locate, pinned
from reflectnet.system.hub import explain_model

# By `model_type`. A test holds each to transformers' own forward pass. Others can be wrong with no sign: Longformer's
# own head, for one, gives the question global attention, which its bare encoder does not.
FAMILIES = (
    "albert", "bert", "camembert", "convbert", "data2vec-text", "deberta-v2", "distilbert", "electra", "ernie",
    "megatron-bert", "mobilebert", "modernbert", "mpnet", "rembert", "roberta", "roberta-prelayernorm", "roformer",
    "xlm-roberta", "xlm-roberta-xl",
)  # fmt: skip
_BUILDING = threading.RLock()  # transformers changes global state while it builds a model


class Pretrained(NamedTuple):
    source: Source
    tokenizer: Any
    network: Any
    """The checkpoint as transformers builds it, with its question-answering head if it has one."""

    @property
    def transformer(self) -> Any:
        return self.network.base_model

    @property
    def has_span_head(self) -> bool:
        if self.network is self.transformer:
            return False
        return hasattr(self.network, "qa_outputs") or hasattr(self.network, "head")

    def span_head(self) -> nn.Module:
        """A SQuAD checkpoint's own head, or else a new one."""
        head = getattr(self.network, "qa_outputs", None)
        if isinstance(head, nn.Module):
            return head
        if self.network is not self.transformer and hasattr(self.network, "head"):  # ModernBERT
            return nn.Sequential(self.network.head, self.network.classifier)
        return nn.Linear(self.network.config.hidden_size, 2)

    def max_length(self) -> int:
        """The most sub-words that the encoder can read at once."""
        embeddings = getattr(self.transformer, "embeddings", None)
        position_embeddings = getattr(embeddings, "position_embeddings", None)
        padding_index = getattr(position_embeddings, "padding_idx", None)
        # RoBERTa numbers its positions from just past the padding id.
        first_position = 0 if padding_index is None else padding_index + 1
        return int(self.network.config.max_position_embeddings - first_position)


def load_pretrained(source: Source, dropout: float | None = None, weights: bool = True) -> Pretrained:
    """`dropout` replaces all of the checkpoint's dropout rates. Without `weights`, only the architecture is built."""
    from transformers import AutoConfig

    from reflectnet.models import word_level  # which also makes its architectures known to transformers

    name, revision = locate(source)
    try:
        with quietly():
            config = AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)
            _check_family(source, config, (*FAMILIES, *word_level.ARCHITECTURES))
            config.use_cache = False  # an encoder has no use for one, and checkpointing would warn of it
            if dropout is not None:
                _set_dropout(config, dropout)
            tokenizer = load_tokenizer(source, config)
            _check_bert_like(source, tokenizer)
            if not Path(name).is_dir():
                fetch_one(source, "model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
            builder = _builder_for(config)
            if weights:
                network, report = builder.from_pretrained(
                    name,
                    revision=revision,
                    adapter_kwargs={"revision": revision},  # or transformers 5.17 looks for adapters on main
                    config=config,
                    dtype=torch.float32,
                    use_kernels=False,  # or else it looks to the Hub for code at each turn from training to reading
                    ignore_mismatched_sizes=True,  # to have them in the report
                    output_loading_info=True,
                )
                check_weights(source, report)
            else:
                network = builder.from_config(config, dtype=torch.float32)
    except (OSError, ValueError, SafetensorError, httpx.HTTPError) as error:
        raise UserError(f"Cannot load the encoder '{source.name}': {explain_model(error)}") from error
    _remove_pooler(network.base_model)
    return Pretrained(pinned(source), tokenizer, network)


def load_tokenizer(source: Source, config: Any) -> Any:
    """The checkpoint's tokenizer, which must fit the network that `config` describes."""
    from transformers import AutoTokenizer

    name, revision = locate(source)
    if not Path(name).is_dir():
        fetch_tokenizer(source)
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
    _check_vocabulary(source, tokenizer, config.get_text_config())
    return tokenizer


@contextmanager
def unobtrusively() -> Iterator[None]:
    """For building networks inside somebody else's program, which may have threads and a seed of its own."""
    with _BUILDING, torch.random.fork_rng(devices=[]):  # new layers draw random numbers
        yield


@contextmanager
def quietly() -> Iterator[None]:
    """Hold back the loading bars, the Hub's notices and the report of unused weights, which are expected here.

    The Hub's download bars still show, as a first download can take minutes.
    """
    from transformers.utils import logging as transformers_logging

    levels = {library: library.get_verbosity() for library in (transformers_logging, huggingface_hub.logging)}
    for library in levels:
        library.set_verbosity_error()
    # The hook reaches only transformers' own bars. `disable_progress_bar` would turn off the Hub's too.
    previous_hook = transformers_logging.set_tqdm_hook(_hidden_bar)
    try:
        yield
    finally:
        transformers_logging.set_tqdm_hook(previous_hook)
        for library, level in levels.items():
            library.set_verbosity(level)


def _hidden_bar(make_bar: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return make_bar(*arguments, **(options | {"disable": True}))


def _set_dropout(config: Any, rate: float) -> None:
    rate_names = [name for name, value in config.to_dict().items() if "dropout" in name and type(value) is float]
    config.update(dict.fromkeys(rate_names, float(rate)))


def _builder_for(config: Any) -> Any:
    """The Auto class that builds the checkpoint with its question-answering head, if it has one."""
    from transformers import AutoModel, AutoModelForQuestionAnswering

    has_span_head = any(name.endswith("ForQuestionAnswering") for name in config.architectures or ())
    return AutoModelForQuestionAnswering if has_span_head else AutoModel


def _remove_pooler(transformer: Any) -> None:
    """It would get no gradient, which DDP refuses."""
    if hasattr(transformer, "pooler"):
        del transformer.pooler
        transformer.pooler = None  # now a plain attribute: a compiled copy would lack a submodule that is None


def _check_family(source: Source, config: Any, families: Sequence[str]) -> None:
    if config.model_type not in families:
        raise UserError(
            f"'{source.name}' is a {config.model_type} model, which ReflectNet cannot read with. "
            f"Name one of these families: {', '.join(FAMILIES)}"
        )


def _check_bert_like(source: Source, tokenizer: Any) -> None:
    if tokenizer.cls_token_id is None or tokenizer.pad_token_id is None or not tokenizer.is_fast:
        raise UserError(f"'{source.name}' is not a BERT-like encoder: it needs a fast tokenizer with [CLS] and padding")


def _check_vocabulary(source: Source, tokenizer: Any, config: Any) -> None:
    """Where a checkpoint has no tokenizer files, transformers makes one to which every word is unknown."""
    ordinary_tokens = tokenizer.get_vocab().keys() - {*tokenizer.all_special_tokens, *tokenizer.get_added_vocab()}
    if len(ordinary_tokens) < 2:  # a blank SentencePiece vocabulary has one, the space
        raise UserError(
            f"'{source.name}' has no tokenizer files. Add those that it was trained with: tokenizer.save_pretrained"
        )
    if tokenizer.vocab_size > config.vocab_size:
        raise UserError(
            f"'{source.name}' has a tokenizer of {tokenizer.vocab_size:,} sub-words, but weights for "
            f"{config.vocab_size:,}. Give it the tokenizer that it was trained with"
        )


def check_weights(source: Source, report: dict[str, Any]) -> None:
    """Refuse a checkpoint that lacks weights, as transformers draws at random whatever it does not find."""
    mismatched = [name for name, *_ in report["mismatched_keys"]]
    lacking = {name for name in [*report["missing_keys"], *mismatched] if "pooler" not in name.split(".")}
    if lacking:
        unexpected = report["unexpected_keys"]
        others = f", and has others such as {min(unexpected)}" if unexpected else ""
        raise UserError(
            f"'{source.name}' lacks {len(lacking)} of the weights that its config.json describes, "
            f"such as {min(lacking)}{others}. Save the unwrapped model again with save_pretrained"
        )
