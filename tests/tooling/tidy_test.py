"""clang-tidy sees every source of a joined unit, with the checks that read only a main file too."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CLEAN = '#include "host/a.h"\n\nint zero() { return 0; }\n'
MOVED = """#include <string>
template <class T> T twice(T a) { const T b = std::move(a); return a + b; }
std::string ab() { return twice<std::string>("a"); }
"""


@unittest.skipUnless(Path("/usr/lib/llvm-14/include/clang").is_dir(), "needs clang-tidy 14")
class TidyTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        for folder in ("build", "host", "scripts"):
            (self.root / folder).mkdir()
        for name in (".clang-tidy", "scripts/tidy.py", "scripts/tidy_plugin.cpp"):
            shutil.copy(ROOT / name, self.root / name)
        unit = self.root / "build/host.unity.cpp"
        unit.write_text('#include "host/a.cpp"\n#include "host/b.cu"\n')
        command = f"c++ -I{self.root} -std=c++20 -o unit.o -c {unit}"
        entry = {"directory": str(unit.parent), "command": command, "file": str(unit)}
        (self.root / "build/compile_commands.json").write_text(json.dumps([entry]))
        self.header = "#pragma once\nnamespace inner {\nint one();\n}\n"
        self.write({"a.h": self.header, "a.cpp": CLEAN, "b.cu": "int two();\n"})

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.root / "host" / name).write_text(text)

    def tidy(self) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable, self.root / "scripts/tidy.py"],
            env=os.environ | {"XDG_CACHE_HOME": str(self.root)},
            capture_output=True,
            text=True,
            check=False,
        )

    def test_findings_name_their_own_file_and_line_even_after_a_pass(self) -> None:
        self.assertEqual(self.tidy().stdout, "clang-tidy: 1 units, 0 with findings\n")
        self.write(
            {
                "a.h": self.header + "int BadName();\n",
                "a.cpp": CLEAN + "int* none() { return 0; }\n" + MOVED,
                "b.cu": "\nusing inner::one;\n",
            }
        )
        result = self.tidy()
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"host/a\.h:5:.*readability-identifier-naming")
        self.assertRegex(result.stdout, r"host/a\.cpp:4:.*modernize-use-nullptr")
        self.assertRegex(result.stdout, r"host/a\.cpp:6:.*bugprone-use-after-move")
        self.assertRegex(result.stdout, r"host/b\.cu:2:.*misc-unused-using-decls")
