"""Questions and documents to sub-words.

Each distinct word is tokenised once and remembered, which is several times faster than tokenising each page whole.
A word's ids are kept packed as int32 bytes, so that a page's ids are one `bytes.join`.
"""

import hashlib
import re
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import filterfalse, pairwise
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray
from tokenizers import Tokenizer

from reflectnet.documents.annotation import Annotation, Span
from reflectnet.documents.document import Document, Integers, Passage
from reflectnet.windows.tokens import DocumentTokens, Query

# What stands before a passage of each kind.
# Ordinary sub-words rather than new tokens, so that a model with frozen embeddings can read them.
MARKERS = {"paragraph": "¶", "table": "¶ table", "list": "¶ list", "heading": "¶ heading"}
_MAX_REMEMBERED_WORDS = 200_000
_ENCODED_AT_ONCE = 2000  # words. The library takes over a hundred bytes for each of their sub-words
# Only the start of a longer run is read. It is a hex dump or the like, and costs a sub-word for every other character.
_LONGEST_RUN = 100
_LONG_RUN = re.compile(rf"(?<![A-Za-z0-9])([A-Za-z0-9]{{{_LONGEST_RUN}}})[A-Za-z0-9]+")
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}]")
_ID_BYTES = np.dtype(np.int32).itemsize


class PairFormat(NamedTuple):
    """The special tokens that the encoder expects: `before` question `between` document `after`."""

    before: list[int]
    between: list[int]
    after: list[int]
    document_segment: int
    """The segment id of the document and what follows it. That of the question is 0."""
    padding: int

    @property
    def size(self) -> int:
        return len(self.before) + len(self.between) + len(self.after)


