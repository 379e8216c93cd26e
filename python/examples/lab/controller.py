"""Runs the vacuum robot's learned controller from its policy file, with NumPy alone."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np


class Controller:
    def __init__(self, path: Path) -> None:
        # A safetensors file is the length of a JSON header, the header, and the numbers.
        file = path.read_bytes()
        end = 8 + int.from_bytes(file[:8], "little")
        try:
            header = json.loads(file[8:end])
            about = header.pop("__metadata__")
            policy, spec = json.loads(about["policy"]), json.loads(about["spec"])
            found = (spec["name"], policy["kind"], policy["layout"]["head"])
        except (ValueError, KeyError):
            found = None
        if found != ("vacuum-driving", "values", "per_action"):
            raise ValueError(f"{path} is not a policy that the vacuum-driving preset learned")

        def tensor(name: str) -> np.ndarray:
            first, last = header[name]["data_offsets"]
            numbers = np.frombuffer(file[end + first : end + last], "<f4")
            return numbers.reshape(header[name]["shape"])

        self.version: str = about["weights_sha256"][:12]
        self.moves: list[str] = spec["actions"]["names"]
        self.normalization = json.loads(about["normalization"])
        self.layers = [
            (tensor(f"layers.{i}.weight"), tensor(f"layers.{i}.bias"))
            for i in range(len(header) // 2)
        ]

    def move(self, view: Sequence[float]) -> str:
        """Choose a move, given robot, stairwell and mark as shares of the room's size."""
        shift, scale, limit = (self.normalization[key] for key in ("shift", "scale", "limit"))
        values = ((np.array(view) - shift) * scale).clip(-limit, limit)
        for depth, (weight, bias) in enumerate(self.layers):
            values = (values.clip(min=0) if depth else values) @ weight + bias
        return self.moves[int(values.argmax())]
