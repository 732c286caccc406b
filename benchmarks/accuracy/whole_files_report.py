"""The tables of `whole_files`. Intervals are 95 %, from resampling the questions."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from benchmarks.shared.dev_sets import CASES, Question
from benchmarks.shared.readers import Reply
from reflectnet.datasets.example import Kind
from reflectnet.reading.answer import Type
from reflectnet.scoring.labels import is_right, words
from reflectnet.scoring.nq import Outcome
from reflectnet.scoring.reliability import calibration_error, reliability

Asked = Sequence[tuple[Question, Reply]]
Flags = NDArray[np.bool_]
_RESAMPLES = 1000


class Scores(NamedTuple):
    """One entry for each question."""

    kind: NDArray[np.str_]
    type: NDArray[np.str_]
    given: Flags
    right: Flags
    """Whether the best guess is. It never is for a question that has no answer."""
    confidence: NDArray[np.float64]

    @classmethod
    def of(cls, asked: Asked) -> "Scores":
        rows = [(q.label.kind, reply.type, reply.given, _is_right(q, reply), reply.confidence) for q, reply in asked]
        return cls(*map(np.array, zip(*rows, strict=True)))

    @property
    def answerable(self) -> Flags:
        return np.not_equal(self.kind, "none")

    def outcomes(self) -> list[Outcome]:
        columns = self.answerable, self.type != "no_answer", self.right, self.confidence
        return [Outcome(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def _is_right(question: Question, reply: Reply) -> bool:
    return bool(reply.best_guess) and is_right(question.label, reply.best_guess)


def _calibration_error(scores: Scores) -> float:
    bins = reliability(scores.outcomes())
    return sum(abs(each.confidence - each.right) * each.answers for each in bins) / max(sum(b.answers for b in bins), 1)


def _recall_at_80(scores: Scores) -> float:
    """At the threshold that suits these very questions best, which makes a peer that always answers comparable."""
    order = np.argsort(-scores.confidence, kind="stable")
    hits, is_last_of_tie = scores.right[order].cumsum(), np.append(np.diff(scores.confidence[order]) != 0, True)
    precise = is_last_of_tie & (hits >= 0.8 * np.arange(1, len(hits) + 1))
    return float(100 * hits[precise].max(initial=0) / max(scores.answerable.sum(), 1))


SHARES: dict[str, Callable[[Scores], Flags]] = {
    "of the answers given, right": lambda s: s.right[s.given],
    "of the answerable questions, rightly answered": lambda s: (s.right & s.given)[s.answerable],
    "of the answerable questions, best guess right": lambda s: s.right[s.answerable],
    "yes/no questions: best guess right": lambda s: s.right[s.kind == "yes-no"],
    "of the yes and no given, right": lambda s: s.right[s.given & np.isin(s.type, ["yes", "no"])],
    "`several`: best guess right": lambda s: s.right[s.kind == "several"],
    "unanswerable questions left unanswered": lambda s: ~s.given[~s.answerable],
}


def show(asked: Asked, mistakes: bool) -> None:
    if dev := [pair for pair in asked if pair[0].set != CASES]:
        _pooled(Scores.of(dev))
        sets, kinds = dict.fromkeys(question.set for question, _ in dev), get_args(Kind)
        _groups("set", {name: [pair for pair in dev if pair[0].set == name] for name in sets})
        _groups("kind", {kind: [pair for pair in dev if pair[0].label.kind == kind] for kind in kinds})
        counts, types = Counter((question.label.kind, reply.type) for question, reply in dev), get_args(Type)
        _table(["best guess's type", *types], ([kind, *(counts[kind, type] for type in types)] for kind in kinds))
    if cases := [pair for pair in asked if pair[0].set == CASES]:
        _cases(cases)
    if mistakes:
        _list([(question, reply) for question, reply in dev if reply.given and not _is_right(question, reply)])


def show_gain(asked: Asked, other: Asked) -> None:
    """Paired: both readers' answers to the same questions are resampled together."""
    ours, theirs = (Scores.of([pair for pair in each if pair[0].set != CASES]) for each in (asked, other))
    figures: dict[str, Callable[[Scores], float]] = {
        "best guess right": lambda s: float(100 * s.right[s.answerable].mean()),
        "rightly answered at the best threshold for 80 % precision": _recall_at_80,
    }
    _table(
        ["minus the other", "points"], ([name, _estimate(figure, ours, 1, theirs)] for name, figure in figures.items())
    )


def _pooled(scores: Scores) -> None:
    rows = [[name, _share(flags(scores))] for name, flags in SHARES.items()]
    rows.append(["calibration error of best guesses", _calibration(scores)])
    rows.append(["rightly answered at the best threshold for 80 % precision", _estimate(_recall_at_80, scores, 1)])
    _table([f"{len(scores.kind)} questions", "% [interval]"], rows)


def _groups(title: str, groups: dict[str, Asked]) -> None:
    shares, scored = dict(list(SHARES.items())[:3]), {name: Scores.of(each) for name, each in groups.items() if each}
    rows = (
        [name, len(scores.kind), *(_share(flags(scores)) for flags in shares.values()), _calibration(scores)]
        for name, scores in scored.items()
    )
    _table([title, "questions", *shares, "calibration error"], rows)


def _cases(cases: Asked) -> None:
    """The rule for spans is lenient, so each answer that is not the case's own words is shown."""
    verdicts = Counter(
        "right" if is_right(question.label, reply.answer) else "wrong" if reply.given else "silent"
        for question, reply in cases
    )
    _table(["cases", "right", "silent", "wrong"], [[len(cases), *(verdicts[v] for v in ("right", "silent", "wrong"))]])
    _list([(question, reply) for question, reply in cases if words(" ".join(reply.answer)) != words(_gold(question))])


def _list(asked: Asked) -> None:
    for question, reply in asked:
        verdict = f"{'given' if reply.given else 'withheld'} and {'right' if _is_right(question, reply) else 'wrong'}"
        print(f"- {question.id}: {question.text} Expected {_gold(question)[:200]!r}", end="; ")
        print(f"{verdict} at {reply.confidence:.2f}: {', '.join(reply.best_guess)[:200]!r}")


def _gold(question: Question) -> str:
    return " / ".join(", ".join(parts) for parts in question.label.answers) or question.label.evidence


def _share(flags: Flags) -> str:
    if not len(flags):
        return "none"
    draws = np.random.default_rng(0).choice(flags, (_RESAMPLES, len(flags))).mean(axis=1)
    low, high = 100 * np.percentile(draws, [2.5, 97.5])
    return f"{100 * flags.mean():.1f} [{low:.1f}, {high:.1f}], {flags.sum()} of {len(flags)}"


def _calibration(scores: Scores) -> str:
    return f"{_estimate(_calibration_error, scores, 3)}; by chance up to {calibration_error(scores.outcomes())[1]:.3f}"


def _estimate(figure: Callable[[Scores], float], scores: Scores, digits: int, minus: Scores | None = None) -> str:
    def on(draw: NDArray[np.int64] | slice) -> float:
        ours, *theirs = (figure(Scores._make(column[draw] for column in each)) for each in (scores, minus) if each)
        return ours - sum(theirs)

    draws = np.random.default_rng(0).integers(len(scores.kind), size=(_RESAMPLES, len(scores.kind)))
    low, high = np.percentile(list(map(on, draws)), [2.5, 97.5])
    return f"{on(slice(None)):.{digits}f} [{low:.{digits}f}, {high:.{digits}f}]"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print()
