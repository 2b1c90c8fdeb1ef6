"""Runs clang-tidy on what the host compiler builds, less the files that passed as they are now.

The .cu sources are among those, through the SIMT harness. Arguments narrow the run to paths that
contain one of them.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-14"
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "shapedex" / "tidy"


def fingerprint(command: dict[str, str]) -> str:
    """Hashes the settings, the flags and every project file that the source includes."""
    words = shlex.split(command["command"])
    output = words.index("-o")
    del words[output : output + 2]
    rule = subprocess.check_output([*words, "-MM"], cwd=command["directory"], text=True)
    inputs = [ROOT / ".clang-tidy", *map(Path, shlex.split(rule.replace("\\\n", " "))[1:])]
    digest = hashlib.sha256(" ".join(words).replace(str(ROOT), "").encode())
    for path in inputs:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def passes(command: dict[str, str]) -> bool:
    stamp = PASSED / fingerprint(command)
    if stamp.exists():
        return True
    words = shlex.split(command["command"])
    # Code generation flags are GCC's, and do not bear on the checks.
    flags = [word for word in words[1 : words.index("-o")] if not word.startswith("-f")]
    result = subprocess.run(
        [TIDY, "--quiet", command["file"], "--", *flags, "-w"],
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    commands = {
        command["file"]: command
        for command in json.loads((BUILD / "compile_commands.json").read_text())
        if "nvcc" not in command["command"].split()[0]
        and "/site-packages/" not in command["file"]  # nanobind's own sources.
        and any(part in command["file"] for part in sys.argv[1:] or [""])
    }
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = sum(not passed for passed in pool.map(passes, commands.values()))
    print(f"clang-tidy: {len(commands)} files, {failures} with findings")
    return 1 if failures or not commands else 0


if __name__ == "__main__":
    sys.exit(main())
