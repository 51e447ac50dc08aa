"""From input files to one output."""

import lzma
import secrets
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tqdm import tqdm

from ..errors import ConfigError, require
from ..runtime.segmenter import BATCH_CHARS, BATCH_TEXTS
from ..text.batching import stream_batches
from ..text.files import DEFAULT_ENCODING, decode_lines, read_lines, replacing
from .formats import Formatter
from .records import Record, read_records
from .workers import map_in_order

STANDARD_STREAM = Path("-")


def cut_files(
    files: Sequence[Path],
    formatter: Formatter,
    output: Path = STANDARD_STREAM,
    *,
    field: str | None = None,
    encoding: str = DEFAULT_ENCODING,
    workers: int = 1,
) -> None:
    require(workers > 0, "workers", workers, "above 0")
    on_screen = output == STANDARD_STREAM and sys.stdout.isatty()
    if formatter.format == "spacy" and on_screen:
        raise ConfigError("the spacy format is not text; name a file with --output")
    is_typed = STANDARD_STREAM in files and sys.stdin.isatty()
    records = (
        record._replace(number=number)
        for number, record in enumerate(_records(files, field, encoding), 1)
    )
    with (
        _writing(output) as stream,
        tqdm(records, unit=" lines", unit_scale=True, disable=on_screen or is_typed or None) as bar,
    ):
        batches = stream_batches(
            bar,
            lambda record: len(record.source or record.text),
            max_chars=BATCH_CHARS,
            max_items=1 if is_typed else BATCH_TEXTS,
        )
        parts = map_in_order(formatter, batches, 1 if is_typed else workers)
        for part in [_merged(parts, formatter)] if formatter.format == "spacy" else parts:
            stream.write(part)
            stream.flush()


def _records(files: Sequence[Path], field: str | None, encoding: str) -> Iterator[Record]:
    for file in files:
        if file == STANDARD_STREAM:
            lines = decode_lines(sys.stdin.buffer, "standard input", encoding)
            yield from read_records(lines, "standard input", field)
        else:
            yield from read_records(read_lines(file, encoding), str(file), field)


def _merged(parts: Iterator[bytes], formatter: Formatter) -> bytes:
    from spacy.tokens import DocBin

    whole = DocBin(store_user_data=formatter.confidence)
    for part in parts:
        whole.merge(DocBin(store_user_data=formatter.confidence).from_bytes(part))
    return whole.to_bytes()


@contextmanager
def _writing(output: Path) -> Iterator[IO[bytes]]:
    if output == STANDARD_STREAM:
        yield sys.stdout.buffer
    elif output.match("/dev/std*") or (output.exists() and not output.is_file()):
        with output.open("ab") as stream:  # A device or pipe must not be replaced.
            yield stream
    else:
        output.parent.mkdir(parents=True, exist_ok=True)
        opener = lzma.open if output.suffix == ".xz" else open
        # Two runs may name the same output, so each has its own scratch file.
        with (
            replacing(output.resolve(), f".{secrets.token_hex(4)}.partial") as scratch,
            opener(scratch, "wb") as stream,
        ):
            if output.exists():
                shutil.copymode(output, scratch)
            yield stream
