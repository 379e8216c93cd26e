"""A robot for the tests of the MQTT link, which prints each call that it gets."""

import json
import sys
import threading

import gauntlet

HEALTHY_STEPS = 2


class Rover:
    """After two steps comes a mishap: none, a null, a nan, or a hold until it is stopped."""

    spec = gauntlet.Spec({"x": (0, 100)}, gauntlet.Box({"push": (-1, 1)}), ["fell"], horizon=5)

    def __init__(self, mishap: str) -> None:
        self.mishap, self.steps = mishap, 0
        self.stopped = threading.Event()

    def observe(self) -> gauntlet.State:
        return gauntlet.State([self.steps])

    def reset(self, seed: int) -> gauntlet.State:
        print("called reset", flush=True)
        return self.observe()

    def step(self, action: list[float]) -> gauntlet.State:
        self.stopped.clear()
        print("called step", flush=True)
        self.steps += 1
        if self.mishap == "none" or self.steps <= HEALTHY_STEPS:
            return self.observe()
        if self.mishap == "hold":
            self.stopped.wait()
        # No run may count this failure.
        x = {"hold": self.steps, "null": None, "nan": float("nan")}[self.mishap]
        return gauntlet.State([x], failure="fell", terminated=True)

    def stop(self) -> None:
        print("called stop", flush=True)
        self.stopped.set()

    def close(self) -> None:
        print("called close", flush=True)


if len(sys.argv) == 1:
    gauntlet.serve(Rover("none"))
else:
    gauntlet.serve_mqtt(Rover(sys.argv[1]), sys.argv[2], "lab/rover", **json.loads(sys.argv[3]))
