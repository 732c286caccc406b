"""Passages found by their words alone, with no model: the search of the page and of the MCP server."""

from collections.abc import Iterator
from typing import NamedTuple

from reflectnet import Quote
from reflectnet.documents.annotation import Span
from reflectnet.documents.document import Document
from reflectnet.reading.answer import place_in_file
from reflectnet.reading.quoting import quote_of
from reflectnet.retrieval.collection import Collection


class Match(NamedTuple):
    source: str | int
    place: str
    """The citation without its file."""
    quote: Quote
    body: str
    """Its words without markup, each cell after its column's header."""


def search(collection: Collection, words: str, count: int) -> Iterator[Match]:
    """Best first. Each has some of the words."""
    findings = collection.find(words, None, count)
    for hit in findings.hits:
        if hit.word_rank is not None:  # the others only make up the count
            document = findings.documents[hit.document]
            place = place_of(document, hit.chunk.span)
            yield Match(findings.sources[hit.document], place, quote_of(document, hit.chunk.span), hit.chunk.body)


def place_of(document: Document, span: Span) -> str:
    passage = document.holder(span.start)
    place = document.place_at(int(document.characters[span.start, 0]))
    return place_in_file(place, passage.headings if passage else ())
