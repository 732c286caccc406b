"""A BERT of random weights and pages of random words. They take the work that real ones do, and need no download."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace
from transformers import BertConfig, BertModel, BertTokenizer

from reflectnet.config import BertSize, Config
from reflectnet.models.pretrained import quietly
from reflectnet.training.estimate import Sizes

NQ_SIZES = Sizes(train=307_373, dev=7_830)


class _Shape(NamedTuple):
    layers: int
    width: int


_SHAPES: dict[BertSize, _Shape] = {"large": _Shape(24, 1024), "base": _Shape(12, 768), "tiny": _Shape(1, 64)}
_HEAD_WIDTH = 64
_WORDS = [f"w{number}" for number in range(30_000)]  # each is one sub-word
# On 99 real pages, BERT's vocabulary gave 52 windows a page, and 39 of them overlapped a long answer candidate.
_PARAGRAPHS = 72
_PARAGRAPH_WORDS = 101
_WORDS_OUTSIDE = 2800


def with_stand_ins(config: Config, folder: Path) -> Config:
    """The recipe, on what `write_stand_ins` puts in this folder."""
    data = replace(config.data, train=str(folder / "train.jsonl"), dev=str(folder / "dev.jsonl"), extra=[])
    return replace(config, encoder=str(folder / "encoder"), data=data)


def write_stand_ins(folder: Path, size: BertSize, questions: int) -> None:
    save_random_bert(folder / "encoder", size)
    random = np.random.default_rng(0)
    for split in ("train", "dev"):
        records = (_record(f"{split}-{number}", random, has_answer=number % 2 == 0) for number in range(questions))
        (folder / f"{split}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(records))


def save_random_bert(folder: Path, size: BertSize) -> None:
    layers, width = _SHAPES[size]
    config = BertConfig(
        num_hidden_layers=layers,
        hidden_size=width,
        num_attention_heads=width // _HEAD_WIDTH,
        intermediate_size=4 * width,
    )
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "¶", "?", *_WORDS]
    with quietly():
        BertModel(config).save_pretrained(folder)
        BertTokenizer({token: number for number, token in enumerate(vocabulary)}).save_pretrained(folder)


def _record(name: str, random: np.random.Generator, has_answer: bool) -> dict[str, Any]:
    """A question in NQ's simplified layout. As in NQ, half are to have an answer."""

    def text(word_count: int) -> str:
        return " ".join(_WORDS[word] for word in random.integers(len(_WORDS), size=word_count))

    length = _PARAGRAPH_WORDS + 2  # with its two tags
    paragraphs = [f"<P> {text(_PARAGRAPH_WORDS)} </P>" for _ in range(_PARAGRAPHS)]
    candidates = [
        {"start_token": start, "end_token": start + length} for start in range(0, _PARAGRAPHS * length, length)
    ]
    annotation: dict[str, Any] = {}
    if has_answer:
        long = candidates[random.integers(_PARAGRAPHS)]
        start = long["start_token"] + _PARAGRAPH_WORDS // 2
        annotation = {"long_answer": long, "short_answers": [{"start_token": start, "end_token": start + 3}]}
    return {
        "example_id": name,
        "question_text": text(10),
        "document_text": " ".join([*paragraphs, text(_WORDS_OUTSIDE)]),
        "long_answer_candidates": candidates,
        "annotations": [annotation],
    }
