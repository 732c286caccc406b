"""Joining lines. A hyphen at a line's end may be the word's own, and only the rest of the document can tell."""

from collections.abc import Iterable
from itertools import pairwise

import regex

_WORD = regex.compile(r"\p{L}+(?:-\p{L}+)*")
_HALVES = regex.compile(
    r"(?:\p{L}+/|\W*)(\p{L}+) (\p{L}+)(?:[/'\u2019\u2014]\p{L}+)?\W*"
)  # with no "@", digit or hyphen
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u3000-\u303f\uff00-\uff60]{2}")
_ADDRESS_END = regex.compile(r"(?:://|www\.|@)\S*[^.,;)]$|://\S*\.$")
_ADDRESS_REST = regex.compile(r"[\w%-]*(?:[/=&_?#]|\.\w)\S*")
_FIRST_HALVES = frozenset(["self", "well", "non", "half", "cross", "full", "high", "low", "one", "two", "three", "e"])
_SECOND_HALVES = frozenset(["based", "known", "term", "time", "free", "year", "old", "level", "specific", "related"])
_TENS = regex.compile(r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty")
_MANY_LINES = 100


class Joiner:
    def __init__(self, lines: Iterable[str]) -> None:
        self._words, halves, count = set[str](), [], 0
        for above, line in pairwise(["", *lines]):
            words, count = _WORD.findall(line.lower()), count + 1
            if above.endswith("-") and words:
                halves.append((above.rpartition(" ")[2][:-1].lower(), words.pop(0)))
            self._words.update(words[:-1] if line.endswith("-") else words)
        self._parts = {part for word in self._words for part in word.split("-")}
        # A word processor breaks lines only at a word's own hyphens, unless it is told otherwise.
        self._breaks_words = count < _MANY_LINES or any(first + second in self._words for first, second in halves)

    def ending(self, line: str, following: str) -> str:
        """The line as it stands before the next one, with the space between them if there is one."""
        last, first = line.rpartition(" ")[2], following.partition(" ")[0]
        if last.endswith("\xad"):
            return line[:-1]
        if last[-2:-1].isalnum() and last[-1] in "-\u2010":
            if first in ("and", "or"):
                return f"{line} "
            return line[:-1] if self._is_one_word(last[:-1], first) else line
        is_dashed = len(last) > 1 and last[-1] in "\u2013\u2014/" and not _ADDRESS_END.search(last[-300:])
        in_address = _ADDRESS_END.search(last[-300:]) or (line == last and line.count("/") > 1 and first[:1] == "/")
        is_address = in_address and _ADDRESS_REST.fullmatch(first[:300]) and "://" not in first
        return line if is_dashed or is_address or _UNSPACED.match(last[-1:] + first[:1]) else f"{line} "

    def _is_one_word(self, last: str, first: str) -> bool:
        halves = _HALVES.fullmatch(f"{last[-60:]} {first[:60]}")
        if not halves:
            return False
        before, after = halves.groups()
        if after[0].isupper() and not (before + after).isupper():
            return (before + after).lower() in self._words
        before, after = before.lower(), after.lower()
        if f"{before}-{after}" in self._words or before + after in self._words:
            return f"{before}-{after}" not in self._words
        are_words = min(len(before), len(after)) > 3 and {before, after} <= self._parts
        is_compound = (before in _FIRST_HALVES and len(after) > 3) or after in _SECOND_HALVES or _TENS.fullmatch(before)
        return self._breaks_words and not (are_words or is_compound)
