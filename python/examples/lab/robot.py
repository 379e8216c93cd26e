"""A two-wheel robot in MuJoCo that knows its place only by counting the turns of its wheels."""

from __future__ import annotations

import math
import os
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# Nothing is drawn, and a machine without a screen may lack OpenGL.
os.environ.setdefault("MUJOCO_GL", "disable")

import mujoco

# What the robot believes about itself, in metres. room.xml has the truth.
WHEEL_RADIUS = 0.035
TRACK = 0.23

TICK = 0.04  # seconds between two commands to the motors
TOP_SPEED = 0.3  # m/s
TOP_TURN = 2.0  # rad/s
PATIENCE = 100  # ticks for one turn or one run

# What varies between episodes: the floor's grip, and how well a hand sets the robot down.
GRIP = (0.3, 0.9)
PLACING_METRES = 0.02
PLACING_RADIANS = math.radians(1.5)


class Pose(NamedTuple):
    x: float
    y: float
    heading: float


class Robot:
    """Its motions are generators that yield after each tick, so that the caller can watch."""

    def __init__(self) -> None:
        self.model = mujoco.MjModel.from_xml_path(str(Path(__file__).with_name("room.xml")))
        self.data = mujoco.MjData(self.model)
        self.substeps = round(TICK / self.model.opt.timestep)
        self.odometry = Pose(0, 0, 0)

    def place(self, pose: Pose, chance: random.Random) -> None:
        """Set the robot down near a pose, and tell it that it is exactly there."""
        mujoco.mj_resetData(self.model, self.data)
        grip = chance.uniform(*GRIP)
        for wheel in ("left", "right"):
            self.model.geom(wheel).friction[0] = grip
        heading = chance.gauss(pose.heading, PLACING_RADIANS)
        self.data.qpos[:2] = [chance.gauss(at, PLACING_METRES) for at in pose[:2]]
        self.data.qpos[3:7] = [math.cos(heading / 2), 0, 0, math.sin(heading / 2)]
        self.odometry = pose

    @property
    def position(self) -> tuple[float, float]:
        """Where the robot really is."""
        x, y = self.data.qpos[:2].tolist()
        return x, y

    @property
    def bumped(self) -> bool:
        return bool(self.data.sensordata[0] > 0)

    def turn_to(self, x: float, y: float) -> Iterator[None]:
        for _ in range(PATIENCE):
            ahead, left = self._offset(x, y)
            error = math.atan2(left, ahead)
            if abs(error) < 0.05:
                return
            self._tick(0, _clip(8 * error, TOP_TURN))
            yield

    def run_to(self, x: float, y: float) -> Iterator[None]:
        """Drive to a point, backwards if it lies behind."""
        for _ in range(PATIENCE):
            ahead, left = self._offset(x, y)
            if abs(ahead) < 0.01:
                return
            # Close to the point its bearing swings wildly, so the robot holds its course.
            steering = 4 * math.atan(left / ahead) if abs(ahead) > 0.05 else 0
            self._tick(_clip(6 * ahead, TOP_SPEED), _clip(steering, TOP_TURN))
            yield

    def brake(self) -> None:
        for _ in range(3):
            self._tick(0, 0)

    def _offset(self, x: float, y: float) -> tuple[float, float]:
        """How far the robot believes a point to be ahead of it, and to its left."""
        east, north = x - self.odometry.x, y - self.odometry.y
        cos, sin = math.cos(self.odometry.heading), math.sin(self.odometry.heading)
        return east * cos + north * sin, north * cos - east * sin

    def _tick(self, speed: float, turn: float) -> None:
        spread = turn * TRACK / 2
        self.data.ctrl = (speed - spread) / WHEEL_RADIUS, (speed + spread) / WHEEL_RADIUS
        before = self.data.qpos[7:].copy()
        mujoco.mj_step(self.model, self.data, self.substeps)
        left, right = ((self.data.qpos[7:] - before) * WHEEL_RADIUS).tolist()
        x, y, heading = self.odometry
        run, turned = (left + right) / 2, (right - left) / TRACK
        course = heading + turned / 2
        self.odometry = Pose(
            x + run * math.cos(course), y + run * math.sin(course), heading + turned
        )


def _clip(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
