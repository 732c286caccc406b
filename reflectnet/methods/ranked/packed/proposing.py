"""The candidates of a batch of windows: the MRC model's of every type, and the checker's own replies."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, islice

import torch
from msgspec.structs import asdict, replace

from reflectnet.documents.annotation import Annotation, AnswerType
from reflectnet.methods.effort import Effort
from reflectnet.methods.ranked.companions import CheckerRunner
from reflectnet.methods.ranked.exact import Heads
from reflectnet.methods.ranked.packed.candidate import Check, Exact, Overlap, RankedCandidate, Relevance
from reflectnet.methods.ranked.packed.settings import Settings
from reflectnet.methods.ranked.packed.terms import terms
from reflectnet.methods.spans import YES_NO, Spans, WindowAnswer, WindowBatch
from reflectnet.models.checker import BETWEEN_PARTS, WORDS, Asked, Reply, wording
from reflectnet.models.decoding import Decoded, decode
from reflectnet.models.reflection import pack_window, unpack_window
from reflectnet.windows.labels import CLS
from reflectnet.windows.slicing import Window

_OPPOSITE = {AnswerType.YES: AnswerType.NO, AnswerType.NO: AnswerType.YES}
_SPANLESS_TYPES = AnswerType.LONG_ONLY, AnswerType.YES, AnswerType.NO
_BREAK = re.compile(r" ; |[.!?] ")  # between cells, or sentences
_SPANS = 3  # single spans proposed from each window
_UNLIKELY = math.log(0.1)  # another type is proposed only above this
_AROUND = 160  # sub-words that reflection reads around each of several candidates


class Proposals:
    """Collects each window's candidates. A row is a window's place in the batch."""

    def __init__(self, windows: WindowBatch, settings: Settings, effort: Effort, round_number: int) -> None:
        self._batch = windows
        self._settings = settings
        self._effort = effort
        self._round_number = round_number
        self._text = windows.model.tokenizer.text
        self._rows = range(len(windows.windows))
        self.candidates: list[list[RankedCandidate]] = [[] for _ in self._rows]

    def add_from_heads(self) -> None:
        """The paper's answer. For a choice, also the best few single spans, and the best of each other likely type."""
        max_words = self._effort.max_words
        is_choice = self._settings.candidates > 1
        for turn, decoded in enumerate(
            islice(self._batch.in_turn(max_words), 1 if is_choice else self._effort.answers)
        ):
            self._add(decoded, is_best_span=turn == 0, is_runner_up=turn > 0)
        if not is_choice:
            return
        single_spans = self._batch.in_turn(max_words, AnswerType.SINGLE_SPAN)
        for turn, decoded in enumerate(islice(single_spans, max(_SPANS, 2 * self._effort.answers))):
            self._add(decoded, is_runner_up=turn >= _SPANS)
        for kind in (AnswerType.MULTI_SPAN, *_SPANLESS_TYPES):
            self._add_of_type(kind, [row for row in self._rows if self._types[row][kind] > _UNLIKELY])

    def add_from_checker(self, checker: CheckerRunner, rows: Sequence[int]) -> None:
        """The checker's own answers, where they are in the text, and what it makes of every candidate in these rows."""
        wordings = [list(map(_wording, self.candidates[row])) for row in rows]
        replies = dict(zip(rows, checker(list(map(self._asked, rows)), wordings), strict=True))

        count_from_heads = list(map(len, self.candidates))
        for kind in _SPANLESS_TYPES:
            self._add_of_type(kind, [row for row in rows if replies[row].likelihoods[WORDS[kind]] > _UNLIKELY])
        count_before_quotes = list(map(len, self.candidates))
        quoting_rows = [row for row in rows if _is_quote(replies[row])]
        self._add_spans([self._locate(row, replies[row].text) if row in quoting_rows else [] for row in self._rows])

        for row, reply in replies.items():
            self.candidates[row] = [
                replace(
                    candidate,
                    check=_check(candidate, reply, index >= count_before_quotes[row], checker.network.is_tuned),
                    is_from_checker=index >= count_from_heads[row],
                )
                for index, candidate in enumerate(self.candidates[row])
            ]

    def _asked(self, row: int) -> Asked:
        """The checker reads just what the MRC model does, in its own sub-words."""
        window = self._batch.windows[row]
        question = self._batch.excerpts[row].question[: self._batch.model.windows.max_question]
        wants_yes_no = sum(math.exp(self._types[row][kind]) for kind in YES_NO) > 0.5
        return Asked(self._text(question), self._text(window.ids[window.document]), wants_yes_no)

    def _add_of_type(self, kind: AnswerType, rows: Sequence[int]) -> None:
        may_be_too_long = self._effort.max_words and kind not in YES_NO
        if not rows or may_be_too_long:
            return
        decoded = decode(self._batch.output, self._batch.batch, self._batch.model.windows.max_answer, kind=kind)
        unwanted = torch.tensor([row not in rows for row in self._rows], device=decoded.score.device)
        self._add(decoded._replace(score=decoded.score.masked_fill(unwanted, -torch.inf)))

    def _add_spans(self, short: Sequence[Spans]) -> None:
        """These short answers of each row, with the heuristic score of the span that covers them."""
        output = self._batch.output
        device = output.start.device
        kinds = [AnswerType.MULTI_SPAN if len(spans) > 1 else AnswerType.SINGLE_SPAN for spans in short]
        first = torch.tensor([spans[0][0] if spans else CLS for spans in short], device=device)
        last = torch.tensor([spans[-1][1] - 1 if spans else CLS for spans in short], device=device)
        rows = torch.arange(len(short), device=device)
        score = (output.start[rows, first] - output.start[:, CLS]) + (output.end[rows, last] - output.end[:, CLS])
        self._add(Decoded(first.new_tensor(kinds), first, last, score.masked_fill(first == CLS, -torch.inf)), short)

    def _add(
        self,
        decoded: Decoded,
        short: Sequence[Spans] | None = None,
        is_best_span: bool = False,
        is_runner_up: bool = False,
    ) -> None:
        for found in self._batch.answers(decoded, short):
            known = self.candidates[found.row]
            is_repeat = any(found.candidate.answer == other.answer for other in known if not other.is_runner_up)
            if is_repeat or (found.is_filler and not is_best_span):
                continue
            candidate = RankedCandidate(
                **asdict(replace(found.candidate, is_runner_up=is_runner_up)),
                round=self._round_number,
                is_best_span=is_best_span,
                type_log_probability=self._types[found.row][found.kind],
                exact=self._exact(found) if self._settings.exact_spans else None,
            )
            known.append(self._for_choice(candidate, found) if self._settings.candidates > 1 else candidate)

    def _for_choice(self, candidate: RankedCandidate, found: WindowAnswer) -> RankedCandidate:
        """With what sets it apart from its rivals, and no more of its window than is near it."""
        window = self._batch.windows[found.row]
        excerpt = self._batch.excerpts[found.row]
        passage = window.passage[found.start]
        relevance = Relevance()
        if excerpt.relevance is not None:
            relevance = Relevance(float(excerpt.relevance[found.start + window.shift]), float(excerpt.relevance.max()))
        is_part_of_whole = (excerpt.document.wholes[passage] != excerpt.document.bounds[passage]).any()
        return replace(
            candidate,
            window=pack_window(*unpack_window(candidate.window)[:, _around(window, found.start, found.end)]),
            relevance=relevance,
            overlap=self._overlap(found),
            is_in_row=bool(found.short and is_part_of_whole),
        )

    def _overlap(self, found: WindowAnswer) -> Overlap:
        window = self._batch.windows[found.row]
        excerpt = self._batch.excerpts[found.row]
        document = excerpt.document
        passage = window.passage[found.start]
        context_text = self._text(document.ids[slice(*document.contexts[passage])])
        passage_text = self._text(document.ids[slice(*document.passages[passage])])

        question_terms = set(terms(self._text(excerpt.question)))
        in_passage = _share(question_terms, set(terms(f"{context_text} {passage_text}")))
        in_question = _share(set(terms(" ".join(found.candidate.texts))), question_terms)
        if not found.short:
            return Overlap(in_passage, in_question, question_in_sentence=in_passage)

        start = found.short[0][0]
        end = found.short[-1][1]
        # The rest of the answer's passage on each side, and then of that only its own sentence or cell.
        before = self._text(window.ids[:start][window.passage[:start] == window.passage[start]])
        after = self._text(window.ids[end:][window.passage[end:] == window.passage[end - 1]])
        lead_in = set(terms(_BREAK.split(before + " ")[-1]))
        following = set(terms(_BREAK.split(after)[0]))
        in_sentence = _share(question_terms, lead_in | following)
        return Overlap(in_passage, in_question, in_sentence, lead_in_in_question=_share(lead_in, question_terms))

    def _exact(self, found: WindowAnswer) -> Exact:
        candidate = found.candidate
        if not found.short:
            return Exact(candidate.answer, candidate.texts, self._types[found.row][found.kind])
        heads = self._heads[found.row]
        parts = found.short if self._effort.max_words else heads.parts(found.short)
        answer = Annotation(candidate.answer.long, self._batch.in_words(found.row, parts))
        texts = self._batch.model.tokenizer.answer_texts(self._batch.excerpts[found.row].document, answer)
        return Exact(answer, texts, heads.exactness(parts))

    def _locate(self, row: int, reply: str) -> Spans:
        """Where the reply's parts stand in the window, in order; of several places, the span head's choice."""
        window = self._batch.windows[row]
        max_words = self._effort.max_words
        word_starts, word_ends = window.words()
        words = [_plain(self._text(window.ids[start:end])) for start, end in zip(word_starts, word_ends, strict=True)]
        # The words are matched as one string with no spaces. A match must begin and end where a word does.
        text = "".join(words)
        word_at = {offset: word for word, offset in enumerate([0, *accumulate(map(len, words))])}
        start_logits = self._batch.output.start[row].tolist()
        end_logits = self._batch.output.end[row].tolist()

        spans: Spans = []
        for part in filter(None, map(_plain, reply.split(BETWEEN_PARTS))):
            places = []
            for offset, first_word in word_at.items():
                end_word = word_at.get(offset + len(part))
                if end_word is None or not text.startswith(part, offset):
                    continue
                start = int(word_starts[first_word])
                end = int(word_ends[end_word - 1])
                is_free = all(end <= taken_start or taken_end <= start for taken_start, taken_end in spans)
                is_short_enough = not max_words or end_word - first_word <= max_words
                if is_free and is_short_enough and window.passage[start] == window.passage[end - 1]:
                    places.append((start, end))
            if not places:
                return []
            spans.append(max(places, key=lambda span: start_logits[span[0]] + end_logits[span[1] - 1]))
        return sorted(spans) if len(spans) == 1 or not max_words else []

    @cached_property
    def _types(self) -> list[list[float]]:
        """For each row, by answer type: its log-probability, given that there is an answer."""
        logits = self._batch.output.type
        return torch.cat([logits[:, :1], logits[:, 1:].log_softmax(1)], dim=1).tolist()

    @cached_property
    def _heads(self) -> list[Heads]:
        return [Heads.of(self._batch, row) for row in self._rows]


