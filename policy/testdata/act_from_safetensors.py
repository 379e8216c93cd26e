"""Open exports with the real safetensors library, and act from the first as docs/export.md says."""

import json
import sys

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

for path in sys.argv[2:]:
    load_file(path)
with safe_open(sys.argv[2], "numpy") as file:
    about = {
        key: json.loads(file.metadata()[key])
        for key in ("normalization", "action_features", "goal_weights")
    }
tensors = load_file(sys.argv[2])
normal, features = about["normalization"], np.array(about["action_features"])
actions = []
for state in json.loads(sys.argv[1]):
    x = (np.array(state["Observation"] + state["Measurements"]) - normal["shift"]) * normal["scale"]
    x = np.hstack(
        [np.tile(x.clip(-normal["limit"], normal["limit"]), (len(features), 1)), features]
    )
    for layer in range(sum(name.endswith(".bias") for name in tensors)):
        x = x.clip(min=0) if layer else x
        x = x @ tensors[f"layers.{layer}.weight"] + tensors[f"layers.{layer}.bias"]
    actions.append(int(np.where(state["Mask"], x @ about["goal_weights"], -np.inf).argmax()))
print(actions)
