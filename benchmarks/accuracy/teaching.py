"""What `teach` does for new questions, with 30, 100 and 300 labels. Each question is read once, and kept on disk."""

import hashlib
import pickle
import random
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
import typer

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
from reflectnet.training.teaching.trials import best, scores, trials
from reflectnet.training.teaching.variant import Variant

SIZES = 30, 100, 300
_PRECISIONS = DEFAULT_PRECISION, 0.6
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
def measure(folder: Path, cache: Path, model: Path | None = None, dev: int = 200) -> None:
    """FOLDER has train.jsonl and dev.jsonl. The first 300 of train are cut into sets of each size, each taught alone.

    Figures are means over the sets, for the first `dev` questions. Intervals are 95 %, from a bootstrap over files.
    """
    loaded = Model.from_pretrained(model)
    weights = b"".join(serialise(stage.tuned()) for stage in loaded.stages.values())
    cache /= hashlib.sha256(weights + loaded.mrc_fingerprint().encode()).hexdigest()[:16]
    predictor = Predictor(loaded, hardware.best_device(), 8, frozen=True)
    untaught = Variant.as_it_is(predictor)
    train, train_pages = _lessons(predictor, folder / "train.jsonl", max(SIZES), cache)
    unseen, pages = _lessons(predictor, folder / "dev.jsonl", dev, cache)
    before = _figures(untaught, unseen)
    titles = [f"{title} at {precision}" for precision in _PRECISIONS for title in ("right", "wrong")]
    titles = ["labels", "kept", *titles, "best guess right", "score", "its gain", "worst set's gain"]
    print(f"| {' | '.join(titles)} |\n|{'---|' * len(titles)}")
    print(f"| 0 | | {_row(before)} | | |")
    for size in SIZES:
        steps, after = Counter[str](), []
        for start in range(0, len(train) - size + 1, size):
            split = Split.of(train_pages[start : start + size])
            kept = best(trials(untaught, train[start : start + size], split), split.groups)
            steps[kept.step] += 1
            after.append(_figures(kept.variant, unseen))
        gains = np.array(after)[..., -1] - before[:, -1]  # (sets, questions)
        mean, worst = (format_estimate(_gain(own, pages), True) for own in (gains.mean(0), min(gains, key=np.sum)))
        shown = ", ".join(f"{step} {count}" for step, count in steps.items())
        print(f"| {size} | {shown} | {_row(np.mean(after, 0))} | {mean} | {worst} |", flush=True)


def _lessons(predictor: Predictor, labels: Path, count: int, cache: Path) -> tuple[list[Lesson], list[int]]:
    """The first `count` questions that are new to the model, and their pages."""
    questions = dict(islice(usable([labels], 2 * count, predictor.model).items(), count))
    examples = [example for example in read_examples([labels], 2 * count) if example.id in questions]
    lessons = []
    for start in progress.bar(f"Reading {labels.name}", "chunks", range(0, len(examples), _CHUNK)):
        chunk = examples[start : start + _CHUNK]
        key = repr([(questions[example.id].key, example.label, example.annotations) for example in chunk])
        lessons += _cached(predictor, chunk, cache / hashlib.sha256(key.encode()).hexdigest()[:16])
    return lessons, [question.page for question in questions.values()]


def _cached(predictor: Predictor, examples: Sequence[Example], path: Path) -> list[Lesson]:
    if not path.exists():
        write_whole(path, pickle.dumps(list(read(predictor, examples))))
    return list(pickle.loads(path.read_bytes()))


def _figures(variant: Variant, lessons: Sequence[Lesson]) -> np.ndarray:
    """A row for each question: right and wrong at each precision, best guess right, and the score."""
    answers = variant.answers(lessons)
    each = [variant.marks(answers, precision) for precision in _PRECISIONS]
    counts = [[(mark.right, mark.given and not mark.right) for mark in own] for own in each]
    return np.column_stack([*counts, [mark.guessed_right for mark in each[0]], scores(each[0])])


def _row(figures: np.ndarray) -> str:
    return " | ".join([*(f"{total:.0f}" for total in figures.sum(0)[:-1]), f"{100 * figures[:, -1].mean():.1f}"])


def _gain(gains: np.ndarray, pages: Sequence[int]) -> Estimate:
    groups = np.unique(pages, return_inverse=True)[1]
    sums, sizes = np.bincount(groups, gains), np.bincount(groups)
    drawn = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    return Estimate(float(gains.mean()), *np.percentile(sums[drawn].sum(1) / sizes[drawn].sum(1), [2.5, 97.5]))


if __name__ == "__main__":
    app()
