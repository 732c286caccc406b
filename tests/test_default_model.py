"""The package's own model. It is also the stored model of format version 1 that every later release must open."""

import json

import pytest
from huggingface_hub import try_to_load_from_cache

from reflectnet.formats import leaderboard
from reflectnet.models.model import DEFAULT_MODEL, MANIFEST
from tests.builders import SAMPLE_DEV

STORED = json.loads((DEFAULT_MODEL / MANIFEST).read_text())
ENCODER = STORED["encoder"]


def test_it_is_small_calibrated_and_tied_to_one_commit_of_its_encoder():
    assert sum(path.stat().st_size for path in DEFAULT_MODEL.iterdir()) <= 10**7
    assert STORED["calibration"]["long"]["fitted"] and STORED["calibration"]["short"]["fitted"]
    assert len(ENCODER["revision"]) == 40
    assert "CC BY-SA" in (DEFAULT_MODEL / "README.md").read_text()


@pytest.mark.skipif(
    not try_to_load_from_cache(ENCODER["name"], "model.safetensors", revision=ENCODER["revision"]),
    reason="its encoder is not downloaded; ./train.sh fetches it",
)
def test_predict_uses_it_when_no_model_is_named(command, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    command("predict", SAMPLE_DEV, "--output", tmp_path / "p.json", "--limit", 1)
    [when] = leaderboard.read(tmp_path / "p.json")
    words = json.loads(SAMPLE_DEV.read_text().splitlines()[0])["document_text"].split(" ")
    assert [words[span.start : span.end] for span in when.answer.short] == [["1926"]]
    assert when.long_score == pytest.approx(0.925, abs=1e-3)  # as when it was stored
