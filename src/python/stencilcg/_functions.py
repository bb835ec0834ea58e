"""Solves in one call."""

from collections import deque
from typing import Literal, overload

import numpy as np

from ._arrays import Array, Field, shape_of
from ._core import InputError
from ._keywords import ENDS, Keyword, per_axis
from ._results import Result
from ._solvers import Progress, Solver


def solve(
    conductivity: Field = 1.0,
    *,
    x0: Field = 0.0,
    steps: int | None = None,
    flux: bool = False,
    progress: Progress = False,
    **keywords: Keyword,
) -> Result:
    """Finds a medium's steady state; or, with `step` and `steps`, its state after those from `x0`.

    The keywords are those of Solver and of Solver.solve.
    """
    if (steps is None) != (keywords.get("step") is None):
        raise InputError("step and steps go together")
    sizes: dict[str, Keyword] = dict(zip(("height", "width", "zdim"), shape_of(x0), strict=False))
    solver = Solver(conductivity, **(sizes | keywords))
    if steps is None:
        return solver.solve(x0=x0, flux=flux, progress=progress)
    return deque(solver.steps(steps, x0=x0, flux=flux, progress=progress), maxlen=1)[0]


def _through(
    name: Literal["effective_conductivity", "tortuosity"],
    image: Field,
    axis: int | None,
    progress: Progress,
    keywords: dict[str, Keyword],
) -> float | Array:
    """A property from solves with the two faces of an axis held at 1 and 0."""
    sides = keywords.pop("boundary", None) or {}
    if "conductivity" in keywords:
        keywords["labels"] = image
    else:
        keywords["conductivity"] = image
    rank = max(len(shape_of(field)) for field in per_axis(image))
    dimensions = 3 if keywords.get("zdim") or rank != 2 else 2
    if axis is not None and axis not in range(-dimensions, dimensions):
        raise InputError(f"axis is {axis}, but the image has {dimensions} dimensions")

    def along(low: str, high: str) -> float:
        solver = Solver(boundary={**sides, low: 1.0, high: 0.0}, **keywords)
        result = solver._solve_for_flows(progress)
        if result.effective_conductivity is None:
            raise InputError(f"{name} has no meaning where anything but two faces drives a flow")
        if (value := getattr(result, name)) is None:
            raise InputError(f"{name} has no meaning unless all conducting cells are alike")
        return float(value)

    ends = ENDS[:dimensions]
    return np.array([along(*pair) for pair in ends]) if axis is None else along(*ends[axis])


@overload
def effective_conductivity(
    image: Field, axis: int, *, progress: Progress = ..., **keywords: Keyword
) -> float: ...
@overload
def effective_conductivity(
    image: Field, axis: None = ..., *, progress: Progress = ..., **keywords: Keyword
) -> Array: ...
def effective_conductivity(
    image: Field, axis: int | None = None, *, progress: Progress = False, **keywords: Keyword
) -> float | Array:
    """That of a uniform block which passes the same flow, along one axis or in an array for each.

    `image` is each cell's conductivity, for which bools will do; or its label, if the keyword
    `conductivity` gives a dict. The other keywords are Solver's, and `boundary` sets the sides.
    """
    return _through("effective_conductivity", image, axis, progress, keywords)


@overload
def tortuosity(
    image: Field, axis: int, *, progress: Progress = ..., **keywords: Keyword
) -> float: ...
@overload
def tortuosity(
    image: Field, axis: None = ..., *, progress: Progress = ..., **keywords: Keyword
) -> Array: ...
def tortuosity(
    image: Field, axis: int | None = None, *, progress: Progress = False, **keywords: Keyword
) -> float | Array:
    """The tortuosity factor of the conducting cells, taking arguments as effective_conductivity.

    It is their conductivity times their share of the volume, closed pores included, over the
    effective conductivity; and infinite if no path leads through.
    """
    return _through("tortuosity", image, axis, progress, keywords)
