"""Check and run each folder's model.onnx, as named on standard input, with the real onnxruntime."""

import sys
from pathlib import Path

import numpy
import onnx
import onnxruntime
from onnx import numpy_helper

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
for line in sys.stdin:
    folder = Path(line.rstrip("\n"))
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    feed = {
        port.name: numpy_helper.to_array(onnx.load_tensor(folder / f"{port.name}.pb"))
        for port in session.get_inputs()
    }
    actions = []
    # The first batch has one row.
    cuts = [0, *range(1, len(feed["observation"]), 250), len(feed["observation"])]
    for first, end in zip(cuts, cuts[1:], strict=False):
        batch = {name: rows[first:end] for name, rows in feed.items()}
        outputs = [output.reshape(end - first, -1) for output in session.run(None, batch)]
        actions += numpy.hstack(outputs).ravel().tolist()
    print(actions, flush=True)
