"""Several documents as one, such as a mailbox's messages and their attachments."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from reflectnet.documents import limits
from reflectnet.documents.annotation import Span
from reflectnet.documents.assembly import MAX_CHARACTERS
from reflectnet.documents.document import Document, Integers, Passage, Place

_BETWEEN = "\n\n"


def combined(documents: Iterable[Document]) -> Document:
    """Its text is theirs, with a blank line between them. Their notices are left to the caller."""
    texts, words, unspaced, passages = list[str](), list[str](), list[int](), list[Passage]()
    characters: list[Integers] = [np.zeros((0, 2), np.int64)]
    places: list[tuple[int, Place]] = []
    cues, doubts = dict[int, str](), dict[int, float]()
    length = 0
    for document in documents:
        if not document.words:
            continue
        document = document if document.is_extracted else _without_markup(document)
        first_word = len(words)
        texts.append(document.text)
        words += document.words
        unspaced += (first_word + word for word in document.unspaced if word or not first_word)
        characters.append(document.characters + length)
        passages += (_shifted(passage, first_word) for passage in document.passages)
        places += ((length + start, place) for start, place in document.places)
        cues |= {first_word + word: cue for word, cue in document.cues.items()}
        doubts |= {first_word + word: certainty for word, certainty in document.doubts.items()}
        length += len(document.text) + len(_BETWEEN)
        limits.require(length, MAX_CHARACTERS, "characters of text")
        limits.require_words(len(words))
        limits.require_elements(len(passages))
    whole = Document(_BETWEEN.join(texts), words, unspaced, np.concatenate(characters), passages)
    return replace(whole, cues=cues, is_extracted=True, places=places, doubts=doubts)


def _without_markup(document: Document) -> Document:
    """With its words as its text, since extracted text is quoted as it stands. Lines and cells stay apart."""
    edges, text, unspaced = document.characters.tolist(), document.text, set(document.unspaced)
    openings = {passage.start: passage for passage in document.passages}
    pieces, passage = list[str](), document.passages[0]
    for number, word in enumerate(document.words):
        between = text[edges[number - 1][1] : edges[number][0]]
        if number in openings:
            is_next_row = passage.whole is not None and openings[number].whole == passage.whole
            between, passage = "" if not number else "\n" if is_next_row else _BETWEEN, openings[number]
        elif passage.kind == "table" and number in document.cues:
            between = " | "
        elif not between.isspace():
            between = "" if number in unspaced else "\n" if "\n" in between else " "
        pieces += between, word
    characters = np.cumsum([len(piece) for piece in pieces], dtype=np.int64).reshape(-1, 2)
    return replace(document, text="".join(pieces), characters=characters, is_extracted=True)


def _shifted(passage: Passage, words: int) -> Passage:
    whole = passage.whole and Span(passage.whole.start + words, passage.whole.end + words)
    return passage._replace(start=passage.start + words, end=passage.end + words, whole=whole)
