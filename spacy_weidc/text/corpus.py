"""Segmented text: reading it, splitting it and cutting it to length."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..errors import CorpusError, require
from .files import DEFAULT_ENCODING, read_lines

Line = TypeVar("Line")

# Where to cut a long line, best first: after the last full stop, then after the last pause.
_CUT_POINTS = (
    re.compile(r".*[。！？!?][。！？!?”’」』）)]*", re.DOTALL),
    re.compile(r".*[，；、]", re.DOTALL),
)


class Sentence(NamedTuple):
    """Text without white space, and P(a word ends here) for each of its characters."""

    text: str
    ends: NDArray[np.float32]

    @classmethod
    def from_words(cls, words: Sequence[str]) -> Self:
        text = "".join(words)
        ends = np.zeros(len(text), dtype=np.float32)
        ends[np.cumsum([len(word) for word in words]) - 1] = 1
        return cls(text, ends)


def read_words(path: Path, encoding: str = DEFAULT_ENCODING) -> list[list[str]]:
    """Read a sentence or paragraph a line, with white space between words."""
    lines = [words for line in read_lines(path, encoding) if (words := line.split())]
    if not lines:
        raise CorpusError(f"{path} holds no words")
    return lines


def hold_out(lines: Sequence[Line], dev_share: float) -> tuple[list[Line], list[Line]]:
    """Split into training and dev lines. The split is the same whatever a run's seed."""
    require(0 < dev_share < 1, "dev_share", dev_share, "between 0 and 1")
    if len(lines) < 2:
        raise CorpusError("a corpus needs at least two lines to hold some out as a dev set")
    count = min(max(1, round(len(lines) * dev_share)), len(lines) - 1)
    held = set(random.Random(0).sample(range(len(lines)), count))
    train = [line for index, line in enumerate(lines) if index not in held]
    return train, [lines[index] for index in sorted(held)]


def piece_spans(
    text: str, max_length: int, ends: NDArray[np.float32] | None = None
) -> Iterator[slice]:
    """Cover `text` with spans of at most `max_length`, cutting where context matters least."""
    start = 0
    while len(text) - start > max_length:
        stop = limit = start + max_length
        allowed = np.ones(max_length, dtype=bool) if ends is None else ends[start:limit] > 0.5
        if allowed.any():
            stop = start + int(np.flatnonzero(allowed)[-1]) + 1
        for pattern in _CUT_POINTS:
            match = pattern.match(text, start, limit)
            if match and allowed[match.end() - start - 1]:
                stop = match.end()
                break
        yield slice(start, stop)
        start = stop
    yield slice(start, len(text))


def cut_to_length(sentences: Iterable[Sentence], max_length: int) -> list[Sentence]:
    """Cut long sentences between words. Nothing is dropped."""
    return [
        Sentence(text[span], ends[span])
        for text, ends in sentences
        for span in piece_spans(text, max_length, ends)
    ]
