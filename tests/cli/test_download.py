import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reflectnet import Reader
from reflectnet.cli.download import REPOSITORY, REVISION
from reflectnet.datasets import read_examples
from reflectnet.datasets.records import find_files
from reflectnet.documents.annotation import Annotation, Span
from reflectnet.models import model


def parquet(name):
    span = {"start_token": 0, "end_token": 3, "start_byte": 0, "end_byte": 11}
    row = {
        "id": name,
        "question": {"text": "is it"},
        "document": {
            "url": "u",
            "tokens": {"token": ["<P>", "yes", "</P>"], "start_byte": [0, 3, 7], "end_byte": [3, 6, 11]},
        },
        "long_answer_candidates": {key: [value] for key, value in span.items()} | {"top_level": [True]},
        "annotations": {"long_answer": [span], "short_answers": [{key: [] for key in span}], "yes_no_answer": [1]},
    }
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist([row]), sink)
    return sink.getvalue().to_pybytes()


class Hub(BaseHTTPRequestHandler):
    """The part of the Hub's interface that a download uses."""

    def do_GET(self):
        path, files = urlsplit(self.path).path, self.server.files
        if REVISION not in path:
            return self.reply(404, b"")
        if path.startswith(f"/api/datasets/{REPOSITORY}/tree/"):
            listing = [
                {"type": "file", "path": n, "size": len(c), "oid": hashlib.sha1(c).hexdigest()}
                for n, c in files.items()
            ]
            return self.reply(200, json.dumps(listing).encode())
        if path.startswith(f"/api/datasets/{REPOSITORY}"):
            siblings = [{"rfilename": name} for name in files]
            return self.reply(200, json.dumps({"id": REPOSITORY, "sha": REVISION, "siblings": siblings}).encode())
        name = path.partition(f"/resolve/{REVISION}/")[2]
        if name not in files or name in self.server.refused:
            return self.reply(403, b"")
        if self.command == "GET":
            self.server.fetched.append(name)
        return self.reply(200, files[name])

    do_HEAD = do_GET

    def reply(self, status, content):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", hashlib.sha1(content).hexdigest())
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        names = [
            "default/validation-00000-of-00002",
            "default/validation-00001-of-00002",
            "default/train-00000-of-00001",
        ]
        server.files = {
            f"{name}.parquet": parquet(str(n)) for n, name in enumerate([*names, "dev/validation-00000-of-00001"])
        }
        server.refused, server.fetched = set(), []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def download(hub, folder, split):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
    environment |= {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(folder / "home"),
        "NO_PROXY": "127.0.0.1",
    }
    arguments = [sys.executable, "-m", "reflectnet", "download", "nq", "--split", split]
    return subprocess.run(arguments, env=environment, cwd=folder, capture_output=True, text=True, timeout=120)


def test_a_broken_download_leaves_no_split_and_the_same_command_fetches_only_the_rest(hub, tmp_path):
    hub.refused = {"default/validation-00001-of-00002.parquet"}
    failed = download(hub, tmp_path, "dev")
    assert failed.returncode == 1
    assert "403" in failed.stderr and "run the command again" in failed.stderr and "Traceback" not in failed.stderr
    assert not (tmp_path / "data/nq/dev").exists()

    hub.refused = set()
    assert download(hub, tmp_path, "dev").stdout == "data/nq/dev\n"
    assert sorted(hub.fetched) == [f"default/validation-0000{n}-of-00002.parquet" for n in (0, 1)]  # and never train
    items = list(read_examples(find_files(str(tmp_path / "data/nq"))))
    assert [item.id for item in items] == ["0", "1"]
    assert items[0].annotations == (Annotation(Span(0, 3, 0, 11), yes_no="YES"),)


def test_a_split_with_a_file_missing_is_not_taken_for_whole(hub, tmp_path):
    del hub.files["default/validation-00001-of-00002.parquet"]
    assert "only 1 files" in download(hub, tmp_path, "dev").stderr
    assert download(hub, tmp_path, "train").returncode == 0
    assert [path.name for path in find_files(str(tmp_path / "data/nq"))] == ["train-00000-of-00001.parquet"]


def test_the_model_is_fetched_by_loading_every_network_that_it_has(command, tiny_model, monkeypatch):
    warmed = []
    monkeypatch.setattr(model, "DEFAULT_MODEL", tiny_model)
    monkeypatch.setattr(Reader, "warm_up", lambda reader: warmed.append(reader))
    assert "works offline" in command("download", "model").out and len(warmed) == 1


def test_only_nq_takes_a_split_and_it_needs_one(command):
    assert "--split dev" in command("download", "nq", fails=True).error
    assert "are for nq" in command("download", "model", "--split", "dev", fails=True).error
