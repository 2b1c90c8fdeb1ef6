"""Shape descriptors and search for collections of 3D meshes.

`Index` builds, searches and scores a collection; `describe` and `match` need none.

>>> index = shapedex.Index.build("models", "models.idx")
>>> index.query("part.stl", k=5).names

Every call releases the GIL and stops on Ctrl-C. Notes and skipped files go to the logger
"shapedex".
"""

from . import _core
from .errors import Cancelled, ClusterError, DataError, DeviceError, Error, FileError, UsageError
from .index import Index
from .mesh import Mesh, MeshLike
from .options import Progress
from .results import (
    Descriptor,
    Descriptors,
    Device,
    Evaluation,
    Hits,
    Match,
    Neighbors,
    Prediction,
    Scores,
    Summary,
)
from .shapes import describe, devices, match, presets

__version__: str = _core.version

__all__ = [
    "Cancelled",
    "ClusterError",
    "DataError",
    "Descriptor",
    "Descriptors",
    "Device",
    "DeviceError",
    "Error",
    "Evaluation",
    "FileError",
    "Hits",
    "Index",
    "Match",
    "Mesh",
    "MeshLike",
    "Neighbors",
    "Prediction",
    "Progress",
    "Scores",
    "Summary",
    "UsageError",
    "describe",
    "devices",
    "match",
    "presets",
]
