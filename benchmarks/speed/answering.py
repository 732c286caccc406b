"""Speed, right answers and memory on whole pages: ReflectNet beside its peers, on one device and in one run.

The readers take turns at each question, so that a machine's slow moments fall on all of them alike.
"""

import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE
from typing import IO, cast

import msgspec
import numpy as np
import typer
from matplotlib.figure import Figure
from numpy.typing import NDArray

from benchmarks.shared import real_pages
from benchmarks.shared.contestant import Timed
from benchmarks.shared.peers import PEERS
from benchmarks.shared.real_pages import Question
from reflectnet.documents.annotation import AnswerType
from reflectnet.scoring.labels import is_right
from reflectnet.system import progress

Row = dict[str, Timed]
"""One question's answers, under each reader's name."""
Column = NDArray[np.float64]


def commands(
    readers: Sequence[str], peers: Path, device: str, dtype: str, model: str | None = None
) -> dict[str, list[str]]:
    """What starts each reader."""
    settings = [device, dtype, *(["--model", model] if model else [])]
    return {
        name: [str(peers) if name in PEERS else sys.executable, "-m", "benchmarks.shared.contestant", name, *settings]
        for name in readers
    }


def race(questions: Sequence[Question], commands: dict[str, list[str]], log: Path) -> list[Row]:
    """It goes on from the log, if that is of the same readers and questions."""
    log.touch()
    logged = msgspec.json.Decoder(tuple[str, Row]).decode_lines(log.read_bytes())
    expected = [(question.text, list(commands)) for question in questions]
    if [(text, list(row)) for text, row in logged] != expected[: len(logged)]:
        sys.exit(f"{log} is of other readers or questions. Name a new file")
    rows = [row for _, row in logged]
    with ExitStack() as stack, log.open("ab", buffering=0) as stream:
        readers = {name: stack.enter_context(_started(command)) for name, command in commands.items()}
        for question in progress.bar("Asking", "questions", questions[len(rows) :], len(questions), len(rows)):
            rows.append({name: _ask(reader, question) for name, reader in readers.items()})
            stream.write(msgspec.json.encode((question.text, rows[-1])) + b"\n")
    return rows


def report(questions: Sequence[Question], rows: Sequence[Row]) -> None:
    baseline = next(iter(rows[0]))
    print(f"| {len(rows)} questions | questions a second | times {baseline}'s speed | best guess right ", end="")
    print("| answers given | of those, right | peak GB |\n|---|---|---|---|---|---|---|")
    for name in rows[0]:
        seconds, right = _seconds(rows, name), _right(questions, rows, name)
        given, peak = np.array([row[name].reply.given for row in rows]), max(row[name].peak_bytes for row in rows)
        times = "{:.2f} [{:.2f}, {:.2f}]".format(*_ratio(_seconds(rows, baseline), seconds))
        counts = f"{right.sum():.0f} | {given.sum()} | {right[given].sum():.0f}"
        print(f"| {name} | {1 / seconds.mean():.3f} | {times} | {counts} | {peak / 1e9:.2f} |")


def draw(questions: Sequence[Question], rows: Sequence[Row], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name in rows[0]:
        right, speed = _right(questions, rows, name), 1 / _seconds(rows, name).mean()
        share, low, high = 100 * _ratio(right, np.ones_like(right))
        axes.errorbar(speed, share, [[share - low], [high - share]], fmt="o", color="gray" if name in PEERS else "C0")
        axes.annotate(name, (speed, share), (6, -3), textcoords="offset points")
    axes.set(xscale="log", xlabel="questions a second", ylabel="best guess right, % (95 % interval)", ylim=(0, None))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(x=0.15)
    figure.savefig(path, dpi=120)


def _started(command: list[str]) -> subprocess.Popen[bytes]:
    reader = subprocess.Popen(command, stdin=PIPE, stdout=PIPE)
    _line(reader)
    return reader


def _ask(reader: subprocess.Popen[bytes], question: Question) -> Timed:
    stream = cast(IO[bytes], reader.stdin)
    stream.write(msgspec.json.encode([question.text, question.html]) + b"\n")
    stream.flush()
    return msgspec.json.decode(_line(reader), type=Timed)


def _line(reader: subprocess.Popen[bytes]) -> bytes:
    return cast(IO[bytes], reader.stdout).readline() or sys.exit(f"{reader.args!r} has stopped")


def _seconds(rows: Sequence[Row], name: str) -> Column:
    return np.array([row[name].seconds for row in rows])


def _right(questions: Sequence[Question], rows: Sequence[Row], name: str) -> Column:
    right = [
        bool(reply.best_guess) and is_right(question.label, reply.best_guess, AnswerType[reply.type.upper()])
        for question, reply in zip(questions, (row[name].reply for row in rows), strict=True)
    ]
    return np.array(right, np.float64)


def _ratio(above: Column, below: Column) -> Column:
    """Of the two sums, with a 95 % interval from resampling the questions in pairs."""
    draws = np.random.default_rng(0).integers(len(above), size=(2000, len(above)))
    return np.append(above.sum() / below.sum(), np.percentile(above[draws].sum(1) / below[draws].sum(1), [2.5, 97.5]))


def main(
    data: Path,
    peers: Path,
    log: Path,
    readers: str = "pipeline,default,fast",
    every: int = 1,
    model: str | None = None,
    device: str = "cpu",
    dtype: str = "auto",
    plot: Path | None = None,
) -> None:
    """`peers` is the Python of the peers' environment. They run in fp32, whatever `dtype` is.

    --readers are peers, speeds or "default", and the rest are compared with the first.
    --every N asks one question in N, evenly by the length of the page.
    """
    questions = sorted(real_pages.questions(data), key=lambda question: len(question.html))[every // 2 :: every]
    rows = race(questions, commands(readers.split(","), peers, device, dtype, model), log)
    report(questions, rows)
    if plot:
        draw(questions, rows, plot)


if __name__ == "__main__":
    typer.run(main)
