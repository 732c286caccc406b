"""The named features that reflection reads beside the judge's state and the reader's head features."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from reflectnet.documents.annotation import Span
from reflectnet.methods.ranked.judged.checking import Checks, as_checked, written
from reflectnet.methods.ranked.judged.finding import Search, likeness
from reflectnet.methods.ranked.judged.judging import Judgements
from reflectnet.methods.ranked.judged.names import lacking, path_words
from reflectnet.methods.ranked.judged.question import Form
from reflectnet.methods.ranked.judged.reading import Reading
from reflectnet.retrieval import engine
from reflectnet.scoring.labels import words

_FLOOR = -12.0  # lower log-probabilities all mean the same
_NO_RIVAL = 6.0  # the margin over a rival that does not exist, and the greatest that counts
_BREAK = re.compile(r"; |[.!?] ")  # between cells, or sentences


class FinderFeatures(NamedTuple):
    """Of a chunk. A margin is over the best of the other chunks."""

    ranker_logit: float
    ranker_margin: float
    cosine: float
    relevance_margin: float
    best_ranker_logit: float
    place: float
    """The logarithm of its place by relevance."""
    question_in_chunk: float
    """The share of the question's terms that it has."""
    question_in_title: float
    question_in_chunk_margin: float
    chunk_length: float
    is_table: float
    wants_yes_no: float
    wants_passage: float


class NameFeatures(NamedTuple):
    """What the question has, and the chunk, its file or the whole collection lacks."""

    chunk_lacks_name: float
    chunk_lacks_code: float
    chunk_lacks_number: float
    file_lacks_name: float
    file_lacks_code: float
    other_file_has_name: float
    """That its file lacks a name or a code that another file has."""
    file_is_singled_out: float
    """That its file has all the names and codes, where another lacks some."""
    collection_lacks_name: float
    collection_lacks_terms: float
    """As a share of the question's terms. This one sees a name that was typed with no capital."""
    path_has_terms: float
    """That its path has a term of the question that some other chunk's path lacks."""
    other_path_has_terms: float
    """That another chunk's path has a term of the question that this chunk and its path lack."""
    twin: float
    """How like it is to the likest chunk of another file. Among twins, only a name can tell the right one."""
    twin_and_lacks_term: float
    """`twin`, where its file lacks a name or the collection a term, and nothing singles its file out."""


class JudgeFeatures(NamedTuple):
    """Whether the judge says that the chunk answers the question. All 0 if it was not asked."""

    is_judged: float = 0.0
    judge_odds: float = 0.0
    judge_probability: float = 0.0
    judge_margin: float = 0.0
    best_judge_probability: float = 0.0
    """Of any chunk. This one is given even where the judge stopped before it came to the chunk."""


class CheckFeatures(NamedTuple):
    """How likely the judge is to write the short answer itself. All 0 if it was not asked."""

    is_checked: float = 0.0
    check_log_probability: float = 0.0
    check_probability: float = 0.0
    check_word_probability: float = 0.0
    """The same for each word, so that a long answer is not held against itself."""
    check_margin: float = 0.0
    """Over the chunk's other answers: for a yes, over no."""
    check_unlike_probability: float = 0.0
    """Of the likeliest answer that shares no word with it."""
    check_no_answer_probability: float = 0.0
    check_yes_no_margin: float = 0.0
    check_no_margin: float = 0.0
    """The same for a no alone. The judge leans to yes, so its no says more."""
    check_leans_to_no: float = 0.0
    """How far it prefers no, whichever answer this is. It speaks for a chunk that the judge's odds speak against."""


class AnswerFeatures(NamedTuple):
    """Of the short answer's words, and of those around it. All 0 if it has no span."""

    exactness: float = 0.0
    reader_margin: float = 0.0
    """Its heuristic score, over that of the best unlike answer in any chunk."""
    answer_length: float = 0.0
    is_list: float = 0.0
    is_part_of_list: float = 0.0
    """That another of the chunk's answers is a list that includes it."""
    answer_in_question: float = 0.0
    lacks_wanted_number: float = 0.0
    question_in_row: float = 0.0
    """The share of the question's terms in the answer's row or paragraph."""
    row_margin: float = 0.0
    """That share, less the best of the chunk's other rows."""
    row_lacks_name: float = 0.0
    """That its row and the title lack a name, code or number that the rest of the chunk has."""
    question_in_sentence: float = 0.0
    """The share of the question's terms in the answer's own sentence or cell."""
    lead_in_in_question: float = 0.0
    """The share of the terms before it there that are in the question. A cell's are its column's headers."""
    cell_lead_in_in_question: float = 0.0


