import os

from reflectnet.documents import remembering
from reflectnet.documents.loading import load
from reflectnet.documents.remembering import RememberingParser


def test_a_file_is_parsed_again_only_if_its_content_has_changed(tmp_path):
    parser = RememberingParser()
    notes = tmp_path / "notes.txt"
    notes.write_text("It costs 10.")
    [first] = load(tmp_path, parse_file=parser)
    assert load(notes, parse_file=parser)[0] is first

    before = notes.stat()
    notes.write_text("It costs 20.")
    os.utime(notes, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load(tmp_path, parse_file=parser)[0].text == "It costs 20."


def test_a_copy_keeps_its_own_name_and_format():
    parser = RememberingParser()
    documents = [parser(b"<p>Hi", *how) for how in [("text", "a"), ("text", "b"), ("html", "a")]]
    assert [(document.source, document.text) for document in documents] == [("a", "<p>Hi"), ("b", "<p>Hi"), ("a", "Hi")]


def test_the_least_recently_used_are_forgotten(monkeypatch):
    monkeypatch.setattr(remembering, "_MAX_CHARACTERS", 8)
    parser = RememberingParser()
    first, second, _, _ = (parser(text, "text", "a") for text in (b"1111", b"2222", b"1111", b"3333"))
    assert parser(b"1111", "text", "a") is first
    assert parser(b"2222", "text", "a") is not second
