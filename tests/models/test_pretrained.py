"""A checkpoint that would answer nonsense is refused."""

import hashlib
import json
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import torch
from huggingface_hub import constants
from huggingface_hub.utils import httpx
from safetensors.torch import load_file, save_file
from transformers import (
    AutoModelForMaskedLM,
    AutoModelForQuestionAnswering,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
)

from reflectnet.errors import UserError
from reflectnet.models.companion import load_companion
from reflectnet.models.model import Model, source_of
from reflectnet.models.pretrained import Source, cached_folder, load_pretrained
from tests.builders import ARCHITECTURES, save_encoder, untrained_model

COMMIT = "a" * 40


def load(folder):
    return load_pretrained(Source(str(folder)))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_checkpoint_without_tokenizer_files_is_refused(tmp_path, architecture):
    for path in save_encoder(tmp_path, architecture).glob("tokenizer*"):
        path.unlink()
    with pytest.raises(UserError, match="tokenizer"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("companion", "builder"), [("ranker", AutoModelForSequenceClassification), ("checker", AutoModelForSeq2SeqLM)]
)
def test_a_companion_without_tokenizer_files_is_refused(tmp_path, request, companion, builder):
    folder = shutil.copytree(request.getfixturevalue(companion), tmp_path / "a", ignore=shutil.ignore_patterns("tok*"))
    with pytest.raises(UserError, match="has no tokenizer files"):
        load_companion(Source(str(folder)), builder)


def test_a_companion_loads_in_fp32_unless_another_dtype_is_asked_for(checker, tmp_path):
    *_, halved = load_companion(Source(str(checker)), AutoModelForSeq2SeqLM, torch.bfloat16)
    assert {weight.dtype for weight in halved.parameters()} == {torch.bfloat16}
    halved.save_pretrained(shutil.copytree(checker, tmp_path / "halved"))
    *_, default = load_companion(Source(str(tmp_path / "halved")), AutoModelForSeq2SeqLM)
    assert {weight.dtype for weight in default.parameters()} == {torch.float32}


