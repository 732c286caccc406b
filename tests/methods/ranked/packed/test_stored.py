"""Model and run folders from before a folder named its method."""

import json
import shutil

import msgspec
import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import gelu

from reflectnet import Index, Reader
from reflectnet.config import Config
from reflectnet.methods.ranked.packed.features import CheckerFeatures, RankerFeatures, RivalFeatures
from reflectnet.methods.ranked.packed.settings import Settings
from reflectnet.models.features import HeadFeatures
from reflectnet.models.model import Model, store_calibrations
from reflectnet.training.run_folder import stored_config
from tests.builders import SHARED
from tests.methods.ranked.packed.builders import choosing_model

STORED = SHARED.parent / "stored/format-4"
TEXT = "The ferry stopped in winter.\n\nThe bridge was opened in 1932."
FORMAT_4 = [*HeadFeatures._fields, *RivalFeatures._fields, *RankerFeatures._fields, *CheckerFeatures._fields]
FORMAT_3 = FORMAT_4[:53] + FORMAT_4[60:76]
HIDDEN = 32  # the tiny encoder's


def save_as_old(model, folder, version, names, states, without=()):
    """With a random scorer that reads so many states, and these features by their order. Returns its weights."""
    model.save(folder)
    manifest = json.loads((folder / "reflectnet.json").read_text())
    settings = manifest.pop("settings")
    companions = manifest.pop("companions")
    del manifest["method"]
    checker = companions.get("checker") and {"source": companions["checker"], "rank": settings["checker_rank"]}
    manifest |= {"format_version": version, "candidates": settings["candidates"], "checker": checker}
    manifest |= {"ranker": companions.get("ranker"), "reflection": {"hidden_size": 8, "without": list(without)}}
    if checker and version >= 3:
        checker["every_window"] = False
    if version >= 4:
        manifest["exact_spans"] = settings.get("exact_spans", False)
    (folder / "reflectnet.json").write_text(json.dumps(manifest))

    weights = load_file(folder / "reflection.safetensors")
    weights = {name: weight for name, weight in weights.items() if not name.startswith("scorer.")} | {
        "feature_mean": torch.randn(len(names)),
        "feature_scale": 1 + torch.rand(len(names)),
        "scorer.0.weight": torch.randn(8, states * HIDDEN + len(names)) / 10,
        "scorer.0.bias": torch.randn(8),
        "scorer.2.weight": torch.randn(2, 8) / 10,
        "scorer.2.bias": torch.randn(2),
    }
    save_file(weights, folder / "reflection.safetensors")
    return weights


@pytest.mark.skipif(not STORED.is_dir(), reason="the model in ../shared/stored is absent")
@pytest.mark.slow
def test_a_stored_model_and_index_of_format_4_give_their_stored_answers(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "stored")
    reader, index = Reader.from_pretrained(folder / "model", dtype="fp32"), Index(folder / "index")
    questions = json.loads((folder / "expected.json").read_text())["questions"]
    assert len(questions) == 10
    for expected in questions:
        answer = reader.ask(expected["question"], index)
        top = reader.ask(expected["question"], index, top_k=3, always_answer=True)
        assert bool(answer) == expected["given"]
        now = [answer.best_guess or answer, top, *top.runners_up]
        for found, stored in zip(now, [expected, *expected["top_3"]], strict=True):
            assert (found.type, found.text, found.source) == (stored["type"], stored["text"], stored["source"])
            assert [[span.start, span.end] for span in found.spans] == stored["spans"]
            assert found.confidence == pytest.approx(stored["confidence"], abs=1e-5)


@pytest.mark.parametrize(
    ("version", "names", "without", "left_out", "states_read"),
    [
        (3, FORMAT_3, [], (), 2),
        (4, FORMAT_3, [], (), 2),  # calibrating in place renewed the manifest alone
        (4, FORMAT_4, ["encoder"], (), 0),
        (4, FORMAT_4, ["span_states", "ranker"], RankerFeatures._fields, 1),
        (4, FORMAT_4, ["head_features"], HeadFeatures._fields, 2),
    ],
)
def test_an_old_scorer_gives_the_logits_that_it_gave_also_once_it_is_calibrated_in_place(
    encoder, tmp_path, version, names, without, left_out, states_read
):
    old = save_as_old(choosing_model(encoder, without=without), tmp_path / "old", version, names, 2, without)
    states = torch.randn(1, states_read * HIDDEN)
    features = dict(zip(FORMAT_4, torch.randn(len(FORMAT_4)).tolist(), strict=True))
    standardised = (torch.tensor([[features[name] for name in names]]) - old["feature_mean"]) / old["feature_scale"]
    mask = torch.tensor([name not in left_out for name in names])
    inputs = torch.cat([states, torch.zeros(1, (2 - states_read) * HIDDEN), standardised * mask], dim=1)
    logits = gelu(inputs @ old["scorer.0.weight"].T + old["scorer.0.bias"]) @ old["scorer.2.weight"].T
    for _ in range(2):
        model = Model.from_pretrained(tmp_path / "old")
        scorer = model.reflection.scorer
        torch.testing.assert_close(scorer(states, scorer.columns([features])), logits + old["scorer.2.bias"])
        store_calibrations(tmp_path / "old", model.calibrations)


@pytest.mark.parametrize(
    ("companions", "settings"),
    [(0, {"candidates": 3}), (1, {"candidates": 1}), (0, {"candidates": 1, "exact_spans": True}), (2, {})],
)
def test_every_old_combination_answers_and_answers_the_same_when_saved_again(
    encoder, ranker, checker, tmp_path, companions, settings
):
    model = choosing_model(encoder, *(ranker, checker)[:companions], **settings)
    shape = (HeadFeatures._fields, 1) if model.settings["candidates"] == 1 else (FORMAT_4, 2)
    save_as_old(model, tmp_path / "old", 4, *shape)
    Model.from_pretrained(tmp_path / "old").save(tmp_path / "new")
    old, new = (
        Reader.from_pretrained(tmp_path / name).ask("when", TEXT, always_answer=True) for name in ("old", "new")
    )
    assert old and old == new
    loaded = Model.from_pretrained(tmp_path / "new")
    assert (loaded.method, loaded.companions.keys()) == ("ranked", model.companions.keys())
    for name, companion in model.companions.items():
        torch.testing.assert_close(dict(loaded.companions[name].weights), dict(companion.weights))


def test_in_format_2_a_checker_read_every_window_and_spans_stayed_uncut(encoder, ranker, checker, tmp_path):
    save_as_old(choosing_model(encoder, ranker, checker), tmp_path / "old", 2, FORMAT_3, 2)
    assert Settings.of(Model.from_pretrained(tmp_path / "old")) == Settings(4, False, 2, checks_every_window=True)


def test_the_settings_of_a_run_that_tuned_its_checker_still_open(tmp_path):
    checker = {"name": "t5", "rank": 4, "every_window": False, "epochs": 1, "learning_rate": 1e-3, "keep_best": 0}
    (tmp_path / "config.yaml").write_bytes(msgspec.yaml.encode(msgspec.to_builtins(Config()) | {"checker": checker}))
    stored = stored_config(tmp_path).checker
    assert (stored.name, stored.every_window) == ("t5", False)
