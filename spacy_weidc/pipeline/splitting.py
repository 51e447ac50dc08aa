"""Splitting a Doc's tokens in one pass. spaCy's retokenizer passes over the Doc for each split."""

from collections.abc import Collection
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

_SHARED = ("TAG", "POS", "MORPH", "ENT_IOB", "ENT_TYPE", "ENT_ID", "ENT_KB_ID")


def split_tokens(doc: Doc, edges: Collection[int]) -> Doc:
    """`doc` if no character offset in `edges` is inside a token, or else a copy split there.

    No edge may be inside an entity. A token's first part takes its place in the parse.
    """
    words: list[str] = []
    firsts = []
    for token in doc:
        firsts.append(len(words))
        cuts = [place for place in range(1, len(token)) if token.idx + place in edges]
        words += [token.text[start:stop] for start, stop in pairwise([0, *cuts, len(token)])]
    if len(words) == len(doc):
        return doc
    bounds = np.array([*firsts, len(words)])
    spaces = np.zeros(len(words), dtype=bool)
    spaces[bounds[1:] - 1] = doc.to_array("SPACY")
    split = Doc(doc.vocab, words, spaces.tolist(), user_data=doc.user_data)
    owners = np.repeat(np.arange(len(doc)), np.diff(bounds))
    _copy_token_attributes(doc, split, bounds, owners)
    for name, group in doc.spans.items():
        spans = [
            Span(split, bounds[s.start], bounds[s.end], s.label, kb_id=s.kb_id, span_id=s.id)
            for s in group
        ]
        split.spans[name] = SpanGroup(split, name=group.name, attrs=group.attrs, spans=spans)
    if doc.tensor.size:
        split.tensor = doc.tensor[owners]
    # nlp.pipe(as_tuples=True) keeps its context in the last.
    for name in ("cats", "user_hooks", "user_span_hooks", "user_token_hooks", "_context"):
        setattr(split, name, getattr(doc, name))
    return split


def _copy_token_attributes(doc: Doc, split: Doc, bounds: np.ndarray, owners: np.ndarray) -> None:
    def spread(name: str) -> np.ndarray:
        return doc.to_array(name).view(np.int64)[owners]

    places = np.arange(len(split))
    is_first, is_whole = bounds[owners] == places, np.diff(bounds)[owners] == 1
    columns = {name: spread(name) for name in _SHARED}
    columns["NORM"] = np.where(is_whole, spread("NORM"), 0)
    is_kept = is_whole | (spread("LEMMA") == 0)
    columns["LEMMA"] = np.where(is_kept, spread("LEMMA"), split.to_array("ORTH").view(np.int64))
    if doc.has_annotation("DEP"):
        heads = np.where(is_first, bounds[owners + spread("HEAD")], bounds[owners])
        unclassified = np.uint64(doc.vocab.strings.add("dep")).view(np.int64)
        columns |= {"HEAD": heads - places, "DEP": np.where(is_first, spread("DEP"), unclassified)}
    else:
        within = -1 if doc.has_annotation("SENT_START") else 0
        columns["SENT_START"] = np.where(is_first, spread("SENT_START"), within)
    values: Any = np.stack(list(columns.values()), axis=1).view(np.uint64)
    split.from_array(list(columns), values)
