"""A run: the stages in order. Each leaves its result on disk, and is skipped when that is there."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import jsonlines
import msgspec
import numpy as np
import torch
from accelerate import Accelerator

from reflectnet import progress
from reflectnet.config import Config, flatten
from reflectnet.errors import UserError
from reflectnet.examples import Integers, Prediction
from reflectnet.files import whole, write_whole
from reflectnet.formats import leaderboard, read_examples
from reflectnet.formats.records import find_files
from reflectnet.models.model import MANIFEST, Model
from reflectnet.models.pretrained import Source, load_pretrained
from reflectnet.reader import Reader, calibrated
from reflectnet.scoring import calibration, nq
from reflectnet.training import checking, loop, processes
from reflectnet.training.mining import Mined, mine
from reflectnet.training.run_folder import RunFolder
from reflectnet.training.tasks import MrcTask, ReflectionTask
from reflectnet.windows.preparation import prepare


def run(config: Config) -> dict[str, nq.Metrics] | None:
    """Train, or go on training. The first process returns the dev metrics, by heuristic and by reflection score."""
    folder = RunFolder(config)
    accelerator = processes.start(config.runtime, folder.path)
    with ExitStack() as stack:
        processes.on_main(accelerator, lambda: stack.enter_context(folder.claim()))
        if folder.metrics.exists():
            progress.note(f"{folder.path} is already finished, and stays as it is. For a new run, set output=...")
            accelerator.end_training()
        else:
            _Run(config, folder, accelerator).finish()
    if not accelerator.is_main_process:
        return None
    return msgspec.json.decode(folder.metrics.read_bytes(), type=dict[str, nq.Metrics])


def split_by_page(pages: Integers, share: float, trained_pages: Integers) -> tuple[list[int], list[int]]:
    """Questions to train on, and to hold out. A page's hash decides, so runs with any seed hold out the same pages."""
    held = (pages < int(share * 2**63)) & ~np.isin(pages, trained_pages)
    return np.flatnonzero(~held).tolist(), np.flatnonzero(held).tolist()


