"""Whether an answer to a question on a user's file is right. It needs only texts, never the document.

`evaluate`, the training labels, `calibrate` and `teach` all judge by this one rule.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex

from reflectnet.datasets.example import Label
from reflectnet.documents.annotation import AnswerType

MAX_PASSAGE_WORDS = 120
"""A longer passage leaves the user to search it, so it does not count as an answer."""

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_LINK_TARGET = r"\]\([^)]*\)"
_HTML_TAG = r"</?[a-z][a-z0-9]*(?:\s[^>]*)?/?>"
_MARKUP = re.compile(f"{_LINK_TARGET}|{_HTML_TAG}")
_BETWEEN_PARTS = ", "
_BETWEEN_CELLS = " | "

_ARTICLES = {"a", "an", "the"}
_FUNCTION_WORDS = {"and", "at", "by", "for", "from", "in", "of", "on", "to"}
_NEGATIONS = {"cannot", "never", "no", "non", "none", "nor", "not", "t", "without"}  # "isn't" splits into isn, t

# The least word F1 with the label that will do.
_SHORTER_OR_LONGER_F1 = 0.5  # for a span that only drops words, or only adds them
_REWORDED_F1 = 0.75  # for a span that does both
_LIST_F1 = 0.6  # for a list that has each part word for word
_REWORDED_LIST_F1 = 0.9  # for one that has not
_PASSAGE_F1 = 0.5

# A passage holds a quote if it has this share of the quote's bigrams, or this many of them.
_QUOTE_SHARE = 0.5
_QUOTE_BIGRAMS = 25


def is_right(label: Label, texts: Sequence[str], answer_type: AnswerType = AnswerType.SINGLE_SPAN) -> bool:
    """`texts` are the answer's parts, or yes or no, or its passage. None at all is silence.

    The answer is judged as the user reads it, with commas between its parts. So `[answer.text]` will do as well,
    and keeps an "and" that stands between two parts in the document.
    """
    if label.kind == "none" or not texts:
        return label.kind == "none" and not texts
    answer = _BETWEEN_PARTS.join(texts)
    if answer_type == AnswerType.LONG_ONLY and holds_answer(label, answer):
        return True
    if label.kind == "yes-no":
        return (answer.lower(),) in label.answers
    if label.kind == "passage":
        return any(_matches_passage(answer, _without_markup(quote)) for quote in label.quotes)
    return any(_matches_alternative(answer, answer_type, gold_parts) for gold_parts in label.answers)


def holds_answer(label: Label, passage_text: str) -> bool:
    """Whether the passage is short enough to read, and has both the label's answer and its evidence."""
    passage = _without_markup(passage_text)
    if len(words(passage)) > MAX_PASSAGE_WORDS:
        return False
    has_evidence = any(_has_most_of(passage, _without_markup(quote)) for quote in label.quotes)
    if label.kind not in ("span", "several"):
        return has_evidence
    has_answer = any(_has_every_part(passage, gold_parts) for gold_parts in label.answers)
    return has_answer and (has_evidence or not label.quotes)


def is_exact(label: Label, texts: Sequence[str]) -> bool:
    """Whether the answer has the very words of one of the label's."""
    return words(" ".join(texts)) in [words(" ".join(parts)) for parts in label.answers]


def words(text: str) -> list[str]:
    """Runs of letters and digits in lower case, less the articles."""
    return [word for word in _WORD.findall(text.lower()) if word not in _ARTICLES]


def _matches_alternative(answer: str, answer_type: AnswerType, gold_parts: Sequence[str]) -> bool:
    if len(gold_parts) > 1:
        return _matches_list(answer, gold_parts)
    return _matches_span(answer, answer_type, gold_parts[0])


def _matches_span(answer: str, answer_type: AnswerType, gold: str) -> bool:
    same_but_for_spacing = "".join(words(answer)) == "".join(words(gold))
    return same_but_for_spacing or (_is_near(answer, gold) and not _has_stray_part(answer, answer_type, gold))


def _is_near(answer: str, gold: str) -> bool:
    """A near span may be shorter or longer than the label, but may not say something else: "6 days" for "6 weeks"."""
    answer_words = set(words(answer)) - _FUNCTION_WORDS
    gold_words = set(words(gold)) - _FUNCTION_WORDS
    if answer_words & _NEGATIONS != gold_words & _NEGATIONS:
        return False

    # "1932" will do for "3 May 1932". Neither "May" nor "3 May 1933" will.
    answer_numbers = numbers(answer)
    gold_numbers = numbers(gold)
    if gold_numbers and not answer_numbers:
        return False
    if not one_includes_the_other(answer_numbers, gold_numbers):
        return False

    least_f1 = _SHORTER_OR_LONGER_F1 if one_includes_the_other(answer_words, gold_words) else _REWORDED_F1
    return _f1(answer, gold) >= least_f1


def _has_stray_part(answer: str, answer_type: AnswerType, gold: str) -> bool:
    """Whether one of several parts or table cells shares no word with the label, or brings a number of its own."""
    parts = answer.split(_BETWEEN_CELLS)
    if answer_type == AnswerType.MULTI_SPAN:
        parts = [part for cell in parts for part in cell.split(_BETWEEN_PARTS)]
    if len(parts) == 1:
        return False
    return any(_f1(part, gold) == 0 or numbers(part) - numbers(gold) for part in parts)


def _matches_list(answer: str, gold_parts: Sequence[str]) -> bool:
    """Every part is there, in any order, and little else."""
    least_f1 = _LIST_F1 if _has_every_part(answer, gold_parts) else _REWORDED_LIST_F1
    return _f1(answer, " ".join(gold_parts)) >= least_f1


def _matches_passage(answer: str, quote: str) -> bool:
    return _has_phrase(quote, answer) or _f1(answer, quote) >= _PASSAGE_F1


def _has_every_part(text: str, parts: Iterable[str]) -> bool:
    return all(_has_phrase(text, _without_markup(part)) for part in parts)


def _has_most_of(passage: str, quote: str) -> bool:
    """A quote may be typed loosely, or run past the passage, so it is compared bigram by bigram."""
    quote_words = words(quote)
    passage_words = words(passage)
    if len(quote_words) < 2:
        return _has_phrase(passage, quote)
    quote_bigrams = list(pairwise(quote_words))
    passage_bigrams = set(pairwise(passage_words))
    found = sum(bigram in passage_bigrams for bigram in quote_bigrams)
    return found >= min(_QUOTE_SHARE * len(quote_bigrams), _QUOTE_BIGRAMS)


def _has_phrase(text: str, phrase: str) -> bool:
    """Whether the phrase's words are a run of the text's."""
    phrase_words = words(phrase)
    # The spaces at both ends keep a word from matching inside another.
    return bool(phrase_words) and f" {' '.join(phrase_words)} " in f" {' '.join(words(text))} "


def _f1(answer: str, gold: str) -> float:
    answer_counts = Counter(words(answer))
    gold_counts = Counter(words(gold))
    shared = (answer_counts & gold_counts).total()
    return 2 * shared / max(answer_counts.total() + gold_counts.total(), 1)


def numbers(text: str) -> set[str]:
    """The words that have a digit, such as "1932" and "5th"."""
    return {word for word in words(text) if any(character.isdigit() for character in word)}


def one_includes_the_other(first: set[str], second: set[str]) -> bool:
    return first <= second or second <= first


def _without_markup(text: str) -> str:
    return _MARKUP.sub(" ", text)
