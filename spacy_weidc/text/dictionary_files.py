"""Reading word lists, plain or in jieba's `word [frequency] [tag]` form."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

from ..errors import ConfigError, CorpusError, require
from .dictionary import checked_word

FORMATS = ("auto", "plain", "jieba")

_TAG = re.compile("[a-z][a-z0-9_]*|[A-Z][A-Z0-9_]+|[NV]|[A-Z]g")
_FREQUENCY = re.compile("[0-9]{1,18}")
_ENDS_IN_HAN = regex.compile(r"\p{Script=Han}$")
# The parts of speech in jieba's own dictionary and manual.
_JIEBA_TAG = re.compile(
    r"[a-z]|eng|a[dgn]|bg|d[fg]|m[gq]|n[grstwxz]|nrfg|nrt|r[grz]|tg|u[dgjlvz]|v[dginq]"
    r"|xc|yg|zg|PER|LOC|ORG|TIME"
)


class Listed(NamedTuple):
    word: str
    frequency: int | None = None
    tag: str = ""


def parse_word_list(lines: Iterable[str], name: str, format: str = "auto") -> Iterator[Listed]:
    require(format in FORMATS, "format", format, f"one of {', '.join(FORMATS)}")
    stripped = [line.strip() for line in lines]
    has_fields = format == "jieba" or (format == "auto" and _is_jiebas(stripped, name))
    for number, line in enumerate(stripped, 1):
        if line:
            try:
                word, frequency, tag = _fields(line) if has_fields else Listed(line)
                yield Listed(checked_word(word), frequency, tag)
            except ConfigError as error:
                raise CorpusError(f"{name}, line {number}: {error}") from error


def _is_jiebas(lines: list[str], name: str) -> bool:
    """By one line that can be nothing else, or by half of them being like `小米 14`."""
    doubtful = []
    for number, line in enumerate(lines, 1):
        word, frequency, tag = _spaced_fields(line)
        is_tag = bool(_JIEBA_TAG.fullmatch(tag))
        if "\t" in line or (is_tag and frequency is not None):
            return True
        # "iPhone 15" and "vitamin c" have a field that could be jieba's, but are plain words.
        if (is_tag or frequency is not None) and _ENDS_IN_HAN.search(word):
            if frequency == 0 or (is_tag and (len(tag) > 1 or tag == "n")):
                return True
            doubtful.append(number)
    if 0 < 2 * len(doubtful) < sum(map(bool, lines)):
        raise CorpusError(
            f"{name}, line {doubtful[0]}: {lines[doubtful[0] - 1]!r} could be one word, or a word "
            "with a frequency or tag; name the format, plain or jieba (--dict-format)"
        )
    return bool(doubtful)


def _fields(line: str) -> Listed:
    if "\t" not in line:
        word, frequency, tag = listed = _spaced_fields(line)
        is_tag = frequency is not None or _JIEBA_TAG.fullmatch(tag) or _ENDS_IN_HAN.search(word)
        return listed if is_tag else Listed(line)
    word, *rest = line.split("\t")
    fields = " ".join(rest).split()
    frequency = int(fields.pop(0)) if _FREQUENCY.fullmatch(fields[0]) else None
    if len(fields) > 1:
        raise ConfigError("after the word there can be only a frequency and then a tag")
    return Listed(word, frequency, "".join(fields))


def _spaced_fields(line: str) -> Listed:
    word, frequency, tag = line, None, ""
    parts = word.rsplit(None, 1)
    if len(parts) == 2 and _TAG.fullmatch(parts[1]):
        word, tag = parts
        parts = word.rsplit(None, 1)
    if len(parts) == 2 and _FREQUENCY.fullmatch(parts[1]):
        word, frequency = parts[0], int(parts[1])
    return Listed(word, frequency, tag)
