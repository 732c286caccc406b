"""The RC-rewriter's table on DROP: the members, both rules, the gate and the best single span, with intervals."""

import random
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
import numpy as np
import typer
from numpy.typing import NDArray

from reflectnet.cli.vote import LOWER, UPPER, Members, vote
from reflectnet.datasets import texts
from reflectnet.documents.matching import occurrences
from reflectnet.rewriter.ballot import Ballot
from reflectnet.rewriter.listing import Listing
from reflectnet.rewriter.rule import Rule, Thresholds
from reflectnet.rewriter.tuning import EXACT, F1, HeldOut, accepted
from reflectnet.scoring import drop

app = typer.Typer()
PARTS = {"report": (260, 500), "tune": (150, 240), "train": (0, 480)}  # multi-span and single-span questions
WAYS: dict[str, tuple[Rule | None, bool, bool]] = {  # the rule, whether it is tuned, and whether it is gated
    "agreement, the default": (None, False, False),
    "the paper's rule": ("paper", False, False),
    "consensus": ("consensus", False, False),
    "the paper's rule, tuned": ("paper", True, False),
    "consensus, tuned": ("consensus", True, False),
    "the gate on the paper's rule": ("paper", True, True),
    "the gate on consensus": ("consensus", True, True),
}
Figures = NDArray[np.float64]
"""(questions, 2): exact match and F1, in points."""


@app.command()
def split(source: Path, output: Path) -> None:
    """Cut a DROP file by passage. Each part takes passages until it has its questions."""
    rng, passages = random.Random(0), list(msgspec.json.decode(source.read_bytes()).items())
    rng.shuffle(passages)
    output.mkdir(parents=True, exist_ok=True)
    for name, wanted in PARTS.items():
        part, kinds = dict[str, Any](), (list[Any](), list[Any]())
        while any(len(kind) < count for kind, count in zip(kinds, wanted, strict=True)):
            key, passage = passages.pop()
            part[key] = passage | {"qa_pairs": []}
            for question in passage["qa_pairs"]:
                kinds[len(question["answer"]["spans"]) == 1].append((key, question))
        for kind, count in zip(kinds, wanted, strict=True):
            for key, question in rng.sample(kind, count):
                part[key]["qa_pairs"].append(question)
        (output / f"{name}.json").write_bytes(msgspec.json.encode(part))


@app.command()
def rules(folder: Path, members: list[Path]) -> None:
    """Consensus minus the paper's rule, on the tuning part."""
    ballots = list(Members(members).ballots([folder / "tune.json"]))
    consensus, paper = (HeldOut(ballots, rule) for rule in get_args(Rule))
    default, multi = Thresholds.from_shares(UPPER, LOWER, len(members)), paper.is_multi_span
    differences = {
        "at the default thresholds": consensus.rewritten(default) - paper.rewritten(default),
        "each at its best": consensus.rewritten(consensus.best_thresholds()) - paper.rewritten(paper.best_thresholds()),
    }
    _print_table(
        ["consensus minus the paper's rule", "F1", "multi-span F1", "single-span EM"],
        {name: _contrast(100 * row, multi, overall=True) for name, row in differences.items()},
    )


