"""A run: the stages in order. Each leaves its result on disk, and is skipped when that is there."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import msgspec
import torch
from accelerate import Accelerator

from reflectnet.config import SPEEDS, Config, Speed, flatten
from reflectnet.datasets import history, leaderboard, read_examples
from reflectnet.datasets.example import Prediction
from reflectnet.models.model import Model
from reflectnet.models.reflection import ReflectionModel
from reflectnet.reading.calibrating import Answered, Answers, accuracy_by_type, outcomes, refit
from reflectnet.reading.guess import Guess
from reflectnet.reading.policy import Policy
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring import nq
from reflectnet.scoring.calibration import Calibration
from reflectnet.scoring.report.writing import write_report
from reflectnet.scoring.verdict import SILENCE
from reflectnet.system import progress
from reflectnet.system.files import write_json
from reflectnet.training import checking, loop, processes
from reflectnet.training.inputs import load_inputs, reflection_folds, starting_model
from reflectnet.training.mining import Mined, mine, mining_speed
from reflectnet.training.ranked import RankedSampler, rank_store
from reflectnet.training.reflecting import ReflectionTask
from reflectnet.training.run_folder import RunFolder
from reflectnet.training.tasks import CheckerTask, MrcTask, Sampler
from reflectnet.windows.sampling import WindowSampler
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
    return msgspec.json.decode(folder.metrics.read_bytes(), type=dict[str, nq.Metrics])


def complete(config: Config, folder: RunFolder, accelerator: Accelerator) -> None:
    with ExitStack() as stack:
        processes.on_main(accelerator, lambda: stack.enter_context(folder.claim()))
        if folder.metrics.exists():
            progress.note(f"{folder.path} is already finished, and stays as it is")
        else:
            Run(config, folder, accelerator).finish()


class Run:
    def __init__(self, config: Config, folder: RunFolder, accelerator: Accelerator) -> None:
        self.config, self.folder, self.accelerator = config, folder, accelerator
        self.inputs = inputs = load_inputs(config, folder)
        self.predictor = self._predictor(inputs.model)
        fingerprints = {"data.train": inputs.train.fingerprint, "data.dev": inputs.dev.fingerprint}
        processes.on_main(accelerator, lambda: folder.begin(fingerprints))

    def finish(self) -> None:
        inputs, folder, accelerator = self.inputs, self.folder, self.accelerator
        progress.note(
            f"{len(inputs.questions):,} questions to train on, {len(inputs.held_out):,} held out, "
            f"{len(inputs.dev):,} in dev; "
            f"{accelerator.num_processes} x {accelerator.device.type}, {self.predictor.precision}"
        )
        processes.track(accelerator, folder.path, {key: str(value) for key, value in flatten(self.config)})
        has_model = folder.model.exists()
        dev = self.read_dev() if has_model else self.stage_one()
        if not has_model:
            train = self._mine_train()
            out_of_fold = self._answer_out_of_fold(train, dev)
            self._train_reflection(train, inputs.questions, dev, "reflection")
            self._calibrate(train, out_of_fold)
            processes.on_main(accelerator, lambda: inputs.model.save(folder.model))
        for stage in ["reflection", *(f"reflection-fold{at + 1}" for at in range(self.config.reflection.folds))]:
            self._drop_checkpoint(stage)

        progress.note("Scoring dev")
        found = checking.reflect(self.predictor, dev, range(len(inputs.dev)))
        if accelerator.is_main_process:
            self._write_accuracy(checking.answers(dev.store, found))
            self._write_results(dev, found)

    def stage_one(self) -> Mined:
        """Train the readers, and give their answers to dev."""
        self.train_readers()
        return self.read_dev()

    def train_readers(self) -> None:
        self._train_readers(self.predictor, self.inputs.questions, self.folder.mrc)

    def read_dev(self) -> Mined:
        return self._mine(self.predictor, self.inputs.dev, "Reading dev", self.predictor.speed)

    def reader_tasks(self, predictor: Predictor, questions: Sequence[int], name: str) -> list[loop.Task]:
        inputs, config, slicer = self.inputs, self.config, predictor.model.slicer
        sampler: Sampler
        if predictor.model.ranker:
            ranked = rank_store(
                predictor, inputs.train, self.folder.cache, config.runtime.mining_chunk, config.mrc.ranked
            )
            sampler = RankedSampler(inputs.train, ranked, questions, slicer, config.mrc.negatives)
        else:
            sampler = WindowSampler(inputs.train, questions, slicer, config.mrc.negatives, config.mrc.hard_negatives)
        mrc = MrcTask(predictor, sampler, inputs.dev, inputs.train.subset(inputs.held_out), config, name)
        tunes_checker = predictor.model.checker and predictor.model.checker.is_tuned and config.checker.epochs
        return [CheckerTask(predictor, sampler, config, f"{name}-checker"), mrc] if tunes_checker else [mrc]

    def _train_readers(self, predictor: Predictor, questions: Sequence[int], saved: Path) -> None:
        if not saved.exists():
            for task in self.reader_tasks(predictor, questions, saved.name) if self.config.mrc.epochs else ():
                self._train(task)
            processes.on_main(self.accelerator, lambda: predictor.model.save(saved))
        self._drop_checkpoint(saved.name)
        self._drop_checkpoint(f"{saved.name}-checker")

    def _train_reflection(self, train: Mined, questions: Sequence[int], dev: Mined, name: str) -> None:
        parts = train, questions, self.inputs.held_out, dev
        self._train(ReflectionTask(self.predictor, self._new_reflection(), *parts, self.config, name))

    def _answer_out_of_fold(self, train: Mined, dev: Mined) -> dict[Speed, list[Answered]]:
        """At each speed that reads all of these questions as mining did."""
        folds, model = reflection_folds(self.config, self.inputs), self.predictor.model
        speeds = [speed for speed in SPEEDS if all(train.holds(at, model, speed) for _, own in folds for at in own)]
        answers: dict[Speed, list[Answered]] = {speed: [] for speed in SPEEDS}
        for number, (rest, own) in enumerate(folds, start=1):
            self._train_reflection(train, rest, dev, f"reflection-fold{number}")
            for speed in speeds:
                found = checking.reflect(self.predictor, train, own, speed=speed)
                answers[speed] += checking.answers(train.store.subset(own), found)
        return answers

    def _new_reflection(self) -> ReflectionModel:
        """With folds, it starts from the encoder as it was before the run, which does not know the mined answers."""
        settings = self.config.reflection
        untuned = starting_model(self.config, alone=True).mrc.encoder.tuned() if self.inputs.folds else {}
        torch.manual_seed(self.config.seed)
        reflection = self.inputs.model.new_reflection(settings.hidden_size, settings.without)
        for name, weight in reflection.encoder.tuned().items() if untuned else ():
            weight.data.copy_(untuned[name])
        return reflection

    def _mine_train(self) -> Mined:
        inputs, store = self.inputs, self.inputs.train
        if not inputs.folds:
            return self._mine(self.predictor, store, "Mining")
        parts = [(fold, self._mine_fold(number, fold)) for number, fold in enumerate(inputs.folds, start=1)]
        if inputs.held_out:
            parts.append(
                (inputs.held_out, self._mine(self.predictor, store.subset(inputs.held_out), "Mining held out"))
            )
        return Mined.join(store, parts)

    def _mine_fold(self, number: int, fold: list[int]) -> Mined:
        saved = self.folder.stage_one / f"fold{number}"
        predictor = self._predictor(Model.from_pretrained(saved) if saved.exists() else starting_model(self.config))
        predictor.model.seen = self.inputs.model.seen
        self._train_readers(predictor, sorted(set(self.inputs.questions) - set(fold)), saved)
        return self._mine(predictor, self.inputs.train.subset(fold), f"Mining fold {number}")

    def _calibrate(self, train: Mined, out_of_fold: dict[Speed, list[Answered]]) -> None:
        """At each speed. Only the documents that it reads otherwise than mining did are read again."""
        held_out, store, predictor = self.inputs.held_out, train.store, self.predictor
        for speed in SPEEDS:
            again = [question for question in held_out if not train.holds(question, predictor.model, speed)]
            same = sorted(set(held_out) - set(again))
            found = checking.reflect(predictor, train, same, speed=speed)
            if again:
                mined = self._mine(predictor, store.subset(again), f"Reading held out, {speed}", speed)
                found += checking.reflect(predictor, mined, range(len(again)), speed=speed)
            answers = checking.answers(store.subset(same + again), found)
            predictor.model.calibrations[speed] = refit(Calibration(), [*answers, *out_of_fold[speed]])
        for part in ("long", "short"):
            if not self.predictor.calibration[part].fitted:
                progress.note(f"{len(held_out)} held-out questions cannot calibrate {part} answers, which stay raw")

    def _write_accuracy(self, answers: Answers) -> None:
        by_type = accuracy_by_type(answers)
        shown = (f"{kind} {each.right} of {each.questions}" for kind, each in by_type.items() if each.questions)
        progress.note(f"Best guess right on dev: {', '.join(shown)}")
        write_json(self.folder.path / "types.json", by_type)
        write_json(self.folder.path / OUTCOMES, outcomes(answers, "reflection")["given"])

    def _write_results(self, dev: Mined, found: list[list[Guess]]) -> None:
        folder, files, limit = self.folder, self.inputs.dev_files, self.config.data.limit
        gold, reflected, heuristic = checking.gold_of(dev.store), list[Prediction](), list[Prediction]()
        examples = read_examples(files, limit)  # the store has no byte offsets
        for example, *both in zip(examples, found, checking.heuristic(self.predictor, dev), strict=True):
            for guesses, policy, own in zip(both, (Policy(), Policy("heuristic")), (reflected, heuristic), strict=True):
                own.append((policy.verdict(self.predictor, guesses[0]) if guesses else SILENCE).prediction(example))
        leaderboard.write(folder.predictions, reflected)
        leaderboard.write(folder.heuristic_predictions, heuristic)
        systems = {"reflection": reflected, "heuristic": heuristic}
        write_report(folder.report, gold, systems, read_examples(files, limit), history.read(folder.path))
        write_json(folder.metrics, {name: nq.score(gold, systems[name]) for name in reversed(systems)})

    def _predictor(self, model: Model) -> Predictor:
        return Predictor(model, self.accelerator.device, self.config.runtime.read_batch, self.config.runtime.precision)

    def _mine(self, predictor: Predictor, store: TokenStore, title: str, speed: Speed | None = None) -> Mined:
        chunk = self.config.runtime.mining_chunk
        return mine(predictor, store, self.folder.cache, chunk, title, speed or mining_speed(predictor.model))

    def _train(self, task: loop.Task) -> None:
        # Weights & Biases drops steps that do not rise, so each stage counts on from those before it.
        logged = sum(
            int(rows[-1]["step"]) for name, rows in history.read(self.folder.path).items() if name != task.name
        )
        state = loop.train(task, self.config, self.accelerator, self.folder.checkpoint(task.name), logged)
        processes.on_main(self.accelerator, lambda: history.write(self.folder.path, task.name, state.history))

    def _drop_checkpoint(self, stage: str) -> None:
        if self.accelerator.is_main_process:
            self.folder.checkpoint(stage).unlink(missing_ok=True)
