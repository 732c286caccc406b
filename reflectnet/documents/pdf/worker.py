"""PDFium in a process of its own, which is kept for the next file.

A small PDF can unpack to gigabytes within one call to PDFium, which nothing in the same process could stop.
"""

import atexit
import logging
import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import IO, Any, TypeVar

import msgspec
import psutil
import pypdfium2
from pypdfium2 import raw

from reflectnet.documents.limits import require_elements
from reflectnet.documents.pdf import drawn, objects
from reflectnet.documents.pdf.page import Page

Reply = TypeVar("Reply")
_TOO_LARGE = 3  # the process's exit status
_MEMORY = 10**9  # bytes, besides the file
_SECONDS, _SECONDS_A_BYTE, _SECONDS_A_PAGE, _SECONDS_A_CHARACTER = 15, 1e-5, 0.1, 1e-4  # many times what is usual
_MAX_PAGE_CHARACTERS = 2_500_000
_SECONDS_A_PICTURE = 5
_PICTURES_AT_A_TIME = 8
_MAX_PIXELS = 16 * 10**6  # an A2 sheet at 200 dpi
_POINTS_AN_INCH = 72
_DAMAGED = "the PDF is damaged or cut short"
_ONE_AT_A_TIME = threading.Lock()
_processes: dict[int, subprocess.Popen[bytes]] = {}  # by their owner's id: a forked program must start its own


class Picture(msgspec.Struct):
    """A page as it looks, with a byte of grey for each pixel."""

    width: int
    height: int
    dpi: float
    pixels: bytes


class _Limits(msgspec.Struct, tag=True):
    """A request for every page's text."""

    pages: int
    characters: int


class _Drawing(msgspec.Struct, tag=True):
    """A request for pictures of some pages."""

    page_numbers: list[int]
    dpi: float


def pages(content: bytes, max_pages: int, max_characters: int) -> list[Page]:
    return _ask(_Limits(max_pages, max_characters), content, Page)


def pictures(content: bytes, page_numbers: list[int], dpi: float) -> Iterator[Picture]:
    """A few are drawn at a time, so that memory stays small and other files need not wait for the last."""
    for first in range(0, len(page_numbers), _PICTURES_AT_A_TIME):
        yield from _ask(_Drawing(page_numbers[first : first + _PICTURES_AT_A_TIME], dpi), content, Picture)


def _ask(request: _Limits | _Drawing, content: bytes, reply_type: type[Reply]) -> list[Reply]:
    with _ONE_AT_A_TIME:
        process = _processes.get(os.getpid())
        if process is None or process.poll() is not None:
            process = _processes[os.getpid()] = _start()
        assert process.stdin and process.stdout
        found, decoder = [], msgspec.msgpack.Decoder(reply_type | str)
        try:
            _send(process.stdin, msgspec.msgpack.encode(request))
            _send(process.stdin, content)
            while isinstance(reply := decoder.decode(_receive(process.stdout)), reply_type):
                found.append(reply)
        except (EOFError, OSError) as error:
            is_too_large = process.wait() == _TOO_LARGE
            _stop()
            cause = (
                "the PDF unpacks to over the limit of memory or time for its size. Split it, or print it to a new PDF"
            )
            raise ValueError(cause if is_too_large else _DAMAGED) from error
        except BaseException:
            _stop()  # or the next file would get the rest of this one
            raise
    if reply:
        raise ValueError(reply)
    return found


def _start() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True)


@atexit.register
def _stop() -> None:
    if process := _processes.pop(os.getpid(), None):
        with suppress(OSError), process:
            process.kill()


def _send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(8))
    stream.write(message)
    stream.flush()


def _receive(stream: IO[bytes]) -> bytes:
    header = stream.read(8)
    message = stream.read(int.from_bytes(header))
    if len(header) < 8 or len(message) < int.from_bytes(header):
        raise EOFError
    return message


class _Budget:
    """Ends the process when a file takes more memory or processor time than its size and its text account for."""

    def __init__(self, size: int) -> None:
        self.seconds = time.process_time() + _SECONDS + size * _SECONDS_A_BYTE
        self._memory, self._done = _MEMORY + size, threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._done.set()

    def _watch(self) -> None:
        process = psutil.Process()
        while not self._done.wait(0.05):
            if process.memory_info().rss > self._memory or time.process_time() > self.seconds:
                os._exit(_TOO_LARGE)


def serve() -> None:
    """Answers each file with its pages, and then with the cause of its refusal, or an empty string."""
    logging.disable(logging.WARNING)  # pypdfium2 regrets XFA data, though the ordinary fields beside it are read
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    with suppress(EOFError, BrokenPipeError):
        while True:
            request = msgspec.msgpack.decode(_receive(requests), type=_Limits | _Drawing)
            content = _receive(requests)
            with closing(_Budget(len(content))) as budget:
                for reply in _replies(content, request, budget):
                    _send(replies, msgspec.msgpack.encode(reply))
            del content


def _replies(content: bytes, request: _Limits | _Drawing, budget: _Budget) -> Iterator[Page | Picture | str]:
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            if isinstance(request, _Drawing):
                yield from _draw(document, request, budget)
            else:
                yield from _read(document, request, budget, objects.has_layers(content))
        yield ""
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        yield "the PDF needs a password. Save a copy without one" if is_locked else _DAMAGED
    except ValueError as error:
        yield str(error)


def _draw(document: Any, drawing: _Drawing, budget: _Budget) -> Iterator[Picture]:
    for number in drawing.page_numbers:
        budget.seconds += _SECONDS_A_PICTURE
        with closing(document[number - 1]) as page:
            # A very thin page counts as a wider one, since a picture is never less than a pixel wide.
            longer, shorter = sorted(page.get_size(), reverse=True)
            area = max(longer * max(shorter, longer / 100), 1)
            scale = min(drawing.dpi / _POINTS_AN_INCH, math.sqrt(_MAX_PIXELS / area))
            bitmap = page.render(scale=scale, grayscale=True)
            yield Picture(bitmap.width, bitmap.height, scale * _POINTS_AN_INCH, bitmap.to_numpy().tobytes())


def _read(document: Any, limits: _Limits, budget: _Budget, has_layers: bool) -> Iterator[Page]:
    if len(document) > limits.pages:
        raise ValueError(f"the PDF has {len(document):,} pages, and the limit is {limits.pages:,}")
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        raise ValueError("the PDF is an XFA form, which only Adobe Reader shows. Print it from there to a new PDF")
    document.init_forms()
    pieces, is_counted = 0, False
    for number, (page, layer, characters) in enumerate(_layers(document, limits, budget), start=1):
        if not is_counted and characters * len(document) > limits.characters * number:
            is_counted = all(_layers(document, limits, budget))  # counting is much quicker than reading
        found = drawn.read(page, layer, has_layers)
        pieces += len(found.pieces) + len(found.turned) + (len(found.level) + len(found.upright)) // 4
        require_elements(pieces)
        yield found


def _layers(document: Any, limits: _Limits, budget: _Budget) -> Iterator[tuple[Any, Any, int]]:
    """Each page, its text, and the number of characters so far."""
    characters = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as layer:
            characters += layer.count_chars()
            if characters > limits.characters:
                raise ValueError(f"its text is over the limit of {limits.characters:,} characters")
            if layer.count_chars() > _MAX_PAGE_CHARACTERS:
                raise ValueError(f"a page is over the limit of {_MAX_PAGE_CHARACTERS:,} characters")
            budget.seconds += _SECONDS_A_PAGE + layer.count_chars() * _SECONDS_A_CHARACTER
            yield page, layer, characters
