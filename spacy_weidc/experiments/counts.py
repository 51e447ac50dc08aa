"""The tables that describe corpora: 2, 7 and 12."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from . import published
from .corpora import Corpus
from .report import Cell, Table

_ROUNDED = "The paper rounds its larger counts."
_CONVERTED = "AS and CITYU are counted in Simplified form; the paper doesn't name its converter."
_RESUME = "Its counts of Resume's entities are about a tenth of those in the released corpus."


def count_words(corpora: Mapping[str, Corpus]) -> Table:
    rows = []
    for key, theirs in published.WORD_COUNTS.items():
        name, split = key.split("-")
        ours: list[float] = []
        if corpus := corpora.get(name):
            words = _word_counts(corpus, split)
            chars = sum(len(word) * count for word, count in words.items())
            ours = [chars, words.total(), len(set("".join(words))), len(words)]
            if split == "test":
                ours.append(100 * _unseen(words, corpus.known_words()).total() / words.total())
        names = ["Characters", "Words", "Character types", "Word types", "OOV %"]
        row = _row({"Corpus": name, "Set": split}, names[: len(theirs)], ours, theirs)
        rows.append({**row, "OOV %": row.get("OOV %", "")})
    return Table("Table 2: the segmented corpora", rows, [_ROUNDED, _CONVERTED])


def count_unseen_in_pku(corpora: Mapping[str, Corpus]) -> Table:
    known = corpora["pku"].known_words() if "pku" in corpora else None
    rows = []
    for name, theirs in published.UNSEEN_IN_PKU.items():
        ours: list[float] = []
        if known is not None and name in corpora:
            words = _word_counts(corpora[name], "test")
            unseen = _unseen(words, known)
            shares = [100 * len(unseen) / len(words), 100 * unseen.total() / words.total()]
            ours = [len(unseen), unseen.total(), *shares]
        rows.append(
            _row({"Test set": name}, ["Types", "Words", "Types %", "Words %"], ours, theirs)
        )
    return Table("Table 7: test words that PKU's training set lacks", rows, [_CONVERTED])


def count_entities(corpora: Mapping[str, Corpus]) -> Table:
    rows = []
    for key, theirs in published.ENTITY_COUNTS.items():
        name, split = key.split("-")
        ours: list[float] = []
        if name in corpora and corpora[name].file(split).exists():
            lines = corpora[name].entities(split)
            chars = sum(len(line.text) for line in lines)
            ours = [len(lines), chars, sum(len(line.entities) for line in lines)]
        names = ["Sentences", "Characters", "Entities"]
        rows.append(_row({"Corpus": name, "Set": split}, names, ours, theirs))
    return Table("Table 12: the entity corpora", rows, [f"{_ROUNDED} {_RESUME}"])


def _word_counts(corpus: Corpus, split: str) -> Counter[str]:
    return Counter(word for words in corpus.words(split) for word in words)


def _unseen(words: Counter[str], known: set[str]) -> Counter[str]:
    return Counter({word: count for word, count in words.items() if word not in known})


def _row(
    labels: Mapping[str, str], names: Sequence[str], ours: Sequence[float], theirs: Sequence[float]
) -> dict[str, Cell | str | int]:
    cells = {
        name: Cell(value, figure if name.endswith("%") else int(figure))
        for name, value, figure in zip_longest(names, ours, theirs, fillvalue=None)
        if name is not None and figure is not None
    }
    return {**labels, **cells}
