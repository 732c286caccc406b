"""From the driver's result, which counts in words, to an `Answer` in the user's own text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, cast

from reflectnet.documents.annotation import Span
from reflectnet.documents.document import Document, Passage
from reflectnet.reading.answer import Answer, Quote, Type
from reflectnet.reading.language import is_foreign
from reflectnet.scoring.verdict import Verdict

if TYPE_CHECKING:
    from reflectnet.reading.driver import Cited, Result

_NOT_ENGLISH = "{} does not seem to be in English. The model knows only English, so its confidence is not calibrated."
_LEAST_SAMPLE = 400  # characters whose language is judged. A shorter passage gets some of the text around it
_MOST_SAMPLE = 2000


def answer_from(result: "Result", question: str = "") -> Answer:
    """The best answer if it is sure enough, or else an abstention. The question is needed only for its language."""
    is_question_foreign = is_foreign(question)

    def all_quoted(answers: Iterable["Cited"]) -> tuple[Answer, ...]:
        found = (quoted(cited.verdict, cited.document, cited.source) for cited in answers)
        return tuple(
            replace(answer, calibrated=False) if is_question_foreign or _is_in_foreign_text(answer) else answer
            for answer in found
        )

    best, *runners_up = all_quoted(result.answers) or (Answer(),)
    is_foreign_by_subject = {"The question": is_question_foreign, "The cited text": _is_in_foreign_text(best)}
    answer = replace(
        best,
        runners_up=tuple(runners_up),
        closest=all_quoted(result.closest),
        disagreeing=all_quoted(result.disagreeing),
        read_in_part=result.read_in_part,
        question_cut=result.question_cut,
        meaning_incomplete=not result.meaning_is_complete,
        notices=tuple(_NOT_ENGLISH.format(subject) for subject, foreign in is_foreign_by_subject.items() if foreign),
    )
    if not answer:
        return answer
    confidence = result.answers[0].verdict.confidence
    return answer if confidence.suffices else answer.withheld(confidence.threshold)


def quoted(verdict: Verdict, document: Document, source: str | int) -> Answer:
    spans = verdict.answer.short or (cast(Span, verdict.answer.long),)
    first = document.holder(spans[0].start)
    if verdict.answer.short:
        last = document.holder(spans[-1].end - 1)
        around = Span(first.start if first else spans[0].start, last.end if last else spans[-1].end)
        rendered = tuple(map(document.rendered, spans))
        phrases = tuple(map(document.rendered, document.joined(spans)))
    else:
        around = spans[0]  # it may start or end inside a paragraph
        rendered = phrases = (rendered_lines(document, around),)
    passage = quote_of(document, around)
    quotes = tuple(quote_of(document, span) for span in spans)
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


def quote_of(document: Document, span: Span) -> Quote:
    start = int(document.characters[span.start, 0])
    end = int(document.characters[span.end - 1, 1])
    return Quote(document.text[start:end], start, end)


def rendered_lines(document: Document, span: Span) -> str:
    """Without markup, but on the lines that the source has, so that items and rows stay apart."""
    rendered = document.rendered(span)
    if rendered == document.quote(span):
        return rendered

    def opens_line(word: int) -> bool:
        return "\n" in document.text[document.characters[word - 1, 1] : document.characters[word, 0]]

    edges = [span.start, *filter(opens_line, range(span.start + 1, span.end)), span.end]
    lines = (document.rendered(Span(start, end)) for start, end in pairwise(edges))
    return "\n".join(filter(None, lines))


def _is_in_foreign_text(answer: Answer) -> bool:
    if answer.document is None or answer.passage is None or answer.passage_start is None:
        return False
    padding = max(_LEAST_SAMPLE - len(answer.passage), 0) // 2
    start = max(answer.passage_start - padding, answer.spans[0].start - _MOST_SAMPLE // 2, 0)
    end = min(answer.passage_start + len(answer.passage) + padding, start + _MOST_SAMPLE)
    return is_foreign(answer.document[start:end])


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
