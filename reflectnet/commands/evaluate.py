"""`reflectnet evaluate`: a prediction file against gold annotations."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from reflectnet.formats import kaggle, leaderboard, read_gold
from reflectnet.formats.records import find_files
from reflectnet.scoring import nq
from reflectnet.scoring.table import format_table


def evaluate(gold_patterns: Sequence[str], path: Path, as_json: bool) -> str:
    is_kaggle = kaggle.is_submission(path)
    predictions = kaggle.read(path) if is_kaggle else leaderboard.read(path)
    gold = read_gold(find_files(gold_patterns))
    nq.check_ids(gold, predictions, str(path))
    long, short = nq.outcomes(gold, predictions)
    metrics = nq.Metrics(nq.sweep(long), nq.sweep(short))
    result, lines = msgspec.to_builtins(metrics), [format_table({"": metrics})]
    if is_kaggle:
        result["kaggle"] = micro = nq.kaggle_micro_f1(long + short)
        lines.append(f"Kaggle's micro F1: {micro.f1:.5f}")
    return msgspec.json.encode(result).decode() if as_json else "\n".join(lines)
