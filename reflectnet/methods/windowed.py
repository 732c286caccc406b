"""What the methods that read windows of sub-words have in common."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from reflectnet.config import Config
from reflectnet.errors import UserError
from reflectnet.methods.base import Candidate, Prepared, Question, Sampler
from reflectnet.methods.effort import Effort
from reflectnet.methods.ordering import top_by_heuristic
from reflectnet.methods.runner import Runner
from reflectnet.methods.spans import WindowBatch, best_spans
from reflectnet.models.batch import Batch, build_ahead, collate, in_batches, pinned
from reflectnet.models.decoding import best_scores
from reflectnet.models.mrc import MASKED, MrcOutput
from reflectnet.retrieval.excerpts import within_budget
from reflectnet.system import gpus, hardware
from reflectnet.windows.sampling import WindowSampler
from reflectnet.windows.slicing import Slicer, Window
from reflectnet.windows.store import TokenStore
from reflectnet.windows.tokens import Excerpt, Query


class Place(NamedTuple):
    """Where a window lies."""

    question: int
    excerpt: int
    window: int


class _Sliced(NamedTuple):
    places: Sequence[Place]
    excerpts: list[Excerpt]
    windows: list[Window]
    batch: Batch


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


def answerable_windows(slicer: Slicer, excerpts: Sequence[Sequence[Excerpt]]) -> dict[Place, int]:
    """The length of each window that can hold an answer."""
    lengths = {}
    for question, question_excerpts in enumerate(excerpts):
        for excerpt_index, excerpt in enumerate(question_excerpts):
            sizes = len(excerpt.question), len(excerpt.document.ids)
            excerpt_lengths = slicer.lengths(*sizes)
            for window in slicer.answerable(*sizes, excerpt.document.passages).tolist():
                lengths[Place(question, excerpt_index, window)] = excerpt_lengths[window]
    return lengths


@torch.no_grad()
def read(
    runner: Runner, excerpts: Sequence[Sequence[Excerpt]], lengths: Mapping[Place, int]
) -> Iterator[tuple[Sequence[Place], WindowBatch]]:
    """Run the MRC model over these windows. Nothing here waits for the device until the last batch is given."""
    is_finite = torch.ones((), dtype=torch.bool, device=runner.device)
    batches = in_batches(lengths, runner.batch_size, runner.device)
    for sliced in build_ahead(partial(_slice, runner, excerpts), batches):
        batch = _on_device(sliced.batch, runner.device)
        with hardware.autocast(runner.device, runner.precision), gpus.attention_for_any_length():
            output = runner.model.mrc(batch)
        is_finite &= (output.start + output.end).isfinite().all()
        questions = [place.question for place in sliced.places]
        yield sliced.places, WindowBatch(runner.model, questions, sliced.excerpts, sliced.windows, batch, output)
    if not is_finite:
        raise UserError("The model's output is not finite: its weights are damaged, or it overflows in fp16")


def _slice(runner: Runner, excerpts: Sequence[Sequence[Excerpt]], places: Sequence[Place]) -> _Sliced:
    slicer = runner.model.slicer
    sources = [excerpts[place.question][place.excerpt] for place in places]
    windows = [slicer.window(excerpt, place.window) for excerpt, place in zip(sources, places, strict=True)]
    batch = collate(windows, slicer.pair.padding, hardware.CPU)
    return _Sliced(places, sources, windows, Batch(*(pinned(field, runner.device) for field in batch)))


def _on_device(batch: Batch, device: torch.device) -> Batch:
    return Batch(*(field.to(device, non_blocking=True) for field in batch))


def _winners(runner: Runner, excerpts: Sequence[Sequence[Excerpt]], effort: Effort) -> list[list[Candidate]]:
    """Each question's top-1 answer, if it has one.

    An NQ page has some forty windows. Making a candidate of each would take longer than a GPU takes to read them. So
    the logits stay on the device, and only the window with the best score is decoded in full.
    """
    slicer = runner.model.slicer
    lengths = answerable_windows(slicer, excerpts)
    rows: dict[Place, tuple[MrcOutput, int]] = {}
    batch_scores = []
    for places, windows in read(runner, excerpts, lengths):
        rows |= {place: (windows.output, row) for row, place in enumerate(places)}
        batch_scores.append(best_scores(windows.output, windows.batch, slicer.config.max_answer, effort.max_words))
    scores = dict(zip(rows, torch.cat(batch_scores).tolist(), strict=True)) if rows else {}

    def order(place: Place) -> tuple[float, int, Place]:
        return -scores[place], excerpts[place.question][place.excerpt].document.digest, place

    best_places: dict[int, Place] = {}
    for place in sorted(scores, key=order):
        best_places.setdefault(place.question, place)

    found: list[list[Candidate]] = [[] for _ in excerpts]
    best_lengths = {place: lengths[place] for place in best_places.values()}
    for places in in_batches(best_lengths, runner.batch_size, runner.device):
        sliced = _slice(runner, excerpts, places)
        batch = _on_device(sliced.batch, runner.device)
        output = _gathered([rows[place] for place in places], length=batch.ids.shape[1])
        questions = [place.question for place in places]
        windows = WindowBatch(runner.model, questions, sliced.excerpts, sliced.windows, batch, output)
        for question, candidates in zip(questions, best_spans(windows, effort), strict=True):
            found[question] = candidates
    return found


def _gathered(rows: Sequence[tuple[MrcOutput, int]], length: int) -> MrcOutput:
    """One row of each of several outputs, as one output for a batch of this length."""
    types, *token_logits = zip(*([logits[row] for logits in output] for output, row in rows), strict=True)
    padded = (pad_sequence(list(head), batch_first=True, padding_value=MASKED)[:, :length] for head in token_logits)
    return MrcOutput(torch.stack(types), *padded)
