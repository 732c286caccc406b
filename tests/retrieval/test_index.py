import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

from reflectnet import UserError, parse
from reflectnet.documents.loading import load
from reflectnet.retrieval import analysis, index_folder, indexing
from reflectnet.retrieval.collection import InMemory
from reflectnet.retrieval.index import Index
from reflectnet.retrieval.indexing import Changes, update
from reflectnet.retrieval.packing import pack, unpack

PAGES = 60
VOCABULARY = [f"word{number}" for number in range(300)]
QUESTIONS = [" ".join(random.Random(seed).sample(VOCABULARY, 4)) for seed in range(8)] + ["Who holds the copyright?"]


def write_pages(folder):
    """More than a small collection. The pages end alike, so that scores tie."""
    folder.mkdir()
    for number in range(PAGES):
        rng = random.Random(number)
        paragraphs = [" ".join(rng.choices(VOCABULARY, k=110)) for _ in range(7)]
        (folder / f"page{number}.txt").write_text("\n\n".join([*paragraphs, "Copyright nobody. " * 38]))
    return folder


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return write_pages(tmp_path_factory.mktemp("large") / "pages")


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    for name in ("bridge", "ferry", "lake"):
        (tmp_path / "docs" / f"{name}.txt").write_text(f"The {name} is old.")
    return tmp_path / "docs"


def contents(document):
    values = [getattr(document, field.name) for field in fields(document)]
    return [np.asarray(v).tolist() if isinstance(v, np.ndarray) else list(v) if type(v) is tuple else v for v in values]


def selections(collection):
    """All that a reader is given, and so all that its answers depend on."""
    chosen = map(collection.select, QUESTIONS)
    return [(list(map(contents, each.documents)), each.sources, each.is_partial) for each in chosen]


def texts(folder):
    return [document.text for document in Index(folder).select("anything").documents]


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ("", "text"),
        ("東京 café" + " " * 70_000 + "end", "text"),
        ("# Plans\n\n| Plan | Price |\n|-|-|\n| Team | $30 |\n\n- one\n- two\n", "markdown"),
        ("<title>T</title><h1 id=a>A</h1><table><tr><th>B<th>C<tr><td>1<td>2</table>", "html"),
    ],
)
def test_a_stored_document_comes_back_with_every_field(content, format):
    document = parse(content, format, "caf\udce9.md")
    assert contents(unpack(pack(document))) == contents(document)


def test_an_index_gives_what_its_folder_gives_in_memory(pages, docs, tmp_path):
    for folder, is_partial in [(pages, True), (docs, False)]:
        update([folder], tmp_path / f"{folder.name}.index")
        found = selections(Index(tmp_path / f"{folder.name}.index"))
        assert found == selections(InMemory(load(folder)))
        assert all(documents and partial == is_partial for documents, _, partial in found)


def test_a_small_index_is_unpacked_once_for_each_update(docs, tmp_path):
    update([docs], tmp_path / "index")
    index = Index(tmp_path / "index")
    assert index.select("When?") is index.select("Where?")
    write_pages(docs / "more")
    update([docs], tmp_path / "index", workers=1)
    assert index.select("bridge")[1:] == ([str(docs / "bridge.txt")], True)


