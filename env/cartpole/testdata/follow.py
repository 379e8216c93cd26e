"""Print Gymnasium's CartPole states from a given start, under the given actions."""

import json
import sys

import gymnasium
import numpy as np

env = gymnasium.make("CartPole-v1")
env.reset(seed=0)
env.unwrapped.state = np.array(json.loads(sys.argv[1]))
steps = [env.step(action) for action in json.loads(sys.argv[2])]
print(json.dumps([{"observation": step[0].tolist(), "terminated": step[2]} for step in steps]))
