"""Stage one: find, read, screen, judge and check. Stage two: reflect, and reply with the most that is sure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reflectnet.methods.base import Prepared, Question, Quotation, Scored
from reflectnet.methods.effort import Effort
from reflectnet.methods.ordering import top_by_heuristic
from reflectnet.methods.ranked.judged.checking import check
from reflectnet.methods.ranked.judged.features import Evidence
from reflectnet.methods.ranked.judged.finding import Search, search
from reflectnet.methods.ranked.judged.judging import judge, within_reach
from reflectnet.methods.ranked.judged.networks import Networks
from reflectnet.methods.ranked.judged.question import Wording
from reflectnet.methods.ranked.judged.reading import Reading, read
from reflectnet.methods.ranked.judged.replying import ChunkCandidate, replies
from reflectnet.methods.ranked.judged.screening import Screen, Screened, screen_of
from reflectnet.methods.runner import Runner
from reflectnet.models.scorer import Scorer
from reflectnet.retrieval.collection import Selection
from reflectnet.scoring.tally import CLOSEST_PASSAGES


class ChunkQuery(NamedTuple):
    search: Search
    wants_span: bool


class JudgedMethod:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._networks = Networks(runner)
        self._screen = screen_of(runner.model)

    @property
    def can_reflect(self) -> bool:
        return self._runner.model.reflection is not None

    def prepare(self, questions: Sequence[Question], effort: Effort) -> list[Prepared[ChunkQuery]]:
        return [self._prepare(question, effort) for question in questions]

    def propose(self, queries: Sequence[ChunkQuery], effort: Effort) -> list[list[ChunkCandidate]]:
        searches = [query.search for query in queries]
        screen = self._screen if effort.screens else None
        # The chunks that a reply may show are read, whether or not the judge comes to them.
        places = [
            {*range(min(CLOSEST_PASSAGES, len(found.found))), *(within_reach(found, effort) if screen else ())}
            for found in searches
        ]
        readings = read(searches, list(map(sorted, places)), self._runner, effort)
        screened = [_screened(screen, *pair) for pair in zip(searches, readings, strict=True)]
        judgements = judge(searches, screened, self._networks, effort)

        unread = [sorted(judged.keys() - done) for judged, done in zip(judgements, places, strict=True)]
        for earlier, later in zip(readings, read(searches, unread, self._runner, effort), strict=True):
            earlier += later
            earlier.sort(key=lambda reading: -reading.score)
        checks = check(searches, screened, judgements, readings, self._networks)
        return [
            list(self._candidates(evidence, query.wants_span, effort))
            for query, evidence in zip(queries, map(Evidence, searches, judgements, readings, checks), strict=True)
        ]

    def reflect(
        self, candidates: Sequence[Sequence[ChunkCandidate]], effort: Effort, scorer: Scorer | None = None
    ) -> list[list[Scored]]:
        return [replies(scored, effort.answers) for scored in self._runner.score(candidates, scorer)]

    def by_heuristic(self, candidates: Sequence[Sequence[ChunkCandidate]], effort: Effort) -> list[list[Scored]]:
        return [list(map(Scored.from_heuristic, top_by_heuristic(found, effort.answers))) for found in candidates]

    def shortlists(self, candidates: Sequence[ChunkCandidate], effort: Effort) -> list[list[ChunkCandidate]]:
        return [list(candidates)] if candidates else []

    def covers(self, query: ChunkQuery, candidates: Sequence[ChunkCandidate], done: Effort, wanted: Effort) -> bool:
        """No speed stands for another, as a candidate's features tell of all that was read beside it."""
        return False

    def _prepare(self, question: Question, effort: Effort) -> Prepared[ChunkQuery]:
        model = self._runner.model
        wants_span = question.wants_span or bool(effort.max_words)
        found = search(Wording.of(question.text, wants_span), question.collection, self._networks, effort)
        findings = found.findings
        return Prepared(
            ChunkQuery(found, wants_span),
            Selection(findings.documents, findings.sources, found.is_partial),
            question_cut=model.slicer.cuts(len(model.tokenizer.question(question.text))),
            meaning_is_complete=findings.meaning_is_complete,
        )

    def _candidates(self, evidence: Evidence, wants_span: bool, effort: Effort) -> Iterator[ChunkCandidate]:
        """Each chunk's best answer, and all of a chunk that was checked. Any others can only be runners-up."""
        found = evidence.search.found
        unjudged = np.zeros(self._runner.reflection.scorer.state_size, np.float32)
        chunk_features: dict[int, dict[str, float]] = {}
        for reading in evidence.readings:
            place = reading.place
            is_runner_up = place in chunk_features and place not in evidence.checks
            if is_runner_up and effort.answers == 1:
                continue
            if place not in chunk_features:
                chunk_features[place] = evidence.of_chunk(place)
            document = evidence.search.document_of(place)
            chunk = Quotation(found[place].chunk.span, document.rendered(found[place].chunk.span))
            judgement = evidence.judgements.get(place)
            # A yes or no is shown with the sentences that decided it. A data set wants its own paragraph.
            answer = reading.answer if reading.answer.short or wants_span else replace(reading.answer, long=chunk.span)
            yield ChunkCandidate(
                answer=answer,
                document=found[place].document,
                texts=[evidence.written(reading) or chunk.text],
                score=reading.score,
                features=chunk_features[place] | evidence.of_reading(reading),
                state=(judgement.state if judgement else unjudged).tobytes(),
                is_runner_up=is_runner_up,
                is_judged_as_given=not is_runner_up,
                chunk=chunk,
                wants_span=wants_span,
            )


def _screened(screen: Screen | None, search: Search, readings: Sequence[Reading]) -> dict[int, Screened]:
    """By a chunk's place."""
    if not screen:
        return {}
    evidence = Evidence(search, {}, readings, {})
    best = {reading.place: reading for reading in reversed(readings)}  # the best of each chunk comes first
    return {place: screen(evidence.of_chunk(place) | evidence.of_reading(best[place])) for place in sorted(best)}
