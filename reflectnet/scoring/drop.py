"""DROP's exact match and F1, on sets of answers, by the rules of its official scorer."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from reflectnet.scoring.squad import ARTICLES, NO_PUNCTUATION, Match, Matches, averages

Accepted = Sequence[Sequence[str]]
"""The main answer and then any others, each as its spans."""
_Words = tuple[str, ...]
"""One span, normalised."""


def match(accepted: Accepted, spans: Sequence[str]) -> Match:
    """Where nothing is accepted, only an answer of no spans is right."""
    answer = [_words(span) for span in spans]
    golds = [[_words(span) for span in gold_spans] for gold_spans in accepted if gold_spans[0].strip()]
    if not golds and not answer:
        return Match(exact=1.0, f1=1.0)
    if not golds or not answer:
        return Match(exact=0.0, f1=0.0)
    is_exact = any(len(gold) == len(answer) and set(gold) == set(answer) for gold in golds)
    return Match(exact=float(is_exact), f1=max(_aligned_f1(gold, answer) for gold in golds))


def is_multi_span(accepted: Accepted) -> bool:
    return bool(accepted) and len(accepted[0]) > 1


def score(gold: Mapping[str, Accepted], answers: Mapping[str, Sequence[str]]) -> dict[str, Matches]:
    """A question's group is that of its main answer, so that all systems are compared on the same questions."""
    groups: dict[str, list[Match]] = {"multi_span": [], "single_span": []}
    for question_id, accepted in gold.items():
        group = "multi_span" if is_multi_span(accepted) else "single_span"
        groups[group].append(match(accepted, answers[question_id]))
    return averages(groups)


def _aligned_f1(gold: Sequence[_Words], answer: Sequence[_Words]) -> float:
    """Spans are paired one to one in the best way, and each that is left over scores 0."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and NQ's scoring does without

    pair_f1s = np.array([[_f1(set(gold_span), set(span)) for span in answer] for gold_span in gold])  # (gold, answer)
    gold_indices, answer_indices = linear_sum_assignment(-pair_f1s)
    span_f1s = np.zeros(max(len(gold), len(answer)))
    span_f1s[gold_indices] = pair_f1s[gold_indices, answer_indices]
    return float(span_f1s.mean().round(2))


def _f1(gold_words: set[str], answer_words: set[str]) -> float:
    """If gold has numbers, the answer must have one of them."""
    gold_numbers = set(filter(_is_number, gold_words))
    if gold_numbers and gold_numbers.isdisjoint(answer_words):
        return 0.0
    shared = len(gold_words & answer_words)
    precision = shared / len(answer_words) if answer_words else 1.0
    recall = shared / len(gold_words) if gold_words else 1.0
    # Not the shorter form with the two sizes, which would round the other way on some exact halves.
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


@lru_cache(2**16)
def _words(span: str) -> _Words:
    """Split at spaces and hyphens. A number keeps its point, and is written one way."""
    words: list[str] = []
    for word in re.split("[ -]", span.lower()):
        if not _is_number(word):
            word = word.translate(NO_PUNCTUATION)
        if _is_number(word):  # as "1,000" has now become
            word = str(float(word))
        words += ARTICLES.sub(" ", word).split()
    return tuple(words)


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True
