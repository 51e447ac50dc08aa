"""The source's figures (Su, 2020, https://kexue.fm/archives/7758), as (BERT, WoBERT)."""

_TITLE_MEASURES = ("ROUGE-L", "ROUGE-1", "ROUGE-2", "BLEU")
# For beams of 1, 2 and 3.
_TITLES = {
    "csl": [
        ((63.81, 65.45, 54.91, 45.52), (66.38, 68.22, 57.83, 47.76)),
        ((64.44, 66.09, 55.75, 46.39), (66.65, 68.68, 58.50, 48.40)),
        ((64.75, 66.34, 56.06, 46.70), (66.83, 68.81, 58.67, 48.60)),
    ],
    "lcsts": [
        ((27.99, 29.57, 18.04, 11.72), (31.51, 32.90, 21.13, 13.74)),
        ((29.20, 30.70, 19.17, 12.64), (31.91, 33.35, 21.55, 14.13)),
        ((29.45, 30.95, 19.50, 12.93), (32.19, 33.72, 21.81, 14.29)),
    ],
}

#: By the data folder's name, and then by measure.
PUBLISHED: dict[str, dict[str, tuple[float, float]]] = {
    "iflytek": {"Accuracy": (60.31, 61.15)},
    "tnews": {"Accuracy": (56.94, 57.05)},
} | {
    corpus: {
        f"{measure}, beam {beams}": (bert, wobert)
        for beams, figures in enumerate(rows, 1)
        for measure, bert, wobert in zip(_TITLE_MEASURES, *figures, strict=True)
    }
    for corpus, rows in _TITLES.items()
}
