"""Finding the user's words in a text, and settling which of them count."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import regex
from ahocorasick_rs import AhoCorasick, Implementation
from numpy.typing import NDArray

from .decoding import Floats

Places = NDArray[np.int64]
Mask = NDArray[np.bool_]

#: The mode of a word that is never to come out whole.
SPLIT = "split"
#: A `prefer` entry yields where the log-odds against a boundary at either edge are above this.
#: On dev text, a higher value finds few more unknown words and cuts more known ones.
PREFER_BONUS = 6.0

# Bounds the memory for matches, however many entries overlap.
_CHUNK = 8192
_ALL_HAN = regex.compile(r"\p{Script=Han}+")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Entry(NamedTuple):
    mode: str = "force"
    ignore_case: bool = False
    tag: str = ""
    #: The offsets within the entry at which it is to be cut.
    cuts: tuple[int, ...] = ()


class Matches(NamedTuple):
    starts: Places
    stops: Places
    #: Indices into the matcher's entries.
    numbers: Places

    def where(self, chosen: Mask | Places) -> "Matches":
        return Matches(self.starts[chosen], self.stops[chosen], self.numbers[chosen])


class Matcher:
    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self._words, self.entries = list(entries), list(entries.values())
        joined = "\n".join(self._words)
        self._automaton = AhoCorasick(
            _caseless(joined).split("\n"),
            store_patterns=False,
            implementation=Implementation.ContiguousNFA,
        )
        self._longest = max(map(len, self._words))
        self._needs_case = np.array(
            [
                not entry.ignore_case and word.lower() != word.upper()
                for word, entry in entries.items()
            ]
        )
        self.has_cuts = np.array([bool(entry.cuts) for entry in self.entries])
        self.tags = np.array([entry.tag for entry in self.entries], dtype=object)

    def find_all(self, text: str) -> Iterator[Matches]:
        """Every occurrence of every entry, by stretches of the text."""
        for offset in range(0, len(text), _CHUNK):
            piece = text[offset : offset + _CHUNK + self._longest]
            # The automaton takes only valid Unicode, and no entry holds a line feed.
            haystack = _SURROGATE.sub("\n", _caseless(piece))
            found = self._automaton.find_matches_as_indexes(haystack, overlapping=True)
            flat = np.fromiter(chain.from_iterable(found), np.int64, 3 * len(found))
            numbers, starts, stops = flat.reshape(-1, 3).T
            is_real = starts < _CHUNK
            for index in np.flatnonzero(self._needs_case[numbers]).tolist():
                number, start, _ = found[index]
                is_real[index] &= piece.startswith(self._words[number], start)
            yield Matches(starts + offset, stops + offset, numbers).where(is_real)

    def choose(self, text: str, accepts: Callable[[Matches], Mask]) -> Iterator[Matches]:
        """Of the accepted matches, those left when the leftmost, and then the longest, wins."""
        reached = 0
        for matches in self.find_all(text):
            matches = matches.where(accepts(matches))
            # Of two that differ only in case, the one that minds it is the more specific.
            rank = (matches.starts << 32) - 2 * (matches.stops - matches.starts)
            matches = matches.where(
                np.argsort(rank - self._needs_case[matches.numbers], kind="stable")
            )
            following = matches.starts.searchsorted(matches.stops).tolist()
            winners, index, count = [], int(matches.starts.searchsorted(reached)), len(following)
            while index < count:
                winners.append(index)
                index = following[index]
            if winners:
                reached = matches.stops[winners[-1]]
            yield matches.where(np.array(winners, dtype=np.int64))


class Matchers(NamedTuple):
    forced: Matcher | None
    preferred: Matcher | None
    never_whole: frozenset[str]

    @classmethod
    def build(cls, entries: Mapping[str, Entry]) -> Self:
        forced, preferred, never_whole = {}, {}, set()
        for word, entry in entries.items():
            if entry.mode == SPLIT:
                never_whole.add(word)
            elif entry.mode == "prefer" and _ALL_HAN.fullmatch(word):
                preferred[word] = entry
            else:
                forced[word] = entry
        first, second = (Matcher(group) if group else None for group in (forced, preferred))
        return cls(first, second, frozenset(never_whole))

    def words_within(self, word: str) -> Iterator[tuple[int, int, str]]:
        """The start, stop and tag of every entry in `word`, overlapping or not."""
        for matcher in filter(None, (self.preferred, self.forced)):
            for matches in matcher.find_all(word):
                for start, stop, number in zip(*(part.tolist() for part in matches), strict=True):
                    if not matcher.has_cuts[number]:
                        yield start, stop, matcher.tags[number]

    def impose(self, text: str, scores: Floats, bonded: Mask) -> NDArray[np.object_]:
        """Make `scores` certain within and around each winning match.

        No match has an edge after a `bonded` character. Returns the tag at each word's start.
        """
        tags = np.full(len(text), "", dtype=object)

        # Index -1, before the text, reads its end: always a boundary, and never bonded.
        def fits(matches: Matches) -> Mask:
            return ~(bonded[matches.starts - 1] | bonded[matches.stops - 1])

        # A preferred match may hold a whole forced word, but no split.
        taken = np.zeros(len(text), dtype=bool)
        if self.forced:
            for matches in self.forced.choose(text, fits):
                _settle(self.forced, matches, scores, tags)
                taken[_covered(matches.where(self.forced.has_cuts[matches.numbers]))] = True
        if self.preferred:
            odds, taken_before = scores.copy(), np.append(0, np.cumsum(taken))

            def is_plausible(matches: Matches) -> Mask:
                weaker_edge = np.minimum(odds[matches.starts - 1], odds[matches.stops - 1])
                is_free = taken_before[matches.stops] == taken_before[matches.starts]
                return fits(matches) & is_free & (weaker_edge > -PREFER_BONUS)

            for matches in self.preferred.choose(text, is_plausible):
                _settle(self.preferred, matches, scores, tags)
        return tags


def _covered(matches: Matches) -> Places:
    lengths = matches.stops - matches.starts
    return np.repeat(matches.stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum())


def _settle(matcher: Matcher, matches: Matches, scores: Floats, tags: NDArray[np.object_]) -> None:
    starts, stops, numbers = matches
    scores[_covered(matches)] = -np.inf
    scores[starts - 1] = scores[stops - 1] = np.inf
    tags[starts] = matcher.tags[numbers]
    for start, _, number in zip(*matches.where(matcher.has_cuts[numbers]), strict=True):
        scores[[start + cut - 1 for cut in matcher.entries[number].cuts]] = np.inf


def _caseless(text: str) -> str:
    """Lower case that moves no offset, and doesn't depend on a letter's place in its word."""
    return text.replace("İ", "i").lower().replace("ς", "σ")
