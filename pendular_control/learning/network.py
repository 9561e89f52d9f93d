"""A policy's ONNX model."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pendular_control.core import plugins
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.learning.policy_file import PolicyFile, read_policy
from pendular_control.model.robot_model import RobotModel

_FATAL_ONLY = 4  # onnxruntime would print each error as well as raise it


class Network:
    """Raises `InputError` unless the model takes the policy's observation and gives an action."""

    def __init__(self, policy: PolicyFile) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or it reports to its makers
        try:
            import onnxruntime
        except ImportError:
            raise InputError(
                'a policy needs onnxruntime: run `pip install ".[learning]"` in the checkout'
            ) from None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # its pool would spin on the control thread's core
        options.log_severity_level = _FATAL_ONLY
        try:
            if not policy.model.is_file():
                raise InputError("there is no such file")
            self._session = onnxruntime.InferenceSession(
                str(policy.model), options, ["CPUExecutionProvider"]
            )
            self._check(policy)
        except InputError as error:
            raise InputError(f"the model {policy.model}: {error}") from None
        except Exception as error:  # onnxruntime's share no narrower base
            problem = plugins.describe(error)
            raise InputError(f"the model {policy.model} cannot be run as ONNX: {problem}") from None

    def __call__(self, observation: NDArray[np.float32]) -> Array:
        """The action."""
        outputs = self._session.run([self._output], {self._input: observation[None]})
        return np.asarray(outputs[0][0], dtype=float)

    def _check(self, policy: PolicyFile) -> None:
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or inputs[0].type != "tensor(float)" or len(inputs[0].shape) != 2:
            found = ", ".join(f"{each.name}: {each.type} {each.shape}" for each in inputs)
            raise InputError(f"it must have one float32 input of shape (1, N), but has {found}")
        if isinstance(size := inputs[0].shape[1], int) and size != policy.size:
            raise InputError(
                f"it takes {size} numbers, but the observation has {policy.size}: "
                f"{policy.size // policy.history} in its terms, and a history of {policy.history}"
            )
        self._input, self._output = inputs[0].name, self._session.get_outputs()[0].name
        if (shape := self(np.zeros(policy.size, np.float32)).shape) != (12,):
            raise InputError(f"its first output must have the shape (1, 12), not {(1, *shape)}")


def check_policy(path: str, robot: RobotModel) -> PolicyFile:
    """The policy's file, or `InputError` if that or its model cannot be used."""
    Network(policy := read_policy(path, robot))
    return policy


def model_files(policy: PolicyFile) -> list[Path]:
    """The model, and the file in which PyTorch's exporter may keep its weights."""
    return [policy.model, policy.model.with_name(f"{policy.model.name}.data")]
