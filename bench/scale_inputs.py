"""The files that scale.py gives to commands, each as text of a given size."""

from __future__ import annotations

import json
import random
from collections.abc import Callable

from harness import ROOT

THERMOSTAT = ROOT / "python" / "examples" / "thermostat" / "thermostat.py"


def room(_: int) -> str:
    return "system: {kind: vacuum, width: 12, height: 9}\nseed: 77\n"


def cell(_: int) -> str:
    return "system: {kind: cell, generate: {robots: 7, seed: 77}, bugs: []}\nseed: 77\n"


def thermostat(_: int) -> str:
    return (
        f"system: {{kind: process, command: [python3, {json.dumps(str(THERMOSTAT))}]}}\nseed: 77\n"
    )


def rig(size: int) -> str:
    return thermostat(size) + "safety: {}\n"


def lab(_: int) -> str:
    stairs = "stairs_west: 3, stairs_south: 2, stairs_east: 4, stairs_north: 4"
    return f"system: {{width: 9, height: 8}}\nfixed: {{{stairs}}}\n"


def mixer(settings: int) -> str:
    """A scenario model of two valves, which jam when both are fully open."""
    most = round(settings**0.5) - 1
    valves = ("hot", "cold")
    turns = {
        f"{name}_{valve}": {
            "take": ["ready"],
            "put": ["ready"],
            "when": f"{valve} != {end}",
            "do": [f"{valve} = {valve} {sign} 1", f"assert free: hot + cold < {2 * most}"],
        }
        for valve in valves
        for name, sign, end in (("open", "+", most), ("close", "-", 0))
    }
    model = {
        "version": 1,
        "name": "mixer",
        "vars": {valve: {"range": [0, most], "init": 0} for valve in valves},
        "net": {"places": {"ready": {"tokens": 1}}, "transitions": turns},
        "rl": {"horizon": 2 * most + 1},
    }
    return json.dumps(model)


def requests(steps: int) -> str:
    """Another tester's side of the protocol, in episodes too short to fail."""
    episode = '{"op":"reset"}\n' + '{"op":"step","action":0}\n' * 5
    return '{"op":"hello","protocol":1}\n' + episode * (steps // 5)


def traces(count: int) -> str:
    """Random words, judged by a random automaton of 16 states."""
    chance = random.Random(77)
    moves = [{symbol: chance.randrange(16) for symbol in "abc"} for _ in range(16)]
    lines = []
    for _ in range(count):
        word, state = chance.choices("abc", k=chance.randint(1, 20)), 0
        for symbol in word:
            state = moves[state][symbol]
        lines.append(f"{('accept', 'reject')[state % 2]} {' '.join(word)}\n")
    return "".join(lines)


def machine(states: int) -> str:
    """A random Mealy machine of six inputs, whose first leads through all states."""
    chance, lines = random.Random(77), ["digraph {", "__start0 -> s0"]
    for state in range(states):
        for symbol in range(6):
            to = chance.randrange(states) if symbol else (state + 1) % states
            lines.append(f's{state} -> s{to} [label="i{symbol}/o{chance.randrange(4)}"]')
    return "\n".join([*lines, "}\n"])


def parameters(count: int) -> str:
    values = {f"p{i}": list(range(2 + i % 4)) for i in range(count)}
    constraints = [f"p{i} != 0 or p{i + 1} != 1" for i in range(0, count - 1, 5)]
    return json.dumps({"parameters": values, "constraints": constraints})


TEXTS: dict[str, Callable[[int], str]] = {
    "room.yaml": room,
    "cell.yaml": cell,
    "thermostat.yaml": thermostat,
    "rig.yaml": rig,
    "lab.yaml": lab,
    "mixer.yaml": mixer,
    "requests.jsonl": requests,
    "traces.txt": traces,
    "machine.dot": machine,
    "parameters.yaml": parameters,
}
