"""The shorter words within long ones, for search indexes."""

from collections.abc import Callable, Iterator, Sequence

import regex

from ..text.characters import kinds_of
from ..text.dictionary_matching import Matchers
from ..text.rules import BOND, apply_rules
from .cutting import Token

#: The tagger's confidence that each of some strings of Han characters is one word.
Judge = Callable[[list[str]], list[float]]

_MIN_CONFIDENCE = 0.9
_LENGTHS = (2, 3, 4)
_HAN_RUN = regex.compile(r"\p{Script=Han}{2,}")
_ALPHANUMERIC_RUN = regex.compile(r"[[\p{L}\p{M}\p{Nd}]--\p{Script=Han}]{2,}", regex.V1)
_LETTER = regex.compile(r"[\p{L}--\p{Script=Han}]", regex.V1)


def with_shorter_words(
    texts: Sequence[list[Token]], judge: Judge, matchers: Matchers | None
) -> Iterator[list[Token]]:
    """Put before each token the words inside it, shortest first, as jieba does."""
    long_words = {token.text for tokens in texts for token in tokens if len(token.text) > 2}
    pieces = list({word[start:stop] for word in long_words for start, stop in _han_spans(word)})
    judged = dict(zip(pieces, judge(pieces), strict=True))
    inner = {word: _inner_words(word, judged, matchers) for word in long_words}
    for tokens in texts:
        expanded = []
        for token in tokens:
            for text, start, end, tag, confidence in inner.get(token.text, ()):
                expanded.append(
                    Token(text, token.start + start, token.start + end, tag, confidence)
                )
            expanded.append(token)
        yield expanded


def _han_spans(word: str) -> Iterator[tuple[int, int]]:
    for run in _HAN_RUN.finditer(word):
        for length in _LENGTHS:
            yield from (
                (start, start + length) for start in range(run.start(), run.end() - length + 1)
            )


def _inner_words(word: str, judged: dict[str, float], matchers: Matchers | None) -> list[Token]:
    found = {
        (start, stop): ("", judged[word[start:stop]])
        for start, stop in _han_spans(word)
        if judged[word[start:stop]] >= _MIN_CONFIDENCE
    }
    if _LETTER.search(word):
        found |= {run.span(): ("", 1.0) for run in _ALPHANUMERIC_RUN.finditer(word)}
    if matchers:
        bonded = apply_rules(kinds_of(word)) == BOND
        for start, stop, tag in matchers.words_within(word):
            if not (bonded[start - 1] or bonded[stop - 1]):
                found[start, stop] = (tag, 1.0)
    return [
        Token(word[start:stop], start, stop, *found[start, stop])
        for start, stop in sorted(found, key=lambda span: (span[1] - span[0], span))
        if 1 < stop - start < len(word)
    ]
