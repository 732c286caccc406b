"""The reference data's 219 questions on whole Wikipedia pages."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.shared import dev_sets
from reflectnet.datasets import read_examples
from reflectnet.datasets.example import Example, Label
from reflectnet.scoring import nq


class Question(NamedTuple):
    text: str
    html: str
    label: Label


def questions(data: Path) -> Iterator[Question]:
    for example in read_examples([data / f"nq-pages/simplified-{name}.jsonl.gz" for name in ("train", "dev")]):
        yield Question(example.question, example.document.text, _label(example))
    on_html = dev_sets.labelled("html", dev_sets.labels_file(data, "html"))
    random.Random(0).shuffle(on_html)
    for question in on_html:
        yield Question(question.text, question.file.read_text(encoding="utf-8"), question.label)


def _label(example: Example) -> Label:
    """Any annotator's short answer; or, where gold has only a long answer, the first of those."""
    document, gold = example.document, example.annotations
    if nq.gold_has_short(gold):
        return Label("span", tuple(tuple(document.answer_texts(each)) for each in gold if each.has_short))
    if nq.gold_has_long(gold):
        start, end = next(each.long for each in gold if each.long)[:2]
        return Label("passage", evidence=" ".join(document.words[start:end]))
    return Label("none")
