"""What needs no index."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, Unpack, cast, overload

from . import _core
from .mesh import Mesh, MeshLike, handles_of, is_one_mesh
from .options import MatchOptions, RecipeOptions
from .results import Descriptor, Descriptors, Device, Match, ScanFit


@overload
def describe(meshes: MeshLike, /, **options: Unpack[RecipeOptions]) -> Descriptor: ...  # type: ignore[overload-overlap]
@overload
def describe(meshes: Iterable[MeshLike], /, **options: Unpack[RecipeOptions]) -> Descriptors: ...
def describe(
    meshes: MeshLike | Iterable[MeshLike], /, **options: Unpack[RecipeOptions]
) -> Descriptor | Descriptors:
    """Gives the descriptor of a mesh, or those of several, as an index would store them.

    A mesh is a path, an object with `.vertices` and `.faces`, or the tuple (vertices, faces).
    Several are all held in memory at once; for a whole collection, use `Index.descriptors`.
    """
    found = cast(Descriptors, _core.describe(list(handles_of(meshes, options)), **options))
    return found[0] if is_one_mesh(meshes) else found


@overload
def match(
    a: MeshLike, b: MeshLike, /, *, partial: Literal[True], **options: Unpack[MatchOptions]
) -> ScanFit: ...
@overload
def match(a: MeshLike, b: MeshLike, /, **options: Unpack[MatchOptions]) -> Match: ...
def match(
    a: MeshLike, b: MeshLike, /, *, partial: bool = False, **options: Unpack[MatchOptions]
) -> Match | ScanFit:
    """Finds correspondences between two meshes, and the transform that lays `b` on `a`.

    With `partial`, or if it is a point cloud, `b` is a scan of part of `a`, and is only laid on it.
    """
    found = _core.match(Mesh(a)._handle, Mesh(b)._handle, partial=partial, **options)
    return cast("Match | ScanFit", found)


def presets() -> list[str]:
    """The names of the built-in recipes."""
    return _core.presets()


def devices() -> list[Device]:
    """The processor and every GPU, or why there is none. Runs the GPU self-test."""
    return _core.devices()
