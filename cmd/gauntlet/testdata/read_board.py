"""Read the runs under a folder with TensorBoard, and hold their curves to metrics/.

Further arguments are a command that changes the runs, which the same reader must follow.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.dataset as ds
from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer

root, command = Path(sys.argv[1]), sys.argv[2:]


def check(board: EventMultiplexer) -> int:
    board.AddRunsFromDirectory(str(root)).Reload()
    points = 0
    for run, contents in board.Runs().items():
        metrics = ds.dataset((root / run).parent / "metrics", format="arrow").to_table().to_pydict()
        steps = metrics.pop("step")
        tags = {tag.split("/")[1]: tag for tag in contents["tensors"]}
        for name, values in metrics.items():
            want = [(s, np.float32(v)) for s, v in zip(steps, values, strict=True) if v is not None]
            events = board.Tensors(run, tags[name]) if name in tags else []
            got = [(event.step, event.tensor_proto.float_val[0]) for event in events]
            assert got == want, (run, name, got, want)
            points += len(got)
    return points


def new_board() -> EventMultiplexer:
    return EventMultiplexer(tensor_size_guidance={"scalars": 0})


watching = new_board()
check(watching)
if command:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
assert check(watching) == check(new_board())
print(len(watching.Runs()), check(watching))
