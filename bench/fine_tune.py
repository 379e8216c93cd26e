"""What fine-tuning gains on the vacuum, for a tester that was trained on the other controller.

Its argument is a folder for the runs. Trained testers that are already there are used again.
"""

import sys
from pathlib import Path
from statistics import mean

from harness import gauntlet

FOLDER = Path(sys.argv[1])


def play(run: Path, controller: str, seed: int, episodes: int, *more: object) -> float:
    """Return the percentage of episodes that fail."""
    system = ("--set", f"system.controller={controller}")
    summary = gauntlet("eval", run, *system, "--seed", seed, "--episodes", episodes, *more)
    return float(100 * summary["failure_rate"])


for known, other in [("late", "early"), ("early", "late")]:
    for tester in ["auto", "dfp", "dqn", "qtable"]:
        source = FOLDER / f"{known}-{tester}"
        if not source.exists():
            settings = ("--set", f"system.controller={known}", "--set", f"tester={tester}")
            gauntlet("train", "vacuum", *settings, "--seed", 11, "--out", source)
        before, after = [], []
        for seed in range(1, 11):
            recorded, tuned = (FOLDER / f"{source.name}-{seed}-{end}" for end in ["steps", "tuned"])
            play(source, other, seed, 200, "--out", recorded)
            gauntlet("fine-tune", source, "--from", recorded, "--seed", seed, "--out", tuned)
            before.append(play(source, other, 1000 + seed, 300))
            after.append(play(tuned, other, 1000 + seed, 300))
        better = sum(a > b for a, b in zip(after, before, strict=True))
        print(
            f"{tester}, {known} to {other}: {mean(before):.1f}% before, {mean(after):.1f}% after "
            f"({min(after):.1f} to {max(after):.1f}); better on {better} seeds",
            flush=True,
        )
