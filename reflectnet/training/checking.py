"""Answers and figures for stored questions, with the work split evenly over the processes."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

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
from reflectnet.scoring.nq import Figures, sweep
from reflectnet.system.launch import interleaved
from reflectnet.training.mining import Mined
from reflectnet.windows.slicing import ceil_divide
from reflectnet.windows.store import TokenStore
from reflectnet.windows.tokenizer import WordTokenizer

Best = list[Scored | None]
"""Each question's best answer, or None where there was nothing to read."""

_READ_AT_ONCE = 64  # questions
_DESCRIBED = 10_000  # at most so many questions, evenly spread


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


def heuristic(predictor: Predictor, mined: Mined, questions: Sequence[int] | None = None) -> Best:
    """Needs no model to run, and so no other process."""
    best: Best = []
    for question in range(len(mined.store)) if questions is None else questions:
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


def truth_of(store: TokenStore, question: int, tokenizer: WordTokenizer) -> Truth:
    """With all that training targets need."""
    texts_of = partial(tokenizer.answer_texts, store[question].document)
    return Truth.with_texts(store.annotations(question), store.label(question), texts_of)


def gold_of(store: TokenStore) -> Gold:
    return {store.id(question): store.annotations(question) for question in range(len(store))}


def describe_mined(predictor: Predictor, mined: Mined, questions: Sequence[int]) -> str:
    """How many of the MRC model's top answers are right, which are the labels that reflection trains on."""
    sample = questions[:: ceil_divide(len(questions), _DESCRIBED)]
    answered = answers(mined.store.subset(sample), heuristic(predictor, mined, sample))
    parts = []
    for kind in ("long", "short"):
        results = outcomes(answered, kind)
        right = sum(result.right for result in results)
        answerable = sum(result.answerable for result in results)
        parts.append(f"{right:,} of {answerable:,} {kind} answers ({100 * right / max(answerable, 1):.1f} %)")
    return f"on {len(sample):,} questions, it found {' and '.join(parts)}"


def dev_figures(store: TokenStore, best: Best) -> dict[str, float]:
    figures = {}
    for kind, swept in _sweeps(store, best).items():
        figures[f"dev_{kind}_f1"] = swept.f1
        for precision, recall in swept.recall_at_precision.items():
            figures[f"dev_{kind}_recall_at_{100 * float(precision):.0f}"] = recall
    return figures


def mean_f1(store: TokenStore, best: Best) -> float | None:
    return fmean(swept.f1 for swept in _sweeps(store, best).values()) if best else None


def _sweeps(store: TokenStore, best: Best) -> dict[str, Figures]:
    answered = answers(store, best)
    return {"long": sweep(outcomes(answered, "long")), "short": sweep(outcomes(answered, "short"))}


def _firsts(by_question: Sequence[Sequence[Scored]]) -> Best:
    return [scored[0] if scored else None for scored in by_question]


def _shared_out(work: Callable[[Sequence[int]], Best], questions: Sequence[int], chunk_size: int) -> Best:
    """Each process takes every so many questions. They meet only at the end, where long and short pages even out."""
    state = PartialState()
    share = questions[state.process_index :: state.num_processes]
    best: Best = []
    for start in range(0, len(share), chunk_size):
        best += work(share[start : start + chunk_size])
    return interleaved(gather_object([best]))
