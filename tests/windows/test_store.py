import os
from dataclasses import astuple

import pytest

from reflectnet.datasets import read_examples
from reflectnet.errors import UserError
from reflectnet.windows import preparation
from reflectnet.windows.preparation import prepare
from tests.builders import (
    SAMPLE_DEV,
    SAMPLE_TRAIN,
    SHARED,
    needs_shared,
    read_lines,
    tokens_of,
    word_tokenizer,
    write_lines,
)


def content(tokens):
    return [array.tolist() for array in (tokens.question, *astuple(tokens.document))]


def shards(cache):
    return {path: path.stat().st_mtime_ns for path in cache.glob("tokens/*.arrow")}


def test_the_store_holds_the_files_in_order_however_it_was_built(tmp_path, monkeypatch):
    files, tokenizer = [SAMPLE_TRAIN, SAMPLE_DEV], word_tokenizer()
    whole = prepare(files, tokenizer, tmp_path / "whole")
    monkeypatch.setattr(preparation, "_PART_BYTES", 10_000)
    monkeypatch.setattr(preparation, "_WORKER_BYTES", 1)
    parts = prepare(files, tokenizer, tmp_path / "parts", workers=2, processes=3)
    expected = [content(tokens_of(tokenizer, item)) for item in read_examples(files)]
    prepare(files, tokenizer, tmp_path / "parts")  # one worker finds the same shards
    assert len(shards(tmp_path / "parts")) == 6
    assert [content(whole[n]) for n in range(len(whole))] == [content(parts[n]) for n in range(len(parts))] == expected
    assert whole.fingerprint == parts.fingerprint


def test_a_store_is_reused_but_not_for_another_tokenizer_or_limit(tmp_path):
    prepare([SAMPLE_DEV], word_tokenizer(), tmp_path)
    before = shards(tmp_path)
    prepare([SAMPLE_DEV], word_tokenizer(), tmp_path)
    assert shards(tmp_path) == before
    prepare([SAMPLE_DEV], word_tokenizer("wordpiece"), tmp_path)
    assert len(prepare([SAMPLE_DEV, SAMPLE_TRAIN], word_tokenizer(), tmp_path, limit=30)) == 30
    assert len(shards(tmp_path)) == 3


def test_an_edit_that_keeps_the_size_and_the_date_is_noticed(tmp_path):
    (path := tmp_path / "a").write_text(SAMPLE_DEV.read_text())
    first, status = prepare([path], word_tokenizer(), tmp_path), path.stat()
    path.write_text(SAMPLE_DEV.read_text().replace("1926", "1927"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert prepare([path], word_tokenizer(), tmp_path).fingerprint != first.fingerprint


def test_a_failed_preparation_leaves_no_shard(tmp_path):
    items = read_lines(SAMPLE_TRAIN)
    del items[-1]["annotations"]
    with pytest.raises(UserError, match="line 96: the question has no annotations"):
        prepare([write_lines(tmp_path / "a", items)], word_tokenizer(), tmp_path)
    assert [path for path in (tmp_path / "tokens").iterdir() if path.suffix not in (".lock", ".parts")] == []


def test_an_id_repeated_in_another_file_is_named(tmp_path):
    copy = write_lines(tmp_path / "copy", read_lines(SAMPLE_DEV)[3:])
    with pytest.raises(UserError, match="copy, line 1: the id 1703 is repeated"):
        prepare([SAMPLE_DEV, copy], word_tokenizer(), tmp_path)


@needs_shared
def test_every_layout_gives_the_same_store(tmp_path):
    names = ("original-dev.jsonl.gz", "simplified-dev.jsonl.gz", "hub-layout-dev.parquet")
    assert len({prepare([SHARED / "nq-pages" / name], word_tokenizer(), tmp_path).fingerprint for name in names}) == 1


@pytest.mark.parametrize("annotation", [{"yes_no_answer": "maybe"}, {"long_answer": {"end_token": 9120}}, "none"])
def test_training_leaves_out_a_malformed_annotation_and_says_so_also_from_the_cache(tmp_path, capsys, annotation):
    items = read_lines(SAMPLE_DEV)
    items[3]["annotations"] = [annotation]
    path = write_lines(tmp_path / "a.jsonl", items)
    for _ in range(2):
        assert len(prepare([path], word_tokenizer(), tmp_path, may_leave_out=True)) == 23
        assert f"Left out of training: {path}, line 4: " in capsys.readouterr().err
    with pytest.raises(UserError, match="line 4"):
        prepare([path], word_tokenizer(), tmp_path)


def test_a_fault_outside_the_annotations_is_never_passed_over(tmp_path):
    items = read_lines(SAMPLE_DEV)
    del items[3]["document_text"]
    with pytest.raises(UserError, match="line 4"):
        prepare([write_lines(tmp_path / "a.jsonl", items)], word_tokenizer(), tmp_path, may_leave_out=True)
