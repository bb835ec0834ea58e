"""Solvers that are set up once and solve many times."""

import dataclasses
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from . import _core
from ._arrays import ZERO, Array, Field, as_array, kind_of, to_number, to_values
from ._core import InputError
from ._keywords import (
    FACES,
    Boundary,
    Keyword,
    Medium,
    Shape,
    by_face,
    face_values,
    grid_shape,
    to_count,
    to_faces,
    to_settings,
)
from ._results import ConvergenceError, Result

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix
    from scipy.sparse.linalg import LinearOperator

Progress: TypeAlias = bool | Callable[[int, float], object]

_ADVICE = {
    "max_iterations": "raise max_iterations",
    "stagnated": "rounding allows no more; loosen rtol or xtol, or take precision f64",
    "indefinite": "the operator has no single sign; method bicgstab takes any",
    "breakdown": "a value overflowed; take other units, or precision f64",
}


class _ProgressLine:
    """Shows a solve on standard error, a few times a second."""

    def __init__(self) -> None:
        self._shown = -math.inf

    def __call__(self, iterations: int, residual: float) -> None:
        if time.monotonic() - self._shown > 0.2:
            self._shown = time.monotonic()
            print(f"\riteration {iterations}, residual {residual:.1e}", end="", file=sys.stderr)
            sys.stderr.flush()

    def close(self) -> None:
        if self._shown > -math.inf:
            print(file=sys.stderr)


class _LinearSolver:
    def __init__(self, engine: _core.Engine, shape: Shape, options: dict[str, Keyword]) -> None:
        self._engine = engine
        self._shape = shape
        self._options = options

    @property
    def shape(self) -> Shape:
        """That of the grid."""
        return self._shape

    def __repr__(self) -> str:
        options = "".join(f", {key}={value!r}" for key, value in self._options.items())
        cells = " x ".join(map(str, self._shape))
        return f"<{type(self).__name__}: {cells} cells on {_core.backend}{options}>"

    def matrix(self) -> "csr_matrix":
        """The matrix in SciPy's CSR format, with cells numbered as by `x.ravel()`.

        A cell that is fixed or out has the row and the column of the identity.
        """
        from scipy.sparse import csr_matrix

        columns, values = self._engine.matrix()
        size = math.prod(self._shape)
        matrix = csr_matrix((values, columns, np.arange(0, 7 * size + 1, 7)), shape=(size, size))
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return matrix

    def as_preconditioner(self) -> "LinearOperator":
        """An approximate inverse of `matrix()`, for SciPy's solvers.

        It is one V-cycle of the multigrid, or Jacobi for a solver that takes that or BiCGStab.
        """
        from scipy.sparse.linalg import LinearOperator

        def apply(vector: Array) -> Array:
            # The cycle runs in single precision, whose range is narrow.
            scale = math.ldexp(1.0, math.frexp(np.abs(vector).max())[1])
            r = to_values("the vector", np.reshape(vector / scale, self._shape))
            return scale * self._engine.precondition(r).ravel().astype(np.float64)

        size = math.prod(self._shape)
        return LinearOperator((size, size), matvec=apply, rmatvec=apply, dtype=np.float64)

    def _run(self, request: _core.Request, progress: Progress) -> Result:
        line = _ProgressLine() if progress is True else None
        try:
            return Result(**self._engine.solve(request, progress if callable(progress) else line))
        finally:
            if line:
                line.close()


def _converged(result: Result) -> Result:
    if result.status == "converged":
        return result
    message = (
        f"the solve ended as {result.status} after {result.iterations} iterations, with a relative "
        f"residual of {result.relative_residual:.1e}: {_ADVICE[result.status]}"
    )
    raise ConvergenceError(message, result)


