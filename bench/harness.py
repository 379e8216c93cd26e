"""Building and running Gauntlet, for the benchmarks."""

from __future__ import annotations

import atexit
import functools
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


@functools.cache
def binary() -> Path:
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    path = Path(folder.name) / "gauntlet"
    subprocess.run(["go", "build", "-o", path, "./cmd/gauntlet"], cwd=ROOT, check=True)
    return path


def gauntlet(
    *arguments: object, cores: int | None = None, exits: tuple[int, ...] = (0,)
) -> dict[str, Any]:
    """Return a command's JSON, with the whole process's wall time as "wall"."""
    environment = os.environ | ({"GOMAXPROCS": str(cores)} if cores else {})
    command = [str(binary()), *map(str, arguments), "--json"]
    began = time.perf_counter()
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False)
    if done.returncode not in exits:
        raise subprocess.CalledProcessError(done.returncode, command)
    return {**json.loads(done.stdout), "wall": time.perf_counter() - began}


def train(config: object, *arguments: object, cores: int | None = None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        return gauntlet("train", config, "--out", folder, *arguments, cores=cores)
