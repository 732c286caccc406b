import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from reflectnet import UserError
from reflectnet.documents.loading import load
from reflectnet.retrieval import embedding, index_folder, index_store, indexing, vector_folder
from reflectnet.retrieval.collection import InMemory
from reflectnet.retrieval.embedding import update_meaning
from reflectnet.retrieval.index import Index
from tests.retrieval.meaning import DIMENSIONS, FACT, WordEmbedder, paragraphs, summaries, write_folder

CHUNKS = 4 * 9 + 1


@pytest.fixture
def docs(tmp_path):
    return write_folder(tmp_path / "docs", 4)


@pytest.fixture
def folder(docs, tmp_path):
    """An index with words alone."""
    update_words(docs)
    return tmp_path / "index"


def update_words(docs):
    indexing.update([docs], docs.with_name("index"), workers=1, warn=lambda message: None)


def from_folder(docs):
    return summaries(InMemory(load(docs, warn=lambda message: None)))


def vectors_on_disk(folder):
    return sum(path.stat().st_size for path in folder.glob("vectors-*/*.matrix")) / (DIMENSIONS * 2)


def on_disk(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in folder.rglob("*") if path.is_file()}


def test_an_index_answers_by_words_and_gains_meaning_without_its_files(docs, folder):
    index = Index(folder)
    embedder = WordEmbedder()
    findings = index.find("ninety", embedder, 3)
    assert findings.hits[0].chunk.body == FACT and not findings.meaning_is_complete
    assert not index.has_meaning and index.embedder_name is None and not embedder.embedded

    expected = from_folder(docs)
    docs.rename(docs.with_name("gone"))
    assert update_meaning(folder, embedder) == CHUNKS == len(embedder.embedded)
    assert index.has_meaning and index.is_complete and index.embedder_name == embedder.name
    assert summaries(index) == expected


def test_with_nothing_to_do_nothing_is_embedded_or_written(folder):
    update_meaning(folder, WordEmbedder())
    before = on_disk(folder / "vectors-1")
    embedder = WordEmbedder()
    assert update_meaning(folder, embedder) == 0 and not embedder.embedded
    update_words(folder.with_name("docs"))
    assert on_disk(folder / "vectors-1") == before


def test_only_new_text_is_embedded_and_old_text_leaves_the_disk(docs, folder):
    update_meaning(folder, WordEmbedder())
    index = Index(folder)
    page = docs / "even/page0.txt"
    page.write_text(page.read_text().replace(paragraphs(0, 1)[0], paragraphs(99, 1)[0]))
    (docs / "even/page2.txt").unlink()
    (docs / "odd").rename(docs / "moved")
    update_words(docs)
    findings = index.find("probation", WordEmbedder(), 3)
    assert findings.hits[0].meaning_rank == 1 and not findings.meaning_is_complete and not index.has_meaning
    assert index.within(["handbook.txt", "empty.txt"]).has_meaning

    embedder = WordEmbedder()
    update_meaning(folder, embedder)
    assert embedder.embedded == [f"page0. {paragraphs(99, 1)[0]}"]
    assert vectors_on_disk(folder) == CHUNKS - 9 and summaries(index) == from_folder(docs)


def test_without_embedding_a_removed_file_loses_its_vectors_and_a_changed_one_keeps_them(docs, folder):
    update_meaning(folder, WordEmbedder())
    (docs / "even/page2.txt").unlink()
    (docs / "even/page0.txt").touch()
    update_words(docs)
    assert vectors_on_disk(folder) == CHUNKS - 9 and Index(folder).has_meaning
    assert update_meaning(folder, WordEmbedder()) == 0 and summaries(Index(folder)) == from_folder(docs)


