"""BM25 over fragments of documents, by Tantivy, in memory or in a folder.

Tantivy skips the fragments that cannot reach the top, so a search slows far less than its collection grows.
"""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import tantivy
from numpy.typing import NDArray
from tantivy import DocAddress, IndexWriter, Occur, Query
from tantivy import Searcher as Searcher

from reflectnet.documents.annotation import Span
from reflectnet.documents.document import Document
from reflectnet.retrieval.analysis import ANALYZER, question_terms, searchable
from reflectnet.retrieval.analysis import terms as terms
from reflectnet.retrieval.fragments import Fragment

BEST_COUNT = 50  # fragments for a question; they hold a hundred passages or more
_TIE_TOLERANCE = 1e-5  # the last bits of a score depend on the order in which its terms were added up
_WRITER_BYTES = 128 * 10**6
_LEAST_WRITER_BYTES = 15 * 10**6  # Tantivy's minimum, which is the quickest to set up


def _schema() -> tantivy.Schema:
    fields = tantivy.SchemaBuilder()
    fields.add_integer_field("key", indexed=True, fast=True)
    # A fragment has these:
    fields.add_text_field("text", tokenizer_name="terms", index_option="freq")
    fields.add_integer_field("start", fast=True)
    fields.add_integer_field("end", fast=True)
    # The record of a file has these, and so is committed together with its fragments:
    fields.add_boolean_field("is_file", indexed=True)
    for name in ("path", "signature", "words"):
        fields.add_integer_field(name, fast=True)
    fields.add_bytes_field("document", stored=True)
    return fields.build()


SCHEMA = _schema()
_TEXTS_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_integer_field("number", fast=True)
    .add_text_field("text", tokenizer_name="terms", index_option="freq")
    .build()
)


class Match(NamedTuple):
    """A fragment that a search found. Matches with equal scores go in the order of these fields."""

    key: int
    start: int
    end: int


def scores(question: str, texts: Sequence[str]) -> NDArray[np.float64]:
    """The BM25 score of each text among these texts. It is 0 for one that has no term of the question."""
    return TextScorer(texts).scores(question)


class TextScorer:
    """BM25 over a list of texts, which are analysed once for any number of questions."""

    def __init__(self, texts: Sequence[str]) -> None:
        index = _prepared(tantivy.Index(_TEXTS_SCHEMA))
        with index.writer(_LEAST_WRITER_BYTES, num_threads=1) as text_writer:
            for number, text in enumerate(texts):
                text_writer.add_document(tantivy.Document(number=number, text=searchable(text)))
        index.reload()
        self._searcher = index.searcher()

    def scores(self, question: str) -> NDArray[np.float64]:
        """The same to the last bit, whatever the order of the texts."""
        totals = np.zeros(self._searcher.num_docs)
        # Tantivy would add up a text's terms in an order that depends on its neighbours, so each is searched alone.
        for term in sorted(question_terms(question)):
            match_count = self._searcher.doc_freq("text", term)
            if match_count:
                query = Query.term_query(_TEXTS_SCHEMA, "text", term, "freq")
                hits = self._searcher.search(query, match_count, count=False).hits
                text_numbers = self._searcher.fast_field_values("number", [address for _, address in hits])
                totals[cast(list[int], text_numbers)] += [score for score, _ in hits]
        return totals

    def has_term(self, term: str) -> bool:
        return self._searcher.doc_freq("text", term) > 0


def create(folder: Path | None = None) -> tantivy.Index:
    """An empty index; without a folder, in memory."""
    return _prepared(tantivy.Index(SCHEMA, str(folder) if folder else None))


def reopen(folder: Path) -> tantivy.Index:
    return _prepared(tantivy.Index.open(str(folder)))


def _prepared(index: tantivy.Index) -> tantivy.Index:
    index.register_tokenizer("terms", ANALYZER)
    index.config_reader("manual")
    return index


