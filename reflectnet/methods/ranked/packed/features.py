"""What a scorer that chooses reads beside the head features: what rivals, the ranker and the checker say.

A rival is another candidate for the same question. One that shares under half of its words is an opponent.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from reflectnet.config import ReflectionPart
from reflectnet.documents.annotation import AnswerType
from reflectnet.methods.ranked.packed.candidate import FLOOR, RankedCandidate
from reflectnet.methods.ranked.packed.terms import answer_words
from reflectnet.models.checker import wording
from reflectnet.windows.tokens import UNRANKED

_SURE_ODDS = 4.0  # higher log-odds all mean the same


class RivalFeatures(NamedTuple):
    type_log_probability: float
    """Given that there is an answer."""
    support_margin: float
    """Its support (the heuristic score plus that log-probability) over the strongest opponent's."""
    support_share: float
    """Its share of a softmax over the supports of all rivals."""
    agreement: float
    """Its word F1 with each rival and itself, weighted by that softmax."""
    log_copies: float
    """Of how many candidates have just its words."""
    is_best_span: float
    """Whether it is the one answer that the paper would decode from its window."""
    log_words: float
    """Of one more than its number of words."""
    log_parts: float
    """Of one more than its number of short spans."""
    question_in_passage: float
    """The share of the question's terms that are in its passage."""
    answer_in_question: float
    """The share of its own terms that are in the question."""
    question_in_passage_margin: float
    """Over the best opponent's."""
    question_in_sentence: float
    """The share of the question's terms that are in its own sentence or cell."""
    lead_in_in_question: float
    """The share of the terms before it there that are in the question."""
    closeness_margin: float
    """`question_in_passage` plus `question_in_sentence`, over the best opponent's."""
    is_in_row: float
    """Whether its passage is a row or an item."""
    row_lead_in_in_question: float
    """`lead_in_in_question` in a row, where it tells whether the column is the one asked for. Elsewhere 0."""
    row_closeness_margin: float
    """`closeness_margin` in a row. Elsewhere 0."""
    part_of_list_probability: float
    """That of the likeliest rival list of which it is only a part."""


class RankerFeatures(NamedTuple):
    ranker_score: float
    """For its chunk."""
    ranker_best_score: float
    """For the best chunk that was read."""
    ranker_gap_to_best: float
    """The first less the second."""
    ranker_margin: float
    """Over the best opponent's chunk."""
    is_unranked: float
    """Whether its chunk was read only for standing beside a good one."""


class CheckerFeatures(NamedTuple):
    """All are 0 where the checker did not read."""

    is_checked: float = 0.0
    checker_log_probability: float = 0.0
    """That the checker would write this answer."""
    checker_probability: float = 0.0
    checker_gap_to_reply: float = 0.0
    """That log-probability less that of the checker's own reply."""
    checker_reply_probability: float = 0.0
    checker_no_answer_log_probability: float = 0.0
    """That it would write "unanswerable"."""
    checker_no_answer_probability: float = 0.0
    checker_reply_f1: float = 0.0
    """Between the answer's words and the reply's."""
    checker_support: float = 0.0
    """The highest probability that it gives these words, in any window."""
    checker_opposition: float = 0.0
    """The highest that it gives an opponent."""
    checker_margin: float = 0.0
    """The logarithm of support over opposition."""
    checker_yes_no_odds: float = 0.0
    """For a yes or a no, its log-odds against the other, as far as the checker would say either."""
    checker_yes_odds: float = 0.0
    """The same for a yes alone."""
    checker_reply_in_list: float = 0.0
    """For a list, how much of the reply it holds, times the reply's probability: the checker often writes one part."""


GROUPS: dict[ReflectionPart, Sequence[str]] = {
    "rivals": RivalFeatures._fields,
    "ranker": RankerFeatures._fields,
    "checker": CheckerFeatures._fields,
}


class _Rival(NamedTuple):
    candidate: RankedCandidate
    f1: float
    """Between its words and those of the candidate that is being described."""


def features_among(candidate: RankedCandidate, field: Sequence[RankedCandidate]) -> dict[str, float]:
    """All three groups, by name. The `field` of a question's candidates may include this one."""
    words = _words(candidate)
    rivals = [_Rival(other, _f1(words, _words(other))) for other in field if other is not candidate]
    copies = [candidate, *(rival.candidate for rival in rivals if rival.f1 == 1)]
    opponents = [rival.candidate for rival in rivals if rival.f1 < 0.5]
    return (
        _rival_features(candidate, rivals, copies, opponents)._asdict()
        | _ranker_features(candidate, field, opponents)._asdict()
        | _checker_features(candidate, copies, opponents)._asdict()
    )


