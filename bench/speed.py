"""Time Gauntlet beside its peers, on one thread of one core, and measure its memory.

Gauntlet is timed as a whole process: start-up, datasets, cases and checkpoints count.
A peer is timed over its training loop alone.
"""

from __future__ import annotations

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable

import stable_baselines3
import torch

import lean_dfp
from harness import ROOT, binary, train

ROUNDS = 5


def baselines_dqn(steps: int, seed: int) -> dict[str, float]:
    model = stable_baselines3.DQN("MlpPolicy", "CartPole-v1", seed=seed, device="cpu")
    began = time.perf_counter()
    model.learn(steps)
    return {"wall": time.perf_counter() - began, "updates": model._n_updates}


def race(name: str, config: object, peer: Callable[[int, int], dict[str, float]]) -> None:
    """Take turns with the peer, so that both see the same machine."""
    ours, theirs = [], []
    for seed in range(1, ROUNDS + 1):
        run = train(config, "--seed", seed, cores=1)
        rival = peer(run["steps"], seed)
        assert run["updates"] == rival["updates"], (run, rival)
        ours.append(run["steps"] / run["wall"])
        theirs.append(run["steps"] / rival["wall"])
    ratios = [a / b for a, b in zip(ours, theirs)]
    print(
        f"{name}: {statistics.median(ours):,.0f} against {statistics.median(theirs):,.0f} steps/s,"
        f" {statistics.median(ratios):.1f}x ({min(ratios):.1f} to {max(ratios):.1f})",
        flush=True,
    )


def kernels() -> None:
    command = ["go", "test", "./nn/cpu", "-run=^$", "-bench=Peak|Product", "-benchtime=0.3s"]
    output = subprocess.check_output([*command, "-cpu=1", f"-count={ROUNDS}"], cwd=ROOT, text=True)
    rates: dict[str, list[float]] = {}
    for name, rate in re.findall(r"^Benchmark(\S+).*?([\d.]+) GFLOP/s", output, re.MULTILINE):
        rates.setdefault(name, []).append(float(rate))
    for name, measured in rates.items():
        rate, peak = statistics.median(measured), rates.get(f"Peak/{name.split('/')[1]}")
        share = f", {rate / statistics.median(peak):.0%} of peak" if peak else ""
        print(f"{name}: {rate:.0f} GFLOP/s{share}", flush=True)


def memory(steps: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(binary()), "train", "vacuum", "--steps", str(steps), "--out", folder]
        child, peak = subprocess.Popen(command, stdout=subprocess.DEVNULL), 0
        # The kernel's own account of a child would include this process's size before exec.
        while child.poll() is None:
            with open(f"/proc/{child.pid}/status") as status:
                peak = max([peak, *map(int, re.findall(r"VmHWM:\s+(\d+)", status.read()))])
            time.sleep(0.002)
    print(f"train vacuum --steps {steps}: at most {peak / 1024:.0f} MB", flush=True)


def main() -> None:
    binary()
    for steps in (10_000, 100_000):
        memory(steps)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    # Denormal moments would slow Adam down, which is not the peers' best.
    torch.set_flush_denormal(True)
    race("deep Q, against stable-baselines3", ROOT / "bench" / "dqn.yaml", baselines_dqn)
    race("vacuum-thesis, against lean PyTorch", "vacuum-thesis", lean_dfp.run)
    kernels()


if __name__ == "__main__":
    main()
