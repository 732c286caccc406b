from pathlib import Path

import pytest

from reflectnet import UserError
from reflectnet.documents.folders import files_in, is_passed_over, matching
from reflectnet.documents.loading import load


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name)


def read(*paths):
    told = []
    return [document.text for document in load(map(Path, paths), warn=told.append)], told


@pytest.mark.parametrize(
    "unwanted",
    [
        ["$RECYCLE.BIN/S-1-5/a.txt"],
        ["$Recycle.Bin/a.txt"],
        ["#recycle/a.txt"],
        ["tools/pyvenv.cfg", "tools/lib/a.txt"],
        ["tools/conda-meta/history", "tools/a.txt"],
    ],
)
def test_bins_and_environments_are_passed_over_with_a_notice_unless_they_are_named(unwanted):
    write("docs/venv/guide.txt", *(f"docs/{name}" for name in unwanted))
    folder = Path("docs", Path(unwanted[0]).parts[0])
    texts, [notice] = read("docs")
    assert texts == ["docs/venv/guide.txt"] and notice.startswith(f"Passed over {folder},")
    assert matching("docs/**/*", [].append) == [Path("docs/venv"), Path("docs/venv/guide.txt")]
    assert read(folder)[0] == [f"docs/{unwanted[-1]}"]


def test_a_name_alone_can_tell_that_it_is_passed_over():
    names = [".env", "~$a.docx", "node_modules", "$RECYCLE.BIN", "Recycling", "a.txt"]
    assert [name for name in names if not is_passed_over(name)] == ["Recycling", "a.txt"]


@pytest.mark.parametrize(
    "target", ["../outside/b.txt", "../outside", "..", ".env", "id_rsa", ".git/a.txt", "#recycle/a.txt", "hop.txt"]
)
def test_a_link_leads_neither_out_of_the_folder_nor_to_what_is_not_read(target):
    write("docs/a.txt", "outside/b.txt", "docs/.env", "docs/id_rsa", "docs/.git/a.txt", "docs/#recycle/a.txt")
    Path("docs/hop.txt").symlink_to("../outside/b.txt")
    Path("docs/notes.txt").symlink_to(target)
    texts, told = read("docs")
    assert texts == ["docs/a.txt"] and sum("docs/notes.txt, for linking out of docs" in line for line in told) == 1
    assert matching("d*/**/*.txt", told.append) == [Path("docs/a.txt")]


def test_a_link_to_what_is_read_anyway_needs_no_notice_and_a_named_link_is_followed():
    write("docs/deep/a.txt", "other/b.txt")
    for name, target in {"a.txt": "deep/a.txt", "here": ".", "more": "../other"}.items():
        Path("docs", name).symlink_to(target)
    told = []
    assert files_in(Path("docs"), told.append, [Path("docs"), Path("other")]) == [Path("docs/deep/a.txt")] and not told
    assert read("docs/more") == (["other/b.txt"], [])


def test_broken_links_are_named():
    write("docs/README")
    Path("docs/gone").symlink_to("x")
    Path("docs/loop").symlink_to("loop")
    texts, told = read("docs")
    assert texts == ["docs/README"]
    assert [line.partition(":")[0] for line in told] == ["Left out docs/gone", "Left out docs/loop"]
    with pytest.raises(UserError, match="loop: Too many levels"):
        read("docs/loop")


def test_files_of_other_formats_are_counted_in_one_notice():
    write("docs/a.txt", "docs/~$lock.docx", "docs/old.xls", "docs/Makefile", *(f"docs/src/{n}.PY" for n in range(3)))
    _, [notice] = read("docs")
    assert notice.startswith("Left out 5 files in docs whose format is not read (3 .py, 1 with no ending, 1 .xls)")
    assert "Save docs/old.xls as" in notice
    told = []
    files_in(Path("docs"), told.append, itemised=True)
    assert told[0].startswith("Left out docs/old.xls: ") and told[1].startswith("Left out 4 files")
