"""Print, as Markdown, the time and memory of each job in scale.toml, at three sizes.

It needs bash and GNU time.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import tomllib

from harness import ROOT, binary
from scale_inputs import TEXTS

SCALES = (0.1, 1, 10)


class Job(NamedTuple):
    key: str
    title: str
    command: str
    usual: int = 0
    unit: str = ""
    exit_code: int = 0


class Cost(NamedTuple):
    seconds: float
    megabytes: float


JOBS = [
    Job(key, **job) for key, job in tomllib.loads((ROOT / "bench/scale.toml").read_text()).items()
]


class Bench:
    """Runs each job at most once at one scale, after those whose output it needs."""

    def __init__(self, folder: Path, scale: float) -> None:
        self.folder, self.scale = folder / str(scale), scale
        self.folder.mkdir()
        self.costs: dict[str, Cost] = {}

    def cost(self, job: Job) -> Cost:
        if job.key not in self.costs:
            self.costs[job.key] = self.run(job)
        return self.costs[job.key]

    def provide(self, name: str, size: int) -> str:
        if name in TEXTS:
            (self.folder / name).write_text(TEXTS[name](size))
        else:
            self.cost(next(job for job in JOBS if job.key == name))
        return name

    def run(self, job: Job) -> Cost:
        size = round(job.usual * self.scale)
        line = re.sub(r"@([\w.]+)", lambda name: self.provide(name[1], size), job.command)
        before, _, timed = line.rpartition("; ")
        done = subprocess.run(
            ["bash", "-c", f"{before}\ncommand time -qf '%e %M' -o cost {timed} > /dev/null"],
            cwd=self.folder,
            env=os.environ | {"n": str(size), "out": job.key, "bench": str(ROOT / "bench")},
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        if done.returncode not in (0, job.exit_code):
            raise SystemExit(f"{line}, with n={size}:\n{done.stderr}")
        seconds, kilobytes = map(float, (self.folder / "cost").read_text().split())
        return Cost(seconds, kilobytes / 1024)


def row(job: Job, small: Cost, usual: Cost, large: Cost) -> str:
    times = [f"{cost.seconds:.{2 if cost.seconds < 10 else 0}f}" for cost in (small, usual, large)]
    growth = f"{large.seconds / max(usual.seconds, 0.01):.1f}x"
    memory = [f"{cost.megabytes:,.0f}" for cost in (small, usual, large)]
    return f"| {' | '.join([job.title, f'{job.usual:,} {job.unit}', *times, growth, *memory])} |"


def sizeless_row(job: Job, cost: Cost) -> str:
    return f"| {job.title} | | | {cost.seconds:.2f} | | | | {cost.megabytes:,.0f} | |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    keys = [job.key for job in JOBS]
    parser.add_argument("--only", nargs="+", choices=keys, default=keys, metavar="KEY")
    only = parser.parse_args().only
    programs = binary().parent
    subprocess.run(["go", "build", "-o", programs, "./bench/library"], cwd=ROOT, check=True)
    os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
    os.environ["PYTHONPATH"] = str(ROOT / "python")
    print("| Command | Usual | s, small | usual | large | Growth | MB, small | usual | large |")
    print("|---|---|" + "--:|" * 7)
    with tempfile.TemporaryDirectory() as folder:
        benches = [Bench(Path(folder), scale) for scale in SCALES]
        for job in JOBS:
            if job.key not in only:
                continue
            if job.usual:
                print(row(job, *(bench.cost(job) for bench in benches)), flush=True)
            else:
                print(sizeless_row(job, benches[0].cost(job)), flush=True)


if __name__ == "__main__":
    main()
