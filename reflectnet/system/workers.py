"""One function over many items, in processes that end with their parent however it ends."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from itertools import islice
from multiprocessing.process import BaseProcess
from typing import TypeVar, cast

Item = TypeVar("Item")
Result = TypeVar("Result")
_AHEAD = 8  # items in hand for each worker, so that results cannot pile up before a slow consumer


def core_count() -> int:
    """Within a container's quota."""
    import joblib

    return int(joblib.cpu_count())


def unordered_map(function: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """Results as they are ready. One worker is this process itself."""
    if workers == 1:
        yield from map(function, items)
        return
    waiting = iter(items)
    running: set[Future[Result]] = set()
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent) as pool:
        try:
            while True:
                room = _AHEAD * workers - len(running)
                running |= {pool.submit(function, item) for item in islice(waiting, room)}
                if not running:
                    return
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        finally:
            pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    def watch() -> None:
        cast(BaseProcess, multiprocessing.parent_process()).join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, with no traceback
    threading.Thread(target=watch, daemon=True).start()
