"""Questions that arrive while the model is busy are read together. None waits for company."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import anyio

from reflectnet import Answer
from reflectnet.retrieval.collection import Collection

if TYPE_CHECKING:
    from reflectnet import Reader

_AT_ONCE = 16  # questions. More would fill no further batches, and only keep the first one waiting


@dataclass(eq=False)
class _Turn:
    pair: tuple[str, Collection]
    options: dict[str, Any]
    outcome: Answer | Exception | None = None


class Batcher:
    def __init__(self, reader: "Reader") -> None:
        self._reader = reader
        self._waiting: list[_Turn] = []
        self._lock = anyio.Lock()
        # Always the same one: each thread that runs a model keeps a heap, and a team of threads, of its own.
        self._thread = ThreadPoolExecutor(1)

    async def ask(self, question: str, collection: Collection, options: dict[str, Any]) -> Answer:
        """Whoever is first in line also asks for those behind it that have the same options."""
        turn = _Turn((question, collection), options)
        self._waiting.append(turn)
        try:
            async with self._lock:
                if turn.outcome is None:
                    alike = [other for other in self._waiting if other.outcome is None and other.options == options]
                    # The model cannot be stopped, and others wait on this batch even if this client has left.
                    with anyio.CancelScope(shield=True):
                        await asyncio.wrap_future(self._thread.submit(self._answer, alike[:_AT_ONCE]))
        finally:
            self._waiting.remove(turn)
        if isinstance(turn.outcome, Exception):
            raise turn.outcome
        assert turn.outcome is not None
        return turn.outcome

    def _answer(self, turns: list[_Turn]) -> None:
        try:
            answers = self._reader.ask_each([turn.pair for turn in turns], **turns[0].options)
        except Exception as error:
            if len(turns) == 1:
                turns[0].outcome = error
            else:  # one request's fault must not fail the others
                for turn in turns:
                    self._answer([turn])
        else:
            for turn, answer in zip(turns, answers, strict=True):
                turn.outcome = answer
