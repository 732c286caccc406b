"""The routes: `POST /ask`, `GET /health`, the page with its own requests, and the OpenAPI docs."""

import json
import logging
from collections.abc import Awaitable, Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect

from reflectnet import UserError
from reflectnet.retrieval.index_folder import UnreadableIndex
from reflectnet.serving import bodies, browsing
from reflectnet.serving.access import Access
from reflectnet.serving.answering import Answerer
from reflectnet.serving.bodies import AnyBody, Question
from reflectnet.serving.browsing import Fields
from reflectnet.serving.limits import Limits, discard, unless_abandoned
from reflectnet.serving.parsing import TooLarge
from reflectnet.serving.schema import Health, Reply
from reflectnet.system.terminal import harmless

if TYPE_CHECKING:
    from reflectnet import Index, Reader

_PAGE = Path(__file__).parent / "page"
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_DOCS_POLICY = f"{_POLICY}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"  # as Swagger UI needs
_UNREADABLE_INDEX = "The server's index cannot be read. The server's log has the cause"
_REPLIES: dict[int | str, dict[str, Any]] = {
    200: {"description": "What `reflectnet ask --json` prints. With no answer, `answers` is empty.", "model": Reply},
    401: {"description": "The token is missing or wrong."},
    413: {"description": "The request, or the text in its files, is over the size limit."},
    422: {"description": "A field or every file cannot be read, or `within` names no file. `detail` names the cause."},
    429: {"description": "The queue is full."},
    503: {"description": "The index is gone or damaged."},
}
_log = logging.getLogger(__name__)


def create_app(
    reader: "Reader",
    index: "Index | None" = None,
    access: Access | None = None,
    limits: Limits | None = None,
    models: Sequence[str] = (),
) -> FastAPI:
    """`models` are the names that the reader was loaded by, for the commands that the page prints."""
    access, limits = access or Access(), limits or Limits()
    answerer = Answerer(reader, index, limits.max_bytes)
    app = FastAPIOffline(title="ReflectNet", version=version("reflectnet"), redoc_url=None)
    app.mount("/page", StaticFiles(directory=_PAGE))
    _guard_every_route(app, access)
    _explain_errors(app)

    def post(path: str, kind: type[AnyBody], work: Callable[[AnyBody], Awaitable[Fields]], **docs: Any) -> None:
        """Every route that reads documents is added here, behind the token and the limits."""

        async def route(request: Request) -> Response:
            headers, chunks = request.headers, request.stream()
            try:
                access.check_caller(headers)
                with limits.place():
                    body = await bodies.decode(kind, headers, await limits.read(headers, chunks))
                    return _json(await unless_abandoned(request, work(body)))
            except HTTPException:
                await discard(headers, chunks)
                raise

        app.post(path, name=work.__name__, description=work.__doc__, include_in_schema=bool(docs), **docs)(route)

    async def ask(asked: Question) -> Fields:
        """Answer a question from texts, from uploaded files, or else from the index."""
        reply = (await answerer.answer(asked)).to_dict(asked.with_text)
        if not asked.extracted:
            del reply["extracted"]
        return reply

    bearer = [Depends(HTTPBearer(auto_error=False))] if access.token else []  # only tells the docs
    post("/ask", Question, ask, openapi_extra=bodies.openapi(), responses=_REPLIES, dependencies=bearer)

    browser = browsing.Browser(answerer, models)
    post("/browse/files", browsing.Listing, browser.files)
    post("/browse/search", browsing.Search, browser.search)
    post("/browse/text", browsing.Opening, browser.text)
    post("/browse/readable", browsing.Names, browser.readable)
    post("/browse/commands", bodies.Body, browser.commands)

    @app.get("/health", responses={503: _REPLIES[503]})
    def health(response: Response) -> Health:  # not async, as it reads the index's folder
        """The server listens only once its model is ready."""
        report = Health(
            status="ready",
            index=index is not None,
            meaning=None,
            token=bool(access.token),
            max_bytes=limits.max_bytes,
            max_requests=limits.max_requests,
        )
        try:
            if index:
                len(index)  # which opens its last commit
                report.meaning = index.has_meaning
        except UnreadableIndex:
            report.status = "index unreadable"
            response.status_code = 503
        return report

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html")

    return app


def _guard_every_route(app: FastAPI, access: Access) -> None:
    @app.middleware("http")
    async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            access.check_host(request.headers)
        except HTTPException as refusal:
            return _json({"detail": refusal.detail}, refusal.status_code)
        response = await proceed(request)
        response.headers["Content-Security-Policy"] = _DOCS_POLICY if request.url.path == "/docs" else _POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cache-Control"] = "no-cache"  # or a browser keeps the page's script across an upgrade
        return response


def _explain_errors(app: FastAPI) -> None:
    @app.exception_handler(UserError)
    async def explain(_: Request, error: UserError) -> Response:
        return _json({"detail": str(error)}, 413 if isinstance(error, TooLarge) else 422)

    @app.exception_handler(UnreadableIndex)
    async def tell_operator(_: Request, error: UnreadableIndex) -> Response:
        """It is no fault of the client's, and the message has the server's paths."""
        _log.error(harmless(str(error)))
        return _json({"detail": _UNREADABLE_INDEX}, 503)

    @app.exception_handler(ClientDisconnect)
    async def forget(*_: object) -> Response:
        return Response(status_code=400)


def _json(fields: Fields, status: int = 200) -> Response:
    """All ASCII, as the command prints it: a file can hold code points that UTF-8 cannot."""
    return Response(json.dumps(fields), status, media_type="application/json")
