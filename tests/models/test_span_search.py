"""Decoding against brute force, on random pages with random logits."""

import random

import pytest
import torch

from reflectnet.documents.annotation import AnswerType
from reflectnet.models.batch import collate
from reflectnet.models.decoding import decode_in_turn, tagged_spans
from reflectnet.models.mrc import MrcOutput
from reflectnet.windows.labels import CLS, Tag
from reflectnet.windows.slicing import NO_PASSAGE
from tests.builders import CPU, word_tokenizer
from tests.pages import random_windows

MAX_ANSWER = 5


def is_allowed(window, start, end, kind, max_words):
    if kind != AnswerType.SINGLE_SPAN:
        return window.whole[start] == window.whole[end]
    is_short = window.can_start[start : end + 1].sum() <= max_words if max_words else end - start < MAX_ANSWER
    return is_short and window.passage[start] == window.passage[end]


def best_spans_in_turn(window, start_logits, end_logits, kind, max_words):
    """Score every pair of positions, and go down the list."""
    no_answer = start_logits[CLS] + end_logits[CLS]
    spans = [
        (start_logits[start] + end_logits[end] - no_answer, start, end)
        for start in window.can_start.nonzero()[0].tolist()
        for end in window.can_end.nonzero()[0].tolist()
        if start <= end and is_allowed(window, start, end, kind, max_words)
    ]
    taken = []
    for score, start, end in sorted(spans, key=lambda span: -span[0]):  # stable, so ties go to the first and shorter
        if all(end < other_start or other_end < start for _, other_start, other_end in taken):
            taken.append((score, start, end))
    return taken


@pytest.mark.parametrize(
    ("kind", "max_words"),
    [(AnswerType.SINGLE_SPAN, None), (AnswerType.SINGLE_SPAN, 2), (AnswerType.LONG_ONLY, None)],
)
def test_spans_come_best_first_and_never_overlap(kind, max_words):
    rng, tokenizer = random.Random(0), word_tokenizer()
    torch.manual_seed(0)
    for _ in range(20):
        _, windows = random_windows(rng, tokenizer)
        batch = collate(windows, 1, CPU)
        start, end = torch.randint(-3, 4, (2, *batch.ids.shape)).float()  # few values, so that many spans tie
        output = MrcOutput(torch.zeros(len(windows), len(AnswerType)), start, end, *torch.empty(2, 0))
        turns = list(decode_in_turn(output, batch, MAX_ANSWER, max_words, kind))
        for row, window in enumerate(windows):
            found = [
                (turn.score[row].item(), turn.start[row].item(), turn.end[row].item())
                for turn in turns
                if turn.score[row].isfinite()
            ]
            assert found == best_spans_in_turn(window, start[row].tolist(), end[row].tolist(), kind, max_words)


def test_tagged_spans_are_the_runs_of_neighbouring_words_that_the_tags_join():
    rng, tokenizer = random.Random(0), word_tokenizer()
    for _ in range(30):
        for window in random_windows(rng, tokenizer)[1]:
            tags = rng.choices(list(Tag), k=len(window.ids))
            tagged = [(start, end) for start, end in zip(*window.words(), strict=True) if tags[start] != Tag.OUTSIDE]
            for whole in set(window.whole) - {NO_PASSAGE}:
                starts = {start for start, _ in tagged if window.whole[start] == whole}
                ends = {end for start, end in tagged if window.whole[start] == whole}
                joints = {position for position in starts & ends if tags[position] == Tag.INSIDE}
                expected = list(zip(sorted(starts - joints), sorted(ends - joints), strict=True))
                assert tagged_spans(tags, window, whole) == expected
