"""Copies, changed versions and leaks."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, Unpack, cast

from . import _core
from .errors import UsageError
from .mesh import Mesh, MeshLike
from .options import DiffOptions

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class DuplicateFile(NamedTuple):
    """A model's file."""

    bytes: int
    modified: int
    """In seconds since 1970. For a member of an archive, the archive's."""
    is_in_archive: bool


class _Pair(NamedTuple):
    group: int | None
    """From 1. A scaled, mirrored or changed pair that was not allowed has none."""
    a: str
    """In a group of one collection, the model to keep."""
    b: str
    """With `against`, a model of that index."""
    kind: Literal[
        "same bytes",
        "same geometry",
        "remeshed",
        "scaled",
        "mirrored",
        "changed",
        "is contained in",
        "contains",
    ]
    """The last two pair a file with a part of another, such as "plate.3mf#Bracket"."""
    deviation: float
    """The largest distance between the surfaces, over the diameter of `a`."""
    scale: float
    mirrored: bool
    transform: NDArray[np.float64]
    """The 4 x 4 matrix that takes (x, y, z, 1) of `b` onto `a`."""


class DuplicatePair(_Pair):
    """Two models whose surfaces were aligned and measured: a named tuple, with more attributes."""

    gap: float
    """The largest distance between the surfaces, in millimetres."""
    shared: float
    """The share of their area that coincides."""
    file_a: DuplicateFile
    file_b: DuplicateFile


@dataclass(frozen=True, eq=False)
class Duplicates:
    """Verified pairs, by group. Iterating gives the pairs."""

    pairs: list[DuplicatePair]
    skipped: dict[str, str]
    """The files that have changed or gone since they were indexed, each with its cause."""
    redundant_bytes: int = 0
    """What removing the copies would free."""

    def __len__(self) -> int:
        return len(self.pairs)

    def __iter__(self) -> Iterator[DuplicatePair]:
        return iter(self.pairs)

    def groups(self) -> list[list[str]]:
        """The names in each group, with the one to keep first."""
        members: dict[int, list[str]] = {}
        for pair in self.pairs:
            if pair.group is not None:
                members.setdefault(pair.group, []).extend((pair.a, pair.b))
        return [list(dict.fromkeys(names)) for names in members.values()]


class Suspect(NamedTuple):
    """A test model whose nearest training model is unusually near."""

    test: str
    train: str
    distance: float
    next_distance: float


@dataclass(frozen=True, eq=False)
class Leaks:
    """Test models, each in one list at most. One whose file could not be judged is in none."""

    copies: list[str]
    changed: list[str]
    suspects: list[Suspect]
    clean: list[str] = field(repr=False)
    summary: str
    duplicates: Duplicates = field(repr=False)
    """The pairs behind `copies` and `changed`."""


class Region(NamedTuple):
    """A connected patch of change. Lengths are in millimetres, along A's axes."""

    change: Literal["added", "removed"]
    gap: float
    place: tuple[float, float, float]
    """The middle of the box around it."""
    size: tuple[float, float, float]
    area: float


class DiffSurface(NamedTuple):
    """A mesh, cut along the outlines of the changes, in A's coordinates."""

    vertices: NDArray[np.float64]
    faces: NDArray[np.uint32]
    gaps: NDArray[np.float32]
    """By vertex, in millimetres: 0 where the meshes coincide, negative where B has less."""


@dataclass(frozen=True, eq=False)
class Diff:
    """Where meshes A and B differ by more than meshing and rounding explain."""

    gap: float
    """The largest distance between the surfaces, in millimetres."""
    shared: float
    """The share of their area that coincides."""
    transform: NDArray[np.float64]
    """The 4 x 4 matrix that takes (x, y, z, 1) of B onto A."""
    scale: float
    mirrored: bool
    regions: list[Region]
    """The largest gap first. There is none between copies."""
    surfaces: list[DiffSurface] = field(repr=False)
    """A and B."""


def diff(a: MeshLike, b: MeshLike, /, **options: Unpack[DiffOptions]) -> Diff:
    """Lays `b` on `a` by what they have in common, and finds each patch of change."""
    paths = [os.fsdecode(m) if isinstance(m, str | bytes | os.PathLike) else "" for m in (a, b)]
    output = options.get("coloured")
    if output and os.path.realpath(output) in map(os.path.realpath, filter(None, paths)):
        raise UsageError(f"{output} is named twice; each output needs its own file")
    return cast(Diff, _core.diff(Mesh(a)._handle, Mesh(b)._handle, paths, **options))
