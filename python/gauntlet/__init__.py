"""Turn a Python class or a Gymnasium environment into a system that Gauntlet can test."""

from . import _streams
from ._gym import GymSystem, Outcome
from ._onnx import OnnxController
from ._serve import System, serve
from ._spec import Box, Spec, StartField
from ._state import Failure, State

__all__ = [
    "Box",
    "Failure",
    "GymSystem",
    "OnnxController",
    "Outcome",
    "Spec",
    "StartField",
    "State",
    "System",
    "serve",
]

_streams.claim_if_started_by_gauntlet()
