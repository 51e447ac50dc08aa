"""What a segmenter costs besides its speed: start-up, memory, growth and size. Unix only."""

import json
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from typing import NamedTuple

from peers import Peer


class Footprint(NamedTuple):
    start_seconds: float
    peak_megabytes: float
    #: How many times as long ten times the text takes.
    growth: float


def measure(peer: Peer, text: str, rounds: int) -> Footprint:
    """Each in a new process. `text` is cut as one string, and then ten copies of it as one."""
    command = [sys.executable, __file__, *peer.recipe]
    starts = []
    for _ in range(rounds):
        began = time.time()
        starts.append(_report(command, "")["first_result"] - began)
    report = _report(command, text)
    return Footprint(statistics.median(starts), report["peak"], report["growth"])


def installed_megabytes(names: Iterable[str], *, with_dependencies: bool) -> float:
    from importlib.metadata import distribution

    from packaging.requirements import Requirement

    sizes, pending = {}, list(names)
    while pending:
        found = distribution(pending.pop())
        if found.name not in sizes:
            sizes[found.name] = sum(file.size or 0 for file in found.files or ())
            needs = map(Requirement, found.requires or () if with_dependencies else ())
            pending += [need.name for need in needs if not need.marker or need.marker.evaluate()]
    return sum(sizes.values()) / 1e6


def _report(command: list[str], text: str) -> dict[str, float]:
    output = subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True)
    return json.loads(output.stdout)


def _child() -> None:
    cut_many = Peer("", (), tuple(sys.argv[1:])).load()
    cut_many(["我喜欢大自然。"])
    report = {"first_result": time.time()}
    if text := sys.stdin.buffer.read().decode():
        cut_many([text])  # Fills any caches.
        seconds = []
        for copies in (1, 10):
            began = time.process_time()
            cut_many([text * copies])
            seconds.append(time.process_time() - began)
        report |= {"peak": _peak_megabytes(), "growth": seconds[1] / seconds[0]}
    print(json.dumps(report))


def _peak_megabytes() -> float:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    # Linux's ru_maxrss would include the parent's peak.
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1e3


if __name__ == "__main__":
    _child()
