"""What is installed names neither the checkout nor the build folder."""

import os
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SHAPEDEX_BUILD", ROOT / "build"))


def check(*paths: Path) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, ROOT / "scripts/check_paths.py", BUILD, *paths]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)


class PathsTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_shipped_binaries_hold_no_path(self) -> None:
        install = ["cmake", "--install", str(BUILD), "--prefix", str(self.folder)]
        subprocess.run(install, check=True, capture_output=True)
        installed = [self.folder / "bin/shapedex", self.folder / "libexec/shapedex-worker"]
        installed.append(next(self.folder.rglob("libshapedex.so")))
        # These go into the wheel and the GPU bundle as they are.
        patterns = ["python/shapedex/*.so", "shapedex-backend-tests", "shapedex-*bench"]
        result = check(*installed, *(file for each in patterns for file in BUILD.glob(each)))
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_a_path_is_found_in_a_folder_and_in_a_wheel(self) -> None:
        (self.folder / "program").write_bytes(b"\0%s/host/a.cpp\0" % bytes(ROOT))
        (self.folder / "clean").write_bytes(b"\0/usr%s/a\0%s-2/a\0" % (bytes(ROOT), bytes(ROOT)))
        with zipfile.ZipFile(self.folder / "a.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
            wheel.writestr("module.so", b"\0/usr/lib:%s\0" % bytes(BUILD))
        result = check(self.folder)
        self.assertEqual(result.returncode, 1)
        self.assertIn(f"program holds the path {ROOT}/host/a.cpp\n", result.stderr)
        self.assertIn(f"a.whl/module.so holds the path {BUILD}\n", result.stderr)
        self.assertEqual(check(self.folder / "clean").returncode, 0)
