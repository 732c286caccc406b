"""What a run starts from: a model, the token stores, and the split of the training data. All of it is checked here."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from reflectnet.config import Config, flatten
from reflectnet.datasets import is_drop, note_left_out
from reflectnet.datasets.records import find_files
from reflectnet.documents.annotation import AnswerType
from reflectnet.documents.document import Integers
from reflectnet.errors import UserError
from reflectnet.methods.registry import module_of
from reflectnet.models.model import MANIFEST, Model, source_of, uncalibrated, where_is
from reflectnet.models.pretrained import load_pretrained
from reflectnet.models.word_level import ARCHITECTURES
from reflectnet.models.word_level.untrained import untrained
from reflectnet.training.processes import cores_per_process
from reflectnet.training.run_folder import RunFolder
from reflectnet.windows.preparation import prepare
from reflectnet.windows.store import TokenStore

Mask = NDArray[np.bool_]
"""One flag for each question of a store."""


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


class ReflectionFold(NamedTuple):
    to_train_on: list[int]
    to_calibrate_on: list[int]
    """Of `data.train`, and new to the MRC model."""


def load_inputs(config: Config, folder: RunFolder) -> Inputs:
    data = config.data
    train_files = _files(data.train, "train")
    dev_files = _files(data.dev, "dev")
    saved = next(filter(Path.exists, [folder.model, folder.mrc]), None)
    model = Model.from_pretrained(saved, config.dropout) if saved else starting_model(config)
    workers = data.workers or cores_per_process()
    processes = int(os.environ.get("WORLD_SIZE", "1"))
    dev = prepare(dev_files, model.tokenizer, folder.cache, data.limit, workers, processes)
    extra_files = find_files(data.extra, " (data.extra)") if data.extra else []
    all_train_files = train_files + extra_files
    train = prepare(all_train_files, model.tokenizer, folder.cache, data.limit, workers, processes, may_leave_out=True)

    pages = train.column("origin")
    keys = train.column("key")
    is_extra = train.files >= len(train_files)
    is_trained = _is_trained(pages, is_extra, model.seen, data.holdout)
    note_left_out(train_files)
    model.seen = np.unique(np.concatenate([model.seen, pages[is_trained], keys[is_trained]]))
    # Going by the question's hash also drops a copy of a trained question under another page's name.
    is_held_out = ~is_extra & ~np.isin(keys, model.seen)

    if data.single_span or (data.single_span is None and all(map(is_drop, train_files))):
        is_trained &= np.array([train.target(index).type == AnswerType.SINGLE_SPAN for index in range(len(train))])
        if not is_trained.any():
            raise UserError("data.train has no single-span question to train on")
    fold_count = config.mrc.folds
    folds = [_questions(is_trained & (pages % fold_count == fold)) for fold in range(fold_count)]
    if not all(folds):
        raise UserError(f"data.train has too few pages for mrc.folds={fold_count}")
    return Inputs(model, train, dev, dev_files, _questions(is_trained), _questions(is_held_out), folds)


def reflection_folds(config: Config, inputs: Inputs) -> list[ReflectionFold]:
    """Split by page. Empty without `reflection.folds`."""
    fold_count = config.reflection.folds
    if not fold_count:
        return []
    questions = np.array(inputs.questions)
    pages = inputs.train.column("origin")[questions]
    keys = inputs.train.column("key")[questions]
    seen_before = starting_encoder(config).seen
    is_extra = inputs.train.files[questions] >= len(_files(config.data.train, "train"))
    is_new = ~is_extra & ~np.isin(pages, seen_before) & ~np.isin(keys, seen_before)
    folds = []
    for number in range(fold_count):
        in_fold = pages % fold_count == number
        folds.append(ReflectionFold(questions[~in_fold].tolist(), questions[in_fold & is_new].tolist()))
    return [fold for fold in folds if fold.to_train_on and fold.to_calibrate_on]


def starting_model(config: Config) -> Model:
    """The starting encoder, with the method that the recipe asks for."""
    model = starting_encoder(config)
    module_of(config.method).configure(model, config)
    model.method = config.method
    model.speed = config.speed
    return model


def starting_encoder(config: Config) -> Model:
    """What `encoder` names, with new heads where it has none."""
    torch.manual_seed(config.seed)
    folder = None if config.encoder in ARCHITECTURES else where_is(config.encoder)
    if isinstance(folder, Path) and (folder / MANIFEST).exists():
        model = _first_stage_of(folder, config)
    elif config.mrc.epochs == 0:
        raise UserError("mrc.epochs=0 keeps a trained MRC model, so encoder must name one, such as runs/first/model")
    elif config.encoder in ARCHITECTURES:
        if config.adapters.rank:
            raise UserError(f"{config.encoder} starts untrained, so it has no weights to adapt. Set adapters.rank=0")
        network = untrained(config.encoder, config.word_vectors, config.dropout)
        model = Model.from_encoder(network, config.windows, config.adapters)
    else:
        pretrained = load_pretrained(source_of(config.encoder), config.dropout)
        model = Model.from_encoder(pretrained, config.windows, config.adapters)
    _choose_insertions(model, config)
    longest = model.pretrained.max_length()
    if config.windows.length > longest:
        raise UserError(f"windows.length is {config.windows.length}, but {config.encoder} reads at most {longest}")
    return model


def _choose_insertions(model: Model, config: Config) -> None:
    """Markers and table headers. A model that is trained further keeps any numbers that it had."""
    markers = dict(model.tokenizer.markers)
    for kind in markers.keys() & {"paragraph", "table", "list"}:
        markers |= {
            f"{kind} {number}": f"{markers[kind]} {number}" for number in range(1, config.numbered_passages + 1)
        }
    changes_markers = markers != model.tokenizer.markers
    changes_headers = config.table_headers != model.tokenizer.table_headers
    if not (changes_markers or changes_headers):
        return
    if config.mrc.epochs == 0 and changes_markers:
        raise UserError(f"{config.encoder} was not trained with so many numbered_passages. Lower it, or set mrc.epochs")
    if config.mrc.epochs == 0:
        raise UserError(f"{config.encoder} was trained with the other table_headers. Change it, or set mrc.epochs")
    model.tokenizer = model.tokenizer.inserting(dict(sorted(markers.items())), config.table_headers)


def _first_stage_of(folder: Path, config: Config) -> Model:
    model = Model.from_pretrained(folder, config.dropout)
    wanted = dict(flatten(config.adapters))
    for key, stored in flatten(model.mrc.encoder.adapters):
        if stored != wanted[key]:
            raise UserError(f"{folder} was trained with adapters.{key}={stored}. Set the same to start from it")
    model.windows = config.windows
    model.calibrations = uncalibrated()
    model.reflection = None
    return model


def _is_trained(pages: Integers, is_extra: Mask, seen: Integers, holdout: float) -> Mask:
    """A page's hash decides, so runs with any seed, and runs that start from this one, hold out the same pages."""
    is_drawn = pages < int(holdout * 2**63)  # hashes are spread evenly over 63 bits
    # Extra data holds nothing out. But its questions on a page that is held out are not trained on either.
    is_on_held_out_page = np.isin(pages, pages[is_drawn & ~is_extra])
    # A page that the starting model has trained on is of no use for calibration.
    is_trained: Mask = ~is_on_held_out_page | np.isin(pages, seen)
    if not is_trained.any():
        raise UserError(f"data.holdout={holdout} leaves no page to train on. Lower it, or add data")
    return is_trained


def _questions(mask: Mask) -> list[int]:
    questions: list[int] = np.flatnonzero(mask).tolist()
    return questions


def _files(patterns: str | list[str], split: str) -> list[Path]:
    if not patterns:
        raise UserError(f"data.{split} is not set. Name the data with data.{split}=FILE")
    return find_files(patterns, f" (data.{split}). For NQ, get the data with: reflectnet download nq --split {split}")
