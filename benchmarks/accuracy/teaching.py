"""What `teach` does for new questions, with 30, 100 and 300 labels. Each question is read once, and kept on disk."""

import hashlib
import pickle
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
import typer

from reflectnet.config import Speed
from reflectnet.datasets import read_examples
from reflectnet.datasets.example import Example
from reflectnet.models.model import Model, serialise
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring.calibration import DEFAULT_PRECISION
from reflectnet.scoring.intervals import RESAMPLES, Estimate
from reflectnet.scoring.table import format_estimate
from reflectnet.system import hardware, progress
from reflectnet.system.files import write_whole
from reflectnet.training.teaching.lessons import Lesson, Split, read, usable
from reflectnet.training.teaching.trials import best, scores, speeds_to_read, trials
from reflectnet.training.teaching.variant import Variant

SIZES = 30, 100, 300
_CHUNK = 20
app = typer.Typer()


@app.command()
def from_drop(drop: Path, folder: Path) -> None:
    """Write DROP's passages as files, and its span questions in a shuffled train.jsonl and dev.jsonl, by passage."""
    parts: dict[str, list[bytes]] = {"train": [], "dev": []}
    (folder / "files").mkdir(parents=True)
    for example in read_examples([drop]):
        digest = hashlib.sha256(example.document.text.encode()).hexdigest()[:16]
        (folder / f"files/{digest}.txt").write_text(example.document.text, encoding="utf-8")
        answers = [list(texts) if len(texts) > 1 else texts[0] for texts in example.texts or ()]
        line = {"id": example.id, "question": example.question, "file": f"files/{digest}.txt", "answers": answers}
        parts["dev" if int(digest, 16) % 2 else "train"].append(msgspec.json.encode(line) + b"\n")
    for name, lines in parts.items():
        random.Random(0).shuffle(lines)
        (folder / f"{name}.jsonl").write_bytes(b"".join(lines))


@app.command()
def measure(
    folder: Path, cache: Path, model: Path | None = None, dev: int = 200, precision: float = DEFAULT_PRECISION
) -> None:
    """FOLDER has train.jsonl and dev.jsonl. The first 300 of train are cut into sets of each size, each taught alone.

    Figures are means over the sets, for the first `dev` questions. Intervals are 95 %, from a bootstrap over files.
    """
    loaded = Model.from_pretrained(model)
    weights = b"".join(serialise(stage.tuned()) for stage in loaded.stages.values())
    cache /= hashlib.sha256(weights + loaded.mrc_fingerprint().encode()).hexdigest()[:16]
    predictor = Predictor(loaded, hardware.best_device(), 8, frozen=True)
    untaught = Variant.as_it_is(predictor)
    train_speeds = speeds_to_read(predictor.speed, max(SIZES))
    train, train_pages = _lessons(predictor, train_speeds, folder / "train.jsonl", max(SIZES), cache)
    dev_lessons, pages = _lessons(predictor, [predictor.speed], folder / "dev.jsonl", dev, cache)
    unseen = dev_lessons[predictor.speed]
    before = _figures(untaught, unseen, precision)
    titles = ["labels", "kept", "right", "wrong", "best guess right", "score", "its gain", "worst set's gain"]
    print(f"| {' | '.join(titles)} |\n|{'---|' * len(titles)}")
    print(f"| 0 | | {_row(before)} | | |")
    for size in SIZES:
        steps = Counter[str]()
        after = []
        for start in range(0, len(train_pages) - size + 1, size):
            split = Split.of(train_pages[start : start + size])
            taught = {speed: lessons[start : start + size] for speed, lessons in train.items()}
            kept = best(trials(untaught, taught, split, precision), split.groups, precision)
            steps[kept.step] += 1
            after.append(_figures(kept.variant, unseen, precision))
        if not after:
            break
        gains = np.array(after)[..., -1] - before[:, -1]  # (sets, questions)
        mean = format_estimate(_gain(gains.mean(0), pages), signed=True)
        worst = format_estimate(_gain(min(gains, key=np.sum), pages), signed=True)
        shown = ", ".join(f"{step} {count}" for step, count in steps.items())
        print(f"| {size} | {shown} | {_row(np.mean(after, 0))} | {mean} | {worst} |", flush=True)


def _lessons(
    predictor: Predictor, speeds: Sequence[Speed], labels: Path, count: int, cache: Path
) -> tuple[Mapping[Speed, list[Lesson]], list[int]]:
    """The first `count` questions that are new to the model, and their pages."""
    questions = dict(islice(usable([labels], 2 * count, predictor.model).items(), count))
    examples = [example for example in read_examples([labels], 2 * count) if example.id in questions]
    lessons: dict[Speed, list[Lesson]] = {speed: [] for speed in speeds}
    for start in progress.bar(f"Reading {labels.name}", "chunks", range(0, len(examples), _CHUNK)):
        chunk = examples[start : start + _CHUNK]
        key = repr([(questions[example.id].key, example.label, example.annotations) for example in chunk])
        digest = hashlib.sha256(key.encode()).hexdigest()[:16]
        for speed in speeds:
            lessons[speed] += _cached(predictor, chunk, speed, cache / f"{digest}-{speed}")
    return lessons, [question.page for question in questions.values()]


def _cached(predictor: Predictor, examples: Sequence[Example], speed: Speed, path: Path) -> list[Lesson]:
    if not path.exists():
        write_whole(path, pickle.dumps(list(read(predictor, examples, speed))))
    return list(pickle.loads(path.read_bytes()))


def _figures(variant: Variant, lessons: Sequence[Lesson], precision: float) -> np.ndarray:
    """A row for each question: right, wrong, best guess right, and the score."""
    marks = variant.marks(variant.answers(lessons), precision)
    counts = [(mark.right, mark.given and not mark.right, mark.guessed_right) for mark in marks]
    return np.column_stack([counts, scores(marks)])


def _row(figures: np.ndarray) -> str:
    return " | ".join([*(f"{total:.0f}" for total in figures.sum(0)[:-1]), f"{100 * figures[:, -1].mean():.1f}"])


def _gain(gains: np.ndarray, pages: Sequence[int]) -> Estimate:
    groups = np.unique(pages, return_inverse=True)[1]
    sums, sizes = np.bincount(groups, gains), np.bincount(groups)
    drawn = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    return Estimate(float(gains.mean()), *np.percentile(sums[drawn].sum(1) / sizes[drawn].sum(1), [2.5, 97.5]))


if __name__ == "__main__":
    app()