class WordTokenizer:
    def __init__(
        self, definition: str, padding: int, unknown: int | None, markers: Mapping[str, str], table_headers: bool = True
    ) -> None:
        """`definition` is the content of a tokenizer.json. `markers` stand before passages, by their kind.

        With `table_headers`, each cell is read after its cue, which is its column's header.
        """
        self._vocabulary = (definition, padding, unknown)
        self.markers = markers
        self.table_headers = table_headers
        # For words that follow a space, and for those that do not, such as the "," of "1932,".
        self._spaced = plain_tokenizer(definition)
        unspaced_definition = _without_prefix_space(definition)
        self._unspaced = self._spaced if unspaced_definition == definition else plain_tokenizer(unspaced_definition)
        added_tokens = self._spaced.get_added_tokens_decoder()
        self._special_ids = {token_id for token_id, token in added_tokens.items() if token.special} - {unknown}
        self._remembered: dict[str, dict[str, bytes]] = {" ": {}, "": {}}  # by what precedes a word, and the word
        inserted = f"{sorted(markers.items())}{'' if table_headers else ' and no headers'}"
        self.fingerprint = hashlib.sha256(f"{self._spaced.to_str()}{inserted}".encode()).hexdigest()
        self.pair = self._pair_format(padding)

    def __reduce__(self) -> tuple[type["WordTokenizer"], tuple[object, ...]]:
        """Worker processes build their own, rather than receive all the remembered words."""
        return WordTokenizer, (*self._vocabulary, self.markers, self.table_headers)

    def inserting(self, markers: Mapping[str, str], table_headers: bool) -> "WordTokenizer":
        """One with the same vocabulary, which adds these to a document's own words."""
        return WordTokenizer(*self._vocabulary, markers, table_headers)

    def queries(self, questions: Sequence[tuple[str, Sequence[Document]]]) -> list[Query]:
        """A document that several of the questions share is tokenised once."""
        distinct = {id(document): document for _, documents in questions for document in documents}
        tokens = {identity: self.document(document) for identity, document in distinct.items()}
        return [
            Query(self.question(text), [tokens[id(document)] for document in documents])
            for text, documents in questions
        ]

    def document(self, document: Document) -> DocumentTokens:
        """Each word becomes [context] [marker] [cue] word, where only a passage's first word has the first two."""
        encoded_words = self._encode_document_words(document)
        quotable_counts = _lengths(encoded_words)  # (words,)

        cues = {word: cue for word, cue in document.cues.items() if self.table_headers and quotable_counts[word]}
        for word, cue in zip(cues, self._encode_words(list(cues.values())), strict=True):
            encoded_words[word] = cue + encoded_words[word]

        has_new_context = _has_new_context(document.passages)
        contexts = self._encode_contexts(document.passages, has_new_context)
        markers = self._encode_markers(document.passages)
        for passage, context, marker in zip(document.passages, contexts, markers, strict=True):
            encoded_words[passage.start] = context + marker + encoded_words[passage.start]

        counts = _lengths(encoded_words)  # (words,): with what was inserted
        word_offsets = np.append(0, np.cumsum(counts)).astype(np.int32)  # (words + 1,): each word's first sub-word
        bounds = _word_bounds(document.passages)  # (passages, 2)
        context_starts, passage_ends = word_offsets[bounds].T
        context_ends = context_starts + _lengths(contexts)
        passage_starts = context_ends + _lengths(markers)

        # A passage reads the last context that was written out: the running maximum of the passages that have one.
        context_holders = np.maximum.accumulate(np.where(has_new_context, np.arange(len(bounds)), 0))
        return DocumentTokens(
            ids=np.frombuffer(b"".join(encoded_words), np.int32),
            words=np.repeat(np.arange(len(counts), dtype=np.int32), counts),
            quotable=_quotable_mask(counts - quotable_counts, quotable_counts),
            bounds=bounds,
            passages=np.stack([passage_starts, passage_ends], axis=1),
            wholes=_word_bounds([passage.whole or passage for passage in document.passages]),
            contexts=np.stack([context_starts, context_ends], axis=1)[context_holders],
        )

    def question(self, text: str) -> Integers:
        """NQ's questions have no capital or question mark, and SQuAD's have both. The encoder always sees both."""
        text = text.encode(errors="replace").decode()  # the tokenizer refuses lone surrogates
        text = " ".join(_shortened(text).split()).rstrip("?\uff1f ")
        ids = self._spaced.encode(f"{text[:1].upper()}{text[1:]}?", add_special_tokens=False).ids
        return np.array(self._spell_out_special_tokens(ids), np.int32)

    def text(self, ids: Integers) -> str:
        """The text as the encoder sees it. Good for matching words, but never for quoting."""
        return str(self._spaced.decode(ids.tolist()))

    def answer_texts(self, document: DocumentTokens, answer: Annotation) -> list[str]:
        """The short answers, or else yes or no, or else the long answer."""
        if answer.yes_no != "NONE":
            return [answer.yes_no.lower()]
        spans = answer.short or ([answer.long] if answer.long else [])
        return [self.text(document.own_ids(*document.to_subwords(span))).strip() for span in spans]

    def _encode_document_words(self, document: Document) -> list[bytes]:
        """Each word is read with a space before it only if the source has one."""
        encoded_words = self._encode_words(document.words)
        unspaced_words = [document.words[index] for index in document.unspaced]
        for index, encoded in zip(document.unspaced, self._encode_words(unspaced_words, space=""), strict=True):
            encoded_words[index] = encoded
        # SentencePiece marks the word that opens a text as if a space stood before it, and other tokenizers do not.
        opens_without_space = 0 in document.unspaced[:1]
        if opens_without_space and encoded_words and encoded_words[0]:
            first_word = _shortened(document.words[0])
            encoded_words[0] = self._pack(self._spaced.encode(first_word, add_special_tokens=False).ids)
        return encoded_words

    def _encode_contexts(self, passages: Sequence[Passage], has_new_context: NDArray[np.bool_]) -> list[bytes]:
        """Each passage's context, or nothing where it would repeat the one before."""
        texts = [
            f"§ {passage.context}." if passage.context and is_new else ""
            for passage, is_new in zip(passages, has_new_context, strict=True)
        ]
        return self._encode_words(texts)

    def _encode_markers(self, passages: Sequence[Passage]) -> list[bytes]:
        """A key such as "table 2" gives the second table, with all its rows, a marker of its own."""
        default_marker = self.markers.get("paragraph", "")
        counts: Counter[str] = Counter()
        markers = []
        previous_whole = None
        for passage in passages:
            continues_whole = passage.whole is not None and passage.whole == previous_whole
            previous_whole = passage.whole
            counts[passage.kind] += not continues_whole
            unnumbered = self.markers.get(passage.kind, default_marker)
            markers.append(self.markers.get(f"{passage.kind} {counts[passage.kind]}", unnumbered))
        return self._encode_words(markers)

    def _encode_words(self, words: Sequence[str], space: str = " ") -> list[bytes]:
        """The packed ids of each word, read after `space`. A word with no visible character has none."""
        tokenizer = self._spaced if space else self._unspaced
        remembered = self._remembered[space]
        if len(remembered) > _MAX_REMEMBERED_WORDS:
            remembered.clear()
        # `filterfalse` and `map` keep the loops over all of a page's words in C.
        new_words = dict.fromkeys(filterfalse(remembered.__contains__, words), b"")
        visible_words = list(filter(_VISIBLE.search, new_words))
        for first in range(0, len(visible_words), _ENCODED_AT_ONCE):
            batch = visible_words[first : first + _ENCODED_AT_ONCE]
            texts = [space + _shortened(word) for word in batch]
            encodings = tokenizer.encode_batch_fast(texts, add_special_tokens=False)
            for word, encoding in zip(batch, encodings, strict=True):
                new_words[word] = self._pack(encoding.ids)
        remembered.update(new_words)
        encoded_words = list(map(remembered.__getitem__, words))
        for word in new_words:
            if len(word) > _LONGEST_RUN:  # or a server would keep every dump that it was sent
                del remembered[word]
        return encoded_words

    def _pack(self, ids: list[int]) -> bytes:
        return array("i", self._spell_out_special_tokens(ids)).tobytes()

    def _spell_out_special_tokens(self, ids: list[int]) -> list[int]:
        """A Unigram vocabulary can still match a literal "</s>". Letter by letter, it is ordinary text."""
        if self._special_ids.isdisjoint(ids):
            return ids
        spelled: list[int] = []
        for token_id in ids:
            if token_id in self._special_ids:
                letters = list(self._spaced.id_to_token(token_id) or "")
                spelled += self._unspaced.encode(letters, is_pretokenized=True, add_special_tokens=False).ids
            else:
                spelled.append(token_id)
        return spelled

    def _pair_format(self, padding: int) -> PairFormat:
        """Encode a sample question and document, and see what the tokenizer puts around them."""
        pair = self._spaced.encode("a", "a")
        question_length = len(self._spaced.encode("a", add_special_tokens=False))
        text_positions = [position for position, special in enumerate(pair.special_tokens_mask) if not special]
        question = text_positions[:question_length]
        document = text_positions[question_length:]
        return PairFormat(
            before=pair.ids[: question[0]],
            between=pair.ids[question[-1] + 1 : document[0]],
            after=pair.ids[document[-1] + 1 :],
            document_segment=pair.type_ids[document[0]],
            padding=padding,
        )


