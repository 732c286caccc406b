"""Questions whose answers are texts. However a layout nests and names its fields, it comes out as flat `Question`s."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import regex
from msgspec import Struct

from reflectnet.datasets.example import Accepted
from reflectnet.datasets.records import LAYOUTS, Place, blame, read_records
from reflectnet.errors import UserError

Fields = dict[str, Any]

_OTHER_NAMES = {"qid": "id", "question_id": "id", "answer": "answers", "passage": "context", "text": "context"}
_LABELS = {
    "answers",
    "annotations",
    "detected_answers",
    "answer_start",
    "is_impossible",
    "kind",
    "evidence",
    "also_evidence",
    "starts",
}
_ANSWER_FIELDS = {"best_guess", "calibrated", "citation"}  # those of `ask --json`
_PAGE_NUMBER = regex.compile(
    r"(p+\.?|pages?)?[\d\s,.\p{Pd}]+", regex.IGNORECASE
)  # which tells where in a file, not which file
_decode = msgspec.json.Decoder(Fields, float_hook=str).decode  # so that the answer 2.50 keeps its zero


class Part(NamedTuple):
    text: str
    start: int | None = None
    """The character of the context at which it is said to start."""


class Question(NamedTuple):
    id: str
    text: str
    context: str | None
    file: str | None
    """As it is written. A question has this or a context."""
    page: str
    is_paragraph: bool
    """Whether the context is one paragraph, whatever its line breaks."""
    answers: list[list[Part]] | None
    """Answers that are each right. None if the record has no such field."""
    kind: str
    evidence: str
    also_evidence: tuple[str, ...] = ()
    also_files: tuple[str, ...] = ()
    """Asked together with `file`, which alone holds the answer."""
    starts: tuple[int, ...] = ()
    """Where in the text of `file` each part of the answer was marked; or, if it has no parts, the evidence."""

    @property
    def accepted(self) -> Accepted | None:
        return None if self.answers is None else tuple(tuple(part.text for part in each) for each in self.answers)


class Asked(NamedTuple):
    """A question with the path of its file, as it leads from the current folder."""

    question: str
    file: Path


class _Flat(Struct, kw_only=True):
    question: str | int
    id: str | int | None = None
    context: str | None = None
    file: str | int | None = None
    page: str | int | None = None
    is_paragraph: bool = False
    answers: Any = None
    answer_start: int | None = None
    is_impossible: bool | None = None
    kind: str | None = None
    evidence: str | int | None = None
    also_evidence: list[str | int] | str | int | None = None
    also_files: list[str] | str | None = None
    starts: list[int] | int | None = None


class _Region(Struct):
    """An answer with its offset, by SQuAD's name for it or by Label Studio's."""

    text: str | int | None
    answer_start: int | None = None
    start: int | None = None
    answer_category: str | None = None


class _Columns(Struct):
    """Answers as the Hub's SQuAD has them."""

    text: list[str]
    answer_start: list[int | None] | None = None


class _Detected(Struct):
    """MRQA's."""

    text: str
    char_spans: list[tuple[int, int]]


class _Result(Struct):
    value: Fields = {}  # msgspec copies it


class _Annotation(Struct):
    """Label Studio's."""

    result: list[_Result] = []
    was_cancelled: bool = False


def read(path: Path, labels: bool = True) -> Iterator[tuple[Place, Question]]:
    """Without `labels`, no field of a label is looked at. A question without an id gets one from its content."""
    made, is_empty = Counter[str](), True
    for place, record in read_records(path):
        with blame(path, place.line, record, place.item):
            for fields in _flatten(_decode(record), labels):
                question, is_empty = _question(fields), False
                if not question.id:
                    content = msgspec.json.encode([question.text, question.context or question.file])
                    made[name := f"q{hashlib.sha256(content).hexdigest()[:12]}"] += 1
                    question = question._replace(id=name if made[name] == 1 else f"{name}-{made[name]}")
                yield place, question
    if is_empty:
        raise UserError(f"{path}: the file holds no questions")


def _flatten(given: Fields, labels: bool) -> Iterator[Fields]:
    fields = {_OTHER_NAMES[name]: value for name, value in given.items() if name in _OTHER_NAMES} | given
    if "file" in given and "context" not in given:
        fields.pop("context", None)  # beside a file, a text or a passage is some note of the user's
    if labels and given.keys() >= _ANSWER_FIELDS:
        raise ValueError("this is a model's answer, not a label. To review answers, extract them to .xlsx or .csv")
    if not labels:
        fields = {name: value for name, value in fields.items() if name not in _LABELS and name not in _OTHER_NAMES}
    if "question" in fields:
        yield fields
    elif isinstance(fields.get("data"), list):
        for article in _objects(fields, "data"):
            yield from _flatten(article, labels)
    elif "paragraphs" in fields:
        for paragraph in _objects(fields, "paragraphs"):
            yield from _flatten({"title": fields.get("title")} | paragraph, labels)
    elif "qas" in fields:
        shared = {"title": fields.get("title"), "context": fields.get("context"), "is_paragraph": True}
        for question in _objects(fields, "qas"):
            yield from _flatten(shared | question, labels)
    elif isinstance(fields.get("data"), dict):
        yield from _flatten({"id": fields.get("id")} | fields["data"] | _label_studio(fields), labels)
    elif fields.keys() != {"header"}:  # which opens an MRQA file
        raise ValueError(f"the record has no question. {LAYOUTS}")


