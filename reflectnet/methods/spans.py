"""From the MRC model's logits for a batch of windows to candidates."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from reflectnet.documents.annotation import Annotation, AnswerType, Span, YesNo
from reflectnet.methods.base import Candidate
from reflectnet.methods.effort import Effort
from reflectnet.models.batch import Batch
from reflectnet.models.decoding import Decoded, decode_in_turn, tagged_spans
from reflectnet.models.features import HeadFeatures, head_features
from reflectnet.models.model import Model
from reflectnet.models.mrc import MrcOutput
from reflectnet.models.reflection import mark_answer, pack_window
from reflectnet.windows.slicing import Window
from reflectnet.windows.tokens import Excerpt

Spans = list[tuple[int, int]]
"""Positions in a window: each span's start, and its exclusive end."""

YES_NO: dict[AnswerType, YesNo] = {AnswerType.YES: "YES", AnswerType.NO: "NO"}
NO_ANSWER_LOGIT = "no_answer_logit"  # a feature that no scorer reads: one ablation takes it off the heuristic score
_FILLERS = frozenset("a an and as at be by for from in is it its of on or that the to was were with".split())  # noqa: SIM905


class WindowAnswer(NamedTuple):
    """A candidate, and where it stands in its window."""

    candidate: Candidate
    row: int
    """Its window's place in the batch."""
    kind: AnswerType
    """As it was decoded. A multi-span answer that turns out to have one span is still of that kind."""
    start: int
    end: int
    """The span that was decoded. An answer of any type has one."""
    short: Spans

    @property
    def is_filler(self) -> bool:
        """Whether its short answer is no more than a "the" or a full stop."""
        return bool(self.short) and says_nothing(" ".join(self.candidate.texts))


@dataclass(frozen=True)
class WindowBatch:
    """Windows that the MRC model has read. Each sequence has one entry for each row of the batch."""

    model: Model
    questions: Sequence[int]
    excerpts: Sequence[Excerpt]
    windows: Sequence[Window]
    batch: Batch
    output: MrcOutput

    def in_turn(self, max_words: int | None, kind: AnswerType | None = None) -> Iterator[Decoded]:
        """Each window's best span, then its best that does not overlap that one, and so on."""
        return decode_in_turn(self.output, self.batch, self.model.windows.max_answer, max_words, kind)

    def answers(self, decoded: Decoded, short: Sequence[Spans] | None = None) -> Iterator[WindowAnswer]:
        """One for each window that has a decoded span. `short` has each row's short answers, if they are known."""
        features = head_features(self.output, decoded).tolist()
        kinds = map(AnswerType, decoded.type.tolist())
        starts = decoded.start.tolist()
        ends = (decoded.end + 1).tolist()
        for row, (kind, start, end, score) in enumerate(zip(kinds, starts, ends, decoded.score.tolist(), strict=True)):
            if score == -math.inf:
                continue
            spans = short[row] if short else self._short_spans(row, kind, start, end)
            named = HeadFeatures(*features[row])._asdict() | {NO_ANSWER_LOGIT: self._no_answer_logits[row]}
            yield WindowAnswer(self._candidate(row, kind, start, spans, score, named), row, kind, start, end, spans)

    def in_words(self, row: int, spans: Spans) -> tuple[Span, ...]:
        """From positions in a window to words of its document."""
        shift = self.windows[row].shift
        return tuple(self.excerpts[row].document.to_words(start + shift, end + shift) for start, end in spans)

    def _short_spans(self, row: int, kind: AnswerType, start: int, end: int) -> Spans:
        if kind == AnswerType.SINGLE_SPAN:
            return [(start, end)]
        if kind == AnswerType.MULTI_SPAN:
            window = self.windows[row]
            return tagged_spans(self._tags[row], window, int(window.whole[start])) or [(start, end)]
        return []

    def _candidate(
        self, row: int, kind: AnswerType, start: int, spans: Spans, score: float, features: dict[str, float]
    ) -> Candidate:
        window = self.windows[row]
        excerpt = self.excerpts[row]
        passage = int(window.passage[start])

        # The long answer is the passage that holds the span. Of a row or an item, it may be the whole table or list.
        leaves_passage = any(window.passage[span_start] != passage for span_start, _ in spans)
        if self._wants_whole[row][start] or leaves_passage:
            long = Span(*excerpt.document.wholes[passage].tolist())
            in_long = window.whole == window.whole[start]
        else:
            long = Span(*excerpt.document.bounds[passage].tolist())
            in_long = window.passage == passage

        answer = Annotation(long, self.in_words(row, spans), YES_NO.get(kind, "NONE"))
        return Candidate(
            answer=answer,
            document=excerpt.number,
            texts=self.model.tokenizer.answer_texts(excerpt.document, answer),
            score=score,
            features=features,
            window=pack_window(window.ids, window.segments, mark_answer(in_long, kind, spans)),
            read_in_part=excerpt.is_partial,
        )

    @cached_property
    def _tags(self) -> list[list[int]]:
        return self.output.tags.argmax(2).tolist()

    @cached_property
    def _wants_whole(self) -> list[list[int]]:
        return self.output.whole.argmax(2).tolist()

    @cached_property
    def _no_answer_logits(self) -> list[float]:
        return self.output.type[:, AnswerType.NO_ANSWER].tolist()


def best_spans(windows: WindowBatch, effort: Effort) -> list[list[Candidate]]:
    """Each window's best span of its likeliest type. If more answers are wanted, its next best follow as runners-up."""
    found: list[list[Candidate]] = [[] for _ in windows.windows]
    for turn, decoded in enumerate(islice(windows.in_turn(effort.max_words), effort.answers)):
        for answer in windows.answers(decoded):
            if turn == 0:
                found[answer.row].append(answer.candidate)
            elif not answer.is_filler:
                found[answer.row].append(replace(answer.candidate, is_runner_up=True))
    return found


def says_nothing(text: str) -> bool:
    words = "".join(letter if letter.isalnum() else " " for letter in text).split()
    return _FILLERS.issuperset(words)
