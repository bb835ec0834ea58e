"""Times a direct solve of the Laplacian by sine transforms in CuPy, without its set-up.

This is the fastest way to solve the uniform problem on a GPU, and it applies to no other.
"""

import sys

import cupy as cp
from driver import Array, Case, main, relative_norm


def measure(case: Case) -> tuple[float, float]:
    n = case.n
    angle = cp.arange(1, n + 1) * cp.pi / (n + 1)
    sine = cp.sin(cp.outer(cp.arange(1, n + 1), angle)) * (2 / (n + 1)) ** 0.5
    mode = 2 - 2 * cp.cos(angle)
    eigenvalues = mode[:, None, None] + mode[None, :, None] + mode
    b = case.rhs(cp)

    def transform(u: Array) -> Array:
        u = sine @ (u.reshape(-1, n) @ sine).reshape(n, n, n)
        return (sine @ u.reshape(n, -1)).reshape(n, n, n)

    def solve() -> Array:
        x = transform(transform(b) / eigenvalues)
        cp.cuda.Device().synchronize()
        return x

    x = solve()
    seconds = case.median_seconds(solve)
    padded = cp.pad(x, 1)
    neighbours: Array = sum(cp.roll(padded, step, axis) for axis in range(3) for step in (-1, 1))
    return seconds, float(relative_norm(b - 6 * x + neighbours[1:-1, 1:-1, 1:-1], b))


if __name__ == "__main__":
    sys.exit(main("set-up left out on both sides", 0, measure))
