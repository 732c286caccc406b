"""For timing: ReflectNet and its peers behind one function, through their public interfaces and with their defaults."""

from collections.abc import Callable
from typing import Any

import msgspec

import reflectnet
from benchmarks.shared.peers import PEERS
from reflectnet.documents.document import Document


class Reply(msgspec.Struct, frozen=True):
    type: str = "no_answer"
    """Of the best guess."""
    best_guess: tuple[str, ...] = ()
    """Its parts, or yes or no, or its passage."""
    confidence: float = 0.0
    given: bool = False
    """Whether the best guess was the answer. If not, the reader was silent."""


Read = Callable[[str, Document], Reply]


def ours(model: str | None = None, **settings: Any) -> Read:
    reader = reflectnet.Reader.from_pretrained(model, **settings)
    reader.warm_up()

    def read(question: str, document: Document) -> Reply:
        answer = reader.ask(question, document)
        best = answer.best_guess or answer
        texts = [best.text] if best.type in ("yes", "no") else list(best.rendered)
        return Reply(best.type, tuple(texts), best.confidence, bool(answer))

    return read


def peer(name: str, device: str | None = None) -> Read:
    """A peer reads the text that ReflectNet draws from the file, and always answers."""
    ask = PEERS[name](device)

    def read(question: str, document: Document) -> Reply:
        start, end, score = ask(question, document.text)
        return Reply("single_span", (document.text[start:end],), float(score), given=True)

    return read
