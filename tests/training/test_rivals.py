import re

import pytest

from reflectnet.datasets import leaderboard
from reflectnet.models.model import Model
from reflectnet.models.reflection import unpack_window
from reflectnet.reading.labelling import Truth, judge
from reflectnet.reading.predictor import Predictor
from reflectnet.training.rivals import find_pairs
from reflectnet.windows.preparation import prepare
from tests.builders import CPU, SAMPLE_TRAIN, read_lines, tiny_settings, untrained_model

pytestmark = pytest.mark.slow


def test_a_pair_is_a_right_and_a_wrong_answer_that_differ_only_in_their_marks(encoder, tmp_path):
    model = untrained_model(encoder, length=160)
    store = prepare([SAMPLE_TRAIN], model.tokenizer, tmp_path)
    pairs = find_pairs(Predictor(model, CPU).runner, store, tmp_path, 40, "Finding rivals")
    assert {pair.right.answer.type.name for pair in pairs} == {"SINGLE_SPAN", "LONG_ONLY"}
    for question in range(len(store)):
        if pair := pairs[question]:
            truth = Truth(store.annotations(question))
            assert judge(truth, pair.right).given and not judge(truth, pair.wrong).given
            assert pair.right.features == pair.wrong.features and pair.right.answer.type == pair.wrong.answer.type
            same = unpack_window(pair.right.window) == unpack_window(pair.wrong.window)
            assert same.all(axis=1).tolist() == [True, True, False]


def test_rivals_teach_the_encoder_to_read_the_marks_and_ablate_shows_it(command, encoder, tmp_path):
    run = tmp_path / "run"
    changes = {"data__dev": SAMPLE_TRAIN, "data__limit": 30, "data__holdout": 0, "runtime__dev_questions": 0}
    changes |= {"reflection__rivals": True, "reflection__epochs": 25, "reflection__learning_rate": 3e-3}
    command("train", *tiny_settings(encoder, run, reflection__head_learning_rate=1e-2, **changes))
    history = read_lines(run / "reflection-history.jsonl")
    assert history[-1]["rival_loss"] < history[0]["rival_loss"] / 2
    assert history[0]["loss"] == pytest.approx(sum(history[0][f"{name}_loss"] for name in ("long", "short", "rival")))

    *_, risks, swaps = command("ablate", run, "--only", "without-rivals").out.split("\n\n")
    preferred = {name: float(share) for name, share in re.findall(r"(?m)^(\S+) +([\d.]+) \[", swaps)}
    assert preferred.keys() == {"heuristic", "without-rivals", "full"}
    assert preferred["full"] >= 90 > preferred["without-rivals"]
    assert re.search(r"long  without-rivals( +[-+]?[\d.]+ \[.*?\]){4}", risks)


def test_after_a_warm_start_the_encoder_begins_level_with_the_features_alone(command, encoder, tmp_path):
    run = tmp_path / "run"
    changes = {f"reflection__{name}": True for name in ("rivals", "span_states", "warm_start")}
    changes |= {"reflection__learning_rate": 0, "reflection__head_learning_rate": 0, "data__holdout": 0}
    command("train", *tiny_settings(encoder, run, **changes))
    assert Model.from_pretrained(run / "model").reflection.shape.span_states
    command("ablate", run, "--only", "head-features-alone")
    full, alone = (
        [prediction.long_score for prediction in leaderboard.read(folder / "predictions.json")]
        for folder in (run, run / "ablations/head-features-alone")
    )
    assert full == pytest.approx(alone, abs=1e-5)
