"""From a question's scored candidates to its replies: the short answer where that is sure, or else the chunk."""

import math
from collections.abc import Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple, cast

import numpy as np
from msgspec.structs import replace

from reflectnet.documents.annotation import Annotation, Span
from reflectnet.methods.base import Candidate, Quotation, Scored
from reflectnet.methods.ordering import distinct
from reflectnet.methods.ranked.judged.finding import TWIN, likeness
from reflectnet.scoring.labels import numbers, one_includes_the_other, words
from reflectnet.scoring.tally import CLOSEST_PASSAGES

# These are logits, not confidences, so that calibrating cannot change which answer is meant.
_SURE_SHORT = 0.7  # below it, the chunk is the safer reply
_SURE_NO = 1.5  # the judge also says no where a passage is silent, so a no must be surer
_LIKELY = 0.0  # two files disagree if their answers are each likelier right than wrong
_NEAR_TWIN = 2.5  # a copy with other figures in it disagrees if it is no further behind than this
_WRONG_SUBJECT = -1.0  # the most that a chunk scores if its file is about something else


class ChunkCandidate(Candidate, frozen=True, array_like=True):
    wants_span: bool = False
    """Whether the chunk may not be given in place of the short answer."""


class _Chunk(NamedTuple):
    """What one chunk has to say."""

    passage: Scored
    answers: list[Scored]
    """Best first. Runners-up come last."""

    @property
    def reply(self) -> Scored:
        best = self.answers[0]
        if cast(ChunkCandidate, best.candidate).wants_span:
            return best
        is_sure = best.short >= (_SURE_NO if best.answer.yes_no == "NO" else _SURE_SHORT)
        return replace(best, passage=self.passage) if is_sure else self.passage


def replies(scored: Sequence[Scored], count: int) -> list[Scored]:
    """Up to `count`, best first. The first carries the closest passages, and any answer that contradicts it."""
    by_chunk: dict[tuple[int, Span], list[Scored]] = {}
    for answer in map(_doubting_subject, scored):
        by_chunk.setdefault((answer.document, _chunk_of(answer).span), []).append(answer)
    chunks = sorted(map(_chunk, by_chunk.values()), key=lambda chunk: -chunk.passage.long)
    if not chunks:
        return []
    if cast(ChunkCandidate, scored[0].candidate).wants_span:
        chunks.sort(key=lambda chunk: -chunk.reply.short)

    best, *others = chunks
    rival = next((other for other in others if _excludes(best, other)), None)
    shown = [best, rival, *(other for other in others if other is not rival)] if rival else chunks
    first = replace(
        best.reply,
        closest=tuple(chunk.passage for chunk in shown[:CLOSEST_PASSAGES]),
        contradiction=rival.reply if rival else None,
    )
    further_spans = [answer for chunk in chunks for answer in chunk.answers[1:] if answer.answer.short]
    rest = sorted([*(chunk.reply for chunk in others), *further_spans], key=lambda answer: -answer.given)
    return list(islice(distinct([first, *rest]), count))


def _doubting_subject(answer: Scored) -> Scored:
    """A file is about something else if it lacks the question's part code, or is one of like files and lacks its name.

    The scorer only leans that way, as the judge is sure of such a chunk, and few training questions are like this.
    """
    features = answer.candidate.features
    if not (features["file_lacks_code"] or (features["file_lacks_name"] and features["twin"] >= TWIN)):
        return answer

    def capped(logit: float) -> float:
        """A smooth minimum, which keeps the order of such chunks."""
        return -float(np.logaddexp(-logit, -_WRONG_SUBJECT))

    return replace(answer, long=capped(answer.long), short=capped(answer.short))


def _chunk(answers: Sequence[Scored]) -> _Chunk:
    ordered = sorted(answers, key=lambda answer: (answer.candidate.is_runner_up, -answer.short))
    best = ordered[0]
    # The scorer gave its word on the chunk with each answer. And the chunk is right wherever a span of it is.
    long = max(fmean(answer.long for answer in ordered if not answer.candidate.is_runner_up), best.short)
    chunk = _chunk_of(best)
    as_passage = replace(best.candidate, answer=Annotation(chunk.span), texts=[chunk.text])
    with_long = [
        replace(answer, long=long, given=answer.short if answer.answer.has_short else long) for answer in ordered
    ]
    return _Chunk(Scored(as_passage, long, -math.inf, given=long), with_long)


def _chunk_of(answer: Scored) -> Quotation:
    return cast(Quotation, answer.candidate.chunk)


def _excludes(one: _Chunk, other: _Chunk) -> bool:
    """Whether two files are each likely to answer, and answer differently."""
    if one.passage.document == other.passage.document or one.passage.long < _LIKELY:
        return False
    first, second = one.answers[0], other.answers[0]
    if min(first.short, second.short) >= _LIKELY:
        # An answer that only says more, as "30 days' notice" does than "30 days", does not differ.
        return not one_includes_the_other(set(words(" ".join(first.texts))), set(words(" ".join(second.texts))))
    # With no short answers to compare, they disagree if they are copies of one text with other figures in it.
    is_near = other.passage.long >= min(one.passage.long - _NEAR_TWIN, _LIKELY)
    is_ruled_out = second.candidate.features["other_file_has_name"]
    are_twins = likeness(one.passage.texts[0], other.passage.texts[0]) >= TWIN
    figures_agree = one_includes_the_other(numbers(one.passage.texts[0]), numbers(other.passage.texts[0]))
    return is_near and not is_ruled_out and are_twins and not figures_agree
