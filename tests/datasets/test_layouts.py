import codecs
import gzip
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reflectnet.datasets import read_examples, read_file, read_labels
from reflectnet.datasets.example import Label
from reflectnet.documents import limits
from reflectnet.documents.annotation import Annotation, Span
from reflectnet.errors import UserError
from tests.builders import record, write_lines

CONTEXT = "Zoë Hart sold the kiln to Ben, and Zoë Hart built the pier."
QUESTION = {"id": "1", "question": "who built the pier"}
FLAT = QUESTION | {"context": CONTEXT}
ANSWER = {"text": "Zoë Hart", "answer_start": 35}
HUB = FLAT | {"title": None, "answers": {"text": ["Zoë Hart"], "answer_start": [35]}}
PARAGRAPH = {"context": CONTEXT, "qas": [QUESTION | {"answers": [ANSWER]}]}
REGION = {"start": 35, "end": 43, "text": "Zoë Hart", "labels": ["Answer"]}
MRQA = {"qid": "1", "question": QUESTION["question"], "answers": ["Zoë Hart"]}
SECOND = (Annotation(Span(0, 15), (Span(9, 11),)),)
SHEET = f'id,question,context,answer\n1,who built the pier,"{CONTEXT}",Zoë Hart\n'


def task(*annotations):
    return {"id": 1, "data": {"question": QUESTION["question"], "text": CONTEXT}, "annotations": list(annotations)}


def marked(*values, **fields):
    return {"result": [{"value": value} for value in values], **fields}


def read(tmp_path, content, **options):
    text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
    (path := tmp_path / "data").write_bytes(text.encode() if isinstance(text, str) else text)
    return list(read_examples([path], **options))


LAYOUTS = {
    "list": [FLAT | {"answers": [ANSWER]}],
    "list on one line": json.dumps([HUB]),
    "list with an item on each line": f"[{json.dumps(HUB)}\n]",
    "flat data": {"version": "1", "data": [HUB]},
    "paragraphs": [PARAGRAPH],
    "articles": json.dumps({"title": None, "paragraphs": [PARAGRAPH]}),
    "loose types": [FLAT | {"id": 1, "answers": ANSWER | {"answer_start": "35"}, "is_impossible": "false"}],
    "fields of its own": [HUB | {"kind": [1], "evidence": [], "file": {}, "page": 3, "data": {}, "text": 1}],
    "mrqa": '{"header": {"split": "dev"}}\n'
    + json.dumps(PARAGRAPH | {"qas": [MRQA | {"detected_answers": [{"text": "Zoë Hart", "char_spans": [[35, 42]]}]}]}),
    "label studio": [task(marked(REGION | {"start": 0}, was_cancelled=True), marked(REGION))],
    "label studio's short form": [QUESTION | {"text": CONTEXT, "answer": [REGION], "annotator": 1}],
    "csv": SHEET,
    "csv with offsets": f'id,question,context,answer_text,answer_start\n1,who built the pier,"{CONTEXT}",Zoë Hart,35',
    "csv from a data frame": SHEET.replace(
        ",Zoë Hart", ",\"{'text': array(['Zoë Hart'], dtype=object), 'answer_start': array([35], dtype=int32)}\""
    ),
    "csv from a spreadsheet": codecs.BOM_UTF8
    + f'Pier;;\r\n\r\nID; Question ;Context;Answer;\r\n;;;;\r\n1;who built the pier;"{CONTEXT}";Zoë Hart;\r\n'.encode(),
    "tsv in utf-16": f"id\tquestion\tcontext\tanswers\n1\twho built the pier\t{CONTEXT}\t['Zoë Hart']".encode("utf-16"),
    "csv from Excel on Windows": SHEET.encode("cp1252"),
    "empty cells of a data frame": [
        FLAT | {"title": float("nan"), "answers": {"text": ["Zoë Hart"], "answer_start": [None]}}
    ],
    "gzipped csv": gzip.compress(SHEET.encode()),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_question(tmp_path, layout):
    [example] = read(tmp_path, LAYOUTS[layout])
    assert (example.id, example.question, example.document.text) == ("1", QUESTION["question"], CONTEXT)
    assert (example.annotations, example.texts) == (SECOND, (("Zoë Hart",),))


def test_the_hubs_squad_is_read(tmp_path):
    pq.write_table(pa.Table.from_pylist([HUB]), path := tmp_path / "data")
    assert [example.annotations for example in read_examples([path])] == [SECOND]


@pytest.mark.parametrize("answer", [{"answer_start": 33}, {"answer_start": 38}, {"text": " Zoë  hart"}])
def test_an_offset_that_is_a_little_off_means_the_nearest_occurrence(tmp_path, answer):
    assert read(tmp_path, [FLAT | {"answers": [ANSWER | answer]}])[0].annotations == SECOND


def test_an_answer_that_the_context_lacks_is_still_scored(tmp_path, capsys):
    [example] = read(tmp_path, [FLAT | {"answers": [ANSWER | {"text": "Max"}]}])
    assert (example.annotations, example.texts) == ((), (("Max",),))
    assert "1 of 1 labels were not found" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ([FLAT | {"answers": [{"text": "", "answer_start": -1}]}], []),
        ([FLAT | {"answers": [{"text": "", "answer_start": -1, "answer_category": "YES"}]}], ["yes"]),
        ([QUESTION | {"passage": CONTEXT, "answer": False}], ["no"]),
        ([task(marked())], []),
        ([task(marked({"choices": ["No"]}))], ["no"]),
        ([task(marked({"text": ["Ben"]}))], ["Ben"]),
        ([task(marked(REGION, {"start": 26, "text": "Ben"}))], ["Ben", "Zoë Hart"]),
        (SHEET.removesuffix("Zoë Hart\n"), []),
    ],
)
def test_no_answer_yes_no_and_parts_as_tools_write_them(tmp_path, content, texts):
    [example] = read(tmp_path, content)
    assert [example.document.answer_texts(annotation) for annotation in example.annotations] == [texts]


