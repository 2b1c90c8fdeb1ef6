"""What shapedex raises."""


class Error(Exception):
    """The base of all of shapedex's exceptions."""


class DataError(Error, ValueError):
    """A mesh, recipe, label file or index holds something wrong."""


class FileError(Error, OSError):
    """The system would not read or write a file. The same call may work later."""


class UsageError(Error, ValueError):
    """The call asked for something that cannot be."""


class DeviceError(Error, RuntimeError):
    """A GPU is missing or has failed."""


class ClusterError(Error, RuntimeError):
    """A cluster cannot be reached, or has given up on a task."""


class Cancelled(Error):  # noqa: N818
    """The progress callback returned False."""
