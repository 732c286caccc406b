"""Finding: words and meaning propose chunks, and the ranker orders them."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reflectnet.documents.document import Document
from reflectnet.methods.effort import Effort
from reflectnet.methods.ranked.judged.names import lacking_in_file, names_in_files, path_words
from reflectnet.methods.ranked.judged.networks import Networks
from reflectnet.methods.ranked.judged.question import Wording
from reflectnet.retrieval import engine
from reflectnet.retrieval.chunks import Chunk
from reflectnet.retrieval.collection import Collection, InMemory
from reflectnet.retrieval.finding import Findings, Hit

TWIN = 0.6  # two files' chunks are copies of one text if this share of their terms is the same
_WIDER_BY_WORDS = 2.5  # words alone find less, so the ranker gets this many times more of what they propose
_LEAST_KEPT = 6
_COSINE_WEIGHT = 40.0  # cosines differ by hundredths, and the ranker's logits by units
_OTHER_FILE_PENALTY = 4.0
_MOST_NAMED_FILES = 2  # a name that more files have does not single any out
_FROM_NAMED_FILE = 4


class Found(NamedTuple):
    """A chunk that may answer the question."""

    document: int
    chunk: Chunk
    ranker_logit: float
    cosine: float
    lacks_name_of_other_file: bool
    """Whether its file lacks a name or a code of the question's that another file has."""

    @property
    def relevance(self) -> float:
        """What orders chunks before any is read."""
        return self.ranker_logit + _COSINE_WEIGHT * self.cosine - _OTHER_FILE_PENALTY * self.lacks_name_of_other_file


class Search(NamedTuple):
    """One question, and what was found for it."""

    wording: Wording
    findings: Findings
    found: list[Found]
    """By falling relevance."""
    lacking_by_file: list[list[str]]
    """For each of the findings' documents, the question's names and codes that it lacks."""
    is_partial: bool
    """Whether some of the collection's chunks were not even ranked."""

    def document_of(self, place: int) -> Document:
        return self.findings.documents[self.found[place].document]


def search(wording: Wording, collection: Collection, networks: Networks, effort: Effort) -> Search:
    count = int(_WIDER_BY_WORDS * effort.ranked_chunks)
    findings = collection.find(wording.text, networks.embedder, count, effort.page_chunks)
    has_meaning = findings.meaning_is_complete and any(hit.meaning_rank for hit in findings.hits)
    hits = list(findings.hits[: effort.ranked_chunks] if has_meaning else findings.hits)
    if _has_twins(hits[:_LEAST_KEPT]):
        # Only a name can tell these files apart, so look for one that was typed with no capital.
        typed = names_in_files(wording.text, findings.documents, _MOST_NAMED_FILES)
        wording = wording._replace(names=tuple(dict.fromkeys([*wording.names, *typed])))
    lacking_by_file = [lacking_in_file([*wording.names, *wording.codes], file) for file in findings.documents]
    if not hits:
        return Search(wording, findings, [], lacking_by_file, findings.is_partial)
    is_partial = findings.is_partial or len(hits) < len(findings.hits)
    hits += _from_named_files(wording, findings.documents, lacking_by_file, hits)

    chunks = [_with_folders(hit.chunk, findings.documents[hit.document], wording) for hit in hits]
    logits = networks.rank(wording.text, [chunk.text for chunk in chunks]).tolist()
    lacked_by_all = set.intersection(*map(set, lacking_by_file))
    found = [
        Found(hit.document, chunk, logit, 0.0, set(lacking_by_file[hit.document]) > lacked_by_all)
        for hit, chunk, logit in zip(hits, chunks, logits, strict=True)
    ]
    kept = sorted(range(len(found)), key=lambda index: -found[index].relevance)[
        : max(_LEAST_KEPT, effort.judged_chunks)
    ]

    # The best few get their cosines even where meaning did not propose, so a confidence means the same either way.
    cosines = _cosines(wording, [hits[index] for index in kept], networks)
    best = [found[index]._replace(cosine=cosine) for index, cosine in zip(kept, cosines, strict=True)]
    return Search(wording, findings, sorted(best, key=lambda chunk: -chunk.relevance), lacking_by_file, is_partial)


def likeness(one: str, other: str) -> float:
    """The share of their terms that two texts have in common."""
    terms = set(engine.terms(one))
    other_terms = set(engine.terms(other))
    return len(terms & other_terms) / max(len(terms | other_terms), 1)


def _has_twins(hits: Sequence[Hit]) -> bool:
    pairs = ((one, other) for one, other in combinations(hits, 2) if one.document != other.document)
    return any(likeness(one.chunk.body, other.chunk.body) >= TWIN for one, other in pairs)


def _from_named_files(
    wording: Wording, documents: Sequence[Document], lacking_by_file: Sequence[Sequence[str]], hits: Sequence[Hit]
) -> list[Hit]:
    """Among like contracts, a client may be named only far from the clause. So its own file is searched again."""
    named = [number for number, lacking in enumerate(lacking_by_file) if not lacking]
    if len(named) > _MOST_NAMED_FILES or len(named) == len(documents):
        return []
    known = {(hit.document, hit.chunk.start) for hit in hits}
    return [
        Hit(number, hit.chunk, word_rank=None, meaning_rank=None, cosine=None)
        for number in named
        for hit in InMemory([documents[number]]).find(wording.text, None, _FROM_NAMED_FILE).hits
        if (number, hit.chunk.start) not in known
    ]


def _with_folders(chunk: Chunk, document: Document, wording: Wording) -> Chunk:
    """A folder that the question names, as in "Initech/contract.pdf", is read as a part of the title."""
    new_terms = wording.terms - set(engine.terms(chunk.title))
    named = [name for name in path_words(document)[:-1] if set() < set(engine.terms(name)) <= new_terms]
    return chunk._replace(title=" > ".join([*named, chunk.title])) if named else chunk


def _cosines(wording: Wording, hits: Sequence[Hit], networks: Networks) -> list[float]:
    unknown = [hit.chunk.text for hit in hits if hit.cosine is None]
    computed = iter(
        np.dot(networks.embedder.passages(unknown), networks.embedder.question(wording.text)) if unknown else ()
    )
    return [float(next(computed)) if hit.cosine is None else hit.cosine for hit in hits]
