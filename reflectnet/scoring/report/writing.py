"""The report on predictions that are scored by NQ's rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from reflectnet.datasets import Gold
from reflectnet.datasets.example import Example, Prediction
from reflectnet.datasets.history import Row
from reflectnet.documents.annotation import AnswerType
from reflectnet.errors import UserError
from reflectnet.scoring import nq
from reflectnet.scoring.intervals import Resampled
from reflectnet.scoring.report import mistakes, plots, rendering
from reflectnet.scoring.table import RECALL_TITLES


@dataclass
class _TypeCounts:
    """What became of the questions of one gold answer type."""

    questions: int = 0
    right: int = 0
    wrong: int = 0
    answered_unanswerable: int = 0
    silent: int = 0

    def add(self, outcome: nq.Outcome, threshold: float) -> None:
        self.questions += 1
        if not (outcome.answered and outcome.score >= threshold):
            self.silent += 1
        elif outcome.right:
            self.right += 1
        elif outcome.answerable:
            self.wrong += 1
        else:
            self.answered_unanswerable += 1


class _Breakdown(NamedTuple):
    threshold: float
    """The one with the best F1."""
    rows: dict[str, _TypeCounts]


def write_report(
    path: Path,
    gold: Gold,
    systems: Mapping[str, Sequence[Prediction]],
    examples: Iterable[Example],
    histories: Mapping[str, Sequence[Row]],
) -> None:
    """The page is about the first system; a second is there to compare with."""
    main_system, *baselines = systems
    outcomes_by_system = {system: _outcomes_by_kind(gold, predictions) for system, predictions in systems.items()}
    resampled = {system: Resampled(gold, predictions) for system, predictions in systems.items()}
    main_outcomes = outcomes_by_system[main_system]
    gold_types = [nq.accepted_answer(gold[prediction.id]).type for prediction in systems[main_system]]

    worst_mistakes = {}
    why_no_passages = ""
    try:
        worst_mistakes = mistakes.most_confident(systems[main_system], main_outcomes, examples)
    except UserError as error:  # gold that is good for scoring need not have documents
        why_no_passages = str(error)

    diagrams = {kind: rendering.reliability(f"{kind} answers", outcomes) for kind, outcomes in main_outcomes.items()}
    rendering.write_page(
        path,
        "nq.html",
        name=main_system,
        questions=len(gold),
        titles=["F1", *RECALL_TITLES],
        estimates={system: resampled[system].estimates() for system in systems},
        differences=[resampled[main_system].estimates(minus=resampled[baseline]) for baseline in baselines],
        curves={kind: _curves(kind, outcomes_by_system) for kind in nq.KINDS},
        reliability={kind: diagram for kind, diagram in diagrams.items() if diagram},
        breakdowns={kind: _breakdown(outcomes, gold_types) for kind, outcomes in main_outcomes.items()},
        losses={stage: plots.loss_curve(stage, rows) for stage, rows in histories.items() if rows},
        mistakes=worst_mistakes,
        why_no_passages=why_no_passages,
    )


def _outcomes_by_kind(gold: Gold, predictions: Sequence[Prediction]) -> dict[str, list[nq.Outcome]]:
    long, short = nq.outcomes(gold, predictions)
    return {"long": long, "short": short}


def _curves(kind: str, outcomes_by_system: Mapping[str, Mapping[str, Sequence[nq.Outcome]]]) -> str:
    systems = {system: outcomes[kind] for system, outcomes in outcomes_by_system.items()}
    return plots.precision_recall(f"{kind} answers", systems)


def _breakdown(outcomes: Sequence[nq.Outcome], gold_types: Sequence[AnswerType]) -> _Breakdown:
    threshold = nq.sweep(outcomes).threshold
    by_type = {answer_type: _TypeCounts() for answer_type in AnswerType}
    total = _TypeCounts()
    for outcome, gold_type in zip(outcomes, gold_types, strict=True):
        by_type[gold_type].add(outcome, threshold)
        total.add(outcome, threshold)
    rows = {answer_type.name.lower().replace("_", "-"): counts for answer_type, counts in by_type.items()}
    return _Breakdown(threshold, rows | {"all": total})
