"""Plain text as a document of one paragraph."""

import numpy as np
import regex

from reflectnet.examples import Candidate, Document

# With the WORD flag, \b is a Unicode word boundary: "1932," is two words, and Japanese is many.
_WORD = regex.compile(r"\S+?(?:\b|(?=\s))", regex.WORD)


def document(text: str) -> Document:
    spans = [match.span() for match in _WORD.finditer(text)]
    words = [text[start:end] for start, end in spans]
    unspaced = [index for index, (start, _) in enumerate(spans) if not text[start - 1 : start].isspace()]
    characters = np.array(spans, dtype=np.int64).reshape(-1, 2)
    return Document(text, words, unspaced, characters, [Candidate(0, len(words))] if words else [])
