"""Compress 2,000 inputs of the vacuum by every method, at the thesis's sizes."""

from __future__ import annotations

import argparse
import json
import random
import statistics
import tempfile
from pathlib import Path

from scipy import stats

from harness import gauntlet

SIDE, PATTERNS, EACH, SCATTER = 20, 5, 400, 2
METHODS = ["cover", "farthest", "vae", "pivot", "random"]
Tile = tuple[int, int]
# A score by its name, the method and the size.
Scores = dict[tuple[str, str, int], float]


def draw_pattern(chance: random.Random, clustered: bool) -> list[dict[str, object]]:
    """A pattern is a stairwell and, if clustered, a place each for the robot and the mark."""
    width, height = chance.randint(1, 4), chance.randint(1, 4)
    west, south = chance.randint(1, SIDE - 1 - width), chance.randint(1, SIDE - 1 - height)
    east, north = west + width - 1, south + height - 1
    stairs = {
        "stairs_west": west,
        "stairs_south": south,
        "stairs_east": east,
        "stairs_north": north,
    }

    def anywhere() -> Tile:
        return chance.randrange(SIDE), chance.randrange(SIDE)

    def free_tile(centre: Tile, taken: Tile | None = None) -> Tile:
        while True:
            x, y = (round(chance.gauss(c, SCATTER)) for c in centre) if clustered else anywhere()
            on_stairs = west <= x <= east and south <= y <= north
            if 0 <= x < SIDE and 0 <= y < SIDE and not on_stairs and (x, y) != taken:
                return x, y

    robots, marks = anywhere(), anywhere()
    inputs: list[dict[str, object]] = []
    for _ in range(EACH):
        robot = free_tile(robots)
        x, y = free_tile(marks, robot)
        start = {"robot_x": robot[0], "robot_y": robot[1], **stairs}
        inputs.append({"start": start, "actions": [0], "action_names": {0: f"mark {x},{y}"}})
    return inputs


def write_suite(folder: Path, seed: int, clustered: bool) -> None:
    chance = random.Random(seed)
    system = {"kind": "vacuum", "width": SIDE, "height": SIDE, "marks": "fixed"}
    head = {"version": 1, "failure": "fall", "risk": 10, "seed": 0, "system": system}
    inputs = [each for _ in range(PATTERNS) for each in draw_pattern(chance, clustered)]
    chance.shuffle(inputs)
    folder.mkdir()
    for number, each in enumerate(inputs):
        (folder / f"{number:04}.json").write_text(json.dumps(head | each))


def measure(seed: int, clustered: bool) -> Scores:
    with tempfile.TemporaryDirectory() as name:
        source, out = Path(name) / "inputs", Path(name) / "out"
        write_suite(source, seed, clustered)
        flags = ["--size", 81, "--compare", "--seed", seed, "--out", out]
        rows = gauntlet("suite", "compress", source, *flags)["comparison"]
    return {(s, r["method"], r["size"]): r[s] for r in rows for s in ("radius", "mean_distance")}


def interval(values: list[float], form: str) -> str:
    mean, count = statistics.mean(values), len(values)
    half = stats.t.ppf(0.975, count - 1) * statistics.stdev(values) / count**0.5
    return f"{mean:{form}} [{mean - half:{form}}, {mean + half:{form}}]"


def show(score: str, seeds: list[Scores]) -> None:
    print(f"\n{score}; then gains on random\n| n | {' | '.join(METHODS + METHODS[:-1])} |")
    wins = 0
    sizes = sorted({size for _, _, size in seeds[0]})
    for size in sizes:
        by_method = [[seed[score, method, size] for seed in seeds] for method in METHODS]
        means = [f"{statistics.mean(values):.3f}" for values in by_method]
        gains = [[100 * (1 - v / r) for v, r in zip(values, by_method[-1])] for values in by_method]
        print(f"| {size} |", " | ".join(means + [interval(g, "+.1f") for g in gains[:-1]]), "|")
        wins += sum(scores[0] <= min(scores) + 1e-6 for scores in zip(*by_method))
    print(f"{METHODS[0]} is best or level in {wins} of {len(sizes) * len(seeds)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1, 11))
    options = parser.parse_args()
    for name, clustered in (("Clusters", True), ("Rooms", False)):
        print(f"\n{name}")
        seeds = [measure(seed, clustered) for seed in options.seeds]
        for score in ("radius", "mean_distance"):
            show(score, seeds)


if __name__ == "__main__":
    main()