def test_a_missing_id_is_made_from_the_question_whatever_its_place(tmp_path):
    items = [{"question": question, "context": CONTEXT} for question in ("who", "what", "who")]
    who, what, again = (example.id for example in read(tmp_path, items))
    assert len({who, what, again}) == 3
    assert [example.id for example in read(tmp_path, items[1:])] == [what, who]


@pytest.mark.parametrize(
    "item",
    [
        FLAT | {"answers": [{"answer_start": "soon"}]},
        task({"result": 1}),
        record("<P> A pier . </P>", [(2, 90)]),
    ],
)
def test_without_labels_no_fault_in_one_stops_the_reading(tmp_path, item):
    with pytest.raises(UserError):
        read(tmp_path, [item])
    assert [example.is_labelled for example in read(tmp_path, [item], labels=False)] == [False]


def test_a_sheet_may_have_alternatives_parts_and_a_cell_of_several_lines(tmp_path):
    (path := tmp_path / "labels.csv").write_text(
        "id,question,file,answer 1,answer 2,evidence\n"
        'a,when,a.md,"1,932",2.50,"It said ""so""\nhere"\n'
        'b,who,a.md,"[[""Ann"", ""Tom""]]"\n'
        "c,what,a.md,[sic]\n"
    )
    assert read_labels([path]) == {
        "a": Label("span", (("1,932",), ("2.50",)), 'It said "so"\nhere'),
        "b": Label("several", (("Ann", "Tom"),)),
        "c": Label("span", (("[sic]",),)),
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([FLAT, {"prompt": "who"}], "line 7: the record has no question. The layouts that are read: .*MRQA"),
        (
            json.dumps([FLAT, {"question": "who"}]),
            "line 1, item 2: the question 'who' has neither a context nor a file",
        ),
        ([FLAT | {"context": [["Pier", ["It is old."]]]}], "line 2: .*context.* The layouts that are read"),
        ({"data": [{"paragraphs": "none"}]}, "line 3: paragraphs is not a list of objects"),
        ("prompt,reply\nwho,Ann", "line 1: neither JSON, nor CSV with such columns, nor Parquet. The layouts"),
        (f"{json.dumps(FLAT)}\r{json.dumps(FLAT)}", "line 1: lines end in a carriage return alone"),
        (b"\x89PNG\x00\xff", "line 1: neither JSON"),
        (SHEET + "2,who,Ann, Tom and Ben,Ann", "line 3: the row has more cells than the header"),
        (SHEET + '2,who,"Ann,Ann\n3,who,Tom,Tom\n', "line 3: unexpected end of data"),
    ],
)
def test_anything_else_is_refused_with_its_place(tmp_path, content, message):
    with pytest.raises(UserError, match=f"data, {message}"):
        read(tmp_path, content)


def test_every_question_is_in_one_part_and_a_line_is_never_split(tmp_path):
    items = [{"context": f"Text {n % 4}.", "qas": [{"question": "a"}, {"question": "b"}]} for n in range(9)]
    path = write_lines(tmp_path / "data", items)
    shared = [pair for part in range(3) for pair in read_file(path, part, 3)]
    ordered = sorted(shared, key=lambda pair: pair[0].line)
    assert [example.id for _, example in ordered] == [example.id for example in read_examples([path])]


@pytest.mark.slow
def test_damaged_files_of_any_layout_are_read_or_refused_but_never_crash(tmp_path):
    rng, refused = random.Random(0), 0
    sources = [item if isinstance(item, str | bytes) else json.dumps(item) for item in LAYOUTS.values()]
    for _ in range(1500):
        source = rng.choice(sources)
        content = bytearray(source.encode() if isinstance(source, str) else source)
        at = rng.randrange(len(content))
        content[at : at + rng.randrange(4)] = rng.choice([b"", b"-", b"9" * 25, b'"', b"\xff", b"\0", b",", b"\n"])
        try:
            assert read(tmp_path, bytes(content))
        except UserError as error:
            refused += 1
            assert str(error).startswith(str(tmp_path))
    assert 300 < refused < 1400


@pytest.mark.slow
def test_a_field_of_any_type_is_read_or_refused(tmp_path):
    rng, refused = random.Random(0), 0
    values = [None, True, -3, 2.5, "", " ", "x", [], [None], [[]], {}, [{}], {"text": [1]}, [[{"text": "x"}]], 10**30]

    def spoil(value):
        if isinstance(value, dict) and value and rng.random() < 0.9:
            return value | {(name := rng.choice(list(value))): spoil(value[name])}
        return [spoil(each) for each in value] if isinstance(value, list) and rng.random() < 0.9 else rng.choice(values)

    sources = [item for item in LAYOUTS.values() if not isinstance(item, str | bytes)]
    for _ in range(1500):
        try:
            assert read(tmp_path, json.dumps(spoil(rng.choice(sources))))
        except UserError:
            refused += 1
    assert 300 < refused < 1400


def test_nan_within_a_text_stays(tmp_path):
    [example] = read(tmp_path, FLAT | {"context": (text := 'It says "[NaN]" or NaN, \\'), "title": float("nan")})
    assert example.document.text == text


def test_a_page_of_too_many_words_is_refused_with_its_place(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORDS", 3)
    for content in (FLAT, record("<P> a b </P>")):
        with pytest.raises(UserError, match="data, line 1: it is over the limit of 3 words"):
            read(tmp_path, content)
