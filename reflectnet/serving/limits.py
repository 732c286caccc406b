"""How much the server takes on: the size of a request, how many it holds, and none whose client has left."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import anyio
from fastapi import HTTPException, Request
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect

SILENT_SECONDS = 30  # after which a client that has stopped sending gives up its place
_DISCARD_SECONDS = 2
_Result = TypeVar("_Result")


@dataclass
class Limits:
    max_bytes: int = 25 * 10**6
    max_requests: int = 64
    _held: int = 0

    @contextmanager
    def place(self) -> Iterator[None]:
        if self._held >= self.max_requests:
            message = f"The server is at its limit of {self.max_requests} requests. Try again shortly"
            raise HTTPException(429, message, {"Retry-After": "1"})
        self._held += 1
        try:
            yield
        finally:
            self._held -= 1

    async def read(self, headers: Headers, chunks: AsyncIterator[bytes]) -> bytes:
        body, declared = bytearray(), int(headers.get("content-length", 0))
        while max(declared, len(body)) <= self.max_bytes:
            try:
                with anyio.fail_after(SILENT_SECONDS):
                    body += await anext(chunks)
            except StopAsyncIteration:
                return bytes(body)
            except TimeoutError as error:
                raise HTTPException(408, f"Nothing more of the request came for {SILENT_SECONDS} seconds") from error
        raise HTTPException(413, f"The request is over the limit of {self.max_bytes / 10**6:g} MB. Send less at once")


async def unless_abandoned(request: Request, work: Awaitable[_Result]) -> _Result:
    """Cancel the work if its client leaves. The request's body must have been read."""
    with anyio.CancelScope() as scope:
        departure = asyncio.ensure_future(request.receive())  # after the body, that is the only message to come
        departure.add_done_callback(lambda _: scope.cancel())
        try:
            return await work
        finally:
            departure.cancel()
    raise ClientDisconnect


async def discard(headers: Headers, chunks: AsyncIterator[bytes]) -> None:
    """Most clients read no reply until they have sent everything, and would see a refusal as a broken connection."""
    if "expect" not in headers:
        with anyio.move_on_after(_DISCARD_SECONDS):
            async for _ in chunks:
                pass
