"""`reflectnet vote`: several systems' prediction files, rewritten into one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reflectnet.datasets import kaggle, leaderboard, note_left_out, read_examples, read_placed, require_labels, texts
from reflectnet.datasets.example import DataSet
from reflectnet.datasets.records import find_files
from reflectnet.errors import UserError
from reflectnet.rewriter.agreement import Agreement
from reflectnet.rewriter.ballot import Ballot, Entry, OutOfPlace, collect
from reflectnet.rewriter.rule import Rule, Thresholds
from reflectnet.rewriter.tuning import HeldOut
from reflectnet.system import progress
from reflectnet.system.files import check_output
from reflectnet.system.terminal import harmless

if TYPE_CHECKING:
    from reflectnet.rewriter.gate import Gate

UPPER, LOWER = 0.9, 0.2


class Members:
    """Their files may hold further questions, such as the held-out ones."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths, self.lost = paths, Counter[Path]()
        self._entries = list(map(_read, paths))

    def ballots(self, files: Sequence[Path], labelled: bool = False) -> Iterator[Ballot]:
        for place, example in read_placed(files):
            if labelled and example.texts is None:
                require_labels(example.annotations, place)
            for path, entries in zip(self.paths, self._entries, strict=True):
                if example.id not in entries:
                    raise UserError(f"{path}: no prediction for the id {example.id} ({place})")
            try:
                ballot = collect(example, [entries[example.id] for entries in self._entries])
            except OutOfPlace as error:
                path = self.paths[error.member]
                raise UserError(f"{path}: the answer to {example.id} is not among the words of {place}") from error
            self.lost.update(path for path, vote in zip(self.paths, ballot.votes, strict=True) if vote.is_lost)
            yield ballot


def vote(
    pattern: str,
    paths: Sequence[Path],
    output: Path,
    upper: float | None = None,
    lower: float | None = None,
    tune: Sequence[str] = (),
    gated: bool | None = None,
    rule: Rule | None = None,
    force: bool = False,
) -> None:
    """Told nothing, it goes by agreement. With `tune` it uses the gate, unless the rule is the paper's."""
    by_agreement = not tune and (upper, lower, rule) == (None, None, None)
    rule = rule or "consensus"
    if tune and (upper, lower) != (None, None):
        raise UserError("--tune chooses the thresholds. Leave out --upper and --lower")
    if gated and not tune:
        raise UserError("The gate learns from labelled questions. Name held-out ones with --tune")
    upper, lower = UPPER if upper is None else upper, LOWER if lower is None else lower
    if not (0.5 <= upper <= 1 and 0 < lower <= upper):
        raise UserError("Thresholds are shares of the members: --upper from 0.5 to 1, and --lower above 0 and up to it")
    files, held_files = find_files(pattern), find_files(tune)
    check_output(output, [*files, *held_files, *paths], force=force, ids=(each.id for each in read_examples(files)))
    members = Members(paths)
    thresholds = Thresholds.from_shares(upper, lower, len(paths))
    note_left_out(files)

    held = list(members.ballots(held_files, labelled=True))
    chooser: Agreement | Gate | None = None
    if held:
        thresholds, chooser = _tuned(HeldOut(held, rule), gated)
    elif by_agreement:
        chooser = Agreement(members.ballots(files), len(paths), thresholds)
        members.lost.clear()  # they are about to be counted again

    tuned_on, data_sets = {ballot.example.id for ballot in held}, set[DataSet]()
    predictions, answers = [], {}
    for ballot in members.ballots(files):
        if (name := ballot.example.id) in tuned_on:
            raise UserError(f"The question {name} is also among those of --tune. Tune on other questions")
        spans = chooser.choose(ballot) if chooser else ballot.rewritten(thresholds, rule)
        predictions.append(ballot.prediction(spans, thresholds.lower))
        answers[name] = ballot.texts(spans)
        data_sets.add(ballot.example.data_set)
    for path, count in members.lost.items():
        progress.note(harmless(f"{path}: {count:,} answers are not in their documents, and cast no vote"))
    if kaggle.is_submission(output):
        kaggle.write(output, predictions)
    elif data_sets in ({"squad"}, {"drop"}):
        texts.write(output, answers, as_lists="drop" in data_sets)
    else:
        leaderboard.write(output, predictions)


def _tuned(held_out: HeldOut, gated: bool | None) -> tuple[Thresholds, "Gate | None"]:
    from reflectnet.rewriter.gate import Gate, shortage  # scikit-learn is slow to import

    if gated is None:
        gated = held_out.rule != "paper"
        if gated and (cause := shortage(held_out)):
            progress.note(f"{cause}. Only the thresholds are tuned")
            gated = False
    gate = Gate(held_out) if gated else None
    thresholds = gate.listing.thresholds if gate else held_out.best_thresholds()
    progress.note(
        f"Tuned on {len(held_out.ballots):,} questions: an upper threshold of {thresholds.upper} and a lower of "
        f"{thresholds.lower} votes, of {len(gate.listing.voters) if gate else held_out.members}"
    )
    return thresholds, gate


def _read(path: Path) -> dict[str, Entry]:
    pairs: Sequence[tuple[str, Entry]]
    if texts.holds_texts(path):
        pairs = texts.read(path)
    else:
        pairs = [(each.id, each) for each in (kaggle if kaggle.is_submission(path) else leaderboard).read(path)]
    if repeated := [name for name, count in Counter(name for name, _ in pairs).items() if count > 1]:
        raise UserError(f"{path}: more than one prediction for the id {repeated[0]}")
    return dict(pairs)
