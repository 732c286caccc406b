"""The commands that ask files and index them."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reflectnet.cli.commands.options import (
    AlwaysOption,
    BatchOption,
    DeviceOption,
    DtypeOption,
    GuaranteedOption,
    ModelsOption,
    PrecisionOption,
    SpeedOption,
)
from reflectnet.cli.index import index, open_index
from reflectnet.documents import formats
from reflectnet.errors import UserError


def ask(
    question: Annotated[str, Argument(help="With -, questions come from standard input, one a line, after one start.")],
    files: Annotated[
        list[str] | None, Argument(help=f"Files ({formats.NAMES}), folders or patterns. None, or -, is standard input.")
    ] = None,
    index: Annotated[Path | None, Option(help="Ask what `reflectnet index` made, in place of files.")] = None,
    within: Annotated[
        list[str] | None, Option(metavar="PATH", help="Ask only this file, folder or glob. May be repeated.")
    ] = None,
    model: ModelsOption = None,
    json: Annotated[bool, Option("--json", help="Print JSON, for programs.")] = False,
    top_k: Annotated[int, Option(min=1, help="Give this many answers.")] = 1,
    max_words: Annotated[int | None, Option(min=1, help="The longest answer.")] = None,
    always_answer: AlwaysOption = False,
    guaranteed: GuaranteedOption = False,
    precision: PrecisionOption = None,
    format: Annotated[
        formats.Format | None,
        Option(help="How to read standard input and named files. PDF and Office files are known by their bytes."),
    ] = None,
    speed: SpeedOption = None,
    dtype: DtypeOption = "auto",
    device: DeviceOption = None,
    batch_size: BatchOption = 8,
) -> None:
    """Answer a question from your own documents."""
    from reflectnet.cli.ask import check_within, print_answer, read_documents, typed_questions

    is_session = question == "-"
    if is_session and not index and (not files or "-" in files):
        raise UserError("With - for the question, standard input has the questions. Name files, folders or --index")
    documents = open_index(index, files or ()) if index else read_documents(files or (), format)
    check_within(documents, within or ())

    from reflectnet.reading.reader import Reader

    reader = Reader.from_pretrained(model or None, speed=speed, dtype=dtype, device=device, batch_size=batch_size)
    collection = reader.collect(documents, within=within)
    for text in typed_questions(echoes=not json) if is_session else [question]:
        answer = reader.ask(
            text,
            collection,
            top_k=top_k,
            max_words=max_words,
            always_answer=always_answer,
            guaranteed=guaranteed,
            precision=precision,
        )
        print_answer(answer, json, is_from_index=bool(index))


COMMANDS = (ask, index)
