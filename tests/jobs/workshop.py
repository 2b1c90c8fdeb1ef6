"""A scratch folder in which tests run the built command, as a user would."""

import csv
import itertools
import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SHAPEDEX_BUILD", ROOT / "build"))


class Workshop(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def generate(self, name: str, models: int = 36, seed: int = 1, triangles: int = 150) -> Path:
        """Twelve classes, a folder to each."""
        words = [str(word) for word in (self.folder / name, models, triangles, seed)]
        subprocess.run([BUILD / "shapedex-shapes", *words], check=True)
        return self.folder / name

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def write_blocks(self, name: str, *blocks: tuple[float, ...]) -> Path:
        """An OBJ file of boxes, each given by its least and its greatest corner."""
        lines = []
        for block in blocks:
            for corner in itertools.product(*zip(block[:3], block[3:], strict=True)):
                lines.append("v {} {} {}".format(*corner))
            for face in ("0132", "4675", "0451", "2376", "0264", "1573"):
                lines.append("f " + " ".join(str(int(corner) - 8) for corner in face))
        return self.write(name, "\n".join(lines) + "\n")

    def let_files_settle(self) -> None:
        """Waits until shapedex trusts the times of the files that are there now."""
        has_fine_times = self.folder.stat().st_ctime_ns % 10**9 != 0
        time.sleep(0.03 if has_fine_times else 2.1)

    def shapedex(self, *words: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [BUILD / "shapedex", *words],
            cwd=self.folder,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def printed(self, *words: str | Path) -> Any:
        return json.loads(self.shapedex(*words, "--format", "json").stdout)

    def rows(self, name: str) -> list[dict[str, str]]:
        with (self.folder / name).open(newline="") as file:
            return list(csv.DictReader(file))

    def manifest(self, output: str = "out") -> Any:
        return json.loads((self.folder / output / "manifest.json").read_text())
