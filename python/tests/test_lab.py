from __future__ import annotations

import math
import subprocess
import sys
from collections.abc import Sequence

import lab as example
import pytest
from controller import Controller
from lab import CONTROLLER, STAIRS, TILES, Lab
from robot import Pose

FAR_CORNER = TILES.index((9, 9))


class Northwards(Controller):
    def move(self, view: Sequence[float]) -> str:
        return "north"


@pytest.fixture
def lab() -> Lab:
    return Lab(Northwards(CONTROLLER), STAIRS, realtime=False)


def drift(lab: Lab) -> float:
    return math.dist(lab.robot.position, lab.robot.odometry[:2])


def test_odometry_drifts_with_the_distance_driven(lab: Lab) -> None:
    early = late = 0.0
    for seed in range(10):
        lab.reset(seed, robot_x=2, robot_y=0)
        lab.step(FAR_CORNER)
        early += drift(lab) / 10
        for _ in range(7):
            lab.step(FAR_CORNER)
        assert lab.believed_tile() == (2, 8)
        late += drift(lab) / 10
    assert 2 * early < late < 0.3


def test_wheels_spin_against_a_wall(lab: Lab) -> None:
    lab.reset(1, robot_x=2, robot_y=9)
    list(lab.robot.run_to(1.25, 5.75))
    assert lab.robot.position[1] < 4.85
    assert lab.robot.odometry.y > 5.5


def test_the_bumper_turns_the_robot_back(lab: Lab) -> None:
    lab.reset(1, robot_x=2, robot_y=9)
    lab.step(FAR_CORNER)
    assert lab.true_tile() == lab.believed_tile() == (2, 9)
    assert drift(lab) < 0.1


def test_the_oracle_sees_a_fall_that_the_robot_does_not(lab: Lab) -> None:
    lab.reset(1, robot_x=6, robot_y=2)
    lab.robot.odometry = Pose(2.75, 1.25, math.pi / 2)
    state = lab.step(FAR_CORNER)
    assert lab.believed_tile()[0] == 5
    assert (state.failure, state.signature) == ("fall", "stairs 6,3 to 7,7, from 6,2")
    assert state.terminated
    assert state.measurements[2] == 0


def test_stop_halts_a_move_under_way(lab: Lab, monkeypatch: pytest.MonkeyPatch) -> None:
    lab.reset(1, robot_x=2, robot_y=2)
    tick = lab.robot._tick

    def stop_on_the_way(speed: float, turn: float) -> None:
        tick(speed, turn)
        if lab.robot.data.time > 0.3:
            lab.stop()

    monkeypatch.setattr(lab.robot, "_tick", stop_on_the_way)
    state = lab.step(FAR_CORNER)
    assert state.truncated
    assert lab.true_tile() == (2, 2)
    assert abs(lab.robot.data.qvel[:2]).max() < 0.02


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ({"stairs_west": 2}, "stairs_west is 6, not 2"),
        ({"robot_x": 6, "robot_y": 4}, "cannot start at 6,4"),
        ({"robot_x": 0.5, "robot_y": 4}, "cannot start at 0.5,4"),
    ],
)
def test_the_room_cannot_be_rebuilt(lab: Lab, start: dict[str, float], cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        lab.reset(1, **start)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--stairs", "5", "5", "4", "9"], "WEST <= EAST"),
        (["--controller", __file__], "is not a policy"),
        (["--broker", "127.0.0.1"], "must look like mqtt://"),
    ],
)
def test_bad_flags_name_their_cause(flags: list[str], cause: str) -> None:
    command = [sys.executable, example.__file__, *flags]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 2
    assert cause in done.stderr
