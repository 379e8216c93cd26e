"""The vacuum-thesis preset as one lean PyTorch loop, which records nothing."""

from __future__ import annotations

import json
import random
import time

import numpy as np
import torch
from safetensors import safe_open

from harness import ROOT

SIDE, HORIZON, OFFSETS, BATCH, WARMUP = 10, 10, (1, 3, 5), 64, 64
MOVES = ((0, 1), (0, -1), (1, 0), (-1, 0))


class Controller:
    def __init__(self) -> None:
        with safe_open(ROOT / "checkpoints" / "vacuum-early.safetensors", "numpy") as file:
            normal = json.loads(file.metadata()["normalization"])
            self.layers = [
                (file.get_tensor(f"layers.{i}.weight"), file.get_tensor(f"layers.{i}.bias"))
                for i in range(3)
            ]
        self.shift = np.array(normal["shift"], np.float32) * (SIDE - 1)
        self.scale = np.array(normal["scale"], np.float32) / (SIDE - 1)

    def move(self, scene: list[int]) -> tuple[int, int]:
        x = (np.array(scene, np.float32) - self.shift) * self.scale
        for weight, bias in self.layers[:-1]:
            x = np.maximum(x @ weight + bias, 0)
        return MOVES[int((x @ self.layers[-1][0] + self.layers[-1][1]).argmax())]


def span() -> tuple[int, int]:
    length = random.randint(1, 4)
    first = random.randint(1, SIDE - 1 - length)
    return first, first + length - 1


def run(steps: int, seed: int) -> dict[str, float]:
    random.seed(seed)
    torch.manual_seed(seed)
    controller, generator = Controller(), np.random.default_rng(seed)
    widths = (11, 256, 128, 64, 2 * len(OFFSETS))
    layers = [torch.nn.Linear(a, b) for a, b in zip(widths, widths[1:])]
    parameters = [(layer.weight, layer.bias) for layer in layers]
    optimizer = torch.optim.Adam([p for pair in parameters for p in pair], lr=1e-3, fused=True)

    def network(x: torch.Tensor) -> torch.Tensor:
        for weight, bias in parameters[:-1]:
            x = torch.nn.functional.linear(x, weight, bias).relu_()
        return torch.nn.functional.linear(x, *parameters[-1])

    # One row for each tile that the mark could go on.
    rows = np.zeros((SIDE * SIDE, widths[0]), np.float32)
    rows[:, -2:] = np.array([(i % SIDE, i // SIDE) for i in range(SIDE * SIDE)]) / 4.5 - 1
    inputs = np.zeros((steps, widths[0]), np.float32)
    futures = np.zeros((steps, widths[-1]), np.float32)
    taken = stored = updates = falls = 0

    began = time.perf_counter()
    while taken < steps:
        (west, east), (south, north) = span(), span()
        free = np.ones((SIDE, SIDE), bool)
        free[south : north + 1, west : east + 1] = False
        y, x = divmod(int(random.choice(np.flatnonzero(free).tolist())), SIDE)
        path = [(x, y)]
        while taken < steps and len(path) <= HORIZON:
            gap = max(west - x, x - east, 0) + max(south - y, y - north, 0)
            rows[:, :-2] = [v / 4.5 - 1 for v in (x, y, west, south, east, north, x, y, gap)]
            free[y, x] = False
            legal = np.flatnonzero(free)
            free[y, x] = True
            if random.random() < max(0.05, 1 - 0.95 * taken / 5000):
                mark = int(legal[random.randrange(len(legal))])
            else:
                with torch.inference_mode():
                    ahead = network(torch.from_numpy(rows[legal])).numpy()
                inside = (abs(ahead[:, 0::2] + x - (west + east) / 2) <= (east - west + 1) / 2) & (
                    abs(ahead[:, 1::2] + y - (south + north) / 2) <= (north - south + 1) / 2
                )
                mark = int(legal[(inside.sum(1) + generator.random(len(legal)) / 2).argmax()])
            inputs[taken] = rows[mark]
            dx, dy = controller.move([x, y, west, south, east, north, mark % SIDE, mark // SIDE])
            x, y = min(max(x + dx, 0), SIDE - 1), min(max(y + dy, 0), SIDE - 1)
            path.append((x, y))
            taken += 1

            if taken > WARMUP:
                batch = generator.integers(stored, size=BATCH)
                predicted = network(torch.from_numpy(inputs[batch]))
                loss = torch.nn.functional.mse_loss(predicted, torch.from_numpy(futures[batch]))
                optimizer.zero_grad()
                torch.autograd.backward(loss)
                optimizer.step()
                updates += 1
            falls += not free[y, x]
            if not free[y, x] or y * SIDE + x == mark:
                break
        for i, (from_x, from_y) in enumerate(path[:-1]):
            later = [path[min(i + offset, len(path) - 1)] for offset in OFFSETS]
            futures[stored] = [v for to_x, to_y in later for v in (to_x - from_x, to_y - from_y)]
            stored += 1
    return {"wall": time.perf_counter() - began, "updates": updates, "failures": falls}
