"""Fitting a calibration on the answers to labelled questions, for a run and for `calibrate` alike."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from reflectnet.datasets.example import Label
from reflectnet.documents.annotation import Annotation, AnswerType, YesNo
from reflectnet.reading.guess import Guess, Score
from reflectnet.scoring import calibration, nq
from reflectnet.scoring.calibration import PARTS, READING, Calibration, Part
from reflectnet.scoring.labels import is_exact, is_right


class Answered(NamedTuple):
    gold: tuple[Annotation, ...]
    label: Label | None
    """Where there is one, it is the judge."""
    guesses: list[Guess]
    """From best to worst."""

    @property
    def said(self) -> YesNo:
        return self.guesses[0].answer.yes_no if self.guesses else "NONE"


Answers = Sequence[Answered]


def outcomes(answers: Answers, score: Score) -> dict[Part, list[nq.Outcome]]:
    results: dict[Part, list[nq.Outcome]] = {part: [] for part in PARTS}
    for gold, label, guesses in answers:
        answer, scores = (guesses[0].answer, guesses[0].scores(score)) if guesses else (Annotation(), [-math.inf] * 3)
        long = nq.Outcome(nq.gold_has_long(gold), answer.has_long, nq.long_is_right(gold, answer), scores[0])
        short = nq.Outcome(nq.gold_has_short(gold), answer.has_short, nq.short_is_right(gold, answer), scores[1])
        given = long._replace(right=short.right if answer.has_short else long.right, score=scores[2])
        if label:
            right, is_answerable = bool(guesses) and is_right(label, guesses[0].texts), label.kind != "none"
            long = nq.Outcome(is_answerable, long.answered, long.right or right, long.score)
            # With exact spans, the short answer's score is that of being right to the word.
            will_do = right and (not guesses[0].exact or is_exact(label, guesses[0].texts))
            short = nq.Outcome(bool(label.answers), short.answered, will_do and short.answered, short.score)
            given = nq.Outcome(is_answerable, given.answered, right, given.score)
        for part, outcome in zip(PARTS, (long, short, given), strict=True):
            results[part].append(outcome)
    return results


class Accuracy(Struct):
    questions: int = 0
    right: int = 0
    """With no abstaining."""
    guessed: int = 0
    """How many questions, of any type, got an answer of this one."""


def accuracy_by_type(answers: Answers) -> dict[str, Accuracy]:
    """By the gold answer's type, so that one which the model never gives cannot hide in an average."""
    types: dict[AnswerType, Accuracy] = {kind: Accuracy() for kind in AnswerType if kind != AnswerType.NO_ANSWER}
    for (gold, _, guesses), outcome in zip(answers, outcomes(answers, "reflection")["given"], strict=True):
        if guesses:
            types[guesses[0].answer.type].guessed += 1
        if own := types.get(nq.accepted_answer(gold).type):
            own.questions, own.right = own.questions + 1, own.right + outcome.right
    return {kind.name.lower(): accuracy for kind, accuracy in types.items()}


def refit(old: Calibration, answers: Answers) -> Calibration:
    """A part that cannot be fitted stays as it was. A guarantee is on the logit, so it outlives a refit."""
    logits, heuristic, calibrators = outcomes(answers, "reflection"), outcomes(answers, "heuristic"), []
    said = [each.said for each in answers]
    for part in PARTS:
        new = calibration.fit(logits[part], heuristic[part])
        if part == "given":
            # Its threshold is for quotes. A yes or no is less often right at the same logit, and would raise it.
            quotes = [each for each, word in zip(logits[part], said, strict=True) if word == "NONE"]
            new = own if (own := calibration.fit(quotes, heuristic[part])).fitted else new
        if new.fitted and part != "long":
            new = calibration.with_yes_no_apart(new, logits[part], said)
        guarantee = old[part].guarantee if old.reading == READING else None
        calibrators.append(replace(new if new.fitted else old[part], guarantee=guarantee))
    return Calibration(READING, *calibrators)
