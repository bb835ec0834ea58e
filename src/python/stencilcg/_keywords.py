"""Turns keywords, which are a deck's keys, into the back end's structs. That checks the values."""

import dataclasses
import enum
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from . import _core
from ._arrays import ZERO, Field, as_array, shape_of, to_number, to_values
from ._core import FaceKind, InputError

FACES = ("west", "east", "south", "north", "bottom", "top")
ENDS = (("north", "south"), ("west", "east"), ("bottom", "top"))

Boundary: TypeAlias = Mapping[str, Any]
Keyword: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]
Choice = TypeVar("Choice", bound=enum.Enum)


class Precision(enum.Enum):
    f32 = enum.auto()
    f64 = enum.auto()


def _choose(key: str, name: str, choices: type[Choice]) -> Choice:
    if (choice := choices.__members__.get(str(name).lower())) is None:
        raise InputError(f"{key} must be one of {', '.join(choices.__members__)}, not {name!r}")
    return choice


def to_count(key: str, given: Keyword) -> int:
    number = to_number(key, given)
    if not number.is_integer() or abs(number) >= 2**63:
        raise InputError(f"{key} must be a whole number, not {given!r}")
    return int(number)


def to_settings(shape: Shape, keywords: Mapping[str, Keyword]) -> _core.Settings:
    """`keywords` are those of a deck's [solver]."""
    options = _core.Options()
    precision = Precision.f64
    for key, value in keywords.items():
        if key == "precision":
            precision = _choose(key, value, Precision)
        elif key in ("method", "preconditioner", "control", "format"):
            setattr(options, key, _choose(key, value, type(getattr(options, key))))
        elif key in ("rtol", "xtol"):
            if value is not None:
                setattr(options, key, to_number(key, value))
        elif key == "max_iterations":
            options.max_iterations = to_count(key, value)
        else:
            raise TypeError(f"unknown keyword {key!r}")
    extents = _core.Extents(*(*shape, 1)[:3])
    return _core.Settings(extents, len(shape) == 2, precision is Precision.f32, options)


def grid_shape(fields: Iterable[Field], sizes: Mapping[str, int | None]) -> Shape:
    """That of the first array with the most dimensions, but for the `sizes` that are given."""
    found = max((shape_of(field) for field in fields), key=len, default=())
    shape = [
        to_count(key, size) if size is not None else found[axis] if axis < len(found) else None
        for axis, (key, size) in enumerate(sizes.items())
    ]
    if None in shape[:2]:
        raise InputError("no 2-D or 3-D array gives the grid's size; give height, width and zdim")
    return tuple(size for size in shape if size is not None)


class Face(NamedTuple):
    kind: FaceKind
    value: Field = 0.0
    transfer: Field = 0.0


_NAMED_FACES = {kind.name: Face(kind) for kind in (FaceKind.insulated, FaceKind.periodic)}


def _to_face(name: str, given: Keyword) -> Face:
    if isinstance(given, str):
        if face := _NAMED_FACES.get(given.lower()):
            return face
    elif not isinstance(given, Mapping):
        return Face(FaceKind.held, given)
    elif given.keys() == {"flux"}:
        return Face(FaceKind.flux, given["flux"])
    elif given.keys() == {"transfer", "ambient"}:
        return Face(FaceKind.film, given["ambient"], given["transfer"])
    raise InputError(
        f'boundary.{name} must be a value to hold, "insulated", "periodic", '
        '{"flux": ...} or {"transfer": ..., "ambient": ...}'
    )


def by_face(boundary: Boundary | None, default: Keyword) -> list[Keyword]:
    if boundary is None:
        return [default] * len(FACES)
    if not isinstance(boundary, Mapping):
        raise TypeError("boundary must be a dict of faces")
    for name in boundary:
        if name not in FACES and name != "default":
            raise InputError(f"boundary has no face {name!r}, only {', '.join(FACES)} and default")
    return [boundary.get(name, boundary.get("default", default)) for name in FACES]


def to_faces(boundary: Boundary | None) -> list[Face]:
    return list(map(_to_face, FACES, by_face(boundary, "insulated")))


def _on_face(name: str, field: Field) -> _core.Values:
    key = f"boundary.{name}"
    if type(field) in (float, int):
        return to_values(key, field)
    # The sides of a single layer are lines.
    array = as_array(key, field)
    return to_values(key, array[:, None] if array.ndim == 1 else array)


def face_values(faces: Sequence[Face]) -> list[_core.Values]:
    return [
        ZERO if face.kind is FaceKind.insulated else _on_face(name, face.value)
        for name, face in zip(FACES, faces, strict=True)
    ]


def per_axis(conductivity: Field) -> Sequence[Field]:
    """Three fields if it is a tuple, a short list of fields, or a table with three for a label."""
    if isinstance(conductivity, Mapping):
        entries = conductivity.items()
        if not any(shape_of(value) for _, value in entries):
            return [conductivity]
        if any(shape_of(value) not in ((), (3,)) for _, value in entries):
            raise InputError("conductivity must have one value or three for each label")
        return [
            {label: value[axis] if shape_of(value) else value for label, value in entries}
            for axis in range(3)
        ]
    if not isinstance(conductivity, list | tuple):
        return [conductivity]
    if any(isinstance(item, list | tuple) for item in conductivity):
        return [conductivity]
    if len(conductivity) != 3:
        raise InputError("conductivity must be one field, or three along i, j and k")
    return conductivity


def _to_spacing(spacing: Keyword) -> list[float | list[float]]:
    if not isinstance(spacing, list | tuple) and not shape_of(spacing):
        return [to_number("spacing", spacing)] * 3
    if len(spacing) not in (2, 3):
        raise InputError("spacing must be one number, or a number or a list for each axis")
    axes: Sequence[Keyword] = (*spacing, 1.0)[:3]
    return [
        [to_number("spacing", width) for width in along]
        if shape_of(along)
        else to_number("spacing", along)
        for along in axes
    ]


@dataclasses.dataclass(frozen=True)
class Medium:
    conductivity: Field
    labels: Field
    source: Field
    inflow: Field
    reaction: Field
    capacity: Field
    fixed: Field
    spacing: Keyword
    boundary: Boundary | None
    step: float | None

    def fields(self) -> list[Field]:
        others = self.labels, self.source, self.inflow, self.reaction, self.capacity, self.fixed
        return [*per_axis(self.conductivity), *others]

    def materials(self) -> _core.Materials:
        faces = to_faces(self.boundary)
        return _core.Materials(
            _to_spacing(self.spacing),
            [to_values("conductivity", k, self.labels) for k in per_axis(self.conductivity)],
            to_values("reaction", self.reaction, self.labels),
            to_values("capacity", self.capacity, self.labels),
            to_values("fixed", self.fixed, self.labels),
            [face.kind for face in faces],
            list(map(_on_face, FACES, (face.transfer for face in faces))),
            None if self.step is None else to_number("step", self.step),
        )
