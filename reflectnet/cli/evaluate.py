"""`reflectnet evaluate`: a prediction file against gold annotations, and against another."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from reflectnet.datasets import (
    Gold,
    data_set_of,
    extracted,
    history,
    is_drop,
    kaggle,
    leaderboard,
    note_left_out,
    questions,
    read_examples,
    read_gold,
    read_labels,
    read_text_gold,
    replies,
    sheets,
    texts,
)
from reflectnet.datasets.example import Prediction
from reflectnet.datasets.labels import named_path
from reflectnet.datasets.questions import Asked
from reflectnet.datasets.records import find_files, is_json
from reflectnet.errors import UserError
from reflectnet.scoring import drop, nq, squad, tally
from reflectnet.scoring.intervals import Resampled
from reflectnet.scoring.table import (
    format_estimates,
    format_matches,
    format_share_estimates,
    format_table,
    format_tallies,
)
from reflectnet.system.files import check_output
from reflectnet.system.terminal import harmless


def evaluate(
    patterns: Sequence[str],
    path: Path | None,
    as_json: bool,
    intervals: bool,
    against: Path | None,
    report: Path | None,
    force: bool = False,
) -> str:
    files = find_files(patterns)
    path = path or _own_predictions(files)
    if report:
        check_output(report, [*files, *filter(None, [path, against])], "report", force)
    if replies.holds_replies(path) or "files" in map(data_set_of, files):
        return _evaluate_replies(files, path, as_json, intervals, against, report)
    if texts.holds_texts(path) or all(map(is_drop, files)):
        if intervals or against or report:
            raise UserError("--intervals, --against and --report go with NQ's figures, not with exact match and F1")
        return _evaluate_texts(files, path, as_json)
    return _evaluate_spans(files, path, as_json, intervals, against, report)


def _own_predictions(files: Sequence[Path]) -> Path:
    """A reviewed sheet holds the model's answers beside the labels."""
    if len(files) > 1 or is_json(files[0]) or not sheets.extracted_rows(files[0]):
        raise UserError("Name the answers to score with --predictions. `reflectnet predict` writes them")
    return files[0]


def _evaluate_spans(
    files: Sequence[Path], path: Path, as_json: bool, intervals: bool, against: Path | None, report: Path | None
) -> str:
    """By NQ's rules."""
    gold = read_gold(files)
    predictions = _read(path, gold)
    other = _read(against, gold) if against else None
    long, short = nq.outcomes(gold, predictions)
    metrics = nq.Metrics(nq.sweep(long), nq.sweep(short))
    result = msgspec.to_builtins(metrics)
    parts = [format_table({"": metrics})]
    if kaggle.is_submission(path):
        result["kaggle"] = nq.kaggle_micro_f1(long + short)
        parts.append(f"Kaggle's micro F1: {result['kaggle'].f1:.5f}")
    if intervals or other:
        resampled = Resampled(gold, predictions)
        result["intervals"] = resampled.estimates()
        parts.append(format_estimates("95 % intervals", {"": result["intervals"]}))
    if other:
        result["difference"] = resampled.estimates(minus=Resampled(gold, other))
        parts.append(format_estimates(harmless(f"minus {against}"), {"": result["difference"]}, signed=True))
    if report:
        from reflectnet.scoring.report.writing import write_report

        systems = {str(path): predictions} | ({str(against): other} if other else {})
        write_report(report, gold, systems, read_examples(files), history.read(path.parent))
    return msgspec.json.encode(result).decode() if as_json else "\n\n".join(parts)


def _evaluate_replies(
    files: Sequence[Path], path: Path, as_json: bool, intervals: bool, against: Path | None, report: Path | None
) -> str:
    """By the rule for labels on files."""
    gold = read_labels(files)
    asked = {
        question.id: Asked(question.text, named_path(file, question.file or ""))
        for file in files
        for _, question in questions.read(file)
    }
    systems = {str(name): _replies(name, asked) for name in filter(None, [path, against])}
    marks = tally.mark(gold, systems[str(path)])
    tallies = {kind: tally.tally(kind_marks) for kind, kind_marks in marks.items()}
    result = msgspec.to_builtins(tallies)
    parts = [format_tallies(tallies)]
    if intervals or against:
        result["intervals"] = tally.intervals(marks)
        parts.append(format_share_estimates("95 % intervals", result["intervals"]))
    if against:
        result["difference"] = tally.differences(marks, tally.mark(gold, systems[str(against)]))
        parts.append(format_share_estimates(harmless(f"minus {against}"), result["difference"], signed=True))
    if report:
        from reflectnet.scoring.report.labelled import write_labelled_report

        write_labelled_report(report, gold, asked, systems)
    return msgspec.json.encode(result).decode() if as_json else "\n\n".join(parts)


def _replies(path: Path, asked: Mapping[str, Asked]) -> list[replies.Reply]:
    from_table = extracted.replies(path, asked)
    if from_table:
        return from_table
    if not texts.holds_texts(path):
        raise UserError(f"{path} holds spans, but labels on files are scored by texts. Predict with --format files")
    given = replies.read(path)
    nq.check_ids(asked, (reply.id for reply in given), str(path))
    return given


def _evaluate_texts(files: Sequence[Path], path: Path, as_json: bool) -> str:
    """By SQuAD's rule or by DROP's."""
    gold = read_text_gold(files)
    left_out = note_left_out(files)
    answers = texts.read(path) if texts.holds_texts(path) else _quoted(files, path)
    nq.check_ids(gold, (name for name, _ in answers if name not in left_out), str(path))
    by_drop = any(map(is_drop, files))
    if by_drop and not all(map(is_drop, files)):
        raise UserError("DROP has a metric of its own. Score its files apart from the others")
    groups = (drop if by_drop else squad).score(gold, dict(answers))
    if not as_json:
        return format_matches(groups)
    counts = {"left_out": {"number": 0, "date": 0} | Counter(left_out.values())} if by_drop else {}
    return msgspec.json.encode(msgspec.to_builtins(groups.pop("all")) | groups | counts).decode()


def _quoted(files: Sequence[Path], path: Path) -> texts.Texts:
    """The short answers of a leaderboard file, such as a run or a member leaves."""
    documents = {example.id: example.document for example in read_examples(files)}
    answers = []
    for name, answer, _, _ in leaderboard.read(path):
        document = documents.get(name)
        if document and not all(0 <= span.start < span.end <= len(document.words) for span in answer.short):
            raise UserError(f"{path}: the answer to {name} is not among the words of its passage")
        answers.append((name, list(map(document.quote, answer.short)) if document else []))
    return answers


def _read(path: Path, gold: Gold) -> list[Prediction]:
    predictions = kaggle.read(path) if kaggle.is_submission(path) else leaderboard.read(path)
    nq.check_ids(gold, (prediction.id for prediction in predictions), str(path))
    return predictions