def _check(candidate: RankedCandidate, reply: Reply, is_its_quote: bool, is_tuned: bool) -> Check:
    worded = _wording(candidate)
    if candidate.answer.type == AnswerType.LONG_ONLY and not is_tuned:  # it backs a passage by quoting from it
        is_its_reply = _is_quote(reply) and _plain(reply.text) in _plain(candidate.texts[0])
    else:
        is_its_reply = is_its_quote or _plain(worded) == _plain(reply.text)
    opposite = _OPPOSITE.get(candidate.answer.type)
    return Check(
        answer=reply.likelihood if is_its_reply else reply.likelihoods[worded],
        no_answer=reply.likelihoods[WORDS[AnswerType.NO_ANSWER]],
        reply=reply.likelihood,
        reply_text=reply.text,
        odds_over_opposite=reply.likelihoods[worded] - reply.likelihoods[WORDS[opposite]] if opposite else 0.0,
    )


def _is_quote(reply: Reply) -> bool:
    return reply.text not in ("", *WORDS.values())


def _wording(candidate: RankedCandidate) -> str:
    return wording(candidate.answer.type, candidate.texts)


def _around(window: Window, start: int, end: int) -> list[int]:
    """The positions of the question, and of the text near an answer. More is kept before it, where its context is."""
    text = window.document
    margin = max(_AROUND - (end - start), _AROUND // 4)
    first = max(min(start - 2 * margin // 3, text.stop - _AROUND), text.start)
    last = min(max(end + margin // 3, first + _AROUND), text.stop)
    return [*range(text.start), *range(first, last), *range(text.stop, len(window.ids))]


def _share(some: set[str], among: set[str]) -> float:
    return len(some & among) / max(len(some), 1)


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
