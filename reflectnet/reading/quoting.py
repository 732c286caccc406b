"""From the driver's result, which counts in words, to an `Answer` in the user's own text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, cast

from reflectnet.documents.annotation import Span
from reflectnet.documents.document import Document, Passage
from reflectnet.reading.answer import Answer, Quote, Type
from reflectnet.scoring.verdict import Verdict

if TYPE_CHECKING:
    from reflectnet.reading.driver import Cited, Result


def answer_from(result: "Result") -> Answer:
    """The best answer if it is sure enough, or else an abstention."""
    best, *runners_up = _all_quoted(result.answers) or (Answer(),)
    answer = replace(
        best,
        runners_up=tuple(runners_up),
        closest=_all_quoted(result.closest),
        disagreeing=_all_quoted(result.disagreeing),
        read_in_part=result.read_in_part,
        question_cut=result.question_cut,
        meaning_incomplete=not result.meaning_is_complete,
    )
    if not answer:
        return answer
    confidence = result.answers[0].verdict.confidence
    return answer if confidence.suffices else answer.withheld(confidence.threshold)


def quoted(verdict: Verdict, document: Document, source: str | int) -> Answer:
    def quote(span: Span) -> Quote:
        start = int(document.characters[span.start, 0])
        end = int(document.characters[span.end - 1, 1])
        return Quote(document.text[start:end], start, end)

    spans = verdict.answer.short or (cast(Span, verdict.answer.long),)
    first = document.holder(spans[0].start)
    if verdict.answer.short:
        last = document.holder(spans[-1].end - 1)
        around = Span(first.start if first else spans[0].start, last.end if last else spans[-1].end)
        rendered = tuple(map(document.rendered, spans))
        phrases = tuple(map(document.rendered, document.joined(spans)))
    else:
        around = spans[0]  # it may start or end inside a paragraph
        rendered = phrases = (_rendered_lines(document, around),)
    passage = quote(around)
    quotes = tuple(map(quote, spans))
    return Answer(
        type=cast(Type, verdict.answer.type.name.lower()),
        spans=quotes,
        confidence=verdict.confidence.value,
        calibrated=verdict.confidence.calibrated,
        passage=passage.text,
        passage_start=passage.start,
        source=source,
        document=document.text,
        headings=first.headings if first else (),
        place=document.place_at(quotes[0].start),
        labelled_row=_labelled_rows(document, spans, around) or None,
        is_extracted=document.is_extracted,
        rendered=rendered,
        phrases=phrases,
    )


def _all_quoted(answers: Iterable["Cited"]) -> tuple[Answer, ...]:
    return tuple(quoted(cited.verdict, cited.document, cited.source) for cited in answers)


def _rendered_lines(document: Document, span: Span) -> str:
    """Without markup, but on the lines that the source has, so that items and rows stay apart."""
    rendered = document.rendered(span)
    if rendered == document.quote(span):
        return rendered

    def opens_line(word: int) -> bool:
        return "\n" in document.text[document.characters[word - 1, 1] : document.characters[word, 0]]

    edges = [span.start, *filter(opens_line, range(span.start + 1, span.end)), span.end]
    lines = (document.rendered(Span(start, end)) for start, end in pairwise(edges))
    return "\n".join(filter(None, lines))


def _labelled_rows(document: Document, spans: Sequence[Span], around: Span) -> str:
    passages = dict.fromkeys(passage for span in spans for passage in _passages_touching(document, span))
    rows = [_part_inside(passage, around) for passage in passages if passage.kind == "table"]
    return "\n".join(document.rendered(row, with_cues=True) for row in rows)


def _passages_touching(document: Document, span: Span) -> Sequence[Passage]:
    first = bisect_right(document.passages, span.start, key=lambda passage: passage.end)
    beyond = bisect_left(document.passages, span.end, key=lambda passage: passage.start)
    return document.passages[first:beyond]


def _part_inside(passage: Passage, span: Span) -> Span:
    return Span(max(passage.start, span.start), min(passage.end, span.end))