GROUPS = FinderFeatures, NameFeatures, JudgeFeatures, CheckFeatures, AnswerFeatures


@dataclass
class Evidence:
    """All that stage one has learnt of one question. A place is a chunk's in `Search.found`."""

    search: Search
    judgements: Judgements
    readings: Sequence[Reading]
    checks: Checks

    def of_chunk(self, place: int) -> dict[str, float]:
        return _by_name(self._finder(place), self._names(place), self._judge(place))

    def of_reading(self, reading: Reading) -> dict[str, float]:
        return reading.head_features | _by_name(self._check(reading), self._answer(reading))

    def written(self, reading: Reading) -> str:
        return written(reading.answer, self.search.document_of(reading.place))

    def _finder(self, place: int) -> FinderFeatures:
        wording, found = self.search.wording, self.search.found
        chunk = found[place].chunk
        shares = [_share(wording.terms, terms) for terms in self._chunk_terms]
        passage = self.search.document_of(place).holder(chunk.start)
        return FinderFeatures(
            ranker_logit=found[place].ranker_logit,
            ranker_margin=_margin([other.ranker_logit for other in found], place),
            cosine=10 * found[place].cosine,  # as it is, it varies less than the scorer's least scale
            relevance_margin=_margin([other.relevance for other in found], place),
            best_ranker_logit=max(other.ranker_logit for other in found),
            place=math.log1p(place),
            question_in_chunk=shares[place],
            question_in_title=_share(wording.terms, engine.terms(chunk.title)),
            question_in_chunk_margin=shares[place] - max(shares),
            chunk_length=math.log1p(len(chunk.body.split())),
            is_table=bool(passage and passage.kind == "table"),
            wants_yes_no=wording.form == Form.YES_NO,
            wants_passage=wording.form == Form.PASSAGE,
        )

    def _names(self, place: int) -> NameFeatures:
        wording, findings, found = self.search.wording, self.search.findings, self.search.found[place]
        file_lacks = set(self.search.lacking_by_file[found.document])
        text = " ".join([*path_words(self.search.document_of(place)), found.chunk.text])
        in_path = self._terms_in_paths[place]
        other_files = [other for other in self.search.found if other.document != found.document]
        twin = max((likeness(found.chunk.body, other.chunk.body) for other in other_files), default=0.0)
        is_singled_out = not file_lacks and any(self.search.lacking_by_file)
        return NameFeatures(
            chunk_lacks_name=bool(lacking(wording.names, text)),
            chunk_lacks_code=bool(lacking(wording.codes, text)),
            chunk_lacks_number=bool(lacking(wording.numbers, text)),
            file_lacks_name=not file_lacks.isdisjoint(wording.names),
            file_lacks_code=not file_lacks.isdisjoint(wording.codes),
            other_file_has_name=found.lacks_name_of_other_file,
            file_is_singled_out=is_singled_out,
            collection_lacks_name=any(map(findings.lacks, file_lacks)),
            collection_lacks_terms=_share(wording.terms, findings.lacking_terms),
            path_has_terms=any(in_path - other for other in self._terms_in_paths),
            other_path_has_terms=any(other - in_path - self._chunk_terms[place] for other in self._terms_in_paths),
            twin=twin,
            twin_and_lacks_term=twin * bool(file_lacks or findings.lacking_terms) * (not is_singled_out),
        )

    def _judge(self, place: int) -> JudgeFeatures:
        if not self.judgements:
            return JudgeFeatures()
        best_odds = max(judgement.odds for judgement in self.judgements.values())
        if place not in self.judgements:
            return JudgeFeatures(best_judge_probability=_sigmoid(best_odds))
        odds = self.judgements[place].odds
        return JudgeFeatures(1.0, odds, _sigmoid(odds), odds - best_odds, _sigmoid(best_odds))

    def _check(self, reading: Reading) -> CheckFeatures:
        if reading.place not in self.checks:
            return CheckFeatures()
        check = self.checks[reading.place]
        document = self.search.document_of(reading.place)
        text = as_checked(reading.answer, document)
        in_chunk = [other for other in self.readings if other.place == reading.place]
        others = {as_checked(other.answer, document) for other in in_chunk} - {text}
        unlike = [other for other in others if set(words(other)).isdisjoint(words(text))]
        margin = _margin([check.answers[answer] for answer in (text, *others)], 0)
        return CheckFeatures(
            is_checked=1.0,
            check_log_probability=max(check.answers[text], _FLOOR),
            check_probability=math.exp(check.answers[text]),
            check_word_probability=math.exp(check.answers[text] / (1 + len(text.split()))),
            check_margin=margin,
            check_unlike_probability=max((math.exp(check.answers[other]) for other in unlike), default=0.0),
            check_no_answer_probability=math.exp(check.no_answer),
            check_yes_no_margin=0.0 if reading.answer.short else margin,
            check_no_margin=margin if reading.answer.yes_no == "NO" else 0.0,
            check_leans_to_no=0.0 if reading.answer.short else max(check.answers["no"] - check.answers["yes"], 0.0),
        )

    def _answer(self, reading: Reading) -> AnswerFeatures:
        spans = reading.answer.short
        if not spans:
            return AnswerFeatures()
        wording, chunk = self.search.wording, self.search.found[reading.place].chunk
        document = self.search.document_of(reading.place)
        text = self.written(reading)
        answer_words = set(words(text))
        unlike = [other for other in self.readings if answer_words.isdisjoint(words(self.written(other)))]
        lists = [other for other in self.readings if other.place == reading.place and len(other.answer.short) > 1]

        rows = self._rows(reading.place)
        row_index = next(index for index, row in enumerate(rows) if spans[0].start < row.end)
        row = rows[row_index]
        row_texts = [f"{chunk.title} {document.rendered(span, with_cues=True)}" for span in rows]
        shares = [_share(wording.terms, engine.terms(row_text)) for row_text in row_texts]
        keys = [*wording.names, *wording.codes, *wording.numbers]

        # The row up to the answer's first word, so that its cell's header is there, and the row after the answer.
        before = document.rendered(Span(row.start, spans[0].start + 1), with_cues=True)
        after = " ".join(document.words[spans[-1].end : row.end])
        lead_in = set(engine.terms(_BREAK.split(before)[-1])) - set(engine.terms(text))
        is_cell = any(word in document.cues for word in range(row.start, row.end))
        following = [] if is_cell else engine.terms(_BREAK.split(after)[0])
        return AnswerFeatures(
            exactness=max(reading.exactness, _FLOOR),
            reader_margin=_margin([other.score / 2 for other in (reading, *unlike)], 0),
            answer_length=math.log1p(len(text.split())),
            is_list=len(spans) > 1,
            is_part_of_list=any(answer_words < set(words(self.written(other))) for other in lists),
            answer_in_question=_share(set(engine.terms(text)), wording.terms),
            lacks_wanted_number=wording.wants_number and not any(map(str.isdigit, text)),
            question_in_row=shares[row_index],
            row_margin=_margin(shares, row_index) if len(rows) > 1 else 0.0,
            row_lacks_name=len(lacking(keys, row_texts[row_index])) > len(lacking(keys, chunk.text)),
            question_in_sentence=_share(wording.terms, [*lead_in, *following]),
            lead_in_in_question=_share(lead_in, wording.terms),
            cell_lead_in_in_question=is_cell * _share(lead_in, wording.terms),
        )

    def _rows(self, place: int) -> list[Span]:
        """The chunk's rows or paragraphs."""
        chunk, document = self.search.found[place].chunk, self.search.document_of(place)
        passages = dict.fromkeys(filter(None, map(document.passage_at, range(chunk.start, chunk.end))))
        return [Span(max(passage.start, chunk.start), min(passage.end, chunk.end)) for passage in passages]

    @cached_property
    def _chunk_terms(self) -> list[set[str]]:
        return [set(engine.terms(found.chunk.text)) for found in self.search.found]

    @cached_property
    def _terms_in_paths(self) -> list[frozenset[str]]:
        """For each chunk, the question's terms that its file's path has."""
        paths = (" ".join(path_words(self.search.document_of(place))) for place in range(len(self.search.found)))
        return [self.search.wording.terms.intersection(engine.terms(path)) for path in paths]


def _by_name(*groups: NamedTuple) -> dict[str, float]:
    return {name: float(value) for group in groups for name, value in group._asdict().items()}


def _sigmoid(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2


def _share(some: Collection[str], among: Iterable[str]) -> float:
    return len(set(some).intersection(among)) / max(len(some), 1)


def _margin(values: Sequence[float], index: int) -> float:
    """How far one value lies above the best of the others."""
    others = [*values[:index], *values[index + 1 :]]
    margin = values[index] - max(others) if others else _NO_RIVAL
    return min(max(margin, -_NO_RIVAL), _NO_RIVAL)
