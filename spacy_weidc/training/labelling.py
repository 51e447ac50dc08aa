"""A trained tagger's boundary probabilities over raw text."""

import hashlib
import json
import random
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..errors import CorpusError, require
from ..runtime.model_files import ModelFiles
from ..text.batching import stream_batches
from ..text.files import DEFAULT_ENCODING, RAW_TEXT, files_in, read_lines, replacing
from ..text.labels import header_line, row_line
from ..text.sentences import piece_spans
from .devices import choose_device
from .inference import for_fast_inference
from .storage import load_tagger

# BERT's cost for each character grows with length, and the small tagger needs no more context.
_PIECE_LENGTH = 126
# Enough pieces to sort into batches with little padding; at most this much is lost to a kill.
_BLOCK_CHARS = 100_000


def label_files(
    model: ModelFiles,
    raw: Sequence[Path],
    output: Path,
    *,
    max_chars: int | None = None,
    encoding: str = DEFAULT_ENCODING,
    device: str = "auto",
    replace: bool = False,
) -> int:
    """Label `raw` files and folders, going on from what `output` holds. Returns its characters.

    The text is taken in a fixed random order, so any part of the output is a fair sample,
    and a later run with a higher `max_chars` extends it. Labels of another model or text
    in `output` are an error, unless `replace` is set.
    """
    require(max_chars is None or max_chars > 0, "max_chars", max_chars, "above 0")
    tagger = for_fast_inference(load_tagger(model), choose_device(device))
    files = files_in(raw, RAW_TEXT)
    if output.resolve() in [file.resolve() for file in files]:
        raise CorpusError(f"{output} is one of the raw files; choose another --output")
    pieces = _shuffled_pieces(line for file in files for line in read_lines(file, encoding))
    source = hashlib.sha256(json.dumps(model.manifest(), sort_keys=True).encode())
    for piece in pieces:
        source.update(piece.encode() + b"\n")
    done = _prepare_output(output, header_line(source.hexdigest()), replace)

    totals = list(accumulate(map(len, pieces), initial=0))
    wanted = min(len(pieces), max(done, 1, bisect_right(totals, max_chars or totals[-1]) - 1))
    blocks = stream_batches(pieces[done:wanted], len, max_chars=_BLOCK_CHARS, max_items=wanted)
    bar = tqdm(
        total=totals[wanted], initial=totals[done], unit="char", unit_scale=True, disable=None
    )
    with bar, output.open("ab") as file:
        for block in blocks:
            scores = tagger.score_ends(block)
            for index, piece in enumerate(block):
                ends = {name: (1 + np.tanh(odds[index] / 2)) / 2 for name, odds in scores.items()}
                file.write(row_line(piece, ends))
            file.flush()
            bar.update(sum(map(len, block)))
    return totals[wanted]


def _shuffled_pieces(lines: Iterable[str]) -> list[str]:
    """The distinct stretches that have a boundary to decide."""
    runs = (run for line in lines for run in line.split())
    distinct = {run[span] for run in runs for span in piece_spans(run, _PIECE_LENGTH)}
    pieces = sorted(piece for piece in distinct if len(piece) > 1)
    if not pieces:
        raise CorpusError("the raw text holds nothing to label")
    random.Random(0).shuffle(pieces)
    return pieces


def _prepare_output(output: Path, header: bytes, replace: bool) -> int:
    """Start the file, or drop a half-written last row from it. Returns its count of rows."""
    if output.exists():
        with output.open("r+b") as file:
            if file.readline() == header:
                sizes = [len(line) for line in file if line.endswith(b"\n")]
                file.truncate(len(header) + sum(sizes))
                return len(sizes)
        if not replace:
            raise CorpusError(
                f"{output} was not made from this model and raw text; "
                "pass --replace to discard it, or choose another --output"
            )
    output.parent.mkdir(parents=True, exist_ok=True)
    with replacing(output) as scratch:
        scratch.write_bytes(header)
    return 0
