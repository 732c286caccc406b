"""A table from `extract` as predictions. Its rows have no ids, so they meet their labels by file and question."""

import os
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from reflectnet.datasets import review, sheets
from reflectnet.datasets.labels import named_path
from reflectnet.datasets.questions import Asked
from reflectnet.datasets.records import blame, decode_keys, is_json, read_records
from reflectnet.datasets.replies import Reply
from reflectnet.errors import UserError


class _Answer(Struct, kw_only=True):
    """The fields of `ask --json` that are scored or shown."""

    type: str
    text: str
    confidence: float
    passage: str | None
    citation: str


class _Line(_Answer, kw_only=True):
    file: str
    question: str
    best_guess: _Answer | None
    closest: list[_Answer]


def replies(path: Path, asked: Mapping[str, Asked]) -> list[Reply] | None:
    """To the questions with these ids. None if the file is no such table."""
    rows = _json_rows(path) if is_json(path) else _sheet_rows(path)
    by_cell = {_key(Asked(question, named_path(path, reply.file or ""))): reply for question, reply in rows}
    if not by_cell:
        return None
    found = []
    for question_id, cell in asked.items():
        reply = by_cell.get(_key(cell))
        if reply is None:
            raise UserError(
                f"{path} has no answer of the model's to {cell.question!r} for {cell.file}: it is missing, or was "
                "typed over. Make predictions with `reflectnet predict`"
            )
        found.append(msgspec.structs.replace(reply, id=question_id))
    return found


def _key(cell: Asked) -> tuple[str, str]:
    return " ".join(unicodedata.normalize("NFC", cell.question).split()), os.path.realpath(cell.file)


def _json_rows(path: Path) -> Iterator[tuple[str, Reply]]:
    for place, record in read_records(path):
        with blame(path, place.line, record, place.item):
            if not decode_keys(record).keys() >= {"file", "question", "best_guess", "reason"}:
                return
            line = msgspec.json.decode(record, type=_Line)
        best = line.best_guess or line
        reply = Reply(
            id="",
            given=bool(line.text),
            answer=_parts(line.text),
            best_guess=_parts(best.text),
            type=best.type,
            confidence=best.confidence,
            file=line.file,
            closest=[passage.text for passage in line.closest],
            passage=best.passage or "",
            citation=best.citation,
        )
        yield line.question, reply


def _sheet_rows(path: Path) -> Iterator[tuple[str, Reply]]:
    for line, row in (sheets.extracted_rows(path) or {}).items():
        if not row.is_as_written(row.shown):
            continue
        with blame(path, line):
            confidence = float(row.confidence.replace(",", ".")) if row.confidence else None
        reply = Reply(
            id="",
            given=bool(row.answer),
            answer=_parts(row.answer),
            best_guess=_parts(row.answer or row.best_guess),
            type=row.type,
            confidence=confidence,
            file=row.file,
            closest=[] if row.status == review.ANSWERED else _parts(row.quote),
            passage=row.quote,
            citation=row.citation,
        )
        yield row.question, reply


def _parts(text: str) -> list[str]:
    return [text] if text else []
