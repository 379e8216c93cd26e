"""Print, as Markdown, each tester's steps to the first failure of each config in a folder."""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import binary, train

SEEDS = range(1, 11)
SHUFFLED = "shuffle: true, rounds: 1000"
# A column has the best of its settings on each config, which flatters it.
TESTERS = {
    "auto": ["{kind: auto}"],
    "random": ["{kind: random}"],
    "fuzzer": ["{kind: fuzzer}"],
    "profile": ["{kind: profile}"],
    "depth-first": ["{kind: depth-first}", f"{{kind: depth-first, {SHUFFLED}}}"],
    "boundary": [
        "{kind: boundary}",
        f"{{kind: boundary, {SHUFFLED}}}",
        "{kind: boundary, subsumption: false, minimal_redundancy: false}",
    ],
}
BAD_INPUT = 2


def steps_to_failure(config: Path, tester: str, seed: int, limit: int) -> int | None:
    """Return the limit if nothing fails, and None if the tester cannot play the system."""
    arguments = ["--set", f"tester={tester}", "--seed", seed, "--steps", limit]
    try:
        return train(config, *arguments, "--stop-at-failure")["first_failure_step"] or limit
    except subprocess.CalledProcessError as refusal:
        if refusal.returncode != BAD_INPUT:
            raise
        return None


def measure(config: Path, settings: list[str], limit: int) -> list[int]:
    """Return the steps for each seed, under the best of the settings."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = [
            [pool.submit(steps_to_failure, config, t, s, limit) for s in SEEDS] for t in settings
        ]
    counts = [[steps for run in seeds if (steps := run.result())] for seeds in runs]
    return min(filter(None, counts), key=statistics.geometric_mean, default=[])


def cell(counts: list[int], limit: int) -> str:
    if not counts:
        return ""
    missed = counts.count(limit)
    return f"{statistics.geometric_mean(counts):,.0f}" + (f" ({missed})" if missed else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="such as bench/bugs or bench/hard")
    parser.add_argument("--steps", type=int, default=20_000, help="default: %(default)s")
    arguments = parser.parse_args()
    binary()
    print("| Config |", " | ".join(f"`{name}`" for name in TESTERS), "|")
    print("|---|" + "--:|" * len(TESTERS))
    for config in sorted(arguments.folder.glob("*.yaml")):
        row = (measure(config, settings, arguments.steps) for settings in TESTERS.values())
        cells = " | ".join(cell(counts, arguments.steps) for counts in row)
        print(f"| `{config.stem}` | {cells} |", flush=True)


if __name__ == "__main__":
    main()
