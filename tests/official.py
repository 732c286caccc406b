"""NQ's official scorer, as an oracle."""

import pytest
from natural_questions import eval_utils, nq_eval


def official_scores(gold_path, predictions_path):
    eval_utils.FLAGS.mark_as_parsed()
    with gold_path.open("rb") as stream:
        gold = eval_utils.read_annotation_from_one_split(stream)
    predictions = eval_utils.read_prediction_json(str(predictions_path))
    return nq_eval.get_metrics_with_answer_stats(*nq_eval.score_answers(gold, predictions))


def assert_equal_figures(ours, official):
    for kind in ("long", "short"):
        pairs = [(ours[kind][name], f"best-threshold-{name}") for name in ("f1", "precision", "recall")]
        pairs += [(ours[kind]["threshold"], "best-threshold")]
        pairs += [(ours[kind]["recall_at_precision"][p], f"recall-at-precision>={p}") for p in ("0.9", "0.75", "0.5")]
        for value, name in pairs:
            assert value == pytest.approx(float(official[f"{kind}-{name}"]), abs=1e-9, rel=0), (kind, name)
