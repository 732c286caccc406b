"""What `extract` gives back: a cell for each file and question."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from reflectnet.datasets import review
from reflectnet.datasets.review import Row
from reflectnet.reading.answer import Answer

_AROUND = 400  # characters quoted on each side of a short answer


@dataclass(frozen=True)
class Cell:
    file: str
    """Its path, as the answer cites it."""
    question: str
    answer: Answer
    """As `Reader.ask` gives it, but without the text of the whole `document`."""
    error: str | None = None
    """Why the file could not be read. The answer is then empty."""
    notices: tuple[str, ...] = ()
    """What was not read of the file, such as pages without text."""

    @property
    def status(self) -> str:
        """One of "answered", "unsure", "not found" and "not read"."""
        if self.error:
            return review.NOT_READ
        if self.answer:
            return review.ANSWERED
        return review.NOT_FOUND if self.answer.reason == "not_found" else review.UNSURE

    @property
    def file_note(self) -> str:
        return self.error or "\n".join(self.notices)

    def to_dict(self) -> dict[str, Any]:
        """A line of the JSON Lines table."""
        fields = {"file": self.file, "question": self.question} | self.answer.to_dict()
        del fields["extracted"]
        if self.notices:
            fields["notices"] = [*self.notices, *fields.get("notices", ())]
        return fields | {"reason": "not_read", "error": self.error} if self.error else fields

    def to_row(self) -> Row:
        """A row of the CSV file, or of a workbook's details."""
        answer = self.answer
        # A passage may be likelier than the best guess, and is then what makes the cell unsure.
        guesses = filter(None, [answer.best_guess, *answer.closest[:1]])
        quoted = answer or max(guesses, key=lambda guess: guess.confidence, default=answer)
        return Row(
            file=self.file,
            question=self.question,
            status=self.status,
            answer=answer.text,
            best_guess=quoted.text if self.status == review.UNSURE else "",
            confidence=f"{quoted.confidence:.4f}" if quoted else "",
            quote=_quote(quoted),
            citation=quoted.citation,
            note="\n".join(filter(None, [self.file_note, *_notes(answer, quoted)])),
            type=quoted.type if self.status in (review.ANSWERED, review.UNSURE) else "no_answer",
        )


@dataclass(frozen=True)
class Table:
    questions: list[str]
    rows: list[list[Cell]]
    """For each file, a cell for each question."""
    notices: tuple[str, ...] = ()
    """What the command would have printed along the way."""

    @property
    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row]


def without_documents(answer: Answer) -> Answer:
    """So that a table of many files does not hold them all in memory."""
    return replace(
        answer,
        document=None,
        best_guess=answer.best_guess and without_documents(answer.best_guess),
        runners_up=tuple(map(without_documents, answer.runners_up)),
        closest=tuple(map(without_documents, answer.closest)),
        disagreeing=tuple(map(without_documents, answer.disagreeing)),
    )


def _quote(answer: Answer) -> str:
    if not answer.passage:
        return ""
    passage_start = answer.passage_start or 0
    start = max(answer.spans[0].start - passage_start - _AROUND, 0)
    end = answer.spans[-1].end - passage_start + _AROUND
    lines = (" ".join(line.split()) for line in answer.passage[start:end].splitlines())
    return "\u2026" * (start > 0) + "\n".join(filter(None, lines)) + "\u2026" * (end < len(answer.passage))


def _notes(answer: Answer, quoted: Answer) -> Iterator[str]:
    if quoted.labelled_row:
        yield quoted.labelled_row
    yield from answer.notices
    if quoted and not quoted.calibrated:
        yield "The confidence is not calibrated."
    if answer.meaning_incomplete:
        yield "The file was searched by its words alone."
    if answer.question_cut:
        yield "The question is too long, and only part of it was read."
