"""The shapedex command."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    """Runs the command line in `sys.argv`, and exits with its status."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin" / "shapedex", ["shapedex", *sys.argv[1:]])


if __name__ == "__main__":
    main()