def _objects(fields: Fields, name: str) -> list[Fields]:
    if not isinstance(items := fields[name], list) or not all(isinstance(item, dict) for item in items):
        raise ValueError(f"{name} is not a list of objects. {LAYOUTS}")
    return items


def _label_studio(task: Fields) -> Fields:
    """Each annotation is one answer, of as many parts as it has regions. A choice may be yes or no."""
    answers = []
    for annotation in msgspec.convert(task.get("annotations") or [], list[_Annotation]):
        if not annotation.was_cancelled:
            values = [result.value for result in annotation.result]
            regions = [value for value in values if "start" in value]
            typed = [text for value in values if "start" not in value for text in _listed(value.get("text", []))]
            chosen = [choice for value in values for choice in _listed(value.get("choices", []))]
            answers.append(regions or typed or [each for each in chosen if str(each).lower() in ("yes", "no")])
    return {"answers": answers} if answers else {}


def _question(fields: Fields) -> Question:
    name = f"the question {_text(fields['question'])[:60]!r}"
    if fields.get("context") is not None:  # other tools' files have fields of these names that mean other things
        evidence = fields["evidence"] if isinstance(fields.get("evidence"), str) else None
        fields = fields | {"file": None, "kind": None, "page": fields.get("title"), "evidence": evidence}
        fields |= {"also_evidence": None, "also_files": None, "starts": None}
    elif fields.get("file") in (None, ""):
        raise ValueError(f"{name} has neither a context nor a file. {LAYOUTS}")
    elif not _text(fields["question"]).strip():
        raise ValueError("the question is empty")
    try:
        flat = msgspec.convert(fields, _Flat, strict=False)
        answers = [] if flat.is_impossible else _answers(flat, fields.get("detected_answers"))
    except (ValueError, msgspec.ValidationError) as error:
        is_other_layout = not all(isinstance(fields.get(key) or "", str) for key in ("question", "context", "file"))
        advice = f". {LAYOUTS}" if is_other_layout else ""
        raise ValueError(f"{name}: {error}{advice}") from error
    quotes = [_text(quote).strip() for quote in (flat.evidence, *_listed(flat.also_evidence))]
    quotes = [quote for quote in quotes if quote]
    return Question(
        id=_text(flat.id),
        text=str(flat.question),
        context=flat.context,
        file=_text(flat.file) or None,
        page="" if flat.context is None and _PAGE_NUMBER.fullmatch(_text(flat.page)) else _text(flat.page),
        is_paragraph=flat.is_paragraph,
        answers=answers,
        kind=_text(flat.kind).strip().lower(),
        evidence=quotes[0] if quotes else "",
        also_evidence=tuple(quotes[1:]),
        also_files=tuple(filter(None, _listed(flat.also_files))),
        starts=() if flat.starts is None else tuple(_listed(flat.starts)),
    )


def _answers(flat: _Flat, detected: Any) -> list[list[Part]] | None:
    if flat.answers is None:
        return None
    answers: list[list[Part]] = []
    if isinstance(detected, list):
        found = msgspec.convert(detected, list[_Detected])
        answers += [[Part(each.text, start)] for each in found for start, _ in each.char_spans]
    placed = {part.text for [part] in answers}
    for answer in _listed(flat.answers):
        if isinstance(answer, dict) and isinstance(answer.get("text"), list):
            columns = msgspec.convert(answer, _Columns, strict=False)
            starts = columns.answer_start or [None] * len(columns.text)
            if len(starts) != len(columns.text):
                raise ValueError("the answers' text and answer_start differ in length")
            answers += [[Part(text, start)] for text, start in zip(columns.text, starts, strict=True)]
        elif not isinstance(answer, str) or answer not in placed:
            answers.append([_part(part, flat.answer_start) for part in _listed(answer)])
    # Annotation tools write "no answer" as an empty text.
    return [parts for answer in answers if (parts := [part for part in answer if part.text.strip()])]


def _part(value: Any, start: int | None) -> Part:
    if isinstance(value, dict):
        region = msgspec.convert(value, _Region, strict=False)
        if region.answer_category in ("YES", "NO"):
            return Part(region.answer_category.lower())
        return Part(_text(region.text), region.start if region.answer_start is None else region.answer_start)
    if isinstance(value, list):
        raise ValueError("answers is a list of alternatives, each a text or a list of parts, and no deeper")
    return Part(("yes" if value else "no") if isinstance(value, bool) else _text(value), start)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: object) -> str:
    return "" if value is None else str(value)
