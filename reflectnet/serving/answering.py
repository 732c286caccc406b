"""From a request to its answer, so that a small one never waits for a large one to be parsed.

Parsing holds the interpreter's lock, and a damaged file can crash a parser. So files and long texts go to worker
processes. Large requests go one at a time, which also bounds the memory that their documents take.
"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import anyio
from anyio import to_process, to_thread

from reflectnet import Answer, UserError
from reflectnet.retrieval.collection import Collection, InMemory
from reflectnet.serving.batching import Batcher
from reflectnet.serving.bodies import Asked
from reflectnet.serving.parsing import Parsed, Sent, TooLarge, parse_all

if TYPE_CHECKING:
    from reflectnet import Index, Reader

SMALL = 200_000  # bytes or characters
PARSING_SECONDS = 120
MAX_EMBEDDED_CHUNKS = 500  # of one request's documents, as every other request waits while they are embedded


class Answered(NamedTuple):
    answer: Answer
    notices: list[str]


class Answerer:
    def __init__(self, reader: "Reader", index: "Index | None", max_characters: int) -> None:
        self._index = index
        self._parse = partial(parse_all, max_characters=max_characters)
        self._in_memory = partial(InMemory, whole=reader.is_exhaustive, max_embedded_chunks=MAX_EMBEDDED_CHUNKS)
        self._small = Batcher(reader)
        self._large = Batcher(reader)
        self._small_files = anyio.Semaphore(2)
        self._large_requests = anyio.Semaphore(1)
        self._threads = anyio.CapacityLimiter(2)
        self._workers = anyio.CapacityLimiter(3)

    async def answer(self, asked: Asked) -> Answered:
        async def read(batcher: Batcher, parsed: Parsed) -> Answered:
            return Answered(await self._ask(batcher, asked, self._in_memory(parsed.documents)), parsed.notices)

        sent = asked.documents
        if sent is None:
            if self._index is None:
                raise UserError("This server has no index. Send documents or files, or start it with --index")
            return Answered(await self._ask(self._small, asked, self._index), [])
        if sum(len(item.content) for item in sent) > SMALL:
            async with self._large_requests:
                return await read(self._large, await self._parse_apart(sent))
        if all(isinstance(item.content, str) and item.format == "text" for item in sent):
            return await read(self._small, await to_thread.run_sync(self._parse, sent, limiter=self._threads))
        async with self._small_files:
            parsed = await self._parse_apart(sent)
            if sum(len(document.text) for document in parsed.documents) > SMALL:  # it was compressed
                return await read(self._large, parsed)
        return await read(self._small, parsed)

    async def _ask(self, batcher: Batcher, asked: Asked, collection: Collection) -> Answer:
        """`within` is applied before the question joins a batch, so a pattern that names no file fails it alone."""
        if asked.within:
            collection = await to_thread.run_sync(collection.within, asked.within, limiter=self._threads)
        return await batcher.ask(asked.question, collection, asked.options)

    async def _parse_apart(self, sent: Sequence[Sent]) -> Parsed:
        try:
            with anyio.fail_after(PARSING_SECONDS):
                return await to_process.run_sync(self._parse, sent, cancellable=True, limiter=self._workers)
        except TimeoutError as error:
            raise TooLarge(f"The documents took over {PARSING_SECONDS} seconds to parse. Send less at once") from error
        except anyio.BrokenWorkerProcess as error:
            raise UserError("The parser stopped on these documents: one is damaged, or too large for memory") from error
