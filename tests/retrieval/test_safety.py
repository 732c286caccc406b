"""An index gives nothing away, loses nothing in silence, and is mended when it is damaged."""

import json
import os
import random
import shutil
import stat

import pytest

from reflectnet import UserError
from reflectnet.retrieval import engine, erasing, index_folder, indexing
from reflectnet.retrieval.embedding import update_meaning
from reflectnet.retrieval.index import Index
from reflectnet.retrieval.index_folder import UnreadableIndex
from reflectnet.retrieval.indexing import Changes
from tests.retrieval.meaning import WordEmbedder, summaries, write_folder

SECRET = "qzjxkvwpgb"


@pytest.fixture
def docs(tmp_path):
    return write_folder(tmp_path / "docs", 2)


@pytest.fixture
def folder(docs, tmp_path):
    update(docs)
    update_meaning(tmp_path / "index", WordEmbedder())
    return tmp_path / "index"


def update(*paths, **options):
    told = []
    changes = indexing.update(paths, paths[0].with_name("index"), 1, told.append, **options)
    return changes, [line for line in told if "empty.txt" not in line]


def modes(folder):
    return {stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.rglob("*")]}


def content(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_only_the_owner_can_read_an_index_unless_each_update_says_otherwise(docs, folder):
    assert modes(folder) == {0o700, 0o600}
    for readers, expected in [("group", {0o750, 0o640}), ("everyone", {0o755, 0o644})]:
        assert update(docs, readers=readers)[1] == [] and modes(folder) == expected
    _, [notice] = update(docs)
    assert "only by its owner" in notice and modes(folder) == {0o700, 0o600}


def test_an_index_is_closed_before_any_text_is_written(tmp_path):
    (tmp_path / "index").mkdir(0o755)
    with index_folder.updating(tmp_path / "index"):
        assert stat.S_IMODE((tmp_path / "index").stat().st_mode) == 0o700


def test_an_index_that_cannot_be_closed_is_refused(docs, tmp_path, monkeypatch):
    (tmp_path / "index").mkdir()
    (tmp_path / "index").chmod(0o755)
    monkeypatch.setattr(type(tmp_path), "chmod", lambda path, mode: None)
    with pytest.raises(UserError, match="cannot be closed"):
        update(docs)
    assert update(docs, readers="everyone")[0].added == 4


@pytest.mark.parametrize("replacement", [None, b"Nothing to see.", b"\0\1\2"])
@pytest.mark.parametrize("forgets_files", [False, True])
def test_old_text_and_its_vector_leave_the_disk(docs, tmp_path, replacement, forgets_files):
    folder = tmp_path / "index"
    (docs / "keys.txt").write_text(SECRET)
    update(docs)
    update_meaning(folder, WordEmbedder())
    digest = engine.digest(f"keys. {SECRET}").to_bytes(8, "little", signed=True)
    traces = [SECRET.encode(), digest]
    assert all(trace in content(folder) for trace in traces)

    if forgets_files:
        (folder / "tantivy-1/.managed.json").unlink()
    (docs / "keys.txt").unlink()
    if replacement:
        (docs / "keys.txt").write_bytes(replacement)
    update(docs)
    assert not any(trace in content(folder) for trace in traces)
    assert Index(folder).within(["page*"]).has_meaning and update(docs)[0].unchanged >= 4


def test_in_a_large_index_what_an_edit_replaced_is_erased_with_the_next_deleted_file(docs, folder, monkeypatch):
    monkeypatch.setattr(indexing, "REWRITTEN_WORDS", 0)
    (docs / "handbook.txt").write_text("Nothing to see.")
    update(docs)
    assert b"introductory" in content(folder)
    (docs / "empty.txt").unlink()
    update(docs)
    assert b"introductory" not in content(folder)


def test_erasing_that_was_interrupted_is_done_by_the_next_update(docs, folder, monkeypatch):
    monkeypatch.setattr(indexing, "REWRITTEN_WORDS", 0)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    (docs / "handbook.txt").unlink()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(erasing, "keys_to_rewrite", interrupt)
        update(docs)
    assert b"introductory" in content(folder) and not Index(folder).is_complete
    assert update(docs)[0] == Changes(unchanged=3) and b"introductory" not in content(folder)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_no_deleted_entry_outlasts_an_update_of_many_segments(docs, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(indexing, "COMMIT_SECONDS", 0)
    rng = random.Random(seed)
    for _ in range(3):
        for number in rng.sample(range(12), 8):
            path = docs / f"note{number}.txt"
            path.unlink() if path.exists() and rng.random() < 0.5 else path.write_text(f"word{rng.random()}")
        update(docs)
        assert not any(segment.deleted_count for segment in index_folder.last_segments(tmp_path / "index"))
        assert Index(tmp_path / "index").sources() == sorted(map(str, docs.rglob("*.txt")))


def test_the_last_file_of_a_folder_is_removed_with_a_notice(docs, folder):
    for path in docs.rglob("*.txt"):
        path.unlink()
    changes, [notice] = update(docs)
    assert changes == Changes(removed=4) and "has lost the 4" in notice
    assert len(Index(folder)) == 0 and b"introductory" not in content(folder)
    assert not any(path.stat().st_size for path in folder.glob("vectors-1/*.matrix"))
    assert update(docs) == (Changes(), [])


def test_a_missing_folder_or_another_empty_one_leaves_the_index_as_it_is(docs, folder):
    shutil.rmtree(docs)
    with pytest.raises(UserError, match="No such file"):
        update(docs)
    docs.with_name("other").mkdir()
    with pytest.raises(UserError, match="no document"):
        update(docs.with_name("other"))
    assert len(Index(folder)) == 4 and Index(folder).has_meaning and Index(folder).is_complete


def test_if_nothing_can_be_read_only_deleted_files_go(docs, folder):
    for path in docs.rglob("*.txt"):
        path.write_bytes(b"\0\1\2")
    (docs / "handbook.txt").unlink()
    with pytest.raises(UserError, match="None of the files"):
        update(docs)
    assert len(Index(folder)) == 3 and b"introductory" not in content(folder)


def test_a_drive_that_is_not_mounted_keeps_its_files(docs, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: path == docs / "odd")
        update(docs)
    (docs / "odd/page1.txt").unlink()
    with pytest.raises(UserError, match="odd is no longer mounted"):
        update(docs)
    assert len(Index(tmp_path / "index")) == 4
    (docs / "odd").rmdir()
    assert update(docs)[0].removed == 1


def zero_the_middle(path):
    old = path.read_bytes()
    margin = len(old) * 15 // 100
    with path.open("r+b") as stream:
        stream.seek(margin)
        stream.write(bytes(len(old) - 2 * margin))


def flip_a_bit(path):
    changed = bytearray(path.read_bytes())
    changed[0] ^= 1
    path.write_bytes(changed)


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("*.json", os.unlink),
        ("*.json", flip_a_bit),
        ("*/meta.json", zero_the_middle),
        ("*/*.store", flip_a_bit),
        ("*/*.store", lambda path: os.truncate(path, 5)),
        ("*/*.idx", zero_the_middle),
        ("*/*.term", zero_the_middle),
        ("*/*.fast", zero_the_middle),
        ("*/*.fieldnorm", os.unlink),
    ],
)
def test_a_damaged_index_says_so_and_is_built_again_with_its_vectors(docs, folder, pattern, damage):
    opened = Index(folder)
    expected = summaries(opened)
    damage(next(folder.glob(pattern)))
    for use in (lambda: Index(folder), lambda: opened.find("ninety", None, 1)):
        with pytest.raises(UnreadableIndex, match="Build the index again"):
            use()
    update(docs)
    assert summaries(opened) == expected


