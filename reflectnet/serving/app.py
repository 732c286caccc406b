"""The routes: `POST /ask`, `GET /health`, the page and the OpenAPI docs."""

import json
from collections.abc import Awaitable, Callable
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
from reflectnet.serving import bodies
from reflectnet.serving.access import Access
from reflectnet.serving.answering import Answerer
from reflectnet.serving.limits import Limits, discard
from reflectnet.serving.parsing import TooLarge
from reflectnet.serving.schema import Health, Reply

if TYPE_CHECKING:
    from reflectnet import Index, Reader

_PAGE = Path(__file__).parent / "page"
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_DOCS_POLICY = f"{_POLICY}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"  # as Swagger UI needs
_REPLIES: dict[int | str, dict[str, Any]] = {
    200: {"description": "What `reflectnet ask --json` prints. With no answer, `answers` is empty.", "model": Reply},
    401: {"description": "The token is missing or wrong."},
    413: {"description": "The request, or the text in its files, is over the size limit."},
    422: {"description": "A field or a file cannot be read, or `within` names no file. `detail` names the cause."},
    429: {"description": "The queue is full."},
}


def create_app(
    reader: "Reader", index: "Index | None" = None, access: Access | None = None, limits: Limits | None = None
) -> FastAPI:
    access, limits = access or Access(), limits or Limits()
    answerer = Answerer(reader, index, limits.max_bytes)
    app = FastAPIOffline(title="ReflectNet", version=version("reflectnet"), redoc_url=None)
    app.mount("/page", StaticFiles(directory=_PAGE))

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

    @app.exception_handler(UserError)
    async def explain(_: Request, error: UserError) -> Response:
        return _json({"detail": str(error)}, 413 if isinstance(error, TooLarge) else 422)

    @app.exception_handler(ClientDisconnect)
    async def forget(*_: object) -> Response:
        return Response(status_code=400)

    bearer = [Depends(HTTPBearer(auto_error=False))] if access.token else []  # only tells the docs

    @app.post("/ask", openapi_extra=bodies.openapi(), responses=_REPLIES, dependencies=bearer)
    async def ask(request: Request) -> Response:
        """Answer a question from texts, from uploaded files, or else from the index."""
        headers, chunks = request.headers, request.stream()
        try:
            access.check_caller(headers)
            with limits.place():
                asked = await bodies.decode(headers, await limits.read(headers, chunks))
                answer, notices = await answerer.answer(asked)
        except HTTPException:
            await discard(headers, chunks)
            raise
        return _json(answer.to_dict(asked.with_text) | ({"notices": notices} if notices else {}))

    @app.get("/health")
    def health() -> Health:  # not async, as it reads the index's folder
        """The server listens only once its model is ready."""
        return Health(
            index=index is not None,
            meaning=index.has_meaning if index else None,
            token=bool(access.token),
            max_bytes=limits.max_bytes,
            max_requests=limits.max_requests,
        )

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html")

    return app


def _json(fields: dict[str, Any], status: int = 200) -> Response:
    """All ASCII, as the command prints it: a file can hold code points that UTF-8 cannot."""
    return Response(json.dumps(fields), status, media_type="application/json")
