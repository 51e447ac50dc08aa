"""Reading segmented corpora: plain text, CoNLL-U and spaCy's `.spacy`."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from ..errors import CorpusError, needing_train_extra, require
from .files import DEFAULT_ENCODING, read_lines

OPENCC_CONVERSIONS = ("t2s", "tw2s", "hk2s", "s2t", "s2tw", "s2hk")

_CONLLU_COLUMNS = 10
# A range is a token of several words, and a decimal is a word left unsaid.
_CONLLU_OTHER_ID = re.compile(r"\d+[-.]\d+")


def read_words(
    path: Path, encoding: str = DEFAULT_ENCODING, opencc: str | None = None
) -> list[list[str]]:
    """Read each sentence's words, converted between scripts if `opencc` says how.

    A file that isn't `.conllu` or `.spacy` has a sentence a line, with white space between words.
    """
    texts = read_lines(path, encoding)
    if path.suffix == ".spacy":
        texts = (" ".join(token.text for token in doc) for doc in read_docs(path))
    elif ".conllu" in map(str.lower, path.suffixes):
        texts = _conllu_sentences(path, encoding)
    lines = [words for text in texts if (words := text.split())]
    if not lines:
        raise CorpusError(f"{path} holds no words")
    return [convert_words(words, opencc) for words in lines] if opencc else lines


def read_docs(path: Path) -> list[Any]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    data = path.read_bytes()
    try:
        return list(DocBin().from_bytes(data).get_docs(Vocab()))
    except (ValueError, KeyError, TypeError) as error:
        raise CorpusError(f"{path} is not a spaCy DocBin, or is damaged") from error


def convert_words(words: list[str], conversion: str) -> list[str]:
    """Convert the sentence whole, since a character's form can depend on its neighbours."""
    convert = _converter(conversion).convert
    text = convert("".join(words))
    edges = list(accumulate(map(len, words), initial=0))
    if len(text) != edges[-1]:
        return [convert(word) for word in words]
    return [text[start:stop] for start, stop in pairwise(edges)]


@cache
def _converter(conversion: str) -> Any:
    accepted = f"one of {', '.join(OPENCC_CONVERSIONS)}"
    require(conversion in OPENCC_CONVERSIONS, "opencc", conversion, accepted)
    with needing_train_extra("converting between scripts"):
        from opencc import OpenCC

    return OpenCC(conversion)


def _conllu_sentences(path: Path, encoding: str) -> Iterator[str]:
    forms: list[str] = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        line = line.strip()
        if line.startswith("#"):
            continue
        columns = line.split("\t")
        # A first word also ends a sentence, as joined files can lack the blank line.
        if not line or columns[0] == "1":
            yield " ".join(forms)
            forms = []
        if not line or _CONLLU_OTHER_ID.fullmatch(columns[0]):
            continue
        if len(columns) != _CONLLU_COLUMNS:
            fault = f"it has {len(columns)} tab-separated columns, not {_CONLLU_COLUMNS}"
        elif columns[0] != str(len(forms) + 1):
            fault = f"its ID is {columns[0]!r}, not {len(forms) + 1}"
        elif not columns[1].strip():
            fault = "its FORM is empty"
        else:
            forms.append(columns[1])
            continue
        raise CorpusError(f"{path}, line {number} is not CoNLL-U: {fault}")
    yield " ".join(forms)
