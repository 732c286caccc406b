"""The exact spans of an answer that reflection has chosen: a list's parts, and the chance that their edges are right.

Reflection that chooses is taught that a near span will do, so it knows neither. The MRC model's heads do.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import torch
from numpy.typing import NDArray

from reflectnet.documents.annotation import AnswerType
from reflectnet.documents.document import JOINTS, Integers
from reflectnet.methods.spans import Spans, WindowBatch, says_nothing
from reflectnet.windows.labels import Tag
from reflectnet.windows.slicing import Window

_LIKELY = 0.2  # most answers are one short span, so the heads lean far that way. Chosen on NQ-mini train
_SPAN_TYPES = [AnswerType.SINGLE_SPAN, AnswerType.MULTI_SPAN]
_DEPTHS = {"(": 1, "[": 1, ")": -1, "]": -1}


@dataclass
class Heads:
    """The MRC model's logits for one window. Spans are in its positions, and words are numbered within it."""

    window: Window
    text: Callable[[Integers], str]
    type: NDArray[np.float32]  # (types,)
    start: NDArray[np.float32]  # (tokens,)
    end: NDArray[np.float32]  # (tokens,)
    tags: NDArray[np.float32]  # (tokens, 3)

    @classmethod
    def of(cls, windows: WindowBatch, row: int) -> "Heads":
        window, output = windows.windows[row], windows.output
        unpadded = row, slice(len(window.ids))
        logits = output.type[row], output.start[unpadded], output.end[unpadded], output.tags[unpadded]
        return cls(window, windows.model.tokenizer.text, *(tensor.float().cpu().numpy() for tensor in logits))

    def parts(self, spans: Spans) -> Spans:
        """Tagged parts grow to their whole names, and a list that is one span is cut at its joints."""
        starts, ends = self._words
        runs = [range(starts.searchsorted(start), ends.searchsorted(end, "right")) for start, end in spans]
        runs = [run for run in self._grown(runs) if self._is_part(run)] if len(runs) > 1 else runs
        parts: list[range] = []
        for run in runs:
            is_whole_cell = len(runs) > 1 and not (self._touch(run.start) or self._touch(run.stop))  # or item
            parts += [run] if is_whole_cell else self._cut(run)
        return [(int(starts[part[0]]), int(ends[part[-1]])) for part in parts] or spans

    def exactness(self, spans: Spans) -> float:
        """The log-probability that spans are wanted and have these outer edges, if the answer is here."""
        window = self.window
        first = spans[0][0]
        last = spans[-1][1] - 1
        positions = np.arange(len(window.ids))
        whole = window.whole
        # The rival edges: those in the same passage, table or list that would still leave some of this answer.
        starts = window.can_start & (whole == whole[first]) & (positions <= last)
        ends = window.can_end & (whole == whole[last]) & (positions >= first)
        start = self.start[first] - _log_sum_exp(self.start[starts])
        end = self.end[last] - _log_sum_exp(self.end[ends])
        wants_span = _log_sum_exp(self.type[_SPAN_TYPES]) - _log_sum_exp(self.type[AnswerType.LONG_ONLY :])
        return float(start + end + wants_span)

    def _grown(self, runs: list[range]) -> list[range]:
        """Each run takes in the neighbours that the tags lean to, up to the last one that says something."""
        taken = {word for run in runs for word in run}
        for run in runs:
            for edge, step in ((run[0], -1), (run[-1], 1)):
                word = reached = edge
                while self._continues(word, word + step):
                    word += step
                    reached = reached if word not in taken and says_nothing(self._word(word)) else word
                taken.update(range(edge, reached + step, step))
        joined: list[range] = []
        for word in sorted(taken):
            continues_run = word - 1 in taken and self._touch(word)
            start = joined.pop().start if continues_run else word
            joined.append(range(start, word + 1))
        return joined

    def _continues(self, word: int, neighbour: int) -> bool:
        if not self._touch(max(word, neighbour)) or self._word(neighbour) in {*JOINTS, *_DEPTHS}:
            return False
        return bool(1 - self._tags[neighbour, Tag.OUTSIDE] > _LIKELY)

    def _is_part(self, run: range) -> bool:
        """A stray "the" or "$" is not, but the "a" of "a, b and c" is."""
        is_listed = self._touch(run.stop) and self._word(run.stop) in JOINTS
        return is_listed or not says_nothing(" ".join(map(self._word, run)))

    def _cut(self, run: range) -> list[range]:
        """Where the tags begin a part. In what is known to be a list, also where its wording does."""
        joints = list(self._joints(run))
        tagged = [joint for joint in joints if self._tags[joint.stop, Tag.BEGIN] > _LIKELY]
        is_list = bool(tagged) or _softmax(self.type[_SPAN_TYPES])[1] > _LIKELY
        cuts = [joint for joint in joints if joint in tagged or (is_list and self._divides(joint, joint == joints[-1]))]
        part_starts = [run.start, *(cut.stop for cut in cuts)]
        part_ends = [*(cut.start for cut in cuts), run.stop]
        return list(map(range, part_starts, part_ends))

    def _joints(self, run: range) -> Iterator[range]:
        """Such as ", and", with words on both sides and outside brackets."""
        depth = 0
        for is_joint, group in groupby(run, lambda word: self._word(word) in JOINTS):
            words = list(group)
            depth += sum(_DEPTHS.get(self._word(word), 0) for word in words)
            if is_joint and depth <= 0 and run.start < words[0] and words[-1] < run[-1]:
                yield range(words[0], words[-1] + 1)

    def _divides(self, joint: range, is_last: bool) -> bool:
        """Not the first "and" of "Bosnia and Herzegovina, Chad and Peru", nor the comma of "1,000" or "May 3, 1932"."""
        before, *marks, after = map(self._word, range(joint.start - 1, joint.stop + 1))
        if marks == [","]:
            return not (before[-1:] + after[:1]).isdigit()
        return is_last or marks not in (["and"], ["or"])

    @cached_property
    def _words(self) -> tuple[Integers, Integers]:
        return self.window.words()

    @cached_property
    def _tags(self) -> NDArray[np.float32]:
        """(words, 3): probabilities. A word takes those of its first sub-word."""
        return _softmax(self.tags[self._words[0]])

    def _word(self, word: int) -> str:
        starts, ends = self._words
        return self.text(self.window.ids[starts[word] : ends[word]]).strip()

    def _touch(self, word: int) -> bool:
        """Whether it follows the word before with no marker or cue between them, as within a cell or a sentence."""
        starts, ends = self._words
        if not 0 < word < len(starts) or ends[word - 1] != starts[word]:
            return False
        return bool(self.window.passage[starts[word - 1]] == self.window.passage[starts[word]])


def _log_sum_exp(logits: NDArray[np.float32]) -> float:
    return float(torch.from_numpy(logits).logsumexp(0))


def _softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """Over the last dimension."""
    return torch.from_numpy(logits).softmax(-1).numpy()
