"""Collections of meshes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack, cast, overload

from . import _core
from .duplicates import Duplicates, Leaks
from .mesh import MeshLike, groups_of, is_one_mesh
from .options import (
    AnyPath,
    DuplicateOptions,
    EvalOptions,
    IndexOptions,
    LabelOptions,
    MetricOptions,
    Options,
    RankOptions,
)
from .results import Descriptors, Hits, Neighbors, Prediction, Summary
from .scores import Evaluation

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def _paths_of(paths: AnyPath | Iterable[AnyPath]) -> list[str]:
    if isinstance(paths, str | bytes | os.PathLike):
        return [os.fsdecode(paths)]
    return [os.fsdecode(path) for path in paths]


class Index:
    """The descriptors of a collection, in a folder that the command can use too.

    `Index(path)` opens one as it stands: other writers do not change this object. Models are
    numbered in the order of `names`. Threads may share an index, and a pickled one opens again.
    """

    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path).absolute()
        self._open()

    def _open(self) -> None:
        # One attribute, so that a thread never sees the names of another state.
        self._state = _State(_core.open_index(self.path))

    @classmethod
    def open(cls, path: AnyPath) -> Self:
        """Opens an index that exists; the same as `Index(path)`."""
        return cls(path)

    @classmethod
    def build(
        cls, meshes: AnyPath | Iterable[AnyPath], path: AnyPath, **options: Unpack[IndexOptions]
    ) -> Self:
        """Indexes files, archives and folders into `path`, or brings that index up to date.

        Files that cannot be read are logged, and listed in `skipped`. Work is committed as it goes,
        so after an interruption the same call finishes the job.
        """
        _core.update(Path(path), _paths_of(meshes), **options)
        return cls(path)

    @classmethod
    def merge(
        cls, parts: Iterable[Index | AnyPath], path: AnyPath, **options: Unpack[Options]
    ) -> Self:
        """Adds indexes that share a recipe to the one at `path`, which is created if need be."""
        if not isinstance(parts, str):
            parts = [part.path if isinstance(part, Index) else part for part in parts]
        _core.merge(_paths_of(cast("Iterable[AnyPath]", parts)), Path(path), **options)
        return cls(path)

    def update(
        self, meshes: AnyPath | Iterable[AnyPath] | None = None, **options: Unpack[IndexOptions]
    ) -> Summary:
        """Reads the new and changed files among `meshes`, by default in the folders of `roots`.

        This object then shows the new state. An index does not remember earlier exclusions.
        """
        paths = _paths_of(self.roots.values() if meshes is None else meshes)
        summary = Summary(**_core.update(self.path, paths, **options))
        self._open()
        return summary

    def __len__(self) -> int:
        return self._state.handle.size()

    def __repr__(self) -> str:
        return f"<shapedex.Index of {len(self)} models at {self.path}>"

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.path,)

    @property
    def names(self) -> tuple[str, ...]:
        """Each model's root's alias, then its path below that root."""
        return self._state.names()

    @property
    def roots(self) -> dict[str, Path]:
        """The indexed folders, by alias."""
        return self._state.handle.roots()

    @property
    def skipped(self) -> dict[str, str]:
        """The files that could not be read, each with its cause."""
        return self._state.handle.skipped()

    @property
    def recipe(self) -> str:
        """All that decides the descriptors, as TOML."""
        return self._state.handle.recipe()

    @overload
    def query(  # type: ignore[overload-overlap]
        self,
        meshes: MeshLike,
        /,
        k: int | None = None,
        *,
        radius: float | None = None,
        **options: Unpack[MetricOptions],
    ) -> Hits: ...
    @overload
    def query(
        self,
        meshes: Iterable[MeshLike],
        /,
        k: int | None = None,
        *,
        radius: float | None = None,
        **options: Unpack[MetricOptions],
    ) -> Neighbors: ...
    def query(
        self,
        meshes: MeshLike | Iterable[MeshLike],
        /,
        k: int | None = None,
        *,
        radius: float | None = None,
        **options: Unpack[MetricOptions],
    ) -> Hits | Neighbors:
        """Finds the models nearest to a mesh, or to each of several.

        A mesh is a path, an object with `.vertices` and `.faces`, or the tuple (vertices, faces).
        `k` is 10 by default; `radius` alone gives all models within it. Ties rank by name.
        """
        state = self._state
        groups = groups_of(meshes, options)
        lists = _core.query(state.handle, groups, k=k, radius=radius, **options)
        if not is_one_mesh(meshes):
            return Neighbors(**lists, names=state.names())
        # Making every name would take longer than the search.
        names = [state.handle.name(model) for model in lists["models"].tolist()]
        return Hits(names, lists["models"], lists["distances"])

    def neighbors(
        self,
        k: int | None = None,
        *,
        radius: float | None = None,
        against: Index | AnyPath | None = None,
        approximate: bool = False,
        **options: Unpack[MetricOptions],
    ) -> Neighbors:
        """Finds each model's nearest among the others, or among all of `against`.

        `approximate` is quicker on large collections, and may miss a few.
        """
        state, other = self._state, _state_of(against)
        lists = _core.neighbors(
            state.handle,
            _handle_of(other),
            k=k,
            radius=radius,
            approximate=approximate,
            **options,
        )
        return Neighbors(**lists, names=(other or state).names())

    def compare(
        self, against: Index | AnyPath | None = None, **options: Unpack[MetricOptions]
    ) -> NDArray[np.float32]:
        """Gives the distance from each model (rows) to each model of this index or of `against`."""
        matrix = _core.compare(self._state.handle, _handle_of(_state_of(against)), **options)
        return cast("NDArray[np.float32]", matrix)

    def write_matrix(
        self,
        path: AnyPath,
        *,
        against: Index | AnyPath | None = None,
        labels: AnyPath | None = None,
        **options: Unpack[MetricOptions],
    ) -> None:
        """Writes what `compare` gives as .npy, .matrix or .csv, without holding it in memory.

        `labels` picks and orders the rows. The same call resumes one that was interrupted.
        """
        other = _handle_of(_state_of(against))
        _core.write_matrix(self._state.handle, other, Path(path), labels=labels, **options)

    def duplicates(
        self, against: Index | AnyPath | None = None, **options: Unpack[DuplicateOptions]
    ) -> Duplicates:
        """Finds copies and changed versions, proved on their files.

        They are within this index, or between it and `against`: another index, or a file, archive
        or folder that is in none.
        """
        other, files = _index_or_files(against)
        return Duplicates._of(_core.duplicates(self._state.handle, other, files, **options))

    def redundant(
        self, against: Index | AnyPath | None = None, **options: Unpack[DuplicateOptions]
    ) -> list[Path]:
        """Gives the files that are safe to remove, since a copy of each stays. It removes none."""
        other, files = _index_or_files(against)
        return _core.redundant(self._state.handle, other, files, **options)

    def leaks(
        self,
        train: Index | AnyPath,
        folder: AnyPath | None = None,
        **options: Unpack[DuplicateOptions],
    ) -> Leaks:
        """Checks this index, a test set, against a training set.

        `folder` gets clean.txt and suspects.csv.
        """
        other = (train if isinstance(train, Index) else Index(train))._state.handle
        return Leaks._of(_core.leaks(self._state.handle, other, folder or "", **options))

    def evaluate(self, **options: Unpack[EvalOptions]) -> Evaluation:
        """Scores retrieval, with each model in turn as the query."""
        return evaluate(self, **options)

    def classify(
        self,
        meshes: MeshLike | Iterable[MeshLike],
        /,
        k: int | None = None,
        *,
        method: Literal["neighbors", "means"] = "neighbors",
        **options: Unpack[LabelOptions],
    ) -> list[Prediction]:
        """Labels each mesh by a vote of the `k` nearest models, or of the nearest class means."""
        groups = groups_of(meshes, options)
        found = _core.classify(self._state.handle, groups, k=k, method=method, **options)
        return [Prediction(*facts) for facts in found]

    def descriptors(self, **options: Unpack[Options]) -> Descriptors:
        """Gives every model's descriptor, key and pose."""
        return Descriptors(**_core.descriptors(self._state.handle, **options))

    def export(self, folder: AnyPath, **options: Unpack[Options]) -> None:
        """Writes `descriptors` and `names` as files. Replaces only an earlier export."""
        _core.export(self._state.handle, Path(folder), **options)


