"""A right and a wrong answer in one window: the gold span, and the MRC model's best span that does not overlap it.

Mining gives reflection one answer for each window, so its encoder has no reason to look at which one is marked. These
pairs give it that reason, and show whether it does. Both answers have the same head features: only the marks differ.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import pyarrow as pa
import torch
from msgspec import Struct
from msgspec.structs import replace

from reflectnet.documents.annotation import AnswerType
from reflectnet.methods.base import Candidate
from reflectnet.methods.caching import cached
from reflectnet.methods.runner import Place, Runner
from reflectnet.methods.spans import WindowBatch
from reflectnet.models.decoding import Decoded, decode, exclude_span
from reflectnet.reading.labelling import Truth, targets
from reflectnet.training.checking import truth_of
from reflectnet.windows.labels import CLS, label_window, split_windows
from reflectnet.windows.store import TokenStore
from reflectnet.windows.tokens import Target

# A multi-span answer's rival could be tagged just as it is, and a yes or a no has no span to move.
_TYPES = (AnswerType.SINGLE_SPAN, AnswerType.LONG_ONLY)
_SCORED_AT_ONCE = 256  # pairs


class Pair(Struct, frozen=True, array_like=True):
    right: Candidate
    wrong: Candidate
    differs: tuple[bool, bool]
    """Whether the long answers differ in being right, and whether the short ones do."""


class Pairs:
    """At most one for each question of a store, kept on disk."""

    def __init__(self, table: pa.Table) -> None:
        self._column = table.column(0)
        self._decoder = msgspec.msgpack.Decoder(Pair | None)

    def __getitem__(self, question: int) -> Pair | None:
        pair: Pair | None = self._decoder.decode(self._column[question].as_py())
        return pair

    def __iter__(self) -> Iterator[Pair]:
        return filter(None, map(self.__getitem__, range(len(self._column))))


def find_pairs(runner: Runner, store: TokenStore, cache: Path, chunk_size: int, title: str) -> Pairs:
    """The MRC model reads one window of each answerable question."""

    def work(questions: range) -> list[Pair | None]:
        found = {question: pair for kind in _TYPES for question, pair in _pairs(runner, store, questions, kind)}
        return list(map(found.get, questions))

    return Pairs(cached(work, store, runner.model.mrc_fingerprint(), cache / "rivals", chunk_size, title))


def heuristic_margins(pairs: Sequence[Pair]) -> list[float]:
    """By how much the MRC model prefers each right answer."""
    return [pair.right.score - pair.wrong.score for pair in pairs]


def reflection_margins(runner: Runner, pairs: Sequence[Pair]) -> list[float]:
    """By how much reflection does."""
    margins = []
    for start in range(0, len(pairs), _SCORED_AT_ONCE):
        # One at a time through the scorer, so that equal inputs give exactly equal logits.
        answers = [[answer] for pair in pairs[start : start + _SCORED_AT_ONCE] for answer in (pair.right, pair.wrong)]
        logits = [scored.given for [scored] in runner.score(answers)]
        margins += [right - wrong for right, wrong in zip(logits[::2], logits[1::2], strict=True)]
    return margins


def _pairs(runner: Runner, store: TokenStore, questions: range, kind: AnswerType) -> Iterator[tuple[int, Pair]]:
    """Of those questions whose gold answer is of this type."""
    slicer = runner.model.slicer
    chosen = [question for question in questions if store.target(question).type == kind]
    lengths = {}
    for number, question in enumerate(chosen):
        positive, _ = split_windows(slicer.layout(*store.sizes(question)), store.target(question))
        if positive:
            window = positive[len(positive) // 2]  # which has the most text on both sides of the answer
            lengths[Place(number, 0, window)] = slicer.lengths(*store.sizes(question))[window]

    for _, windows in runner.read([[store[question]] for question in chosen], lengths):
        in_batch = [chosen[number] for number in windows.questions]
        gold = _gold_spans(windows, [store.target(question) for question in in_batch])
        rivals = decode(windows.output, exclude_span(windows.batch, gold), slicer.config.max_answer, kind=kind)
        gold_by_row = {answer.row: answer.candidate for answer in windows.answers(gold)}
        for rival in windows.answers(rivals):
            question = in_batch[rival.row]
            truth = truth_of(store, question, runner.model.tokenizer)
            if rival.row in gold_by_row and (pair := _paired(truth, gold_by_row[rival.row], rival.candidate)):
                yield question, pair


def _gold_spans(windows: WindowBatch, gold: Sequence[Target]) -> Decoded:
    """As if they had been decoded. One that the MRC model could not give has a score of minus infinity."""
    output = windows.output
    documents = [excerpt.document for excerpt in windows.excerpts]
    labels = list(map(label_window, windows.windows, documents, gold))
    columns = torch.tensor([(label.type, label.start, label.end) for label in labels], device=output.start.device)
    kinds, starts, ends = columns.unbind(1)  # each (batch,)
    rows = torch.arange(len(labels), device=starts.device)
    scores = output.start[rows, starts] + output.end[rows, ends] - output.start[:, CLS] - output.end[:, CLS]
    return Decoded(kinds, starts, ends, scores.masked_fill(~windows.batch.can_start[rows, starts], -torch.inf))


def _paired(truth: Truth, gold: Candidate, rival: Candidate) -> Pair | None:
    """None if the rival is as right as the gold span, as it is where another annotator chose it."""
    gold_long, gold_short = targets(truth, gold)
    rival_long, rival_short = targets(truth, rival)
    differs = gold_long > rival_long, gold_short > rival_short
    if not differs[gold.given_output]:
        return None
    # Reflection only ever scores the MRC model's choice, so it is that one's features that both get.
    features = max(gold, rival, key=lambda candidate: candidate.score).features
    return Pair(replace(gold, features=features), replace(rival, features=features), differs)
