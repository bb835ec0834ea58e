"""Planes through a solution. x, y and z run along i, j and k, as in a .vti file."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from .inputs import InputError, literal
from .panels import panels

INDICES = "ijk"


class Plane(NamedTuple):
    axis: int
    position: int


def load(path: Path) -> Any:  # noqa: ANN401
    """Maps the file, so that only the planes are read."""
    try:
        values = np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise InputError(f"{path} is not a .npy file: {error}") from error
    if values.ndim != 3 or values.size == 0 or values.dtype.kind not in "biuf":
        raise InputError(f"{path} does not hold real numbers of shape (height, width, zdim)")
    return values


def draw(path: Path, planes: list[Plane], spacing: list[float] | None, label: str) -> Figure:
    values = load(path)
    planes = planes or [Plane(axis, values.shape[axis] // 2) for axis in (2, 1, 0)]
    for axis, position in planes:
        if position >= values.shape[axis]:
            raise InputError(f"{INDICES[axis]} must be less than {values.shape[axis]} in {path}")
    cuts = [np.array(values.swapaxes(0, axis)[position], float) for axis, position in planes]
    finite = np.concatenate([cut[np.isfinite(cut)] for cut in cuts])
    low, high = (finite.min(), finite.max()) if finite.size else (0, 1)

    names, steps = ("xyz", spacing) if spacing else (INDICES, [1.0] * 3)
    figure, all_axes = panels(len(planes), columns=3, width=3.7)
    for axes, (axis, position), cut in zip(all_axes, planes, cuts, strict=True):
        across, up = (other for other in range(3) if other != axis)
        ends = [(n - 0.5) * steps[a] for a in (across, up) for n in (0, values.shape[a])]
        proportion = (ends[1] - ends[0]) / (ends[3] - ends[2])
        image = axes.imshow(
            cut if axis == 2 else cut.T,  # the swap has already transposed a plane of k
            origin="lower",
            extent=ends,
            aspect="equal" if 0.1 < proportion < 10 else "auto",
            cmap="inferno",
            vmin=low,
            vmax=high,
        )
        axes.set(title=f"{INDICES[axis]} = {position}", xlabel=names[across], ylabel=names[up])
    figure.colorbar(image, ax=all_axes, label=literal(label), shrink=0.85)
    return figure
