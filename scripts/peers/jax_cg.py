"""Times an iteration of JAX's CG on a stencil with coefficients for each column, fused by XLA."""

import sys

import jax
import jax.numpy as jnp
from driver import Array, Case, main, relative_norm

MOVES = [(1, -1), (1, 1), (0, 1), (0, -1), (2, -1), (2, 1)]  # axis and step, in the slots' order


def apply(c: Array, x: Array) -> Array:
    def shifted(axis: int, step: int) -> Array:
        padding = [(-step, step, 0) if a == axis else (0, 0, 0) for a in range(3)]
        return jax.lax.pad(x, jnp.zeros((), x.dtype), padding)

    return sum((c[slot] * shifted(*move) for slot, move in enumerate(MOVES)), c[6] * x)


def solve(c: Array, b: Array, iterations: int) -> Array:
    return jax.scipy.sparse.linalg.cg(lambda x: apply(c, x), b, tol=0.0, maxiter=iterations)[0]


def measure(case: Case) -> tuple[float, float]:
    # Outside jit, each operation would be compiled on its own for each size.
    c, b = jax.jit(
        lambda: (jnp.full((7, *case.grid[:2], 1), -1, case.dtype).at[6].set(6), case.rhs(jnp))
    )()
    compiled = jax.jit(solve)
    seconds, x = case.iteration_seconds(lambda count: compiled(c, b, count).block_until_ready())
    return seconds, float(jax.jit(lambda c, b, x: relative_norm(b - apply(c, x), b))(c, b, x))


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    sys.exit(main(f"matrix-free, {jax.default_backend()}", measure))
