"""Answers Gauntlet's requests on behalf of a system."""

from __future__ import annotations

import enum
import json
import queue
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

from . import _streams
from ._spec import BadStart, Spec, encode_spec
from ._state import State, encode_state

PROTOCOL = 1


class System(Protocol):
    """What `serve` needs; no base class is required.

    A system may also have `snapshot()` with `restore(snapshot)`, `configure(learning)`,
    `mutate(names)`, `observe()`, `stop()` and `close()`.
    """

    @property
    def spec(self) -> Spec: ...

    def reset(self, seed: int, /) -> State:
        """Begin an episode. Start fields that Gauntlet sets come as keyword arguments."""

    @property
    def step(self) -> Callable[..., State]:
        """Apply an action, and a control if the spec has one: an index, or floats for a Box."""


def serve(system: System | Callable[[], System]) -> None:
    """Serve a system, or what a class or function makes, until Gauntlet closes it."""
    requests, replies = _streams.claim()
    if requests.isatty():
        print("Waiting for requests. Gauntlet starts this program: name it in a config's command.")
    system = _make(system)
    lines: Iterable[bytes] = requests
    if hasattr(system, "stop"):
        lines = _watch_for_stop(requests, system.stop)
    try:
        for line in lines:
            if not line.strip():
                continue
            reply = _answer(system, line)
            if reply is None:
                break
            replies.write(reply.encode() + b"\n")
            replies.flush()
    finally:
        if hasattr(system, "close"):
            system.close()


def _make(system: Any) -> Any:
    if callable(system) and (isinstance(system, type) or not hasattr(system, "step")):
        system = system()
    _check(system)
    return system


def _check(system: Any) -> None:
    name = type(system).__name__
    if hasattr(system, "observation_space") and not isinstance(getattr(system, "spec", 0), Spec):
        raise TypeError(f"{name} is a Gymnasium environment; wrap it in gauntlet.GymSystem")
    if not isinstance(getattr(system, "spec", None), Spec):
        raise TypeError(f"{name} needs an attribute spec = gauntlet.Spec(...)")
    for method in ("reset(self, seed)", "step(self, action)"):
        if not callable(getattr(system, method.partition("(")[0], None)):
            raise TypeError(f"{name} needs a method {method}")
    if hasattr(system, "snapshot") != hasattr(system, "restore"):
        raise TypeError(f"{name} needs both snapshot() and restore(snapshot), or neither")
    if system.spec.mutants and not hasattr(system, "mutate"):
        raise TypeError(f"{name} declares mutants, so it needs a method mutate(self, names)")


def _answer(system: Any, line: bytes) -> str | None:
    """Return the reply to a request, or None for close."""
    echo = {}
    try:
        request = json.loads(line)
        if "id" in request:
            echo = {"id": request["id"]}
        if request["op"] == "close":
            return None
        return _to_json({**echo, **_perform(system, request)})
    except BadStart as error:
        return _to_json({**echo, "error": str(error) or "no reason given", "bad_start": True})
    except Exception as error:
        traceback.print_exc()
        return _to_json({**echo, "error": f"{type(error).__name__}: {error}"})


def _perform(system: Any, request: dict[str, Any]) -> dict[str, Any]:
    op = request["op"]
    if op == "step":
        control = [] if system.spec.control is None else [_action(request["control"])]
        return _report(system, op, system.step(_action(request["action"]), *control))
    if op == "reset":
        return _report(system, op, system.reset(request["seed"], **(request.get("start") or {})))
    if op == "observe" and hasattr(system, "observe"):
        return _report(system, op, system.observe())
    if op == "hello":
        return {
            "protocol": PROTOCOL,
            **encode_spec(system.spec),
            "name": system.spec.name or type(system).__name__,
            "snapshots": hasattr(system, "snapshot"),
            "learns": hasattr(system, "configure"),
            "observes": hasattr(system, "observe"),
        }
    # A snapshot travels as a string, which carries NaN and infinities intact. It is
    # never a pickle, since loading a checkpoint must not run code.
    if op == "snapshot":
        return {"snapshot": _to_json(system.snapshot())}
    if op == "restore":
        system.restore(json.loads(request["snapshot"]))
    elif op == "configure" and (hasattr(system, "configure") or system.spec.mutants):
        if hasattr(system, "configure"):
            system.configure(learning=request["learning"])
        if system.spec.mutants:
            system.mutate(frozenset(request.get("mutants") or ()))
    elif op != "stop":
        raise ValueError(f"the op {op!r} is not supported")
    elif hasattr(system, "stop"):
        system.stop()
    return {}


def _action(sent: Any) -> Any:
    """JSON writes 0.0 as 0, and NumPy would round what is added to an array made of that."""
    return list(map(float, sent)) if isinstance(sent, list) else sent


def _report(system: System, method: str, state: object) -> dict[str, Any]:
    if not isinstance(state, State):
        raise TypeError(f"{method}() must return a gauntlet.State, not {type(state).__name__}")
    return encode_state(state, system.spec)


def _watch_for_stop(requests: Iterable[bytes], stop: Callable[[], None]) -> Iterator[bytes]:
    """Yield the requests, while a thread acts at once on a stop that finds the system busy.

    That stop is still answered in its turn, so nothing sent before it can undo it.
    """
    waiting: queue.Queue[bytes] = queue.Queue()

    def read() -> None:
        try:
            for line in requests:
                if waiting.unfinished_tasks and b'"stop"' in line:
                    _stop_if_asked(line, stop)
                waiting.put(line)
        finally:
            waiting.put(b"")

    threading.Thread(target=read, daemon=True).start()
    for line in iter(waiting.get, b""):
        yield line
        waiting.task_done()


def _stop_if_asked(line: bytes, stop: Callable[[], None]) -> None:
    try:
        if json.loads(line)["op"] == "stop":
            stop()
    except Exception:
        traceback.print_exc()


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, enum.Enum):
        return value.name
    raise TypeError(
        f"cannot send a {type(value).__name__}; use numbers, strings, lists, dicts or NumPy values"
    )


_to_json = json.JSONEncoder(separators=(",", ":"), default=_plain).encode