def test_an_index_of_empty_files_has_meaning_and_can_gain_text(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/empty.txt").write_text("")
    update_words(tmp_path / "docs")
    assert update_meaning(tmp_path / "index", WordEmbedder()) == 0 and Index(tmp_path / "index").has_meaning
    update_words(write_folder(tmp_path / "docs", 2))
    update_meaning(tmp_path / "index", WordEmbedder())
    assert summaries(Index(tmp_path / "index")) == from_folder(tmp_path / "docs")


def test_another_embedders_vectors_are_not_used_and_are_replaced(folder):
    update_meaning(folder, WordEmbedder())
    other = WordEmbedder("words@2")
    findings = Index(folder).find("probation", other, 3)
    assert not findings.meaning_is_complete and {hit.cosine for hit in findings.hits} == {None}
    assert update_meaning(folder, other) == CHUNKS == vectors_on_disk(folder)
    assert Index(folder).find("probation", other, 3).meaning_is_complete


@pytest.mark.parametrize(
    ("module", "version", "embedded_count"), [(index_store, "CHUNKING", 0), (vector_folder, "VECTOR_FORMAT", CHUNKS)]
)
def test_vectors_of_another_version_are_not_used(folder, monkeypatch, module, version, embedded_count):
    update_meaning(folder, WordEmbedder())
    monkeypatch.setattr(module, version, getattr(module, version) + 1)
    findings = Index(folder).find("probation", WordEmbedder(), 3)
    assert not findings.meaning_is_complete and {hit.cosine for hit in findings.hits} == {None}
    assert update_meaning(folder, WordEmbedder()) == embedded_count and Index(folder).has_meaning


@pytest.mark.parametrize("pattern", ["*.json", "*.matrix", "*.digests", "*.entries"])
def test_damaged_vectors_leave_words_and_are_made_again(docs, folder, pattern):
    update_meaning(folder, WordEmbedder())
    [path] = folder.glob(f"vectors-1/{pattern}")
    path.write_bytes(path.read_bytes()[:9])
    findings = Index(folder).find("ninety", WordEmbedder(), 3)
    assert findings.hits[0].chunk.body == FACT and not findings.meaning_is_complete
    assert update_meaning(folder, WordEmbedder()) == CHUNKS and summaries(Index(folder)) == from_folder(docs)


def test_an_index_that_may_only_be_read_finds_by_meaning_and_writes_nothing(docs, folder, monkeypatch):
    update_meaning(folder, WordEmbedder())
    before = on_disk(folder)
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert summaries(Index(folder)) == from_folder(docs) and on_disk(folder) == before
    assert len({path.stat().st_mode for path in folder.glob("*/[!.]*")}) == 1


def test_meaning_is_not_added_during_another_update(folder):
    with index_folder.locked(folder), pytest.raises(UserError, match="being updated"):
        update_meaning(folder, WordEmbedder())


def test_a_subset_follows_updates(docs, folder):
    subset = Index(folder).within(["odd"])
    (docs / "odd/new.txt").write_text("walrus")
    (docs / "even/new.txt").write_text("narwhal")
    update_words(docs)
    assert len(subset) == 3 and subset.find("walrus narwhal", None, 1).lacking_terms == {"narwhal"}


def test_a_large_index_lacks_the_words_of_a_removed_file(tmp_path):
    docs = write_folder(tmp_path / "docs", 55)
    update_words(docs)
    (docs / "handbook.txt").unlink()
    update_words(docs)
    assert Index(tmp_path / "index").find("ninety word1", None, 1).lacking_terms == {"nineti"}


def test_a_reader_sees_only_whole_vectors_while_they_are_added_and_removed(docs, folder, monkeypatch):
    monkeypatch.setattr(embedding, "COMMIT_SECONDS", 0)
    index = Index(folder)
    embedder = WordEmbedder()

    def publish():
        for edition in range(6):
            (docs / "news.txt").write_text("\n\n".join(paragraphs(50 + edition, 5)))
            update_words(docs)
            update_meaning(folder, WordEmbedder())

    def check():
        hits = [hit for hit in index.find("word1 word2", embedder, 20).hits if hit.cosine is not None]
        expected = [embedder.vector(hit.chunk.text) @ embedder.vector("word1 word2") for hit in hits]
        assert [hit.cosine for hit in hits] == pytest.approx(expected, abs=1e-4)
        return len(hits)

    with ThreadPoolExecutor(1) as pool:
        publisher = pool.submit(publish)
        while not publisher.done():
            check()
        publisher.result()
    assert check() == 20


def test_an_interrupt_within_a_long_file_keeps_the_batches_that_were_done(docs, folder, monkeypatch):
    class Interrupted(WordEmbedder):
        def passages(self, texts):
            if len(self.embedded) >= 128:
                raise KeyboardInterrupt
            return super().passages(texts)

    monkeypatch.setattr(embedding, "COMMIT_SECONDS", 0)
    (docs / "a long one.txt").write_text("\n\n".join(paragraphs(77, 140)))
    update_words(docs)
    with pytest.raises(KeyboardInterrupt):
        update_meaning(folder, Interrupted())
    assert Index(folder).is_complete and not Index(folder).has_meaning
    assert update_meaning(folder, WordEmbedder()) == CHUNKS + 140 - 128
    assert summaries(Index(folder)) == from_folder(docs)


# Kills itself just before, or just after, a chosen call. It prints how many texts it had embedded.
KILLED = """
import json, os, signal, sys
from pathlib import Path
from reflectnet.retrieval import embedding
from tests.retrieval.meaning import WordEmbedder

folder, name, count = json.loads(sys.argv[1])
embedding.COMMIT_SECONDS = 0
embedder = WordEmbedder()

def watch(frame, event, function):
    global count
    if event in ("c_call", "c_return") and function.__name__ == name:
        count -= 1
        if count < 0:
            print(len(embedder.embedded), flush=True)
            os.kill(os.getpid(), signal.SIGKILL)

sys.setprofile(watch)
embedding.update_meaning(Path(folder), embedder)
"""


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("is_removing", [False, True])
def test_embedding_that_was_killed_loses_little_and_ends_like_an_undisturbed_one(
    docs, folder, pytestconfig, monkeypatch, seed, is_removing
):
    rng = random.Random(seed)
    if is_removing:
        update_meaning(folder, WordEmbedder())
        (docs / "even/page0.txt").unlink()
        monkeypatch.setattr(indexing.erasing, "drop_stale_vectors", lambda folder, store: None)  # left to the next step
        update_words(docs)
        step = [("fsync", rng.randrange(8)), ("tobytes", rng.randrange(6)), ("unlink", rng.randrange(8))][seed % 3]
    else:
        step = (["fsync", "tobytes"][seed % 2], rng.randrange(60))
    command = [sys.executable, "-c", KILLED, json.dumps([str(folder), *step])]
    killed = subprocess.run(command, capture_output=True, text=True, timeout=120, cwd=pytestconfig.rootpath)
    assert killed.returncode == -9, killed.stderr

    index = Index(folder)
    assert index.is_complete and FACT in [hit.chunk.body for hit in index.find("ninety", WordEmbedder(), 40).hits]
    assert index.find("word1", WordEmbedder(), 3).meaning_is_complete == index.has_meaning
    embedded_twice = int(killed.stdout) + update_meaning(folder, WordEmbedder()) - (0 if is_removing else CHUNKS)
    assert 0 <= embedded_twice <= (0 if is_removing else 9)
    assert summaries(index) == from_folder(docs)
    assert vectors_on_disk(folder) == CHUNKS - 9 * is_removing and len(list(folder.glob("vectors-1/*"))) == 4
