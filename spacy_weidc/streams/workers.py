"""Sharing batches between processes, in order and in bounded memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from ..errors import WeidcError

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_work: Callable[[Any], Any]


def map_in_order(
    work: Callable[[Batch], Result], batches: Iterable[Batch], workers: int
) -> Iterator[Result]:
    """`work` is sent to each process once."""
    if workers == 1:
        yield from map(work, batches)
        return
    # A fork would hang if torch had already run.
    context = multiprocessing.get_context("spawn")
    pending: deque[Future[Result]] = deque()
    with ProcessPoolExecutor(workers, context, _start, (work,)) as pool:
        try:
            for future in _submitted(pool, batches):
                pending.append(future)
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)
        except BrokenProcessPool as error:
            raise WeidcError("a worker was killed, perhaps for memory; try fewer") from error


def _submitted(pool: ProcessPoolExecutor, batches: Iterable[Any]) -> Iterator[Future[Any]]:
    try:
        for batch in batches:
            yield pool.submit(_do, batch)
    except (WeidcError, OSError) as error:
        # A fault in reading takes its turn, so that the lines before it still come out.
        failed: Future[Any] = Future()
        failed.set_exception(error)
        yield failed


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(batch: Any) -> Any:
    return _work(batch)
