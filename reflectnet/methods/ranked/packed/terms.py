"""How the features split a text into words. Stored scorers were trained on these, so they must stay as they are."""

import regex

_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+")
_STEM = 5  # letters kept of a word
_ASKING = frozenset("who whom whose what when where which why how many much do does did i you we can".split())  # noqa: SIM905
_ANSWER_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_ARTICLES = frozenset({"a", "an", "the"})


def terms(text: str) -> list[str]:
    """For comparing a question with a text: the first letters of each word, but for those that only ask."""
    return [word[:_STEM] for word in _WORD.findall(text.casefold()) if word not in _ASKING]


def answer_words(text: str) -> list[str]:
    """For comparing two answers."""
    return [word for word in _ANSWER_WORD.findall(text.lower()) if word not in _ARTICLES]
