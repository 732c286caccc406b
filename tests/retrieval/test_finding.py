import pickle
import random
import tracemalloc

import numpy as np
import pytest

from reflectnet import UserError, parse
from reflectnet.documents.loading import load
from reflectnet.retrieval import collection, engine, index_store
from reflectnet.retrieval.chunks import chunks
from reflectnet.retrieval.collection import SMALL, Collection, InMemory
from reflectnet.retrieval.embedding import update_meaning
from reflectnet.retrieval.finding import FUSION_OFFSET
from reflectnet.retrieval.index import Index
from reflectnet.retrieval.indexing import update
from reflectnet.retrieval.vectors import ChunkVectors
from tests.retrieval.meaning import FACT, WordEmbedder, paragraphs, questions, summaries, summary, write_folder

LARGE_PAGES = 110  # so that even half of them are more than a small collection


def documents_in(folder):
    return load(folder, warn=lambda message: None)


def indexed(folder):
    index_folder = folder.with_name("index")
    update([folder], index_folder, workers=1, warn=lambda message: None)
    update_meaning(index_folder, WordEmbedder())
    return Index(index_folder)


@pytest.fixture(scope="module")
def collections(tmp_path_factory):
    built = {}
    for size, page_count in [("small", 6), ("large", LARGE_PAGES)]:
        folder = write_folder(tmp_path_factory.mktemp(size) / "docs", page_count)
        built[size] = {"memory": InMemory(documents_in(folder)), "index": indexed(folder), "folder": folder}
    assert sum(len(document.words) for document in documents_in(folder / "odd")) > SMALL
    return built


@pytest.fixture(params=["small", "large"])
def pair(request, collections):
    return collections[request.param]


@pytest.fixture(params=["memory", "index"])
def searched(request, pair):
    return pair[request.param]


def test_a_synonym_is_found_by_meaning_alone(searched):
    findings = searched.find("probation", WordEmbedder(), 5)
    best = findings.hits[0]
    assert isinstance(searched, Collection)
    assert (best.chunk.body, best.word_rank, best.meaning_rank) == (FACT, None, 1)
    assert findings.sources[best.document].endswith("handbook.txt")
    assert len(findings.hits) == 5 and findings.is_partial and findings.meaning_is_complete


def test_without_an_embedder_words_lead_and_the_first_chunks_fill_up(searched, pair):
    findings = searched.find("ninety", None, 3)
    ranks = [(hit.word_rank, hit.meaning_rank, hit.cosine) for hit in findings.hits]
    assert ranks == [(1, None, None), (None, None, None), (None, None, None)]
    assert [hit.chunk.body for hit in findings.hits] == [FACT, *paragraphs(0, 2)]
    assert findings.sources == [str(pair["folder"] / name) for name in ("handbook.txt", "even/page0.txt")]
    assert not findings.meaning_is_complete


def test_documents_come_whole_and_hits_point_into_them(searched):
    findings = searched.find("word1 word2", WordEmbedder(), 10)
    assert {hit.document for hit in findings.hits} == set(range(len(findings.documents)))
    assert [document.source for document in findings.documents] == findings.sources
    assert all(all(document.words) for document in findings.documents)
    assert all(hit.chunk in chunks(findings.documents[hit.document]) for hit in findings.hits)


