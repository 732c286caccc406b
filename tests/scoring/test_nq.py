import gzip
import json
import random
import subprocess
import sys

import pytest

from tests.builders import SHARED, needs_shared, record, write_lines
from tests.official import assert_equal_figures, official_scores


def random_span(rng, null=0.3):
    if rng.random() < null:
        return dict.fromkeys(["start_byte", "end_byte", "start_token", "end_token"], -1)
    token, byte = rng.choice([(rng.randrange(2), -1), (-1, rng.randrange(2)), (rng.randrange(2), rng.randrange(2))])
    return {"start_token": token, "end_token": token + (token >= 0), "start_byte": byte, "end_byte": byte + (byte >= 0)}


def random_answer(rng):
    yes_no = rng.choice(["NONE", "none", "NONE", "NONE", "YES", "yes", "No"])
    short = [random_span(rng, 0.2 if yes_no.upper() == "NONE" else 1) for _ in range(rng.randrange(3))]
    return {"long_answer": random_span(rng, rng.choice([0.2, 0.8])), "short_answers": short, "yes_no_answer": yes_no}


@pytest.mark.parametrize("seed", range(40))
def test_random_runs_score_as_the_official_scorer_has_it(seed, tmp_path, command):
    rng = random.Random(seed)
    ids = rng.sample(range(-(2**61), 2**61), rng.randrange(1, 60))
    gold = [{"example_id": name, "annotations": [random_answer(rng) for _ in range(5)]} for name in ids]
    predictions = [
        {key: value for key, value in random_answer(rng).items() if rng.random() < 0.9}
        | {"example_id": name, "long_answer_score": rng.randrange(-3, 4), "short_answers_score": rng.gauss()}
        for name in rng.sample(ids, len(ids))
    ]
    gold_path, path = tmp_path / "gold.gz", write_lines(tmp_path / "p.json", [{"predictions": predictions}])
    gold_path.write_bytes(gzip.compress("\n".join(map(json.dumps, gold)).encode()))
    ours = json.loads(command("evaluate", gold_path, "--predictions", path, "--json").out)
    assert_equal_figures(ours, official_scores(gold_path, path))


@needs_shared
@pytest.mark.parametrize("name", ["a-7830", "b-200", "c-200", "d-200", "e-40", "f-10"])
def test_public_runs_score_as_the_official_scorer_has_it(name, command):
    folder = SHARED / "nq-scoring"
    arguments = folder / f"gold-{name[2:]}.jsonl.gz", "--predictions", folder / f"predictions/{name}.json", "--json"
    official = json.loads((folder / f"official-scores/{name}.json").read_text())
    assert_equal_figures(json.loads(command("evaluate", *arguments).out), official)


@pytest.fixture
def gold(tmp_path):
    text = "<P> a b </P> <P> c d </P>"
    items = [record(text, [(1, 2)], name=1), record(text, [(5, 6)], name=2), record(text, name=3)]
    return write_lines(tmp_path / "gold.jsonl", items)


def blank_predictions(path, ids):
    entries = [{"example_id": name, "long_answer_score": 0, "short_answers_score": 0} for name in ids]
    return write_lines(path, [{"predictions": entries}])


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        ([1, 2], "no prediction for the id 3"),
        ([1, 2, 3, 4], "the id 4 is not in the gold data"),
        ([1, 2, 3, 2], "more than one prediction for the id 2"),
    ],
)
def test_a_missing_unknown_or_repeated_id_is_named(gold, tmp_path, command, ids, message):
    path = blank_predictions(tmp_path / "p.json", ids)
    assert command("evaluate", gold, "--predictions", path, fails=True).error == f"{path}: {message}"


def test_kaggle_counts_a_wrong_answer_once_and_a_single_annotation_is_enough(gold, tmp_path, command):
    rows = [
        "example_id,PredictionString",
        "1_long,0:4",
        "1_short,1:2",
        "2_long,0:4",
        "2_short,",
        "3_long,0:4",
        "3_short,",
    ]
    (path := tmp_path / "submission.csv").write_text("\n".join(rows))
    result = json.loads(command("evaluate", gold, "--predictions", path, "--json").out)
    assert result["kaggle"] == pytest.approx({"f1": 4 / 7, "precision": 2 / 4, "recall": 2 / 3})  # TP 2, FP 2, FN 1
    assert (result["long"]["recall"], result["short"]["precision"]) == (0.5, 1.0)


def test_evaluate_imports_nothing_heavy(gold, tmp_path):
    arguments = "evaluate", gold, "--predictions", blank_predictions(tmp_path / "p.json", [1, 2, 3])
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "reflectnet", *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "R@P=90" in run.stdout
    assert "msgspec" in imported
    assert not imported & {"torch", "transformers", "sklearn", "scipy", "pyarrow", "matplotlib"}
