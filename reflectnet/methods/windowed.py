"""What the methods that read windows of sub-words have in common."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from reflectnet.config import Config
from reflectnet.methods.base import Candidate, Prepared, Question, Sampler
from reflectnet.methods.effort import Effort
from reflectnet.methods.ordering import top_by_heuristic
from reflectnet.methods.runner import Excerpts, Place, Runner, best_first, require_finite
from reflectnet.methods.spans import best_spans
from reflectnet.models.batch import Batch
from reflectnet.models.decoding import best_scores
from reflectnet.models.mrc import MASKED, MrcOutput
from reflectnet.retrieval.excerpts import within_budget
from reflectnet.windows.sampling import WindowSampler
from reflectnet.windows.store import TokenStore
from reflectnet.windows.tokens import Excerpt, Query


class _Row(NamedTuple):
    """Where a window's logits are."""

    output: MrcOutput
    number: int


class WindowedMethod:
    """Its query is a question and its documents in sub-words, as a token store holds them."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.model = runner.model

    @property
    def can_reflect(self) -> bool:
        return self.model.reflection is not None

    def prepare(self, questions: Sequence[Question], effort: Effort) -> list[Prepared[Query]]:
        texts = [question.text for question in questions]
        selections = [question.collection.select(question.text) for question in questions]
        documents = [selection.documents for selection in selections]
        queries = self.model.tokenizer.queries(list(zip(texts, documents, strict=True)))
        return [
            Prepared(query, selection, self.model.slicer.cuts(len(query.question)))
            for query, selection in zip(queries, selections, strict=True)
        ]

    def excerpts(self, query: Query, effort: Effort) -> list[Excerpt]:
        """All of each document; or, where they are over the budget, the parts that BM25 likes best."""
        return within_budget(self.model.tokenizer, query, effort.page_budget)

    def top_answers(self, queries: Sequence[Query], effort: Effort) -> list[list[Candidate]]:
        """Each question's top-1 answer over all its windows, and any runners-up that are asked for."""
        excerpts = [self.excerpts(query, effort) for query in queries]
        if effort.answers == 1:
            return _winners(self.runner, excerpts, effort)
        window_answers = self.runner.slide(excerpts, decode=partial(best_spans, effort=effort))
        return [top_by_heuristic(candidates, effort.answers) for candidates in window_answers]

    def reads_whole(self, query: Query, *efforts: Effort) -> bool:
        return all(query.size <= effort.page_budget for effort in efforts)

    def sampler(self, store: TokenStore, questions: Sequence[int], config: Config, cache: Path) -> Sampler:
        mrc = config.mrc
        return WindowSampler(
            store, questions, self.model.slicer, mrc.negatives, mrc.hard_negatives, mrc.hard_unanswerable
        )


def _winners(runner: Runner, excerpts: Excerpts, effort: Effort) -> list[list[Candidate]]:
    """Each question's top-1 answer, if it has one.

    An NQ page has some forty windows. Making a candidate of each would take longer than a GPU takes to read them. So
    the logits stay on the device, and only the window with the best score is decoded in full.
    """
    found: list[list[Candidate]] = [[] for _ in excerpts]
    lengths = runner.answerable_windows(excerpts)
    if not lengths:
        return found

    rows: dict[Place, _Row] = {}
    batch_scores = []
    logit_sums = []
    for places, windows in runner.read(excerpts, lengths):
        output = windows.output
        rows |= {place: _Row(output, number) for number, place in enumerate(places)}
        batch_scores.append(best_scores(output, windows.batch, runner.model.windows.max_answer, effort.max_words))
        logit_sums.append(output.start.sum() + output.end.sum())
    require_finite(torch.stack(logit_sums))

    scores = zip(torch.cat(batch_scores).tolist(), rows, strict=True)
    best_places: dict[int, Place] = {}
    for *_, place in sorted(best_first(score, place, excerpts) for score, place in scores):
        best_places.setdefault(place.question, place)

    best_lengths = {place: lengths[place] for place in best_places.values()}
    for _, windows in runner.read(excerpts, best_lengths, logits=partial(_gathered, rows)):
        for question, candidates in zip(windows.questions, best_spans(windows, effort), strict=True):
            found[question] = candidates
    return found


def _gathered(rows: Mapping[Place, _Row], places: Sequence[Place], batch: Batch) -> MrcOutput:
    """The logits of windows that were read in other batches, padded or cut to this one's length."""
    by_window = [[head[rows[place].number] for head in rows[place].output] for place in places]
    types, *token_heads = zip(*by_window, strict=True)
    length = batch.ids.shape[1]
    padded = (pad_sequence(list(head), batch_first=True, padding_value=MASKED)[:, :length] for head in token_heads)
    return MrcOutput(torch.stack(types), *padded)
