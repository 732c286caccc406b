import pytest

from reflectnet.documents.loading import load
from reflectnet.retrieval import engine, scope
from reflectnet.retrieval.collection import InMemory
from reflectnet.retrieval.index import Index
from reflectnet.retrieval.indexing import update

TYPED_AND_WRITTEN = [
    ("wifi", "Wi-Fi"),
    ("Wi-Fi", "WiFi"),
    ("wifi", "Wi\u2011Fi-enabled"),
    ("emails", "e-mail"),
    ("KT450", "KT-450"),
    ("kt-450", "KT450"),
    ("kt450", "KT 450"),
    ("kt 450", "KT450"),
    ("vx210b", "VX-210-B"),
    ("450120", "450-120"),
    ("Does IT help?", "Call IT."),
    ("what does the it team do", "HEAD OF IT"),
    ("who runs it", "IT is run by Ada."),
    ("what does who recommend", "The WHO recommends less."),
    ("the can wiring", "It has a CAN bus."),
]


@pytest.mark.parametrize(("typed", "written"), TYPED_AND_WRITTEN)
def test_a_word_is_found_however_it_is_typed(typed, written):
    lowered, found = engine.scores(typed, ["Who runs it? It can. We recommend it.", written])
    assert found > lowered


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("is it allowed", "Ask IT for a laptop."),
        ("who signs", "The WHO recommends less."),
        ("Is it OR not?", "THE GOODS ARE SOLD AS IS OR NOT AT ALL"),
        ("1012", "10-12 days"),
    ],
)
def test_ordinary_stop_words_and_ranges_match_nothing(typed, written):
    assert engine.scores(typed, [written]).tolist() == [0]


@pytest.mark.parametrize("small", [0, scope.SMALL])
def test_a_folder_and_its_index_match_alike_and_lack_no_spelling(tmp_path, monkeypatch, small):
    monkeypatch.setattr(scope, "SMALL", small)
    (tmp_path / "docs").mkdir()
    for number, name in enumerate(["sales", "Wi-Fi", "KT450", "IT"]):
        (tmp_path / f"docs/{number}.txt").write_text(f"The {name} desk is upstairs.")
    update([tmp_path / "docs"], tmp_path / "index")
    for collection in (InMemory(load(tmp_path / "docs")), Index(tmp_path / "index")):
        for typed, name in [("wifi", "Wi-Fi"), ("kt-450", "KT450"), ("it", "IT")]:
            findings = collection.find(f"where is the {typed} desk", None, 1)
            assert name in findings.hits[0].chunk.body and not findings.lacking_terms
        assert collection.find("the kt-451 desk", None, 1).lacks("kt-451")
