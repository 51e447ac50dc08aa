"""Scoring a segmenter, or its output, against a gold file."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..text.corpus import read_words
from ..text.files import DEFAULT_ENCODING
from ..text.scores import Scores, score_words

CutMany = Callable[[list[str]], Iterable[Sequence[str]]]


def read_word_list(path: Path, encoding: str = DEFAULT_ENCODING) -> set[str]:
    """The distinct words of a word list or of a segmented corpus."""
    return {word for words in read_words(path, encoding) for word in words}


def evaluate(
    gold: Path,
    cut_many: CutMany,
    *,
    known_words: set[str] | None = None,
    encoding: str = DEFAULT_ENCODING,
) -> Scores:
    """Score `cut_many` on the lines of `gold` with their white space removed."""
    lines = read_words(gold, encoding)
    return score_words(lines, cut_many(["".join(words) for words in lines]), known_words)
