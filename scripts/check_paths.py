"""Fails if a file that is to be shipped names the checkout or the folder that it was built in.

Usage: check_paths.py BUILD_FOLDER PATH...
A path is a file, a folder or a wheel.
"""

import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def contents(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.is_dir():
        for inner in sorted(path.iterdir()):
            yield from contents(inner)
    elif path.suffix == ".whl":
        with zipfile.ZipFile(path) as wheel:
            yield from ((f"{path}/{name}", wheel.read(name)) for name in wheel.namelist())
    else:
        yield str(path), path.read_bytes()


def mentions(data: bytes, folder: Path) -> Iterator[str]:
    # Whole paths only, so that a checkout in /src is not found in /usr/src.
    for match in re.finditer(re.escape(bytes(folder)) + rb"(?![\w.-])[!-~]*", data):
        if not re.match(rb"[\w.]", data[max(match.start() - 1, 0) : match.start()]):
            yield match[0].decode(errors="replace")


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    build, *paths = map(Path, sys.argv[1:])
    folders = {ROOT, build.absolute(), build.resolve()}
    found = {
        f"{name} holds the path {mention}"
        for path in paths
        for name, data in contents(path)
        for folder in folders
        for mention in mentions(data, folder)
    }
    sys.stderr.writelines(f"{line}\n" for line in sorted(found))
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
