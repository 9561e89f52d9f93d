"""Clone our trot into a small network, write its two files, and run it.

    python examples/clone.py FOLDER

It needs the extra `learning`. Then try `pendular sim --vx 0.5 --policy FOLDER/policy.yaml`.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from sklearn.neural_network import MLPRegressor

from pendular_control import Command, load_config, load_model
from pendular_control.core.files import new_directory
from pendular_control.learning.policy_file import PolicyFile
from pendular_control.studies.demonstration import Demonstration
from pendular_control.studies.trial import run_trial

RUNS, SECONDS, EPOCHS = 30, 6.0, 60
NOISE = 0.2  # of each input's spread, so that the network learns to mend its own errors
# Given the sensors too, such a clone learns to follow its legs, and soon stands still or falls.
# So this one carries on its last actions, and stiff joints keep it upright.
TERMS = (("command", np.ones(3)), ("last_action", np.ones(12)))
GAINS = {"kp": np.full(12, 80.0), "kd": np.full(12, 2.0)}


def demonstrate(policy, robot, seed):
    """A run with two random commands."""
    rng = np.random.default_rng(seed)
    first, second = (Command(*rng.uniform((-0.4, -0.3, -0.8), (0.9, 0.3, 0.8))) for _ in range(2))
    config = load_config(overrides={"sim.seed": seed, "gait.economy": False})
    demonstration = Demonstration(policy, config, robot)
    run_trial(
        lambda time: first if time < 3.5 else second, SECONDS, config, observers=[demonstration]
    )
    return demonstration.arrays()


def train(observations, actions):
    """Each layer's weights and biases, with the inputs' scaling folded into the first."""
    rng = np.random.default_rng(0)
    mean, spread = observations.mean(axis=0), observations.std(axis=0) + 0.02
    network = MLPRegressor(hidden_layer_sizes=(256, 128), random_state=0)
    for _ in range(EPOCHS):
        noise = NOISE * rng.standard_normal(observations.shape, np.float32)
        network.partial_fit((observations - mean) / spread + noise, actions)
    (weights, bias), *later = zip(network.coefs_, network.intercepts_, strict=True)
    return [(weights / spread[:, None], bias - mean / spread @ weights), *later]


def export(layers, path):
    """Write the layers, with a ReLU between each two, as an ONNX model."""
    nodes, constants = [], []
    for k, (weights, bias) in enumerate(layers):
        for name, values in ((f"w{k}", weights), (f"b{k}", bias)):
            constants.append(numpy_helper.from_array(values.astype(np.float32), name))
        nodes.append(helper.make_node("Gemm", [f"x{k}", f"w{k}", f"b{k}"], [f"y{k}"]))
        nodes.append(helper.make_node("Relu", [f"y{k}"], [f"x{k + 1}"]))
    first = helper.make_tensor_value_info("x0", onnx.TensorProto.FLOAT, (1, len(layers[0][0])))
    last = helper.make_tensor_value_info(f"y{k}", onnx.TensorProto.FLOAT, (1, len(bias)))
    graph = helper.make_graph(nodes[:-1], "policy", [first], [last], constants)
    onnx.save(
        helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)]), path
    )


def main(folder):
    robot = load_model("go1")
    policy = replace(PolicyFile.usual(robot), observation=TERMS, history=6, **GAINS)
    runs = [demonstrate(policy, robot, seed) for seed in range(RUNS)]
    data = [np.concatenate([run[key] for run in runs]) for key in ("observations", "actions")]
    export(train(*data), folder / policy.model)
    policy.save(folder / "policy.yaml")
    config = load_config(overrides={"robot.policy": str(folder / "policy.yaml")})
    result = run_trial(Command(vx=0.5), 11.0, config)
    outcome = "fell after" if result.fell else "trotted for"
    seconds, speed = result.figures["time"] - 1, result.figures["speed"]
    print(f"The clone {outcome} {seconds:.1f} s, at {speed:.2f} m/s where 0.5 was asked.")
    return int(result.fell)


if __name__ == "__main__":
    sys.exit(main(new_directory(Path(sys.argv[1] if sys.argv[1:] else "clone"))))
