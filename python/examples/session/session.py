"""A login that locks after three wrong passwords in a row, to be tested against a Mealy machine.

With --forgetful, logging out also clears the count of wrong passwords.
"""

from __future__ import annotations

import sys
from pathlib import Path

# Lets the example run from a checkout without installing the adapter.
sys.path.append(str(Path(__file__).parent / ".." / ".."))

import gauntlet

INPUTS = ["right", "wrong", "read", "logout"]
TRIES = 3


class Session:
    spec = gauntlet.Spec(
        name="session",
        observation={"inside": (0, 1)},
        actions=INPUTS,
        system_actions=["welcome", "denied", "locked", "data", "bye"],
    )

    def reset(self, seed: int) -> gauntlet.State:
        self.inside, self.misses = False, 0
        return gauntlet.State([0])

    def step(self, action: int) -> gauntlet.State:
        output = self.answer(INPUTS[action])
        return gauntlet.State([int(self.inside)], system_action=output)

    def answer(self, request: str) -> str:
        if request == "read":
            return "data" if self.inside else "denied"
        if request == "logout":
            self.inside = False
            if "--forgetful" in sys.argv and self.misses < TRIES:
                self.misses = 0
            return "bye"
        self.inside = request == "right" and self.misses < TRIES
        self.misses = 0 if self.inside else self.misses + 1
        if self.inside:
            return "welcome"
        return "denied" if self.misses < TRIES else "locked"


if __name__ == "__main__":
    gauntlet.serve(Session)
