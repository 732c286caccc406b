"""What `Reader.ask` gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypedDict

from reflectnet.documents.document import Place

Type = Literal["no_answer", "long_only", "single_span", "multi_span", "yes", "no"]
Reason = Literal["unsure", "not_found", "conflict"]

_FOUND = 0.2  # with no confidence as high as this, the documents are taken not to have the answer


class Quote(NamedTuple):
    """`text` is `document[start:end]`."""

    text: str
    start: int
    end: int


class PipelineAnswer(TypedDict):
    answer: str
    score: float
    start: int
    end: int


@dataclass(frozen=True)
class Answer:
    """An answer, or an abstention, which is false."""

    type: Type = "no_answer"
    spans: tuple[Quote, ...] = ()
    """The short answers. A long-only, yes or no answer has one span: its passage."""
    confidence: float = 0.0
    """The chance that the answer is exactly right. An abstention has its best guess's."""
    calibrated: bool = False
    """If not, the confidence only ranks answers, and is no probability."""
    passage: str | None = None
    """The paragraphs, list or table rows that hold the spans. With no short answer, the sentences that decide."""
    passage_start: int | None = None
    source: str | int | None = None
    """The file's path, or else the document's place among those given."""
    document: str | None = field(default=None, repr=False)
    """The text that offsets index: the user's own, or what was extracted from a file of another format."""
    best_guess: "Answer | None" = None
    """Of an abstention: what fell below the threshold. It may be a passage."""
    runners_up: tuple["Answer", ...] = ()
    """The next best answers, with `top_k`."""
    headings: tuple[str, ...] = ()
    """The title and headings above the answer, outermost first."""
    place: Place = field(default_factory=Place)
    """The page, slide, sheet and row, or line on which the answer starts."""
    labelled_row: str | None = None
    """Of an answer in a table: its rows, one a line, each cell after its column's header."""
    read_in_part: bool = False
    """Whether only the likeliest passages were read, so that an answer elsewhere may have been missed."""
    question_cut: bool = False
    """Whether the question was too long to be read whole."""
    is_extracted: bool = field(default=False, repr=False)
    """Whether `document` was drawn from another format, so that the user has no copy of it."""
    rendered: tuple[str, ...] = field(default=(), repr=False)
    """Each span's text without markup."""
    phrases: tuple[str, ...] = field(default=(), repr=False)
    """The same, but spans with only a comma, "and" or "or" between them are one, as they are written."""
    threshold: float | None = None
    """Of an abstention: the confidence that its best guess needed. None if no confidence would have done."""
    closest: tuple["Answer", ...] = ()
    """Up to three passages, best first, as `long_only` answers. They are where to look, and may not answer."""
    disagreeing: tuple["Answer", ...] = ()
    """Empty, or two answers from different files that exclude each other."""
    meaning_incomplete: bool = False
    """Whether some of the documents could be searched only by their words."""
    notices: tuple[str, ...] = ()
    """What the user must be told: that the question or the cited text is not English, and so is not `calibrated`."""

    def __bool__(self) -> bool:
        return self.type != "no_answer"

    @property
    def text(self) -> str:
        """The spans without markup, or "yes" or "no". Commas join those that lie apart. Empty for no answer."""
        texts = self.phrases or [span.text for span in self.spans]
        return self.type if self.type in ("yes", "no") else ", ".join(texts)

    @property
    def reason(self) -> Reason | None:
        """Why there is no answer. None if there is one."""
        if self:
            return None
        if self.disagreeing:
            return "conflict"
        best_confidence = max(answer.confidence for answer in (self, *self.closest))
        return "unsure" if best_confidence >= _FOUND else "not_found"

    @property
    def citation(self) -> str:
        """Such as "guide.pdf, page 4, Plans > Team"."""
        source = f"document {self.source}" if isinstance(self.source, int) else self.source
        return ", ".join(filter(None, [source, place_in_file(self.place, self.headings)]))

    def withheld(self, threshold: float) -> "Answer":
        """The abstention whose best guess this answer is. A `threshold` above 1 is one that no confidence meets."""
        return Answer(
            confidence=self.confidence,
            calibrated=self.calibrated,
            best_guess=replace(self, closest=(), disagreeing=(), notices=()),
            threshold=threshold if threshold <= 1 else None,
            closest=self.closest,
            disagreeing=self.disagreeing,
            read_in_part=self.read_in_part,
            question_cut=self.question_cut,
            meaning_incomplete=self.meaning_incomplete,
            notices=self.notices,
        )

    def to_pipeline(self) -> PipelineAnswer:
        """As transformers' question-answering pipeline gave it.

        Several spans become the one that covers them, and a `long_only` answer is its passage.
        """
        start, end = (self.spans[0].start, self.spans[-1].end) if self else (0, 0)
        text = self.document[start:end] if self.document and self.type not in ("yes", "no") else self.text
        return {"answer": text, "score": self.confidence, "start": start, "end": end}

    def to_dict(self, with_text: bool = False) -> dict[str, Any]:
        """As `reflectnet ask --json` prints it.

        Extracted text goes with it, for the offsets to index. `with_text` adds that of the other sources too.
        """
        best = self.best_guess or self
        quoting = filter(None, (best, *best.runners_up, *self.closest, *self.disagreeing))
        texts = {str(answer.source): answer.document for answer in quoting if answer.is_extracted or with_text}
        notices = {"notices": list(self.notices)} if self.notices else {}
        return self._fields() | {
            "reason": self.reason,
            "threshold": self.threshold,
            "closest": [passage._fields() for passage in self.closest],
            "disagreeing": [answer._fields() for answer in self.disagreeing],
            "read_in_part": self.read_in_part,
            "meaning_incomplete": self.meaning_incomplete,
            "question_cut": self.question_cut,
            "extracted": texts,
            **notices,
        }

    def _fields(self) -> dict[str, Any]:
        return {
            "type": self.type,
            "text": self.text,
            "answers": [span._asdict() for span in self.spans],
            "passage": self.passage,
            "passage_start": self.passage_start,
            "labelled_row": self.labelled_row,
            "source": self.source,
            "headings": list(self.headings),
            "place": {name: value for name, value in self.place._asdict().items() if value is not None},
            "citation": self.citation,
            "confidence": self.confidence,
            "calibrated": self.calibrated,
            "best_guess": self.best_guess._fields() if self.best_guess else None,
            "runners_up": [other._fields() for other in self.runners_up],
        }


def place_in_file(place: Place, headings: Sequence[str]) -> str:
    """A citation without its file, such as "page 4, Plans > Team"."""
    shown_place = str(place)
    shown_headings = " > ".join(heading for heading in headings if heading not in (place.sheet, place.chapter))
    if shown_place[-1:].isdigit() and shown_headings[:1].isdigit():
        shown_headings = f"under {shown_headings}"  # "page 2, 4. Fees" would read as two pages
    return ", ".join(filter(None, [shown_place, shown_headings]))
