"""One decision on each boundary: the dictionary's, or else the rules', or else the tagger's."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from ..text.characters import SPACE, kinds_of
from ..text.decoding import Floats
from ..text.dictionary_matching import Mask, Matchers, Places
from ..text.rules import BOND, CUT, JOIN, apply_rules
from .engines import Engine

Value = TypeVar("Value")

# Offsets as Python numbers take more memory than the words, so they are made in parts.
_WORDS_AT_ONCE = 65_536


class Token(NamedTuple):
    """A word, with `text[start:end]` equal to its `text`."""

    text: str
    start: int
    end: int
    #: Its dictionary entry's tag, or "".
    tag: str
    #: The probability that its edges are boundaries and that none lies within it.
    confidence: float


class Cuts:
    """The words of a batch of texts."""

    def __init__(
        self,
        texts: Sequence[str],
        engine: Engine,
        standard: str,
        *,
        rules: bool,
        matchers: Matchers | None,
    ) -> None:
        # No rule or entry reaches across a line feed, so the texts can't affect each other.
        self._text = text = "\n".join(texts) + "\n"
        kinds = kinds_of(text)
        self._is_space = kinds == SPACE
        self._scores = np.full(len(text), np.inf, dtype=np.float32)
        scores = engine.score_ends((" " * engine.gap).join(text.split()), standard)
        self._scores[~self._is_space] = scores[scores != -np.inf]
        bonded = np.zeros(len(text), dtype=bool)
        opinions = self._scores.copy() if matchers and matchers.never_whole else self._scores
        if rules:
            verdicts = apply_rules(kinds)
            self._scores[verdicts == CUT] = np.inf
            self._scores[verdicts >= JOIN] = -np.inf
            bonded = verdicts == BOND
        self._tags = matchers.impose(text, self._scores, bonded) if matchers else None
        self._starts, self._stops = self._spans()
        while matchers and self._split(matchers.never_whole, opinions, bonded):
            self._starts, self._stops = self._spans()
        self._offsets = list(accumulate((len(text) + 1 for text in texts), initial=0))
        self._firsts: list[int] = np.searchsorted(self._starts, self._offsets).tolist()

    def words(self) -> list[list[str]]:
        return self._by_text(self._all_words())

    def tags(self) -> list[list[str]] | None:
        """None if no word has one."""
        tags = [] if self._tags is None else self._tags[self._starts].tolist()
        return self._by_text(tags) if any(tags) else None

    def confidences(self) -> list[list[float]]:
        doubts = np.logaddexp(0, -np.abs(self._scores), dtype=np.float64)
        # The white space after a word adds nothing, as it is certain.
        totals = np.add.reduceat(doubts, self._starts) + doubts[self._starts - 1]
        return self._by_text(np.exp(-totals).tolist())

    def tokens(self) -> Iterator[list[Token]]:
        tags = self.tags()
        rows = zip(self.words(), self.confidences(), pairwise(self._firsts), strict=True)
        for number, (words, confidences, (first, last)) in enumerate(rows):
            starts, stops = (
                (edges[first:last] - self._offsets[number]).tolist()
                for edges in (self._starts, self._stops)
            )
            own_tags = tags[number] if tags else [""] * len(words)
            yield list(map(Token, words, starts, stops, own_tags, confidences))

    def _spans(self) -> tuple[Places, Places]:
        stops = np.flatnonzero(self._scores > 0) + 1
        starts = np.concatenate([[0], stops[:-1]])
        is_word = ~self._is_space[starts]
        return starts[is_word], stops[is_word]

    def _all_words(self) -> list[str]:
        text, words = self._text, []
        for first in range(0, len(self._starts), _WORDS_AT_ONCE):
            part = slice(first, first + _WORDS_AT_ONCE)
            spans = zip(self._starts[part].tolist(), self._stops[part].tolist(), strict=True)
            words += [text[start:stop] for start, stop in spans]
        return words

    def _by_text(self, values: list[Value]) -> list[list[Value]]:
        return [values[first:last] for first, last in pairwise(self._firsts)]

    def _split(self, never_whole: frozenset[str], opinions: Floats, bonded: Mask) -> bool:
        """Cut each such word where the tagger minds least. Returns whether any was cut."""
        was_cut = False
        for index, word in enumerate(self._all_words() if never_whole else ()):
            if word in never_whole:
                inside = np.arange(self._starts[index], self._stops[index] - 1)
                if len(inside := inside[~bonded[inside]]):
                    self._scores[inside[opinions[inside].argmax()]] = np.inf
                    was_cut = True
        return was_cut