def writer(index: tantivy.Index) -> IndexWriter:
    """One thread keeps up with many that parse."""
    return index.writer(_WRITER_BYTES, num_threads=1)


def digest(*parts: object) -> int:
    """A hash that fits an integer field, and is the same in every process."""
    content = "\0".join(map(str, parts)).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)


def key(document: Document) -> int:
    """Names a document, and orders equal scores, whatever the order in which documents came."""
    return digest(document.source, len(document.words), document.text)


def add(writer: IndexWriter, key: int, fragments: Iterable[Fragment], **stored: int | bytes) -> None:
    """A document's fragments, and a record for itself. BM25 counts records, so one in memory has it too."""
    for fragment in fragments:
        text = searchable(fragment.text)
        writer.add_document(tantivy.Document(key=key, start=fragment.start, end=fragment.end, text=text))
    writer.add_document(tantivy.Document.from_dict({"key": key, "is_file": True, **stored}, SCHEMA))


def best(searcher: Searcher, question: str, keys: Sequence[int] | None = None) -> dict[int, list[Span]]:
    """The best fragments, by their documents' keys. With `keys`, only those documents are searched."""
    query = _query(question_terms(question), keys)
    spans_by_key: dict[int, list[Span]] = {}
    for match in _best_matches(searcher, query):
        spans_by_key.setdefault(match.key, []).append(Span(match.start, match.end))
    return spans_by_key


def has_term(searcher: Searcher, term: str, keys: Sequence[int] | None = None) -> bool:
    """It searches, because Tantivy's own count of a term includes the fragments that were deleted."""
    return bool(searcher.search(_query([term], keys), 1, count=False).hits)


def _query(wanted: Iterable[str], keys: Sequence[int] | None) -> Query:
    """Any of the terms. It is built term by term, so no word is ever syntax."""
    term_queries = [Query.term_query(SCHEMA, "text", term, "freq") for term in sorted(set(wanted))]
    query = Query.boolean_query([(Occur.Should, term_query) for term_query in term_queries])
    if keys is None:
        return query
    in_documents = Query.const_score_query(Query.term_set_query(SCHEMA, "key", keys), 0.0)
    return Query.boolean_query([(Occur.Must, query), (Occur.Must, in_documents)])


def field_values(searcher: Searcher, addresses: list[DocAddress], *fields: str) -> list[tuple[int, ...]]:
    """These integer fields of each record."""
    columns = [cast(list[int], searcher.fast_field_values(field, addresses)) for field in fields]
    return list(zip(*columns, strict=True))


def _best_matches(searcher: Searcher, query: Query) -> list[Match]:
    """Best first, whatever the order in which the fragments were written."""
    hit_scores, addresses = _search_with_ties(searcher, query)
    matches = map(Match._make, field_values(searcher, addresses, *Match._fields))
    # Scores that differ only in their last bits all count as the first of them.
    ranked: list[tuple[float, Match]] = []
    tied_score = float("inf")
    for score, match in zip(hit_scores, matches, strict=True):
        if _is_clearly_less(score, tied_score):
            tied_score = score
        ranked.append((-tied_score, match))
    return [match for _, match in sorted(ranked)[:BEST_COUNT]]


def _search_with_ties(searcher: Searcher, query: Query) -> tuple[list[float], list[DocAddress]]:
    """The best hits, and all that tie with the last of them: Tantivy would choose among those by order of writing."""
    limit = 2 * BEST_COUNT
    while True:
        hits = searcher.search(query, limit, count=False).hits
        hit_scores = [score for score, _ in hits]
        if len(hits) < limit or _is_clearly_less(hit_scores[-1], hit_scores[BEST_COUNT - 1]):
            return hit_scores, [address for _, address in hits]
        limit *= 8


def _is_clearly_less(score: float, other: float) -> bool:
    return score < other * (1 - _TIE_TOLERANCE)
