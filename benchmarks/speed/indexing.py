"""An index of many Markdown pages: its build, an update, and questions on it, beside Haystack's BM25 and reader."""

import json
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, NamedTuple, cast

import typer

from benchmarks.shared.measuring import cost_of, reflectnet
from reflectnet.datasets import questions as question_files
from reflectnet.datasets.example import Label
from reflectnet.datasets.labels import label
from reflectnet.documents.annotation import AnswerType
from reflectnet.retrieval.index import Index
from reflectnet.retrieval.index_folder import MANIFEST
from reflectnet.retrieval.indexing import update
from reflectnet.retrieval.packing import pack
from reflectnet.scoring.labels import is_right
from reflectnet.system import progress

CHANGED = KILLS = 10


class Timed(NamedTuple):
    seconds: float
    texts: list[str]
    """The parts of the answer."""
    type: AnswerType = AnswerType.SINGLE_SPAN


class Part(StrEnum):
    BUILD = "build"
    UPDATE = "update"
    KILLS = "kills"
    SEARCH = "search"
    ASK = "ask"
    HAYSTACK = "haystack"


class Question(NamedTuple):
    text: str
    page: Path
    label: Label


def index_command(pages: Path, folder: Path) -> list[str]:
    return reflectnet("index", pages, "--output", folder, "--words-only")


def run_index(pages: Path, folder: Path) -> str:
    cost = cost_of(index_command(pages, folder))
    size = sum(path.stat().st_size for path in folder.rglob("*"))
    return f"{cost.seconds:.1f} s, peak {cost.peak_bytes / 1e9:.2f} GB, {size / 1e6:,.0f} MB on disk"


def change(pages: Path, folder: Path) -> str:
    """The pages and the index are put back afterwards."""
    originals = {page: page.read_bytes() for page in random.Random(0).sample(sorted(pages.rglob("*.md")), CHANGED)}
    try:
        for page, content in originals.items():
            page.write_bytes(content + b"\n\nThis page was revised today.\n")
        return run_index(pages, folder)
    finally:
        for page, content in originals.items():
            page.write_bytes(content)
        update([pages], folder)


def kills(questions: Sequence[Question], pages: Sequence[Path], work: Path) -> None:
    """The command is killed at seeded moments, and run again. Answers depend only on what an index selects."""

    def selected() -> list[list[bytes]]:
        index = Index(folder)
        return [[pack(document) for document in index.select(each.text).documents] for each in questions]

    copies, folder = work / "some-pages", work / "killed.index"
    for path in (copies, folder):
        shutil.rmtree(path, ignore_errors=True)
    copies.mkdir()
    for number, page in enumerate(pages):
        shutil.copy(page, copies / f"{number}-{page.name}")
    command, start = index_command(copies, folder), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    seconds, undisturbed = time.perf_counter() - start, selected()
    print(f"\n| killed after seconds | pages it held, of {len(Index(folder)):,} | the same in the end |\n|---|---|---|")
    for seed in range(KILLS):
        shutil.rmtree(folder)
        moment = random.Random(seed).uniform(0, seconds)
        try:
            subprocess.run(command, check=True, capture_output=True, timeout=moment)
            held = "it had ended"
        except subprocess.TimeoutExpired:
            held = f"{len(Index(folder)):,}" if (folder / MANIFEST).exists() else "it had not begun"
        subprocess.run(command, check=True, capture_output=True)
        print(f"| {moment:.1f} | {held} | {'yes' if selected() == undisturbed else 'NO'} |", flush=True)


def search(questions: Sequence[Question], indexes: dict[str, Index]) -> None:
    print("\n| search alone | pages | median ms | the question's page is among those found |\n|---|---|---|---|")
    for name, index in indexes.items():
        seconds, found = [], 0
        for question in questions:
            start = time.perf_counter()
            found += str(question.page) in index.select(question.text).sources
            seconds.append(time.perf_counter() - start)
        print(f"| {name} | {len(index):,} | {1000 * statistics.median(seconds):.0f} | {found} of {len(questions)} |")


