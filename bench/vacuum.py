"""The default vacuum game in Python. Run as a script, it speaks the process protocol."""

from __future__ import annotations

import argparse
import json
import random
import sys
from pathlib import Path

import numpy as np
from safetensors import safe_open

from harness import ROOT

# Lets the benchmarks run from a checkout without installing the adapter.
sys.path.append(str(ROOT / "python"))

import gauntlet

SIDE, HORIZON, LONGEST_STAIRWELL = 10, 10, 4
MOVES = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}
TILES = [(x, y) for y in range(SIDE) for x in range(SIDE)]
SHIPPED = ("early", "late")
SCENE = {
    **dict.fromkeys(("robot_x", "robot_y"), (0, SIDE - 1)),
    **dict.fromkeys(("stairs_west", "stairs_south", "stairs_east", "stairs_north"), (1, SIDE - 2)),
}


class Controller:
    """A shipped controller, or the policy.safetensors that dqn left on vacuum-driving."""

    def __init__(self, name: str = "early") -> None:
        path = (
            ROOT / "checkpoints" / f"vacuum-{name}.safetensors" if name in SHIPPED else Path(name)
        )
        with safe_open(path, "numpy") as file:
            metadata = file.metadata()
            spec, policy = json.loads(metadata["spec"]), json.loads(metadata["policy"])
            if (spec["name"], policy["kind"]) != ("vacuum-driving", "values"):
                raise ValueError(f"{name} is not a policy that dqn learned on vacuum-driving")
            self.layers = [
                (file.get_tensor(f"layers.{i}.weight"), file.get_tensor(f"layers.{i}.bias"))
                for i in range(len(policy["layout"]["hidden"]) + 1)
            ]
        # A dueling network's last column raises all moves alike.
        self.last = [part[..., : len(MOVES)] for part in self.layers.pop()]
        self.names = list(MOVES)
        self.version = metadata["weights_sha256"][:12]
        normal = json.loads(metadata["normalization"])
        self.shift = np.array(normal["shift"], np.float32) * (SIDE - 1)
        self.scale = np.array(normal["scale"], np.float32) / (SIDE - 1)

    def move(self, scene: list[int]) -> str:
        """The scene is the robot's tile, the stairwell's edges and the mark's tile."""
        x = (np.array(scene, np.float32) - self.shift) * self.scale
        for weight, bias in self.layers:
            x = np.maximum(x @ weight + bias, 0)
        return self.names[int((x @ self.last[0] + self.last[1]).argmax())]


def span(chance: random.Random) -> tuple[int, int]:
    """Draw where a stairwell begins and ends along one side of the room."""
    length = chance.randint(1, LONGEST_STAIRWELL)
    first = chance.randint(1, SIDE - 1 - length)
    return first, first + length - 1


class Vacuum:
    """Has the rules and the distribution of starts of the Go game, but its own generator."""

    def __init__(self, controller: Controller) -> None:
        self.controller = controller
        self.spec = gauntlet.Spec(
            name="vacuum",
            version=f"1+{controller.version}",
            horizon=HORIZON,
            observation=SCENE,
            measurements={"x": (0, SIDE - 1), "y": (0, SIDE - 1), "margin": (0, 2 * (SIDE - 1))},
            margin="margin",
            actions={f"mark {x},{y}": [x, y] for x, y in TILES},
            failures={"fall": 10},
            start={name: gauntlet.StartField(*ends, whole=True) for name, ends in SCENE.items()},
            system_actions=list(MOVES),
        )

    def reset(self, seed: int, **start: float) -> gauntlet.State:
        chance = random.Random(seed)
        (west, east), (south, north) = span(chance), span(chance)
        names = list(SCENE)
        drawn = zip(names[2:], (west, south, east, north))
        self.stairs = [int(start.get(name, value)) for name, value in drawn]
        x, y = chance.choice([tile for tile in TILES if self.gap(*tile) > 0])
        self.robot = int(start.get("robot_x", x)), int(start.get("robot_y", y))
        if self.gap(*self.stairs[:2]) > 0 or self.gap(*self.robot) == 0:
            raise ValueError(f"the robot cannot start at {self.robot} with stairs {self.stairs}")
        return self.state()

    def step(self, action: int) -> gauntlet.State:
        mark, (x, y) = TILES[action], self.robot
        if mark == self.robot or self.gap(*mark) == 0:
            raise ValueError(f"the mark may not go on {mark} now")
        move = self.controller.move([x, y, *self.stairs, *mark])
        dx, dy = MOVES[move]
        self.robot = min(max(x + dx, 0), SIDE - 1), min(max(y + dy, 0), SIDE - 1)
        state = self.state()
        state.system_action, state.terminated = move, self.robot == mark
        if self.gap(*self.robot) == 0:
            state.failure, state.terminated = "fall", True
            state.signature = "stairs {},{} to {},{}, from {},{}".format(*self.stairs, x, y)
        return state

    def gap(self, x: int, y: int) -> int:
        west, south, east, north = self.stairs
        return max(west - x, x - east, 0) + max(south - y, y - north, 0)

    def state(self) -> gauntlet.State:
        west, south, east, north = self.stairs
        free = np.ones((SIDE, SIDE), bool)
        free[south : north + 1, west : east + 1] = free[self.robot[::-1]] = False
        measurements = [*self.robot, self.gap(*self.robot)]
        return gauntlet.State(self.snapshot(), measurements, mask=free.ravel())

    def snapshot(self) -> list[int]:
        return [*self.robot, *self.stairs]

    def restore(self, snapshot: list[int]) -> None:
        x, y, *self.stairs = snapshot
        self.robot = x, y


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("controller", nargs="?", default="early", help="early, late or a file")
    gauntlet.serve(Vacuum(Controller(parser.parse_args().controller)))
