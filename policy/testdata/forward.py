"""Compute a policy's values from its file alone, with the real safetensors library."""

import json
import sys

import numpy as np
from safetensors import safe_open

with safe_open(sys.argv[1], "numpy") as file:
    normal = json.loads(file.metadata()["normalization"])
    x = (np.array(json.loads(sys.argv[2])) - normal["shift"]) * normal["scale"]
    x = x.clip(-normal["limit"], normal["limit"])
    for layer in range(len(file.keys()) // 2):
        x = x.clip(min=0) if layer else x
        x = x @ file.get_tensor(f"layers.{layer}.weight") + file.get_tensor(f"layers.{layer}.bias")
print(json.dumps(x.tolist()))
