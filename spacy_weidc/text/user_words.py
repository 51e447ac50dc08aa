"""The dictionary methods that `Segmenter` and the spaCy tokenizer share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate
from os import PathLike
from pathlib import Path
from typing import TypeVar

from ..errors import DecodingError, require
from .dictionary import Dictionary, check_mode, checked_word
from .dictionary_files import parse_word_list
from .dictionary_matching import SPLIT, Entry
from .files import DEFAULT_ENCODING, read_lines

Item = TypeVar("Item")


class UserWords(ABC):
    """A call that raises an error changes nothing. A later entry replaces the same word's."""

    @property
    @abstractmethod
    def dictionary(self) -> Dictionary: ...

    def add_words(
        self, words: Iterable[str], mode: str = "force", ignore_case: bool = False, *, tag: str = ""
    ) -> None:
        """Keep `words` whole: always, or with `prefer` unless the context is clearly against it."""
        check_mode(mode)
        require(isinstance(tag, str) and not tag.split()[1:], "tag", tag, "a str without spaces")
        entry = Entry(mode, bool(ignore_case), tag.strip())
        self.dictionary.update(dict.fromkeys(map(checked_word, _many(words)), entry))

    def add_splits(self, splits: Iterable[Sequence[str]]) -> None:
        """Cut each list of parts as given. A str never comes out whole; the tagger picks where."""
        entries = {}
        for split in _many(splits):
            if isinstance(split, str):
                entries[checked_word(split)] = Entry(SPLIT)
            else:
                parts = [checked_word(part) for part in split]
                cuts = tuple(accumulate(map(len, parts[:-1])))
                entries[checked_word("".join(parts))] = Entry(cuts=cuts)
        self.dictionary.update(entries)

    def remove_words(self, words: Iterable[str]) -> None:
        """Drop entries and splits, leaving them to the tagger again. Others are passed over."""
        self.dictionary.remove(map(checked_word, _many(words)))

    def load_words(
        self,
        path: str | PathLike[str],
        mode: str = "force",
        ignore_case: bool = False,
        *,
        format: str = "auto",
        encoding: str = DEFAULT_ENCODING,
    ) -> None:
        """Add a plain list, or jieba's `word [frequency] [tag]`, where frequency 0 is a split."""
        check_mode(mode)
        entry = cache(Entry)  # Equal entries share their memory.
        try:
            lines = list(read_lines(Path(path), encoding))
        except DecodingError as error:
            raise DecodingError(error.cause, "the argument encoding") from error
        listed = parse_word_list(lines, str(path), format)
        self.dictionary.update(
            {
                word: entry(SPLIT) if frequency == 0 else entry(mode, bool(ignore_case), tag)
                for word, frequency, tag in listed
            }
        )


def _many(items: Iterable[Item]) -> Iterable[Item]:
    if isinstance(items, str):
        raise TypeError("expected an iterable of words, not one str")
    return items