@app.command()
def table(
    folder: Path,
    members: list[Path],
    without: Annotated[list[str] | None, typer.Option(help="Also vote without this kind.")] = None,
) -> None:
    """On the reporting part. The files of one folder are one kind of member, named after it."""
    if unknown := set(without or ()) - {path.parent.name for path in members}:
        raise typer.BadParameter(f"no member is in a folder named {min(unknown)}", param_hint="--without")
    ballots = list(Members(members).ballots([folder / "report.json"]))
    held = HeldOut(ballots, "paper")
    multi = held.is_multi_span
    alone = {
        path: 100 * held.figures([ballot.votes[at].answer.short for ballot in ballots])
        for at, path in enumerate(members)
    }
    kinds: dict[str, list[Figures]] = {}
    for path, row in alone.items():
        kinds.setdefault(path.parent.name, []).append(row)
    rows = {f"{kind}, mean of {len(seeds)}": np.mean(seeds, axis=0) for kind, seeds in kinds.items()}
    best = max(range(len(members)), key=lambda at: alone[members[at]][~multi, EXACT].mean())
    cut = Listing("paper", Thresholds(2, 1), (best,), cuts=True)
    rows["the best member, always cut into parts"] = 100 * held.figures(list(map(cut.of, ballots)))
    rows["the best possible single span"] = 100 * np.array(list(map(_best_single_span, ballots)))
    _print_table(
        ["EM / F1", f"multi-span ({multi.sum()})", f"single-span ({(~multi).sum()})", "single-span F1"],
        {name: [*_means(row, multi), _interval(row[~multi, F1], sign="")] for name, row in rows.items()},
    )

    if len(members) == 1:
        return
    voted = _vote_table(folder, ballots, multi, alone)
    if without:
        rest = {path: row for path, row in alone.items() if path.parent.name not in without}
        fewer = _vote_table(folder, ballots, multi, rest)
        _print_table(
            [f"{len(alone)} members minus {len(rest)}", "multi-span F1", "single-span EM"],
            {name: _contrast(voted[name] - fewer[name], multi) for name in WAYS},
        )


def _vote_table(
    folder: Path, ballots: Sequence[Ballot], multi: NDArray[np.bool_], members: dict[Path, Figures]
) -> dict[str, Figures]:
    mean = np.mean(list(members.values()), axis=0)
    best = max(members.values(), key=lambda row: row[~multi, EXACT].mean())
    voted = {name: _voted(folder, ballots, list(members), *way) for name, way in WAYS.items()}
    paired = ["multi-span F1 minus the mean", "multi-span F1 minus the best", "single-span EM minus the best"]
    baselines = {"the members' mean": mean, "the best member": best}
    rows = {name: [*_means(row, multi), *[""] * len(paired)] for name, row in baselines.items()}
    for name, row in voted.items():
        rows[name] = [*_means(row, multi), _interval((row - mean)[multi, F1]), *_contrast(row - best, multi)]
    _print_table([f"{len(members)} members", "multi-span", "single-span", *paired], rows)
    return voted


def _voted(
    folder: Path, ballots: Sequence[Ballot], members: list[Path], rule: Rule | None, tuned: bool, gated: bool
) -> Figures:
    with tempfile.TemporaryDirectory() as scratch:
        output, tune = Path(scratch, "votes.json"), [str(folder / "tune.json")] if tuned else []
        vote(str(folder / "report.json"), members, output, tune=tune, gated=gated, rule=rule)
        answers = dict(texts.read(output))
    figures: Figures = np.array([drop.match(accepted(each.example), answers[each.example.id]) for each in ballots])
    return 100 * figures


def _best_single_span(ballot: Ballot) -> NDArray[np.float64]:
    """A lone span is paired with one gold span, so none does better than a gold span that the passage holds."""
    gold, document = accepted(ballot.example), ballot.example.document
    matches = [drop.match(gold, [span]) for answer in gold for span in answer if occurrences(document, span)]
    return np.array([(0, 0), *matches], np.float64).max(axis=0)  # type: ignore[no-any-return]


def _means(row: Figures, multi: NDArray[np.bool_]) -> list[str]:
    return ["{:.1f} / {:.1f}".format(*row[kind].mean(0)) for kind in (multi, ~multi)]


def _contrast(difference: Figures, multi: NDArray[np.bool_], overall: bool = False) -> list[str]:
    columns = [difference[:, F1]] * overall + [difference[multi, F1], difference[~multi, EXACT]]
    return list(map(_interval, columns))


def _interval(values: NDArray[np.float64], sign: str = "+") -> str:
    """The mean, and its 95 % bootstrap interval over questions."""
    resampled = np.random.default_rng(0).choice(values, (2000, len(values))).mean(1)
    low, high = np.percentile(resampled, [2.5, 97.5])
    return f"{values.mean():{sign}.1f} [{low:{sign}.1f}, {high:{sign}.1f}]"


def _print_table(header: list[str], rows: dict[str, list[str]]) -> None:
    for cells in [header, ["---"] * len(header), *([name, *row] for name, row in rows.items())]:
        print(f"| {' | '.join(cells)} |")
    print()


if __name__ == "__main__":
    app()