def test_the_tokenizer_of_a_larger_model_is_refused(tmp_path, encoders):
    for path in encoders("roberta").glob("tokenizer*"):
        shutil.copy(path, tmp_path / path.name)
    for name in ("config.json", "model.safetensors"):
        shutil.copy(encoders("bert") / name, tmp_path / name)
    with pytest.raises(UserError, match=r"has a tokenizer of \d+ sub-words, but weights for \d+"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda weights: {f"module.{name}": each for name, each in weights.items()}, "others such as module."),
        (lambda weights: {name: each for name, each in weights.items() if ".layer.1." not in name}, "layer.1."),
        (lambda weights: {name: each for name, each in weights.items() if "qa_outputs" not in name}, "qa_outputs"),
        (lambda weights: weights | {"qa_outputs.weight": weights["qa_outputs.weight"][:1]}, "qa_outputs.weight"),
    ],
)
def test_weights_that_do_not_match_are_refused(tmp_path, change, named):
    path = save_encoder(tmp_path, "bert", AutoModelForQuestionAnswering) / "model.safetensors"
    save_file({name: each.clone() for name, each in change(load_file(path)).items()}, path, {"format": "pt"})
    with pytest.raises(UserError, match=f"of the weights that its config.json describes.*{named}"):
        load(tmp_path)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_pretraining_head_and_no_pooler_are_no_fault_and_no_kernels_are_sought(tmp_path, architecture):
    pretrained = load(save_encoder(tmp_path, architecture, AutoModelForMaskedLM))
    assert not pretrained.has_span_head and not pretrained.network.use_kernels


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path, folder = urlsplit(self.path).path, self.server.folder
        names, headers = [file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()], {}
        revision, _, name = path.partition("/resolve/")[2].partition("/")
        self.server.revisions.append(revision)
        if name in self.server.dropped:
            return
        if path.startswith("/api/"):
            listing = [{"type": "file", "path": each, "size": 1, "oid": "0"} for each in names]
            about = {"id": "me/tiny", "sha": COMMIT, "siblings": [{"rfilename": each} for each in names]}
            status, content = 200, json.dumps(listing if "/tree/" in path else about).encode()
        elif name in self.server.refused:
            status, content = 403, b""
        elif name in names:
            status, content = 200, (folder / name).read_bytes()
        else:
            status, content, headers = 404, b"", {"X-Error-Code": "EntryNotFound"}
        self.send_response(status)
        headers |= {"Content-Length": len(content), "ETag": hashlib.sha1(content).hexdigest(), "X-Repo-Commit": COMMIT}
        for key, value in headers.items():
            self.send_header(key, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(encoders, tmp_path, monkeypatch):
    """Serves me/tiny. Whatever address a request has, it comes here."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.refused, server.dropped = encoders("bert"), set(), set()
        server.revisions = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def redirect(request):
            request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=server.server_port)

        with httpx.Client(event_hooks={"request": [redirect]}, trust_env=False) as client:
            monkeypatch.setattr("huggingface_hub.utils._http._GLOBAL_CLIENT", client)
            monkeypatch.setattr("huggingface_hub.utils._http._GLOBAL_CLIENT_FACTORY", lambda: client)
            monkeypatch.setattr("huggingface_hub.utils._http.time.sleep", lambda _: None)
            monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
            monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
            monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
            yield server
        server.shutdown()


@pytest.mark.parametrize(("fault", "cause"), [("refused", "403 Forbidden"), ("dropped", "disconnected")])
def test_a_failed_download_names_its_cause_and_can_be_tried_again(hub, fault, cause):
    getattr(hub, fault).add("model.safetensors")
    with pytest.raises(UserError, match=f"Cannot load the encoder 'me/tiny': .*{cause}.*run the command again"):
        load("me/tiny")
    getattr(hub, fault).clear()
    assert load("me/tiny").source == Source("me/tiny", COMMIT)


def test_a_cache_without_the_tokenizers_settings_is_filled_or_refused(hub):
    load("me/tiny")
    settings = Path(cached_folder(Source("me/tiny")), "tokenizer_config.json")
    settings.resolve().unlink()
    settings.unlink()
    hub.refused.add(settings.name)
    with pytest.raises(UserError, match="403"):
        load("me/tiny")
    hub.refused.clear()
    load("me/tiny")
    assert settings.exists()


def test_a_companion_whose_tokenizer_fails_to_download_names_the_cause_and_can_be_tried_again(hub, ranker):
    hub.folder = ranker
    hub.refused |= {"tokenizer.json", "tokenizer_config.json"}
    with pytest.raises(UserError, match=r"Cannot load 'me/tiny': .*403"):
        load_companion(Source("me/tiny"), AutoModelForSequenceClassification)
    hub.refused.clear()
    _, tokenizer, _ = load_companion(Source("me/tiny"), AutoModelForSequenceClassification)
    assert tokenizer.encode("the bridge").tokens == ["[CLS]", "the", "bridge", "[SEP]"]


@pytest.mark.parametrize("is_companion", [False, True])
def test_a_first_download_shows_its_progress_and_loading_shows_none(hub, ranker, capsys, monkeypatch, is_companion):
    def output_of_loading():
        capsys.readouterr()
        if is_companion:
            load_companion(Source("me/tiny"), AutoModelForSequenceClassification)
        else:
            load("me/tiny")
        return capsys.readouterr()

    hub.folder = ranker
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    first = output_of_loading()
    assert "model.safetensors: 100%" in first.err and "Loading weights" not in first.err and not first.out
    assert output_of_loading() == ("", "")


def test_an_encoder_is_fetched_at_the_revision_that_its_name_gives(hub):
    assert load_pretrained(source_of("me/tiny@v2")).source == Source("me/tiny", COMMIT)
    assert "v2" in hub.revisions and "main" not in hub.revisions


def test_a_model_folder_loads_by_its_name_on_the_hub_and_then_with_no_network(hub, encoder, tmp_path):
    model, hub.folder = untrained_model(encoder), tmp_path / "model"
    model.save(hub.folder)
    hub.refused.add("reflection.safetensors")
    with pytest.raises(UserError, match=r"Cannot load the model 'me/tiny': .*403"):
        Model.named("me/tiny@v2")
    hub.refused.clear()
    torch.testing.assert_close(Model.named("me/tiny@v2").reflection.tuned(), model.reflection.tuned())
    hub.revisions.clear()
    assert Model.named("me/tiny@v2").mrc_fingerprint() == model.mrc_fingerprint() and hub.revisions == []


def test_a_plain_checkpoint_on_the_hub_is_no_model_folder_and_is_asked_about_only_once(hub, tmp_path):
    hub.folder = save_encoder(tmp_path / "plain", "bert", AutoModelForQuestionAnswering)
    assert Model.named("me/tiny").method == "plain"
    hub.revisions.clear()
    assert Model.named("me/tiny").method == "plain" and hub.revisions == []
