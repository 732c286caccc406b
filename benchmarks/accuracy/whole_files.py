"""How far answers on whole files can be trusted: every dev set of the reference data, through `Reader.ask`.

    python -m benchmarks.accuracy.whole_files ask DATA ANSWERS.jsonl
    python -m benchmarks.accuracy.whole_files report DATA ANSWERS.jsonl...

`ask --peer` is run in the peers' own environment.
"""

import sys
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer

from benchmarks.accuracy import whole_files_report
from benchmarks.shared import dev_sets, readers
from benchmarks.shared.readers import Reply
from reflectnet import UserError
from reflectnet.system import progress

app = typer.Typer(pretty_exceptions_enable=False)
Sets = Annotated[str, typer.Option(help="With commas between them")]
Sample = Annotated[int | None, typer.Option(help="Questions from each set, always the same ones")]
EVERY_SET = ",".join([*dev_sets.SETS, dev_sets.CASES])


@app.command()
def ask(
    data: Path,
    output: Path,
    model: str | None = None,
    speed: str | None = None,
    device: str | None = None,
    dtype: str = "auto",
    peer: Literal["pipeline", "haystack"] | None = None,
    sets: Sets = EVERY_SET,
    sample: Sample = None,
    manuals: Annotated[Path | None, typer.Option(help="Where that set's archive was unpacked")] = None,
    part: Annotated[int, typer.Option(min=1)] = 1,
    parts: Annotated[int, typer.Option(min=1, help="How many processes share the questions")] = 1,
) -> None:
    """Write one JSON line for each question. A file that the reader refuses counts as silence."""
    questions = dev_sets.questions(data, sets.split(","), sample, manuals)[part - 1 :: parts]
    if missing := [question.file for question in questions if not question.file.is_file()]:
        sys.exit(f"There is no file {missing[0]}. If it is a manual, unpack their archive and give --manuals")
    read = readers.peer(peer, device) if peer else readers.ours(model, speed=speed, device=device, dtype=dtype)
    with output.open("wb", buffering=0) as stream:
        for question in progress.bar("Asking", "questions", questions, len(questions)):
            try:
                reply = read(question.text, question.file)
            except UserError as error:
                progress.note(f"{question.id}: {error}")
                reply = Reply()
            line = {"id": question.id, "set": question.set, "question": question.text, "answer": reply.answer}
            stream.write(msgspec.json.encode(line | msgspec.structs.asdict(reply)) + b"\n")


@app.command()
def report(
    data: Path,
    answers: list[Path],
    sets: Sets = EVERY_SET,
    sample: Sample = None,
    mistakes: Annotated[bool, typer.Option(help="Also list each wrong answer that was given")] = False,
    minus: Annotated[list[Path] | None, typer.Option(help="Another reader's files, for a paired difference")] = None,
) -> None:
    """Score one reader's files, which must hold every question of the sets and the sample."""
    questions = dev_sets.questions(data, sets.split(","), sample)
    whole_files_report.show(asked := _asked(questions, answers), mistakes)
    if minus:
        whole_files_report.show_gain(asked, _asked(questions, minus))


def _asked(questions: list[dev_sets.Question], answers: list[Path]) -> whole_files_report.Asked:
    lines = [line for path in answers for line in msgspec.json.Decoder().decode_lines(path.read_bytes())]
    replies = {line["id"]: msgspec.convert(line, Reply) for line in lines}
    if len(replies) < len(lines):
        sys.exit("The files answer a question twice. Give the files of one run")
    if missing := [question.id for question in questions if question.id not in replies]:
        sys.exit(f"{len(missing)} questions were not asked, such as {missing[0]}. Give the run's --sets and --sample")
    return [(question, replies[question.id]) for question in questions]


if __name__ == "__main__":
    app()
