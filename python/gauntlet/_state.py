"""What a system reports after a reset or a step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Union

from ._spec import UNSOLVABLE, Box, Fields, Spec


@dataclass(frozen=True)
class Failure:
    """A declared failure. Those with the same name and signature count as one."""

    name: str
    signature: Any = None


Verdict = Union[None, str, Failure, Sequence[Union[str, Failure]]]
"""No failure, one, or several."""


@dataclass
class State:
    """Observation and measurements are sequences, arrays of any shape, or dicts keyed by name."""

    observation: Any
    measurements: Any = ()
    mask: Any = None
    """Which named actions are legal next, one flag for each. None allows all."""
    failure: Verdict = None
    signature: Any = None
    """The signature of a failure that is given by its name alone."""
    terminated: bool = False
    """The episode has no future. A failure does not imply this."""
    truncated: bool = False
    """The episode is cut short and could have gone on."""
    reward: float | None = None
    system_action: str | None = None
    labels: Sequence[str] = ()
    signals: Any = ()
    """Samples taken during the step, each a time and then one value for each signal."""
    probabilities: Any = None
    """If the Spec is markov, the nominal weight of each next action: a list, or a dict by name."""
    unsolvable: bool = False
    """The faults have left nothing to repair the system with. This terminates the episode."""


def encode_state(state: State, spec: Spec) -> dict[str, Any]:
    reply: dict[str, Any] = {
        "observation": _ordered("observation", state.observation, spec.observation),
        "measurements": _ordered("measurements", state.measurements, spec.measurements),
    }
    if state.mask is not None:
        reply["mask"] = _flatten(state.mask)
    if state.terminated or state.unsolvable:
        reply["terminated"] = True
    if state.truncated:
        reply["truncated"] = True
    if state.failure:
        reply["failures"] = _encode_failures(state)
    # Gauntlet ignores a part that was not declared, which would hide the mistake.
    for key, value, declaration in (
        ("reward", state.reward, "rewarded"),
        ("system_action", state.system_action, "system_actions"),
        ("labels", list(state.labels) or None, "labels"),
        ("signals", list(state.signals) or None, "signals"),
        ("probabilities", _encode_probabilities(state, spec), "markov"),
    ):
        if value is not None:
            if not getattr(spec, declaration):
                raise ValueError(f"the State has {key}, so the Spec needs {declaration}")
            reply[key] = value
    if state.unsolvable:
        if not spec.faults:
            raise ValueError("the State is unsolvable, so the Spec needs faults")
        reply["labels"] = list(dict.fromkeys([*state.labels, UNSOLVABLE]))
    return reply


def _encode_probabilities(state: State, spec: Spec) -> list[Any] | None:
    if state.probabilities is None:
        return None
    names = [] if isinstance(spec.actions, Box) else list(spec.actions)
    return _ordered("probabilities", state.probabilities, names)


def _encode_failures(state: State) -> list[dict[str, Any]]:
    several = state.failure if isinstance(state.failure, (list, tuple)) else [state.failure]
    reports = []
    for failure in several:
        if isinstance(failure, str):
            reports.append({"name": failure, "signature": state.signature})
        elif isinstance(failure, Failure):
            reports.append({"name": failure.name, "signature": failure.signature})
        else:
            raise TypeError(f"a failure is a name from the Spec or a Failure, not {failure!r}")
    return reports


def _ordered(what: str, values: Any, fields: Fields) -> list[Any]:
    if not isinstance(values, Mapping):
        return _flatten(values)
    if values.keys() != set(fields):
        raise ValueError(f"{what} has the keys {list(values)}, but the Spec has {list(fields)}")
    return _flatten([values[name] for name in fields])


def _flatten(values: Any) -> list[Any]:
    if hasattr(values, "tolist"):
        values = values.tolist()
    if not isinstance(values, (list, tuple)):
        return [values]
    if all(type(value) is float for value in values):
        return list(values)
    return [number for value in values for number in _flatten(value)]
