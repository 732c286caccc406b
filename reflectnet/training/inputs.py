"""What a run starts from: a model, the token stores, and the split of the training data. All of it is checked here."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from reflectnet.config import Config, flatten
from reflectnet.datasets import is_drop, note_left_out
from reflectnet.datasets.records import find_files
from reflectnet.documents.annotation import AnswerType
from reflectnet.errors import UserError
from reflectnet.models.checker import Checker
from reflectnet.models.model import MANIFEST, Model
from reflectnet.models.pretrained import Source, load_pretrained
from reflectnet.models.ranker import Ranker
from reflectnet.models.word_level import ARCHITECTURES
from reflectnet.models.word_level.untrained import untrained
from reflectnet.scoring.calibration import Calibration
from reflectnet.training.processes import cores_per_process
from reflectnet.training.run_folder import RunFolder
from reflectnet.windows.preparation import prepare
from reflectnet.windows.store import TokenStore


@dataclass(frozen=True)
class Inputs:
    model: Model
    """The furthest that the run has come."""
    train: TokenStore
    dev: TokenStore
    dev_files: list[Path]
    questions: list[int]
    """Those of `train` that are trained on."""
    held_out: list[int]
    folds: list[list[int]]
    """`questions` again, split by page for out-of-fold mining; empty without it."""


def load_inputs(config: Config, folder: RunFolder) -> Inputs:
    data = config.data
    train_files, dev_files = _files(data.train, "train"), _files(data.dev, "dev")
    saved = next(filter(Path.exists, [folder.model, folder.mrc]), None)
    model = Model.from_pretrained(saved, config.dropout) if saved else starting_model(config)
    workers, processes = data.workers or cores_per_process(), int(os.environ.get("WORLD_SIZE", "1"))
    dev = prepare(dev_files, model.tokenizer, folder.cache, data.limit, workers, processes)
    extra = find_files(data.extra, " (data.extra)") if data.extra else []
    train = prepare(train_files + extra, model.tokenizer, folder.cache, data.limit, workers, processes)

    # A page's hash decides, so runs with any seed, and runs that start from this one, hold out the same pages.
    pages, keys = train.column("origin"), train.column("key")
    is_own = train.files < len(train_files)
    trained = ~np.isin(pages, pages[is_own & (pages < int(data.holdout * 2**63))]) | np.isin(pages, model.seen)
    if not trained.any():
        raise UserError(f"data.holdout={data.holdout} leaves no page to train on. Lower it, or add data")
    note_left_out(train_files)
    model.seen = np.unique(np.concatenate([model.seen, pages[trained], keys[trained]]))
    held = is_own & ~np.isin(
        keys, model.seen
    )  # which also drops a copy of a trained question under another page's name
    if data.single_span or (data.single_span is None and all(map(is_drop, train_files))):
        trained &= np.array([train.target(index).type == AnswerType.SINGLE_SPAN for index in range(len(train))])
        if not trained.any():
            raise UserError("data.train has no single-span question to train on")
    count = config.mrc.folds
    folds = [np.flatnonzero(trained & (pages % count == fold)).tolist() for fold in range(count)]
    if not all(folds):
        raise UserError(f"data.train has too few pages for mrc.folds={count}")
    return Inputs(model, train, dev, dev_files, np.flatnonzero(trained).tolist(), np.flatnonzero(held).tolist(), folds)


def reflection_folds(config: Config, inputs: Inputs) -> list[tuple[list[int], list[int]]]:
    """For each fold, the questions to train on, and those to calibrate on: of `data.train`, and new to the reader."""
    if not (count := config.reflection.folds):
        return []
    questions, seen = np.array(inputs.questions), starting_model(config, alone=True).seen
    pages, keys = (inputs.train.column(name)[questions] for name in ("origin", "key"))
    is_own = inputs.train.files[questions] < len(_files(config.data.train, "train"))
    is_new = is_own & ~np.isin(pages, seen) & ~np.isin(keys, seen)
    folds = [(questions[pages % count != at], questions[is_new & (pages % count == at)]) for at in range(count)]
    return [(rest.tolist(), own.tolist()) for rest, own in folds if len(rest) and len(own)]


def starting_model(config: Config, alone: bool = False) -> Model:
    """What `encoder` names, with new heads where it has none. If `alone`, no ranker or checker is added."""
    torch.manual_seed(config.seed)
    named = Path(config.encoder).expanduser()
    if (named / MANIFEST).exists():
        model = Model.from_pretrained(named, config.dropout)
        for (key, theirs), (_, ours) in zip(flatten(model.mrc.encoder.adapters), flatten(config.adapters), strict=True):
            if theirs != ours:
                raise UserError(f"{named} was trained with adapters.{key}={theirs}. Set the same to start from it")
        model.windows, model.calibrations = config.windows, {"exhaustive": Calibration()}
        model.reflection = None
    elif config.mrc.epochs == 0:
        raise UserError("mrc.epochs=0 keeps a trained MRC model, so encoder must name one, such as runs/first/model")
    elif config.encoder in ARCHITECTURES:
        if config.adapters.rank:
            raise UserError(f"{config.encoder} starts untrained, so it has no weights to adapt. Set adapters.rank=0")
        network = untrained(config.encoder, config.word_vectors, config.dropout)
        model = Model.from_encoder(network, config.windows, config.adapters)
    else:
        pretrained = load_pretrained(_source(config.encoder), config.dropout)
        model = Model.from_encoder(pretrained, config.windows, config.adapters)
    if config.windows.length > (longest := model.pretrained.max_length()):
        raise UserError(f"windows.length is {config.windows.length}, but {config.encoder} reads at most {longest}")
    model.speed, model.candidates = config.speed, config.reflection.candidates
    model.exact_spans = config.reflection.exact_spans
    if alone:
        return model
    model.ranker = Ranker(_source(config.ranker)) if config.ranker else None
    if not config.checker.name:
        model.checker = None
    elif not model.checker:
        model.checker = Checker(_source(config.checker.name), config.checker.rank).eval()
    if model.checker:
        model.checker.every_window = config.checker.every_window
    return model


def _source(name: str) -> Source:
    folder = Path(name).expanduser()
    return Source(str(folder) if folder.is_dir() else name)


def _files(patterns: str | list[str], split: str) -> list[Path]:
    if not patterns:
        raise UserError(f"data.{split} is not set. Name the data with data.{split}=FILE")
    return find_files(patterns, f" (data.{split}). For NQ, get the data with: reflectnet download nq --split {split}")
