"""Offer a Python class or a Gymnasium environment to Gauntlet, and load what it found."""

from . import _streams
from ._gym import GymSystem, Outcome
from ._load import Results, load
from ._mqtt import serve_mqtt
from ._onnx import OnnxController
from ._serve import System, serve
from ._spec import BadStart, Box, Fault, Spec, StartField
from ._state import Failure, State

__all__ = [
    "BadStart",
    "Box",
    "Failure",
    "Fault",
    "GymSystem",
    "OnnxController",
    "Outcome",
    "Results",
    "Spec",
    "StartField",
    "State",
    "System",
    "load",
    "serve",
    "serve_mqtt",
]

_streams.claim_if_started_by_gauntlet()