class _Run:
    def __init__(self, config: Config, folder: RunFolder, accelerator: Accelerator) -> None:
        """Reads and checks all the inputs."""
        self.config, self.folder, self.accelerator = config, folder, accelerator
        data, runtime = config.data, config.runtime
        train_files, self.dev_files = _files(data.train, "train"), _files(data.dev, "dev")
        self.model = _starting_model(config, folder)
        self.reader = Reader(self.model, accelerator.device, runtime.read_batch, runtime.precision)
        workers = data.workers or processes.cores_per_process()
        self.dev = prepare(self.dev_files, self.model.tokenizer, folder.cache, data.limit, workers)
        self.train = prepare(train_files, self.model.tokenizer, folder.cache, data.limit, workers)
        self.questions, self.held_out = split_by_page(self.train.pages, data.holdout, self.model.trained_pages)
        if not self.questions:
            raise UserError(f"data.holdout={data.holdout} leaves no page to train on. Lower it, or add data")
        self.model.trained_pages = np.union1d(self.model.trained_pages, self.train.pages[self.questions])

    def finish(self) -> None:
        config, folder, accelerator = self.config, self.folder, self.accelerator
        has_mrc, has_model = folder.mrc.exists(), folder.model.exists()
        learns_to_read = config.mrc.epochs and not has_mrc and not has_model
        mrc_task = MrcTask(self.reader, self.train, self.questions, self.dev, config) if learns_to_read else None
        fingerprints = {"data.train": self.train.fingerprint, "data.dev": self.dev.fingerprint}
        processes.on_main(accelerator, lambda: folder.begin(fingerprints))
        progress.note(
            f"{len(self.questions):,} questions to train on, {len(self.held_out):,} held out, "
            f"{len(self.dev):,} in dev; {accelerator.num_processes} x {accelerator.device.type}, {self.reader.precision}"
        )
        accelerator.init_trackers("reflectnet", {key: str(value) for key, value in flatten(config)})

        if mrc_task:
            self._train(mrc_task)
        if not has_mrc and not has_model:
            processes.on_main(accelerator, lambda: self.model.save(folder.mrc))
        self._drop_checkpoint("mrc")
        dev = mine(self.reader, self.dev, folder.cache, config.runtime.mining_chunk, "Reading dev")
        if not has_model:
            train = mine(self.reader, self.train, folder.cache, config.runtime.mining_chunk, "Mining")
            self._train(ReflectionTask(self.reader, train, self.questions, dev, config))
            self._calibrate(train)
            processes.on_main(accelerator, lambda: self.model.save(folder.model))
        self._drop_checkpoint("reflection")

        progress.note("Scoring dev")
        logits = checking.reflect(self.reader, dev, range(len(self.dev)))
        accelerator.end_training()
        if accelerator.is_main_process:
            self._report(dev, [calibrated(raw, self.model.calibration) for raw in logits])

    def _train(self, task: loop.Task) -> None:
        earlier, logged_steps = self.folder.history("mrc"), 0
        if task.name != "mrc" and earlier.exists():  # Weights & Biases drops steps that do not rise
            with jsonlines.open(earlier) as rows:
                logged_steps = max(row["step"] for row in rows)
        state = loop.train(task, self.config, self.accelerator, self.folder.checkpoint(task.name), logged_steps)
        if self.accelerator.is_main_process:
            with whole(self.folder.history(task.name)) as draft, jsonlines.open(draft, "w") as writer:
                writer.write_all(state.history)

    def _drop_checkpoint(self, stage: str) -> None:
        if self.accelerator.is_main_process:
            self.folder.checkpoint(stage).unlink(missing_ok=True)

    def _calibrate(self, train: Mined) -> None:
        gold = checking.gold_of(self.train, self.held_out)
        logits = nq.outcomes(gold, checking.reflect(self.reader, train, self.held_out))
        heuristic = nq.outcomes(gold, checking.heuristic(train, self.held_out))
        self.model.calibration = calibration.Calibration(*map(calibration.fit, logits, heuristic))
        for kind, calibrator in msgspec.structs.asdict(self.model.calibration).items():
            if not calibrator.fitted:
                progress.note(
                    f"{len(gold)} held-out questions cannot calibrate {kind} answers, which stay uncalibrated"
                )

    def _report(self, dev: Mined, predictions: Sequence[Prediction]) -> None:
        examples = read_examples(self.dev_files, self.config.data.limit)  # the store keeps no byte offsets
        located = [
            p._replace(answer=e.document.with_bytes(p.answer)) for p, e in zip(predictions, examples, strict=True)
        ]
        leaderboard.write(self.folder.predictions, located)
        questions = range(len(self.dev))
        gold = checking.gold_of(self.dev, questions)
        metrics = {
            "heuristic": nq.score(gold, checking.heuristic(dev, questions)),
            "reflection": nq.score(gold, located),
        }
        write_whole(self.folder.metrics, msgspec.json.format(msgspec.json.encode(metrics)) + b"\n")


def _files(patterns: str | list[str], split: str) -> list[Path]:
    if not patterns:
        raise UserError(f"data.{split} is not set. Name the data with data.{split}=FILE")
    return find_files(patterns, f" (data.{split}). For NQ, get the data with: reflectnet download nq --split {split}")


def _starting_model(config: Config, folder: RunFolder) -> Model:
    """The furthest that this run has come, or else what `encoder` names."""
    for saved in (folder.model, folder.mrc):
        if saved.exists():
            return Model.from_pretrained(saved, config.dropout)
    torch.manual_seed(config.seed)
    named = Path(config.encoder).expanduser()
    if (named / MANIFEST).exists():
        model = Model.from_pretrained(named, config.dropout)
        for (key, theirs), (_, ours) in zip(flatten(model.mrc.encoder.adapters), flatten(config.adapters), strict=True):
            if theirs != ours:
                raise UserError(f"{named} was trained with adapters.{key}={theirs}. Set the same to start from it")
        model.windows, model.reflection, model.calibration = config.windows, None, calibration.Calibration()
    elif config.mrc.epochs == 0:
        raise UserError("mrc.epochs=0 keeps a trained MRC model, so encoder must name one, such as runs/first/model")
    else:
        pretrained = load_pretrained(Source(str(named) if named.is_dir() else config.encoder), config.dropout)
        model = Model.from_encoder(pretrained, config.windows, config.adapters)
    if config.windows.length > (longest := model.pretrained.max_length()):
        raise UserError(f"windows.length is {config.windows.length}, but {config.encoder} reads at most {longest}")
    return model
