"""SQuAD 2.0's exact match and F1, on answers as text."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
ARTICLES = re.compile(r"\b(a|an|the)\b")


class Match(NamedTuple):
    """One answer's figures, each against the accepted answer that suits it best."""

    exact: float
    f1: float


class Matches(Struct, frozen=True):
    """The means over a group of questions."""

    exact_match: float
    f1: float
    questions: int


def match(accepted: Iterable[str], answer: str) -> Match:
    """Where nothing is accepted, only the empty answer is right."""
    answer_words = _words(answer)
    golds = [gold_words for gold_words in map(_words, accepted) if gold_words] or [[]]
    return Match(exact=float(answer_words in golds), f1=max(_f1(gold_words, answer_words) for gold_words in golds))


def score(gold: Mapping[str, Sequence[Sequence[str]]], answers: Mapping[str, Sequence[str]]) -> dict[str, Matches]:
    """Both are by question id, with each answer as its parts."""
    groups: dict[str, list[Match]] = {"answerable": [], "unanswerable": []}
    for question_id, accepted in gold.items():
        accepted_texts = [" ".join(parts) for parts in accepted]
        group = "answerable" if accepted else "unanswerable"
        groups[group].append(match(accepted_texts, " ".join(answers[question_id])))
    return averages(groups)


def averages(groups: Mapping[str, Sequence[Match]]) -> dict[str, Matches]:
    """The figures of "all" the questions, and of each group that has any."""
    everything = [result for results in groups.values() for result in results]
    return {"all": _average(everything)} | {group: _average(results) for group, results in groups.items() if results}


def _average(results: Sequence[Match]) -> Matches:
    return Matches(
        exact_match=fmean(result.exact for result in results),
        f1=fmean(result.f1 for result in results),
        questions=len(results),
    )


def _words(text: str) -> list[str]:
    return ARTICLES.sub(" ", text.lower().translate(NO_PUNCTUATION)).split()


def _f1(gold_words: list[str], answer_words: list[str]) -> float:
    if not gold_words and not answer_words:
        return 1.0
    shared = (Counter(gold_words) & Counter(answer_words)).total()
    return 2 * shared / (len(gold_words) + len(answer_words))
