"""Print what onnxruntime and float64 make of standard normal inputs to a folder's ReLU networks."""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

OPERATORS = {"MatMul": np.matmul, "Add": np.add, "Relu": lambda x: np.maximum(x, 0)}

random = np.random.default_rng(1)
models = []
for path in sorted(Path(sys.argv[1]).glob("*.onnx")):
    graph, session = onnx.load(path).graph, onnxruntime.InferenceSession(path)
    [port] = session.get_inputs()
    values = {each.name: numpy_helper.to_array(each).astype("d") for each in graph.initializer}
    inputs = random.normal(size=(2000, *port.shape)).astype("f")
    runtime, exact, largest = [], [], 0.0
    for row in inputs:
        values[port.name] = row.astype("d")
        for node in graph.node:
            result = OPERATORS[node.op_type](*(values[name] for name in node.input))
            values[node.output[0]], largest = result, max(largest, abs(result).max())
        exact.append(values[graph.output[0].name].tolist())
        runtime.append(session.run(None, {port.name: row})[0].tolist())
    found = {"inputs": inputs.tolist(), "runtime": runtime, "exact": exact, "largest": largest}
    models.append({"path": str(path), **found})
print(json.dumps(models))
