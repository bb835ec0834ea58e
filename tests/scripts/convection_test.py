"""Checks input/convection.toml against SciPy's direct solver. usage: convection_test.py PROGRAM"""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import spsolve

DECK = str(Path(__file__).resolve().parents[2] / "input/convection.toml")
HEIGHT, WIDTH, ZDIM = 15, 22, 11


def expected_solution() -> NDArray[np.float64]:
    def along(matrices: list[sparse.spmatrix]) -> sparse.spmatrix:
        return sparse.kron(sparse.kron(matrices[0], matrices[1]), matrices[2])

    sizes = (HEIGHT, WIDTH, ZDIM)
    eyes = [sparse.identity(n) for n in sizes]
    peclet = np.geomspace(0.1, 10, HEIGHT)
    upwind = sparse.diags([-1, 1], [-1, 0], (WIDTH, WIDTH))
    matrix = along([sparse.diags(peclet), upwind, eyes[2]])
    for axis, n in enumerate(sizes):
        second = sparse.diags([-1, 2, -1], [-1, 0, 1], (n, n))
        matrix += along([*eyes[:axis], second, *eyes[axis + 1 :]])
    inflow = np.zeros(sizes)
    inflow[:, 0, :] = 1 + peclet[:, None]
    return spsolve(matrix.tocsc(), inflow.ravel()).reshape(sizes)


class Convection(unittest.TestCase):
    def test_matches_scipy(self) -> None:
        expected = expected_solution()
        for setting, rtol in [
            ("solver.preconditioner=none", 1e-11),
            ("solver.preconditioner=jacobi", 1e-11),
            ("solver.control=host", 1e-11),
            ("solver.format=csr", 1e-11),
            ("solver.format=ell", 1e-11),
            ("solver.precision=f32", 1e-6),
        ]:
            with self.subTest(setting), tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "x.npy"
                command = [sys.argv[1], "solve", DECK, f"-m={HEIGHT}", f"-n={WIDTH}", f"-k={ZDIM}"]
                command += ["--set", setting, "--set", f"output.solution={path}"]
                command += ["--set", f"solver.rtol={rtol}", "--set", "checks.validate=full"]
                subprocess.run(command, check=True)
                np.testing.assert_allclose(np.load(path), expected, atol=100 * rtol)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