def _rival_features(
    candidate: RankedCandidate,
    rivals: Sequence[_Rival],
    copies: Sequence[RankedCandidate],
    opponents: Sequence[RankedCandidate],
) -> RivalFeatures:
    words = _words(candidate)
    overlap = candidate.overlap
    support = _support(candidate)
    # A softmax at a temperature of 2, in which the candidate itself has the weight 1.
    weights = [math.exp(min(_support(rival.candidate) - support, 30) / 2) for rival in rivals]
    total_weight = 1 + sum(weights)
    agreeing_weight = 1 + sum(weight * rival.f1 for weight, rival in zip(weights, rivals, strict=True))
    best_opposed_overlap = max((other.overlap.question_in_passage for other in opponents), default=0.0)
    closeness_margin = _closeness(candidate) - max(map(_closeness, opponents), default=0.0)
    holding_lists = [other for other, _ in rivals if len(other.answer.short) > 1 and words < _words(other)]
    return RivalFeatures(
        type_log_probability=max(candidate.type_log_probability, FLOOR),
        support_margin=support - max(map(_support, opponents), default=support + FLOOR),
        support_share=1 / total_weight,
        agreement=agreeing_weight / total_weight,
        log_copies=math.log(len(copies)),
        is_best_span=float(candidate.is_best_span),
        log_words=math.log1p(words.total()),
        log_parts=math.log1p(len(candidate.answer.short)),
        question_in_passage=overlap.question_in_passage,
        answer_in_question=overlap.answer_in_question,
        question_in_passage_margin=overlap.question_in_passage - best_opposed_overlap,
        question_in_sentence=overlap.question_in_sentence,
        lead_in_in_question=overlap.lead_in_in_question,
        closeness_margin=closeness_margin,
        is_in_row=float(candidate.is_in_row),
        row_lead_in_in_question=candidate.is_in_row * overlap.lead_in_in_question,
        row_closeness_margin=candidate.is_in_row * closeness_margin,
        part_of_list_probability=max((math.exp(other.type_log_probability) for other in holding_lists), default=0.0),
    )


def _ranker_features(
    candidate: RankedCandidate, field: Sequence[RankedCandidate], opponents: Sequence[RankedCandidate]
) -> RankerFeatures:
    score = candidate.relevance.chunk
    best_score = max(other.relevance.best_in_window for other in [candidate, *field])
    return RankerFeatures(
        ranker_score=score,
        ranker_best_score=best_score,
        ranker_gap_to_best=score - best_score,
        ranker_margin=score - max((other.relevance.chunk for other in opponents), default=UNRANKED),
        is_unranked=float(score == UNRANKED),
    )


def _checker_features(
    candidate: RankedCandidate, copies: Sequence[RankedCandidate], opponents: Sequence[RankedCandidate]
) -> CheckerFeatures:
    check = candidate.check
    if not check:
        return CheckerFeatures()
    words = _words(candidate)
    reply_words = Counter(answer_words(check.reply_text))
    share_of_reply = (reply_words & words).total() / max(reply_words.total(), 1)
    support = _best_check(copies)
    opposition = _best_check(opponents)
    odds = min(max(check.odds_over_opposite, -_SURE_ODDS), _SURE_ODDS)
    says_either = min(math.exp(check.answer) * (1 + math.exp(-odds)), 1)  # the probability of yes plus that of no
    odds *= says_either
    return CheckerFeatures(
        is_checked=1.0,
        checker_log_probability=max(check.answer, FLOOR),
        checker_probability=math.exp(check.answer),
        checker_gap_to_reply=max(check.answer - check.reply, FLOOR),
        checker_reply_probability=math.exp(check.reply),
        checker_no_answer_log_probability=max(check.no_answer, FLOOR),
        checker_no_answer_probability=math.exp(check.no_answer),
        checker_reply_f1=_f1(words, reply_words),
        checker_support=math.exp(support),
        checker_opposition=math.exp(opposition),
        checker_margin=support - opposition,
        checker_yes_no_odds=odds,
        checker_yes_odds=odds * (candidate.answer.type == AnswerType.YES),
        checker_reply_in_list=share_of_reply * math.exp(check.reply) * (len(candidate.answer.short) > 1),
    )


def _best_check(candidates: Sequence[RankedCandidate]) -> float:
    return max([FLOOR, *(candidate.check.answer for candidate in candidates if candidate.check)])


def _closeness(candidate: RankedCandidate) -> float:
    return candidate.overlap.question_in_passage + candidate.overlap.question_in_sentence


def _support(candidate: RankedCandidate) -> float:
    return candidate.score + candidate.type_log_probability


def _words(candidate: RankedCandidate) -> Counter[str]:
    return Counter(answer_words(wording(candidate.answer.type, candidate.texts)))


def _f1(first: Counter[str], second: Counter[str]) -> float:
    return 2 * (first & second).total() / max(first.total() + second.total(), 1)
