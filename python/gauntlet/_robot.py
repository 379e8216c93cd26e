"""Answers requests that cross a network, where they may come twice, late or never."""

from __future__ import annotations

import json
import queue
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

from ._serve import _answer, _to_json

REMEMBERED_REPLIES = 4096
MOVES = ("reset", "step", "restore")


class _Request(NamedTuple):
    op: str
    id: int | float | str | None
    payload: bytes
    halts: int
    """How many halts came before it."""


class Robot:
    """`receive` and `halt` are called by the network's thread, while another is in `run`."""

    def __init__(self, system: Any, send: Callable[[str], object], command_timeout: float) -> None:
        self._system, self._send, self._command_timeout = system, send, command_timeout
        self._waiting: queue.Queue[_Request] = queue.Queue()
        self._replies: dict[object, str] = {}
        self._received: dict[object, None] = {}
        self._halts = 0
        self._deadline: float | None = None
        self._stopped: str | None = "it has not been reset"

    def receive(self, payload: bytes) -> None:
        try:
            message = json.loads(payload)
            op, id_ = message["op"], message.get("id")
            if not isinstance(id_, (int, float, str)) and (op != "stop" or id_ is not None):
                raise ValueError("a request needs an id")
        except (ValueError, TypeError, KeyError, RecursionError):
            log(f"ignored {payload[:80]!r}, which is not a request with an op and an id")
            return
        if op in ("stop", "close") and id_ not in self._received:
            self._interrupt()
        if id_ is not None:
            _remember(self._received, id_, None)
        self._waiting.put(_Request(op, id_, payload, self._halts))

    def halt(self, why: str) -> None:
        """Stop as if asked to, without a reply."""
        log(f"stopping: {why}")
        self._interrupt()
        self._waiting.put(_Request("halt", None, why.encode(), self._halts))

    def run(self) -> None:
        while True:
            try:
                request = self._waiting.get(timeout=self._patience())
            except queue.Empty:
                self._stop_if_overdue()
                continue
            # A program that was frozen finds its requests waiting, however old they are.
            self._stop_if_overdue()
            if request.id is None:
                self._stop(
                    request.payload.decode() if request.op == "halt" else "of a stop by hand"
                )
            elif request.id not in self._replies:
                _remember(self._replies, request.id, self._perform(request))
            self._waiting.task_done()
            if request.id is not None:
                self._send(self._replies[request.id])

    def _interrupt(self) -> None:
        """Cancel the moves that wait, and cut short the one under way."""
        self._halts += 1
        if self._waiting.unfinished_tasks:
            self._call_stop()

    def _patience(self) -> float:
        # Windows notices Ctrl-C only between waits.
        return 1 if self._deadline is None else min(1, max(0, self._deadline - time.monotonic()))

    def _stop_if_overdue(self) -> None:
        if self._deadline is not None and time.monotonic() >= self._deadline:
            why = f"no command came within its command_timeout of {self._command_timeout:g} s"
            log(f"stopping: {why}")
            self._stop(why)

    def _stop(self, why: str) -> None:
        """Stop without Gauntlet's knowledge, so that its episode must not go on."""
        self._deadline, self._stopped = None, why
        self._call_stop()

    def _call_stop(self) -> str | None:
        try:
            self._system.stop()
        except Exception as error:
            traceback.print_exc()
            return f"{type(error).__name__}: {error}"
        return None

    def _perform(self, request: _Request) -> str:
        def reply(error: str | None) -> str:
            return _to_json({"id": request.id, **({"error": error} if error else {})})

        cancelled = reply("the robot was stopped before it had finished")
        if request.op in ("stop", "close"):
            self._deadline = None
            return reply(self._call_stop())
        if request.op in MOVES and request.halts != self._halts:
            return cancelled
        if request.op == "step" and self._stopped:
            return reply(f"the robot stands still, because {self._stopped}")
        answer = _answer(self._system, request.payload) or ""
        if request.op in MOVES:
            self._deadline = time.monotonic() + self._command_timeout
        if request.op in MOVES or request.op == "observe":
            self._stopped = None
        # What a step that was cut short reports is no verdict on the system.
        return cancelled if request.op in MOVES and request.halts != self._halts else answer


def _remember(memory: dict[object, Any], key: object, value: object) -> None:
    memory[key] = value
    if len(memory) > REMEMBERED_REPLIES:
        del memory[next(iter(memory))]


def log(text: str) -> None:
    print(f"gauntlet: {text}", file=sys.stderr, flush=True)
