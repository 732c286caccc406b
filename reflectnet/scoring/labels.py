"""Whether an answer to a question on a user's file is right. It needs only texts, never the document."""

from collections import Counter
from collections.abc import Sequence

import regex

from reflectnet.datasets.example import Label

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_ARTICLES = {"a", "an", "the"}
_SPAN_F1, _SEVERAL_F1, _PASSAGE_F1 = 0.5, 0.75, 0.5


def is_right(label: Label, texts: Sequence[str]) -> bool:
    """`texts` are the answer's parts, or yes or no, or its passage. None at all is silence."""
    if label.kind == "none" or not texts:
        return label.kind == "none" and not texts
    given = words(" ".join(texts))
    if label.kind == "passage":
        evidence = words(label.evidence)
        is_run = bool(given) and f" {' '.join(given)} " in f" {' '.join(evidence)} "
        return is_run or _f1(evidence, given) >= _PASSAGE_F1
    accepted = [words(" ".join(parts)) for parts in label.answers]
    if label.kind == "span":
        return any(gold == given or (_f1(gold, given) >= _SPAN_F1 and _numbers_agree(gold, given)) for gold in accepted)
    if label.kind == "several":
        return any(_f1(gold, given) >= _SEVERAL_F1 for gold in accepted)
    return given in accepted


def is_exact(label: Label, texts: Sequence[str]) -> bool:
    return words(" ".join(texts)) in [words(" ".join(parts)) for parts in label.answers]


def words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if word not in _ARTICLES]


def _f1(gold: list[str], given: list[str]) -> float:
    return 2 * (Counter(gold) & Counter(given)).total() / max(len(gold) + len(given), 1)


def _numbers_agree(gold: list[str], given: list[str]) -> bool:
    """One side's are all among the other's: "1932" will do for "3 May 1932", but "3 May 1933" will not."""
    ours, theirs = ({word for word in side if any(map(str.isdigit, word))} for side in (gold, given))
    return ours <= theirs or theirs <= ours
