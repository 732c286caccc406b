"""Stage one's answers for a batch of windows: the paper's one each, or candidates of every type."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, islice
from typing import cast

import numpy as np
import torch

from reflectnet.documents.annotation import Annotation, AnswerType, Span, YesNo
from reflectnet.models.batch import Batch
from reflectnet.models.checker import BETWEEN_PARTS, WORDS, Asked, Checker, Reply, wording
from reflectnet.models.decoding import Decoded, decode, decode_in_turn, tagged_spans
from reflectnet.models.features import head_features
from reflectnet.models.model import Model
from reflectnet.models.mrc import MrcOutput
from reflectnet.models.reflection import mark_answer
from reflectnet.reading.exact import Heads, Spans, says_nothing
from reflectnet.reading.guess import Check, Exact, Guess
from reflectnet.retrieval.bm25 import terms
from reflectnet.windows.labels import CLS
from reflectnet.windows.slicing import Window
from reflectnet.windows.tokens import Excerpt

_YES_NO: dict[AnswerType, YesNo] = {AnswerType.YES: "YES", AnswerType.NO: "NO"}
_OPPOSITE = {AnswerType.YES: AnswerType.NO, AnswerType.NO: AnswerType.YES}
_BREAK = re.compile(r" ; |[.!?] ")  # between cells, or sentences
_SPANS = 3  # single spans proposed from each window
_UNLIKELY = math.log(0.1)  # another type is proposed only above this
_AROUND = 160  # sub-words that reflection reads around each of several candidates


@dataclass
class Proposals:
    model: Model
    excerpts: Sequence[Excerpt]
    windows: Sequence[Window]
    batch: Batch
    output: MrcOutput
    max_words: int | None
    guesses: list[list[Guess]] = field(init=False)
    """Of each window."""

    def __post_init__(self) -> None:
        output, self.guesses = self.output, [[] for _ in self.windows]
        self._tags, self._wholes = output.tags.argmax(2).tolist(), output.whole.argmax(2).tolist()
        self._no_answer = output.type[:, AnswerType.NO_ANSWER].tolist()
        self._types = torch.cat([output.type[:, :1], output.type[:, 1:].log_softmax(1)], 1).tolist()

    def add_own(self, count: int) -> None:
        """The MRC model's answers. `count` is how many the user wants."""
        is_choice = self.model.candidates > 1
        for turn, decoded in enumerate(islice(self._in_turn(None), 1 if is_choice else count)):
            self._add(decoded, is_best=not turn, is_spare=turn > 0)
        if is_choice:
            for turn, decoded in enumerate(islice(self._in_turn(AnswerType.SINGLE_SPAN), max(_SPANS, 2 * count))):
                self._add(decoded, is_spare=turn >= _SPANS)
            for kind in (AnswerType.MULTI_SPAN, AnswerType.LONG_ONLY, AnswerType.YES, AnswerType.NO):
                self._add_of_type(kind, [types[kind] > _UNLIKELY for types in self._types])

    def wordings(self, row: int) -> list[str]:
        return [wording(guess.answer.type, guess.texts) for guess in self.guesses[row]]

    def asked(self, row: int) -> Asked:
        wants_yes_no = sum(math.exp(self._types[row][kind]) for kind in _YES_NO) > 0.5
        return asked_of(self.model, self.excerpts[row], self.windows[row])._replace(wants_yes_no=wants_yes_no)

    def add_checked(self, replies: Mapping[int, Reply]) -> None:
        """The checker's own answers, where they are in the text, and what it makes of every guess in these rows."""
        rows, own_counts = range(len(self.windows)), list(map(len, self.guesses))
        for kind in (AnswerType.LONG_ONLY, AnswerType.YES, AnswerType.NO):
            likely = {row for row, reply in replies.items() if reply.likelihoods[WORDS[kind]] > _UNLIKELY}
            self._add_of_type(kind, [row in likely for row in rows])
        known = list(map(len, self.guesses))
        quotes = {row: reply.text for row, reply in replies.items() if reply.text not in ("", *WORDS.values())}
        self._add_spans([self._locate(row, quotes[row]) if row in quotes else [] for row in rows])
        is_tuned = cast(Checker, self.model.checker).is_tuned
        for row, (text, own, likelihoods) in replies.items():
            for at, (guess, worded) in enumerate(zip(self.guesses[row], self.wordings(row), strict=True)):
                is_own = at >= known[row] or _plain(worded) == _plain(text)
                if guess.answer.type == AnswerType.LONG_ONLY and not is_tuned:  # it backs a passage by quoting from it
                    is_own = row in quotes and _plain(text) in _plain(guess.texts[0])
                no_answer = likelihoods[WORDS[AnswerType.NO_ANSWER]]
                opposite = _OPPOSITE.get(guess.answer.type)
                odds = likelihoods[worded] - likelihoods[WORDS[opposite]] if opposite else 0.0
                guess.check = Check(own if is_own else likelihoods[worded], no_answer, own, text, odds)
                guess.is_from_checker = at >= own_counts[row]

    def _in_turn(self, kind: AnswerType | None) -> Iterator[Decoded]:
        return decode_in_turn(self.output, self.batch, self.model.windows.max_answer, self.max_words, kind)

    def _add_of_type(self, kind: AnswerType, wanted: Sequence[bool]) -> None:
        if any(wanted) and (kind in _YES_NO or not self.max_words):
            decoded = decode(self.output, self.batch, self.model.windows.max_answer, kind=kind)
            unwanted = ~torch.tensor(wanted, device=decoded.score.device)
            self._add(decoded._replace(score=decoded.score.masked_fill(unwanted, -torch.inf)))

    def _add_spans(self, spans: Sequence[Spans]) -> None:
        kinds = [AnswerType.MULTI_SPAN if len(own) > 1 else AnswerType.SINGLE_SPAN for own in spans]
        covers = [(own[0][0], own[-1][1] - 1) if own else (CLS, CLS) for own in spans]
        start, end = torch.tensor(covers, device=self.output.start.device).T
        starts, ends = (logits - logits[:, CLS, None] for logits in (self.output.start, self.output.end))
        score = (starts.gather(1, start[:, None]) + ends.gather(1, end[:, None]))[:, 0]
        self._add(Decoded(start.new_tensor(kinds), start, end, score.masked_fill(start == CLS, -torch.inf)), spans)

    def _add(
        self, decoded: Decoded, given: Sequence[Spans] = (), is_best: bool = False, is_spare: bool = False
    ) -> None:
        features = head_features(self.output, decoded).tolist()
        for row, (number, start, last, score) in enumerate(zip(*(each.tolist() for each in decoded), strict=True)):
            if score == -math.inf:
                continue
            kind, window, excerpt = AnswerType(number), self.windows[row], self.excerpts[row]
            spans = [(start, last + 1)] if kind in (AnswerType.SINGLE_SPAN, AnswerType.MULTI_SPAN) else []
            if given:
                spans = given[row]
            elif kind == AnswerType.MULTI_SPAN:
                spans = tagged_spans(self._tags[row], window, int(window.whole[start])) or spans
            answer, in_long = self._answer(row, kind, start, spans)
            texts = self.model.tokenizer.answer_texts(excerpt.document, answer)
            is_repeat = any(answer == other.answer for other in self.guesses[row] if not other.is_spare)
            if is_repeat or (not is_best and spans and says_nothing(" ".join(texts))):
                continue
            marked = np.array([window.ids, window.segments, mark_answer(in_long, kind, spans)], np.int32)
            guess = Guess(answer, excerpt.number, texts, score, self._no_answer[row], b"", features[row])
            guess.is_best, guess.is_spare, guess.type_likelihood = is_best, is_spare, self._types[row][kind]
            if self.model.candidates > 1:
                marked = marked[:, _around(window, start, last + 1)]
                self._describe(guess, row, start, spans)
            if self.model.exact_spans:
                guess.exact = self._exact(guess, row, spans)
            guess.window = marked.tobytes()
            self.guesses[row].append(guess)

    def _answer(self, row: int, kind: AnswerType, start: int, spans: Spans) -> tuple[Annotation, np.ndarray]:
        """With the positions of its long answer."""
        window, document = self.windows[row], self.excerpts[row].document
        passage = int(window.passage[start])
        is_whole = self._wholes[row][start] or any(window.passage[first] != passage for first, _ in spans)
        long = Span(*(document.wholes if is_whole else document.bounds)[passage].tolist())
        short = tuple(document.to_words(first + window.shift, end + window.shift) for first, end in spans)
        in_long = window.whole == window.whole[start] if is_whole else window.passage == passage
        return Annotation(long, short, _YES_NO.get(kind, "NONE")), in_long

    def _exact(self, guess: Guess, row: int, spans: Spans) -> Exact:
        if not spans:
            return Exact(guess.answer, guess.texts, guess.type_likelihood)
        heads, window, document = self._heads[row], self.windows[row], self.excerpts[row].document
        parts = spans if self.max_words else heads.parts(spans)
        short = tuple(document.to_words(first + window.shift, end + window.shift) for first, end in parts)
        answer = Annotation(guess.answer.long, short)
        return Exact(answer, self.model.tokenizer.answer_texts(document, answer), heads.exactness(parts))

    @cached_property
    def _heads(self) -> list[Heads]:
        types, starts, ends, tags = (logits.float().cpu().numpy() for logits in self.output[:4])
        return [
            Heads(window, self.model.tokenizer.text, types[row], starts[row, own], ends[row, own], tags[row, own])
            for row, window in enumerate(self.windows)
            for own in [slice(len(window.ids))]
        ]

    def _describe(self, guess: Guess, row: int, start: int, spans: Spans) -> None:
        (question, document, _, relevance, _), window = self.excerpts[row], self.windows[row]
        if relevance is not None:
            guess.relevance = float(relevance[start + window.shift]), float(relevance.max())
        passage, text = window.passage[start], self.model.tokenizer.text
        around = (text(document.ids[slice(*places[passage])]) for places in (document.contexts, document.passages))
        asked, held, own = (set(terms(each)) for each in (text(question), " ".join(around), " ".join(guess.texts)))
        guess.overlap = _share(asked, held), _share(own, asked)
        guess.nearby = guess.overlap[0], 0.0
        if spans:
            first, end = spans[0][0], spans[-1][1]
            before = window.ids[:first][window.passage[:first] == window.passage[first]]
            after = window.ids[end:][window.passage[end:] == window.passage[end - 1]]
            leading = set(terms(_BREAK.split(text(before) + " ")[-1]))
            following = set(terms(_BREAK.split(text(after))[0]))
            guess.nearby = _share(asked, leading | following), _share(leading, asked)
            guess.is_in_row = bool((document.wholes[passage] != document.bounds[passage]).any())

    def _locate(self, row: int, reply: str) -> Spans:
        """Where the reply's parts stand in the window, in order; of several places, the span head's choice."""
        window = self.windows[row]
        starts, ends = window.words()
        words = [_plain(self.model.tokenizer.text(window.ids[a:b])) for a, b in zip(starts, ends, strict=True)]
        edges, text = [0, *accumulate(map(len, words))], "".join(words)
        word_at = {edge: at for at, edge in enumerate(edges)}
        start_logits, end_logits = self.output.start[row].tolist(), self.output.end[row].tolist()
        spans: Spans = []
        for part in filter(None, map(_plain, reply.split(BETWEEN_PARTS))):
            places = [
                (int(starts[first]), int(ends[word_at[edge + len(part)] - 1]))
                for edge, first in word_at.items()
                if text.startswith(part, edge) and edge + len(part) in word_at
                if word_at[edge + len(part)] - first <= (self.max_words or math.inf)
            ]
            free = [(a, b) for a, b in places if all(b <= first or end <= a for first, end in spans)]
            if not (inside := [(a, b) for a, b in free if window.passage[a] == window.passage[b - 1]]):
                return []
            spans.append(max(inside, key=lambda span: start_logits[span[0]] + end_logits[span[1] - 1]))
        return sorted(spans) if len(spans) == 1 or not self.max_words else []


def asked_of(model: Model, excerpt: Excerpt, window: Window) -> Asked:
    """The checker reads just what the MRC model does, in its own sub-words."""
    text = model.tokenizer.text
    return Asked(text(excerpt.question[: model.windows.max_question]), text(window.ids[window.document]))


def _around(window: Window, start: int, end: int) -> list[int]:
    """The positions of the question, and of the text near an answer. More is kept before it, where its context is."""
    spare = max(_AROUND - (end - start), _AROUND // 4)
    first = max(min(start - 2 * spare // 3, window.document.stop - _AROUND), window.document.start)
    last = min(max(end + spare // 3, first + _AROUND), window.document.stop)
    return [*range(window.document.start), *range(first, last), *range(window.document.stop, len(window.ids))]


def _share(some: set[str], among: set[str]) -> float:
    return len(some & among) / max(len(some), 1)


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
