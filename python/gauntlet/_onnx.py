"""A controller read from an ONNX file."""

from __future__ import annotations

import os
from typing import Any

_ACTION_OUTPUTS = ("action", "actions")
_INPUT_TYPES = {"tensor(float16)": "float16", "tensor(double)": "float64", "tensor(int64)": "int64"}


class OnnxController:
    """Maps one observation to one action, on one thread.

    Args:
        path: a model with one input, batched or not.
        action_space: the Gymnasium space to act in. It settles whether a real-valued output
            holds scores (logits or Q-values, of which the largest wins) or the action itself,
            which is then clipped to the space. Without it, an output is an action if it holds
            integers or is named `action` or `actions`.
        output: the output to read; by default one of those names, or else the first.
    """

    def __init__(
        self, path: str | os.PathLike[str], action_space: Any = None, *, output: str | None = None
    ) -> None:
        if not os.path.isfile(path):
            raise FileNotFoundError(f"there is no controller file {os.fspath(path)!r}")
        try:
            import numpy
            import onnxruntime
        except ImportError as error:
            raise ImportError("an ONNX controller needs: pip install onnxruntime") from error

        # Lanes supply the parallelism, and threads could change the order of sums.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            os.fspath(path), options, providers=["CPUExecutionProvider"]
        )
        self._numpy, self._space = numpy, action_space

        inputs = self._session.get_inputs()
        if len(inputs) != 1:
            names = [each.name for each in inputs]
            raise ValueError(f"the controller has the inputs {names}; it must have only one")
        self._input = inputs[0].name
        self._dtype = _INPUT_TYPES.get(inputs[0].type, "float32")
        self._shape = _single_shape(inputs[0].shape)

        outputs = [each.name for each in self._session.get_outputs()]
        self._output = output or next((n for n in outputs if n in _ACTION_OUTPUTS), outputs[0])
        if self._output not in outputs:
            raise ValueError(f"the controller has no output {output!r}, only {outputs}")

    def __call__(self, observation: Any) -> Any:
        values = self._numpy.asarray(observation, dtype=self._dtype)
        try:
            values = values.reshape(self._shape)
        except ValueError:
            raise ValueError(
                f"the controller takes shape {self._shape}, "
                f"but the observation has {values.size} values"
            ) from None
        result = self._session.run([self._output], {self._input: values})[0].ravel()
        if self._numpy.isnan(result).any():
            raise ValueError(f"the controller's output {self._output!r} holds NaN")
        return self._action(result)

    def _action(self, result: Any) -> Any:
        space = self._space
        if space is None:
            if result.dtype.kind != "f":
                return int(result[0]) if result.size == 1 else result
            return result if self._output in _ACTION_OUTPUTS else int(result.argmax())
        if space.shape == () and hasattr(space, "n"):
            if result.size == space.n:
                return int(space.start + result.argmax())
            if result.size == 1 and result[0] % 1 == 0 and space.contains(int(result[0])):
                return int(result[0])
        elif result.size == self._numpy.prod(space.shape):
            action = result.reshape(space.shape).astype(space.dtype)
            return action.clip(space.low, space.high) if hasattr(space, "low") else action
        raise ValueError(
            f"the controller's output {self._output!r}, {result}, does not fit {space}"
        )


def _single_shape(declared: list[Any]) -> list[int]:
    """Return the shape for one observation: open sizes are 1, but the last takes what is left."""
    shape = [size if isinstance(size, int) else 1 for size in declared] or [1, -1]
    if declared and not isinstance(declared[-1], int):
        shape[-1] = -1
    return shape
