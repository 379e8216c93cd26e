"""The vacuum-thesis preset as one lean PyTorch loop, which records nothing."""

from __future__ import annotations

import random
import time

import numpy as np
import torch

from vacuum import HORIZON, MOVES, SIDE, Controller, span

OFFSETS, BATCH, WARMUP = (1, 3, 5), 64, 64


def run(steps: int, seed: int) -> dict[str, float]:
    chance = random.Random(seed)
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
        (west, east), (south, north) = span(chance), span(chance)
        free = np.ones((SIDE, SIDE), bool)
        free[south : north + 1, west : east + 1] = False
        y, x = divmod(int(chance.choice(np.flatnonzero(free).tolist())), SIDE)
        path = [(x, y)]
        while taken < steps and len(path) <= HORIZON:
            gap = max(west - x, x - east, 0) + max(south - y, y - north, 0)
            rows[:, :-2] = [v / 4.5 - 1 for v in (x, y, west, south, east, north, x, y, gap)]
            free[y, x] = False
            legal = np.flatnonzero(free)
            free[y, x] = True
            if chance.random() < max(0.05, 1 - 0.95 * taken / 5000):
                mark = int(legal[chance.randrange(len(legal))])
            else:
                with torch.inference_mode():
                    ahead = network(torch.from_numpy(rows[legal])).numpy()
                inside = (abs(ahead[:, 0::2] + x - (west + east) / 2) <= (east - west + 1) / 2) & (
                    abs(ahead[:, 1::2] + y - (south + north) / 2) <= (north - south + 1) / 2
                )
                mark = int(legal[(inside.sum(1) + generator.random(len(legal)) / 2).argmax()])
            inputs[taken] = rows[mark]
            scene = [x, y, west, south, east, north, mark % SIDE, mark // SIDE]
            dx, dy = MOVES[controller.move(scene)]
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
