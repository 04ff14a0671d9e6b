"""Time `report` beside `check`, and one process beside many: python benchmarks/commands.py FOLDER..."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from derivations.batch import find_documents

ROUNDS = 3


def best_seconds(*commands: list[object]) -> list[float]:
    """Whole processes, taking turns so that a busy spell slows them alike."""

    def seconds(arguments: list[object]) -> float:
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "derivations", *map(str, arguments)], capture_output=True
        )
        if done.returncode > 1:
            sys.exit(done.stderr.decode())
        return time.perf_counter() - start

    rounds = [[seconds(command) for command in commands] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=5, help="of each folder, how many to report on")
    arguments = parser.parse_args()
    ratios = []
    for folder in arguments.folders:
        files = sorted(find_documents(folder), key=lambda file: file.stat().st_size)
        spread = {
            files[n * (len(files) - 1) // max(1, arguments.files - 1)]: n for n in range(arguments.files)
        }
        for file in spread:
            with tempfile.TemporaryDirectory() as scratch:
                check, report = best_seconds(
                    ["check", file], ["report", file, "-o", Path(scratch, "page.html")]
                )
            ratios.append(report / check)
            print(f"{file.name:45} check {check:5.2f} s, report {report:5.2f} s: {ratios[-1]:.2f}x")
        alone, shared = best_seconds(["check", folder, "--jobs", 1], ["check", folder])
        print(
            f"{folder}: one process {alone:.2f} s, by default {shared:.2f} s: {alone / shared:.2f}x as fast"
        )
    print(f"report / check: median {median(ratios):.2f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()
