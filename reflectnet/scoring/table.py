"""Figures as tables for the terminal, in percent."""

from collections.abc import Mapping, Sequence

from reflectnet.scoring.calibration import DEFAULT_PRECISION
from reflectnet.scoring.intervals import Estimate, Estimates, recall_at
from reflectnet.scoring.nq import KINDS, PRECISIONS, Figures, Metrics, Outcome
from reflectnet.scoring.squad import Matches
from reflectnet.scoring.tally import ShareEstimates, Tally

RECALL_TITLES = [f"R@P={target * 100:.0f}" for target in PRECISIONS]
_TALLY_TITLES = {"recall": "rightly answered"}  # any other is the field's name
_COLUMN_GAP = "   "


def format_table(metrics: Mapping[str, Metrics]) -> str:
    """NQ's figures, for each of several named systems."""
    rows = [["", "F1", "precision", "recall", *RECALL_TITLES, "threshold"]]
    for kind in KINDS:
        for system, system_metrics in metrics.items():
            figures: Figures = getattr(system_metrics, kind)
            shares = [figures.f1, figures.precision, figures.recall, *figures.recall_at_precision.values()]
            rows.append([f"{kind:<6}{system}", *map(_percent, shares), f"{figures.threshold:.3f}"])
    return align(rows)


def format_estimates(title: str, estimates: Mapping[str, Estimates], signed: bool = False) -> str:
    """NQ's figures with their intervals, for each of several named systems."""
    rows = [[title, "F1", *RECALL_TITLES]]
    for kind in KINDS:
        for system, system_estimates in estimates.items():
            cells = [format_estimate(estimate, signed) for estimate in system_estimates[kind].values()]
            rows.append([f"{kind:<6}{system}", *cells])
    return align(rows)


def format_matches(groups: Mapping[str, Matches]) -> str:
    """SQuAD's or DROP's figures."""
    rows = [["", "EM", "F1", "questions"]]
    for group, matches in groups.items():
        rows.append([group, _percent(matches.exact_match), _percent(matches.f1), f"{matches.questions:,}"])
    return align(rows)


def format_tallies(tallies: Mapping[str, Tally]) -> str:
    """The figures on labelled files, by kind: first what a user gets, and then the counts and guesses behind it."""
    parts = [
        _tally_table(tallies, ["questions"], ["precision", "recall", "in_short", "in_reach", "false_answers"]),
        _tally_table(tallies, ["given", "right", "wrong", "silent"], ["best_guess", "calibration_error"]),
    ]
    by_chance = tallies["all"].calibration_error_by_chance
    if by_chance is not None:
        parts.append(f"On this many questions, chance alone gives a calibration error up to {_percent(by_chance)}.")
    return "\n\n".join(parts)


def format_share_estimates(title: str, estimates: ShareEstimates, signed: bool = False) -> str:
    """The figures on labelled files with their intervals, in two tables, since one would not fit a terminal."""
    tables = []
    for fields in (["precision", "recall", "in_short"], ["in_reach", "false_answers", "best_guess"]):
        rows = [[title, *map(_tally_title, fields)]]
        for kind, kind_estimates in estimates.items():
            rows.append([kind, *(format_estimate(kind_estimates[field], signed) for field in fields)])
        tables.append(align(rows))
    return "\n\n".join(tables)


def format_additions(systems: Mapping[str, Sequence[Outcome]]) -> str:
    """Each system's answers as `ask` gives them, beside those of the system before it and of the first."""
    rows = [["", "best guess right", f"R@P={100 * DEFAULT_PRECISION:.0f}", "minus the row above", "minus the first"]]
    earlier: list[Sequence[Outcome]] = []
    for system, outcomes in systems.items():
        right_count = sum(outcome.right for outcome in outcomes)
        answerable_count = sum(outcome.answerable for outcome in outcomes)
        best_guess_right = right_count / max(answerable_count, 1)
        recall = recall_at(DEFAULT_PRECISION, outcomes)
        gains = ["", ""]
        if earlier:
            gains = [
                format_estimate(recall_at(DEFAULT_PRECISION, outcomes, minus=baseline), signed=True)
                for baseline in (earlier[-1], earlier[0])
            ]
        rows.append([system, _percent(best_guess_right), format_estimate(recall), *gains])
        earlier.append(outcomes)
    return align(rows)


def format_estimate(estimate: Estimate | None, signed: bool = False) -> str:
    """Such as "61.2 [58.0, 64.5]"."""
    if estimate is None:
        return "-"
    value, low, high = (_percent(share, signed) for share in estimate)
    return f"{value} [{low}, {high}]"


def _tally_table(tallies: Mapping[str, Tally], count_fields: Sequence[str], share_fields: Sequence[str]) -> str:
    rows = [["", *map(_tally_title, [*count_fields, *share_fields])]]
    for kind, tally in tallies.items():
        counts = [f"{getattr(tally, field):,}" for field in count_fields]
        shares = [_percent(getattr(tally, field)) for field in share_fields]
        rows.append([kind, *counts, *shares])
    return align(rows)


def _tally_title(field: str) -> str:
    return _TALLY_TITLES.get(field, field.replace("_", " "))


def _percent(share: float | None, signed: bool = False) -> str:
    if share is None:
        return "-"
    return format(100 * share, "+.1f" if signed else ".1f")


def align(rows: Sequence[Sequence[str]]) -> str:
    """The first column to the left, and the others to the right."""
    name_width, *cell_widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = []
    for name, *cells in rows:
        padded = [cell.rjust(width) for cell, width in zip(cells, cell_widths, strict=True)]
        lines.append(_COLUMN_GAP.join([name.ljust(name_width), *padded]))
    return "\n".join(lines)
