"""Table 9: how context changes the cut of an unknown word."""

from collections import Counter
from functools import partial

from . import published
from .report import Cell, Table
from .runs import Run, Runs
from .trained import Job, TrainedExperiment, method_label

_RUNS = (Run("pku", "base"), Run("pku", "best-w2"))
_KEY = "cases"


class CaseStudy(TrainedExperiment):
    def jobs(self, runs: Runs) -> list[Job]:
        return [Job(run, {run.corpus}, partial(_cut_cases, runs, run)) for run in _RUNS]

    def table(self, runs: Runs) -> Table:
        rows: list[dict[str, Cell | str | int]] = []
        for text, endings in published.CASES.items():
            for run, ending in zip(_RUNS, endings, strict=True):
                cuts = {seed: cases[text] for seed, cases in runs.measures(run, _KEY).items()}
                counted = Counter(cuts.values()).most_common()
                ours = "<br>".join(f"{cut} ({count} of {len(cuts)})" for cut, count in counted)
                cell = Cell(ours or None, f"… {ending}", by_seed=cuts)
                rows.append({"Text": text, "Model": method_label(run), "Cut": cell})
        note = "The paper takes 天外 客 as right. The counts are of seeds."
        return Table("Table 9: the case study", rows, [note, *self.differences(runs)])


def _cut_cases(runs: Runs, run: Run, seed: int) -> None:
    def cut() -> dict[str, str]:
        segmenter = runs.segmenter(run, seed)
        return {text: " ".join(segmenter.cut(text)) for text in published.CASES}

    runs.measure(run, seed, _KEY, cut)
