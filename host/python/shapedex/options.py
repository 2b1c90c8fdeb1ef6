"""The keyword arguments that calls share. They mean what the command's options mean.

The build makes `_keywords` from the command's own declarations. Only those that take Python's
objects are added here.
"""

import logging
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from . import _keywords

if TYPE_CHECKING:
    from .index import Index

LOG = logging.getLogger("shapedex")

AnyPath: TypeAlias = str | os.PathLike[str]


class Progress(NamedTuple):
    """How far a call's current stage has come."""

    unit: str
    """What is counted, such as "files"."""
    done: int
    total: int
    """0 while it is not known."""
    triangles: int


class Options(_keywords.Device, total=False):
    """How a call runs."""

    progress: Callable[[Progress], object] | None
    """Called on the caller's thread, up to ten times a second. Returning False cancels."""
    cluster: object
    """A Dask client or cluster, a scheduler's address, or the path of a scheduler file."""


class RecipeOptions(Options, _keywords.Recipe):
    """Which descriptor to make: a preset's name, or a recipe file."""


class IndexOptions(RecipeOptions, _keywords.Index):
    """Which files to index."""


class MetricOptions(Options, _keywords.Metric):
    """What a distance is."""


class _SearchOptions(MetricOptions, _keywords.Search):
    """And how far to search."""


class QueryOptions(_SearchOptions, _keywords.Partial):
    """And whether the queries are scans."""


class NeighborsOptions(_SearchOptions, _keywords.Approximate):
    """And whether a few neighbours may be missed."""


class MatrixOptions(MetricOptions, _keywords.Matrix):
    """And which models are the rows."""


class ClassifyOptions(MetricOptions, _keywords.Classify):
    """Where classes come from, and how they vote."""


class _ScoringOptions(MetricOptions, _keywords.Scoring, total=False):
    """Which models are queries and targets, and what other distances are added."""

    against: "Index | AnyPath | None"
    """The targets, if they are in another index."""
    fuse: "Index | AnyPath | Sequence[Index | AnyPath] | None"
    """Indexes or matrix files whose distances are added."""


class RankOptions(_ScoringOptions, _keywords.Lists):
    """And the form of the lists."""


class EvalOptions(_ScoringOptions, _keywords.Sample):
    """And which of the queries are scored."""


class DuplicateOptions(Options, _keywords.Duplicates):
    """What is grouped. Without an `allow_` keyword, such pairs are listed but are in no group."""


class DiffOptions(Options, _keywords.Diff, _keywords.Partial):
    """Without an `allow_` keyword, the second mesh is only turned and moved."""


class MatchOptions(Options, _keywords.Match):
    """How two meshes are matched. The defaults are those of the preset "shape-context"."""
