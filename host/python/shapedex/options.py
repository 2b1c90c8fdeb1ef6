"""The keyword arguments that calls share. They mean what the command's options mean."""

import logging
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, TypedDict

if TYPE_CHECKING:
    from .index import Index

LOG = logging.getLogger("shapedex")

AnyPath: TypeAlias = str | os.PathLike[str]
Unit: TypeAlias = Literal["mm", "cm", "m", "in", "ft"]
Matching: TypeAlias = Literal["hard", "soft", "representative"]
Values: TypeAlias = Literal["distances", "similarities", "cosine", "euclidean"]
Weights: TypeAlias = Sequence[float] | Literal["auto"]


class Progress(NamedTuple):
    """How far a call's current stage has come."""

    unit: str
    """What is counted, such as "files"."""
    done: int
    total: int
    """0 while it is not known."""
    triangles: int


class Options(TypedDict, total=False):
    """How a call runs."""

    device: Literal["auto", "cpu", "cuda"]
    gpu: int | None
    """Only the GPU of this number, modulo how many there are."""
    threads: int | None
    memory: int | None
    """In bytes; by default 4 GiB, or half of the machine's or cgroup's if that is less."""
    progress: Callable[[Progress], object] | None
    """Called on the caller's thread, up to ten times a second. Returning False cancels."""
    cluster: object
    """A Dask client or cluster, a scheduler's address, or the path of a scheduler file."""


class RecipeOptions(Options, total=False):
    """Which descriptor to make: a preset's name, or a recipe file."""

    preset: str | None
    config: AnyPath | None


class IndexOptions(RecipeOptions, total=False):
    """Which files to index."""

    exclude: str | Sequence[str]
    """Globs for a name, a path or one part of it."""
    alias: str | None
    """What the names of the one folder's models start with."""
    prune: bool
    """Drop the models whose files are gone."""
    force: bool
    """Prune even what looks like an unplugged drive."""
    shard: tuple[int, int] | None
    """(i, n) takes part i of n, counted from 0, for `Index.merge`."""


class MetricOptions(Options, total=False):
    """What a distance is."""

    channels: str | Sequence[str] | None
    metric: Literal["inv-l1", "l1"]
    distinguish_mirrors: bool
    size_weight: float
    """Added for each doubling in size."""
    assume_unit: Unit
    """Of files that declare none."""
    rerank: bool
    matching: Matching | None
    shortlist: int | None
    """Match shape contexts only with this many of the nearest models."""
    shortlist_share: float | None
    """Or with this share of them, from 0 to 1."""
    shortlist_by: str | Sequence[str] | None


class LabelOptions(MetricOptions, total=False):
    """Where classes come from. By default a class is the first folder below the root."""

    labels: AnyPath | None
    """A .cla or .csv file."""
    label_pattern: str | None
    """A regular expression whose first group, in a model's name, is the class."""


class EvalOptions(LabelOptions, total=False):
    """Which models are queries and targets, and what other distances are added."""

    against: "Index | AnyPath | None"
    """The targets, if they are in another index."""
    target_labels: AnyPath | None
    target_pattern: str | None
    fold: tuple[int, int] | None
    """(i, n) takes the queries of every nth class, from class i on."""
    sample: int | None
    """At most this many queries, evenly spread."""
    fuse: "Index | AnyPath | Sequence[Index | AnyPath] | None"
    """Indexes or matrix files whose distances are added."""
    weights: Sequence[float] | None
    """Of the first source and each fused one."""
    fuse_by: Literal["spread", "raw"]
    values: Values | Sequence[Values] | None
    """What the matrix files hold, or each of them. The last two are for N x D embeddings."""
    rows: AnyPath | Sequence[AnyPath] | None
    """A file with the names of a matrix's rows, one to a line; or one file for each matrix."""
    columns: AnyPath | Sequence[AnyPath] | None
    label_order: bool
    """A matrix without names is in the order of `labels`."""


class _PairOptions(Options, total=False):
    allow_scaled: bool
    allow_mirrored: bool
    assume_unit: Unit


class DuplicateOptions(_PairOptions, total=False):
    """What is grouped. Without an `allow_` keyword, such pairs are listed but are in no group."""

    tolerance: float
    """How close a changed version is, as a share of the diameter; by default 0.005."""
    tolerance_mm: float | None
    """The same as a length. It bounds copies too."""
    allow_changed: bool
    """Groups the changed versions that are within the tolerance."""
    prefer: str | Sequence[str] | None
    """The file of a group to keep: "newest", "oldest" or a glob. Later ones settle ties."""


class DiffOptions(_PairOptions, total=False):
    """Without an `allow_` keyword, the second mesh is only turned and moved."""

    coloured: AnyPath | None
    """A .ply or .glb file for the changes, coloured by gap."""
    html: AnyPath | None
    """A page that shows both versions in 3D."""


class MatchOptions(RecipeOptions, total=False):
    """How two meshes are matched. The defaults are those of the preset "shape-context"."""

    samples: int
    seed: int
    samples_b: int | None
    seed_b: int | None
    matching: Matching | None
    frame: Literal["principal", "file", "centre"]
    alpha: Weights
    beta: Weights
    gamma: Weights
    outlier_cost: float
    distinguish_mirrors: bool
