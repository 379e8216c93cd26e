"""A room under a PI thermostat, with a tester that sets the weather and opens the window.

The controller has no guard against integral wind-up: after a long cold spell that the heater
cannot match, it keeps heating when the cold ends, and the room overheats.
"""

from __future__ import annotations

import random
import sys
from pathlib import Path

# Lets the example run from a checkout without installing the adapter.
sys.path.append(str(Path(__file__).parent / ".." / ".."))

import gauntlet

TARGET = 20.0
TOO_HOT = 26.0


class Thermostat:
    spec = gauntlet.Spec(
        name="thermostat",
        version="1",
        horizon=60,
        observation={"temperature": (0, 40), "heating": (0, 1), "integral": (-100, 400)},
        measurements={"headroom": (-10, 25)},
        margin="headroom",
        actions=gauntlet.Box({"outside": (-10, 15), "window": (0, 1)}),
        failures={"overheated": 5},
        start={"temperature": gauntlet.StartField(16, 22)},
    )

    def reset(self, seed: int, temperature: float | None = None) -> gauntlet.State:
        self.temperature = (
            random.Random(seed).uniform(16, 22) if temperature is None else temperature
        )
        self.heating = self.integral = 0.0
        return self.state()

    def step(self, action: list[float]) -> gauntlet.State:
        outside, window = action
        error = TARGET - self.temperature
        self.integral += error
        self.heating = min(max(0.3 * error + 0.02 * self.integral, 0.0), 1.0)
        leak = (0.03 + 0.07 * window) * (self.temperature - outside)
        self.temperature += 1.8 * self.heating - leak
        return self.state()

    def state(self) -> gauntlet.State:
        overheated = self.temperature >= TOO_HOT
        return gauntlet.State(
            self.snapshot(),
            measurements=[TOO_HOT - self.temperature],
            failure="overheated" if overheated else None,
            terminated=overheated,
        )

    def snapshot(self) -> list[float]:
        return [self.temperature, self.heating, self.integral]

    def restore(self, snapshot: list[float]) -> None:
        self.temperature, self.heating, self.integral = snapshot


if __name__ == "__main__":
    gauntlet.serve(Thermostat)
