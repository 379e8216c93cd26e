"""Export networks with each framework into a folder, and print what onnxruntime makes of them."""

# ruff: noqa: ANN001, ANN002, ANN003, ANN201, ANN202, ANN204

import contextlib
import gc
import json
import os
import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import helper, numpy_helper
from torch import nn

# The exporters make millions of objects that live to the end, and walking them is wasted.
gc.disable()
folder = Path(sys.argv[1])
random = np.random.default_rng(1)
warnings.simplefilter("ignore")
torch.manual_seed(1)
torch.set_num_threads(1)


def export(name, module, *inputs, dynamo=False, **options):
    torch.onnx.export(module.eval(), inputs, folder / f"{name}.onnx", dynamo=dynamo, **options)


class Branching(nn.Module):
    """Two inputs, a residual block, a duelling head, and a last output that cannot be run."""

    def __init__(self):
        super().__init__()
        self.first, self.block, self.head = nn.Linear(7, 20), nn.Linear(20, 20), nn.Linear(20, 4)
        self.register_buffer("deviation", torch.rand(6) + 0.5)

    def forward(self, x, goal):
        x = ((x - 0.5) / self.deviation).clamp(-1, 2)
        hidden = self.first(torch.cat([x[:, ::2], x[:, -2:].flip(1), goal.sin()], 1))
        hidden = hidden + self.block(hidden.relu())
        value, advantage = self.head(hidden).split([1, 3], 1)
        q = value + advantage - advantage.mean(1, keepdim=True)
        bounded = torch.where(q > 0, q**2, -q.abs().sqrt().exp())
        return q, q.argmin(1), q.log_softmax(1), bounded, nn.functional.normalize(q), q.cumsum(1)


def pytorch():
    activations = [nn.ReLU, nn.Tanh, nn.Sigmoid, nn.LeakyReLU, nn.ELU, nn.SELU, nn.CELU, nn.GELU]
    activations += [nn.SiLU, nn.Mish, nn.Softplus, nn.Softsign, nn.Hardtanh, nn.Hardswish]
    activations += [nn.Hardsigmoid, nn.ReLU6, nn.PReLU, lambda: nn.GELU("tanh")]

    class Each(nn.Module):
        def __init__(self):
            super().__init__()
            self.first, self.each = nn.Linear(6, 9), nn.ModuleList(a() for a in activations)

        def forward(self, x):
            return torch.cat([a(self.first(x) * 4) for a in self.each], 1)

    layers = [nn.Flatten(), nn.Linear(6, 300), nn.BatchNorm1d(300), nn.ReLU(), nn.Dropout()]
    layers += [nn.Linear(300, 33, bias=False), nn.LayerNorm(33), nn.Linear(33, 3), nn.Softmax(1)]
    normed = nn.Sequential(*layers)
    normed(torch.randn(8, 2, 3) * 3 + 1)
    for name, dynamo in {"script": False, "dynamo": True}.items():
        export(f"{name}-activations", Each(), torch.zeros(1, 6), dynamo=dynamo)
        export(f"{name}-normed", normed, torch.zeros(1, 2, 3), dynamo=dynamo)
        names = {"output_names": ["q", "worst", "log", "bounded", "unit", "unsupported"]}
        two = torch.zeros(1, 6), torch.zeros(1, 2)
        export(f"{name}-branching", Branching(), *two, dynamo=dynamo, **names)
    batched = {"input_names": ["x"], "dynamic_axes": {"x": {0: "n"}}}
    export("opset9", normed, torch.zeros(2, 2, 3), opset_version=9, **batched)
    export("vector", nn.Sequential(nn.Linear(3, 5), nn.ReLU(), nn.Linear(5, 2)), torch.zeros(3))
    export("double", nn.Linear(3, 2).double(), torch.zeros(1, 3).double())
    assert (folder / "dynamo-normed.onnx.data").stat().st_size > 0


