"""From a request to its documents and its answer, so that a small one never waits for a large one to be parsed.

Parsing holds the interpreter's lock, and a damaged file can crash a parser. So files and long texts go to worker
processes. Large requests go one at a time, which also bounds the memory that their documents take.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import anyio
from anyio import to_process, to_thread

from reflectnet import Answer, UserError
from reflectnet.documents.document import Document
from reflectnet.retrieval.collection import Collection, InMemory
from reflectnet.serving.batching import Batcher
from reflectnet.serving.bodies import Question, Sources
from reflectnet.serving.parsing import Parsed, Sent, TooLarge, parse_all

if TYPE_CHECKING:
    from reflectnet import Index, Reader

SMALL = 200_000  # bytes or characters
PARSING_SECONDS = 120
MAX_EMBEDDED_CHUNKS = 500  # of one request's documents, as every other request waits while they are embedded
_SPARED_SECONDS = 1  # an abandoned parse may go on this long, as stopping it costs a new worker
_Result = TypeVar("_Result")


class _Opened(NamedTuple):
    collection: Collection
    batcher: Batcher
    notices: Sequence[str]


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

    @property
    def index(self) -> "Index":
        if self._index is None:
            raise UserError("This server has no index. Send documents or files, or start it with --index")
        return self._index

    async def answer(self, asked: Question) -> Answer:
        """Its notices begin with what could not be read of the files."""
        if not asked.question.strip():
            raise UserError("The question is empty")
        async with self._opened(asked) as opened:
            answer = await opened.batcher.ask(asked.question, opened.collection, asked.options)
        return replace(answer, notices=(*opened.notices, *answer.notices))

    async def apply(self, work: Callable[[Collection], _Result], sources: Sources) -> _Result:
        """Do something with a request's documents that needs no model."""
        async with self._opened(sources) as opened:
            return await self.in_thread(partial(work, opened.collection))

    async def document(self, sources: Sources, source: str) -> Document:
        """The request's one upload, or else the index's file of this name."""
        if (sent := sources.sent) is None:
            return await self.in_thread(partial(self.index.document, source))
        if len(sent) != 1:
            raise UserError("Send only the file to be opened")
        async with self._parsed(sent) as (parsed, _):
            return parsed.documents[0]

    async def in_thread(self, work: Callable[[], _Result]) -> _Result:
        return await to_thread.run_sync(work, limiter=self._threads)

    @asynccontextmanager
    async def _opened(self, sources: Sources) -> AsyncIterator[_Opened]:
        if (sent := sources.sent) is None:
            yield _Opened(await self._within(self.index, sources.within), self._small, ())
        else:
            async with self._parsed(sent) as (parsed, batcher):
                collection = await self._within(self._in_memory(parsed.documents), sources.within)
                yield _Opened(collection, batcher, parsed.notices)

    async def _within(self, collection: Collection, patterns: Sequence[str] | None) -> Collection:
        """It is applied before a question joins a batch, so a pattern that names no file fails that question alone."""
        return await self.in_thread(partial(collection.within, patterns)) if patterns else collection

    @asynccontextmanager
    async def _parsed(self, sent: Sequence[Sent]) -> AsyncIterator[tuple[Parsed, Batcher]]:
        """The documents, and the queue for their size. A large request keeps its turn until the block ends."""
        if sum(len(item.content) for item in sent) > SMALL:
            async with self._large_requests:
                yield await self._parse_apart(sent), self._large
        elif all(isinstance(item.content, str) and item.format == "text" for item in sent):
            yield await self.in_thread(partial(self._parse, sent)), self._small
        else:
            async with self._small_files:
                parsed = await self._parse_apart(sent)
                if sum(len(document.text) for document in parsed.documents) > SMALL:  # it was compressed
                    yield parsed, self._large
                    return
            yield parsed, self._small

    async def _parse_apart(self, sent: Sequence[Sent]) -> Parsed:
        """A client that leaves stops the worker, but not in the first moments."""
        try:
            with anyio.CancelScope(shield=True) as spared, anyio.fail_after(PARSING_SECONDS):
                asyncio.get_running_loop().call_later(_SPARED_SECONDS, setattr, spared, "shield", False)
                parsed = await to_process.run_sync(self._parse, sent, cancellable=True, limiter=self._workers)
        except TimeoutError as error:
            raise TooLarge(f"The documents took over {PARSING_SECONDS} seconds to parse. Send less at once") from error
        except anyio.BrokenWorkerProcess as error:
            raise UserError("The parser stopped on these documents: one is damaged, or too large for memory") from error
        return parsed
