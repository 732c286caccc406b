"""`reflectnet extract` on the dev contracts: how right its cells are, and its speed beside `Reader.ask` for each cell.

    python -m benchmarks.accuracy.extracting DATA/documents/contracts FOLDER

FOLDER gets the questions, the table, its labels and a report. Each topic has one wording, which is its commonest in the
training set; so a label counts for the cell of its topic, however its own question was worded.
"""

import json
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from reflectnet import Reader, extract
from reflectnet.system import progress

_QUESTIONS = 10


def main(
    contracts: Path,
    folder: Path,
    model: str | None = None,
    sample: Annotated[int, typer.Option(min=1, help="How many files are also asked cell by cell")] = 6,
    limit: Annotated[int | None, typer.Option(min=1, help="Only this many files")] = None,
    ending: Annotated[str, typer.Option(help="Of the table: xlsx, csv or jsonl")] = "xlsx",
) -> None:
    dev = _lines(contracts / "dev.jsonl")
    wordings = _wordings(_lines(contracts / "train.jsonl"), dev)
    questions = list(wordings.values())
    files = sorted({(contracts / label["file"]).absolute() for label in dev})[:limit]
    asked_labels = [
        label | {"question": wordings[label["topic"]], "file": str(file)}
        for label in dev
        if label["topic"] in wordings and (file := (contracts / label["file"]).absolute()) in files
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "questions.txt").write_text("\n".join(questions))
    (folder / "labels.jsonl").write_text("\n".join(map(json.dumps, asked_labels)))

    table = folder / f"table.{ending}"
    start = time.perf_counter()
    _run("extract", folder / "questions.txt", *files, "--output", table, *(["--model", model] if model else []))
    seconds = time.perf_counter() - start
    cell_count = len(files) * len(questions)
    print(f"{cell_count:,} cells in {seconds:.0f} s, with the start: {seconds / cell_count:.2f} s a cell\n", flush=True)
    _run("evaluate", folder / "labels.jsonl", "--predictions", table, "--intervals", "--report", folder / "report.html")
    _compare(model, questions, files[:: max(len(files) // sample, 1)][:sample])


def _compare(model: str | None, questions: list[str], files: Sequence[Path]) -> None:
    """Each way has a reader of its own, loaded beforehand, so that neither gains from what the other has cached."""
    reader = _warm_reader(model)
    start = time.perf_counter()
    cells = extract(questions, files, model=reader).cells
    together_seconds = time.perf_counter() - start

    del reader
    reader = _warm_reader(model)
    start = time.perf_counter()
    alone = [reader.ask(cell.question, Path(cell.file)) for cell in progress.bar("Cell by cell", "cells", cells)]
    alone_seconds = time.perf_counter() - start

    pairs = [(cell.answer, answer) for cell, answer in zip(cells, alone, strict=True)]
    differing = sum(
        (one.type, one.spans, one.reason) != (other.type, other.spans, other.reason) for one, other in pairs
    )
    differing_guesses = sum((one.best_guess or one).spans != (other.best_guess or other).spans for one, other in pairs)
    print(f"\nOn {len(files)} files, seconds a cell:")
    print(f"  extract      {together_seconds / len(cells):.3f}")
    print(f"  Reader.ask   {alone_seconds / len(cells):.3f}, or {alone_seconds / together_seconds:.2f} times that")
    print(f"Of {len(cells)} cells, {differing} answers differ, and {differing_guesses} best guesses.")
    print(f"Confidences differ by at most {max(abs(one.confidence - other.confidence) for one, other in pairs):.4f}.")


def _wordings(train: Sequence[Any], dev: Sequence[Any]) -> dict[str, str]:
    """By topic, for those with the most dev labels, so that as many cells as possible can be scored."""
    topics = [topic for topic, _ in Counter(label["topic"] for label in dev).most_common(_QUESTIONS)]
    counts = {topic: Counter(label["question"] for label in train if label["topic"] == topic) for topic in topics}
    return {topic: counts[topic].most_common(1)[0][0] for topic in topics}


def _warm_reader(model: str | None) -> Reader:
    reader = Reader.from_pretrained(model)
    reader.warm_up()
    return reader


def _run(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "reflectnet", *map(str, arguments)], check=True)


def _lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


if __name__ == "__main__":
    typer.run(main)
