import os
import signal
import socket
import sys

import psutil
import pytest
import uvicorn

from reflectnet.models.model import Companion
from reflectnet.models.pretrained import Source
from tests.builders import ROOT
from tests.serving.running import PATIENCE, serving_command


def test_it_serves_with_the_environments_token_and_leaves_nothing_behind(tiny_model, tmp_path):
    (tmp_path / "anyio.py").write_text("raise SystemExit('imported from the current folder')")
    line = [sys.executable, "-P", "-m", "reflectnet", "serve", "--model", tiny_model, "--max-megabytes", 2]
    environment = os.environ | {"REFLECTNET_TOKEN": "s3cret", "PYTHONPATH": str(ROOT)}
    upload = {"data": {"question": "when", "always_answer": "true"}, "files": {"files": ("a.txt", b"In 1932.")}}
    with serving_command(*line, env=environment, cwd=tmp_path) as (client, process):
        assert client.base_url.host == "127.0.0.1" and client.get("/health").json()["max_bytes"] == 2_000_000
        assert client.post("/ask", **upload).status_code == 401
        assert client.post("/ask", **upload, headers={"Authorization": "Bearer s3cret"}).json()["source"] == "a.txt"
        workers = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=PATIENCE)[1]
    assert workers and not psutil.wait_procs(workers, PATIENCE)[1]


def test_another_address_without_a_token_is_refused_before_listening(command, monkeypatch):
    monkeypatch.delenv("REFLECTNET_TOKEN", raising=False)
    monkeypatch.delattr(socket, "create_server")
    assert "Set REFLECTNET_TOKEN" in command("serve", "--host", "0.0.0.0", fails=True).error


def test_a_port_in_use_is_told_before_the_model_loads(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        error = command("serve", "--port", taken.getsockname()[1], "--model", "absent/", fails=True).error
    assert "in use. Choose another --port" in error


def test_without_the_extra_it_says_what_to_install(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert ".[serve]" in command("serve", fails=True).error


@pytest.mark.parametrize("network", ["embedder", "ranker", "judge"])
def test_every_network_is_loaded_before_the_server_is_ready(command, like_shipped, tmp_path, monkeypatch, network):
    model = like_shipped()
    (empty := tmp_path / "empty").mkdir()
    model.companions[network] = Companion(Source(str(empty)))
    model.save(tmp_path / "model")
    monkeypatch.setattr(uvicorn.Server, "run", lambda *_: pytest.fail("It is serving"))
    assert str(empty) in command("serve", "--port", 0, "--model", tmp_path / "model", fails=True).error
