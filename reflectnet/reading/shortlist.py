"""Which of a question's guesses reflection scores, and what it is told of the others."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from reflectnet.documents.annotation import AnswerType
from reflectnet.models.checker import wording
from reflectnet.models.reflection import EVIDENCE
from reflectnet.reading.guess import FLOOR, Guess
from reflectnet.scoring.labels import words
from reflectnet.windows.tokens import UNRANKED

_SURE_ODDS = 4.0  # higher log-odds all mean the same


def shortlist(guesses: Sequence[Guess], count: int, spares: int = 0) -> list[Guess]:
    """The `count` likeliest different answers and `spares` more, as copies that have their evidence."""
    rivals = [guess for guess in guesses if not guess.is_spare]
    firsts: dict[tuple[AnswerType, str], Guess] = {}
    for guess in sorted(guesses, key=lambda guess: (guess.is_spare, -promise(guess))):
        firsts.setdefault(_key(guess), guess)
    return [
        replace(guess, evidence=evidence(guess, rivals), is_spare=guess.is_spare or at >= count)
        for at, guess in enumerate(list(firsts.values())[: count + spares])
    ]


def promise(guess: Guess) -> float:
    """A rough order, which has only to get the right answer onto the list."""
    checked = max(guess.check.guess, FLOOR) if guess.check else 0.0
    return guess.score / 3 + guess.type_likelihood + checked + guess.relevance[0] / 4


def lead(guesses: Sequence[Guess]) -> float:
    """The most that any of them promises. Spares have no say, so that `top_k` cannot change an answer."""
    return max((promise(guess) for guess in guesses if not guess.is_spare), default=-math.inf)


def unchecked(guesses: Iterable[Guess]) -> list[Guess]:
    """As they would be if the checker had not read."""
    return [replace(guess, check=None) for guess in guesses if not guess.is_from_checker]


def evidence(guess: Guess, rivals: Sequence[Guess]) -> list[float]:
    """In the order of `models.reflection.EVIDENCE`. `rivals` may include the guess."""
    own = _words(guess)
    alike = [(_f1(own, _words(other)), other) for other in rivals if other is not guess]
    same, unlike = [guess, *(o for f1, o in alike if f1 == 1)], [o for f1, o in alike if f1 < 0.5]
    weights = [math.exp(min(_support(other) - _support(guess), 30) / 2) for _, other in alike]
    best = max([guess.relevance[1], *(other.relevance[1] for other in rivals)])
    closer = _closeness(guess) - max(map(_closeness, unlike), default=0.0)
    lists = [other for _, other in alike if len(other.answer.short) > 1 and own < _words(other)]
    return [
        max(guess.type_likelihood, FLOOR),
        _support(guess) - max((_support(other) for other in unlike), default=_support(guess) + FLOOR),
        1 / (1 + sum(weights)),
        (1 + sum(weight * f1 for weight, (f1, _) in zip(weights, alike, strict=True))) / (1 + sum(weights)),
        math.log(len(same)),
        float(guess.is_best),
        math.log1p(own.total()),
        math.log1p(len(guess.answer.short)),
        *guess.overlap,
        guess.overlap[0] - max((other.overlap[0] for other in unlike), default=0.0),
        *guess.nearby,
        closer,
        *(guess.is_in_row * value for value in (1.0, guess.nearby[1], closer)),
        max((math.exp(other.type_likelihood) for other in lists), default=0.0),  # that it is only one of the parts
        # the ranker
        guess.relevance[0],
        best,
        guess.relevance[0] - best,
        guess.relevance[0] - max((other.relevance[0] for other in unlike), default=UNRANKED),
        float(guess.relevance[0] == UNRANKED),
        *_checker_evidence(guess, same, unlike),
    ]


def _checker_evidence(guess: Guess, same: Sequence[Guess], unlike: Sequence[Guess]) -> list[float]:
    if not (check := guess.check):
        return [0.0] * EVIDENCE["checker"]
    backing, against = (max([FLOOR, *(o.check.guess for o in group if o.check)]) for group in (same, unlike))
    written, odds = Counter(words(check.own_text)), min(max(check.over_opposite, -_SURE_ODDS), _SURE_ODDS)
    odds *= min(math.exp(check.guess) * (1 + math.exp(-odds)), 1)  # they mean nothing if it would say neither
    held = (written & _words(guess)).total() / max(written.total(), 1)
    return [
        1.0,
        max(check.guess, FLOOR),
        math.exp(check.guess),
        max(check.guess - check.own, FLOOR),
        math.exp(check.own),
        max(check.no_answer, FLOOR),
        math.exp(check.no_answer),
        _f1(_words(guess), written),
        math.exp(backing),
        math.exp(against),
        backing - against,
        odds,
        odds * (guess.answer.type == AnswerType.YES),
        held * math.exp(check.own) * (len(guess.answer.short) > 1),  # of a list, it often writes one part
    ]


def _closeness(guess: Guess) -> float:
    return guess.overlap[0] + guess.nearby[0]


def _support(guess: Guess) -> float:
    return guess.score + guess.type_likelihood


def _key(guess: Guess) -> tuple[AnswerType, str]:
    return guess.answer.type, "".join("".join(guess.texts).casefold().split())


def _words(guess: Guess) -> Counter[str]:
    return Counter(words(wording(guess.answer.type, guess.texts)))


def _f1(ours: Counter[str], theirs: Counter[str]) -> float:
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)
