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


def paired_speeds(
    loaders: Sequence[Callable[[], Callable[[list[str]], object]]],
    blocks: list[list[str]],
    rounds: int,
) -> list[float]:
    """Characters a second, taking turns at each block, since speeds can change within seconds.

    Each loader is called, outside the timing, before each round.
    """
    seconds = [[0.0] * rounds for _ in loaders]
    for number in range(rounds):
        cutters = [load() for load in loaders]
        for block in blocks:
            for cut_many, times in zip(cutters, seconds, strict=True):
                start = time.perf_counter()
                cut_many(block)
                times[number] += time.perf_counter() - start
    return [
        sum(len(text) for block in blocks for text in block) / statistics.fmean(times)
        for times in seconds
    ]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))
