"""The one driver, from questions and their documents to verdicts. An NQ example is a collection of one document.

`ask` and `predict` call `search`. The dev check and calibration call its first half, `find`, and mining the first half
of that, `gather`.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from reflectnet.config import Speed
from reflectnet.documents.document import Document
from reflectnet.models.model import Model
from reflectnet.reading.guess import Guess
from reflectnet.reading.merging import distinct, merge_ranked
from reflectnet.reading.policy import Policy
from reflectnet.reading.predictor import Predictor
from reflectnet.reading.shortlist import evidence, lead, shortlist, unchecked
from reflectnet.retrieval.excerpts import excerpts
from reflectnet.retrieval.ranking import ROUNDS, rounds
from reflectnet.scoring.verdict import Verdict
from reflectnet.windows.tokens import Query

Question = tuple[str, Sequence[Document]]
Read = Callable[[int, Sequence[int]], dict[int, list[Guess]]]
"""From a round's number, and the places of the questions to read it for, to their guesses from best to worst."""

SURE = 1.0  # reading stops at this logit. It is not a confidence, so that calibrating cannot change an answer
_FAST_CANDIDATES = 2
_WORDS_AT_ONCE = 2**18  # questions on short documents share batches; those on long ones take turns, to spare memory
_QUESTIONS_AT_ONCE = 64
_STAGE_ONE = Policy(score="heuristic")


def search(members: Sequence[Predictor], questions: Iterable[Question], policy: Policy) -> Iterator[list[Verdict]]:
    """For each question, up to `top_k` answers from best to worst."""
    for chunk in _chunks(questions):
        each_member = [
            [[policy.verdict(member, guess) for guess in found] for found in find(member, queries, policy)]
            for member in members
            for queries in [member.model.tokenizer.queries(chunk)]
        ]
        yield from (merge_ranked(lists)[: policy.top_k] for lists in zip(*each_member, strict=True))


def find(
    predictor: Predictor, queries: Sequence[Query], policy: Policy = _STAGE_ONE, speed: Speed | None = None
) -> list[list[Guess]]:
    """Each query's best guesses. No window holds two documents, so their order cannot matter."""
    speed = speed or predictor.speed
    return settle(predictor, len(queries), _reading(predictor, queries, policy, speed), policy, speed)


def gather(predictor: Predictor, queries: Sequence[Query], speed: Speed) -> list[list[Guess]]:
    """All that stage one could have to say, in every round. `replay` then gives what `find` would have."""
    read, everyone = _reading(predictor, queries, Policy(), speed), range(len(queries))
    rounds = [read(number, everyone) for number in range(_rounds(predictor, speed))]
    found = [[guess for each in rounds for guess in each[at]] for at in everyone]
    return found if predictor.model.candidates > 1 or predictor.model.ranker else [own[:1] for own in found]


def replay(predictor: Predictor, gathered: Sequence[list[Guess]], policy: Policy, speed: Speed) -> list[list[Guess]]:
    def read(number: int, wanted: Sequence[int]) -> dict[int, list[Guess]]:
        return {at: [guess for guess in gathered[at] if guess.round == number] for at in wanted}

    return settle(predictor, len(gathered), read, policy, speed)


def settle(predictor: Predictor, count: int, read: Read, policy: Policy, speed: Speed) -> list[list[Guess]]:
    """Read round after round, until each of `count` questions has an answer that is sure, or nothing left to read."""
    reflects = policy.score == "reflection" and not predictor.model.is_plain
    stops = reflects and speed != "exhaustive"
    unsure = list(range(count))
    found, best = [list[Guess]() for _ in unsure], [list[Guess]() for _ in unsure]
    for number in range(_rounds(predictor, speed)):
        new = {at: guesses for at, guesses in read(number, unsure).items() if guesses}
        for at, guesses in new.items():
            found[at] += guesses
            best[at] = candidates(predictor.model, found[at], policy, speed)
        if reflects:
            predictor.reflect([guess for at in new for guess in best[at]])
        for at, guesses in new.items():
            ordered = sorted(best[at], key=lambda guess: (guess.is_spare, -guess.scores(policy.score)[2]))
            kept = islice(distinct(map(Guess.exactly, ordered) if reflects else ordered), policy.top_k)
            best[at] = [replace(guess, read_in_part=guesses[0].read_in_part) for guess in kept]
        unsure = [at for at in unsure if not (stops and best[at] and best[at][0].scores("reflection")[2] >= SURE)]
    return best


def candidates(model: Model, guesses: Sequence[Guess], policy: Policy, speed: Speed) -> list[Guess]:
    """What reflection scores. The answer is the best of those that are not spare."""
    by_score = sorted(guesses, key=lambda guess: (not guess.is_best, -guess.score))
    if model.candidates == 1 or policy.score == "heuristic":
        rest = sorted(by_score[1:], key=lambda guess: -guess.score)
        kept = islice(distinct([by_score[0], *rest]), policy.top_k)
        return [replace(guess, is_spare=at > 0) for at, guess in enumerate(kept)]
    if model.reflection and "choice" in model.reflection.without:
        return [replace(by_score[0], evidence=evidence(by_score[0], guesses))]
    count = min(model.candidates, _FAST_CANDIDATES) if speed == "fast" else model.candidates
    return shortlist(guesses, count, spares=2 * (policy.top_k - 1))


def _rounds(predictor: Predictor, speed: Speed) -> int:
    return ROUNDS[speed] if predictor.model.ranker else 1


def _reading(predictor: Predictor, queries: Sequence[Query], policy: Policy, speed: Speed) -> Read:
    model = predictor.model
    plans = [
        rounds(model.tokenizer, predictor.rank, query, model.slicer.layout(len(query.question), 0).room)
        if model.ranker
        else iter([excerpts(model.tokenizer, query, speed)])
        for query in queries
    ]

    bars = [-math.inf] * len(queries)  # what a window must promise for the checker to read it

    def read(number: int, wanted: Sequence[int]) -> dict[int, list[Guess]]:
        chosen = [(at, excerpt) for at in wanted for excerpt in next(plans[at], [])]
        checks = model.checker and policy.score == "reflection" and speed != "fast" and number < ROUNDS["balanced"]
        own_bars = [bars[at] for at, _ in chosen] if checks else []
        found = predictor.guess([excerpt for _, excerpt in chosen], policy.top_k, policy.max_words, own_bars)
        rivals: dict[int, list[tuple[tuple[float, int, int, int], Guess]]] = {at: [] for at in wanted}
        for place, window, guess in found:
            at, excerpt = chosen[place]
            guess.round, guess.read_in_part = number, excerpt.is_partial
            rivals[at].append(((-guess.score, excerpt.document.digest, place, window), guess))
        if model.checker and not model.checker.every_window:
            for at, own in rivals.items():
                bars[at] = max(bars[at], lead(unchecked(guess for _, guess in own)))
        return {at: [guess for _, guess in sorted(own, key=lambda pair: pair[0])] for at, own in rivals.items()}

    return read


def _chunks(questions: Iterable[Question]) -> Iterator[list[Question]]:
    chunk, words = [], 0
    for question in questions:
        chunk.append(question)
        words += sum(len(document.words) for document in question[1])
        if words >= _WORDS_AT_ONCE or len(chunk) == _QUESTIONS_AT_ONCE:
            yield chunk
            chunk, words = [], 0
    if chunk:
        yield chunk
