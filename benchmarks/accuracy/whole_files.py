"""How far replies on whole files and folders can be trusted: the reference data's dev sets, through `Reader`.

    python -m benchmarks.accuracy.whole_files ask DATA answers.jsonl
    python -m benchmarks.accuracy.whole_files ask DATA bm25.jsonl --peer bm25
    python -m benchmarks.accuracy.whole_files ask DATA pipeline.jsonl --peer pipeline --passages bm25.jsonl
    python -m benchmarks.accuracy.whole_files report DATA answers.jsonl --minus pipeline.jsonl

`--peer pipeline` and `--peer haystack` are run in the peers' own environment.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import msgspec
import typer

from benchmarks.accuracy import whole_files_readers as readers
from benchmarks.accuracy import whole_files_report
from benchmarks.accuracy.whole_files_report import Asked
from benchmarks.shared import dev_sets
from benchmarks.shared.dev_sets import Question
from reflectnet.datasets import replies
from reflectnet.datasets.replies import Reply
from reflectnet.errors import UserError
from reflectnet.scoring.calibration import DEFAULT_PRECISION
from reflectnet.scoring.tally import CLOSEST_PASSAGES
from reflectnet.system import progress

app = typer.Typer(pretty_exceptions_enable=False)
Sets = Annotated[str, typer.Option(help="Sets, or workplace, business or older, with commas between them")]
EVERY_SET = ",".join(dev_sets.SETS)


@app.command()
def ask(
    data: Path,
    output: Path,
    model: str | None = None,
    speed: str | None = None,
    device: str | None = None,
    dtype: str = "auto",
    words_only: Annotated[bool, typer.Option(help="Find without meaning")] = False,
    peer: Literal["bm25", "pipeline", "haystack"] | None = None,
    chunks: Annotated[int, typer.Option(min=1, help="How many BM25 keeps")] = CLOSEST_PASSAGES,
    passages: Annotated[Path | None, typer.Option(help="What --peer bm25 wrote, for another peer to read")] = None,
    sets: Sets = EVERY_SET,
    every: Annotated[int, typer.Option(min=1, help="Ask one in so many of each older set's questions")] = 1,
    manuals: Annotated[Path | None, typer.Option(help="Where that set's archive was unpacked")] = None,
    group: Annotated[int, typer.Option(min=1, help="How many questions are asked, and saved, at once")] = 48,
    part: Annotated[int, typer.Option(min=1)] = 1,
    parts: Annotated[int, typer.Option(min=1, help="How many processes share the questions")] = 1,
) -> None:
    """Add a JSON line to OUTPUT for each question that it lacks. A file that cannot be parsed counts as silence."""
    with TemporaryDirectory() as scratch:
        questions = dev_sets.questions(data, dev_sets.set_names(sets), Path(scratch), every, manuals)
        answered = _replies([output]) if output.exists() and output.stat().st_size else {}
        share = _by_file(questions)[part - 1 :: parts]
        left = [question for question in share if question.id not in answered]
        if peer == "pipeline" or peer == "haystack":
            if not passages:
                raise UserError(f"{peer} reads BM25's passages. Write them with --peer bm25, and give --passages")
            reader = readers.peer(peer, device, _replies([passages]))
        else:
            _require_files(left)
            reader = readers.bm25(chunks) if peer else readers.ours(model, words_only, speed, device, dtype)
        _append(output, reader, left, group)


@app.command()
def report(
    data: Path,
    answers: list[Path],
    sets: Sets = EVERY_SET,
    precision: Annotated[
        list[float] | None, typer.Option(help="For the figures at the best threshold; by default 0.8")
    ] = None,
    minus: Annotated[list[Path] | None, typer.Option(help="Another reader's files, for paired differences")] = None,
    mistakes: Annotated[bool, typer.Option(help="Also list each wrong answer, and each answer that is missed")] = False,
) -> None:
    """Score one reader's files, on those questions of the sets that they hold."""
    with TemporaryDirectory() as scratch:
        questions = dev_sets.questions(data, dev_sets.set_names(sets), Path(scratch))
    asked = _asked(questions, answers)
    precisions = precision or [DEFAULT_PRECISION]
    print(f"{len(asked):,} of the sets' {len(questions):,} questions were asked. Intervals are 95 %.\n")
    whole_files_report.show(asked, precisions)
    if minus:
        whole_files_report.show_differences(asked, _asked(questions, minus), precisions)
    if mistakes:
        whole_files_report.show_mistakes(asked)


def _by_file(questions: Sequence[Question]) -> list[Question]:
    """Questions on one file stand together, so that it is parsed and embedded once."""
    by_file: dict[Path, list[Question]] = {}
    for question in questions:
        by_file.setdefault(question.file, []).append(question)
    return [question for on_file in by_file.values() for question in on_file]


def _require_files(questions: Sequence[Question]) -> None:
    for question in questions:
        if not question.file.exists():
            raise UserError(f"There is no {question.file}. If it is a manual, unpack their archive and give --manuals")


def _append(output: Path, reader: readers.Read, questions: Sequence[Question], group_size: int) -> None:
    with output.open("ab", buffering=0) as stream, progress.bar("Asking", "questions", total=len(questions)) as bar:
        for start in range(0, len(questions), group_size):
            group = questions[start : start + group_size]
            stream.write(msgspec.json.Encoder().encode_lines(reader(group)))
            bar.update(len(group))


def _replies(paths: Sequence[Path]) -> dict[str, Reply]:
    found = [reply for path in paths for reply in replies.read(path)]
    by_id = {reply.id: reply for reply in found}
    if len(by_id) < len(found):
        raise UserError("The files answer a question twice. Give the files of one run")
    return by_id


def _asked(questions: Sequence[Question], paths: Sequence[Path]) -> list[Asked]:
    by_id = _replies(paths)
    return whole_files_report.marked([question for question in questions if question.id in by_id], by_id)


if __name__ == "__main__":
    try:
        app()
    except UserError as error:
        sys.exit(str(error))
