"""Finding the hardest level that holds on nine seeds in ten, in few trials."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any, NamedTuple

Figures = dict[str, Any]
SEEDS = 10


class Ladder(NamedTuple):
    """Levels from `easiest` on, `step` apart. The search begins near `guess`."""

    easiest: float
    step: float
    guess: float

    def levels(self, low: float, high: float) -> list[float]:
        """As many as lie in this range."""
        count = ((high if self.step > 0 else low) - self.easiest) / self.step
        return [round(self.easiest + i * self.step, 4) for i in range(math.floor(count + 1e-6) + 1)]

    @property
    def start(self) -> int:
        return round((self.guess - self.easiest) / self.step)


def needed(seeds: int) -> int:
    """On how many of them a level must hold."""
    return seeds - seeds // 10


def find_limit(
    trial: Callable[[float, int], Figures], levels: Sequence[float], start: int, seeds: int
) -> Figures:
    """A level that holds on enough seeds while the next does not, and its median figures.

    `trial` takes a level and a seed's number, and gives figures, of which `held` is one.
    """
    runs: dict[tuple[int, int], Figures] = {}

    def held(index: int, seed: int) -> bool:
        if (index, seed) not in runs:
            runs[index, seed] = trial(levels[index], seed)
        return bool(runs[index, seed]["held"])

    def is_reliable(index: int) -> bool:
        # Seeds that have failed before go first, since they are the likeliest to settle it.
        failures = [seed for (_, seed), run in runs.items() if not run["held"]]
        tally = {True: 0, False: 0}
        for seed in sorted(range(seeds), key=lambda seed: -failures.count(seed)):
            tally[held(index, seed)] += 1
            if tally[True] == needed(seeds) or tally[False] > seeds - needed(seeds):
                break
        return tally[True] == needed(seeds)

    index = max(_edge(lambda index: held(index, 0), len(levels), start), 0) if levels else -1
    while index >= 0 and not is_reliable(index):
        index -= 1
    while index + 1 < len(levels) and is_reliable(index + 1):
        index += 1
    passes = [run for (level, _), run in runs.items() if level == index and run["held"]]
    numbers = [name for run in passes[:1] for name in run if isinstance(run[name], float)]
    return {
        **{name: median(run[name] for run in passes) for name in numbers},
        "limit": levels[index] if passes else None,
        "capped": bool(passes) and index == len(levels) - 1,
        "trials": [
            {"level": levels[level], "seed": seed}
            | {name: value for name, value in run.items() if not isinstance(value, float)}
            for (level, seed), run in runs.items()
        ],
    }


def _edge(holds: Callable[[int], bool], count: int, start: int) -> int:
    """An index that holds below one that fails, or -1: by doubling strides, then bisection."""
    good, bad, index, stride = -1, count, min(max(start, 0), count - 1), 1
    while good < index < bad:
        if holds(index):
            good, index = index, index + stride
        else:
            bad, index = index, index - stride
        stride *= 2
    return bisect_left(range(count), True, good + 1, bad, key=lambda i: not holds(i)) - 1
