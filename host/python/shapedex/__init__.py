"""Shape descriptors and search for collections of 3D meshes.

`Index` builds, searches and scores a collection; `describe`, `match` and `diff` need none; `run`
runs a job file.

>>> index = shapedex.Index.build("models", "models.idx")
>>> index.query("part.stl", k=5).names

Every call releases the GIL and stops on Ctrl-C. Notes and skipped files go to the logger
"shapedex".
"""

from . import _core
from .duplicates import (
    Diff,
    DiffSurface,
    DuplicateFile,
    DuplicatePair,
    Duplicates,
    Leaks,
    Region,
    Suspect,
    diff,
)
from .errors import Cancelled, ClusterError, DataError, DeviceError, Error, FileError, UsageError
from .index import Index, evaluate, rank
from .jobs import JobSummary, JobTask, run
from .mesh import Mesh, MeshLike, Part, read_parts
from .options import Progress
from .results import (
    Descriptor,
    Descriptors,
    Device,
    Hits,
    Match,
    Neighbors,
    PartPlace,
    Prediction,
    ScanFit,
    Size,
    Summary,
)
from .scores import ClassScores, Evaluation, LeftOut, QueryScores, Scores
from .shapes import describe, devices, match, presets

__version__: str = _core.version

__all__ = [
    "Cancelled",
    "ClassScores",
    "ClusterError",
    "DataError",
    "Descriptor",
    "Descriptors",
    "Device",
    "DeviceError",
    "Diff",
    "DiffSurface",
    "DuplicateFile",
    "DuplicatePair",
    "Duplicates",
    "Error",
    "Evaluation",
    "FileError",
    "Hits",
    "Index",
    "JobSummary",
    "JobTask",
    "Leaks",
    "LeftOut",
    "Match",
    "Mesh",
    "MeshLike",
    "Neighbors",
    "Part",
    "PartPlace",
    "Prediction",
    "Progress",
    "QueryScores",
    "Region",
    "ScanFit",
    "Scores",
    "Size",
    "Summary",
    "Suspect",
    "UsageError",
    "describe",
    "devices",
    "diff",
    "evaluate",
    "match",
    "presets",
    "rank",
    "read_parts",
    "run",
]
