import random
from dataclasses import replace

import pytest

from reflectnet import parse
from reflectnet.documents.annotation import Span
from reflectnet.retrieval.collection import SMALL, Collection, InMemory
from reflectnet.retrieval.fragments import fragments, narrowed

FILLER = "The lake froze in the winter, and the ferry stopped."
FACT = "The Rotterdam bridge opened in 1932."
QUESTION = "When did Rotterdam's bridges open?"


@pytest.fixture(scope="module")
def filler():
    documents = [parse(f"Page {number}.\n\n" + f"{FILLER}\n\n" * 100) for number in range(45)]
    assert sum(len(document.words) for document in documents) > SMALL
    return documents


def readable(selection):
    return " ".join(word for document in selection.documents for word in document.words if word)


def test_a_small_collection_is_given_whole_and_once():
    documents = [parse(FILLER), parse(FACT, source="bridge.txt")]
    collection = InMemory(documents)
    assert isinstance(collection, Collection) and not isinstance(documents, Collection)
    assert collection.select(QUESTION) == (documents, [0, "bridge.txt"], False)
    assert collection.select(QUESTION) is collection.select("Another question?")


def test_a_large_collection_can_be_asked_for_whole(filler):
    selection = InMemory(filler, whole=True).select(QUESTION)
    assert selection.documents is filler and not selection.is_partial


@pytest.mark.parametrize("separator", ["\n\n", " "])
def test_a_large_collection_gives_little_but_the_matching_passage_in_its_place(filler, separator):
    text = separator.join([*[FILLER] * 300, FACT, *[FILLER] * 300])
    selection = InMemory([*filler[:7], parse(text), *filler[7:]]).select(QUESTION)
    [document] = selection.documents
    assert selection.sources == [7] and selection.is_partial and document.text == text
    at = document.words.index("1932")
    assert document.characters[at, 0] == text.index("1932") and FACT in document.quote(document.passage_at(at))
    assert len(readable(selection).split()) < 400


def test_the_order_of_documents_does_not_settle_equal_scores(filler):
    def read(documents):
        selection = InMemory(documents).select("Why did the ferry stop?")
        return [(document.text, document.passages) for document in selection.documents]

    assert read(filler) == read(random.Random(0).sample(filler, len(filler))) != []


def test_names_contexts_and_cues_are_searched(filler):
    plain = parse("It costs 30.")
    named = replace(plain, source="plans/walrus-pricing.md")
    headed = replace(plain, passages=[plain.passages[0]._replace(context="Plans > Narwhal")], source="b")
    cued = replace(plain, cues={2: "Dugong:"}, source="c")
    collection = InMemory([*filler, named, headed, cued])
    for word, document in [("walrus", named), ("narwhal", headed), ("dugong", cued)]:
        [found] = collection.select(f"How much is {word}?").documents
        assert (found.source, found.passages, found.cues) == (document.source, document.passages, document.cues)


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("東京タワーは1958年に完成した。", "東京タワーはいつ完成しましたか"),
        ("长江大桥于1957年通车。", "长江大桥哪年通车"),
        ("한강대교는 1917년에 개통되었다.", "한강대교가 언제"),
        ("Le cafe\u0301 ouvrit en 1901.", "CAFÉ?"),
        ("Мост открыли в 1932 году.", "Когда открыли мост?"),
        ("A lone \ud800 half, by Zeno.", "Zeno \ud800?"),
    ],
)
def test_other_scripts_are_found(filler, text, question):
    assert InMemory([*filler, parse(text)]).select(question).sources == [len(filler)]


def test_a_questions_words_are_never_query_syntax(filler):
    collection = InMemory([*filler, parse(FACT)])
    for question in ["-rotterdam", "NOT rotterdam", 'text:"rotterdam', "(rotterdam^ AND [x TO", "rotterdam\0*~"]:
        assert collection.select(question).sources == [len(filler)]
    for question in ["*", "?", "who is it", "rotter*"]:
        assert collection.select(question) == ([], [], True)


@pytest.mark.parametrize("seed", range(20))
def test_fragments_cover_every_passage_and_narrowing_keeps_a_sound_document(seed):
    rng = random.Random(seed)
    blocks = [rng.choice(["", "", "# "]) + "ab, " * rng.choice([1, 5, 40, 70, 200, 500]) for _ in range(30)]
    document = parse("\n\n".join(blocks), "markdown")
    spans = [Span(start, end) for start, end, _ in fragments(document)]
    inside = {at for passage in document.passages for at in range(passage.start, passage.end)}
    assert inside <= {at for span in spans for at in range(span.start, span.end)}

    chosen = rng.sample(spans, 8)
    part = narrowed(document, chosen)
    edges = [edge for passage in part.passages for edge in passage[:2]]
    kept = [at for passage in part.passages for at in range(passage.start, passage.end)]
    assert edges == sorted(edges) and all(passage.start < passage.end for passage in part.passages)
    assert inside & {at for span in chosen for at in range(span.start, span.end)} <= set(kept) <= inside
    assert all(part.words[at] == document.words[at] for at in kept)
    assert part.unspaced == [at for at in document.unspaced if part.words[at]]
