"""Time and peak memory of `cut` on one text with no break in it, at two lengths. Unix only.

python benchmarks/growth.py
"""

import argparse
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from timing import print_header, print_row, use_one_core

from spacy_weidc import Segmenter

UNITS = {
    "Chinese": "我们明天去图书馆看书",
    "One-character words": "的，",
    "`a.`": "a.",
    "`1,`": "1,",
    "`a@`": "a@",
    "`1:`": "1:",
    "Combining marks": "\u0301",
    "Flags": "🇨🇳",
    "Emoji": "😀",
    "Letters and spaces": "a ",
}


def measure(model: str, unit: str, length: int) -> tuple[float, float]:
    """Seconds, and the process's peak in megabytes."""
    segmenter, text = Segmenter.load(model), unit * (length // len(unit))
    start = time.process_time()
    segmenter.cut(text)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="zh_weidc")
    parser.add_argument("--length", type=int, default=3_000_000)
    options = parser.parse_args()
    use_one_core()
    print_header("Text", "Seconds", "Times as long as a tenth of it", "Peak MB")
    # A process for each run, since a peak never falls.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for name, unit in UNITS.items():
            (short, _), (long, peak) = (
                pool.submit(measure, options.model, unit, length).result()
                for length in (options.length // 10, options.length)
            )
            print_row(name, f"{long:.1f}", f"{long / short:.1f}", f"{peak:.0f}")


if __name__ == "__main__":
    main()
