"""A run: the stages in order. Each leaves its result on disk, and is skipped when that is there."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import torch
from accelerate import Accelerator

from reflectnet.config import Config, Speed, flatten
from reflectnet.datasets import history, leaderboard, read_examples
from reflectnet.datasets.example import Example, Prediction
from reflectnet.methods.effort import EFFORTS, Effort
from reflectnet.models.model import Model
from reflectnet.models.reflection import ReflectionModel
from reflectnet.reading.calibrating import Answered, accuracy_by_type, outcomes, refit
from reflectnet.reading.policy import Policy
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring import nq
from reflectnet.scoring.calibration import Calibration
from reflectnet.scoring.report.writing import write_report
from reflectnet.scoring.verdict import SILENCE
from reflectnet.system import progress
from reflectnet.system.files import write_json, write_whole
from reflectnet.training import checking, environment, loop, processes
from reflectnet.training.card import card
from reflectnet.training.inputs import load_inputs, reflection_folds, starting_encoder, starting_model
from reflectnet.training.mining import Mined, MinedSubset, mine
from reflectnet.training.reflecting import ReflectionTask
from reflectnet.training.rivals import Pairs, find_pairs
from reflectnet.training.run_folder import RunFolder, stored_metrics
from reflectnet.training.tasks import MrcTask
from reflectnet.windows.store import TokenStore

OUTCOMES = "outcomes.json"


def run(config: Config) -> dict[str, nq.Metrics] | None:
    """Train, or go on training. The first process returns the dev metrics, by heuristic and by reflection score."""
    folder = RunFolder(config)
    accelerator = processes.start(config.runtime, folder.path)
    complete(config, folder, accelerator)
    processes.stop(accelerator)
    if not accelerator.is_main_process:
        return None
    return stored_metrics(folder.path)


def complete(config: Config, folder: RunFolder, accelerator: Accelerator) -> None:
    with ExitStack() as stack:
        processes.on_main(accelerator, lambda: stack.enter_context(folder.claim()))
        if folder.metrics.exists():
            progress.note(f"{folder.path} is already finished, and stays as it is")
        else:
            Run(config, folder, accelerator).finish()


class Run:
    def __init__(self, config: Config, folder: RunFolder, accelerator: Accelerator) -> None:
        self.config = config
        self.folder = folder
        self.accelerator = accelerator
        self.inputs = load_inputs(config, folder)
        self.predictor = self._predictor(self.inputs.model)
        fingerprints = {"data.train": self.inputs.train.fingerprint, "data.dev": self.inputs.dev.fingerprint}
        processes.on_main(accelerator, lambda: self._begin(fingerprints))

    def finish(self) -> None:
        """Train the MRC model, mine, train reflection, calibrate, and report on dev."""
        inputs = self.inputs
        accelerator = self.accelerator
        progress.note(
            f"{len(inputs.questions):,} questions to train on, {len(inputs.held_out):,} held out, "
            f"{len(inputs.dev):,} in dev; "
            f"{accelerator.num_processes} x {accelerator.device.type}, {self.predictor.runner.precision}"
        )
        processes.track(accelerator, self.folder.path, {key: str(value) for key, value in flatten(self.config)})
        if self.folder.model.exists():
            dev = self.read_dev()
        else:
            dev = self.stage_one()
            self._stage_two(dev)
        self._drop_checkpoint("reflection")
        for number in range(1, self.config.reflection.folds + 1):
            self._drop_checkpoint(f"reflection-fold{number}")

        progress.note("Scoring dev")
        best = checking.reflect(self.predictor, dev, range(len(inputs.dev)))
        if accelerator.is_main_process:
            self._write_accuracy(checking.answers(dev.store, best))
            self._write_results(dev, best)

    def stage_one(self) -> Mined:
        """Train the MRC model, and give its answers to dev."""
        self.train_mrc()
        return self.read_dev()

    def train_mrc(self) -> None:
        self._train_mrc(self.predictor, self.inputs.questions, self.folder.mrc)

    def read_dev(self) -> Mined:
        return self._mine(self.predictor, self.inputs.dev, "Reading dev", self.predictor.effort)

    def mrc_task(self, predictor: Predictor, questions: Sequence[int], name: str) -> MrcTask:
        train = self.inputs.train
        sampler = predictor.trainable.sampler(train, questions, self.config, self.folder.cache)
        return MrcTask(predictor, sampler, self.inputs.dev, train.subset(self.inputs.held_out), self.config, name)

    def rival_pairs(self, store: TokenStore, title: str) -> Pairs:
        return find_pairs(self.predictor.runner, store, self.folder.cache, self.config.runtime.mining_chunk, title)

    def _begin(self, fingerprints: dict[str, str]) -> None:
        self.folder.begin(fingerprints)
        if not self.folder.metrics.exists():  # `ablate` opens a finished run
            devices = environment.describe_devices(self.accelerator, self.config.runtime.precision)
            environment.record(self.folder.environment, self.inputs.model.pretrained.source, devices)

    def _train_mrc(self, predictor: Predictor, questions: Sequence[int], saved: Path) -> None:
        if not saved.exists():
            if self.config.mrc.epochs:
                self._train(self.mrc_task(predictor, questions, saved.name))
            processes.on_main(self.accelerator, lambda: predictor.model.save(saved))
        self._drop_checkpoint(saved.name)

    def _stage_two(self, dev: Mined) -> None:
        train = self._mine_train()
        # Reflection learns little from an MRC model that is far more often right on what it trained on.
        for name, questions in (("trained on", self.inputs.questions), ("held out", self.inputs.held_out)):
            if questions and self.accelerator.is_main_process:
                progress.note(f"Mining, {name}: {checking.describe_mined(self.predictor, train, questions)}")
        out_of_fold = self._answer_out_of_fold(train, dev)
        self._train_reflection(train, self.inputs.questions, dev, "reflection")
        self._calibrate(train, out_of_fold)
        processes.on_main(self.accelerator, lambda: self.inputs.model.save(self.folder.model))

    def _mine_train(self) -> Mined:
        store = self.inputs.train
        held_out = self.inputs.held_out
        if not self.inputs.folds:
            return self._mine(self.predictor, store, "Mining")
        subsets = [self._mine_fold(number, fold) for number, fold in enumerate(self.inputs.folds, start=1)]
        if held_out:
            subsets.append(MinedSubset(held_out, self._mine(self.predictor, store.subset(held_out), "Mining held out")))
        return Mined.join(store, subsets)

    def _mine_fold(self, number: int, fold: list[int]) -> MinedSubset:
        """With a further MRC model, which trains on the other folds."""
        saved = self.folder.stage_one / f"fold{number}"
        predictor = self._predictor(Model.from_pretrained(saved) if saved.exists() else starting_model(self.config))
        predictor.model.seen = self.inputs.model.seen
        self._train_mrc(predictor, sorted(set(self.inputs.questions) - set(fold)), saved)
        return MinedSubset(fold, self._mine(predictor, self.inputs.train.subset(fold), f"Mining fold {number}"))

    def _train_reflection(self, train: Mined, questions: Sequence[int], dev: Mined, name: str) -> None:
        reflection = self._new_reflection()
        held_out = self.inputs.held_out
        wants_pairs = self.config.reflection.rivals and reflection.reads_marks
        pairs = self.rival_pairs(train.store, "Finding rivals") if wants_pairs else None
        self._train(
            ReflectionTask(self.predictor, reflection, train, questions, held_out, dev, self.config, name, pairs)
        )

    def _new_reflection(self) -> ReflectionModel:
        """With folds, it starts from the encoder as it was before the run, which does not know the mined answers."""
        untuned = starting_encoder(self.config).mrc.encoder.tuned() if self.inputs.folds else {}
        torch.manual_seed(self.config.seed)
        shape = self.predictor.trainable.reflection_shape(self.config.reflection)
        reflection = ReflectionModel(self.inputs.model.mrc.encoder, shape)
        if untuned:
            for name, weight in reflection.encoder.tuned().items():
                weight.data.copy_(untuned[name])
        return reflection

    def _answer_out_of_fold(self, train: Mined, dev: Mined) -> dict[Speed, list[Answered]]:
        """Training questions, each by a scorer that left it out, at each speed for which mining covers them all."""
        folds = reflection_folds(self.config, self.inputs)
        questions = [question for fold in folds for question in fold.to_calibrate_on]
        efforts = [effort for effort in EFFORTS.values() if not self._not_covered(train, questions, effort)]
        answers: dict[Speed, list[Answered]] = {speed: [] for speed in EFFORTS}
        for number, fold in enumerate(folds, start=1):
            self._train_reflection(train, fold.to_train_on, dev, f"reflection-fold{number}")
            for effort in efforts:
                best = checking.reflect(self.predictor, train, fold.to_calibrate_on, effort)
                answers[effort.speed] += checking.answers(train.store.subset(fold.to_calibrate_on), best)
        return answers

    def _calibrate(self, train: Mined, out_of_fold: dict[Speed, list[Answered]]) -> None:
        """At each speed. Only the documents that it reads otherwise than mining did are read again."""
        held_out = self.inputs.held_out
        for speed, effort in EFFORTS.items():
            again = self._not_covered(train, held_out, effort)
            covered = sorted(set(held_out) - set(again))
            best = checking.reflect(self.predictor, train, covered, effort)
            if again:
                mined = self._mine(self.predictor, train.store.subset(again), f"Reading held out, {speed}", effort)
                best += checking.reflect(self.predictor, mined, range(len(again)), effort)
            answers = checking.answers(train.store.subset(covered + again), best)
            self.predictor.model.calibrations[speed] = refit(Calibration(), [*answers, *out_of_fold[speed]])
        for part in ("long", "short"):
            if not self.predictor.calibration[part].fitted:
                progress.note(f"{len(held_out)} held-out questions cannot calibrate {part} answers, which stay raw")

    def _not_covered(self, mined: Mined, questions: Sequence[int], effort: Effort) -> list[int]:
        return [question for question in questions if not mined.covers(question, self.predictor.trainable, effort)]

    def _write_accuracy(self, answers: Sequence[Answered]) -> None:
        by_type = accuracy_by_type(answers)
        shown = (f"{kind} {count.right} of {count.questions}" for kind, count in by_type.items() if count.questions)
        progress.note(f"Best guess right on dev: {', '.join(shown)}")
        write_json(self.folder.path / "types.json", by_type)
        write_json(self.folder.path / OUTCOMES, outcomes(answers, "given"))

    def _write_results(self, dev: Mined, best: checking.Best) -> None:
        folder = self.folder
        reflected = self._predictions(best, Policy())
        heuristic = self._predictions(checking.heuristic(self.predictor, dev), Policy("heuristic"))
        leaderboard.write(folder.predictions, reflected)
        leaderboard.write(folder.heuristic_predictions, heuristic)
        gold = checking.gold_of(dev.store)
        systems = {"reflection": reflected, "heuristic": heuristic}
        write_report(folder.report, gold, systems, self._dev_examples(), history.read(folder.path))
        metrics = {"heuristic": nq.score(gold, heuristic), "reflection": nq.score(gold, reflected)}
        text = card(self.config, self.inputs, environment.read(folder.environment), metrics)
        write_whole(folder.model / "README.md", text.encode())
        write_json(folder.metrics, metrics)

    def _predictions(self, best: checking.Best, policy: Policy) -> list[Prediction]:
        verdicts = (policy.verdict(self.predictor.calibration, scored) if scored else SILENCE for scored in best)
        return [verdict.prediction(example) for verdict, example in zip(verdicts, self._dev_examples(), strict=True)]

    def _dev_examples(self) -> Iterator[Example]:
        """From their files again: the store has no byte offsets."""
        return read_examples(self.inputs.dev_files, self.config.data.limit)

    def _predictor(self, model: Model) -> Predictor:
        return Predictor(model, self.accelerator.device, self.config.runtime.read_batch, self.config.runtime.precision)

    def _mine(self, predictor: Predictor, store: TokenStore, title: str, effort: Effort | None = None) -> Mined:
        chunk_size = self.config.runtime.mining_chunk
        return mine(predictor, store, self.folder.cache, chunk_size, title, effort or predictor.trainable.mining_effort)

    def _train(self, task: loop.Task) -> None:
        # Weights & Biases drops steps that do not rise, so each stage counts on from those before it.
        others = [rows for name, rows in history.read(self.folder.path).items() if name != task.name]
        logged_steps = sum(int(rows[-1]["step"]) for rows in others)
        state = loop.train(task, self.config, self.accelerator, self.folder.checkpoint(task.name), logged_steps)
        processes.on_main(self.accelerator, lambda: history.write(self.folder.path, task.name, state.history))

    def _drop_checkpoint(self, stage: str) -> None:
        if self.accelerator.is_main_process:
            self.folder.checkpoint(stage).unlink(missing_ok=True)
