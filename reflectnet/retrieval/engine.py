"""BM25 over stretches of documents, by Tantivy, in memory or in a folder.

Tantivy skips the stretches that cannot reach the top, so a search slows far less than its collection grows.
"""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import cast

import numpy as np
import regex
import tantivy
from numpy.typing import NDArray
from tantivy import DocAddress, Filter, IndexWriter, Occur, Query
from tantivy import Searcher as Searcher

from reflectnet.documents.annotation import Span
from reflectnet.documents.document import Document
from reflectnet.retrieval.stretches import Stretch

FOUND = 50  # stretches for a question; they hold a hundred passages or more
_TIE = 1e-5  # the last bits of a score depend on the order in which its terms were added up
_WRITER_BYTES = 128 * 10**6
_LEAST_WRITER_BYTES = 15 * 10**6  # Tantivy's minimum, which is the quickest to set up
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+")
# Documents seldom hold these, so BM25 would take them for a question's most telling words.
_ASKING = ["who", "whom", "whose", "what", "when", "where", "which", "why", "how", "many", "much", "do", "does", "did"]
_ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(Filter.remove_long(100))
    .filter(Filter.lowercase())
    .filter(Filter.stopword("english"))
    .filter(Filter.custom_stopword([*_ASKING, "i", "my", "you", "we", "can"]))
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


def _schema() -> tantivy.Schema:
    fields = tantivy.SchemaBuilder()
    fields.add_integer_field("key", indexed=True, fast=True)
    # A stretch has these:
    fields.add_text_field("text", tokenizer_name="terms", index_option="freq")
    fields.add_integer_field("start", fast=True)
    fields.add_integer_field("end", fast=True)
    # The record of a file has these, and so is committed together with its stretches:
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


def terms(text: str) -> list[str]:
    """What BM25 matches: the text's words in order, in lower case, stemmed, and without stop words."""
    return _ANALYZER.analyze(_spaced(text))


def scores(question: str, texts: Sequence[str]) -> NDArray[np.float64]:
    """The BM25 score of each text among these texts. It is 0 for one that has no term of the question."""
    return TextScorer(texts).scores(question)


class TextScorer:
    """BM25 over a list of texts, which are analysed once for any number of questions."""

    def __init__(self, texts: Sequence[str]) -> None:
        index = _prepared(tantivy.Index(_TEXTS_SCHEMA))
        with index.writer(_LEAST_WRITER_BYTES, num_threads=1) as text_writer:
            for number, text in enumerate(texts):
                text_writer.add_document(tantivy.Document(number=number, text=_spaced(text)))
        index.reload()
        self._searcher = index.searcher()

    def scores(self, question: str) -> NDArray[np.float64]:
        """The same to the last bit, whatever the order of the texts."""
        totals = np.zeros(self._searcher.num_docs)
        # Tantivy would add up a text's terms in an order that depends on its neighbours, so each is searched alone.
        for term in sorted(set(terms(question))):
            match_count = self._searcher.doc_freq("text", term)
            if match_count:
                query = Query.term_query(_TEXTS_SCHEMA, "text", term, "freq")
                hits = self._searcher.search(query, match_count, count=False).hits
                text_numbers = self._searcher.fast_field_values("number", [address for _, address in hits])
                totals[cast(list[int], text_numbers)] += [score for score, _ in hits]
        return totals


def create(folder: Path | None = None) -> tantivy.Index:
    """An empty index; without a folder, in memory."""
    return _prepared(tantivy.Index(SCHEMA, str(folder) if folder else None))


def reopen(folder: Path) -> tantivy.Index:
    return _prepared(tantivy.Index.open(str(folder)))


def _prepared(index: tantivy.Index) -> tantivy.Index:
    index.register_tokenizer("terms", _ANALYZER)
    index.config_reader("manual")
    return index


def writer(index: tantivy.Index) -> IndexWriter:
    """One thread keeps up with many that parse."""
    return index.writer(_WRITER_BYTES, num_threads=1)


def digest(*parts: object) -> int:
    content = "\0".join(map(str, parts)).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)


def key(document: Document) -> int:
    """Names a document, and settles equal scores, whatever the order in which documents came."""
    return digest(document.source, len(document.words), document.text)


def add(writer: IndexWriter, key: int, stretches: Iterable[Stretch], **stored: int | bytes) -> None:
    """A document's stretches, and a record for itself. BM25 counts records, so one in memory has it too."""
    for start, end, text in stretches:
        writer.add_document(tantivy.Document(key=key, start=start, end=end, text=_spaced(text)))
    writer.add_document(tantivy.Document.from_dict({"key": key, "is_file": True, **stored}, SCHEMA))


def best(searcher: Searcher, question: str) -> dict[int, list[Span]]:
    """The best stretches, by their documents' keys. The query is built term by term, so no word is ever syntax."""
    wanted = sorted(set(terms(question)))
    query = Query.boolean_query([(Occur.Should, Query.term_query(SCHEMA, "text", term, "freq")) for term in wanted])
    scores, addresses = _with_all_ties(searcher, query)
    ranked, level = [], float("inf")
    for score, place in zip(scores, numbers(searcher, addresses, "key", "start", "end"), strict=True):
        level = score if score < level * (1 - _TIE) else level
        ranked.append((-level, place))
    found: dict[int, list[Span]] = {}
    for _, (document, start, end) in sorted(ranked)[:FOUND]:
        found.setdefault(document, []).append(Span(start, end))
    return found


def numbers(searcher: Searcher, addresses: list[DocAddress], *fields: str) -> list[tuple[int, ...]]:
    """These fields of each record."""
    return list(zip(*(cast(list[int], searcher.fast_field_values(name, addresses)) for name in fields), strict=True))


def _with_all_ties(searcher: Searcher, query: Query) -> tuple[list[float], list[DocAddress]]:
    """Tantivy would settle a tie for the last place by the order of writing."""
    limit = 2 * FOUND
    while True:
        hits = searcher.search(query, limit, count=False).hits
        if len(hits) < limit or hits[-1][0] < hits[FOUND - 1][0] * (1 - _TIE):
            return [score for score, _ in hits], [address for _, address in hits]
        limit *= 8


def _spaced(text: str) -> str:
    """Scripts without spaces are searched by each character, and each pair of them."""
    if text.isascii():
        return text

    def pieces(run: regex.Match[str]) -> str:
        return " ".join(["", *run[0], *map(str.__add__, run[0], run[0][1:]), ""])

    return str(_UNSPACED.sub(pieces, unicodedata.normalize("NFKC", text.encode(errors="replace").decode())))
