"""Collections of meshes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, cast, overload

from . import _core
from .duplicates import Duplicates, Leaks
from .mesh import MeshLike, groups_of, is_one_mesh, read_parts
from .options import (
    AnyPath,
    ClassifyOptions,
    DuplicateOptions,
    EvalOptions,
    IndexOptions,
    MatrixOptions,
    MetricOptions,
    NeighborsOptions,
    Options,
    QueryOptions,
    RankOptions,
)
from .results import Descriptors, Hits, Neighbors, PartPlace, Prediction, Size, Summary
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
    It keeps its devices, and what a search has prepared, so later searches are quicker.
    """

    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path).absolute()
        self._session = _core.Session()
        self._open()

    def _open(self) -> None:
        # One attribute, so that a thread never sees the names of another state.
        self._state = _State(_core.open_index(self.path))
        self._session.drop_searchers()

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
        summary = cast(Summary, _core.update(self.path, paths, session=self._session, **options))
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
    def part_names(self) -> tuple[str, ...]:
        """Those of an index built with `parts=True`. Parts are numbered after the models."""
        return self._state.all_names()[len(self) :]

    def size_of(self, model: int | str) -> Size | None:
        """Measures a model or part, by number or name. None if an early release indexed it."""
        return cast("Size | None", self._state.handle.size_of(self._state.number_of(model)))

    def place_of(self, model: int | str) -> PartPlace | None:
        """Says where a part is, by number or name. None for a whole file."""
        return cast("PartPlace | None", self._state.handle.part(self._state.number_of(model)))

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
        self, meshes: MeshLike, /, k: int | None = None, **options: Unpack[QueryOptions]
    ) -> Hits: ...
    @overload
    def query(
        self, meshes: Iterable[MeshLike], /, k: int | None = None, **options: Unpack[QueryOptions]
    ) -> Neighbors: ...
    def query(
        self,
        meshes: MeshLike | Iterable[MeshLike],
        /,
        k: int | None = None,
        **options: Unpack[QueryOptions],
    ) -> Hits | Neighbors:
        """Finds the models nearest to a mesh, or to each of several.

        A mesh is a path, an object with `.vertices` and `.faces`, or the tuple (vertices, faces).
        `k` is 10 by default; `radius` alone gives all models within it. Ties rank by name.
        With `partial`, the meshes are scans, and the hits have `fits`.
        """
        state = self._state
        groups = groups_of(meshes, options)
        lists = _core.query(state.handle, groups, k=k, session=self._session, **options)
        offsets, models, distances, copies, fits = lists
        if not is_one_mesh(meshes):
            return Neighbors(offsets, models, distances, state.all_names(), copies, fits)
        # Making every name would take longer than the search.
        names = [state.handle.name(model) for model in models.tolist()]
        return Hits(names, models, distances, copies, fits)

    def query_parts(
        self, path: AnyPath, /, k: int | None = None, **options: Unpack[QueryOptions]
    ) -> dict[str, Hits]:
        """Runs `query` for each part of an assembly or a plate, and gives the hits by its name.

        A file of one body stands for itself.
        """
        name = os.fsdecode(path)
        parts: dict[str, MeshLike] = {f"{name}#{one.label}": one.mesh for one in read_parts(path)}
        parts = parts or {name: path}
        return dict(zip(parts, self.query(list(parts.values()), k, **options), strict=True))

    def neighbors(
        self,
        k: int | None = None,
        *,
        against: Index | AnyPath | None = None,
        **options: Unpack[NeighborsOptions],
    ) -> Neighbors:
        """Finds the nearest to each model, and then part, among the others or all of `against`.

        `k` and `radius` are as for `query`. `approximate` is quicker on large collections, and may
        miss a few.
        """
        state, other = self._state, _state_of(against)
        offsets, models, distances, copies, _ = _core.neighbors(
            state.handle, other.handle if other else None, k=k, session=self._session, **options
        )
        return Neighbors(offsets, models, distances, (other or state).all_names(), copies)

    def compare(
        self, against: Index | AnyPath | None = None, **options: Unpack[MetricOptions]
    ) -> NDArray[np.float32]:
        """Gives the distance from each model (rows) to each model of this index or of `against`."""
        matrix = _core.compare(
            self._state.handle, _handle_of(against), session=self._session, **options
        )
        return cast("NDArray[np.float32]", matrix)

    def write_matrix(
        self,
        path: AnyPath,
        *,
        against: Index | AnyPath | None = None,
        **options: Unpack[MatrixOptions],
    ) -> None:
        """Writes what `compare` gives as .npy, .matrix or .csv, without holding it in memory.

        `labels` picks and orders the rows. The same call resumes one that was interrupted.
        """
        other = _handle_of(against)
        _core.write_matrix(self._state.handle, other, Path(path), session=self._session, **options)

    def duplicates(
        self, against: Index | AnyPath | None = None, **options: Unpack[DuplicateOptions]
    ) -> Duplicates:
        """Finds copies and changed versions, proved on their files.

        They are within this index, or between it and `against`: another index, or a file, archive
        or folder that is in none.
        """
        other, files = _index_or_files(against)
        return cast(
            Duplicates,
            _core.duplicates(self._state.handle, other, files, session=self._session, **options),
        )

    def redundant(
        self, against: Index | AnyPath | None = None, **options: Unpack[DuplicateOptions]
    ) -> list[Path]:
        """Gives the files that are safe to remove, since a copy of each stays. It removes none."""
        other, files = _index_or_files(against)
        return _core.redundant(self._state.handle, other, files, session=self._session, **options)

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
        return cast(
            Leaks,
            _core.leaks(self._state.handle, other, folder or "", session=self._session, **options),
        )

    def evaluate(self, **options: Unpack[EvalOptions]) -> Evaluation:
        """Scores retrieval, with each model in turn as the query."""
        return evaluate(self, **options)

    def classify(
        self,
        meshes: MeshLike | Iterable[MeshLike],
        /,
        k: int | None = None,
        **options: Unpack[ClassifyOptions],
    ) -> list[Prediction]:
        """Labels each mesh by a vote of the `k` nearest models, or class means (see `method`)."""
        groups = groups_of(meshes, options)
        return _core.classify(self._state.handle, groups, k=k, session=self._session, **options)

    def descriptors(self, **options: Unpack[Options]) -> Descriptors:
        """Gives every model's descriptor, key and pose."""
        return cast(
            Descriptors, _core.descriptors(self._state.handle, session=self._session, **options)
        )

    def export(self, folder: AnyPath, **options: Unpack[Options]) -> None:
        """Writes `descriptors` and `names` as files. Replaces only an earlier export."""
        _core.export(self._state.handle, Path(folder), session=self._session, **options)


