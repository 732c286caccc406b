"""From a verdict's words to the user's own text."""

from typing import cast

from reflectnet.documents.annotation import Span
from reflectnet.documents.document import Document
from reflectnet.reading.answer import Answer, Quote, Type
from reflectnet.scoring.verdict import Verdict


def quoted(verdict: Verdict, document: Document, source: str | int) -> Answer:
    def quote(span: Span) -> Quote:
        start = int(document.characters[span.start, 0])
        end = int(document.characters[span.end - 1, 1])
        return Quote(document.text[start:end], start, end)

    spans = verdict.answer.short or (cast(Span, verdict.answer.long),)
    # The passages that hold the answer's first word and its last.
    first = document.holder(spans[0].start)
    last = document.holder(spans[-1].end - 1)
    around = Span(first.start if first else spans[0].start, last.end if last else spans[-1].end)
    passage = quote(around)
    quotes = tuple(map(quote, spans))
    row = Span(first.start, first.end) if first and first.kind == "table" else None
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
        labelled_row=document.rendered(row, with_cues=True) if row else None,
        is_extracted=document.is_extracted,
        rendered=tuple(map(document.rendered, spans)),
        phrases=tuple(map(document.rendered, document.joined(spans))),
    )
