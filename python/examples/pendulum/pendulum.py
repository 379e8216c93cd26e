"""A plant with no controller: Gauntlet runs the network, and the tester blows at the pendulum."""

from __future__ import annotations

import math
import random
import sys
from pathlib import Path

# Lets the example run from a checkout without installing the adapter.
sys.path.append(str(Path(__file__).parent / ".." / ".."))

import gauntlet

SECONDS, GRAVITY, FALLEN = 0.05, 10.0, 0.8


class Pendulum:
    spec = gauntlet.Spec(
        observation={"angle": (-FALLEN, FALLEN), "speed": (-4, 4)},
        actions=gauntlet.Box({"wind": (-2.5, 2.5)}),
        control=gauntlet.Box({"torque": (-4, 4)}),
        failures=["fell"],
        measurements=["headroom"],
        margin="headroom",
        horizon=100,
        version="1",
    )
    angle = speed = 0.0

    def reset(self, seed: int) -> gauntlet.State:
        self.angle, self.speed = random.Random(seed).uniform(-0.1, 0.1), 0.0
        return self.report()

    def step(self, action: list[float], control: list[float]) -> gauntlet.State:
        self.speed += SECONDS * (GRAVITY * math.sin(self.angle) + control[0] + action[0])
        self.angle += SECONDS * self.speed
        return self.report()

    def report(self) -> gauntlet.State:
        headroom = FALLEN - abs(self.angle)
        state = gauntlet.State([self.angle, self.speed], measurements=[headroom])
        if headroom <= 0:
            state.failure = gauntlet.Failure("fell", "left" if self.angle < 0 else "right")
            state.terminated = True
        return state

    def snapshot(self) -> list[float]:
        return [self.angle, self.speed]

    def restore(self, snapshot: list[float]) -> None:
        self.angle, self.speed = snapshot


if __name__ == "__main__":
    gauntlet.serve(Pendulum)
