"""Keeps standard input and output for the protocol alone."""

from __future__ import annotations

import functools
import os
import sys
from typing import BinaryIO


@functools.cache
def claim() -> tuple[BinaryIO, BinaryIO]:
    """Return the streams of requests and replies, out of all other code's reach.

    Moving the descriptors, and not only `sys.stdout`, covers C libraries and subprocesses.
    """
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    # Flushing only now sends earlier prints, if still buffered, to standard error too.
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return requests, replies


def claim_if_started_by_gauntlet() -> None:
    """Claim the streams before later imports can print. Other programs are left alone."""
    # Removing the variable keeps the system's own subprocesses from doing the same.
    if os.environ.pop("GAUNTLET_PROCESS", None):
        claim()
