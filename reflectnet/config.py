"""Typed settings. A recipe is YAML that states what differs from these defaults; unknown keys are errors."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
import yaml
from msgspec import Meta, Struct

from reflectnet.errors import UserError

Count = Annotated[int, Meta(ge=0)]
Size = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(ge=0, le=1e30)]
Share = Annotated[float, Meta(ge=0, lt=1)]
ReflectionPart = Literal[
    "encoder", "answer_embedding", "head_features", "choice", "span_states", "rivals", "ranker", "checker"
]
Precision = Literal["auto", "fp32", "bf16", "fp16"]
Dtype = Literal[Precision, "int8"]  # for answering only
Speed = Literal["exhaustive", "balanced", "fast"]
BertSize = Literal["large", "base", "tiny"]
SPEEDS: tuple[Speed, ...] = get_args(Speed)


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class DataConfig(Section, frozen=True):
    train: str | list[str] = ""
    """Files, folders or patterns."""
    extra: list[str] = []  # msgspec copies it
    """More to train on, of which nothing is held out: for questions that are unlike those the model will be asked."""
    dev: str | list[str] = ""
    """Reported on, and never fitted on."""
    limit: Size | None = None
    """Read only this many questions of train, and of dev."""
    holdout: Share = 0.1
    """The share of training pages kept from both stages, to fit probabilities and thresholds on."""
    single_span: bool | None = None
    """Train only on questions whose answer is one span. By default, only if the data is DROP."""
    cache: str | None = None
    """Where token stores and mined answers are kept for reuse. By default `cache/` beside the run folder."""
    workers: Size | None = None
    """Tokenising processes for each training process. By default the machine's cores are shared out."""


class WindowConfig(Section, frozen=True):
    length: Annotated[int, Meta(ge=16)] = 512
    """Sub-words in a window, with the question and special tokens."""
    step: Size = 192
    """Sub-words from the start of one window to the start of the next, at most."""
    max_question: Size = 64
    """Questions are cut to this many sub-words, or to half a window."""
    max_answer: Size = 40
    """The longest single-span answer, in sub-words."""


class AdapterConfig(Section, frozen=True):
    rank: Count = 0
    """The rank of the low-rank adapters. 0 tunes all weights instead."""
    frozen_layers: Count = 0
    """How many of the lowest layers get no adapter."""


class StageConfig(Section, frozen=True):
    epochs: Count = 2
    batch_size: Size = 32
    """Windows in one optimiser step, over all processes."""
    learning_rate: Amount = 3e-5
    """For the encoder or its adapters, and the span head."""
    head_learning_rate: Amount = 3e-4
    """For the other heads and the answer embedding, which start untrained."""
    warmup: Share = 0.1
    """The share of steps over which the rate rises. It then falls linearly to zero."""
    weight_decay: Amount = 0.01
    max_grad_norm: Annotated[float, Meta(gt=0)] = 1.0
    keep_best: Count = 1
    """How often in an epoch the weights are scored on held-out questions, to keep the best. 0 keeps the last."""


class MrcConfig(StageConfig, frozen=True):
    negatives: Amount = 1.0
    """Negative windows drawn for each positive one, afresh each epoch."""
    hard_negatives: Share = 0.5
    """The share of those that are the closest to their question, on a page that has its answer elsewhere."""
    hard_unanswerable: bool = False
    """Whether a page with no answer gives a hard negative too. Some such pages do hold one, which nobody marked."""
    ranked: bool = True
    """Whether the ranker orders the passages of training windows too. If not, BM25 does, at next to no cost."""
    folds: Count = 0
    """0 mines the training set with the model that trained on it, as the paper does. With 2 or more, each fold of it is
    mined by a further MRC model that trained on the other folds."""


class CheckerConfig(Section, frozen=True):
    name: str | None = None
    """A T5 on the Hub or in a folder, as a second reader. It needs a ranker, and several candidates."""
    rank: Annotated[int, Meta(ge=0, le=0)] = 0
    """Always 0: the checker is not tuned, and must already follow instructions, as Flan-T5 does."""
    every_window: bool = True
    """If not, it reads a later round's window only where the MRC model finds its best answer so far."""


class ReflectionConfig(StageConfig, frozen=True):
    epochs: Size = 2
    learning_rate: Amount = 1e-5
    hidden_size: Size = 256
    """The width of the layer that joins [CLS] and the head features."""
    rivals: bool = False
    """Also train on a right and a wrong answer of one window, so that the encoder must read which is marked."""
    span_states: bool = False
    """Whether `h` has the mean of the answer's own states after that of [CLS]. Always, with several candidates."""
    warm_start: bool = False
    """Fit the scorer on the features alone first, and start its weights for the encoder's state at zero."""
    without: list[ReflectionPart] = []  # msgspec copies it
    """Parts to leave out, for ablations."""
    candidates: Size = 1
    """1 scores the MRC model's best answer, as the paper does. With more, reflection chooses among answers of every
    type, and reads each one's own hidden states and what its rivals, the ranker and the checker say."""
    folds: Count = 0
    """With 2 or more, probabilities and thresholds are also fitted on the training questions: each fold of them is
    scored by a further reflection model that trained on the others. It needs `mrc.epochs=0`."""
    exact_spans: bool = False
    """A chosen answer that is a list is cut into its parts, and NQ's short score allows for doubt about its edges."""


