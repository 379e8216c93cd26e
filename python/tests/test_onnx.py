from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pytest
from gymnasium import spaces
from onnx import TensorProto, helper

from gauntlet import OnnxController

OBSERVATION = [0.5, 2.0, -1.0]


def model(folder: Path, output: str, op: str = "Identity", batched: bool = True) -> Path:
    shape: list[Any] = ["n", 3] if batched else [3]
    node = helper.make_node(op, ["x"], [output])
    if op == "ArgMax":
        node.attribute.append(helper.make_attribute("axis", -1))
    kind = TensorProto.INT64 if op == "ArgMax" else TensorProto.FLOAT
    graph = helper.make_graph(
        [node],
        "controller",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(output, kind, None)],
    )
    path = folder / "controller.onnx"
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), path
    )
    return path


@pytest.mark.parametrize("batched", [True, False])
@pytest.mark.parametrize(
    ("output", "op", "space", "action"),
    [
        ("logits", "Identity", None, 1),
        ("q", "Identity", spaces.Discrete(3, start=-1), 0),
        ("choice", "ArgMax", None, 1),
        ("choice", "ArgMax", spaces.Discrete(3), 1),
        ("action", "Identity", None, OBSERVATION),
        ("mean", "Identity", spaces.Box(-1, 1, (3,)), [0.5, 1, -1]),
    ],
)
def test_outputs(
    tmp_path: Path, output: str, op: str, space: Any, action: Any, batched: bool
) -> None:
    got = OnnxController(model(tmp_path, output, op, batched), space)(OBSERVATION)
    assert np.asarray(got).tolist() == action


def test_mistakes(tmp_path: Path) -> None:
    path = model(tmp_path, "logits")
    with pytest.raises(FileNotFoundError, match="no controller file"):
        OnnxController(tmp_path / "absent.onnx")
    with pytest.raises(ValueError, match="no output 'value'"):
        OnnxController(path, output="value")
    with pytest.raises(ValueError, match="observation has 2 values"):
        OnnxController(path)([1, 2])
    with pytest.raises(ValueError, match="holds NaN"):
        OnnxController(path)([1, 2, math.nan])
    with pytest.raises(ValueError, match="does not fit Discrete"):
        OnnxController(path, spaces.Discrete(2))(OBSERVATION)
