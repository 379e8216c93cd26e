import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from gauntlet.envs import BudgetSpent, GameEnv, GameVectorEnv, ServeError

ROOT = Path(__file__).resolve().parents[2]
PRESETS = sorted(
    path.stem for path in (ROOT / "configs").glob("*.yaml") if "-setup-" not in path.stem
)
ID = "gauntlet.envs:Gauntlet-v0"


@pytest.fixture(scope="module", autouse=True)
def binary(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    with pytest.MonkeyPatch.context() as patch:
        if "GAUNTLET_BINARY" not in os.environ:
            path = tmp_path_factory.mktemp("bin") / "gauntlet"
            subprocess.run(["go", "build", "-o", path, "./cmd/gauntlet"], cwd=ROOT, check=True)
            patch.setenv("GAUNTLET_BINARY", str(path))
        yield os.environ["GAUNTLET_BINARY"]


def outside(tmp_path: Path, source: str) -> Path:
    (tmp_path / "system.py").write_text(
        f"import sys\nsys.path.insert(0, {str(ROOT / 'python')!r})\n{source}"
    )
    config = tmp_path / "config.yaml"
    config.write_text(
        json.dumps({"system": {"kind": "process", "command": [sys.executable, "system.py"]}})
    )
    return config


@pytest.mark.filterwarnings("ignore:.*(symmetric and normalized|maximum and minimum values)")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("config", PRESETS)
def test_checker_passes(config: str) -> None:
    with gymnasium.make(ID, config=config) as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_vector_equals_single_environments(mode: str) -> None:
    ours = gymnasium.make_vec(ID, 3, config="vacuum", autoreset_mode=mode)
    theirs = gymnasium.vector.SyncVectorEnv([lambda: GameEnv("vacuum")] * 3, autoreset_mode=mode)
    np.testing.assert_array_equal(ours.reset(seed=5)[0], theirs.reset(seed=5)[0])
    ours.action_space.seed(1)
    # Later episodes have seeds of their own, so a lane is compared up to its first end.
    fresh, steps = np.ones(3, bool), 0
    while fresh.any():
        actions = ours.action_space.sample()
        got, want = ours.step(actions), theirs.step(actions)
        assert got[0] in ours.observation_space
        for part in (1, 2, 3):
            np.testing.assert_array_equal(got[part][fresh], want[part][fresh])
        ended = got[2] | got[3]
        for lane in np.flatnonzero(fresh):
            if ended[lane] and mode == "SameStep":
                np.testing.assert_array_equal(got[4]["final_obs"][lane], want[4]["final_obs"][lane])
            else:
                np.testing.assert_array_equal(got[0][lane], want[0][lane])
        fresh &= ~ended
        steps += 3 if mode == "SameStep" else 3 - ended.sum()
    steps += 0 if mode == "SameStep" else ended.sum()
    assert ours.counts()["steps"] == steps
    assert ours.counts()["abandoned_episodes"] == 0
    ours.close()
    theirs.close()


def test_a_race_is_counted_and_its_cases_replay(tmp_path: Path, binary: str) -> None:
    env = GameVectorEnv("cell", 7, steps=3000, out=tmp_path / "run")
    env.reset()
    env.action_space.seed(1)
    new = 0
    with contextlib.suppress(BudgetSpent):
        for _ in range(3000):
            infos = env.step(env.action_space.sample())[4]
            new += sum(f["new"] for found in infos.get("failures", ()) for f in found or ())
    env.close()
    assert env.summary == json.loads((tmp_path / "run" / "summary.json").read_text())
    assert env.summary["steps"] == 3000
    assert 0 < new <= env.summary["distinct_failures"] <= new + 7
    replay = subprocess.run([binary, "replay", env.summary["riskiest_case"]], capture_output=True)
    assert replay.returncode == 1


def test_masks_starts_and_snapshots() -> None:
    with GameEnv("vacuum") as env, GameEnv("vacuum", strict=True) as strict:
        _, info = env.reset(seed=3)
        masked = int(info["action_mask"].argmin())
        moment = env.snapshot()
        first = env.step(masked)
        assert info["action_mask"][first[4]["action"]] == 1
        strict.restore(moment)
        with pytest.raises(ServeError, match="mask does not allow"):
            strict.step(masked)
        np.testing.assert_array_equal(strict.step(first[4]["action"])[0], first[0])
        with pytest.raises(ServeError, match="no start field"):
            env.reset(options={"nowhere": 1})


def test_bad_configs_are_named() -> None:
    with pytest.raises(ServeError, match="neither a file nor a preset"):
        GameEnv("vacum")
    with pytest.raises(ServeError, match="only 'gauntlet execute"):
        GameEnv(ROOT / "configs" / "robots" / "ros2.yaml")


def test_an_outside_system_that_strays_and_breaks(tmp_path: Path) -> None:
    source = """
import gauntlet
class Brittle:
    spec = gauntlet.Spec({"x": (0, 1)}, gauntlet.Box({"push": (0, 0.1)}), ["fell"])
    def reset(self, seed):
        return gauntlet.State([5])
    def step(self, action):
        return gauntlet.State([0.01 / action[0]])
gauntlet.serve(Brittle)
"""
    with GameEnv(outside(tmp_path, source)) as env:
        observation, info = env.reset()
        assert (observation[0], info["observation"][0]) == (1, 5)
        assert env.step([7.0])[4]["action"] == [0.1]
        _, reward, terminated, truncated, info = env.step([0.0])
        assert (reward, terminated, truncated) == (0, False, True)
        assert "ZeroDivisionError" in info["lost"]
        env.reset()
        assert env.counts()["lost_episodes"] == 1