class RuntimeConfig(Section, frozen=True):
    """How the work is done, not what it gives. These keys may change when a run is continued."""

    precision: Precision = "auto"
    """auto is bf16 where the device has it, or else fp16 on a GPU and fp32 on a CPU."""
    micro_batch: Size = 16
    """Windows that one process trains on at once. Gradients are accumulated up to `batch_size`."""
    read_batch: Size = 32
    """Windows that one process reads at once, in mining and prediction."""
    gradient_checkpointing: bool = False
    compile: bool = False
    """Train through `torch.compile`."""
    checkpoint_seconds: Amount = 600
    mining_chunk: Size = 128
    """Questions in one file of mined answers: the unit that processes share out and that a stop can lose."""
    dev_every: Size = 2000
    """Steps between dev figures, which are also given at the end of each epoch."""
    dev_questions: Count = 500
    """How many dev questions those figures are taken on."""
    trackers: list[Literal["tensorboard", "wandb"]] = []  # msgspec copies it


class Config(Section, frozen=True):
    encoder: str = "deepset/roberta-base-squad2"
    """A BERT-like model, a ReflectNet model whose MRC model is taken over, bidaf or qanet. The first two are folders,
    or `name` or `name@revision` on the Hub."""
    word_vectors: str = "google-bert/bert-base-uncased"
    """For bidaf and qanet: a GloVe text file, or an encoder whose embedding table and tokenizer are taken."""
    ranker: str | None = None
    """A cross-encoder on the Hub or in a folder. With one, the model trains on and reads ranked passages only."""
    output: str = "runs/run"
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    dropout: Share | None = None
    """Replaces every dropout rate of the encoder."""
    numbered_passages: Annotated[int, Meta(ge=0, le=1000)] = 0
    """So many of a page's first paragraphs, tables and lists get their number in their marker, as in BERT-joint."""
    table_headers: bool = True
    """Whether each cell of a table is read after its column's header. If not, a page has only its own words."""
    speed: Speed = "balanced"
    """How much of a long document the model reads by default, and in dev. Mining does not depend on it."""
    data: DataConfig = DataConfig()
    windows: WindowConfig = WindowConfig()
    adapters: AdapterConfig = AdapterConfig()
    mrc: MrcConfig = MrcConfig()
    checker: CheckerConfig = CheckerConfig()
    reflection: ReflectionConfig = ReflectionConfig()
    runtime: RuntimeConfig = RuntimeConfig()

    @property
    def method(self) -> str:
        """The name of the method that these settings ask for."""
        goes_beyond_paper = self.ranker or self.reflection.candidates > 1 or self.reflection.exact_spans
        return "ranked" if goes_beyond_paper else "paper"


def load_config(path: Path, overrides: Sequence[str] = ()) -> Config:
    """Read a recipe, and apply `key=value` overrides such as `data.limit=1000`."""
    settings = _parse_yaml(path.read_bytes(), str(path)) or {}
    return override_config(convert_config(settings, str(path)), overrides)


def override_config(config: Config, overrides: Sequence[str]) -> Config:
    """Keys that depend on one another are checked only once all are set, so their order does not matter."""
    for override in overrides:
        config = _with_override(config, override)
    _require_consistent(config)
    return config


def _with_override(config: Config, override: str) -> Config:
    key, equals, text = override.partition("=")
    if not equals:
        raise UserError(f"'{override}' is not a setting. Write key=value, such as data.limit=1000")
    settings = msgspec.to_builtins(config)
    *parents, name = key.split(".")
    section = settings
    for parent in parents:
        section = section.get(parent) if isinstance(section, dict) else None
    if not isinstance(section, dict) or name not in section:
        raise UserError(f"{override}: unknown key {key}. The keys are listed in docs/configuration.md")
    # Other values stay text until the key's type is known, so that output=2024 is a folder.
    section[name] = _parse_yaml(text, override) if text == "null" or text.startswith("[") else text
    return convert_config(settings, override)


def _require_consistent(config: Config) -> None:
    mrc = config.mrc
    reflection = config.reflection
    if mrc.folds == 1 or (mrc.folds and not mrc.epochs):
        raise UserError("mrc.folds must be 0, or at least 2 with mrc.epochs above 0")
    if reflection.folds == 1:
        raise UserError("reflection.folds must be 0, or at least 2")
    if reflection.folds and mrc.epochs:
        raise UserError("reflection.folds needs mrc.epochs=0: a reader is too often right on what it trained on")
    if {"encoder", "head_features"} <= set(reflection.without):
        raise UserError("reflection.without: without the encoder and the head features there is nothing to read")
    if reflection.rivals and config.method != "paper":
        raise UserError("reflection.rivals is for the paper's method. With a ranker, set reflection.candidates instead")
    if config.checker.name and not (config.ranker and reflection.candidates > 1):
        raise UserError("checker.name needs a ranker, and reflection.candidates above 1")


def flatten(section: Struct, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting under its dotted key."""
    for name, value in msgspec.structs.asdict(section).items():
        if isinstance(value, Struct):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _parse_yaml(text: bytes | str, place: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{place}{line}: not valid YAML: {error.problem}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"{place}: not a YAML recipe") from error


def convert_config(settings: Any, place: str) -> Config:
    try:
        return msgspec.convert(settings, Config, strict=False)
    except msgspec.ValidationError as error:
        cause = re.sub(r" - at `\$\.(.*)`", r" in \1", str(error))
        raise UserError(f"{place}: {cause.replace('Object contains unknown field', 'unknown key')}") from error
