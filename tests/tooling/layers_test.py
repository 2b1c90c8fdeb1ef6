"""The check of the layers finds each kind of wrong include, and no right one."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check_layers.py"
LAYERS = """# A comment.
kernels
kernels/cpu
host/include
host/low
host/left host/right
public: kernels/*.h kernels/cpu/cpu.h
"""
HEADERS = [
    *("kernels/a.h", "kernels/cpu/cpu.h", "kernels/cpu/private.h", "host/include/shapedex/a.h"),
    *("host/low/a.h", "host/low/inner/a.h", "host/left/a.h", "host/right/a.h", "tests/a.h"),
]


def check(file: str, include: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as root:
        files = {"cmake/layers.txt": LAYERS, **dict.fromkeys(HEADERS, "")}
        for name, text in (files | {file: f"#include <vector>\n#include {include}\n"}).items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        script = shutil.copy(SCRIPT, Path(root, "cmake"))
        return subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)


class LayersTest(unittest.TestCase):
    def test_downward_includes_pass(self) -> None:
        for file, include in [
            ("host/left/b.cpp", '"host/low/inner/a.h"'),
            ("host/left/b.cpp", '"shapedex/a.h"'),
            ("host/low/b.cpp", '"host/low/inner/a.h"'),
            ("host/low/b.cpp", '"kernels/cpu/cpu.h"'),
            ("kernels/cpu/b.cpp", '"kernels/cpu/private.h"'),
        ]:
            with self.subTest(file=file, include=include):
                result = check(file, include)
                self.assertEqual((result.returncode, result.stdout), (0, "layers: 0 findings\n"))

    def test_other_includes_fail(self) -> None:
        for file, include, finding in [
            ("host/low/b.cpp", '"host/left/a.h"', ":2: host/left/a.h is not below host/low"),
            ("host/low/inner/b.h", "<host/left/a.h>", ":2: host/left/a.h is not below host/low"),
            ("host/left/b.cpp", '"../right/a.h"', ":2: host/right/a.h is not below host/left"),
            ("host/left/b.cpp", '"tests/a.h"', ":2: tests/a.h is not below host/left"),
            ("kernels/b.h", '"kernels/cpu/cpu.h"', ":2: kernels/cpu/cpu.h is not below kernels"),
            ("kernels/cpu/b.cu", '"shapedex/a.h"', ":2: host/include/shapedex/a.h is not below"),
            ("host/low/b.cpp", '"kernels/cpu/private.h"', ":2: kernels/cpu/private.h is not one"),
            ("host/new/b.cpp", "<map>", ": its folder is not in"),
            ("kernels/new/b.cpp", "<map>", ": its folder is not in"),
        ]:
            with self.subTest(file=file, include=include):
                result = check(file, include)
                self.assertEqual(result.returncode, 1)
                self.assertIn(file + finding, result.stdout)
