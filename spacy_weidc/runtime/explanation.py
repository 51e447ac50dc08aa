"""How likely a tagger finds each tag of each character."""

from typing import NamedTuple

from ..errors import require
from ..text.decoding import Floats
from .segmenter import Segmenter

# Beyond this, a heat map's characters can't be read.
MAX_CHARS = 200


class Explanation(NamedTuple):
    words: list[str]
    #: `(characters, tags)`, without white space. Each row adds up to 1.
    probabilities: Floats


def explain(segmenter: Segmenter, text: str) -> Explanation:
    length = len("".join(text.split()))
    require(0 < length <= MAX_CHARS, "the text's length", length, f"from 1 to {MAX_CHARS}")
    return Explanation(segmenter.cut(text), segmenter.tag_probabilities(text))
