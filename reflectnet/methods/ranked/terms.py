"""How the features split a text into words. Stored scorers were trained on these, so they must stay as they are."""

import regex

from reflectnet.retrieval.bm25 import terms

__all__ = ["answer_words", "terms"]

_ANSWER_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_ARTICLES = frozenset({"a", "an", "the"})


def answer_words(text: str) -> list[str]:
    """For comparing two answers."""
    return [word for word in _ANSWER_WORD.findall(text.lower()) if word not in _ARTICLES]
