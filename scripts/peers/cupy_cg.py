"""Times an iteration of CuPy's CG: a cuSPARSE CSR product and cuBLAS vector operations."""

import sys

import cupy as cp
import cupyx.scipy.sparse.linalg as sparse_linalg
from cupyx.scipy import sparse
from driver import Array, Case, main, relative_norm


def laplacian(grid: tuple[int, ...], dtype: type) -> Array:
    height, width, zdim = grid
    offsets = [-width * zdim, -zdim, -1, 0, 1, zdim, width * zdim]
    row = cp.arange(height * width * zdim, dtype=cp.int32)
    i, j, k = row // (width * zdim), row // zdim % width, row % zdim
    keep = cp.stack([i > 0, j > 0, k > 0, row >= 0, k < zdim - 1, j < width - 1, i < height - 1], 1)
    columns = (row[:, None] + cp.array(offsets, cp.int32))[keep]
    values = cp.broadcast_to(cp.array([-1, -1, -1, 6, -1, -1, -1], dtype), keep.shape)[keep]
    starts = cp.concatenate([cp.zeros(1, cp.int32), cp.cumsum(keep.sum(1), dtype=cp.int32)])
    return sparse.csr_matrix((values, columns, starts))


def measure(case: Case) -> tuple[float, float]:
    cp.get_default_memory_pool().free_all_blocks()
    matrix, b = laplacian(case.grid, case.dtype), case.rhs(cp).ravel()

    def solve(iterations: int) -> Array:
        x = sparse_linalg.cg(matrix, b, rtol=0.0, maxiter=iterations)[0]
        cp.cuda.Device().synchronize()
        return x

    seconds, x = case.iteration_seconds(solve)
    return seconds, float(relative_norm(b - matrix @ x, b))


if __name__ == "__main__":
    sys.exit(main("CSR", measure))
