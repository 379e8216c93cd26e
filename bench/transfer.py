"""Carry each seed's cases into random labs by every method, and count those that still fail."""

from __future__ import annotations

import argparse
import random
import tempfile
from collections import Counter
from pathlib import Path

from harness import gauntlet

ROOMS = [(10, 10), (8, 7), (7, 11), (12, 9), (14, 14)]
METHODS = ["exact", "learned", "euclidean", "copy"]


def draw_lab(width: int, height: int, chance: random.Random) -> list[str]:
    flags = ["--set", f"system.width={width}", "--set", f"system.height={height}"]
    for low, high, size in (("west", "east", width), ("south", "north", height)):
        side = chance.randint(1, 4)
        first = chance.randint(1, size - 1 - side)
        flags += ["--fix", f"stairs_{low}={first}", "--fix", f"stairs_{high}={first + side - 1}"]
    return flags


def measure(seed: int, folder: Path, distance: Path) -> list[Counter[str]]:
    run, chance, counts = folder / f"run-{seed}", random.Random(seed), []
    gauntlet("train", "vacuum", "--seed", seed, "--out", run)
    for width, height in ROOMS:
        lab, count = draw_lab(width, height, chance), Counter[str]()
        for method in METHODS:
            flags = ["--method", method, *(["--distance", distance] if method == "learned" else [])]
            out = folder / f"{seed}-{width}x{height}-{method}"
            result = gauntlet("suite", "transfer", run, *lab, *flags, "--size", 1, "--out", out)
            count[method], count["cases"] = result["reproduced"], result["cases"]
            if method == "exact":
                # Having weighed every start and mark, it misses no lab that allows a fall.
                assert result["complete"]
                count["possible"] = int(result["reproduced"] > 0)
        count["labs"], count["ceiling"] = 1, count["cases"] * count["possible"]
        counts.append(count)
    return counts


def row(name: str, counts: list[Counter[str]]) -> str:
    total = sum(counts, Counter[str]())
    shares = [f"{total[key] / total['cases']:.1%}" for key in ("ceiling", *METHODS)]
    return f"| {name} | {total['possible']} of {total['labs']} | {' | '.join(shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1, 11))
    parser.add_argument("--distance", type=Path, help="by default one is learned on vacuum")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        distance = options.distance or folder / "distance.safetensors"
        if not options.distance:
            gauntlet("model", "distance", "learn", "vacuum", "--out", distance)
        by_seed = [measure(seed, folder, distance) for seed in options.seeds]
    print("| Room | Labs that allow a fall | Ceiling |", " | ".join(METHODS), "|")
    for (width, height), counts in zip(ROOMS, zip(*by_seed)):
        print(row(f"{width}x{height}", list(counts)))
    print(row("All", [count for counts in by_seed for count in counts]))
    print(sum(count["cases"] for counts in by_seed for count in counts), "transfers by each method")


if __name__ == "__main__":
    main()