@pytest.mark.parametrize("seed", range(5))
def test_hits_are_the_best_by_the_fusion_of_both_whole_rankings(tmp_path, seed):
    documents = documents_in(write_folder(tmp_path, 5, seed))
    embedder = WordEmbedder()
    question = questions(seed)[0]
    texts = [chunk.text for document in documents for chunk in chunks(document)]
    scores = engine.scores(question, texts)
    cosines = embedder.passages(texts) @ embedder.question(question)

    hits = InMemory(documents).find(question, embedder, 8).hits
    word_ranks = [1 + (scores > score).sum() if score else None for score in scores]
    meaning_ranks = [1 + (cosines > cosine).sum() for cosine in cosines]
    ranks = list(zip(word_ranks, meaning_ranks, strict=True))
    fused = [sum(1 / (FUSION_OFFSET + rank) for rank in both if rank) for both in ranks]
    numbers = [texts.index(hit.chunk.text) for hit in hits]
    assert [fused[number] for number in numbers] == sorted(fused, reverse=True)[:8]
    assert [(hit.word_rank, hit.meaning_rank) for hit in hits] == [ranks[number] for number in numbers]
    assert [hit.cosine for hit in hits] == pytest.approx(cosines[numbers], abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("patterns", [[], ["odd"], ["page1.txt", "page2.txt"], ["page3.txt"]])
def test_a_folder_and_its_index_give_the_same_findings(pair, patterns, seed):
    in_memory = summaries(pair["memory"].within(patterns), seed=seed)
    assert in_memory == summaries(pair["index"].within(patterns), seed=seed)


def test_the_order_of_files_changes_nothing(pair):
    documents = documents_in(pair["folder"])
    random.Random(0).shuffle(documents)
    assert summaries(InMemory(documents)) == summaries(pair["memory"])


def test_the_order_of_nameless_documents_does_not_choose_among_ties():
    documents = [parse(f"The ferry costs {price}.") for price in range(10, 30)]
    found = [InMemory(given).find("ferry", None, 5) for given in (documents, documents[::-1])]
    assert found[0].hits == found[1].hits and {hit.word_rank for hit in found[0].hits} == {1}
    assert found[0].sources == [19 - number for number in found[1].sources]


def test_equal_texts_count_once_and_come_from_the_first_file(tmp_path):
    folder = write_folder(tmp_path / "docs", 3)
    for name in ("z", "a"):
        (folder / name).mkdir()
        (folder / name / "handbook.txt").write_text(FACT)
    embedder = WordEmbedder()
    for searched in (InMemory(documents_in(folder)[::-1]), indexed(folder)):
        for question in ("probation", "ninety"):
            findings = searched.find(question, embedder, 10)
            assert [hit.chunk.body for hit in findings.hits].count(FACT) == 1
            assert findings.sources[0] == str(folder / "a/handbook.txt")
    assert len(embedder.embedded) == len(set(embedder.embedded)) == 3 * 9 + 1


def test_a_collection_of_few_chunks_is_given_whole_and_never_embedded():
    embedder = WordEmbedder()
    few = InMemory([parse("The lake froze.", source="a"), parse(FACT, source="b"), parse(FACT, source="b")])
    findings = few.find("How many days?", embedder, 2)
    assert [hit.chunk.body for hit in findings.hits] == [FACT, "The lake froze."]
    assert not findings.is_partial and findings.meaning_is_complete and not embedder.embedded + embedder.asked


@pytest.mark.parametrize("documents", [[], [parse("")]])
def test_a_collection_with_no_text_has_no_hits(documents):
    assert summary(InMemory(documents).find("ferry", WordEmbedder(), 3)) == ([], [], [], (False, True), {"ferri"})


@pytest.mark.parametrize(("chunk_count", "embedded_count"), [(150, 0), (151, 151)])
def test_a_lone_document_is_embedded_only_if_it_is_long(chunk_count, embedded_count):
    embedder = WordEmbedder()
    page = InMemory([parse("\n\n".join(paragraphs(0, chunk_count)))])
    for question in ("word1", "word2"):
        findings = page.find(question, embedder, 10)
        assert findings.is_partial and findings.meaning_is_complete and len(embedder.embedded) == embedded_count


def test_a_collection_too_large_to_embed_in_memory_is_searched_by_words(collections, monkeypatch):
    monkeypatch.setattr(collection, "MAX_EMBEDDED_CHUNKS", 6 * 9)
    embedder = WordEmbedder()
    in_memory = InMemory(documents_in(collections["small"]["folder"]))
    findings = in_memory.find("ninety", embedder, 3)
    assert findings.hits[0].chunk.body == FACT and not findings.meaning_is_complete and not embedder.embedded
    assert in_memory.within(["page*"]).find("ninety", embedder, 3).meaning_is_complete


def test_progress_is_shown_only_when_embedding_takes_long(collections, monkeypatch, capsys):
    documents = documents_in(collections["small"]["folder"])
    monkeypatch.setattr(collection, "QUIET_SECONDS", 1000)
    quick = summaries(InMemory(documents))
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(collection, "QUIET_SECONDS", 0)
    assert summaries(InMemory(documents)) == quick and "55/55" in capsys.readouterr().err


def test_a_collection_in_memory_is_pickled_with_its_vectors(pair):
    expected = summaries(pair["memory"])
    embedder = WordEmbedder()
    assert summaries(pickle.loads(pickle.dumps(pair["memory"])), embedder) == expected and not embedder.embedded


def test_an_index_that_can_cache_no_document_finds_the_same(pair, monkeypatch):
    monkeypatch.setattr(index_store, "CACHED_WORDS", 0)
    assert summaries(Index(pair["index"].folder)) == summaries(pair["memory"])


def test_a_collection_lacks_only_what_is_in_no_text_and_no_name(searched):
    words = ["Initech", "Days", "day-210", "the", "Handbook's", "odd", "word7"]
    findings = searched.find(" ".join(words), None, 1)
    assert list(filter(findings.lacks, words)) == ["Initech", "day-210"]
    for patterns, lacking in [(["odd"], ["Days", "Handbook's"]), (["handbook.txt"], ["odd", "word7"])]:
        subset_findings = searched.within(patterns).find(" ".join(words), None, 1)
        assert set(filter(subset_findings.lacks, words)) == {"Initech", "day-210", *lacking}


def test_within_finds_files_that_the_whole_collection_would_crowd_out(collections):
    large = collections["large"]
    assert {source.split("/")[-2] for source in large["index"].select("even copyright").sources} == {"even"}
    selections = [large[kind].within(["odd"]).select("even copyright") for kind in ("memory", "index")]
    assert selections[0].sources == selections[1].sources != [] and selections[0].is_partial
    findings = large["index"].within(["odd"]).find("even copyright", WordEmbedder(), 10)
    assert {source.split("/")[-2] for source in [*selections[0].sources, *findings.sources]} == {"odd"}
    assert any(hit.word_rank for hit in findings.hits)


def test_a_small_subset_is_given_whole_and_can_be_narrowed_again(searched, pair):
    subset = searched.within(["page[12].txt"])
    assert subset.select("Who?") is subset.select("When?") and len(subset.select("Who?").documents) == 2
    assert subset.within(["odd"]).select("Who?")[1:] == ([str(pair["folder"] / "odd/page1.txt")], False)
    with pytest.raises(UserError, match=r"'handbook\.txt'"):
        subset.within(["odd", "handbook.txt"])
    assert searched.find("ninety", None, 1).hits[0].chunk.body == FACT


def test_stored_vectors_are_compared_without_being_copied_whole():
    rows = np.arange(20_000)
    matrix = np.random.default_rng(0).integers(-2000, 2000, (len(rows), 384), np.int16)
    vectors = ChunkVectors(matrix, digests=rows, keys=rows, rows=rows, is_complete=True)
    tracemalloc.start()
    cosines = vectors.cosines(matrix[-1].astype(np.float32) / 32767)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert cosines.argmax() == rows[-1] and peak_bytes < matrix.nbytes / 5
