"""Two plants that no tester was tuned on. Their requirements are in the configs beside this."""

from __future__ import annotations

import math
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent / ".." / ".." / "python"))

import gauntlet

TICKS = 20


class Crane:
    """A load on a rope of 6 m. Only a trolley that moves in time with it swings it far."""

    spec = gauntlet.Spec(
        name="crane",
        horizon=40,
        observation={"speed": (-1, 1), "angle": (-2, 2), "spin": (-3, 3)},
        actions=gauntlet.Box({"command": (-1, 1)}),
        failures={},
    )

    def reset(self, seed: int) -> gauntlet.State:
        self.speed = self.angle = self.spin = 0.0
        return gauntlet.State([self.speed, self.angle, self.spin])

    def step(self, action: list[float]) -> gauntlet.State:
        for _ in range(TICKS):
            push = action[0] - self.speed
            torque = 9.81 * math.sin(self.angle) + push * math.cos(self.angle)
            self.spin -= (torque / 6 + 0.13 * self.spin) / TICKS
            self.angle += self.spin / TICKS
            self.speed += push / TICKS
        return gauntlet.State([self.speed, self.angle, self.spin])


class Pump:
    """A well's pump, switched by its level. Starts heat it most, so a flood is not the worst."""

    spec = gauntlet.Spec(
        name="pump",
        horizon=24,
        observation={"level": (0, 5), "running": (0, 1), "heat": (0, 100)},
        actions=gauntlet.Box({"inflow": (0, 3), "clog": (0, 1)}),
        failures={},
    )

    def reset(self, seed: int) -> gauntlet.State:
        self.level, self.running, self.heat = 2.0, 0, 0.0
        return gauntlet.State([self.level, self.running, self.heat])

    def step(self, action: list[float]) -> gauntlet.State:
        inflow, clog = action
        minutes = 5 / TICKS
        for _ in range(TICKS):
            if not self.running and self.level >= 3:
                self.running, self.heat = 1, self.heat + 10
            elif self.level <= 1:
                self.running = 0
            self.level = min(self.level + minutes * (inflow - self.running * (1 - clog / 2)), 5)
            self.heat += minutes * (self.running * (1 + clog) / 2 - 0.05 * self.heat)
        return gauntlet.State([self.level, self.running, self.heat])


if __name__ == "__main__":
    gauntlet.serve(Crane if sys.argv[1] == "crane" else Pump)