def ask(questions: Sequence[Question], indexes: dict[str, Index], model: str | None) -> dict[str, list[Timed]]:
    """The three take turns at each question, so that a machine's slow moments fall on them alike."""
    from reflectnet import Reader

    reader, results = Reader.from_pretrained(model), dict[str, list[Timed]]()
    reader.ask("Is it warm?", "It is warm now. " * 200)
    for question in progress.bar("Asking", "questions", questions):
        for name, documents in {"its own page": question.page, **indexes}.items():
            start = time.perf_counter()
            answer = reader.ask(question.text, documents, always_answer=True)
            timed = Timed(time.perf_counter() - start, [answer.text] if answer else [], AnswerType[answer.type.upper()])
            results.setdefault(name, []).append(timed)
    return results


def haystack(questions: Sequence[str], pages: Path, peers: Path) -> list[Timed]:
    command = [str(peers), "-m", "benchmarks.shared.peer_search", str(pages)]
    figures = json.loads(subprocess.check_output(command, input=json.dumps(questions).encode()))
    print(f"Haystack: builds its store in {figures['build']:.1f} s at each start, peak {figures['bytes'] / 1e9:.2f} GB")
    return [Timed(seconds, texts) for seconds, texts in figures["answers"]]


def report(questions: Sequence[Question], results: dict[str, list[Timed]]) -> None:
    spans = sum(question.label.kind == "span" for question in questions)
    print(f"\n| asked of | mean seconds | right, of {len(questions)} | right, of {spans} spans |\n|---|---|---|---|")
    for name, timed in results.items():
        pairs = zip(questions, timed, strict=True)
        right = [question.label.kind for question, reply in pairs if is_right(question.label, reply.texts, reply.type)]
        seconds = statistics.mean(reply.seconds for reply in timed)
        print(f"| {name} | {seconds:.2f} | {len(right)} | {right.count('span')} |")


def main(
    data: Annotated[Path, typer.Argument(help="The folder from which the questions' file names start.")],
    labels: Annotated[Path, typer.Argument(help="Labelled questions, each on one page.")],
    work: Annotated[Path, typer.Argument(help="Keeps a copy of the pages, and the indexes, between runs.")],
    part: Annotated[list[Part] | None, typer.Option(help="May be repeated. By default, all.")] = None,
    peers: Annotated[Path, typer.Option(help="The Python of the peers' environment.")] = Path(sys.executable),
    limit: Annotated[int | None, typer.Option(help="Ask only this many questions.")] = None,
    model: str | None = None,
) -> None:
    """The tenth is every tenth page, with the questions' own. Every question must be answered."""
    parts, pages = part or list(Part), work.absolute() / "pages"
    if not pages.exists():
        shutil.copytree(data, pages)
    asked = [each for _, each in question_files.read(labels)][:limit]
    questions = [Question(each.text, pages / str(each.file), cast(Label, label(each))) for each in asked]
    if Part.BUILD in parts:
        shutil.rmtree(work / "all.index", ignore_errors=True)
        print(f"build: {run_index(pages, work / 'all.index')}", flush=True)
    elif {Part.UPDATE, Part.SEARCH, Part.ASK} & set(parts):
        update([pages], work / "all.index")
    if Part.UPDATE in parts:
        print(f"update after {CHANGED} changes: {change(pages, work / 'all.index')}", flush=True)

    tenth = list(dict.fromkeys([*sorted(pages.rglob("*.md"))[::10], *(each.page for each in questions)]))
    if Part.KILLS in parts:
        kills(questions, tenth, work)

    results: dict[str, list[Timed]] = {}
    if Part.SEARCH in parts or Part.ASK in parts:
        update(tenth, work / "tenth.index")
        indexes = {"a tenth of the pages": Index(work / "tenth.index"), "all the pages": Index(work / "all.index")}
        if Part.SEARCH in parts:
            search(questions, indexes)
        if Part.ASK in parts:
            results |= ask(questions, indexes, model)
    if Part.HAYSTACK in parts:
        results["all the pages, by Haystack"] = haystack([question.text for question in questions], pages, peers)
    if results:
        report(questions, results)


if __name__ == "__main__":
    typer.run(main)
