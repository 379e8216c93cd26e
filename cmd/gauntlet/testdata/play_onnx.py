"""Answer each state on standard input with an exported planner's action, as docs/export.md says."""

import json
import sys

import numpy as np
import onnxruntime

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(sys.argv[1], options)
shapes = {port.name: port.shape for port in session.get_inputs()}
random = np.random.default_rng(1)
for line in sys.stdin:
    state = json.loads(line)
    if state["Elapsed"] == 0:
        plan = np.zeros((1, shapes["plan"][1]), np.float32)
    inputs = {
        "observation": np.float32([state["Observation"]]),
        "measurements": np.float32([state["Measurements"]]),
        "mask": np.bool_([state["Mask"]]),
        "step": np.int64([state["Elapsed"]]),
        "noise": random.random((1, 1), np.float32),
        "plan": plan,
    }
    action, plan = session.run(["action", "next_plan"], {name: inputs[name] for name in shapes})
    print(action[0], flush=True)
