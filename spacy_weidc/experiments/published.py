"""Figures from He et al. (2022), "Weighted self Distillation for Chinese word segmentation"."""


def _table(text: str) -> dict[str, list[float]]:
    rows = (line.split() for line in text.strip().splitlines())
    return {name: [float(cell) for cell in cells] for name, *cells in rows}


#: Tables 10 and 11, which hold 3 and 5: F and R_oov on MSR, PKU, AS, CITYU and their average.
WORDS = {
    "bert": _table("""
        base         98.22 85.22  96.50 85.60  96.44 77.37  97.63 86.35  97.20 83.64
        best         98.22 85.58  96.59 87.04  96.64 79.51  97.68 86.52  97.28 84.66
        best-w1      98.16 85.75  96.63 87.29  96.68 80.62  97.78 86.52  97.31 85.05
        best-w2      98.17 86.07  96.53 88.03  96.71 80.57  97.60 85.40  97.25 85.02
        best-w3      98.11 85.61  96.50 86.33  96.67 80.57  97.68 86.59  97.24 84.78
        best-w4      98.28 86.39  96.59 87.21  96.76 80.23  97.79 87.58  97.36 85.35
        last         98.16 86.43  96.64 86.93  96.51 78.22  97.63 86.04  97.24 84.41
        last-w2      97.82 86.07  96.53 87.08  96.67 80.51  97.77 87.30  97.20 85.24
        last-w4      98.16 86.21  96.58 87.81  96.68 80.11  97.68 86.76  97.28 85.22
        best-w2-crf  98.17 85.37  96.37 85.26  96.75 80.96  97.79 86.86  97.27 84.61
        best-w4-crf  98.16 85.61  96.48 86.59  96.77 81.63  97.63 85.81  97.26 84.91
    """),
    "roberta": _table("""
        base         98.33 86.74  96.58 87.04  96.34 76.14  97.80 88.80  97.26 84.68
        best         98.43 86.67  96.56 86.34  96.52 78.47  97.84 89.38  97.34 85.22
        best-w1      98.35 88.55  96.64 87.39  96.53 78.58  97.95 90.03  97.37 86.14
        best-w2      98.33 86.21  96.79 88.34  96.60 79.26  97.96 90.33  97.42 86.04
        best-w3      98.25 87.88  96.57 87.23  96.60 79.41  97.90 89.58  97.33 86.03
        best-w4      98.43 87.17  96.74 87.48  96.59 79.26  97.95 89.93  97.43 85.96
        last         98.40 87.45  96.53 87.19  96.48 78.36  97.89 89.93  97.33 85.73
        last-w2      98.15 86.89  96.70 88.39  96.54 79.21  97.94 90.20  97.33 86.17
        last-w4      98.23 87.88  96.67 88.09  96.67 79.81  97.98 89.82  97.39 86.40
        best-w2-crf  98.41 87.00  96.63 86.86  96.55 79.09  97.90 89.28  97.37 85.56
    """),
}

#: Table 6: F and R_oov for base, best and best-w2, by the percentage of PKU sampled.
LOW_RESOURCE = _table("""
    1        93.92 83.38  93.70 82.95  93.29 83.30
    5        94.37 77.65  95.00 82.33  95.37 87.86
    10       94.72 76.74  95.79 86.56  95.69 87.36
    20       95.83 83.46  95.98 85.63  95.82 86.39
    50       96.15 85.13  96.34 85.60  96.35 87.96
    80       96.33 84.18  96.36 84.91  96.56 87.73
    100      96.50 85.60  96.59 87.04  96.53 88.03
    average  95.40 82.31  95.68 85.00  95.66 86.95
""")

#: Table 8, with its gains added to its base: F and R_oov on MSR, AS and CITYU.
CROSS_CORPUS = _table("""
    base     86.95 20.51  90.05 71.82  90.77 73.51
    best     86.95 21.39  90.50 74.20  91.29 75.71
    best-w2  86.87 21.32  90.52 74.23  91.28 76.57
""")

#: Table 13: P, R and F on Weibo, Resume, MSRA and their average.
ENTITIES = _table("""
    base     68.01 66.27 67.15  94.58 95.34 94.96  95.66 94.03 94.84  86.08 85.21 85.65
    best     68.83 66.03 67.40  94.34 96.07 95.20  94.84 94.87 94.86  86.00 85.66 85.82
    best-w1  70.12 69.62 69.87  95.21 96.32 95.76  95.09 94.27 94.68  86.81 86.74 86.77
    best-w2  70.10 66.75 68.38  95.52 95.46 95.49  95.39 94.74 95.06  87.00 85.65 86.31
    best-w3  69.93 70.10 70.00  95.32 96.20 95.76  95.48 94.73 95.10  86.91 87.01 86.95
    best-w4  71.08 70.57 70.83  94.80 95.15 94.98  95.84 94.64 95.24  87.24 86.79 87.02
""")

#: Table 2: characters, words, character types, word types and a test set's OOV rate.
WORD_COUNTS = _table("""
    msr-train    4050e3 2368e3 5168  88119
    msr-test      184e3  107e3 2838  12923 2.7
    pku-train    1826e3 1110e3 4698  55303
    pku-test      173e3  104e3 2934  13148 5.8
    as-train     8368e3 5450e3 5979 141339
    as-test       198e3  123e3 3628  18759 4.3
    cityu-train  2403e3 1456e3 4832  69085
    cityu-test     68e3   41e3 2663   8993 7.2
""")

#: Table 7: the types and tokens of each test set that PKU's training set lacks, then as shares.
UNSEEN_IN_PKU = _table("""
    pku    2863  6006 21.78  5.75
    msr    4100  8110 31.73  7.60
    as     8386 18006 44.70 14.69
    cityu  3099  6726 34.46 16.43
""")

#: Table 12: sentences, characters and entities.
ENTITY_COUNTS = _table("""
    weibo-train    1400   73800  1890
    weibo-dev       270   14500   390
    weibo-test      270   14800   420
    resume-train   3800  124100  1340
    resume-dev      460   13900   160
    resume-test     480   15100   150
    msra-train    46400 2169900 74800
    msra-test      4400  172600  6200
""")

#: Table 9: how base and best-w2 cut each text's last three characters.
CASES = {
    "千载难逢天外客": ("天外客", "天外客"),
    "天外的人，千载难逢天外客": ("天外 客", "天外客"),
    "天外的客，千载难逢天外客": ("天外 客", "天外 客"),
    "天外的流星，来做客，千载难逢天外客": ("天外 客", "天外客"),
    "客人说，见到了天外来的流星，千载难逢天外客": ("天外 客", "天外 客"),
}


def training_chars(corpus: str) -> float:
    key = f"{corpus}-train"
    return WORD_COUNTS[key][0] if key in WORD_COUNTS else ENTITY_COUNTS[key][1]
