"""Train the networks that a JSON file describes with PyTorch, and print what happened."""

import itertools
import json
import sys
from dataclasses import dataclass
from pathlib import Path

import torch


@dataclass
class Problem:
    """A network and one batch to fit. Arrays are flat, in the Go package's layout."""

    widths: list[int]
    dueling: bool
    huber: bool
    learning_rate: float
    max_gradient_norm: float
    steps: int
    parameters: list[float]
    input: list[float]
    target: list[float]
    weight: list[float]


def flatten(tensors: list[torch.Tensor]) -> list[float]:
    # PyTorch keeps weights as outputs x inputs.
    return [float(value) for tensor in tensors for value in tensor.detach().t().flatten()]


def build(problem: Problem) -> torch.nn.Sequential:
    modules: list[torch.nn.Module] = []
    rest = torch.tensor(problem.parameters)
    for inputs, outputs in itertools.pairwise(problem.widths):
        layer = torch.nn.Linear(inputs, outputs)
        end = inputs * outputs
        layer.weight.data.copy_(rest[:end].view(inputs, outputs).t())
        layer.bias.data.copy_(rest[end : end + outputs])
        rest = rest[end + outputs :]
        modules += [layer, torch.nn.ReLU()]
    return torch.nn.Sequential(*modules[:-1])


def train(problem: Problem) -> dict[str, list[float]]:
    network = build(problem)
    parameters = list(network.parameters())
    optimizer = torch.optim.Adam(parameters, lr=problem.learning_rate)
    penalty = torch.nn.functional.huber_loss if problem.huber else torch.nn.functional.mse_loss
    batch = torch.tensor(problem.input).view(-1, problem.widths[0])
    target = torch.tensor(problem.target).view(len(batch), -1)
    weight = torch.tensor(problem.weight).view_as(target)

    losses: list[float] = []
    first_gradient: list[float] = []
    for step in range(problem.steps):
        output = network(batch)
        if problem.dueling:
            advantage, value = output[:, :-1], output[:, -1:]
            output = value + advantage - advantage.mean(dim=1, keepdim=True)
        loss = (weight * penalty(output, target, reduction="none")).mean()
        losses.append(loss.item())
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        if step == 0:
            first_gradient = flatten([p.grad for p in parameters if p.grad is not None])
        if problem.max_gradient_norm > 0:
            torch.nn.utils.clip_grad_norm_(parameters, problem.max_gradient_norm)
        optimizer.step()
    return {
        "losses": losses,
        "gradient": first_gradient,
        "parameters": flatten(list(parameters)),
        "mean": flatten([optimizer.state[p]["exp_avg"] for p in parameters]),
    }


if __name__ == "__main__":
    problems = json.loads(Path(sys.argv[1]).read_text())
    json.dump([train(Problem(**problem)) for problem in problems], sys.stdout)
