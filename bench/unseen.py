"""Judge policies that were trained on some of the grid's bugs against bugs that they never saw."""

from __future__ import annotations

import tempfile
from typing import Any

from harness import gauntlet

SEEN = "system.bugs=[psopp-f1, psopp-f2]"
UNSEEN = ["psopp-f3", "psopp-f4", "psopp-f5"]


def judge(tester: str, seed: int) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        settings = ["--set", SEEN, "--set", f"tester={tester}", "--seed", seed]
        gauntlet("train", "grid", *settings, "--out", folder)
        return [
            gauntlet("eval", folder, "--episodes", 30, "--set", f"system.bugs=[{bug}]")
            for bug in UNSEEN
        ]


def main() -> None:
    for tester in ("auto", "random"):
        for bug, runs in zip(UNSEEN, zip(*(judge(tester, seed) for seed in range(1, 11)))):
            failures, steps = (sum(run[key] for run in runs) for key in ("failures", "steps"))
            each = [run["failures"] for run in runs]
            print(f"{tester} on {bug}: {failures} failures in {steps:,} steps; by seed {each}")


if __name__ == "__main__":
    main()