def _shortened(text: str) -> str:
    return _LONG_RUN.sub(r"\1", text) if len(text) > _LONGEST_RUN else text


def _lengths(encoded_words: Sequence[bytes]) -> Integers:
    """How many sub-words each has."""
    return np.fromiter(map(len, encoded_words), np.int32, len(encoded_words)) // _ID_BYTES


def _word_bounds(spans: Sequence[Passage | Span]) -> Integers:
    """(spans, 2), even if there are none."""
    return np.array([(span.start, span.end) for span in spans], np.int32).reshape(-1, 2)


def _has_new_context(passages: Sequence[Passage]) -> NDArray[np.bool_]:
    """(passages,): whether each one's context differs from that of the passage before it."""
    contexts = ["", *(passage.context for passage in passages)]
    return np.array([context != previous for previous, context in pairwise(contexts)], bool)


def _quotable_mask(inserted_counts: Integers, quotable_counts: Integers) -> Integers:
    """(sub-words,): for each word in turn, a 0 for each sub-word inserted before it and a 1 for each of its own."""
    run_values = np.tile(np.array([0, 1], np.int8), len(quotable_counts))  # (2 * words,)
    run_lengths = np.stack([inserted_counts, quotable_counts], axis=1).ravel()  # (2 * words,)
    return np.repeat(run_values, run_lengths)


def _without_prefix_space(definition: str) -> str:
    """The definition of a tokenizer that does not put a space before whatever it is given, as some do."""
    definition = re.sub(r'"prepend_scheme":"\w+"', '"prepend_scheme":"never"', definition)  # SentencePiece
    return re.sub(r'("pre_tokenizer":\{"type":"ByteLevel","add_prefix_space":)true', r"\1false", definition)


def plain_tokenizer(definition: str) -> Tokenizer:
    """From the content of a tokenizer.json. It neither pads nor cuts."""
    tokenizer = Tokenizer.from_str(definition)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # a literal "[SEP]" is text
    return tokenizer
