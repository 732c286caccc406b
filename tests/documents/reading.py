"""What the model would read of a document, for tests to compare."""

import re

from reflectnet import UserError, parse
from reflectnet.documents.annotation import Span


def lines(document):
    """Each passage with its cues, after its context in brackets."""
    return [
        (f"[{each.context}] " if each.context else "") + document.rendered(Span(each.start, each.end), with_cues=True)
        for each in document.passages
    ]


def read(content, format):
    return lines(parse(content, format))


def check_consistent(document):
    """What the rest of the program takes for granted of any document."""
    edges = document.characters.ravel().tolist()
    assert edges == sorted(edges) and all(0 <= edge <= len(document.text) for edge in edges)
    assert len(document.characters) == len(document.words)
    assert [word for each in document.passages for word in range(each.start, each.end)] == list(
        range(len(document.words))
    )
    for passage in document.passages:
        assert passage.start < passage.end and len(passage.context.replace(" > ", " ").split()) <= 30
        assert not passage.whole or passage.whole.start <= passage.start < passage.end <= passage.whole.end
        passage.context.encode()
    assert all(0 <= word < len(document.words) and cue.encode() for word, cue in document.cues.items())


def damaged(content, rng):
    """With a few stretches cut out, repeated or overwritten."""
    content = bytearray(content)
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(content) or 1)
        stretch = content[start : start + rng.choice([1, 1, 4, 40])]
        content[start : start + len(stretch)] = rng.choice([b"", stretch * 2, rng.randbytes(len(stretch))])
    return bytes(content)


def check_read_or_refused(content, format):
    """Whether it was read. A refusal must be in our own words, and not a slip of the parser's."""
    try:
        check_consistent(parse(content, format))
    except UserError as error:
        assert re.search("damaged|limit|no text layer|[Ss]ave it|never closed", str(error)), error
        return False
    return True


def cited(document, words):
    """The place of the first occurrence of these words."""
    return str(document.place_at(document.text.index(words)))
