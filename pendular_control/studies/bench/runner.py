"""Running the benchmark."""

from __future__ import annotations

import os
import platform
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from time import monotonic
from typing import Any

from tqdm import tqdm

from pendular_control import __version__
from pendular_control.core.config import Config
from pendular_control.studies.bench import limits, soak
from pendular_control.studies.bench.search import Figures
from pendular_control.studies.bench.table import Job, Section
from pendular_control.studies.trial import compile_kernels
from pendular_control.studies.workers import run_locally, usable_cores

FORMAT_VERSION = 1
_LIBRARIES = ("mujoco", "pinocchio", "numpy", "numba", "daqp", "osqp")
# Started first, so that no core waits for one of them at the end.
_LONG = (
    soak.endurance,
    limits.sighted_limit,
    limits.push_limit,
    limits.top_speed,
    limits.terrain_limit,
)


@dataclass(frozen=True)
class Benchmark:
    """The sections and what their jobs measured."""

    sections: Mapping[str, Section]
    results: Mapping[Job, Figures]
    config: Config
    machine: dict[str, Any]
    seconds: float

    @property
    def errors(self) -> list[str]:
        """Why jobs crashed, if any did."""
        return sorted({figures["error"] for figures in self.results.values() if "error" in figures})

    def as_markdown(self) -> str:
        """Every table."""
        machine, defaults = self.machine, Config().as_dict()
        changed = [f"{k}={v}" for k, v in self.config.as_dict().items() if v != defaults[k]]
        head = (
            f"{machine['processor']}, {machine['cores']} cores, Python {machine['python']}, "
            f"MuJoCo {machine['mujoco']}; {self.seconds:.0f} s.\n"
            f"As set: {self.config.planner.kind}, {self.config.qp.solver.upper()}, "
            f"{', '.join(changed) or 'the default settings'}.\n"
        )
        return "\n".join(
            [head, *(each.as_markdown(self.results) for each in self.sections.values())]
        )

    def as_json(self) -> dict[str, Any]:
        """The tables, every measurement behind them, the settings and the machine."""
        return {
            "format_version": FORMAT_VERSION,
            "package_version": __version__,
            "machine": self.machine,
            "seconds": self.seconds,
            "sections": {name: each.as_json(self.results) for name, each in self.sections.items()},
            "settings": self.config.as_dict(),
        }


def run_benchmark(sections: Mapping[str, Section], config: Config, workers: int) -> Benchmark:
    """Measure. Sections that time the controller go first, one job at a time."""
    began, machine = monotonic(), _machine()
    compile_kernels()
    alone, shared = (
        list(
            dict.fromkeys(j for each in sections.values() if each.alone is kind for j in each.jobs)
        )
        for kind in (True, False)
    )
    shared.sort(key=lambda job: (*_LONG, job.function).index(job.function))
    results: dict[Job, Figures] = {}
    with tqdm(total=len(alone) + len(shared), unit="job", disable=None, leave=False) as bar:
        for jobs, processes in ((alone, 1), (shared, workers)):
            with closing(run_locally(partial(Job.run, config=config), jobs, processes)) as outcomes:
                for index, outcome in outcomes:
                    failed = isinstance(outcome, BaseException)
                    results[jobs[index]] = {"error": repr(outcome)} if failed else outcome
                    bar.update()
    return Benchmark(sections, results, config, machine, monotonic() - began)


def _machine() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return {
        "processor": names[0] if names else platform.machine(),
        "cores": usable_cores(),
        "load_before": os.getloadavg()[0],
        "python": platform.python_version(),
        **{name: getattr(import_module(name), "__version__", "unknown") for name in _LIBRARIES},
    }
