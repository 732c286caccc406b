"""Pretrained encoders from the Hub or a folder, with their tokenizer and any span head."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
import torch
import transformers
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import RemoteEntryNotFoundError
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]  # exported lazily
from msgspec import Struct
from safetensors import SafetensorError
from torch import nn
from transformers import AutoConfig, AutoModel, AutoModelForQuestionAnswering, AutoTokenizer

from reflectnet.errors import UserError
from reflectnet.models import word_level
from reflectnet.system.hub import explain

# By `model_type`. A test holds each to transformers' own forward pass. Others can be wrong with no sign: Longformer's
# own head, for one, gives the question global attention, which its bare encoder does not.
FAMILIES = (
    "albert", "bert", "camembert", "convbert", "data2vec-text", "deberta-v2", "distilbert", "electra", "ernie",
    "megatron-bert", "mobilebert", "modernbert", "mpnet", "rembert", "roberta", "roberta-prelayernorm", "roformer",
    "xlm-roberta", "xlm-roberta-xl",
)  # fmt: skip
_VOCABULARIES = "tokenizer.json", "vocab.txt", "merges.txt", "sentencepiece.bpe.model", "spm.model"
_TOKENIZER_SETTINGS = "tokenizer_config.json"  # without it, a cased model would lower-case what it reads
_BUILDING = threading.RLock()  # transformers changes global state while it builds a model


class Source(Struct, frozen=True):
    name: str
    """A name on the Hub, or a folder."""
    revision: str | None = None
    """The Hub commit. Adapters fit only the weights that they were trained on."""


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
    name, revision = locate(source)
    try:
        with quietly():
            config = AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)
            _check_family(source, config)
            config.use_cache = False  # an encoder has no use for one, and checkpointing would warn of it
            if dropout is not None:
                _set_dropout(config, dropout)
            tokenizer = load_tokenizer(source, config)
            _check_bert_like(source, tokenizer)
            if not Path(name).is_dir():
                _fetch_one(source, "model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
            builder = _builder_for(config)
            if weights:
                network, report = builder.from_pretrained(
                    name,
                    revision=revision,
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
        raise UserError(f"Cannot load the encoder '{source.name}': {explain(error)}") from error
    _remove_pooler(network.base_model)
    return Pretrained(pinned(source), tokenizer, network)


def load_tokenizer(source: Source, config: Any) -> Any:
    """The checkpoint's tokenizer, which must fit the network that `config` describes."""
    name, revision = locate(source)
    if not Path(name).is_dir():
        _fetch_one(source, _TOKENIZER_SETTINGS)
        _fetch_one(source, *_VOCABULARIES)
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
    _check_vocabulary(source, tokenizer, config.get_text_config())
    return tokenizer


def locate(source: Source) -> tuple[str, str | None]:
    """The name and revision to give transformers: those of the cached copy, if it is complete."""
    folder = cached_folder(source)
    return (folder, None) if folder else (source.name, source.revision)


def cached_folder(source: Source) -> str | None:
    """Where the Hub's cache has all of an encoder. Loaded from there, it asks nothing of the network."""
    if Path(source.name).is_dir():
        return None
    try:
        # This is None only where the cache has neither the file nor the Hub's word that there is no such file.
        settings = try_to_load_from_cache(source.name, _TOKENIZER_SETTINGS, revision=source.revision)
    except ValueError:  # a name that the Hub would not take
        return None
    config = _cached_file(source, "config.json")
    weights = _cached_file(source, "model.safetensors", "pytorch_model.bin")
    vocabulary = _cached_file(source, *_VOCABULARIES)
    if settings is not None and config and weights and vocabulary:
        return str(config.parent)
    return None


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
    transformers_logging = transformers.utils.logging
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


def _cached_file(source: Source, *names: str) -> Path | None:
    """The first of these files that the Hub's cache has."""
    for name in names:
        path = try_to_load_from_cache(source.name, name, revision=source.revision)
        if isinstance(path, str):
            return Path(path)
    return None


def _fetch_one(source: Source, *names: str) -> None:
    """Download the first of these files that the Hub has, and raise if that fails.

    Left to itself, transformers takes a file that it failed to download for one that does not exist.
    """
    for name in names:
        cached = try_to_load_from_cache(source.name, name, revision=source.revision)
        if isinstance(cached, str):
            return
        if cached is None:  # any other value is the Hub's word that there is no such file
            with suppress(RemoteEntryNotFoundError):
                hf_hub_download(source.name, name, revision=source.revision)
                return


def _set_dropout(config: Any, rate: float) -> None:
    rate_names = [name for name, value in config.to_dict().items() if "dropout" in name and type(value) is float]
    config.update(dict.fromkeys(rate_names, float(rate)))


def _builder_for(config: Any) -> Any:
    """The Auto class that builds the checkpoint with its question-answering head, if it has one."""
    has_span_head = any(name.endswith("ForQuestionAnswering") for name in config.architectures or ())
    return AutoModelForQuestionAnswering if has_span_head else AutoModel


def _remove_pooler(transformer: Any) -> None:
    """It would get no gradient, which DDP refuses."""
    if hasattr(transformer, "pooler"):
        del transformer.pooler
        transformer.pooler = None  # now a plain attribute: a compiled copy would lack a submodule that is None


def _check_family(source: Source, config: Any) -> None:
    if config.model_type not in (*FAMILIES, *word_level.ARCHITECTURES):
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


def pinned(source: Source) -> Source:
    """The source at the Hub commit that was loaded, or as an absolute path."""
    if Path(source.name).is_dir():
        return Source(str(Path(source.name).resolve()))
    config = _cached_file(source, "config.json")
    return Source(source.name, config.parent.name) if config else source  # the cache names a folder by its commit
