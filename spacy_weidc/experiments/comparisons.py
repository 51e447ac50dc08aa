"""The tables that compare trained taggers by their scores."""

import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from . import published
from .corpora import ENTITY_CORPORA, WORD_CORPORA
from .report import Cell, Table
from .runs import HELD_OUT, Run, Runs
from .trained import Job, TrainedExperiment, method_label

_WORD_METRICS = {"F": "f", "R_oov": "oov_recall"}
_ENTITY_METRICS = {"P": "precision", "R": "recall", "F": "f"}
_ABLATION = ("base", "best", "best-w2", "best-w4")


class Row(NamedTuple):
    labels: dict[str, str]
    #: Runs, each with the corpus that tests it. A row of several is their average.
    parts: Sequence[tuple[Run, str]]
    published: Sequence[float | None]


@dataclass(frozen=True)
class Comparison(TrainedExperiment):
    title: str
    rows: Sequence[Row]
    metrics: Mapping[str, str]
    note: str = ""

    def jobs(self, runs: Runs) -> list[Job]:
        parts = dict.fromkeys(part for row in self.rows for part in row.parts)
        return [
            Job(run, {run.corpus, test} - {HELD_OUT}, partial(runs.score, run, test=test))
            for run, test in parts
        ]

    def table(self, runs: Runs) -> Table:
        notes = [
            "Each figure is the mean over the seeds, ± their standard deviation.",
            *filter(None, [self.note]),
            *self.differences(runs),
        ]
        return Table(self.title, [self._cells(row, runs) for row in self.rows], notes)

    def _cells(self, row: Row, runs: Runs) -> dict[str, Cell | str | int]:
        parts = [runs.measures(run, test) for run, test in row.parts]
        seeds = [seed for seed in parts[0] if all(seed in part for part in parts)]
        cells: dict[str, Cell | str | int] = {**row.labels, "Seeds": len(seeds)}
        for (name, key), figure in zip(self.metrics.items(), row.published, strict=True):
            shares = {seed: [part[seed][key] for part in parts] for seed in seeds}
            means = {
                seed: 100 * statistics.fmean(values)
                for seed, values in shares.items()
                if None not in values
            }
            # A test set without unknown words has no R_oov.
            cells[name] = (
                Cell.over_seeds(means, figure) if means or not seeds else Cell("n/a", figure)
            )
        return cells


def _in_groups(figures: Sequence[float], size: int) -> list[Sequence[float]]:
    return [figures[start : start + size] for start in range(0, len(figures), size)]


def _across(runs: Sequence[Run], figures: Sequence[float]) -> Iterator[Row]:
    """One method's row on each corpus, and their average."""
    parts = [(run, run.corpus) for run in runs]
    groups = {corpus: [(run, corpus)] for run, corpus in parts} | {"average": parts}
    for name, theirs in zip(groups, _in_groups(figures, len(figures) // len(groups)), strict=True):
        yield Row({"Model": method_label(runs[0]), "Corpus": name}, groups[name], theirs)


def _words(title: str, **methods: Iterable[str]) -> Comparison:
    rows = [
        row
        for encoder, names in methods.items()
        for method in names
        for row in _across(
            [Run(corpus, method, encoder) for corpus in WORD_CORPORA],
            published.WORDS[encoder][method],
        )
    ]
    return Comparison(title, rows, _WORD_METRICS)


def _low_resource() -> Comparison:
    percents = [int(key) for key in published.LOW_RESOURCE if key.isdigit()]
    rows = []
    for key, figures in published.LOW_RESOURCE.items():
        for method, theirs in zip(_ABLATION[:3], _in_groups(figures, 2), strict=True):
            own = [int(key)] if key.isdigit() else percents
            parts = [(Run("pku", method, percent=percent), "pku") for percent in own]
            labels = {"Sample %": key, "Model": method_label(parts[0][0])}
            rows.append(Row(labels, parts, theirs))
    return Comparison("Table 6: learning from a sample of PKU", rows, _WORD_METRICS)


def _cross_corpus() -> Comparison:
    rows = [
        Row({"Model": method_label(run), "Test set": test}, [(run, test)], theirs)
        for method, figures in published.CROSS_CORPUS.items()
        for run in [Run("pku", method)]
        for test, theirs in zip(("msr", "as", "cityu"), _in_groups(figures, 2), strict=True)
    ]
    note = "OOV words are those that PKU's training set lacks."
    return Comparison("Table 8: trained on PKU, tested on the others", rows, _WORD_METRICS, note)


def _entities() -> Comparison:
    rows = [
        row
        for method, figures in published.ENTITIES.items()
        for row in _across([Run(corpus, method) for corpus in ENTITY_CORPORA], figures)
    ]
    return Comparison("Table 13: named entities", rows, _ENTITY_METRICS)


def _alpha() -> Comparison:
    runs = [Run("pku", "best-w4", percent=1, alpha=tenths / 10) for tenths in range(1, 10)]
    rows = [Row({"α": str(run.alpha)}, [(run, HELD_OUT)], [None]) for run in runs]
    note = (
        "The paper chose 0.3 and gives no figures. As this chooses a setting, "
        "it is scored on training lines outside the sample, not on the test set."
    )
    return Comparison("The sweep over α: BERT +best +w4 on 1% of PKU", rows, {"F": "f"}, note)


COMPARISONS = {
    "table-3": _words("Table 3: main results", bert=["best-w4"], roberta=["best-w4"]),
    "table-5": _words("Table 5: ablation", bert=_ABLATION, roberta=_ABLATION),
    "table-6": _low_resource(),
    "table-8": _cross_corpus(),
    "table-10": _words("Table 10: all BERT results", bert=published.WORDS["bert"]),
    "table-11": _words("Table 11: all RoBERTa results", roberta=published.WORDS["roberta"]),
    "table-13": _entities(),
    "crf": _words("Softmax against CRF", bert=["best-w2", "best-w2-crf", "best-w4", "best-w4-crf"]),
    "alpha": _alpha(),
}
