"""The Markdown tables of `whole_files`. Every figure and interval is `reflectnet.scoring`'s."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from benchmarks.shared.dev_sets import CASES, GROUPS, LIKE_FILES, Question
from reflectnet.datasets.replies import Reply
from reflectnet.scoring import tally
from reflectnet.scoring.intervals import recall_at
from reflectnet.scoring.nq import Outcome
from reflectnet.scoring.table import format_estimate
from reflectnet.scoring.tally import Mark

_SHARE_TITLES = {
    "precision": "precision",
    "recall": "rightly answered",
    "in_short": "in short",
    "in_reach": "in reach",
    "false_answers": "false answers",
}
_REPLY_KINDS = {"span": ["single_span"], "list": ["multi_span"], "yes or no": ["yes", "no"], "passage": ["long_only"]}
_SHOWN_CHARACTERS = 300


class Asked(NamedTuple):
    question: Question
    reply: Reply
    mark: Mark


def marked(questions: Sequence[Question], replies: Mapping[str, Reply]) -> list[Asked]:
    marks = tally.mark({question.id: question.label for question in questions}, list(replies.values()))
    return [
        Asked(question, replies[question.id], mark)
        for question, mark in zip(questions, marks.get("all", []), strict=True)
    ]


def show(asked: Sequence[Asked], precisions: Sequence[float]) -> None:
    groups = _subsets(asked, GROUPS)
    sets = _subsets(asked, {name: [name] for names in GROUPS.values() for name in names})
    _show_shares("group", groups)
    _show_shares("set", sets)
    _show_reply_kinds(groups | {"all three": [row for rows in groups.values() for row in rows]})
    _show_best_thresholds(groups, precisions)
    _show_cases([row for row in asked if row.question.set == CASES])
    _show_like_files([row.mark for row in asked if row.question.set == LIKE_FILES])


def show_differences(asked: Sequence[Asked], baseline: Sequence[Asked], precisions: Sequence[float]) -> None:
    """Paired, on the questions that both readers were asked."""
    baseline_marks = {row.question.id: row.mark for row in baseline}
    shared = [row for row in asked if row.question.id in baseline_marks]
    rows = []
    for name, group in _subsets(shared, GROUPS).items():
        ours = _marks(group)
        theirs = [baseline_marks[row.question.id] for row in group]
        differences = tally.differences({name: ours}, {name: theirs})[name]
        estimates = [differences[share] for share in _SHARE_TITLES]
        estimates += [recall_at(precision, _outcomes(ours), minus=_outcomes(theirs)) for precision in precisions]
        rows.append([name, len(group), *(format_estimate(estimate, signed=True) for estimate in estimates)])
    _table(["minus the other", "questions", *_SHARE_TITLES.values(), *map(_best_threshold_title, precisions)], rows)


def show_mistakes(asked: Sequence[Asked]) -> None:
    _list("Wrong answers", [row for row in asked if row.mark.given and not row.mark.right])
    _list("Missed answers", [row for row in asked if row.mark.answerable and not row.mark.given])


def _subsets(asked: Sequence[Asked], sets_by_title: Mapping[str, Sequence[str]]) -> dict[str, list[Asked]]:
    subsets = {title: [row for row in asked if row.question.set in sets] for title, sets in sets_by_title.items()}
    return {title: rows for title, rows in subsets.items() if rows}


def _show_shares(title: str, subsets: Mapping[str, Sequence[Asked]]) -> None:
    rows = []
    for name, subset in subsets.items():
        marks = _marks(subset)
        totals = tally.tally(marks)
        shares = [_share(marks, share) for share in _SHARE_TITLES]
        without_passages = [mark._replace(given=False, right=False) if mark.long_only else mark for mark in marks]
        false_short_answers = _share(without_passages, "false_answers")
        rows.append([name, totals.questions, totals.given, *shares, false_short_answers, _calibration(totals)])
    titles = [*_SHARE_TITLES.values(), "false short answers", "calibration error (by chance)"]
    _table([title, "questions", "answers", *titles], rows)


def _show_reply_kinds(subsets: Mapping[str, Sequence[Asked]]) -> None:
    def precision(subset: Sequence[Asked], types: Sequence[str]) -> str:
        given = [row.mark for row in subset if row.mark.given and row.reply.type in types]
        right_count = sum(mark.right for mark in given)
        return f"{_share(given, 'precision')}, {right_count} of {len(given)}" if given else "-"

    rows = [
        [name, *(precision(subset, types) for types in _REPLY_KINDS.values())]
        for name, subset in subsets.items()
        if subset
    ]
    _table(["precision by kind of reply", *_REPLY_KINDS], rows)


def _show_best_thresholds(groups: Mapping[str, Sequence[Asked]], precisions: Sequence[float]) -> None:
    """At the threshold that suits these very questions best, which makes a peer that always answers comparable."""
    rows = []
    for name, group in groups.items():
        marks = _marks(group)
        recalls = [format_estimate(recall_at(precision, _outcomes(marks))) for precision in precisions]
        rows.append([name, _share(marks, "best_guess"), *recalls])
    _table(["group", "best guess right", *map(_best_threshold_title, precisions)], rows)


def _show_cases(cases: Sequence[Asked]) -> None:
    """Silence is right for a case that has no answer."""
    if not cases:
        return
    totals = tally.tally(_marks(cases))
    missed = sum(row.mark.answerable and not row.mark.given for row in cases)
    right = totals.questions - missed - totals.wrong
    _table([CASES, "right", "silent", "wrong"], [[totals.questions, right, missed, totals.wrong]])


def _show_like_files(marks: Sequence[Mark]) -> None:
    rows = []
    for title, is_present in (("on an absent name", False), ("on a present name", True)):
        subset = [mark for mark in marks if mark.answerable == is_present]
        if subset:
            totals = tally.tally(subset)
            rows.append([title, totals.questions, totals.given, totals.right])
    _table([LIKE_FILES, "questions", "answered", "right"], rows)


def _list(title: str, asked: Sequence[Asked]) -> None:
    print(f"{title}: {len(asked)}\n")
    for question, reply, mark in asked:
        gold = " / ".join(", ".join(parts) for parts in question.label.answers) or question.label.evidence
        guess = ", ".join(reply.best_guess)
        verdict = "right" if mark.guessed_right else "wrong"
        reach = "in reach" if mark.in_closest else "not in the closest passages"
        print(f"- {question.set} {question.id}: {question.text}")
        print(f"  - label ({question.label.kind}): {gold[:_SHOWN_CHARACTERS]!r}, {reach}")
        print(f"  - {verdict} {reply.type} at {reply.confidence or 0:.2f}: {guess[:_SHOWN_CHARACTERS]!r}")
    print()


def _marks(asked: Sequence[Asked]) -> list[Mark]:
    return [row.mark for row in asked]


def _outcomes(marks: Sequence[Mark]) -> list[Outcome]:
    return [Outcome(mark.answerable, mark.guessed, mark.guessed_right, mark.confidence or 0.0) for mark in marks]


def _share(marks: Sequence[Mark], name: str) -> str:
    return format_estimate(tally.intervals({"all": list(marks)})["all"][name])


def _calibration(totals: tally.Tally) -> str:
    if totals.calibration_error is None:
        return "-"
    return f"{totals.calibration_error:.3f} ({totals.calibration_error_by_chance:.3f})"


def _best_threshold_title(precision: float) -> str:
    return f"rightly answered at the best threshold for {100 * precision:.0f} % precision"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Nothing, if it has no rows."""
    body = list(rows)
    if not body:
        return
    for row in (header, ["---"] * len(header), *body):
        print(f"| {' | '.join(map(str, row))} |")
    print()
