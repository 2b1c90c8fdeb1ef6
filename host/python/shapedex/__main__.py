"""The shapedex command. It is the native program's code, with Dask within reach."""

import signal
import sys

from . import _core


def main() -> None:
    """Runs the command line in `sys.argv`, and exits with its status."""
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    sys.exit(_core.run_command(["shapedex", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