def baselines():
    import gymnasium
    from gymnasium import spaces
    from stable_baselines3 import DQN, PPO, SAC, TD3

    class Deterministic(nn.Module):
        def __init__(self, policy):
            super().__init__()
            self.policy = policy

        def forward(self, observation):
            return self.policy(observation, deterministic=True)

    def policy(algorithm, actions, observations=None):
        plant = gymnasium.Env()
        plant.observation_space, plant.action_space = (
            observations or spaces.Box(-9, 9, (4,)),
            actions,
        )
        small = {} if algorithm is PPO else {"buffer_size": 1}
        return algorithm("MlpPolicy", plant, seed=1, **small).policy

    box, choice, x = spaces.Box(-2, 2, (2,)), spaces.Discrete(3), torch.zeros(1, 4)
    for name, module in {
        "ppo-discrete": Deterministic(policy(PPO, choice)),
        "ppo-box": Deterministic(policy(PPO, box)),
        "ppo-multi": Deterministic(policy(PPO, spaces.MultiDiscrete([2, 3]))),
        "ppo-binary": Deterministic(policy(PPO, spaces.MultiBinary(3))),
        "dqn": Deterministic(policy(DQN, choice)),
        "dqn-values": policy(DQN, choice).q_net,
        "sac": Deterministic(policy(SAC, box).actor),
        "td3": policy(TD3, box).actor,
    }.items():
        export(name, module, x, opset_version=17)
    # Checks on a distribution's arguments depend on the data, which the newer exporter refuses.
    torch.distributions.Distribution.set_default_validate_args(False)
    export("ppo-dynamo", Deterministic(policy(PPO, choice)), x, dynamo=True)
    export("sac-dynamo", Deterministic(policy(SAC, box).actor), x, dynamo=True)
    lake = Deterministic(policy(DQN, choice, spaces.Discrete(5)))
    export("dqn-one-hot", lake, torch.zeros(1, dtype=torch.int64))


def keras3():
    os.environ.update(KERAS_BACKEND="torch", KERAS_HOME=str(folder))
    import keras
    from keras import layers

    keras.utils.set_random_seed(1)
    stack = [keras.Input((2, 3)), layers.Flatten(), layers.Normalization(mean=0.5, variance=2.0)]
    stack += [layers.Dense(24, "relu"), layers.BatchNormalization(), layers.Dropout(0.1)]
    stack += [layers.Dense(8, "tanh"), layers.Dense(3, "softmax")]
    model = keras.Sequential(stack)
    model(np.ones((1, 2, 3), "float32"))
    model.export(str(folder / "keras.onnx"), format="onnx", verbose=False)


def tf2onnx():
    """conda-forge lacks this converter, so the graph is built in the shape that it writes."""
    weights = {"kernel": (6, 8), "bias": (8,), "gain": (8,), "shift": (8,), "last": (8, 3)}
    constants = [
        helper.make_tensor(name, 1, shape, random.normal(size=shape).ravel())
        for name, shape in weights.items()
    ]
    whole = {"zero": [0], "one": [1], "rest": np.array([-1], "int32")}
    constants += [numpy_helper.from_array(np.array(v), name) for name, v in whole.items()]
    node = helper.make_node
    nodes = [
        node("Shape", ["x"], ["shape"]),
        node("Cast", ["shape"], ["small"], to=6),
        node("Slice", ["small", "zero", "one", "zero"], ["first"]),
        node("Squeeze", ["first", "zero"], ["n"]),
        node("Unsqueeze", ["n", "zero"], ["ns"]),
        node("Concat", ["ns", "rest"], ["packed"], axis=0),
        node("Cast", ["packed"], ["target"], to=7),
        node("Reshape", ["x", "target"], ["flat"]),
        node("MatMul", ["flat", "kernel"], ["product"]),
        node("Add", ["product", "bias"], ["biased"]),
        node("Relu", ["biased"], ["hidden"]),
        node("Mul", ["hidden", "gain"], ["scaled"]),
        node("Add", ["scaled", "shift"], ["normed"]),
        node("MatMul", ["normed", "last"], ["logits"]),
        node("Softmax", ["logits"], ["y"]),
    ]
    port = helper.make_tensor_value_info
    graph = helper.make_graph(
        nodes, "tf2onnx", [port("x", 1, ["unk__1", 2, 3])], [port("y", 1, ["unk__2", 3])], constants
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 15)], ir_version=8)
    onnx.save(model, folder / "tf2onnx.onnx")


def answers(path):
    session = onnxruntime.InferenceSession(path)
    names = [each.name for each in session.get_outputs()]
    inputs, outputs = [], {name: [] for name in names}
    for _ in range(200):
        feed = {}
        for port in session.get_inputs():
            shape = [size if isinstance(size, int) else 1 for size in port.shape]
            if "int" in port.type:
                feed[port.name] = random.integers(5, size=shape)
            elif path.name.startswith("ACASXU"):
                # Its scaled inputs all lie within this range.
                feed[port.name] = random.uniform(-0.7, 0.7, shape).astype("f")
            else:
                feed[port.name] = random.normal(size=shape).astype("fd"["double" in port.type])
        inputs.append(np.concatenate([x.ravel() for x in feed.values()]).tolist())
        for name, result in zip(names, session.run(names, feed)):
            outputs[name].append(result.ravel().tolist())
    return {"path": str(path), "inputs": inputs, "outputs": outputs}


with contextlib.redirect_stdout(sys.stderr):
    for source in sys.argv[2:]:
        globals()[source]()
print(json.dumps([answers(path) for path in sorted(folder.glob("**/*.onnx"))]), flush=True)
# So is taking them apart.
os._exit(0)
