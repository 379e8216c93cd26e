"""Time training steps in eager PyTorch by the method of timing.go, and print them as JSON."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch


@dataclass
class Request:
    """What to time, and how."""

    device: str
    threads: int
    learning_rate: float
    samples: int
    least: float
    sizes: list[dict[str, Any]]


def new_step(request: Request, size: dict[str, Any], fused: bool) -> Callable[[], float]:
    widths = [size["inputs"], *size["hidden"], size["outputs"]]
    modules: list[torch.nn.Module] = []
    for inputs, outputs in zip(widths, widths[1:]):
        modules += [torch.nn.Linear(inputs, outputs), torch.nn.ReLU(inplace=True)]
    network = torch.nn.Sequential(*modules[:-1]).to(request.device)
    # False would also turn off the batched Adam that is the default on a GPU.
    adam = torch.optim.Adam(network.parameters(), lr=request.learning_rate, fused=fused or None)
    batch = torch.randn(size["batch"], widths[0], device=request.device)
    target = torch.randn(size["batch"], widths[-1], device=request.device)

    def step() -> float:
        loss = torch.nn.functional.mse_loss(network(batch), target)
        adam.zero_grad()
        torch.autograd.backward(loss)
        adam.step()
        return loss.item()

    return step


def microseconds(request: Request, step: Callable[[], float]) -> float:
    samples = []
    for _ in range(1 + request.samples):
        began, steps, seconds = time.perf_counter(), 0, 0.0
        while seconds < request.least:
            step()
            steps, seconds = steps + 1, time.perf_counter() - began
        samples.append(1e6 * seconds / steps)
    return statistics.median(samples[1:])


def main(request: Request) -> None:
    torch.manual_seed(1)
    # Our kernels flush tiny values too, which are slow on many processors.
    torch.set_flush_denormal(True)
    torch.set_num_threads(request.threads)
    times = [
        [microseconds(request, new_step(request, size, fused)) for fused in (False, True)]
        for size in request.sizes
    ]
    device = "cpu" if request.device == "cpu" else torch.cuda.get_device_name(request.device)
    json.dump({"version": torch.__version__, "device": device, "times": times}, sys.stdout)


if __name__ == "__main__":
    main(Request(**json.loads(sys.argv[1])))
