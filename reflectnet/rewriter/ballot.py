"""The members' answers to one question, placed on its document's words, whichever system they came from."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from reflectnet.datasets.example import Example, Prediction
from reflectnet.documents.annotation import Annotation, Span, YesNo
from reflectnet.documents.document import Document
from reflectnet.documents.matching import occurrences
from reflectnet.rewriter.rule import Rule, Thresholds, count_votes, rewrite

Entry = Prediction | list[str]
"""A member's answer as its file has it: by position, or as texts."""


class Vote(NamedTuple):
    answer: Annotation
    score: float | None = None
    is_lost: bool = False
    """Whether the member gave a text that the document does not hold."""


@dataclass(frozen=True)
class Ballot:
    example: Example
    votes: Sequence[Vote]

    @cached_property
    def counts(self) -> Counter[int]:
        return count_votes(vote.answer.short for vote in self.votes)

    @cached_property
    def counts_among(self) -> Callable[[tuple[int, ...]], Counter[int]]:
        """Of these members' votes. The gate tries hundreds of thresholds on each count."""
        votes = self.votes
        return cache(lambda voters: count_votes(votes[member].answer.short for member in voters))

    def rewritten(self, thresholds: Thresholds, rule: Rule) -> list[Span]:
        return rewrite(self.counts, thresholds, rule)

    def texts(self, spans: Sequence[Span]) -> list[str]:
        """A text that won in two places is one answer."""
        return list(dict.fromkeys(map(self.example.document.quote, spans)))

    def prediction(self, spans: Sequence[Span], lower: int) -> Prediction:
        """In NQ's terms. Yes and no compete with the spans, and each score is a share of the members."""
        document, support = self.example.document, max((self._support(span) for span in spans), default=0)
        longs = Counter(vote.answer.long for vote in self.votes if vote.answer.long)
        polar = Counter[YesNo](vote.answer.yes_no for vote in self.votes if vote.answer.yes_no != "NONE")
        yes_no: YesNo = max(sorted(polar), key=polar.__getitem__, default="NONE")
        if polar[yes_no] >= lower and polar[yes_no] > support:
            spans, support = [], polar[yes_no]
        else:
            yes_no = "NONE"
        holders = {long for span in spans if (long := document.passage_at(span.start))}
        long = max(sorted(holders or [n for n in longs if longs[n] >= lower]), key=longs.__getitem__, default=None)
        answer, members = document.with_bytes(Annotation(long, tuple(spans), yes_no)), len(self.votes)
        return Prediction(self.example.id, answer, longs[long] / members if long else 0, support / members)

    def _support(self, span: Span) -> int:
        return max(self.counts[word] for word in range(span.start, span.end))


class ScoreScales:
    """Each system scores on a scale of its own. A file of texts has no scores."""

    def __init__(self, votes: Sequence[Sequence[Vote]]) -> None:
        """From each question's votes."""
        self._scales = []
        for member_votes in zip(*votes, strict=True):
            known = np.array([vote.score for vote in member_votes if vote.score is not None] or [0.0])
            self._scales.append((float(known.mean()), float(known.std()) or 1.0))

    def standardised(self, ballot: Ballot) -> list[float]:
        pairs = zip(ballot.votes, self._scales, strict=True)
        return [0.0 if vote.score is None else (vote.score - mean) / spread for vote, (mean, spread) in pairs]


class OutOfPlace(ValueError):
    def __init__(self, member: int) -> None:
        self.member = member


def collect(example: Example, entries: Sequence[Entry]) -> Ballot:
    """A text that occurs more than once votes where the members' answers gather most, and of such places the first."""
    document = example.document
    placed = {at: _placed(entry, document, at) for at, entry in enumerate(entries) if isinstance(entry, Prediction)}
    texts = {text for entry in entries if isinstance(entry, list) and not _polar(example, entry) for text in entry}
    places = {text: occurrences(document, text) for text in texts}
    possible = count_votes(
        placed[at].answer.short if at in placed else [span for text in entry for span in places.get(str(text), ())]
        for at, entry in enumerate(entries)
    )
    chosen = {
        text: max(spans, key=lambda span: sum(possible[word] for word in range(span.start, span.end)))
        for text, spans in places.items()
        if spans
    }

    def by_text(entry: list[str]) -> Vote:
        if _polar(example, entry):
            return Vote(Annotation(yes_no="YES" if entry[0].lower() == "yes" else "NO"))
        spans = tuple(sorted({chosen[text] for text in entry if text in chosen}))
        long = document.passage_at(spans[0].start) if spans else None
        return Vote(Annotation(long, spans), is_lost=not chosen.keys() >= set(entry))

    return Ballot(example, [by_text(e) if isinstance(e, list) else placed[at] for at, e in enumerate(entries)])


def _polar(example: Example, texts: list[str]) -> bool:
    return example.data_set == "nq" and len(texts) == 1 and bool(re.fullmatch("yes|no", texts[0], re.IGNORECASE))


def _placed(prediction: Prediction, document: Document, member: int) -> Vote:
    def in_words(span: Span) -> Span:
        start, end = span[:2]
        if start < 0 and document.bytes is not None:  # the leaderboard also takes bytes alone
            inside = np.flatnonzero((document.bytes[:, 1] > span.start_byte) & (document.bytes[:, 0] < span.end_byte))
            start, end = (int(inside[0]), int(inside[-1]) + 1) if len(inside) else (-1, -1)
        if not 0 <= start < end <= len(document.words):
            raise OutOfPlace(member)
        return Span(start, end)

    answer = prediction.answer
    short = tuple(map(in_words, answer.short))
    return Vote(Annotation(answer.long and in_words(answer.long), short, answer.yes_no), prediction.short_score)
