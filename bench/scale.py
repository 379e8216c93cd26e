"""Print, as Markdown, each command's time and memory at a tenth of, at and at ten times its usual size.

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

from harness import ROOT, binary
from scale_inputs import TEXTS

SCALES = (0.1, 1, 10)


class Job(NamedTuple):
    """A command that is given a size as $n, and may write to $out.

    It names another job's output as @key, and so too a file of scale_inputs.py.
    """

    key: str
    title: str
    usual: int
    unit: str
    command: str


class Cost(NamedTuple):
    seconds: float
    megabytes: float


# fmt: off
JOBS = [
    Job("run", "train", 10_000, "steps", "gauntlet train @room.yaml --steps $n --out $out"),
    Job("long", "train, tester `random`", 100_000, "steps", "gauntlet train @room.yaml --set tester=random --steps $n --out $out"),
    Job("outside", "train, on a Python class", 10_000, "steps", "gauntlet train @thermostat.yaml --steps $n --out $out"),
    Job("resume", "train --resume, for one more", 10_000, "steps", "cp -r @run $out; gauntlet train --resume $out --steps $((n + 1))"),
    Job("check", "check", 400, "steps", "gauntlet check @thermostat.yaml --steps $n"),
    Job("eval", "eval", 100, "episodes", "gauntlet eval @run --episodes $n --out $out"),
    Job("replay", "replay", 10, "runs", "gauntlet replay $(ls @run/failures/*.json | head -1) --runs $n"),
    Job("compare", "compare `fuzzer` with `random`", 10_000, "steps a run", "gauntlet compare @room.yaml --testers fuzzer --steps $n --out $out"),
    Job("report", "report", 100_000, "steps", "gauntlet report @long"),
    Job("estimate", "estimate", 10_000, "episodes", "gauntlet estimate @room.yaml --uniform --episodes $n"),
    Job("export", "export", 100, "observations", "gauntlet export @run --observations $n --out $out.onnx"),
    Job("tune", "fine-tune", 100, "episodes", "gauntlet fine-tune @run --from @eval --out $out"),
    Job("execute", "execute", 10, "episodes", "gauntlet execute @outside --on @rig.yaml --arm --episodes $n --out $out"),
    Job("serve", "serve", 100_000, "steps", "gauntlet serve cartpole --out $out < @requests.jsonl"),
    Job("suite", "suite build", 10_000, "steps of a run", "gauntlet suite build @run --out $out"),
    Job("walks", "suite walks", 500, "cases", "gauntlet suite walks @cell.yaml --size $n --out $out"),
    Job("gate", "suite run", 500, "cases", "gauntlet suite run @walks --junit $out.xml"),
    Job("score", "suite score", 500, "cases", "gauntlet suite score @walks --matrix $out.csv"),
    Job("reduce", "suite reduce", 500, "cases", "gauntlet suite reduce @walks --out $out"),
    Job("evolve", "suite evolve", 10, "cases", "gauntlet suite evolve @cell.yaml --size $n --out $out"),
    Job("compress", "suite compress", 10_000, "steps of a run", "gauntlet suite compress @run --size 8 --out $out"),
    Job("transfer", "suite transfer", 10_000, "steps of a run", "gauntlet suite transfer @run --lab @lab.yaml --size 4 --out $out"),
    Job("optimum", "model optimum", 160, "tiles", "side=$(python3 -c \"print(round($n ** .5))\"); gauntlet model optimum vacuum --set system.width=$side --set system.height=$side --set system.stairwell_max=2"),
    Job("critical", "model critical-sets, of up to two", 12, "robots", "gauntlet model critical-sets @cell.yaml --set system.generate.robots=$((n < 4 ? 4 : n > 48 ? 48 : n)) --max-size 2"),
    Job("performance", "model performance", 1_000, "steps", "gauntlet model performance @cell.yaml --steps $n"),
    Job("criticality", "model criticality", 500, "walks", "gauntlet model criticality @cell.yaml --walks $n --out $out"),
    Job("logs.csv", "model plant-logs", 10_000, "steps", "gauntlet model plant-logs --steps $n --seed 77 --out $out"),
    Job("influence", "model influence", 10_000, "steps", "gauntlet model influence @logs.csv --out $out.safetensors"),
    Job("between", "model distance between", 64, "draws", "gauntlet model distance between @room.yaml --first robot_x=0,robot_y=0 --first-holds 'mark 1,0' --second robot_x=0,robot_y=0 --second-holds 'mark 0,1' --draws $n"),
    Job("distance.safetensors", "model distance learn", 500_000, "steps", "gauntlet model distance learn @room.yaml --steps $n --out $out"),
    Job("rank", "model distance score", 10_000, "pairs", "gauntlet model distance score @distance.safetensors --on @room.yaml --pairs $n"),
    Job("scenario", "model scenario", 40_000, "settings", "gauntlet model scenario @mixer.yaml --out $out"),
    Job("automaton.dot", "model learn", 10_000, "traces", "gauntlet model learn @traces.txt --out $out"),
    Job("judge", "model judge", 10_000, "traces", "gauntlet model judge @automaton.dot @traces.txt"),
    Job("conformance", "model conformance", 50, "states", "gauntlet model conformance @machine.dot --out $out"),
    Job("covering", "model covering", 20, "parameters", "gauntlet model covering @parameters.yaml"),
    Job("sample", "model configurations", 10, "samples", "gauntlet model configurations platoon-setup-1 --set types.Vehicle.count=[1,8] --sample $n"),
    Job("go", "Go: train `auto`, then play its policy", 10_000, "steps", "library -steps $n"),
    Job("gym", "Python: `GameEnv`", 10_000, "steps", "python3 $bench/scale_python.py play @room.yaml $n"),
    Job("load", "Python: `load`", 100_000, "steps", "python3 $bench/scale_python.py load @long"),
]
# fmt: on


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
        # A system that fails its test makes some commands exit with 1.
        if done.returncode > int(timed.startswith("gauntlet")):
            raise SystemExit(f"{line}, with n={size}:\n{done.stderr}")
        seconds, kilobytes = map(float, (self.folder / "cost").read_text().split())
        return Cost(seconds, kilobytes / 1024)


def row(job: Job, small: Cost, usual: Cost, large: Cost) -> str:
    times = [f"{cost.seconds:.{2 if cost.seconds < 10 else 0}f}" for cost in (small, usual, large)]
    growth = f"{large.seconds / max(usual.seconds, 0.01):.1f}x"
    memory = [f"{cost.megabytes:,.0f}" for cost in (small, usual, large)]
    return f"| {' | '.join([job.title, f'{job.usual:,} {job.unit}', *times, growth, *memory])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    keys = [job.key for job in JOBS]
    parser.add_argument("--only", nargs="+", choices=keys, default=keys, metavar="KEY")
    only = parser.parse_args().only
    programs = binary().parent
    subprocess.run(["go", "build", "-o", programs, "./bench/library"], cwd=ROOT, check=True)
    os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
    os.environ["PYTHONPATH"] = str(ROOT / "python")
    print(
        "| Command | Usual size | Seconds: small | usual | large | Growth | MB: small | usual | large |"
    )
    print("|---|---|" + "--:|" * 7)
    with tempfile.TemporaryDirectory() as folder:
        benches = [Bench(Path(folder), scale) for scale in SCALES]
        for job in JOBS:
            if job.key in only:
                print(row(job, *(bench.cost(job) for bench in benches)), flush=True)


if __name__ == "__main__":
    main()
