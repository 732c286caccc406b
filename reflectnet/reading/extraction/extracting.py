"""`reflectnet.extract`: every question of every file."""

import importlib.metadata
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from reflectnet.config import Dtype, Speed
from reflectnet.datasets import question_lists
from reflectnet.errors import UserError
from reflectnet.reading.answer import Answer
from reflectnet.reading.extraction import sources, writing
from reflectnet.reading.extraction.cells import Cell, Table, without_documents
from reflectnet.reading.extraction.journal import Journal
from reflectnet.reading.extraction.sources import Opened, Source, Unreadable
from reflectnet.retrieval.index import Index
from reflectnet.retrieval.indexing import parsers_version
from reflectnet.scoring.calibration import READING
from reflectnet.system import progress
from reflectnet.system.terminal import harmless

if TYPE_CHECKING:
    from reflectnet.reading.reader import Name, Reader

PathName = str | PathLike[str]


def extract(
    questions: PathName | Iterable[str],
    files: PathName | Iterable[PathName] | Index,
    output: PathName | None = None,
    *,
    model: "Name | Sequence[Name] | Reader" = None,
    precision: float | None = None,
    always_answer: bool = False,
    guaranteed: bool = False,
    speed: Speed | None = None,
    dtype: Dtype = "auto",
    device: str | None = None,
    batch_size: int = 8,
    force: bool = False,
    show_progress: bool = False,
) -> Table:
    """Ask every question of every file alone, as `Reader.ask` would. A file that cannot be read says so in its cells.

    `questions` is a list, or the path of a text file or a sheet. `files` are paths of files and folders, patterns, or
    an `Index`. An `output` ends in .xlsx, .csv or .jsonl; with one, the same call continues a run that was stopped.
    `model` may be a `Reader` that is already loaded. Nothing tells whether it is the same one, so its runs start anew.
    """
    with nullcontext(list[str]()) if show_progress else progress.silenced() as notices:
        table_path = Path(output).expanduser() if output else None
        question_texts, file_sources = _checked_inputs(questions, files, table_path, force)

        # Only now, so that a mistake in the inputs does not wait for torch.
        from reflectnet.reading.reader import Reader
        from reflectnet.system import launch

        journal = None
        if isinstance(model, Reader):
            reader = model
        else:
            chosen_device = launch.own_device(device)
            options = [precision, always_answer, guaranteed, speed, dtype, chosen_device.type]
            if table_path:
                journal = Journal(table_path, job=[question_texts, options, _model_version(model)])
            reader = Reader.from_pretrained(
                model, speed=speed, dtype=dtype, device=chosen_device, batch_size=batch_size
            )

        def ask(opened: Opened) -> list[Answer]:
            return reader.ask(
                question_texts,
                opened.documents,
                precision=precision,
                always_answer=always_answer,
                guaranteed=guaranteed,
            )

        row_of = partial(_row, question_texts, ask, journal)
        rows = launch.share(partial(map, row_of), file_sources, "Extracting", len(file_sources), unit="files")
        table = Table(question_texts, rows)
        for first_cell, *_ in rows:
            if first_cell.file_note:
                progress.note(harmless(f"{first_cell.file}: {first_cell.file_note}"))
        if table_path:
            _write(table_path, table, force, journal)
    return replace(table, notices=tuple(notices))


def _checked_inputs(
    questions: PathName | Iterable[str], files: PathName | Iterable[PathName] | Index, output: Path | None, force: bool
) -> tuple[list[str], list[Source]]:
    if output:
        writing.check_ending(output)
    if isinstance(questions, str | PathLike):
        question_files = [Path(questions).expanduser()]
        question_texts = question_lists.read(question_files[0])
    else:
        question_files = []
        question_texts = question_lists.distinct(questions, "The list")
    if isinstance(files, Index):
        file_sources = sources.indexed(files)
    else:
        names = [files] if isinstance(files, str | PathLike) else files
        file_sources = sources.named(names, not_in_folders=filter(None, [*question_files, output]))
    if output:
        inputs = [*question_files, *(Path(source.name) for source in file_sources)]
        writing.check(output, inputs, len(file_sources), len(question_texts), force)
    return question_texts, file_sources


def _row(
    questions: Sequence[str], ask: Callable[[Opened], list[Answer]], journal: Journal | None, source: Source
) -> list[Cell]:
    try:
        version = source.version()
        kept = journal and journal.row(source.name, version)
        if kept:
            return kept
        opened = source.open()
    except Unreadable as fault:  # which is not kept: it may have passed by the next run
        return [Cell(source.name, question, Answer(), error=str(fault)) for question in questions]
    row = [
        Cell(source.name, question, without_documents(answer), notices=opened.notices)
        for question, answer in zip(questions, ask(opened), strict=True)
    ]
    if journal:
        journal.keep(source.name, version, row)
    return row


def _write(path: Path, table: Table, force: bool, journal: Journal | None) -> None:
    if not force and not writing.may_replace(path):
        advice = "Move it away, and run the same command: the answers are kept" if journal else "Name another file"
        raise UserError(f"{path} was edited while the files were read, so it stays as it is. {advice}")
    writing.write(path, table)
    if journal:
        journal.remove()


def _model_version(model: "Name | Sequence[Name]") -> list[object]:
    """Changes whenever the model's files do, or the code that reads with it."""
    from reflectnet.models.model import DEFAULT_MODEL

    version: list[object] = [importlib.metadata.version("reflectnet"), READING, parsers_version()]
    for name in [model] if model is None or isinstance(model, str | PathLike) else model:
        folder = Path(name or DEFAULT_MODEL).expanduser()  # or a name on the Hub, which has no files here
        version.append(str(folder))
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            status = file.stat()
            version.append([str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    return version
