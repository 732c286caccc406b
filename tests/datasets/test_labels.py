import shutil

import msgspec
import pytest

from reflectnet.datasets import labels, named_files, read_examples, read_file, read_labels, require_labelled
from reflectnet.datasets.example import Label
from reflectnet.documents.annotation import Annotation
from reflectnet.documents.loading import load
from reflectnet.errors import UserError
from tests.builders import write_lines

GUIDE = """The ferry stopped in 1932.

The bridge was opened in 1932, by Ann Lee.

Tom Hale painted it.

| Plan | Seats | Guests |
|---|---|---|
| Solo | 1 | 10 |
| Team | 10 | 10 |
| Firm | 50 | 25 |
"""
FERRY, BRIDGE = GUIDE.split("\n\n")[:2]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/guide.md").write_text(GUIDE)
    (tmp_path / "docs/tunnel.txt").write_text("The tunnel was dug in 1932, and is 2 km long.")
    return tmp_path


def save(folder, *records):
    return write_lines(folder / "labels.jsonl", [{"question": "when", "file": "docs/guide.md"} | r for r in records])


def one(folder, **fields):
    [example] = read_examples([save(folder, fields)])
    return example


def passages(example):
    return [example.document.quote(annotation.long) for annotation in example.annotations]


@pytest.mark.parametrize(
    ("fields", "label"),
    [
        ({"answers": ["1932", "in 1932"]}, Label("span", (("1932",), ("in 1932",)))),
        ({"answer": 1932}, Label("span", (("1932",),))),
        ({"answers": [["Ann", "Tom"]]}, Label("several", (("Ann", "Tom"),))),
        ({"answers": ["Ann", "Tom"], "kind": "several"}, Label("several", (("Ann", "Tom"),))),
        ({"answers": "Ann; Tom", "kind": "Several"}, Label("several", (("Ann", "Tom"),))),
        ({"answers": ["Yes."]}, Label("yes-no", (("yes",),))),
        ({"answers": False}, Label("yes-no", (("no",),))),
        ({"answers": ["No"], "kind": "span"}, Label("span", (("No",),))),
        ({"answers": [], "evidence": FERRY}, Label("passage", (), FERRY)),
        ({"evidence": FERRY, "also_evidence": [BRIDGE]}, Label("passage", (), FERRY, (BRIDGE,))),
        ({"answers": []}, Label("none")),
        ({"answers": [""]}, Label("none")),
        ({}, None),
    ],
)
def test_the_kind_follows_from_the_other_fields(folder, fields, label):
    example = one(folder, **fields)
    assert (example.label, example.data_set, example.is_labelled) == (label, "files", label is not None)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(label), type=Label | None) == label


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"kind": "list"}, "the kind 'list' is none of span, several"),
        ({"kind": "span", "answers": []}, "the kind is span, but the answers and the evidence make it none"),
        ({"answers": [[["Ann"]]]}, "the question 'when': answers is a list of alternatives"),
        ({"file": "guide.md"}, "there is no file .*guide.md. A relative name starts from the labels file's folder"),
        ({"file": "~$draft.docx"}, "there is no file"),
        ({"question": " "}, "the question is empty"),
        ({"file": ""}, "the question 'when' has neither a context nor a file"),
    ],
)
def test_a_bad_label_names_its_line(folder, fields, message):
    with pytest.raises(UserError, match=rf"labels\.jsonl, line 2: {message}"):
        list(read_examples([save(folder, {}, fields)]))


def test_a_file_is_read_as_ask_reads_it_and_once_for_all_its_questions(folder, monkeypatch):
    loaded = []
    monkeypatch.setattr(labels, "load", lambda path, warn: loaded.append(path.name) or load(path))
    names = ["docs/guide.md", "docs/tunnel.txt", "docs\\guide.md", "./docs/tunnel.txt"]
    examples = list(read_examples([save(folder, *({"file": name} for name in names))]))
    assert loaded == ["guide.md", "tunnel.txt"]
    [asked] = load(folder / "docs/guide.md")
    assert (examples[2].document.words, examples[2].document.passages) == (asked.words, asked.passages)


def test_parts_share_out_whole_files_and_agree_on_made_ids(folder):
    path = save(folder, *({"file": name} for name in ["docs/guide.md", "docs/tunnel.txt"] * 2))
    shares = [[(place.line, example.id) for place, example in read_file(path, part, 2)] for part in range(2)]
    assert [[line for line, _ in share] for share in shares] == [[1, 3], [2, 4]]
    assert [name for _, name in sorted(shares[0] + shares[1])] == [example.id for example in read_examples([path])]


def test_a_page_is_named_by_its_content_unless_the_label_names_it(folder):
    page = one(folder).page
    moved = shutil.copytree(folder / "docs", folder / "elsewhere/docs").parent
    (moved / "docs/guide.md").write_bytes(GUIDE.replace("\n", "\r\n").encode())
    assert one(moved).page == page != one(folder, file="docs/tunnel.txt").page
    assert one(folder, page="guide").page == "guide"
    assert {one(folder, page=number).page for number in (3, "pp. 3-4")} == {page}


def test_an_answer_in_several_passages_has_each_and_the_user_is_told_once(folder, capsys):
    example = one(folder, question="when was the bridge opened", answers=["1932"])
    assert (passages(example), example.ambiguous) == ([BRIDGE, FERRY], True)
    assert passages(one(folder, question="when did the ferry stop", answers=["1932"], id="a")) == [FERRY, BRIDGE]
    one(folder, question="when did the ferry stop", answers=["1932"], id="a")
    assert capsys.readouterr().err.count("1 of 1 labels fit several passages, such as a (") == 1


