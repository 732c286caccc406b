"""The parts of NQ-mini, SQuAD 2.0 and TyDi QA that the package's model trains on, with one question a line."""

import gzip
from collections.abc import Container
from pathlib import Path
from random import Random

import msgspec

from recipes.labels import spelling


def copy_nq(source: Path, target: Path, taken: Container[str]) -> int:
    """All but the questions whose spelling is `taken`. Returns how many."""
    lines = gzip.decompress(source.read_bytes()).splitlines(keepends=True)
    kept = [line for line in lines if spelling(msgspec.json.decode(line)["question_text"]) not in taken]
    target.write_bytes(b"".join(kept))
    return len(kept)


def sample_squad(source: Path, target: Path, count: int, taken: Container[str], rng: Random) -> int:
    """Up to `count` questions, of which a third have no answer if the source has that many. Returns how many."""
    questions = [
        {"id": asked["id"], "question": asked["question"], "context": paragraph["context"], "answers": asked["answers"]}
        for article in msgspec.json.decode(source.read_bytes())["data"]
        for paragraph in article["paragraphs"]
        for asked in paragraph["qas"]
        if spelling(asked["question"]) not in taken
    ]
    rng.shuffle(questions)
    unanswerable = [question for question in questions if not question["answers"]][: count // 3]
    answerable = [question for question in questions if question["answers"]][: count - len(unanswerable)]
    target.write_bytes(msgspec.json.Encoder().encode_lines(answerable + unanswerable))
    return len(answerable) + len(unanswerable)
