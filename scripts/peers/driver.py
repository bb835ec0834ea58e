"""What the GPU drivers share: their cases, their timing and their rows.

Each is run as DRIVER REPEATS CASE..., and prints one line of JSON for each case. A case is
HxWxZ:f32|f64:poisson:ones|random=ITERATIONS, with the iterations of the long solve.
"""

import json
import math
import statistics
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

Array = Any  # of CuPy or JAX

LEAST_SECONDS = 0.25  # quick solves are repeated for this long


@dataclass(frozen=True)
class Case:
    grid: tuple[int, ...]
    dtype: type
    random: bool
    iterations: int
    repeats: int

    def rhs(self, xp: ModuleType) -> Array:
        """stencilcg's b, made by the array library `xp`: 1, or SplitMix64 scaled to [-1, 1)."""
        if not self.random:
            return xp.ones(self.grid, self.dtype)
        word = np.uint64
        bits = xp.arange(1, math.prod(self.grid) + 1, dtype=word) * word(0x9E3779B97F4A7C15)
        bits = (bits ^ (bits >> word(30))) * word(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> word(27))) * word(0x94D049BB133111EB)
        bits = (bits ^ (bits >> word(31))) >> word(11)
        return (bits.astype(np.float64) * 2.0**-52 - 1).astype(self.dtype).reshape(self.grid)

    def median_seconds(self, work: Callable[[], object], least: float = LEAST_SECONDS) -> float:
        """`work` must return only when the device is done."""
        samples: list[float] = []
        end = time.perf_counter() + least
        while len(samples) < self.repeats or time.perf_counter() < end:
            start = time.perf_counter()
            work()
            samples.append(time.perf_counter() - start)
        return statistics.median(samples)

    def iteration_seconds(self, solve: Callable[[int], Array]) -> tuple[float, Array]:
        """A long solve minus a short one, and the x of a long one, which is the warm-up."""
        x = solve(self.iterations)
        short = max(self.iterations // 6, 1)
        few = self.median_seconds(lambda: solve(short), LEAST_SECONDS / 5)
        many = self.median_seconds(lambda: solve(self.iterations))
        return (many - few) / (self.iterations - short), x


def relative_norm(residual: Array, b: Array) -> Array:
    return ((residual.astype(np.float64) ** 2).sum() / (b.astype(np.float64) ** 2).sum()) ** 0.5


def main(setting: str, measure: Callable[[Case], tuple[float, float]], direct: bool = False) -> int:
    """`measure` gives the seconds and the relative residual. A case that fails costs no other."""
    status = 0
    for job in sys.argv[2:]:
        name, count = job.split("=")
        iterations = 0 if direct else int(count)
        extents, precision, _, rhs = name.split(":")
        grid = tuple(map(int, extents.split("x")))
        dtype = {"f32": np.float32, "f64": np.float64}[precision]
        try:
            seconds, residual = measure(
                Case(grid, dtype, rhs == "random", iterations, int(sys.argv[1]))
            )
        except (MemoryError, RuntimeError):
            traceback.print_exc()
            status = 1
            continue
        row = {"case": name, "setting": setting, "seconds": seconds, "iterations": iterations}
        print(json.dumps(row | {"relative_residual": residual}), flush=True)
    return status
