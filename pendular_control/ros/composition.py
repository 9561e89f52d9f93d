"""Running any of the package's nodes, by name, in this process."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pkgutil import resolve_name

from pendular_control.numerics.second_core import compiling_beside
from pendular_control.ros.lifetime import run_nodes

# In the order of building: a bridge refuses bad input at once, and the planner compiles longest.
_CLASSES = {
    "sim_bridge": "SimBridge",
    "go1_bridge": "Go1Bridge",
    "go2_bridge": "Go2Bridge",
    "backend_bridge": "BackendBridge",
    "state_estimator": "StateEstimatorNode",
    "whole_body_controller": "WholeBodyControllerNode",
    "centroidal_planner": "CentroidalPlannerNode",
    "terrain_mapper": "TerrainMapperNode",
}
_MODULES = dict.fromkeys(("go1_bridge", "go2_bridge"), "unitree_bridge")  # else the node's name
_BUILD_PLANNER = "from pendular_control.planning.planner import Planner; Planner()"


def run_named(
    names: Sequence[str],
    arguments: Sequence[str],
    network: str,
    watch: Callable[[], Iterable[str]] = tuple,
) -> None:
    """As `run_nodes`. At the first start on a computer, a second core compiles the planner."""
    classes = [
        resolve_name(f"pendular_control.ros.{_MODULES.get(name, name)}:{kind}")
        for name, kind in _CLASSES.items()
        if name in names
    ]
    with ExitStack() as building:
        if len(names) > 1 and "centroidal_planner" in names:
            building.enter_context(compiling_beside(_BUILD_PLANNER))

        def build_last() -> object:
            with building:
                return classes[-1]()

        run_nodes([*classes[:-1], build_last], arguments, network, watch)
