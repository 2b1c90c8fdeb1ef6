"""Distances between exported compact codes in NumPy, PyTorch and FAISS: peers for unrelated.py.

Each takes all 96 dot products of a pair, in blocks that stay in cache, and that of the invariant
values once. Values are whole numbers, so float32 is exact. Each thread has a band of rows, which
scales better than the libraries' own threads: limit those to one before importing this.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from peers import Array, Peer, is_installed

TRANSFORMS = 48
BLOCKS = ((32, 512), (64, 1024))  # Rows and columns. The faster counts.
# Of turned rows as [transform x row][value] and columns as [column][value], as [row][column].
BestProducts = Callable[[Array, Array], Array]


class Codes:
    """An export's channels side by side, in units of one step."""

    def __init__(self, folder: Path) -> None:
        turning: list[Array] = []
        invariant, moves = [], []
        for file in sorted(folder.glob("channel_*.npy")):
            table = file.with_name(file.name.replace("channel_", "transforms_"))
            if table.exists():
                moves.append(np.load(table) + [sum(part.shape[2] for part in turning), 0])
                turning.append(np.load(file))
            else:
                invariant.append(np.load(file))
        self.step = float(np.abs(turning[0][turning[0] != 0]).min())
        self.poses = np.rint(np.concatenate(turning, 2) / self.step).transpose(1, 0, 2).copy()
        self.invariants = np.rint(np.concatenate(invariant, 1) / self.step)
        self.norms = (self.poses**2).sum(2) + (self.invariants**2).sum(1)
        self.sources, self.signs = np.concatenate(moves, 1).transpose(2, 0, 1)

    def turned(self, poses: Array, rows: slice) -> Array:
        """[pose][transform x row][value]"""
        moved = poses[:, rows][..., self.sources] * self.signs.astype(poses.dtype)
        return np.ascontiguousarray(moved.swapaxes(1, 2)).reshape(len(poses), -1, poses.shape[2])

    def distances(self, poses: Array, best: BestProducts, width: int, rows: slice) -> Array:
        """`poses` is `self.poses` in the type that `best` takes."""
        turned = self.turned(poses, rows)
        squares = self.invariants[rows] @ self.invariants.T
        squares *= -2
        for first in range(0, squares.shape[1], width):
            columns = slice(first, first + width)
            squares[:, columns] += np.minimum.reduce(
                [
                    norms[rows, None] + norms[columns] - 2 * best(queries, pose[columns])
                    for queries, pose, norms in zip(turned, poses, self.norms, strict=True)
                ]
            )
        return self.step * np.sqrt(squares)


def in_bands(work: Callable[[slice], Array], rows: int, height: int, threads: int) -> Array:
    bands = [slice(first, min(first + height, rows)) for first in range(0, rows, height)]
    with ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(work, bands)))


def products() -> Iterator[tuple[str, str, BestProducts]]:
    """Each with its name and the type of its operands."""

    def greatest(every: Array) -> Array:
        return np.asarray(every).reshape(TRANSFORMS, -1, every.shape[1]).max(0).astype("f4")

    yield "NumPy, float32", "f4", lambda a, b: greatest(a @ b.T)
    if is_installed("torch"):
        import torch

        def in_torch(multiply: Any, a: Array, b: Array) -> Array:
            return greatest(multiply(torch.from_numpy(a), torch.from_numpy(b).T))

        yield "PyTorch, float32", "f4", partial(in_torch, torch.mm)
        # Earlier releases multiply bytes only on a GPU.
        if torch.__version__ >= "2.4":
            yield "PyTorch, int8", "i1", partial(in_torch, torch._int_mm)
    if is_installed("faiss"):
        import faiss

        inner = partial(faiss.pairwise_distances, metric=faiss.METRIC_INNER_PRODUCT)
        yield "FAISS, float32", "f4", lambda a, b: greatest(inner(a, b))


def matrix_peers(codes: Codes, rows: int, threads: int) -> Iterator[Peer]:
    """Each gives the first rows of the matrix."""
    for name, kind, best in products():
        poses = codes.poses.astype(kind)
        for height, width in BLOCKS:
            work = partial(codes.distances, poses, best, width)
            yield name, partial(in_bands, work, rows, height, threads)


def search_peers(codes: Codes, rows: int, threads: int, k: int) -> Iterator[Peer]:
    """Each gives the k least distances of the first rows."""
    if not is_installed("faiss"):
        return
    import faiss

    # A flat index selects as it goes, but repeats the invariant values for each transform.
    stored = [np.hstack([pose, codes.invariants]) for pose in codes.poses]

    def search(band: slice) -> Array:
        invariants = np.tile(codes.invariants[band], (TRANSFORMS, 1))
        found = [
            faiss.knn(np.hstack([queries, invariants]), models, k)
            for queries, models in zip(codes.turned(codes.poses, band), stored, strict=True)
        ]
        squares, models = (
            np.concatenate(parts).reshape(-1, band.stop - band.start, k).swapaxes(0, 1)
            for parts in zip(*found, strict=True)
        )
        nearest = []
        for row, hits in zip(squares, models, strict=True):
            order = np.argsort(row, axis=None)
            firsts = np.unique(hits.ravel()[order], return_index=True)[1]
            nearest.append(row.ravel()[order][np.sort(firsts)[:k]])
        return codes.step * np.sqrt(nearest)

    yield "FAISS, flat search", partial(in_bands, search, rows, 32, threads)
