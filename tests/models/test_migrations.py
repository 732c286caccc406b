"""format-1/ is a tiny run, written by the release of that format. Never make it again."""

import json
import shutil
from pathlib import Path

import pytest
from safetensors.torch import load_file

from reflectnet import Reader, UserError, parse
from reflectnet.datasets import leaderboard
from reflectnet.datasets.example import Example
from reflectnet.models.model import Model
from reflectnet.models.pretrained import Source, cached_folder
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring.calibration import READING
from reflectnet.training.run_folder import stored_config
from tests.builders import CPU, ROOT, SAMPLE_DEV, predict, read_lines, write_lines


@pytest.fixture
def run(tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "run")


def edit(path, change):
    stored = json.loads(path.read_text())
    change(stored)
    path.write_text(json.dumps(stored))


def assert_stored_predictions(command, run, model):
    """On the pages without a table. Format 1 read a table as one passage, with no header before each cell."""
    items = [item for item in read_lines(SAMPLE_DEV) if "<Table>" not in item["document_text"]]
    command("predict", write_lines(Path("dev.jsonl"), items), "--model", model, "--output", "p.json")
    ids, now = {str(item["example_id"]) for item in items}, leaderboard.read(Path("p.json"))
    stored = [each for each in leaderboard.read(run / "predictions.json") if each.id in ids]
    assert len(now) == 18 and [each[:2] for each in now] == [each[:2] for each in stored]
    assert [score for p in now for score in p[2:]] == pytest.approx([s for p in stored for s in p[2:]], abs=1e-4)


def test_its_model_gives_the_stored_predictions_also_when_saved_again(command, run):
    Model.from_pretrained(run / "model").save(Path("saved"))
    for model in (run / "model", "saved"):
        assert_stored_predictions(command, run, model)


@pytest.mark.slow
def test_a_stored_run_with_adapters_on_a_real_encoder_gives_its_predictions(command, run):
    if not (stored := ROOT.parent / "shared/stored/format-1").is_dir():
        pytest.skip("the run in ../shared/stored is absent")
    if not cached_folder(Source(**json.loads((stored / "model/reflectnet.json").read_text())["encoder"])):
        pytest.skip("its encoder is not downloaded")
    assert_stored_predictions(command, stored, stored / "model")


def test_every_stored_weight_is_loaded(run):
    for name, stage in Model.from_pretrained(run / "model").stages.items():
        loaded = [weight for key, weight in stage.tuned().items() if not key.startswith("whole_head.")]
        stored = load_file(run / f"model/{name}.safetensors").values()
        assert sorted(each.detach().numpy().tobytes() for each in loaded) == sorted(
            each.numpy().tobytes() for each in stored
        )


def test_its_long_answer_in_a_table_is_still_the_whole_table(run):
    table = parse("| Line | Fare |\n|---|---|\n| red | 3 |\n| blue | 4 |", "markdown")
    [found] = predict(Predictor(Model.from_pretrained(run / "model"), CPU), [Example("1", "what", table)])
    assert found.answer.long == table.passages[-1].whole


def test_a_model_that_had_a_second_opinion_opens_but_no_longer_claims_calibrated_short_answers(run):
    def fitted():
        calibrations = Model.from_pretrained(run / "model").calibrations.values()
        return {(each.long.fitted, each.short.fitted, each.given.fitted) for each in calibrations}

    def fit_all(stored):
        for calibration in (stored["calibration"], *stored["faster"].values()):
            calibration["short"]["fitted"] = True

    edit(run / "model/reflectnet.json", fit_all)
    assert fitted() == {(True, True, True)}
    edit(run / "model/reflectnet.json", lambda stored: stored["reflection"].update(second_opinion=0.15))
    assert fitted() == {(True, False, False)}


def test_its_settings_are_those_that_it_was_trained_with(run):
    config = stored_config(run)
    assert (config.mrc.hard_negatives, config.mrc.keep_best, config.reflection.keep_best) == (0, 0, 0)
    assert (config.ranker, config.checker.name, config.reflection.candidates) == (None, None, 1)


@pytest.mark.slow
def test_it_can_be_ablated_and_calibrated(command, run):
    assert "head-features-alone" in command("ablate", run, "--only", "head-features-alone").out
    before = Model.from_pretrained(run / "model").calibrations
    command("calibrate", SAMPLE_DEV, "--model", run / "model", "--speed", "fast", "--precision", "0.05")
    after = Model.from_pretrained(run / "model").calibrations
    assert after["fast"].reading == READING and after["fast"].long.guarantee
    assert after | {"fast": before["fast"]} == before


def test_a_guarantee_keeps_its_threshold_and_is_refused_where_it_was_not_measured(run):
    promise = {"precision": 0.9, "delta": 0.1, "threshold": 0.7}
    edit(run / "model/reflectnet.json", lambda stored: stored["faster"]["balanced"]["long"].update(guarantee=promise))
    assert Model.from_pretrained(run / "model").calibration("balanced").long.guaranteed_threshold == pytest.approx(0.7)
    with pytest.raises(UserError, match="reflectnet calibrate"):
        Reader.from_pretrained(run / "model").ask("when", "In 1932.", guaranteed=True)


def test_a_model_stored_without_a_speed_reads_everything(run):
    edit(run / "model/reflectnet.json", lambda stored: (stored.pop("speed"), stored.pop("faster")))
    model = Model.from_pretrained(run / "model")
    assert model.speed == "exhaustive"
    assert model.calibration("exhaustive").long.fitted and not model.calibration("fast").long.fitted


def test_a_model_of_format_5_stays_out_of_int8_and_has_no_screen(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    manifest = json.loads((folder / "reflectnet.json").read_text())
    del manifest["prefers_int8"], manifest["table_headers"]
    (folder / "reflectnet.json").write_text(json.dumps(manifest | {"format_version": 5, "settings": {}}))
    predictor = Predictor.load(folder, CPU)
    assert not predictor.runner.runtime.is_int8
    assert predictor.model.tokenizer.table_headers
    answer = Reader(predictor).ask("when was it opened", "It was opened in 1932.", always_answer=True)
    assert answer.passage == "It was opened in 1932."
