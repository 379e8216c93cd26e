"""The tester's end of `gauntlet serve`."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from typing import Any

from ._serve import PROTOCOL, _to_json


class ServeError(RuntimeError):
    """Gauntlet refused a config or a request, or has gone away."""


class BudgetSpent(ServeError):
    """Every step of the budget has been taken."""


class Client:
    """A running `gauntlet serve`, whose declaration is `hello`.

    Args:
        config: a config file, or the name of a preset.
        steps: the budget, after which moves raise BudgetSpent. There is none by default.
        out: a new folder for the cases, datasets and report, which `close` completes.
        settings: changes to the config, as in {"objective.novelty": 1}.
        signals: whether steps report the game's signals, which can be long.
        program: the binary; by default GAUNTLET_BINARY, or else `gauntlet` in PATH.
    """

    def __init__(
        self,
        config: str | os.PathLike[str],
        *,
        steps: int | None = None,
        out: str | os.PathLike[str] | None = None,
        settings: Mapping[str, Any] | None = None,
        signals: bool = False,
        program: str | os.PathLike[str] | None = None,
    ) -> None:
        name = os.fspath(program or os.environ.get("GAUNTLET_BINARY") or "gauntlet")
        if shutil.which(name) is None:
            raise ServeError(f"cannot run {name!r}; put Gauntlet in PATH, or set GAUNTLET_BINARY")
        flags = [f"--set={key}={_to_json(value)}" for key, value in (settings or {}).items()]
        flags += [f"--steps={steps}"] if steps is not None else []
        flags += [f"--out={os.fspath(out)}"] if out is not None else []
        self.summary: dict[str, Any] | None = None
        """What the session found, as in summary.json, once it is closed."""
        # In a session of its own the server outlasts Ctrl-C, and ends when its input does.
        self._process: Any = subprocess.Popen(
            [name, "serve", "--json", *flags, "--", os.fspath(config)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._asked = 0
        self.hello = self.ask("hello", protocol=PROTOCOL, signals=signals)

    def ask(self, op: str, **keys: Any) -> dict[str, Any]:
        """Return the reply to a request. That of a lost episode has "lost" and "error"."""
        if self._process.stdin.closed:
            raise ServeError("the game has been closed")
        self._asked += 1
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(_to_json({"op": op, "id": self._asked, **keys}).encode())
            self._process.stdin.write(b"\n")
            self._process.stdin.flush()
        reply = self._read()
        # An interrupted call leaves its reply behind.
        while reply.pop("id", self._asked) != self._asked:
            reply = self._read()
        if "error" in reply and "lost" not in reply:
            raise (BudgetSpent if "spent" in reply else ServeError)(reply["error"])
        return reply

    def _read(self) -> dict[str, Any]:
        line = self._process.stdout.readline()
        if line.endswith(b"}\n") and not line.startswith(b'{"format_version"'):
            reply: dict[str, Any] = json.loads(line)
            return reply
        raise ServeError(self._finish(line) or "Gauntlet has gone away")

    def _finish(self, begun: bytes) -> str | None:
        """Wait for the server's last words, and return its complaint if it has one."""
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        with self._process.stdout as replies:
            text = (begun + replies.read()).strip()
        code = self._process.wait()
        # An error that ends the command before any reply takes several lines.
        last = json.loads(text if text.startswith(b"{\n") else text.rpartition(b"\n")[2] or "{}")
        if "format_version" in last:
            self.summary = last
        return last.get("error", f"Gauntlet ended with exit status {code}") if code else None

    def close(self) -> None:
        if not self._process.stdin.closed and (complaint := self._finish(b"")):
            raise ServeError(complaint)
