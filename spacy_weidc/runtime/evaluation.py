"""Scoring a tagger, or a segmenter's output, against a gold file."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..text.corpus import read_words
from ..text.entity_corpus import read_entities
from ..text.files import DEFAULT_ENCODING
from ..text.scores import Scores, score_entities, score_words
from .entities import EntityFinder

CutMany = Callable[[list[str]], Iterable[Sequence[str]]]


def read_word_list(
    path: Path, encoding: str = DEFAULT_ENCODING, opencc: str | None = None
) -> set[str]:
    """The distinct words of a word list or of a segmented corpus."""
    return {word for words in read_words(path, encoding, opencc) for word in words}


def evaluate(
    gold: Path,
    cut_many: CutMany,
    *,
    known_words: set[str] | None = None,
    encoding: str = DEFAULT_ENCODING,
    opencc: str | None = None,
) -> Scores:
    """Score `cut_many` on the lines of `gold` with their white space removed."""
    lines = read_words(gold, encoding, opencc)
    return score_words(lines, cut_many(["".join(words) for words in lines]), known_words)


def evaluate_entities(
    gold: Path, finder: EntityFinder, *, encoding: str = DEFAULT_ENCODING, opencc: str | None = None
) -> Scores:
    sentences = read_entities(gold, encoding, opencc)
    found = finder.find_many(sentence.text for sentence in sentences)
    return score_entities([sentence.entities for sentence in sentences], found)