@pytest.mark.parametrize("evidence", ["bridge was opened in 1932 , by Ann", "The bridge was opened", BRIDGE + " So."])
def test_evidence_says_which_occurrence_is_meant(folder, evidence):
    example = one(folder, question="when did the ferry stop", answers=["1932"], evidence=evidence)
    assert (passages(example), example.ambiguous) == ([BRIDGE], False)


def test_in_a_row_the_cell_under_the_column_that_is_asked_for_is_taken(folder):
    for column, cue in (("seats", "Seats"), ("guests", "Guests")):
        example = one(folder, question=f"how many {column} for a team", answers=["10"], evidence="Team 10 10")
        [annotation] = example.annotations
        assert cue in example.document.cues[annotation.short[0].start]
        assert "Solo" not in passages(example)[0]


def test_parts_may_lie_in_rows_of_one_table_or_in_neighbouring_passages(folder):
    rows = one(folder, answers=[["Firm", "Solo"]])
    assert rows.document.answer_texts(rows.annotations[0]) == ["Solo", "Firm"]
    assert [annotation.long for annotation in rows.annotations] == [rows.document.passages[-1].whole]
    assert passages(one(folder, answers=[["Ann Lee", "Tom Hale"]])) == [f"{BRIDGE}\n\nTom Hale painted it."]
    assert one(folder, answers=[["ferry", "Firm"]]).annotations == ()


def test_yes_no_passage_and_none_have_no_short_span(folder):
    assert one(folder, answers=["yes"]).annotations == (Annotation(yes_no="YES"),)
    assert one(folder, answers=[]).annotations == (Annotation(),)
    quote = f"in 1932. {BRIDGE}"
    for example, yes_no in ((one(folder, evidence=quote), "NONE"), (one(folder, evidence=quote, answers="no"), "NO")):
        assert passages(example) == [BRIDGE]
        assert (example.annotations[0].short, example.annotations[0].yes_no) == ((), yes_no)


def test_a_label_that_is_not_found_is_kept_and_counted(folder, capsys):
    [(place, example), _] = read_file(save(folder, {"answers": ["1850"], "id": "x"}, {"answers": ["Ann Lee"]}))
    assert (example.annotations, example.label.answers) == ((), (("1850",),))
    require_labelled(example, place)
    assert "1 of 2 labels were not found in their documents, such as x (" in capsys.readouterr().err


def test_of_a_folder_the_document_is_the_one_with_the_answer(folder):
    example = one(folder, file="docs", question="when was the tunnel dug", answers=["1932"])
    assert [document.source for document in (example.document, *example.others)] == [
        str(folder / "docs/tunnel.txt"),
        str(folder / "docs/guide.md"),
    ]
    assert example.ambiguous
    quoted = one(folder, file="docs", question="when was the tunnel dug", answers=["1932"], evidence=FERRY)
    assert (passages(quoted), quoted.ambiguous) == ([FERRY], False)
    assert named_files(folder / "labels.jsonl") == [folder / "docs/guide.md", folder / "docs/tunnel.txt"]


def test_labels_are_read_without_their_files(tmp_path):
    assert read_labels([save(tmp_path, {"id": 1, "answers": ["x"]})]) == {"1": Label("span", (("x",),))}


def test_a_sheet_of_labels_is_not_among_the_documents_of_its_own_folder(tmp_path):
    (labels := tmp_path / "labels.csv").write_text("question,file,answer\nwhen did it open,.,1932\n")
    with pytest.raises(UserError, match=r"line 2: .* holds no document but the labels"):
        list(read_examples([labels]))
    (notes := tmp_path / "notes.txt").write_text("It opened in 1932.")
    [example] = read_examples([labels])
    assert (example.document.source, example.others) == (str(notes), ())


def test_a_label_without_further_evidence_is_encoded_as_run_folders_digested_it(folder):
    label = one(folder, answers=["1932"], also_evidence=[]).label
    stored = {"kind": "span", "answers": [["1932"]], "evidence": ""}
    assert msgspec.msgpack.encode(label) == msgspec.msgpack.encode(stored)


def test_further_evidence_is_located_after_the_main_quote(folder):
    example = one(folder, answers=["1932"], evidence=BRIDGE, also_evidence=["Nowhere to be found", FERRY])
    assert passages(example) == [BRIDGE, FERRY]
    assert not example.ambiguous
    assert passages(one(folder, answers=["1932"], evidence="Nowhere to be found", also_evidence=FERRY)) == [FERRY]


def test_a_label_lies_where_it_was_marked_while_the_file_still_has_it_there(folder):
    def place(**fields):
        example = one(folder, **fields)
        annotation = example.annotations[0]
        [span] = annotation.short or [annotation.long]
        return example.document.characters[span.start, 0], example.ambiguous

    guests = GUIDE.rindex("10")
    assert place(answers=["10"], starts=[guests]) == (guests, False)
    assert place(answers=["10"], starts=[guests + 1]) == place(answers=["10"], starts=[10**30]) == place(answers=["10"])
    assert place(answers=["no"], evidence="in  1932", starts=[GUIDE.rindex("in 1932")]) == (GUIDE.index(BRIDGE), False)


def test_further_files_are_asked_too_but_do_not_hold_the_answer(folder):
    example = one(folder, question="when was the tunnel dug", answers=["1932"], also_files=["docs", "docs/tunnel.txt"])
    assert example.document.source.endswith("guide.md")
    assert [other.source for other in example.others] == [str(folder / "docs/tunnel.txt")]
