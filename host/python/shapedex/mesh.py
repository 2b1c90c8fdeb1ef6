"""Meshes from files, arrays and other libraries' objects."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, TypeGuard

from . import _core
from .errors import DataError, UsageError
from .options import AnyPath, Options

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_MOST_FILES_AHEAD = 8  # They are not counted against the memory.


class HasTriangles(Protocol):
    """Such as a `trimesh.Trimesh`."""

    @property
    def vertices(self) -> Any: ...

    @property
    def faces(self) -> Any: ...


class PointArray(Protocol):
    """A NumPy array with a row for each point."""

    @property
    def ndim(self) -> int: ...

    def __array__(self) -> Any: ...


class Mesh:
    """An immutable surface, ready to be described. Making one saves reading a file twice.

    Takes a path, an object with `.vertices` and `.faces`, or those two arrays: n x 3 coordinates,
    and m x 3 vertex numbers counted from 0. A point cloud is a path, or an array of n x 3
    floats, which further columns such as normals may follow.
    """

    def __init__(self, source: MeshLike | ArrayLike, faces: ArrayLike | None = None) -> None:
        self._handle: _core.Mesh = _handle_of(source if faces is None else (source, faces))

    @property
    def triangles(self) -> int:
        """Their number, after polygons are cut up."""
        return self._handle.info().triangles

    @property
    def points(self) -> int:
        """Their number in a point cloud, and 0 for a mesh."""
        return self._handle.info().points

    @property
    def area(self) -> float:
        """In the mesh's own unit."""
        return self._handle.info().area

    @property
    def extent(self) -> tuple[float, float, float]:
        """The sides of the bounding box."""
        x, y, z = self._handle.info().extent
        return x, y, z

    @cached_property
    def _size(self) -> tuple[tuple[float, float, float], float]:
        (length, width, height), volume = self._handle.size()
        return (length, width, height), volume

    @property
    def sides(self) -> tuple[float, float, float]:
        """Those of the oriented box, longest first."""
        return self._size[0]

    @property
    def volume(self) -> float | None:
        """None unless the surface is closed."""
        return self._size[1] or None

    @property
    def metres_per_unit(self) -> float | None:
        """None unless a file declared it."""
        return self._handle.info().metres_per_unit or None

    def __repr__(self) -> str:
        if self.points:
            return f"<shapedex.Mesh of {self.points} points>"
        return f"<shapedex.Mesh of {self.triangles} triangles>"


class Part(NamedTuple):
    """An object of a scene or a connected body, with its identical copies."""

    label: str
    """What follows the '#' in its name."""
    copies: int
    centre: tuple[float, float, float]
    """Of the first copy's bounding box."""
    mesh: Mesh
    """The first copy, in the file's coordinates and unit."""


def read_parts(path: AnyPath) -> list[Part]:
    """The parts of a file, largest first. A file of one body has none."""
    return [
        Part(label, copies, centre, Mesh(handle))
        for label, copies, centre, handle in _core.read_parts(os.fsdecode(path))
    ]


MeshLike: TypeAlias = Mesh | AnyPath | HasTriangles | tuple[Any, Any] | PointArray
"""A Mesh, a path, an object with `.vertices` and `.faces`, (vertices, faces), or points."""


def _has_triangles(source: object) -> TypeGuard[HasTriangles]:
    return hasattr(source, "vertices") and hasattr(source, "faces")


def _is_points(source: object) -> TypeGuard[PointArray]:
    """Integers are more likely to be faces that have lost their vertices."""
    kind = getattr(getattr(source, "dtype", None), "kind", None)
    return kind == "f" and getattr(source, "ndim", 0) == 2


def is_one_mesh(source: object) -> TypeGuard[MeshLike]:
    """Tells a mesh from several, even when those are a tuple of two."""
    if isinstance(source, tuple) and len(source) == 2:
        return _is_points(source[0]) or not is_one_mesh(source[0])
    if isinstance(source, Mesh | str | bytes | os.PathLike):
        return True
    return _has_triangles(source) or _is_points(source)


