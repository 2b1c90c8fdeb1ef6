"""Meshes from files, arrays and other libraries' objects."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard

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


class Mesh:
    """An immutable surface, ready to be described. Making one saves reading a file twice.

    Takes a path, an object with `.vertices` and `.faces`, or those two arrays: n x 3 coordinates,
    and m x 3 vertex numbers counted from 0.
    """

    def __init__(self, source: MeshLike | ArrayLike, faces: ArrayLike | None = None) -> None:
        self._handle: _core.Mesh = _handle_of(source if faces is None else (source, faces))

    @property
    def triangles(self) -> int:
        """Their number, after polygons are cut up."""
        return self._handle.info().triangles

    @property
    def area(self) -> float:
        """In the mesh's own unit."""
        return self._handle.info().area

    @property
    def extent(self) -> tuple[float, float, float]:
        """The sides of the bounding box."""
        x, y, z = self._handle.info().extent
        return x, y, z

    @property
    def metres_per_unit(self) -> float | None:
        """None unless a file declared it."""
        return self._handle.info().metres_per_unit or None

    def __repr__(self) -> str:
        return f"<shapedex.Mesh of {self.triangles} triangles>"


MeshLike: TypeAlias = Mesh | AnyPath | HasTriangles | tuple[Any, Any]
"""A Mesh, a path, an object with `.vertices` and `.faces`, or the pair (vertices, faces)."""


def _has_triangles(source: object) -> TypeGuard[HasTriangles]:
    return hasattr(source, "vertices") and hasattr(source, "faces")


def is_one_mesh(source: object) -> TypeGuard[MeshLike]:
    """Tells a mesh from several, even when those are a tuple of two."""
    if isinstance(source, tuple) and len(source) == 2 and not is_one_mesh(source[0]):
        return True
    return isinstance(source, Mesh | str | bytes | os.PathLike) or _has_triangles(source)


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


def _handle_of(source: object) -> _core.Mesh:
    if isinstance(source, Mesh):
        return source._handle
    if isinstance(source, str | bytes | os.PathLike):
        return _core.read_mesh(os.fsdecode(source))
    if _has_triangles(source):
        return _from_arrays(source.vertices, source.faces)
    if isinstance(source, tuple) and len(source) == 2:
        return _from_arrays(*source)
    raise TypeError(
        "a mesh is a path, an object with .vertices and .faces, or the tuple (vertices, faces), "
        f"not {type(source).__name__}"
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
        triangles += max(handle.info().triangles, 256)  # A descriptor takes room too.
    yield group
