"""`pendular-node NAME [--ros-args ...]`, which is what the node executables run."""

from __future__ import annotations

import os
import signal
import sys
from importlib import import_module

_BAD_INPUT = 2


def main() -> int:
    """Run the node named by the first argument."""
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))  # nothing needs undoing during imports
    # Before NumPy loads: BLAS threads would only fight the other nodes for cores.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    from pendular_control.core.config_file import NODES
    from pendular_control.ros.processes import missing_ros

    name = sys.argv.pop(1) if len(sys.argv) > 1 else ""
    problem = missing_ros() if name in NODES else f"name one of {', '.join(NODES)}"
    if problem:
        print(f"pendular-node: {problem}", file=sys.stderr)
        return _BAD_INPUT
    return int(import_module(f"pendular_control.ros.{name}").main())


if __name__ == "__main__":
    sys.exit(main())
