import subprocess
import sys

import pytest

from reflectnet.cli.index import index as index_command
from reflectnet.models import embedder
from reflectnet.models.sources import Source
from reflectnet.retrieval.index import Index
from tests.retrieval.meaning import write_folder

WITHOUT_TORCH = """
import sys
from reflectnet.cli.app import main
from reflectnet.models import embedder, sources

embedder.DEFAULT_EMBEDDER = sources.Source(sys.argv.pop(1))
sys.modules["torch"] = None
main()
"""


@pytest.fixture
def arguments(tmp_path):
    return ["index", str(write_folder(tmp_path / "docs", 2)), "--output", str(tmp_path / "index")]


def run_without_torch(embedder_name, *arguments):
    command = [sys.executable, "-c", WITHOUT_TORCH, embedder_name, *arguments]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def test_meaning_is_added_to_words_and_torch_is_needed_only_to_embed(
    command, arguments, encoders, tmp_path, monkeypatch
):
    embedder_name = str(encoders("bert"))
    assert run_without_torch(embedder_name, *arguments, "--words-only") == f"{tmp_path / 'index'}: 4 added\n"
    index = Index(tmp_path / "index")
    assert not index.has_meaning

    monkeypatch.setattr(embedder, "DEFAULT_EMBEDDER", Source(embedder_name))
    assert command(*arguments).out == f"{tmp_path / 'index'}: 4 unchanged\n"
    findings = index.find("ninety", embedder.Embedder(embedder.DEFAULT_EMBEDDER), 3)
    assert findings.meaning_is_complete and all(hit.cosine for hit in findings.hits)

    (tmp_path / "docs/handbook.txt").touch()
    (tmp_path / "docs/odd/page1.txt").unlink()
    assert "1 changed, 1 removed" in run_without_torch(embedder_name, *arguments) and index.has_meaning


def test_an_embedder_that_cannot_be_loaded_leaves_an_index_of_words(arguments, tmp_path, monkeypatch, capsys):
    (tmp_path / "no model").mkdir()
    monkeypatch.setattr(embedder, "DEFAULT_EMBEDDER", Source(str(tmp_path / "no model")))
    index_command([tmp_path / "docs"], tmp_path / "index")
    assert "can be asked, but by its words alone. Cannot load" in capsys.readouterr().err
    index = Index(tmp_path / "index")
    assert index.is_complete and len(index) == 4 and not index.has_meaning
