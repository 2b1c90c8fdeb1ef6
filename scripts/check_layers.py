"""Fails on any #include that goes against cmake/layers.txt.

Arguments narrow the check to the files below those folders.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath

ROOT = Path(__file__).resolve().parent.parent
PRODUCT = ("kernels", "host", "tools")
ENDINGS = {".h", ".cpp", ".cu", ".cuh"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


class Layers:
    def __init__(self, text: str) -> None:
        self.levels: dict[PurePath, int] = {}
        self.public: list[str] = []
        for level, line in enumerate(text.splitlines()):
            words = line.partition("#")[0].split()
            if words[:1] == ["public:"]:
                self.public += words[1:]
            else:
                self.levels |= {PurePath(word): level for word in words}

    def folder_of(self, file: PurePath) -> PurePath | None:
        """A subfolder is part of its parent, unless that has layers among its subfolders."""
        folder = next((parent for parent in file.parents if parent in self.levels), None)
        if folder != file.parent and any(other.parent == folder for other in self.levels):
            return None
        return folder

    def objection(self, file: PurePath, included: PurePath) -> str | None:
        own, other = self.folder_of(file), self.folder_of(included)
        if own is None or own == other:
            return None
        if other is None or self.levels[other] >= self.levels[own]:
            return f"is not below {own}"
        enters_kernels = included.parts[0] == "kernels" != file.parts[0]
        if enters_kernels and not any(included.match(pattern) for pattern in self.public):
            return "is not one of the kernels' public headers"
        return None


def resolved(root: Path, file: PurePath, name: str) -> PurePath | None:
    """The project's file that the compiler would find, if it is one."""
    for base in (file.parent, ".", "host/include"):
        path = PurePath(os.path.normpath(PurePath(base, name)))
        if not path.is_absolute() and (root / path).is_file():
            return path
    return None


def findings(root: Path, folders: list[str]) -> Iterator[str]:
    layers = Layers((root / "cmake/layers.txt").read_text())
    paths = [
        path for name in folders for path in (root / name).rglob("*") if path.suffix in ENDINGS
    ]
    if not paths:
        yield f"there are no sources in {' '.join(folders)}"
    for path in sorted(paths):
        file = path.relative_to(root)
        if layers.folder_of(file) is None:
            yield f"{file}: its folder is not in cmake/layers.txt"
        for number, line in enumerate(path.read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            included = match and resolved(root, file, match[1])
            if included and (objection := layers.objection(file, included)):
                yield f"{file}:{number}: {included} {objection}"


def main() -> int:
    found = list(findings(ROOT, sys.argv[1:] or list(PRODUCT)))
    print(*found, f"layers: {len(found)} findings", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
