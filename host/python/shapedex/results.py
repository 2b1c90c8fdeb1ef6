"""What calls return. Arrays own the memory that the library filled: none is a copy."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from .errors import UsageError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Summary:
    """What building or updating an index did."""

    models: int
    """In the index afterwards."""
    described: int
    copies: int
    """New or changed files whose contents were known already."""
    unchanged: int
    renamed: int
    pruned: int
    other_files: int
    """Not meshes, and passed over."""
    triangles: int
    """Of the described models."""
    missing: list[str]
    """The models whose files are gone, whether pruned or kept."""
    skipped: dict[str, str]
    """The files that could not be read, each with its cause."""


@dataclass(frozen=True, eq=False)
class ScanFit:
    """A scan laid on a model. Lengths are in millimetres, at the model's size."""

    transform: NDArray[np.float64]
    """The 4 x 4 matrix that takes (x, y, z, 1) of the scan onto the model."""
    scale: float
    """Once their units agree: 1 without `unknown_scale`."""
    residual: float
    """The root mean square distance of the explained points from the model."""
    explained: float
    """The share of the scan's area that is within `tolerance`."""
    tolerance: float
    cost: float
    """What ranks the fits of one scan."""
    fits: bool
    """At least 90% is explained."""


@dataclass(frozen=True, eq=False)
class Hits:
    """One query's neighbours, nearest first. Iterating gives (name, distance)."""

    names: list[str]
    models: NDArray[np.uint32]
    """Places in the searched index's `names`, which its `part_names` continue."""
    distances: NDArray[np.float32]
    copies: NDArray[np.uint32] | None = None
    """With `fold_copies`, how many exact copies each stands for, itself included."""
    fits: list[ScanFit] | None = None
    """With `partial`, how the scan lies on each. The distances are their costs."""

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[tuple[str, float]]:
        return zip(self.names, self.distances.tolist(), strict=True)


@dataclass(frozen=True, eq=False)
class Neighbors:
    """The `Hits` of many queries, by the query's number.

    The lists lie end to end: query i has the places `offsets[i]` to `offsets[i + 1]` of `models`
    and `distances`, as in a CSR matrix.
    """

    offsets: NDArray[np.int64]
    models: NDArray[np.uint32]
    distances: NDArray[np.float32]
    names: tuple[str, ...] = field(repr=False)
    """Of the searched index's models, and then of its parts."""
    copies: NDArray[np.uint32] | None = None
    fits: list[ScanFit] | None = None

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, query: int) -> Hits:
        place = range(len(self))[query]
        own = slice(self.offsets[place], self.offsets[place + 1])
        models = self.models[own]
        names = [self.names[model] for model in models.tolist()]
        copies = None if self.copies is None else self.copies[own]
        fits = None if self.fits is None else self.fits[own]
        return Hits(names, models, self.distances[own], copies, fits)

    def __iter__(self) -> Iterator[Hits]:
        return map(self.__getitem__, range(len(self)))

    def dense(self) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
        """Views of the models and the distances as queries x k. The lists must be of one length."""
        lengths = self.offsets[1:] - self.offsets[:-1]
        k = int(lengths.max(initial=0))
        if (lengths != k).any():
            raise UsageError("these lists differ in length; use offsets, models and distances")
        return self.models.reshape(len(self), k), self.distances.reshape(len(self), k)


@dataclass(frozen=True, eq=False)
class Descriptor:
    """What an index would store for one mesh."""

    channels: dict[str, NDArray[np.float32]]
    """By name: bins, or 2 x bins for a channel with two poses."""
    key: NDArray[np.float32]
    """Invariant under rotation; compare keys by Euclidean distance."""
    pose: NDArray[np.float64]
    """The 4 x 4 matrix from the mesh's coordinates to its normalised pose."""


@dataclass(frozen=True, eq=False)
class Descriptors:
    """Many of `Descriptor`, with the mesh as each array's first axis."""

    channels: dict[str, NDArray[np.float32]]
    keys: NDArray[np.float32]
    poses: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, mesh: int) -> Descriptor:
        channels = {name: values[mesh] for name, values in self.channels.items()}
        return Descriptor(channels, self.keys[mesh], self.poses[mesh])


@dataclass(frozen=True, eq=False)
class Match:
    """Correspondences between meshes A and B. Lengths are in A's unit."""

    cost: float
    """From 0 to 1."""
    aligned_cost: float
    """Of matching once more under `transform`, which gives the correspondences."""
    transform: NDArray[np.float64]
    """The 4 x 4 similarity that takes (x, y, z, 1) of B onto A, refined by ICP."""
    scale: float
    mirrored: bool
    residual: float
    """The root mean square distance between the surfaces under `transform`."""
    largest_residual: float
    affine: NDArray[np.float64]
    """The least-squares fit to the correspondences."""
    affine_residual: float
    points_a: NDArray[np.float64]
    """n x 3, in A's coordinates."""
    points_b: NDArray[np.float64]
    """Their partners, in B's."""
    costs: NDArray[np.float64]
    weights: NDArray[np.float64]


class Size(NamedTuple):
    """A model's measurements, in its file's unit."""

    sides: tuple[float, float, float]
    """Of its oriented box, longest first."""
    area: float
    volume: float | None
    """None unless it is closed."""
    metres_per_unit: float | None
    """None unless its file says."""


class PartPlace(NamedTuple):
    """Where a part is."""

    file: str
    """The name of the model that holds it."""
    copies: int
    """How many times it is there."""
    centre: tuple[float, float, float]
    """Of the first, in the file's coordinates."""


class Prediction(NamedTuple):
    """A mesh's class."""

    label: str
    confidence: float
    """The class's share of the vote; not a probability."""
    distance: float
    """To the class's nearest model, or to its mean."""


class Device(NamedTuple):
    """The processor or a GPU."""

    kind: str
    name: str
    usable: bool
    detail: str
