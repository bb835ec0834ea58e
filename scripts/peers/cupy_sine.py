"""Times a direct solve of the Laplacian by sine transforms in CuPy, without its set-up.

This is the fastest way to solve the uniform problem on a GPU, and it applies to no other.
"""

import sys

import cupy as cp
from driver import Array, Case, main, relative_norm


def sine_modes(n: int) -> tuple[Array, Array]:
    """The eigenvectors and eigenvalues of the Laplacian along one axis."""
    angle = cp.arange(1, n + 1) * cp.pi / (n + 1)
    sine = cp.sin(cp.outer(cp.arange(1, n + 1), angle)) * (2 / (n + 1)) ** 0.5
    return sine, 2 - 2 * cp.cos(angle)


def measure(case: Case) -> tuple[float, float]:
    height, _, zdim = case.grid
    (sine_i, mode_i), (sine_j, mode_j), (sine_k, mode_k) = map(sine_modes, case.grid)
    eigenvalues = mode_i[:, None, None] + mode_j[None, :, None] + mode_k
    b = case.rhs(cp)

    def transform(u: Array) -> Array:
        u = sine_j @ (u.reshape(-1, zdim) @ sine_k).reshape(case.grid)
        return (sine_i @ u.reshape(height, -1)).reshape(case.grid)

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
    sys.exit(main("set-up left out on both sides", measure, direct=True))
