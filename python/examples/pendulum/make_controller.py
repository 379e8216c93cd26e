"""Teach a small PyTorch network to imitate a PD controller, and export it as balance.onnx."""

from __future__ import annotations

from pathlib import Path

import torch

torch.manual_seed(1)
network = torch.nn.Sequential(
    torch.nn.Linear(2, 16), torch.nn.ReLU(), torch.nn.Linear(16, 1), torch.nn.Tanh()
)
optimiser = torch.optim.Adam(network.parameters(), 0.03)
for _ in range(1000):
    states = torch.randn(256, 2) * torch.tensor([0.3, 1.0])
    wanted = (states @ torch.tensor([[-8.0], [-0.7]])).clamp(-1, 1)
    optimiser.zero_grad()
    torch.nn.functional.mse_loss(network(states), wanted).backward()
    optimiser.step()
file = Path(__file__).with_name("balance.onnx")
torch.onnx.export(network, (torch.zeros(1, 2),), file, output_names=["action"], dynamo=False)
