"""What the benchmarks share: timing on one core, and Markdown tables."""

import os
import statistics
import time
from collections.abc import Callable, Sequence

#: Prepares, outside the timing, a job to run over the texts.
Contender = Callable[[list[str]], Callable[[], object]]


def use_one_core() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def median_speeds(contenders: Sequence[Contender], texts: list[str], rounds: int) -> list[float]:
    """Characters a second. The contenders take turns, so that a busy spell hits all alike."""
    seconds: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds):
        for prepare, times in zip(contenders, seconds, strict=True):
            job = prepare(texts)
            start = time.perf_counter()
            job()
            times.append(time.perf_counter() - start)
    return [sum(map(len, texts)) / statistics.median(times) for times in seconds]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))
