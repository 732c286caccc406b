"""Read in rounds, each of the best text that is still unread, and stop at an answer of which reflection is sure."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from reflectnet.config import Config, ReflectionConfig, ReflectionPart
from reflectnet.methods.base import Sampler, Scored
from reflectnet.methods.effort import BALANCED, EXHAUSTIVE, FAST, Effort
from reflectnet.methods.ordering import top_by_heuristic, top_by_reflection
from reflectnet.methods.ranked.companions import CheckerRunner
from reflectnet.methods.ranked.packed.candidate import RankedCandidate
from reflectnet.methods.ranked.packed.exact_scores import with_exact_spans
from reflectnet.methods.ranked.packed.features import GROUPS
from reflectnet.methods.ranked.packed.proposing import Proposals
from reflectnet.methods.ranked.packed.ranking import rounds
from reflectnet.methods.ranked.packed.sampling import RankedSampler, rank_store
from reflectnet.methods.ranked.packed.settings import Settings
from reflectnet.methods.ranked.packed.shortlist import among, best_rough_score, shortlist, unchecked
from reflectnet.methods.runner import Runner
from reflectnet.methods.spans import WindowBatch
from reflectnet.methods.windowed import WindowedMethod
from reflectnet.models.features import HeadFeatures
from reflectnet.models.ranker import Ranker
from reflectnet.models.reflection import ReflectionShape
from reflectnet.models.scorer import Scorer
from reflectnet.retrieval.collection import SMALL
from reflectnet.windows.store import TokenStore
from reflectnet.windows.tokens import Excerpt, Query

SURE = 1.0  # reading stops at this logit. It is not a confidence, so that calibrating cannot change an answer
_FAST_SHARE = 0.2  # of training questions, which are seen a second time as the fastest speed reads them

Candidates = Sequence[RankedCandidate]
"""Of one question, in the order of their rounds."""


class PackedMethod(WindowedMethod):
    candidate_type = RankedCandidate

    def __init__(self, runner: Runner) -> None:
        super().__init__(runner)
        self.settings = Settings.of(self.model)
        ranker = self.model.companions.get("ranker")
        checker = self.model.companions.get("checker")
        self.ranker = Ranker(ranker.source, runner.runtime) if ranker else None
        self.checker = CheckerRunner(checker, self.settings.checker_rank, runner) if checker else None

    def propose(self, queries: Sequence[Query], effort: Effort) -> list[list[RankedCandidate]]:
        plans = [self._plan(query, effort) for query in queries]
        found: list[list[RankedCandidate]] = [[] for _ in queries]
        is_sure = [False] * len(queries)
        last_round = self._round_count(effort) - 1
        for number in range(last_round + 1):
            excerpts = [[] if sure else next(plan, []) for plan, sure in zip(plans, is_sure, strict=True)]
            to_beat = list(map(self._worth_checking_above, found))
            new = self.runner.slide(excerpts, partial(self._decode, effort=effort, number=number, to_beat=to_beat))
            found = [earlier + later for earlier, later in zip(found, new, strict=True)]

            if effort.may_stop and not effort.reads_everything and number < last_round:
                unfinished = [question for question, later in enumerate(new) if later and later[0].read_in_part]
                so_far = [found[question] for question in unfinished]
                # They keep their states, so `reflect` does not run the encoder on them again.
                so_far = self.runner.with_states(so_far, [self._shortlist(group, effort) for group in so_far])
                for question, group, answers in zip(unfinished, so_far, self._choose(so_far, effort), strict=True):
                    found[question] = group
                    is_sure[question] = _is_sure(answers, effort)
        return found

    def reflect(
        self, candidates: Sequence[Candidates], effort: Effort, scorer: Scorer | None = None
    ) -> list[list[Scored]]:
        """It goes through the rounds again, so the answer is the same whether or not `propose` stopped early."""
        answers: list[list[Scored]] = [[] for _ in candidates]
        for number in range(self._round_count(effort)):
            unsure = [
                question
                for question, group in enumerate(candidates)
                if _has_round(group, number) and not _is_sure(answers[question], effort)
            ]
            so_far = [_through_round(candidates[question], number) for question in unsure]
            for question, chosen in zip(unsure, self._choose(so_far, effort, scorer), strict=True):
                answers[question] = chosen
        return answers

    def by_heuristic(self, candidates: Sequence[Candidates], effort: Effort) -> list[list[Scored]]:
        answers = []
        for group in candidates:
            read = _through_round(group, self._round_count(effort) - 1)
            answers.append(list(map(Scored.from_heuristic, _top_spans(read, effort.answers))))
        return answers

    def shortlists(self, candidates: Candidates, effort: Effort) -> list[list[RankedCandidate]]:
        numbers = [number for number in range(self._round_count(effort)) if _has_round(candidates, number)]
        return [self._shortlist(_through_round(candidates, number), effort) for number in numbers]

    def covers(self, query: Query, candidates: Candidates, done: Effort, wanted: Effort) -> bool:
        if not self.ranker:
            return self.reads_whole(query, done, wanted)
        if done.reads_everything and query.size > SMALL:  # another effort would be given a narrower selection
            return False
        if self.checker and done.checked_rounds != wanted.checked_rounds:
            return False
        return wanted.rounds <= done.rounds or any(not candidate.read_in_part for candidate in candidates)

    @property
    def mining_effort(self) -> Effort:
        return BALANCED if self.ranker else EXHAUSTIVE

    def sampler(self, store: TokenStore, questions: Sequence[int], config: Config, cache: Path) -> Sampler:
        if not self.ranker:
            return super().sampler(store, questions, config, cache)
        ranker = self.ranker if config.mrc.ranked else None
        ranked = rank_store(store, self.model.tokenizer, ranker, cache, config.runtime.mining_chunk)
        return RankedSampler(store, ranked, questions, self.model.slicer, config.mrc.negatives)

    def reflection_shape(self, settings: ReflectionConfig) -> ReflectionShape:
        groups: dict[ReflectionPart, Sequence[str]] = {"head_features": HeadFeatures._fields}
        if self.settings.candidates == 1:
            return ReflectionShape.of(settings, groups)
        return ReflectionShape.of(settings, groups | GROUPS, span_states=True)

    def training_candidates(self, mined: Candidates, random: np.random.Generator) -> Iterator[RankedCandidate]:
        """As they would be when reading stops, which can be after any round."""
        first_round = [candidate for candidate in mined if candidate.round == 0]
        yield from self._shortlist(first_round if random.random() < 0.5 else mined, BALANCED)
        if self.checker and random.random() < _FAST_SHARE:
            yield from self._shortlist(unchecked(first_round), FAST)

    def _round_count(self, effort: Effort) -> int:
        return effort.rounds if self.ranker else 1

    def _plan(self, query: Query, effort: Effort) -> Iterator[list[Excerpt]]:
        """What to read in each round. A round's text is ranked only when it is asked for."""
        if not self.ranker:
            return iter([self.excerpts(query, effort)])
        room = self.model.slicer.layout(len(query.question), 0).room
        return rounds(self.model.tokenizer, self.ranker, query, room)

    def _worth_checking_above(self, earlier: Candidates) -> float:
        """The rough score that a new window must beat for the checker to read it."""
        if not self.checker or self.settings.checks_every_window:
            return -math.inf
        return best_rough_score(unchecked(earlier))

    def _decode(
        self, windows: WindowBatch, effort: Effort, number: int, to_beat: Sequence[float]
    ) -> list[list[RankedCandidate]]:
        proposals = Proposals(windows, self.settings, effort, number)
        proposals.add_from_heads()
        if self.checker and number < effort.checked_rounds:
            rows = [
                row
                for row, question in enumerate(windows.questions)
                if best_rough_score(proposals.candidates[row]) > to_beat[question]
            ]
            if rows:
                proposals.add_from_checker(self.checker, rows)
        return proposals.candidates

    def _shortlist(self, candidates: Candidates, effort: Effort) -> list[RankedCandidate]:
        if self.settings.candidates == 1 or not candidates:
            return _top_spans(candidates, effort.answers)
        if "choice" in self.runner.reflection.shape.without:  # an ablation: the paper's answer, but every feature
            top = max(candidates, key=lambda candidate: (candidate.is_best_span, candidate.score))
            return [among(top, candidates)]
        count = min(self.settings.candidates, effort.max_candidates or self.settings.candidates)
        return shortlist(candidates, count, runners_up=2 * (effort.answers - 1))

    def _choose(
        self, candidates: Sequence[Candidates], effort: Effort, scorer: Scorer | None = None
    ) -> list[list[Scored]]:
        """Each question's best answers, if reading stopped here."""
        shortlists = [self._shortlist(group, effort) for group in candidates]
        return [
            top_by_reflection(map(with_exact_spans, listed, scored), effort.answers)
            for listed, scored in zip(shortlists, self.runner.score(shortlists, scorer), strict=True)
        ]


def _is_sure(answers: Sequence[Scored], effort: Effort) -> bool:
    return not effort.reads_everything and bool(answers) and answers[0].given >= SURE


def _has_round(candidates: Candidates, number: int) -> bool:
    return any(candidate.round == number for candidate in candidates)


def _through_round(candidates: Candidates, number: int) -> list[RankedCandidate]:
    """The candidates as they stand after this round: once all is read, none of them was read in part."""
    so_far = [candidate for candidate in candidates if candidate.round <= number]
    return [replace(candidate, read_in_part=so_far[-1].read_in_part) for candidate in so_far]


def _top_spans(candidates: Candidates, count: int) -> list[RankedCandidate]:
    """As the paper would choose: only a window's best span can come first."""
    return top_by_heuristic(
        [replace(candidate, is_runner_up=not candidate.is_best_span) for candidate in candidates], count
    )
