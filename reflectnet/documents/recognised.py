"""Marking what OCR read in a document, so that its citations say so and its doubtful figures lower the confidence."""

import re
from collections.abc import Mapping
from dataclasses import replace

from reflectnet.documents.document import Document

Doubts = Mapping[str, float]
"""A page's doubtful words, each as it is written between spaces, with the chance that it is right."""

_WORD = re.compile(r"\S+")


def marked(document: Document, doubts_by_page: Mapping[int, Doubts]) -> Document:
    """`doubts_by_page` has every page that OCR read, even with no doubts.

    Words are found again by their spelling, since their offsets do not outlast the making of paragraphs and tables.
    """
    places, doubts = [], dict[int, float]()
    ends = [start for start, _ in document.places[1:]] + [len(document.text)]
    for (start, place), end in zip(document.places, ends, strict=False):
        if place.page is None or place.page not in doubts_by_page:
            places.append((start, place))
            continue
        places.append((start, place._replace(read_by="OCR")))
        for word in _WORD.finditer(document.text, start, end):
            if (certainty := doubts_by_page[place.page].get(word[0])) is not None:
                span = document.words_at(*word.span())
                doubts.update(dict.fromkeys(range(span.start, span.end), certainty))
    return replace(document, places=places, doubts=doubts)
