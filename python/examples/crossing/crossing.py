"""An implementation of the preset `crossing`, behind the names that its derived tests use.

With --forgetful, the controller overlooks a train that approaches while it releases the road.
"""

from __future__ import annotations

import sys
from pathlib import Path

# Lets the example run from a checkout without installing the adapter.
sys.path.append(str(Path(__file__).parent / ".." / ".."))

import gauntlet

STATES = {
    "train": ["far", "near", "cleared", "crossing"],
    "controller": [
        "idle",
        "warning",
        "lowering",
        "waiting",
        "secured",
        "occupied",
        "raising",
        "releasing",
    ],
    "barrier": ["open", "closing", "closed"],
    "road": ["flowing", "stopped"],
    "display": ["blank", "announcing"],
}

# For each decision, the state that its component must be in, and what changes.
DECISIONS = {
    "train sends approach": ("far", {"train": "near", "display": "announcing"}),
    "controller sends red": ("warning", {"controller": "lowering", "road": "stopped"}),
    "controller sends lower": ("lowering", {"controller": "waiting", "barrier": "closing"}),
    "barrier sends down": ("closing", {"barrier": "closed", "controller": "secured"}),
    "controller sends go": ("secured", {"controller": "occupied", "train": "cleared"}),
    "train does enter": ("cleared", {"train": "crossing"}),
    "train sends gone": ("crossing", {"train": "far", "controller": "raising", "display": "blank"}),
    "controller sends raise": ("raising", {"controller": "releasing", "barrier": "open"}),
    "controller sends green": ("releasing", {"controller": "idle", "road": "flowing"}),
}


class Crossing:
    spec = gauntlet.Spec(
        name="crossing",
        horizon=30,
        observation={name: (0, len(states) - 1) for name, states in STATES.items()},
        actions=list(DECISIONS),
        failures={"unguarded": 20},
    )

    def reset(self, seed: int) -> gauntlet.State:
        self.at = {name: states[0] for name, states in STATES.items()}
        return self.state()

    def step(self, action: int) -> gauntlet.State:
        decision = list(DECISIONS)[action]
        self.at.update(DECISIONS[decision][1])
        if decision == "train sends approach":
            self.announce()
        return self.state()

    def announce(self) -> None:
        if self.at["controller"] == "raising":
            self.at["controller"] = "secured"
        elif self.at["controller"] == "idle" or "--forgetful" not in sys.argv:
            self.at["controller"] = "warning"

    def state(self) -> gauntlet.State:
        unguarded = self.at["train"] == "crossing" and self.at["barrier"] == "open"
        mask = [self.at[name.split()[0]] == needed for name, (needed, _) in DECISIONS.items()]
        return gauntlet.State(
            {name: STATES[name].index(state) for name, state in self.at.items()},
            mask=mask,
            failure="unguarded" if unguarded else None,
            terminated=not any(mask),
        )


if __name__ == "__main__":
    gauntlet.serve(Crossing)
