"""Accuracy and speed beside jieba and thulac, in one process and on one core.

python benchmarks/compare.py pku=assets/pku/test.txt msr=assets/msr/test.txt
"""

import argparse
import contextlib
import logging
import platform
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import jieba
import spacy
import thulac
from spacy.language import Language
from timing import Contender, median_speeds, print_header, print_row, use_one_core

from spacy_weidc import Segmenter
from spacy_weidc.text.corpus import read_words
from spacy_weidc.text.scores import score_words

CutMany = Callable[[list[str]], list[list[str]]]


def jieba_pipeline() -> Language:
    return spacy.blank("zh", config={"nlp": {"tokenizer": {"segmenter": "jieba"}}})


def load_segmenters(model: str) -> dict[str, CutMany]:
    with contextlib.redirect_stdout(sys.stderr):
        thulac_cut = thulac.thulac(seg_only=True).cut
    nlp = spacy.load(model)
    return {
        model: lambda texts: [[token.text for token in doc] for doc in nlp.pipe(texts)],
        f"{model} without rules": Segmenter.load(model, rules=False).cut_many,
        "jieba": lambda texts: [jieba.lcut(text) for text in texts],
        "thulac": lambda texts: [thulac_cut(text, text=True).split() for text in texts],
    }


def piping(load: Callable[[], Language], *, warm: bool) -> Contender:
    """spaCy's work on each word that is new to the vocabulary is much of a first pass."""

    def prepare(texts: list[str]) -> Callable[[], object]:
        nlp = load()

        def job() -> int:
            return sum(len(doc) for doc in nlp.pipe(texts))

        if warm:
            job()
        return job

    return prepare


def calling(cut_many: CutMany) -> Contender:
    return lambda texts: partial(cut_many, texts)


def speed_pairs(model: str, peers: dict[str, CutMany]) -> dict[str, tuple[Contender, Contender]]:
    ours, segmenter = partial(spacy.load, model), Segmenter.load(model)
    return {
        "`nlp.pipe`, fresh vocabulary, against spaCy with jieba": (
            piping(ours, warm=False),
            piping(jieba_pipeline, warm=False),
        ),
        "`nlp.pipe`, warm vocabulary, against spaCy with jieba": (
            piping(ours, warm=True),
            piping(jieba_pipeline, warm=True),
        ),
        "`cut_many` against `jieba.lcut`": (calling(segmenter.cut_many), calling(peers["jieba"])),
        "`cut`, line by line, against `jieba.lcut`": (
            calling(lambda texts: [segmenter.cut(text) for text in texts]),
            calling(peers["jieba"]),
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", nargs="+", metavar="NAME=FILE", help="segmented UTF-8 text")
    parser.add_argument("--model", default="zh_weidc")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    use_one_core()
    jieba.setLogLevel(logging.WARNING)
    jieba.initialize()

    named = (argument.split("=", 1) for argument in options.gold)
    gold = {parts[0]: read_words(Path(parts[-1])) for parts in named}
    texts = {name: ["".join(words) for words in lines] for name, lines in gold.items()}
    segmenters = load_segmenters(options.model)
    print(f"Python {platform.python_version()}, spaCy {spacy.about.__version__}")

    print_header("Word F", *gold)
    for name, cut_many in segmenters.items():
        scores = [score_words(gold[corpus], cut_many(texts[corpus])) for corpus in gold]
        print_row(name, *(f"{100 * score.f:.2f}" for score in scores))

    print_header("Thousands of characters a second", *gold)
    for name, pair in speed_pairs(options.model, segmenters).items():
        speeds = [median_speeds(pair, texts[corpus], options.rounds) for corpus in gold]
        print_row(name, *(f"{a / 1e3:.0f} / {b / 1e3:.0f} = {a / b:.1f}×" for a, b in speeds))


if __name__ == "__main__":
    main()