def test_an_update_parses_only_what_was_added_or_changed(docs, tmp_path, monkeypatch):
    assert update([docs, docs / "lake.txt"], tmp_path / "index") == Changes(added=3)
    opened, parsed = Index(tmp_path / "index"), []
    monkeypatch.setattr(indexing, "load", lambda path, warn: parsed.append(path.name) or load(path))
    assert update([docs], tmp_path / "index") == Changes(unchanged=3) and not parsed

    before = (docs / "ferry.txt").stat()
    (docs / "ferry.txt").write_text("The ferry is new.")
    os.utime(docs / "ferry.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    (docs / "lake.txt").rename(docs / "pond.txt")
    assert update([docs], tmp_path / "index") == Changes(added=1, changed=1, removed=1, unchanged=1)
    assert parsed == ["ferry.txt", "pond.txt"] and len(opened) == 3 and opened.is_complete
    assert opened.select("?").sources == [str(docs / name) for name in ("bridge.txt", "ferry.txt", "pond.txt")]
    assert texts(tmp_path / "index") == ["The bridge is old.", "The ferry is new.", "The lake is old."]


def test_changed_and_removed_text_is_no_longer_found(tmp_path):
    pages = write_pages(tmp_path / "pages")
    for name in ("walrus", "narwhal", "dugong"):
        (pages / f"{len(name)}{name[0]}.txt").write_text(name)
    update([pages], tmp_path / "index")
    (pages / "6w.txt").write_text("manatee")
    (pages / "7n.txt").unlink()
    (pages / "6d.txt").touch()
    update([pages], tmp_path / "index")
    found = Index(tmp_path / "index").select
    assert found("walrus narwhal").sources == []
    assert sorted(found("manatee dugong").sources) == [str(pages / "6d.txt"), str(pages / "6w.txt")]


def test_new_parsers_or_a_new_analyser_parse_every_file_again(docs, tmp_path, monkeypatch):
    update([docs], tmp_path / "index")
    monkeypatch.setattr(indexing, "parsers_version", lambda: 1)
    assert update([docs], tmp_path / "index") == Changes(changed=3)
    monkeypatch.setattr(analysis, "VERSION", "another stemmer")
    index = Index(tmp_path / "index")
    assert not index.is_current and len(index) == 3
    assert update([docs], tmp_path / "index") == Changes(changed=3)
    assert index.is_current and len(index) == 3


def test_an_index_of_a_newer_format_is_refused(docs, tmp_path, monkeypatch):
    monkeypatch.setattr(index_folder, "FORMAT", index_folder.FORMAT + 1)
    update([docs], tmp_path / "index")
    monkeypatch.undo()
    for use in (Index, lambda folder: update([docs], folder)):
        with pytest.raises(UserError, match="Upgrade"):
            use(tmp_path / "index")


def test_a_change_to_a_parser_in_a_subfolder_is_a_new_version(tmp_path, monkeypatch):
    (tmp_path / "pdf").mkdir()
    monkeypatch.setattr(indexing.documents, "__file__", str(tmp_path / "__init__.py"))
    before = indexing.parsers_version()
    (tmp_path / "pdf/flow.py").write_text("GAP = 2")
    assert indexing.parsers_version() != before


def test_installing_ocr_is_a_new_version_of_the_parsers(monkeypatch):
    before = indexing.parsers_version()
    was_installed = indexing.ocr.is_installed()
    monkeypatch.setattr(indexing.ocr, "is_installed", lambda: not was_installed)
    assert indexing.parsers_version() != before


def test_a_file_that_cannot_be_read_is_named_and_its_old_text_dropped(docs, tmp_path):
    update([docs], tmp_path / "index")
    (docs / "ferry.txt").write_bytes(b"\0\1\2")
    notes = []
    assert update([docs], tmp_path / "index", warn=notes.append) == Changes(unchanged=2, left_out=1)
    assert len(notes) == 1 and notes[0].startswith(f"Left out {docs / 'ferry.txt'}")
    assert texts(tmp_path / "index") == ["The bridge is old.", "The lake is old."]


def test_a_folder_that_is_not_an_index_is_left_alone(docs, tmp_path):
    (tmp_path / "hidden").mkdir()
    (tmp_path / "hidden" / ".env").write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    for output in (docs, docs / "lake.txt", tmp_path / "hidden"):
        with pytest.raises(UserError, match="is not an index"):
            update([docs], output)
        with pytest.raises(UserError, match="is not an index"):
            Index(output)
    assert sorted(tmp_path.rglob("*")) == before


def test_an_index_may_lie_among_its_documents_and_be_moved(docs, tmp_path):
    (docs / "index").mkdir()
    update([docs], docs / "index")
    assert update([docs], docs / "index") == Changes(unchanged=3)
    assert len(texts((docs / "index").rename(tmp_path / "moved"))) == 3


def test_an_index_that_may_only_be_read_is_asked_and_follows_updates(docs, tmp_path, monkeypatch):
    def update_and_drop_locks():
        update([docs], tmp_path / "index")
        for lock in tmp_path.glob("index/*/*.lock"):
            lock.unlink()

    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    update_and_drop_locks()
    index = Index(tmp_path / "index")
    assert len(index.select("?").documents) == 3
    (docs / "lake.txt").unlink()
    update_and_drop_locks()
    assert len(index.select("?").documents) == 2 and not list(tmp_path.glob("index/*/*.lock"))
    assert len({path.stat().st_mode for path in tmp_path.glob("index/*/[!.]*")}) == 1


def test_only_one_update_runs_at_a_time(docs, tmp_path):
    with index_folder.updating(tmp_path / "index"):
        assert not Index(tmp_path / "index").is_complete and texts(tmp_path / "index") == []
        with pytest.raises(UserError, match="being updated"):
            update([docs], tmp_path / "index")


def test_an_interrupt_within_a_file_commits_none_of_it(pages, tmp_path, monkeypatch):
    add = indexing.engine.add

    def interrupted(writer, key, fragments, **stored):
        add(writer, key, fragments[:2], **stored)
        raise KeyboardInterrupt

    monkeypatch.setattr(indexing.engine, "add", interrupted)
    with pytest.raises(KeyboardInterrupt):
        update([pages], tmp_path / "index", workers=1)
    monkeypatch.undo()
    assert update([pages], tmp_path / "index", workers=1) == Changes(added=PAGES)
    assert selections(Index(tmp_path / "index")) == selections(InMemory(load(pages)))


def test_threads_see_every_file_whole_while_the_index_is_updated(tmp_path, monkeypatch):
    pages = write_pages(tmp_path / "pages")
    monkeypatch.setattr(indexing, "COMMIT_SECONDS", 0)

    def publish(edition):
        (pages / "news.txt").write_text(f"Walrus edition{edition}. " * (edition + 1))
        update([pages], tmp_path / "index", workers=1)

    def ask():
        editions = []
        while len(editions) < 100_000 and 5 not in editions:
            [document] = index.select("walrus").documents
            editions.append(document.text.count("Walrus") - 1)
            assert document.quote(document.passage_at(0)) == document.text.strip()
        return editions

    publish(0)
    index = Index(tmp_path / "index")
    with ThreadPoolExecutor(2) as pool:
        askers = [pool.submit(ask) for _ in range(2)]
        for edition in range(1, 6):
            publish(edition)
    assert all(asker.result() == sorted(asker.result()) and 5 in asker.result() for asker in askers)


# Kills itself just before, or just after, a chosen step: a file written or renamed, a fragment added, or a commit.
KILLED = """
import itertools, json, multiprocessing, os, signal, sys, types
from pathlib import Path
from reflectnet.retrieval import indexing

pages, folder, name, count, workers = json.loads(sys.argv[1])
indexing.WORKER_BYTES = 1
indexing.time = types.SimpleNamespace(monotonic=itertools.count().__next__)  # a second for each file

def watch(frame, event, function):
    global count
    if event in ("c_call", "c_return") and function.__name__ == name and (count := count - 1) < 0:
        print(*(child.pid for child in multiprocessing.active_children()), flush=True)
        os.kill(os.getpid(), signal.SIGKILL)

sys.setprofile(watch)
indexing.update([Path(pages)], Path(folder), workers)
"""
STEPS = [("fsync", 4), ("fsync", 8), ("commit", 24), ("commit", 24), ("wait_merging_threads", 2)]
STEPS += [("add_document", 16 * PAGES)] * 5


@pytest.fixture(scope="module")
def undisturbed(pages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    update([pages], folder, workers=1)
    return selections(Index(folder))


@pytest.mark.parametrize("seed", range(10))
def test_a_build_that_was_killed_opens_and_ends_like_an_undisturbed_one(pages, undisturbed, tmp_path, seed):
    name, steps = STEPS[seed]
    workers, folder = 2 if seed == 9 else 1, tmp_path / "index"
    arguments = json.dumps([str(pages), str(folder), name, random.Random(seed).randrange(steps), workers])
    killed = subprocess.run([sys.executable, "-c", KILLED, arguments], capture_output=True, text=True, timeout=120)
    assert killed.returncode == -9, killed.stderr
    children = list(map(int, killed.stdout.split()))  # they held its output open, so they have ended too
    assert len(children) == (workers if workers > 1 else 0)

    held = 0
    if (folder / index_folder.MANIFEST).exists():
        held = len(index := Index(folder))
        assert not index.is_complete and all(Path(source).exists() for source in index.select(QUESTIONS[0]).sources)
    assert update([pages], folder, workers=1) == Changes(added=PAGES - held, unchanged=held)
    assert selections(Index(folder)) == undisturbed


def test_files_are_listed_fetched_and_singled_out_by_their_exact_paths(docs, tmp_path):
    (docs / "[l]ake.txt").write_text("The pond is new.")
    update([docs], tmp_path / "index")
    index = Index(tmp_path / "index")
    assert index.sources() == sorted(map(str, docs.iterdir()))
    pond = index.only(str(docs / "[l]ake.txt"))
    assert [document.text for document in pond.select("?").documents] == ["The pond is new."]
    assert index.document(str(docs / "lake.txt")).text == "The lake is old."
    for searched, source in [(index, "lake.txt"), (pond, str(docs / "lake.txt"))]:
        with pytest.raises(UserError, match="has no file"):
            searched.document(source)
    (docs / "[l]ake.txt").write_text("The pond is dry.")
    update([docs], tmp_path / "index")
    assert pond.find("pond", None, 1).hits[0].chunk.body == "The pond is dry."
