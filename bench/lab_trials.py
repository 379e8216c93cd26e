"""Execute policies, random marks and transferred suites in the MuJoCo lab."""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import ROOT, gauntlet

LAB = ROOT / "python" / "examples" / "lab"
TRAININGS = {"plain": "vacuum", "randomized": LAB / "randomized.yaml"}
EDGES = ("stairs_west", "stairs_south", "stairs_east", "stairs_north")


def trial(seed: int, runs: Path, options: argparse.Namespace) -> dict[str, Any]:
    command = [sys.executable, "lab.py", "--stairs", *map(str, options.stairs)]
    link = ["--on", LAB / "process.yaml", "--set", f"system.command={json.dumps(command)}"]

    def execute(source: Path, *flags: object) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as out:
            return gauntlet("execute", source, *link, "--arm", "--out", out, *flags, exits=(0, 1))

    results, budget = {}, ("--steps", options.steps, "--seed", seed)
    for name, config in TRAININGS.items():
        if not (runs / name).exists():
            gauntlet("train", config, "--seed", seed, "--out", runs / name)
        results[name] = execute(runs / name, *budget)
    results["random"] = execute(runs / "plain", *budget, "--tester", "random")
    room = [f"--fix={edge}={at}" for edge, at in zip(EDGES, options.stairs)]
    with tempfile.TemporaryDirectory() as suite:
        gauntlet("suite", "transfer", runs / "plain", *room, "--size", 10, "--out", suite)
        results["suite"] = execute(Path(suite))
    print(seed, {name: result["failures"] for name, result in results.items()}, file=sys.stderr)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stairs", type=int, nargs=4, default=[6, 3, 7, 7])
    parser.add_argument("--steps", type=int, default=500, help="for each tester and seed")
    parser.add_argument("--runs", type=Path, help="keep the trainings here, and use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runs = options.runs or Path(scratch)
        trials = [trial(seed, runs / str(seed), options) for seed in range(1, 11)]

    baseline = sum(results["random"]["failures"] for results in trials)
    for name in (*TRAININGS, "random"):
        falls = [results[name]["failures"] for results in trials]
        distinct = sum(results[name]["distinct_failures"] for results in trials) / len(trials)
        lead = f"{sum(falls) / baseline:.1f}x random" if baseline else "random found none"
        print(f"{name}: {sum(falls)} falls, {lead}; {distinct} distinct a run; by seed {falls}")
    suites = [results["suite"] for results in trials]
    confirmed, steps = (sum(suite[key] for suite in suites) for key in ("confirmed", "steps"))
    tests = sum(len(suite["confirmations"]) for suite in suites)
    distinct = sum(suite["distinct_failures"] for suite in suites) / len(suites)
    print(f"suite: {confirmed} of {tests} confirmed in {steps} steps; {distinct} distinct a run")


if __name__ == "__main__":
    main()
