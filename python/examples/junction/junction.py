"""SUMO's actuated traffic light at a crossing, with a tester that sends the cars.

The light stays green while cars keep coming, for up to --max-green seconds.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

# Lets the example run from a checkout without installing the adapter.
sys.path.append(str(Path(__file__).parent / ".." / ".."))

import libsumo as sumo  # type: ignore[import-not-found]

import gauntlet

OPPOSITE = {"west": "east", "east": "west", "south": "north", "north": "south"}
ARMS = list(OPPOSITE)
STEP_SECONDS = 2
QUIET = ["--no-warnings", "--xml-validation=never"]


class Junction:
    spec = gauntlet.Spec(
        observation={
            "phase": (0, 3),
            "phase_seconds": (0, 90),
            "longest_wait": (0, 90),
            **{f"cars_{arm}": (0, 15) for arm in ARMS},
        },
        actions=["none", *ARMS],
        horizon=60,
    )

    def __init__(self, network: str) -> None:
        self.options = [f"--net-file={network}", "--no-step-log", *QUIET]
        sumo.start(["sumo", *self.options])

    def reset(self, seed: int) -> gauntlet.State:
        sumo.load([*self.options, f"--seed={seed}"])
        for arm, opposite in OPPOSITE.items():
            sumo.route.add(arm, [f"from_{arm}", f"to_{opposite}"])
        self.sent = self.phase = self.phase_seconds = 0
        return self.state()

    def step(self, action: int) -> gauntlet.State:
        if action > 0:
            self.sent += 1
            sumo.vehicle.add(str(self.sent), ARMS[action - 1], departSpeed="max")
        for _ in range(STEP_SECONDS):
            sumo.simulationStep()
            phase = sumo.trafficlight.getPhase("centre")
            self.phase_seconds = self.phase_seconds + 1 if phase == self.phase else 0
            self.phase = phase
        return self.state()

    def state(self) -> gauntlet.State:
        wait = max(map(sumo.vehicle.getWaitingTime, sumo.vehicle.getIDList()), default=0)
        cars = [sumo.edge.getLastStepVehicleNumber(f"from_{arm}") for arm in ARMS]
        return gauntlet.State([self.phase, self.phase_seconds, wait, *cars])


def build_network(network: str, max_green: int) -> None:
    roads = ["--node-files=junction.nod.xml", "--edge-files=junction.edg.xml", "--no-turnarounds"]
    light = ["--tls.default-type=actuated", f"--tls.max-dur={max_green}"]
    command = ["netconvert", *roads, *light, *QUIET, f"--output-file={network}"]
    subprocess.run(command, cwd=Path(__file__).parent, check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--max-green", type=int, default=90)
    with tempfile.TemporaryDirectory() as folder:
        network = f"{folder}/junction.net.xml"
        build_network(network, parser.parse_args().max_green)
        gauntlet.serve(Junction(network))