@pytest.mark.parametrize("array", ["matrix", "digests", "entries"])
def test_damaged_vectors_are_not_used_and_leave_the_disk(docs, folder, array):
    flip_a_bit(next(folder.glob(f"vectors-1/*.{array}")))
    assert not Index(folder).find("probation", WordEmbedder(), 3).meaning_is_complete
    update(docs)
    assert not list(folder.glob("vectors-1/*"))


def test_an_index_of_format_1_answers_and_is_upgraded_with_its_vectors(docs, tmp_path, monkeypatch):
    folder = tmp_path / "index"
    with monkeypatch.context() as patch:
        patch.setattr(index_folder.analysis, "VERSION", None)
        update(docs)
        update_meaning(folder, WordEmbedder())
    (folder / index_folder.MANIFEST).write_text('{"format": 1, "complete": true}')
    vectors = json.loads((folder / "vectors-1/manifest.json").read_text())
    del vectors["checksums"]
    (folder / "vectors-1/manifest.json").write_text(json.dumps(vectors))
    expected = summaries(Index(folder))
    assert Index(folder).has_meaning and not Index(folder).is_current
    assert update(docs)[0] == Changes(changed=4)
    assert Index(folder).is_current and summaries(Index(folder)) == expected


def test_a_file_that_exhausts_the_memory_is_named_and_left_out(docs, monkeypatch):
    def pack(document, real_pack=indexing.pack):
        if document.source.endswith("handbook.txt"):
            raise MemoryError
        return real_pack(document)

    monkeypatch.setattr(indexing, "pack", pack)
    changes, [notice] = update(docs)
    assert changes == Changes(added=3, left_out=1) and "handbook.txt: there is not enough memory" in notice
