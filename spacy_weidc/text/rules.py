"""The boundaries that are not the tagger's to decide."""

import re
import string

import numpy as np
from numpy.typing import NDArray

from . import characters as chars
from .addresses import NEW_URL, NUMBER, unbroken_spans
from .characters import Kinds

#: What holds after a character. Only the user's dictionary can cut at JOIN, and nothing at BOND.
FREE, CUT, JOIN, BOND = range(4)
Verdicts = NDArray[np.uint8]


def _pair_table() -> Verdicts:
    """The verdict between any two kinds of character."""
    table = np.full((256, 256), CUT, dtype=np.uint8)
    capitals, digits = [*string.ascii_uppercase.encode()], [*string.digits.encode()]
    alphanumeric = [*capitals, *digits, *string.ascii_lowercase.encode(), chars.LETTER]
    for open_kinds in ([chars.HAN, chars.IN_WORD, *capitals, *digits], [*digits, *b"./-+"]):
        table[np.ix_(open_kinds, open_kinds)] = FREE
    # Ratios and times are one word in some standards, and so is …… in some.
    colons = [ord(":"), chars.COLON]
    table[np.ix_(digits, colons)] = table[np.ix_(colons, digits)] = FREE
    table[chars.ELLIPSIS, chars.ELLIPSIS] = FREE
    table[np.ix_(alphanumeric, alphanumeric)] = BOND
    table[chars.EAST_ASIAN_LETTER, chars.EAST_ASIAN_LETTER] = BOND
    return table


_PAIRS = _pair_table()
_COLON = re.compile(b"[:%c]" % chars.COLON)


def apply_rules(kinds: Kinds) -> Verdicts:
    """A verdict for the place after each character."""
    if kinds.max(initial=0) < chars.FLAG_HALF:
        return _between_clusters(kinds)
    starts = chars.cluster_starts(kinds)
    clusters = kinds[starts]
    clusters[np.searchsorted(starts, np.flatnonzero(kinds == chars.KEYCAP), "right") - 1] = (
        chars.EMOJI
    )
    verdicts = np.full(len(kinds), BOND, dtype=np.uint8)
    verdicts[np.append(starts[1:], len(kinds)) - 1] = _between_clusters(clusters)
    return verdicts


def _between_clusters(kinds: Kinds) -> Verdicts:
    text = kinds.tobytes()
    # Two neighbours read as one number; the last character's is a space, which always cuts.
    verdicts = _PAIRS.take(np.ndarray(len(text), ">u2", text + b" ", strides=(1,)))
    for match in _COLON.finditer(text):
        colon = match.start()
        if not (colon and text[colon - 1 : colon + 2 : 2].isdigit()):
            verdicts[colon - 1] = verdicts[colon] = CUT
    for start, stop, is_word in unbroken_spans(text):
        inside = verdicts[start : stop - 1]
        np.maximum(inside, JOIN, out=inside)
        for number in NUMBER.finditer(text, start, stop):
            verdicts[number.start() : number.end() - 1] = BOND
        for edge in (start - 1, stop - 1) if is_word else ():
            if verdicts[edge] != BOND or NEW_URL.match(text, edge + 1):
                verdicts[edge] = CUT
    return verdicts
