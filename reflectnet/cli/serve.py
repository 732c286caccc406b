"""`reflectnet serve`: the HTTP server and its page."""

import os
import socket
from pathlib import Path
from typing import Annotated

from typer import Option

from reflectnet.cli.index import open_index
from reflectnet.config import Dtype, Speed
from reflectnet.errors import UserError


def serve(
    index: Annotated[
        Path | None, Option(help="From `reflectnet index`. Asked when a request has no documents.")
    ] = None,
    host: Annotated[str, Option(help="Where to listen. Any address but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    token: Annotated[
        str | None, Option(envvar="REFLECTNET_TOKEN", help="What clients must send as a bearer token.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(help="A name that clients reach the server by. May be repeated.")
    ] = None,
    max_megabytes: Annotated[float, Option(min=0.001, max=500, help="The largest request.")] = 25,
    max_requests: Annotated[int, Option(min=1, help="Requests held at once, waiting or being answered.")] = 64,
    model: Annotated[
        list[str] | None, Option(help="A model folder or a question-answering checkpoint. Repeat it to merge.")
    ] = None,
    speed: Annotated[Speed | None, Option(help="How much of a long document is read.")] = None,
    dtype: Annotated[Dtype, Option(help="auto is half precision where the device has it.")] = "auto",
    device: Annotated[str | None, Option(help="Such as cpu or cuda:1. By default a GPU, if there is one.")] = None,
    batch_size: Annotated[int, Option(min=1, help="Windows read at once.")] = 8,
) -> None:
    """Answer questions over HTTP, and on a web page."""
    try:
        import uvicorn

        from reflectnet.serving.access import Access
        from reflectnet.serving.app import create_app
        from reflectnet.serving.limits import Limits
    except ModuleNotFoundError as error:
        raise UserError(f"The server needs {error.name}. Add the serve extra: pip install -e '.[serve]'") from error

    import reflectnet
    from reflectnet.system import progress

    access = Access(host, token, tuple(allow_host or ()))
    _listen(host, port).close()  # a port in use is told before the model loads
    opened = open_index(index) if index else None
    reader = reflectnet.Reader.from_pretrained(
        model or None, speed=speed, dtype=dtype, device=device, batch_size=batch_size
    )
    reader.warm_up()
    app = create_app(reader, opened, access, Limits(round(max_megabytes * 10**6), max_requests), model or ())
    os.environ["PYTHONSAFEPATH"] = "1"  # or the parsers' processes would import from the current folder
    with _listen(host, port) as listener:
        progress.note(f"Ready at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        uvicorn.Server(uvicorn.Config(app, log_level="warning", server_header=False)).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise UserError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply's body waits 40 ms for its headers
    return listener