def _triples(values: ArrayLike, name: str, kinds: str, expected: str) -> NDArray[Any]:
    import numpy as np  # Here, so that the command starts without it.

    try:
        array = np.asarray(values)
    except ValueError as error:
        raise UsageError(f"{name} must have the shape (n, 3): {error}") from None
    if array.ndim != 2 or array.shape[1] != 3:
        raise UsageError(f"{name} must have the shape (n, 3), not {array.shape}")
    if array.dtype.kind not in kinds:
        raise TypeError(f"{name} must be {expected}, not {array.dtype}")
    return array


def _from_arrays(vertices: ArrayLike, faces: ArrayLike) -> _core.Mesh:
    points = _triples(vertices, "vertices", "fiu", "real numbers")
    corners = _triples(faces, "faces", "iu", "integers")
    # Narrowing would wrap such numbers round into valid ones.
    if corners.size and not 0 <= corners.min() <= corners.max() < len(points):
        raise DataError(
            f"faces name the vertices {corners.min()} to {corners.max()}, "
            f"but there are {len(points)}"
        )
    return _core.make_mesh(
        points.astype("float64", "C", copy=False), corners.astype("uint32", "C", copy=False)
    )


def _from_points(source: PointArray) -> _core.Mesh:
    rows = source.__array__()
    # A wide array is more likely to have a column for each point, and is refused.
    points = _triples(rows[:, :3] if len(rows) > rows.shape[1] else rows, "points", "f", "floats")
    return _core.make_cloud(points.astype("float64", "C", copy=False))


def _handle_of(source: object) -> _core.Mesh:
    if isinstance(source, _core.Mesh):
        return source
    if isinstance(source, Mesh):
        return source._handle
    if isinstance(source, str | bytes | os.PathLike):
        return _core.read_mesh(os.fsdecode(source))
    if _has_triangles(source):
        return _from_arrays(source.vertices, source.faces)
    if isinstance(source, tuple) and len(source) == 2:
        return _from_arrays(*source)
    if _is_points(source):
        return _from_points(source)
    raise TypeError(
        "a mesh is a path, an object with .vertices and .faces, the tuple (vertices, faces), "
        f"or an array of floats, not {type(source).__name__}"
    )


def handles_of(meshes: MeshLike | Iterable[MeshLike], options: Options) -> Iterator[_core.Mesh]:
    """Reads one mesh or several, a few files ahead of those that are asked for."""
    if is_one_mesh(meshes) or not isinstance(meshes, Iterable):
        yield _handle_of(meshes)
        return
    threads = min(options.get("threads") or len(os.sched_getaffinity(0)), _MOST_FILES_AHEAD)
    ahead: deque[Future[_core.Mesh]] = deque()
    with ThreadPoolExecutor(max(threads, 1)) as pool:
        for source in meshes:
            # Arrays are taken at once, because a generator may fill the same ones again.
            own = source if isinstance(source, str | bytes | os.PathLike) else Mesh(source)
            ahead.append(pool.submit(_handle_of, own))
            if len(ahead) > _MOST_FILES_AHEAD:
                yield ahead.popleft().result()
        yield from map(Future.result, ahead)


def groups_of(
    meshes: MeshLike | Iterable[MeshLike], options: Options
) -> Iterator[list[_core.Mesh]]:
    """Reads as many at a time as fit the memory, in at least one group."""
    most_triangles = (options.get("memory") or 1 << 30) // 128
    group: list[_core.Mesh] = []
    triangles = 0
    for handle in handles_of(meshes, options):
        if triangles > most_triangles:
            yield group
            group, triangles = [], 0
        group.append(handle)
        triangles += max(
            handle.info().triangles, handle.info().points, 256
        )  # A descriptor takes room too.
    yield group
