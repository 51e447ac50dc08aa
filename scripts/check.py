"""Set up .venv and run the tests: `python scripts/check.py`. Add --lint for ruff and mypy."""

import argparse
import os
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# The release that the tests are run with. Users of the train extra may take a later one.
TORCH = "torch==2.13.0"
# These start many programs, and take as long as all the others.
SLOW_TESTS = ["tests/test_project.py", "tests/test_spark.py"]


def run(*arguments: str) -> None:
    if status := subprocess.run([PYTHON, "-m", *arguments], cwd=ROOT).returncode:
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lint", action="store_true")
    lint = parser.parse_args().lint
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run("pip", "install", "--quiet", TORCH)
    run("pip", "install", "--quiet", "--editable", ".[train,spark,dev]")
    if lint:
        run("ruff", "check", ".")
        run("ruff", "format", "--check", ".")
    jobs = [
        ["pytest", "--quiet", *(f"--ignore={path}" for path in SLOW_TESTS)],
        ["pytest", "--quiet", "-p", "no:cacheprovider", *SLOW_TESTS],
        *([["mypy"]] if lint else []),
    ]
    # Each takes minutes on one core, so they run side by side.
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda arguments: run(*arguments), jobs))


if __name__ == "__main__":
    main()