class Solver(_LinearSolver):
    """Solves capacity du/dt - div(conductivity grad u) + reaction u = source by finite volumes.

    A field is a number, a 3-D array, a 2-D array that holds for every k, or a dict by label.
    Without a 3-D array or `zdim`, the problem is 2-D.

    Args:
        conductivity: A field, or a tuple of three along i, j and k. 0 takes a cell out.
        labels: An array of whole numbers, for the fields that are dicts.
        source: Added to a unit of volume in a unit of time.
        inflow: The same for a whole cell: wells, watts.
        reaction: For a unit of volume.
        capacity: For a unit of volume; used with `step`.
        fixed: Where it is not zero, a cell keeps its x0.
        spacing: One number, or for each axis a number or the widths of its cells.
        boundary: For "north", "south", "west", "east", "bottom", "top" or "default": a value to
            hold, "insulated" (as all others are), "periodic", {"flux": inward} or
            {"transfer": h, "ambient": u}. Each value is a number or an array over the face.
        step: With one, each solve is a time step of backward Euler.
        height, width, zdim: The grid's size, where no array gives it.
        options: method, preconditioner, precision, rtol, xtol, max_iterations, control and
            format, as in a deck's [solver].

    Raises:
        InputError: A ValueError, for a value that cannot be used.
    """

    def __init__(
        self,
        conductivity: Field = 1.0,
        *,
        labels: Field = None,
        source: Field = 0.0,
        inflow: Field = 0.0,
        reaction: Field = 0.0,
        capacity: Field = 1.0,
        fixed: Field = 0.0,
        spacing: Keyword = 1.0,
        boundary: Boundary | None = None,
        step: float | None = None,
        height: int | None = None,
        width: int | None = None,
        zdim: int | None = None,
        **options: Keyword,
    ) -> None:
        medium = Medium(
            conductivity, labels, source, inflow, reaction, capacity, fixed, spacing, boundary, step
        )
        materials = medium.materials()
        shape = grid_shape(medium.fields(), {"height": height, "width": width, "zdim": zdim})
        super().__init__(_core.Engine(to_settings(shape, options), materials), shape, options)
        self._take(medium)

    @staticmethod
    def from_stencil(
        stencil: Array, zdim: int | None = None, *, fixed: Field = None, **options: Keyword
    ) -> "StencilSolver":
        """A solver for a matrix that is given by its stencil: see StencilSolver."""
        return StencilSolver(stencil, zdim, fixed=fixed, **options)

    def update(self, conductivity: Field = None, **changes: Keyword) -> None:
        """Takes new values for any of the medium's keywords, and keeps the others and its memory.

        It reads all arrays again. Faces that `boundary` does not name stay as they are, and so must
        the grid and the periodic faces.
        """
        if conductivity is not None:
            changes["conductivity"] = conductivity
        if unknown := changes.keys() - vars(self._medium).keys():
            raise TypeError(f"update cannot change {min(unknown)!r}")
        if "boundary" in changes:
            changes["boundary"] = self._boundary_with(changes["boundary"])
        medium = dataclasses.replace(self._medium, **changes)
        self._engine.update(medium.materials())
        self._take(medium)

    def solve(
        self,
        *,
        source: Field = None,
        inflow: Field = None,
        boundary: Boundary | None = None,
        x0: Field = 0.0,
        flux: bool = False,
        progress: Progress = False,
    ) -> Result:
        """Finds the steady state, or takes one time step from `x0`.

        Args:
            source, inflow: In place of the solver's own, for this solve.
            boundary: Likewise for the values of the faces that it names. Their kinds, and a film's
                transfer, must stay the same.
            x0: The first guess, and the values of fixed cells.
            flux: Whether the result should have the flux.
            progress: True for a line on standard error; or a function of the iterations so far and
                the relative residual, which may raise an exception to end the solve.

        Raises:
            ConvergenceError: If the solve falls short. It carries the result.
        """
        kind = kind_of((x0, source, inflow), self._kind)
        request = self._request(source, inflow, boundary, x0, kind, flux)
        return _converged(self._run(request, progress))

    def steps(self, count: int, *, x0: Field = 0.0, **keywords: Keyword) -> Iterator[Result]:
        """Yields the result of each of `count` time steps from `x0`. Keywords are solve's."""
        if self._medium.step is None:
            raise InputError("steps needs a step")
        if (count := to_count("steps", count)) < 1:
            raise InputError("steps must be at least 1")
        for _ in range(count):
            result = self.solve(x0=x0, **keywords)
            yield result
            x0 = result.x

    def _solve_for_flows(self, progress: Progress) -> Result:
        """Without a copy of x."""
        return _converged(self._run(self._request(None, None, None, 0.0, None, False), progress))

    def _take(self, medium: Medium) -> None:
        self._medium = medium
        self._kind = kind_of(medium.fields())
        self._faces = to_faces(medium.boundary)

    def _request(
        self,
        source: Field,
        inflow: Field,
        boundary: Boundary | None,
        x0: Field,
        kind: _core.ArrayKind | None,
        flux: bool,
    ) -> _core.Request:
        medium = self._medium
        return _core.Request(
            to_values("source", medium.source if source is None else source, medium.labels),
            to_values("inflow", medium.inflow if inflow is None else inflow, medium.labels),
            face_values(self._faces) if boundary is None else self._face_values_with(boundary),
            to_values("x0", x0, medium.labels),
            kind,
            bool(flux),
        )

    def _boundary_with(self, boundary: Boundary | None) -> Boundary:
        own = dict(zip(FACES, by_face(self._medium.boundary, "insulated"), strict=True))
        named = zip(FACES, by_face(boundary, None), strict=True)
        return own | {name: face for name, face in named if face is not None}

    def _face_values_with(self, boundary: Boundary) -> Sequence[_core.Values]:
        faces = to_faces(self._boundary_with(boundary))
        for name, new, old in zip(FACES, faces, self._faces, strict=True):
            numbers = np.isscalar(new.transfer) and np.isscalar(old.transfer)
            same = new.transfer == old.transfer if numbers else new.transfer is old.transfer
            if new.kind != old.kind or not same:
                raise InputError(f"boundary.{name} has another kind or transfer; call update first")
        return face_values(faces)


