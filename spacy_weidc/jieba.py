"""jieba's functions on the embedded model: `from spacy_weidc import jieba`.

As in jieba, white space is kept as tokens and the dictionary belongs to the module.
"""

import heapq
import re
import threading
from collections.abc import Iterator
from functools import cache
from os import PathLike
from pathlib import Path
from typing import IO

from .errors import ConfigError, require
from .runtime.segmenter import Segmenter
from .text.dictionary import checked_word
from .text.dictionary_files import parse_word_list
from .text.dictionary_matching import SPLIT, Entry
from .text.files import read_lines

_WHITE_SPACE = re.compile(r"\r\n|\s")
# Above every count in jieba's own dictionary, which is how its users force a word.
_FORCING_FREQUENCY = 1_000_000
_LOADING = threading.Lock()
_load = cache(Segmenter.load)


def cut(
    sentence: str | bytes, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
) -> Iterator[str]:
    if cut_all:
        raise ConfigError("cut_all=True needs jieba's word list; use cut_for_search")
    if use_paddle:
        raise ConfigError("use_paddle=True names another model; leave it out")
    return (word for word, _, _ in tokenize(_decoded(sentence), HMM=HMM))


def lcut(
    sentence: str | bytes, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
) -> list[str]:
    return list(cut(sentence, cut_all, HMM, use_paddle))


def cut_for_search(sentence: str | bytes, HMM: bool = True) -> Iterator[str]:
    return (word for word, _, _ in tokenize(_decoded(sentence), "search", HMM))


def lcut_for_search(sentence: str | bytes, HMM: bool = True) -> list[str]:
    return list(cut_for_search(sentence, HMM))


def tokenize(
    unicode_sentence: str, mode: str = "default", HMM: bool = True
) -> Iterator[tuple[str, int, int]]:
    require(mode in ("default", "search"), "mode", mode, "'default' or 'search'")
    if not HMM:
        raise ConfigError("HMM=False can't be honoured: the tagger always finds new words")
    text = unicode_sentence
    tokens = _segmenter().tokenize(text, search=mode == "search")
    spaces, gap_end = [], len(text)
    # Backwards, a long word comes before the shorter ones inside it, which then open no gap.
    for start, end in [*((token.start, token.end) for token in reversed(tokens)), (0, 0)]:
        if end <= gap_end:
            spaces += [(gap[0], *gap.span()) for gap in _WHITE_SPACE.finditer(text, end, gap_end)]
            gap_end = start
    spaces.sort(key=lambda span: span[1])
    return iter(heapq.merge((token[:3] for token in tokens), spaces, key=lambda span: span[1]))


def add_word(word: str | bytes, freq: int | str | None = None, tag: str | None = None) -> None:
    """A `freq` of 0 splits the word, and one below a million prefers it. Else it is forced."""
    entry = _entry(None if freq is None else int(freq), tag or "")
    _segmenter().dictionary.update({checked_word(_decoded(word)): entry})


def del_word(word: str | bytes) -> None:
    add_word(word, 0)


def load_userdict(f: str | PathLike[str] | IO[str] | IO[bytes]) -> None:
    """`add_word` for each line of a UTF-8 file, given by path or open."""
    if isinstance(f, str | PathLike):
        name, lines = str(f), read_lines(Path(f))
    else:
        name = getattr(f, "name", "the dictionary")
        lines = (_decoded(line).removeprefix("\ufeff") for line in f)
    listed = parse_word_list(lines, name, "jieba")
    _segmenter().dictionary.update({word: _entry(freq, tag) for word, freq, tag in listed})


def _entry(freq: int | None, tag: str) -> Entry:
    require(freq is None or freq >= 0, "freq", freq, "0 or more")
    is_forced = freq is None or freq >= _FORCING_FREQUENCY
    return Entry(SPLIT) if freq == 0 else Entry("force" if is_forced else "prefer", tag=tag)


def _segmenter() -> Segmenter:
    with _LOADING:
        return _load()


def _decoded(text: str | bytes) -> str:
    return text.decode() if isinstance(text, bytes) else text
