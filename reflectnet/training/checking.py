"""Answers and figures for stored questions, with the work split evenly over the processes."""

from collections.abc import Callable, Sequence

from accelerate import PartialState
from accelerate.utils import gather_object

from reflectnet.datasets import Gold
from reflectnet.datasets.example import Prediction
from reflectnet.documents.annotation import Annotation
from reflectnet.methods.base import Scored
from reflectnet.methods.effort import Effort
from reflectnet.reading.calibrating import Answered, outcomes
from reflectnet.reading.driver import find
from reflectnet.reading.labelling import Truth
from reflectnet.reading.policy import Policy
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring.nq import sweep
from reflectnet.training.mining import Mined
from reflectnet.windows.store import TokenStore

Best = list[Scored | None]
"""Each question's best answer, or None where there was nothing to read."""

_READ_AT_ONCE = 4  # questions


def read_afresh(predictor: Predictor, store: TokenStore) -> Best:
    """By the heuristic score, with the MRC model as it now is."""

    def work(questions: Sequence[int]) -> Best:
        return _firsts(find(predictor, store.queries(questions), Policy("heuristic")))

    return _shared_out(work, range(len(store)), _READ_AT_ONCE)


def reflect(predictor: Predictor, mined: Mined, questions: Sequence[int], effort: Effort | None = None) -> Best:
    """As `ask` would choose, at the predictor's effort or at this one."""

    def work(chunk: Sequence[int]) -> Best:
        return _firsts(predictor.method.reflect([mined[question] for question in chunk], effort or predictor.effort))

    return _shared_out(work, questions, predictor.runner.batch_size)


def heuristic(predictor: Predictor, mined: Mined) -> Best:
    """Needs no model to run, and so no other process."""
    best: Best = []
    for question in range(len(mined.store)):
        best += _firsts(predictor.method.by_heuristic([mined[question]], predictor.effort))
    return best


def predictions(store: TokenStore, best: Best) -> list[Prediction]:
    """For the store's first questions, with raw scores."""
    return [
        Prediction(store.id(question), scored.answer, scored.long, scored.short)
        if scored
        else Prediction(store.id(question), Annotation(), 0, 0)
        for question, scored in enumerate(best)
    ]


def answers(store: TokenStore, best: Best) -> list[Answered]:
    return [
        Answered(Truth(store.annotations(question), store.label(question)), scored)
        for question, scored in enumerate(best)
    ]


def gold_of(store: TokenStore) -> Gold:
    return {store.id(question): store.annotations(question) for question in range(len(store))}


def dev_figures(store: TokenStore, best: Best) -> dict[str, float]:
    answered = answers(store, best)
    return {
        "dev_long_f1": sweep(outcomes(answered, "long")).f1,
        "dev_short_f1": sweep(outcomes(answered, "short")).f1,
    }


def mean_f1(store: TokenStore, best: Best) -> float | None:
    return sum(dev_figures(store, best).values()) / 2 if best else None


def _firsts(by_question: Sequence[Sequence[Scored]]) -> Best:
    return [scored[0] if scored else None for scored in by_question]


def _shared_out(work: Callable[[Sequence[int]], Best], questions: Sequence[int], chunk_size: int) -> Best:
    """Processes meet after one chunk each, so none waits long. The chunks do not depend on how many there are."""
    state = PartialState()
    best: Best = []
    for turn_start in range(0, len(questions), chunk_size * state.num_processes):
        start = turn_start + chunk_size * state.process_index
        best += gather_object(work(questions[start : start + chunk_size]))
    return best
