"""Runs and times the built programs, for the benchmark scripts."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

Word = str | int | Path
Rows = list[list[str]]
BUILD = Path(__file__).resolve().parent.parent / "build"


@dataclass
class Outcome:
    seconds: float
    cpu_seconds: float
    mebibytes: float
    out: str
    err: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:.0f} MiB"


def seconds_of(outcome: Outcome) -> float:
    return outcome.seconds


def require(holds: object, claim: str) -> None:
    if not holds:
        raise SystemExit(f"Not so: {claim}")


def run(*words: Word, program: str = "shapedex", status: int = 0, out: str = "") -> Outcome:
    """`out` names a file for output that is too large to hold."""
    # GNU time, because a child of this process would start with our own peak memory.
    with (
        tempfile.NamedTemporaryFile("r") as usage,
        open(out, "w") if out else nullcontext(subprocess.PIPE) as stdout,
    ):
        command = ["/usr/bin/time", "-q", "-f%U %S %M", "-o", usage.name, BUILD / program, *words]
        start = time.perf_counter()
        done = subprocess.run(
            list(map(str, command)), stdout=stdout, stderr=subprocess.PIPE, text=True, check=False
        )
        seconds = time.perf_counter() - start
        require(done.returncode == status, f"{words} ends with {status}\n{done.stderr}")
        user, system, peak = map(float, usage.read().split())
        return Outcome(seconds, user + system, peak / 1024, done.stdout or "", done.stderr)


def run_tool(*words: Word) -> Outcome:
    return run(*words, program="shapedex-bench-tools")


def generate(folder: str, models: int, triangles: int) -> None:
    if not Path(folder).exists():
        run(folder, models, triangles, program="shapedex-shapes")
        os.sync()


def fresh(folder: str) -> str:
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def models_in(index: str) -> int:
    words = [str(BUILD / "shapedex"), "info", index, "--format", "json"]
    done = subprocess.run(words, capture_output=True, check=False)
    return int(json.loads(done.stdout)["models"]) if done.returncode == 0 else 0
