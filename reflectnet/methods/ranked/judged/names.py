"""Which of a question's names, codes and numbers a text lacks. To a network, VX-210-S looks just like VX-210."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import PurePath

from reflectnet.documents.document import Document
from reflectnet.retrieval import engine

_PATH_PARTS = 3  # the file's name, and the folders nearest to it
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_JOINT = r"[-_./, \u2010-\u2013]?"
_HYPHEN = r"[-\u00ad\u2010-\u2013]?"
# A longer code goes on with a joint and a few characters, as in "VX-210-S". The word in "VX-210-manual" is not one.
_END_OF_CODE = r"(?![^\W_]|[-./][^\W_]{1,3}(?![^\W_]))"
_END_OF_NUMBER = r"(?![.,]?\d)"
_END_OF_NAME = r"(?:e?s)?(?![^\W\d_])"


def lacking(words: Iterable[str], text: str) -> list[str]:
    """Case, plurals and the joints within a word do not matter: "KT450" is in a text that has "kt-450"."""
    return [word for word in words if not _pattern(word).search(text)]


def lacking_in_file(words: Iterable[str], document: Document) -> list[str]:
    return lacking(lacking(words, " ".join(path_words(document))), document.text)


def names_in_files(question: str, documents: Sequence[Document], most_files: int) -> list[str]:
    """The question's lower-case words that just a few of the files have, and that they write only with a capital."""
    texts = [" ".join([*path_words(document), document.text]) for document in documents]
    names = []
    for word in dict.fromkeys(filter(str.islower, _PIECE.findall(question))):
        spellings = [set(_pattern(word).findall(text)) for text in texts]
        is_rare = 0 < sum(map(bool, spellings)) <= min(most_files, len(documents) - 1)
        if is_rare and engine.terms(word) and not any(spelling.islower() for spelling in set().union(*spellings)):
            names.append(word)
    return names


def path_words(document: Document) -> list[str]:
    """The nearest folders' names, and last the file's own without its suffix."""
    if not document.source:
        return []
    path = PurePath(document.source)
    return [*path.parts[-_PATH_PARTS:-1], path.stem]


@lru_cache(1024)
def _pattern(word: str) -> re.Pattern[str]:
    is_name = not any(map(str.isdigit, word))
    is_number = not any(map(str.isalpha, word))
    singular = word.removesuffix("s") if is_name else word
    # The text may have a hyphen where the question has none, as in "Wi-Fi" for "WiFi".
    pieces = [piece if piece.isdigit() else _HYPHEN.join(piece) for piece in _PIECE.findall(singular)]
    body = _JOINT.join(pieces)
    if is_number:
        return re.compile(rf"(?<!\d){body}{_END_OF_NUMBER}")
    return re.compile(rf"(?<![^\W_]){body}{_END_OF_NAME if is_name else _END_OF_CODE}", re.IGNORECASE)
