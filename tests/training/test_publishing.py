"""What a run leaves for those who would rebuild it or build on it."""

import json
import shutil

import torch
from huggingface_hub import ModelCard

from reflectnet.models.pretrained import Source
from reflectnet.training import environment
from tests.builders import ROOT, tiny_settings


def test_a_run_records_its_libraries_and_devices(finished_run, encoder):
    stored = json.loads((finished_run / "environment.json").read_text())
    [only] = stored["environments"]
    release = torch.__version__.partition("+")[0]  # PyPI's builds leave their suffix out of their metadata
    assert only["libraries"]["torch"] in (torch.__version__, release) and only["devices"].startswith("1 x cpu")
    assert stored["encoder"]["name"] == str(encoder)


def test_a_run_that_is_continued_elsewhere_keeps_its_encoder_and_lists_both_environments(tmp_path):
    path = tmp_path / "environment.json"
    for name, devices in (("first", "8 x A100"), ("run/mrc", "8 x A100"), ("run/mrc", "1 x H100")):
        environment.record(path, Source(name), devices)
    record = environment.read(path)
    assert record.encoder.name == "first" and [each.devices for each in record.environments] == ["8 x A100", "1 x H100"]


def test_a_models_card_has_its_settings_and_results_but_no_folder_of_the_users(finished_run, encoder):
    card = ModelCard.load(finished_run / "model/README.md")
    f1 = json.loads((finished_run / "metrics.json").read_text())["reflection"]["short"]["f1"]
    assert card.data.pipeline_tag == "question-answering"
    assert "mrc.epochs: 60" in card.text and "sample-train.jsonl" in card.text and f"{100 * f1:.1f}" in card.text
    assert not any(str(folder) in card.content for folder in (ROOT, encoder.parent, finished_run))


def test_mining_says_how_often_it_was_right(command, encoder, tmp_path, monkeypatch):
    notes = []
    monkeypatch.setattr("reflectnet.system.progress.note", notes.append)
    monkeypatch.setattr("reflectnet.training.run.write_report", lambda *_: None)
    command("train", *tiny_settings(encoder, tmp_path / "run", data__limit=40))
    trained, held_out = (note for note in notes if note.startswith("Mining"))
    assert "trained on" in trained and "held out" in held_out and "long answers" in trained
    assert sum(int(note.split(" questions")[0].split()[-1]) for note in (trained, held_out)) == 40


def test_seeds_are_summarised_and_other_differences_are_refused(command, finished_run, tmp_path):
    def copy(seed, f1, epochs=60):
        run = tmp_path / f"{seed}-{epochs}"
        shutil.copytree(finished_run, run, ignore=shutil.ignore_patterns("model", "mrc"))
        config = (run / "config.yaml").read_text().replace("seed: 0", f"seed: {seed}")
        (run / "config.yaml").write_text(config.replace("epochs: 60", f"epochs: {epochs}"))
        metrics = json.loads((run / "metrics.json").read_text())
        metrics["reflection"]["short"]["f1"] = f1
        (run / "metrics.json").write_text(json.dumps(metrics))
        return run

    runs = [copy(0, 0.5), copy(1, 0.6), copy(2, 0.7)]
    assert command("summarise", *runs).out.splitlines()[-1].split()[:5] == ["short", "reflection", "60.0", "±", "10.0"]
    assert "has mrc.epochs=3" in command("summarise", *runs, copy(3, 0.5, epochs=3), fails=True).error
    assert "both have seed=0" in command("summarise", *runs, finished_run, fails=True).error
    assert "two runs or more" in command("summarise", runs[0], fails=True).error
