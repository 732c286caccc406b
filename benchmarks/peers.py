"""A peer's answers to NQ questions, as a leaderboard file. Run it in the peers' own environment (docs/results.md).

A peer reads the page's words with a blank line between candidates, and always answers. Its span is the short answer,
the candidate in which that starts is the long answer, and its score serves for both.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from reflectnet.examples import Annotation, Example, Prediction, Span
from reflectnet.formats import leaderboard, read_examples

ENCODER = "deepset/tinyroberta-squad2"
Ask = Callable[[str, str], tuple[int, int, float]]


def pipeline() -> Ask:
    import transformers

    reader = transformers.pipeline("question-answering", model=ENCODER)

    def ask(question: str, text: str) -> tuple[int, int, float]:
        answer = reader(question=question, context=text)
        return answer["start"], answer["end"], answer["score"]

    return ask


def haystack() -> Ask:
    from haystack import Document
    from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

    reader = TransformersExtractiveReader(model=ENCODER, no_answer=False)
    reader.warm_up()

    def ask(question: str, text: str) -> tuple[int, int, float]:
        answer = reader.run(query=question, documents=[Document(content=text)], top_k=1)["answers"][0]
        return answer.document_offset.start, answer.document_offset.end, answer.score

    return ask


def predict(ask: Ask, example: Example) -> Prediction:
    words = example.document.spaced_words()
    for candidate in example.document.candidates[:-1]:
        words[candidate.end - 1] += "\n\n"
    start, end, score = ask(example.question, "".join(words))
    first, last = np.cumsum(list(map(len, words))).searchsorted([start, end - 1], "right").tolist()
    long = next((Span(c.start, c.end) for c in example.document.candidates if c.start <= first < c.end), None)
    return Prediction(example.id, Annotation(long, (Span(first, max(first, last) + 1),)), float(score), float(score))


if __name__ == "__main__":
    peers = {"pipeline": pipeline, "haystack": haystack}
    if len(sys.argv) != 4 or sys.argv[1] not in peers:
        sys.exit("Usage: python -m benchmarks.peers pipeline|haystack QUESTIONS OUTPUT")
    reader = peers[sys.argv[1]]()
    leaderboard.write(Path(sys.argv[3]), [predict(reader, example) for example in read_examples([Path(sys.argv[2])])])