class StencilSolver(_LinearSolver):
    """Solves A x = b for a seven-point operator.

    Args:
        stencil: The coefficients west, east, south, north, bottom, top and centre, in the last
            axis of a (height, width, 7) or (height, width, zdim, 7) array.
        zdim: The cells along k, for the first of those. Without it there is one layer.
        fixed: Where it is not zero, a cell keeps its x0.
        options: As for Solver.
    """

    def __init__(
        self, stencil: Array, zdim: int | None = None, *, fixed: Field = None, **options: Keyword
    ) -> None:
        array = as_array("stencil", stencil)
        if array.ndim not in (3, 4) or array.shape[-1] != 7:
            raise InputError(
                f"stencil has the shape {tuple(array.shape)}, "
                "but must have (height, width, 7) or (height, width, zdim, 7)"
            )
        shape = grid_shape([array[..., 0]], {"height": None, "width": None, "zdim": zdim})
        parts = [array] if array.ndim == 3 else [array[..., slot] for slot in range(7)]
        engine = _core.Engine(
            to_settings(shape, options),
            [to_values("stencil", part) for part in parts],
            None if fixed is None else to_values("fixed", fixed),
        )
        super().__init__(engine, shape, options)
        self._kind = kind_of([stencil])

    def solve(
        self,
        rhs: Field = 1.0,
        *,
        x0: Field = 0.0,
        boundary: Boundary | None = None,
        progress: Progress = False,
    ) -> Result:
        """As Solver.solve. `boundary` gives faces a number, which x has just outside; else 0."""
        faces = zip(FACES, by_face(boundary, 0.0), strict=True)
        request = _core.Request(
            to_values("rhs", rhs),
            ZERO,
            [_core.Values(to_number(f"boundary.{name}", value)) for name, value in faces],
            to_values("x0", x0),
            kind_of((x0, rhs), self._kind),
            False,
        )
        result = self._run(request, progress)
        result.flow = {}
        return _converged(result)
