"""The courier as a program of its own, tested against the built-in model. It needs only Python.

An argument switches on a fault: hasty, resume or drop.
"""

import argparse
import json
import sys
from dataclasses import dataclass
from typing import Any


@dataclass
class Courier:
    fault: str
    pos: int = 0
    direction: int = 1
    speed: int = 2
    trust: int = 2
    strain: int = 0
    loaded: bool = False

    def call(self, name: str, context: dict[str, Any]) -> None:
        if name == "step":
            self.drive(context["light"], context["person"])
        else:
            self.loaded = name == "load"
            self.direction = -1 if self.loaded else 1

    def drive(self, light: str, person: str) -> None:
        gain = 2 if self.fault == "hasty" else 1
        self.trust = min(self.trust + gain, 2) if light == "bright" else 0
        if self.speed == 0 and not (self.fault == "resume" and self.loaded):
            self.trust = 0
        self.speed = 0 if person == "blocking" else max(self.trust, 1)
        straining = self.loaded and self.speed == 0 and light == "dark"
        self.strain = self.strain + 1 if straining else 0
        if self.fault == "drop" and self.strain == 6:
            self.loaded = False
        self.pos = max(0, min(6, self.pos + self.direction * self.speed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "fault", nargs="?", default="none", choices=["none", "hasty", "resume", "drop"]
    )
    fault = parser.parse_args().fault
    robot = Courier(fault)
    for line in sys.stdin:
        request = json.loads(line)
        if request["op"] == "close":
            return
        if request["op"] == "reset":
            robot = Courier(fault)
        elif request["op"] == "call":
            robot.call(request["name"], request["context"])
        reply: dict[str, Any] = {
            "values": {"pos": robot.pos, "speed": robot.speed, "loaded": robot.loaded}
        }
        if request["op"] == "hello":
            reply = {"protocol": 1, "calls": ["order", "load", "step"]}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
