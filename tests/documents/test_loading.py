import gzip
import os
from pathlib import Path
from typing import get_args
from unittest.mock import Mock

import pytest

from reflectnet import UserError, parse
from reflectnet.documents import formats, loading
from reflectnet.documents.loading import load
from tests.documents.pdfs import make_pdf

TEXT = "Zoë paid €2."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", TEXT.encode()),
        ("a.txt", TEXT.encode("utf-8-sig")),
        ("a.txt", TEXT.encode("cp1252")),
        ("a.MD", TEXT.encode("utf-16")),
        ("a.html", f"<p>{TEXT}".encode()),
        ("a.html", f"<p>{TEXT}".encode("cp1252")),
        ("a.htm", f'<meta charset="iso-8859-15"><p>{TEXT}'.encode("iso-8859-15")),
        ("saved", f'<?xml version="1.0"?>\n<!-- saved -->\n<html><p>{TEXT}'.encode("utf-16")),
    ],
)
def test_a_file_as_people_save_it_has_the_same_text(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    assert [(page.text, page.source) for page in load(path)] == [(TEXT, str(path))]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"GIF89a\x01\0\x01\0\0\0", "a binary file"),
        (gzip.compress(b"text", mtime=0), "a binary file"),
    ],
)
def test_a_file_that_is_no_text_is_named(tmp_path, content, message):
    (path := tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(UserError, match=rf"a\.txt: {message}"):
        load(path)


def test_a_stray_nul_does_not_make_a_file_binary():
    assert parse(b"The quay\0 closes at dusk.").text == "The quay\0 closes at dusk."


def test_a_string_is_always_text(tmp_path):
    (path := tmp_path / "a.txt").write_text("inside")
    texts = [str(path), "<html><p>a", "\0" + "long " * 2000 + "a.txt"]
    with pytest.warns(UserWarning, match="To read that file, give Path"):
        assert [page.text for page in load(texts)] == texts
    with pytest.raises(TypeError, match="not bytes"):
        load(b"text")


def test_a_folder_gives_each_document_once_and_says_what_it_left_out(tmp_path):
    files = {"b.md": b"b", "a/c.pdf": make_pdf([["c"]]), "scan.pdf": make_pdf([[]]), "memo.docx": b"PK\0"}
    for name, content in (files | {".git/d.txt": b"d", "logo.png": b"\0", "run.py": b"e"}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    with pytest.warns(UserWarning) as warned:
        assert [page.text for page in load([tmp_path, tmp_path / "b.md"])] == ["c", "b"]
    assert [str(each.message).split(": ")[0] for each in warned] == [
        *(f"Left out {tmp_path / name}" for name in ("memo.docx", "scan.pdf")),
        f"Left out 2 files in {tmp_path} whose format is not read (1 .png, 1 .py)",
    ]


def test_a_missing_file_or_a_folder_without_documents_is_an_error(tmp_path):
    with pytest.raises(UserError, match="absent: No such file"):
        load(tmp_path / "absent")
    with pytest.raises(UserError, match=r"holds no text, Markdown, .* file"):
        load(tmp_path)


def test_documents_past_the_limits_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "MAX_TEXT_BYTES", 10**6)
    monkeypatch.setattr(loading, "MAX_CHARACTERS", 10)
    (path := tmp_path / "a.txt").write_bytes(b"a" * (10**6 + 1))
    with pytest.raises(UserError, match=r"a\.txt: over the limit of 1 MB"):
        load(path)
    with pytest.raises(UserError, match="over the limit of 10 characters"):
        load(["six...", "six..."])


@pytest.mark.parametrize(("name", "opening", "limit"), [("a.txt", b"a", 50), ("a.pdf", b"", 500), ("a", b"%PDF-", 500)])
def test_a_file_past_the_limit_is_refused_from_its_size(tmp_path, name, opening, limit):
    (path := tmp_path / name).write_bytes(opening)
    os.truncate(path, limit * 10**6 + 1)
    with path.open("rb") as file:
        stream = Mock(wraps=file)
        with pytest.raises(UserError, match=f"{name}: over the limit of {limit} MB"):
            loading.read_stream(stream, formats.of_name(name), name)
    stream.read.assert_called_once_with(formats.OPENING_BYTES)


def test_every_format_has_a_parser():
    assert list(formats.PARSERS) == list(get_args(formats.Format))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("£5", "cp1252"),
        ("½ cup at 20°C ± 3", "cp1252"),
        ("Паром ходит с 1907 года.", "cp1251"),  # noqa: RUF001
        ('Write <meta charset="koi8-r">, Zoë.', "utf-8"),
    ],
)
def test_text_that_declares_no_encoding_is_read_right(text, encoding):
    assert parse(text.encode(encoding), "text").text == text


def test_a_stray_byte_costs_one_character_and_the_user_is_told():
    assert parse(TEXT.encode() + b"<img alt='\xfc'>", "html").notices == ()
    with pytest.warns(UserWarning, match="a.txt: 1 of its characters could not be decoded"):
        assert load(parse(TEXT.encode() + b"\xfc", source="a.txt"))[0].text == f"{TEXT}\ufffd"


def test_a_sources_ending_tells_the_format_of_what_is_in_memory():
    assert parse(b"*a*", source="notes.md").words == ["a"]
    assert parse(b"a,b\n1,2", source="fleet.csv").text == parse("a\tb\n1\t2", "tsv").text == "a | b\n1 | 2"
    assert parse("taken from it", source="scan.pdf").text == "taken from it"
    with pytest.raises(UserError, match="'doc' is none of text, markdown"):
        parse("a", "doc")


def test_a_file_without_text_is_told_of_once(tmp_path):
    (path := tmp_path / "a.md").write_text("<!-- later -->")
    told = []
    load([*load(path, warn=told.append), ""], warn=told.append)
    assert told == [f"{path}: it has no text that can be read"]


def test_a_name_that_starts_with_a_tilde_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("~$draft.txt").write_text("a")
    assert load(Path("~$draft.txt"))[0].text == "a"
    with pytest.raises(UserError, match="No such file"):
        load(Path("~$absent.txt"))


@pytest.mark.slow
def test_a_folder_deeper_than_pythons_stack_is_read(tmp_path):
    folders = [tmp_path]
    for _ in range(1100):
        folders.append(folders[-1] / "d")
        folders[-1].mkdir()
    (folders[-1] / "a.txt").write_text("deep")
    try:
        assert load(tmp_path)[0].text == "deep"
    finally:  # pytest could not remove it
        (folders[-1] / "a.txt").unlink()
        for folder in reversed(folders[1:]):
            folder.rmdir()
