"""The one driver, from questions and their collections to answers. An NQ example is a collection of one document.

`ask`, `predict`, `calibrate` and `teach` all get their candidates from `propose`. A run has its queries in a token
store already, and joins at `find`, or for mining at the method's own `propose`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from reflectnet.datasets.example import Example
from reflectnet.documents.annotation import Annotation
from reflectnet.documents.document import Document
from reflectnet.methods.base import AnyMethod, Candidate, Prepared, Question, Scored
from reflectnet.methods.effort import Effort
from reflectnet.methods.ordering import as_passage, distinct
from reflectnet.reading.merging import merge_ranked
from reflectnet.reading.policy import Policy, Score
from reflectnet.reading.predictor import Predictor
from reflectnet.retrieval.collection import InMemory
from reflectnet.scoring.calibration import Calibration
from reflectnet.scoring.tally import CLOSEST_PASSAGES
from reflectnet.scoring.verdict import Verdict

Item = TypeVar("Item")

_QUESTIONS_AT_ONCE = 64  # each holds its own selection until it is answered
_WORDS_AT_ONCE = 2**18  # questions on short documents share batches; those on long ones take turns, to spare memory


class Proposed(NamedTuple):
    prepared: Prepared[Any]
    candidates: list[Candidate]


class Cited(NamedTuple):
    """A verdict, with the document that it points into."""

    verdict: Verdict
    document: Document
    source: str | int


class Result(NamedTuple):
    """For one question."""

    answers: list[Cited]
    """Up to `top_k`, from best to worst."""
    read_in_part: bool
    question_cut: bool
    closest: list[Cited]
    """Up to three passages, as `long_only` answers, from best to worst."""
    disagreeing: list[Cited]
    """Empty, or the best answer and one from another file that excludes it. Then neither suffices."""
    meaning_is_complete: bool


def answer(members: Sequence[Predictor], questions: Iterable[Question], policy: Policy) -> Iterator[Result]:
    """Several members are an ensemble."""
    for group in in_groups(questions, _QUESTIONS_AT_ONCE):
        by_member = [list(_answer_alone(member, group, policy)) for member in members]
        for results in zip(*by_member, strict=True):
            yield _merged(results, policy.top_k)


def propose(method: AnyMethod, questions: Iterable[Question], effort: Effort) -> Iterator[list[Proposed]]:
    """Each question's candidates, in order, in groups that are small enough to be reflected on together."""
    for group in in_groups(questions, _QUESTIONS_AT_ONCE):
        for batch in _by_words(method.prepare(group, effort)):
            candidates = method.propose([prepared.query for prepared in batch], effort)
            yield list(map(Proposed, batch, candidates))


def propose_for_reuse(predictor: Predictor, examples: Sequence[Example], effort: Effort) -> list[Proposed]:
    """For candidates that are reflected on more than once. They carry their states, so the encoder runs only here."""
    method = predictor.method
    batches = propose(method, questions_of(examples, effort.reads_everything), effort)
    proposals = [proposed for batch in batches for proposed in batch]
    shown = [shortlist for proposed in proposals for shortlist in method.shortlists(proposed.candidates, effort)]
    with_states = predictor.runner.with_states([proposed.candidates for proposed in proposals], shown)
    return [Proposed(proposed.prepared, kept) for proposed, kept in zip(proposals, with_states, strict=True)]


def choose(
    method: AnyMethod, candidates: Sequence[Sequence[Candidate]], effort: Effort, score: Score
) -> list[list[Scored]]:
    """Each question's best answers by this score."""
    return method.by_heuristic(candidates, effort) if score == "heuristic" else method.reflect(candidates, effort)


def find(predictor: Predictor, queries: Sequence[Any], policy: Policy) -> list[list[Scored]]:
    """Both stages, for queries that are prepared already."""
    effort = policy.narrow(predictor.effort)
    return choose(predictor.method, predictor.method.propose(queries, effort), effort, policy.score)


def questions_of(examples: Iterable[Example], reads_everything: bool) -> Iterator[Question]:
    """Files are selected from as `ask` does it, and a data set's page is given whole, as in a run."""
    held: list[Document] = []
    collection = InMemory(held)
    for example in examples:
        documents = [example.document, *example.others]
        if list(map(id, documents)) != list(map(id, held)):  # or else the last question's search index serves again
            held = documents
            collection = InMemory(documents, whole=reads_everything or example.data_set != "files")
        yield Question(example.question, collection, wants_span=example.data_set != "files")


def in_groups(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while group := list(islice(remaining, size)):
        yield group


def _answer_alone(predictor: Predictor, questions: Sequence[Question], policy: Policy) -> Iterator[Result]:
    effort = policy.narrow(predictor.effort)
    for batch in propose(predictor.method, questions, effort):
        chosen = choose(predictor.method, [proposed.candidates for proposed in batch], effort, policy.score)
        for proposed, answers in zip(batch, chosen, strict=True):
            yield _result(proposed.prepared, answers, predictor.calibration, policy)


def _result(prepared: Prepared[Any], answers: Sequence[Scored], calibration: Calibration, policy: Policy) -> Result:
    selection = prepared.selection

    def cited(scored: Scored) -> Cited:
        document = selection.documents[scored.document]
        return Cited(
            policy.most_that_is_sure(calibration, scored, document), document, selection.sources[scored.document]
        )

    best = answers[0] if answers else None
    # A method that scores no passages of its own has those of its answers.
    closest = (best and best.closest) or distinct(
        as_passage(scored, selection.documents[scored.document]) for scored in answers
    )
    return Result(
        answers=list(map(cited, answers)),
        read_in_part=selection.is_partial or any(scored.candidate.read_in_part for scored in answers),
        question_cut=prepared.question_cut,
        closest=list(map(cited, islice(closest, CLOSEST_PASSAGES))),
        disagreeing=[cited(best), cited(best.contradiction)] if best and best.contradiction else [],
        meaning_is_complete=prepared.meaning_is_complete,
    )


def _merged(results: Sequence[Result], top_k: int) -> Result:
    """Each member made its own selection, so the documents are first numbered alike."""
    if len(results) == 1:
        return results[0]
    identities = sorted({_identity(cited) for result in results for cited in result.answers})
    by_answer: dict[tuple[int, Annotation], Cited] = {}
    lists = []
    for result in results:
        verdicts = [cited.verdict._replace(document=identities.index(_identity(cited))) for cited in result.answers]
        for verdict, cited in zip(verdicts, result.answers, strict=True):
            by_answer.setdefault((verdict.document, verdict.answer), cited)
        lists.append(verdicts)
    merged = merge_ranked(lists)[:top_k]
    return Result(
        [by_answer[verdict.document, verdict.answer]._replace(verdict=verdict) for verdict in merged],
        read_in_part=any(result.read_in_part for result in results),
        question_cut=any(result.question_cut for result in results),
        closest=max((result.closest for result in results), key=len),
        disagreeing=max((result.disagreeing for result in results), key=len),
        meaning_is_complete=all(result.meaning_is_complete for result in results),
    )


def _identity(cited: Cited) -> tuple[str, str]:
    """Two documents can have one name."""
    return cited.document.text, str(cited.source)


def _by_words(questions: Iterable[Prepared[Any]]) -> Iterator[list[Prepared[Any]]]:
    batch = []
    words = 0
    for prepared in questions:
        batch.append(prepared)
        words += sum(len(document.words) for document in prepared.selection.documents)
        if words >= _WORDS_AT_ONCE:
            yield batch
            batch = []
            words = 0
    if batch:
        yield batch
