"""The prediction file for questions on a user's files: JSON Lines, with what was said and what was held back."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from reflectnet.datasets import texts
from reflectnet.datasets.records import blame, decode_keys, is_json, read_records
from reflectnet.documents.annotation import AnswerType
from reflectnet.system.files import write_whole


class Reply(Struct, frozen=True):
    id: str
    given: bool
    answer: list[str]
    """Its parts, or yes or no, or its passage. Empty unless it is given."""
    best_guess: list[str]
    """The same, whether or not it is given. The fields below describe it."""
    type: str = ""
    confidence: float | None = None
    file: str | None = None
    closest: list[str] = []  # msgspec copies it
    """The texts of the closest passages that were shown, at most three."""
    passage: str = ""
    """The text around the best guess."""
    citation: str = ""

    def __post_init__(self) -> None:
        if self.given != bool(self.answer):
            raise ValueError(f"the prediction for {self.id} must have an answer if it is given, and none if not")

    @property
    def answer_type(self) -> AnswerType:
        """Another system's reply names none of ours, and counts as spans."""
        spans = AnswerType.MULTI_SPAN if len(self.best_guess) > 1 else AnswerType.SINGLE_SPAN
        return AnswerType.__members__.get(self.type.upper(), spans)


def holds_replies(path: Path) -> bool:
    if not is_json(path):
        return False
    for place, record in read_records(path):
        with blame(path, place.line, record, place.item):
            return "best_guess" in decode_keys(record)
    return False


def read(path: Path) -> list[Reply]:
    """Another system's answers may be in SQuAD's prediction file, and then have no confidence."""
    if not holds_replies(path):
        return [Reply(name, bool(parts), parts, parts) for name, parts in texts.read(path)]
    replies = []
    for place, record in read_records(path):
        with blame(path, place.line, record, place.item):
            replies.append(msgspec.json.decode(record, type=Reply))
    return replies


def write(path: Path, replies: Iterable[Reply]) -> None:
    write_whole(path, msgspec.json.Encoder().encode_lines(list(replies)))
