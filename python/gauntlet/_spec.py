"""What a system declares about itself: the reply to hello."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Optional, Union

Bounds = tuple[Optional[float], Optional[float]]
Fields = Union[Sequence[str], Mapping[str, Optional[Bounds]]]
"""Names, or names with their (min, max). None or an infinity is no bound."""


@dataclass(frozen=True)
class Box:
    """Real-valued actions: each part's name and (min, max)."""

    bounds: Mapping[str, tuple[float, float]]


Actions = Union[Sequence[str], Mapping[str, Sequence[float]], Box]
"""Names, names with their feature vectors, or a Box."""


class StartField(NamedTuple):
    """A starting condition that Gauntlet may set. Controllable ones are the tester's to choose."""

    min: float
    max: float
    controllable: bool = False
    whole: bool = False


class BadStart(Exception):
    """Raised by reset when no episode can begin with the given values. Gauntlet tries others."""


@dataclass(frozen=True)
class Fault:
    """A defect that the tester can cause, named after the action that activates it."""

    action: str
    repair: str | None = None
    """The action that clears it, if it is transient."""
    subsumes: Sequence[str] = ()
    """The faults that do no further harm once this one is active."""


UNSOLVABLE = "unsolvable"
_NAMED = (
    "observation",
    "failures",
    "measurements",
    "system_actions",
    "labels",
    "signals",
    "mutants",
)


@dataclass
class Spec:
    """Names and bounds what a system shows, what the tester may do and what may go wrong."""

    observation: Fields
    actions: Actions
    failures: Sequence[str] | Mapping[str, float] = ()
    """Names, or names with their risks, by default 1. The config's requirements add others."""
    name: str = ""
    version: str = ""
    horizon: int | None = None
    measurements: Fields = ()
    margin: str | None = None
    """The measurement that says how far off failure is: at most zero once it has come."""
    probabilities: Sequence[float] = ()
    costs: Sequence[float] = ()
    rest: Mapping[str, float] = field(default_factory=dict)
    """For a Box, the value at which a part disturbs nothing; by default the nearest to 0."""
    start: Mapping[str, StartField] = field(default_factory=dict)
    system_actions: Sequence[str] = ()
    labels: Sequence[str] = ()
    signals: Sequence[str] = ()
    rewarded: bool = False
    markov: bool = False
    """The probabilities of the actions depend on the state, so each State gives them."""
    faults: Sequence[str | Fault] = ()
    needs: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    """For each need and each part that can meet it, the faults of which any one stops that part."""
    mutants: Sequence[str] = ()
    """The faults that `mutate(names)` switches on. Give each a label of the same name."""
    adaptation: str | None = None
    """The label of the steps in which the system adapted."""
    control: Sequence[str] | Box | None = None
    """What a controller that Gauntlet runs may do. `step(action, control)` then gets its choice."""

    def __post_init__(self) -> None:
        for key in _NAMED:
            _check_names(key, getattr(self, key))
        if not isinstance(self.actions, Box):
            _check_names("actions", self.actions)
        if self.control is not None and not isinstance(self.control, Box):
            _check_names("control", self.control)


def _check_names(key: str, names: Any) -> None:
    # A set is refused because its order changes from one process to the next.
    ordered = isinstance(names, (Sequence, Mapping)) and not isinstance(names, str)
    if not ordered or not all(isinstance(name, str) for name in names):
        raise TypeError(f"{key} must be a list of names or a dict keyed by name, not {names!r}")


def encode_spec(spec: Spec) -> dict[str, Any]:
    risks = spec.failures if isinstance(spec.failures, Mapping) else dict.fromkeys(spec.failures, 1)
    return {
        "name": spec.name,
        "version": spec.version,
        "horizon": spec.horizon,
        "observation": _encode_fields(spec.observation),
        "measurements": _encode_fields(spec.measurements),
        "margin": spec.margin,
        "actions": {
            **_encode_actions(spec.actions),
            "probabilities": list(spec.probabilities),
            "markov": spec.markov,
            "costs": list(spec.costs),
            **_encode_rest(spec),
        },
        "failures": [{"name": name, "risk": risk} for name, risk in risks.items()],
        "start": [{"name": name, **StartField(*at)._asdict()} for name, at in spec.start.items()],
        "system_actions": list(spec.system_actions),
        "labels": list(dict.fromkeys([*spec.labels, UNSOLVABLE]) if spec.faults else spec.labels),
        "signals": list(spec.signals),
        "rewarded": spec.rewarded,
        "faults": _encode_faults(spec.faults),
        "needs": _encode_needs(spec.needs),
        "mutants": list(spec.mutants),
        "adaptation": spec.adaptation,
        **({} if spec.control is None else {"control": _encode_actions(spec.control)}),
    }


def _encode_faults(declared: Sequence[str | Fault]) -> list[dict[str, Any]]:
    if isinstance(declared, str) or not isinstance(declared, Sequence):
        raise TypeError(f"faults must be a list of action names or Faults, not {declared!r}")
    faults = [fault if isinstance(fault, Fault) else Fault(fault) for fault in declared]
    for fault in faults:
        _check_names(f"what {fault.action!r} subsumes", fault.subsumes)
    return [{"action": f.action, "repair": f.repair, "subsumes": list(f.subsumes)} for f in faults]


def _encode_needs(needs: Mapping[str, Sequence[Sequence[str]]]) -> list[dict[str, Any]]:
    if not isinstance(needs, Mapping):
        raise TypeError(f"needs must be a dict keyed by name, not {needs!r}")
    for name, providers in needs.items():
        for faults in providers:
            _check_names(f"each provider of {name!r}", faults)
    return [{"name": name, "providers": list(map(list, needs[name]))} for name in needs]


def _encode_actions(actions: Actions) -> dict[str, Any]:
    if isinstance(actions, Box):
        return {"box": _encode_fields(actions.bounds)}
    if not isinstance(actions, Mapping):
        return {"names": list(actions)}
    for name, features in actions.items():
        if not hasattr(features, "__len__"):
            raise TypeError(f"the features of action {name!r} must be a list, as in [{features}]")
    return {"names": list(actions), "features": list(actions.values())}


def _encode_rest(spec: Spec) -> dict[str, Any]:
    if not spec.rest:
        return {}
    if not isinstance(spec.actions, Box) or not set(spec.rest) <= set(spec.actions.bounds):
        raise TypeError(f"rest must be a dict keyed by the parts of a Box, not {spec.rest!r}")
    bounds = spec.actions.bounds.items()
    return {"rest": [spec.rest.get(name, min(max(0, low), high)) for name, (low, high) in bounds]}


def _encode_fields(fields: Fields) -> list[dict[str, Any]]:
    if not isinstance(fields, Mapping):
        return [{"name": name} for name in fields]
    return [{"name": name, **_encode_bounds(name, bounds)} for name, bounds in fields.items()]


def _encode_bounds(name: str, bounds: Bounds | None) -> dict[str, float]:
    try:
        low, high = (None, None) if bounds is None else bounds
        sides = {"min": low, "max": high}
        return {
            side: float(at) for side, at in sides.items() if at is not None and not math.isinf(at)
        }
    except (TypeError, ValueError):
        raise TypeError(f"the bounds of {name!r} must be (min, max), not {bounds!r}") from None
