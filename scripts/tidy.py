"""Runs clang-tidy on the units that the host compiler builds, less those that passed as they are.

The .cu sources are among them, through the SIMT harness. Arguments narrow the run to the units with
a source whose path contains one of them.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-14"
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "shapedex" / "tidy"
PLUGIN_SOURCE = ROOT / "scripts/tidy_plugin.cpp"
PLUGIN = PASSED / f"{hashlib.sha256(PLUGIN_SOURCE.read_bytes()).hexdigest()}.so"


def build_plugin() -> None:
    headers = subprocess.check_output(["llvm-config-14", "--includedir"], text=True).strip()
    partial = PLUGIN.with_suffix(f".{os.getpid()}")
    flags = ["-std=c++17", "-shared", "-fPIC", f"-isystem{headers}"]
    subprocess.run(["c++", *flags, PLUGIN_SOURCE, "-o", partial], check=True)
    partial.replace(PLUGIN)


class Unit:
    """An entry of compile_commands.json: one source, or those that cmake/Unity.cmake has joined."""

    def __init__(self, command: dict[str, str]) -> None:
        self.directory = command["directory"]
        self.file = Path(command["file"])
        words = shlex.split(
            re.sub(r'-include ("[^"]*|\S*)cmake_pch\.hxx"?', "", command["command"])
        )
        self.compiler, *self.flags = words[: words.index("-o")]
        self.is_joined = ".unity." in self.file.name
        self.sources = [self.file]
        if self.is_joined:
            self.sources = [ROOT / name for name in re.findall(r'"(.+)"', self.file.read_text())]

    def fingerprint(self) -> str:
        """Hashes the settings, the flags and every project file that the unit includes."""
        words = [self.compiler, *self.flags, str(self.file)]
        rule = subprocess.check_output([*words, "-MM"], cwd=self.directory, text=True)
        included = map(Path, shlex.split(rule.replace("\\\n", " "))[1:])
        digest = hashlib.sha256(" ".join(words).replace(str(ROOT), "").encode())
        for path in [ROOT / ".clang-tidy", Path(__file__), PLUGIN_SOURCE, *included]:
            digest.update(path.read_bytes())
        return digest.hexdigest()

    def findings(self) -> str:
        if not self.is_joined:
            return self.run_on(self.file)
        # Some checks look only at the main file, so the sources are pasted into one.
        lines: list[str] = []
        places: list[str] = []
        for source in self.sources:
            own = (
                [f'#include "{source}"']
                if source.suffix == ".h"
                else source.read_text().split("\n")
            )
            lines += own
            places += [f"{source}:{number}" for number in range(1, len(own) + 1)]
        with tempfile.NamedTemporaryFile("w", suffix=".cpp") as pasted:
            print(*lines, sep="\n", file=pasted, flush=True)
            output = self.run_on(Path(pasted.name))
        return re.sub(rf"{re.escape(pasted.name)}:(\d+)", lambda at: places[int(at[1]) - 1], output)

    def run_on(self, file: Path) -> str:
        # Code generation flags are GCC's, and do not bear on the checks.
        flags = [flag for flag in self.flags if not flag.startswith(("-f", "--param"))]
        options = ["--quiet", f"--load={PLUGIN}", f"--config-file={ROOT / '.clang-tidy'}"]
        result = subprocess.run(
            [TIDY, *options, file, "--", *flags, "-w"],
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode == 0:
            return ""
        return result.stdout or f"{TIDY} failed on {self.file}\n{result.stderr}"


def passes(unit: Unit) -> bool:
    stamp = PASSED / unit.fingerprint()
    if stamp.exists():
        return True
    if findings := unit.findings():
        print(findings, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    if not PLUGIN.exists():
        build_plugin()
    parts = sys.argv[1:] or [""]
    units = [
        unit
        for unit in map(Unit, json.loads((BUILD / "compile_commands.json").read_text()))
        if "nvcc" not in unit.compiler
        and (unit.is_joined or not unit.file.is_relative_to(BUILD))
        and "site-packages" not in unit.file.parts  # nanobind's own sources.
        and any(part in str(source) for part in parts for source in unit.sources)
    ]
    # The largest first, so that no core waits long for the last.
    units.sort(key=lambda unit: -sum(source.stat().st_size for source in unit.sources))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = sum(not passed for passed in pool.map(passes, units))
    print(f"clang-tidy: {len(units)} units, {failures} with findings")
    return 1 if failures or not units else 0


if __name__ == "__main__":
    sys.exit(main())
