"""Reading and writing text files."""

import io
import lzma
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..errors import ConfigError, CorpusError, DecodingError

DEFAULT_ENCODING = "utf-8-sig"
#: The files of a folder that are read as unlabelled text.
RAW_TEXT = ("*.txt", "*.txt.xz")

_NOT_TEXT = re.compile("[\udc80-\udcff]")


def read_lines(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[str]:
    """Yield the lines of a plain or `.xz` file, without their line ends."""
    opener = lzma.open if path.suffix == ".xz" else open
    with opener(path, "rb") as stream:
        yield from decode_lines(stream, str(path), encoding)


def decode_lines(stream: IO[bytes], name: str, encoding: str) -> Iterator[str]:
    try:
        # A byte that doesn't decode becomes a lone surrogate, so its line can be named.
        lines = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
    except LookupError as error:
        raise ConfigError(f"{encoding!r} is not a text encoding") from error
    try:
        for number, line in enumerate(lines, 1):
            if fault := _NOT_TEXT.search(line):
                place = f"{name}, line {number}, column {fault.start() + 1}"
                raise DecodingError(f"{place} is not {encoding} text")
            # Joining files leaves byte order marks at the start of later lines too.
            yield line.rstrip("\n").removeprefix("\ufeff")
    except UnicodeError as error:
        raise DecodingError(f"{name} is not {encoding} text ({error})") from error
    except (lzma.LZMAError, EOFError) as error:
        raise CorpusError(f"{name} can't be unpacked: {error}") from error


def files_in(paths: Iterable[Path], patterns: Sequence[str]) -> list[Path]:
    """Replace each folder in `paths` with its files that match `patterns`, sorted by name."""
    files = []
    for path in paths:
        found = {file for pattern in patterns for file in path.glob(pattern)}
        if path.is_dir() and not found:
            raise CorpusError(f"{path} holds no {' or '.join(patterns)} files")
        files += sorted(found, key=lambda file: file.name) or [path]
    return files


@contextmanager
def replacing(path: Path, suffix: str = ".partial") -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success, so no half-written file is seen."""
    scratch = path.with_name(path.name + suffix)
    try:
        yield scratch
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)