def evaluate(source: Index | AnyPath, /, **options: Unpack[EvalOptions]) -> Evaluation:
    """Scores retrieval by an index, or by a file of distances, similarities or embeddings."""
    sources, against, rest = _method_of(source, options)
    return cast(Evaluation, _core.evaluate(sources, against, **rest))


def rank(
    source: Index | AnyPath,
    folder: AnyPath,
    /,
    k: int | None = None,
    **options: Unpack[RankOptions],
) -> int:
    """Writes a ranked list for each query, in a SHREC track's `style`, and returns how many."""
    sources, against, rest = _method_of(source, options)
    return _core.rank(sources, against, Path(folder), k=k, **rest)


def _method_of(
    source: Index | AnyPath, options: Mapping[str, Any]
) -> tuple[list[object], _core.Index | None, dict[str, Any]]:
    rest = dict(options)
    if isinstance(source, Index):
        rest["session"] = source._session
    fused = rest.pop("fuse", None)
    fused = [fused] if isinstance(fused, Index | str | os.PathLike) else fused or []
    sources: list[object] = [
        _handle_of(one) if isinstance(one, Index) or Path(one).is_dir() else Path(one)
        for one in (source, *fused)
    ]
    return sources, _handle_of(rest.pop("against", None)), rest


class _State:
    """An open index, and its names once they have been asked for."""

    def __init__(self, handle: _core.Index) -> None:
        self.handle = handle
        self._names: tuple[str, ...] | None = None
        self._all_names: tuple[str, ...] | None = None
        self._numbers: dict[str, int] | None = None

    def names(self) -> tuple[str, ...]:
        if self._names is None:
            self._names = tuple(self.handle.names())
        return self._names

    def all_names(self) -> tuple[str, ...]:
        if self._all_names is None:
            parts = range(self.handle.size(), self.handle.size() + self.handle.part_count())
            self._all_names = self.names() + tuple(map(self.handle.name, parts))
        return self._all_names

    def number_of(self, model: int | str) -> int:
        if not isinstance(model, str):
            return int(model)
        if self._numbers is None:
            self._numbers = {name: number for number, name in enumerate(self.all_names())}
        return self._numbers[model]


def _state_of(index: Index | AnyPath | None) -> _State | None:
    if index is None:
        return None
    return (index if isinstance(index, Index) else Index(index))._state


def _index_or_files(against: Index | AnyPath | None) -> tuple[_core.Index | None, list[Path]]:
    if against is None or isinstance(against, Index) or _core.is_index(Path(against)):
        return _handle_of(against), []
    return None, [Path(against)]


def _handle_of(index: Index | AnyPath | None) -> _core.Index | None:
    state = _state_of(index)
    return state.handle if state else None