def evaluate(source: Index | AnyPath, /, **options: Unpack[EvalOptions]) -> Evaluation:
    """Scores retrieval by an index, or by a file of distances, similarities or embeddings."""
    sources, against, rest = _method_of(source, options)
    return Evaluation._of(_core.evaluate(sources, against, **rest))


def rank(
    source: Index | AnyPath,
    folder: AnyPath,
    /,
    k: int | None = None,
    *,
    style: Literal["plain", "headed", "distance-first", "shapenet"] = "plain",
    **options: Unpack[RankOptions],
) -> int:
    """Writes a ranked list for each query, as SHREC tracks ask, and returns their number."""
    sources, against, rest = _method_of(source, options)
    return _core.rank(sources, against, Path(folder), k=k, style=style, **rest)


def _method_of(
    source: Index | AnyPath, options: Mapping[str, Any]
) -> tuple[list[object], _core.Index | None, dict[str, Any]]:
    rest = dict(options)
    fused = rest.pop("fuse", None)
    fused = [fused] if isinstance(fused, Index | str | os.PathLike) else fused or []
    sources: list[object] = [
        _handle_of(_state_of(one)) if isinstance(one, Index) or Path(one).is_dir() else Path(one)
        for one in (source, *fused)
    ]
    return sources, _handle_of(_state_of(rest.pop("against", None))), rest


class _State:
    """An open index, and its names once they have been asked for."""

    def __init__(self, handle: _core.Index) -> None:
        self.handle = handle
        self._names: tuple[str, ...] | None = None

    def names(self) -> tuple[str, ...]:
        if self._names is None:
            self._names = tuple(self.handle.names())
        return self._names


def _state_of(index: Index | AnyPath | None) -> _State | None:
    if index is None:
        return None
    return (index if isinstance(index, Index) else Index(index))._state


def _index_or_files(against: Index | AnyPath | None) -> tuple[_core.Index | None, list[Path]]:
    if against is None or isinstance(against, Index) or _core.is_index(Path(against)):
        return _handle_of(_state_of(against)), []
    return None, [Path(against)]


def _handle_of(state: _State | None) -> _core.Index | None:
    return state.handle if state else None
