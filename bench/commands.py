"""Times every command: by collection size, threads, instruction set, interface and mesh format.

Needs NumPy, GNU time and about 8 GB of disk. Quick commands are repeated, and their
best time counts. Generated files are kept for reuse.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from report import print_table, shown
from runner import BUILD, Outcome, Word, fresh, generate, run, run_tool, seconds_of

TRIANGLES = 500
MOST_PAIRS = 10**8  # Beyond it, the slowest commands are left out.
WITHOUT_AVX512 = "glibc.cpu.hwcaps=-AVX512F"

# Prints the seconds of the calls that library.cpp makes.
PYTHON_CALLS = """
import sys, time, numpy, shapedex
work, first, second = sys.argv[1:]
start = time.perf_counter()
if work == "index": shapedex.Index.build(first, second)
if work == "query": shapedex.Index(first).query(second)
if work == "neighbors": shapedex.Index(first).neighbors()
print(time.perf_counter() - start)
"""


def best(*words: Word, seconds: float = 1) -> Outcome:
    outcomes: list[Outcome] = []
    while (total := sum(map(seconds_of, outcomes))) < seconds or (len(outcomes) < 3 and total < 4):
        fresh("new")
        outcomes.append(run(*words))
    return min(outcomes, key=seconds_of)


def collection(models: int) -> tuple[str, str, list[Path]]:
    """The folder, its index, and some meshes from outside it."""
    generate(f"m{models}", models, TRIANGLES)
    if not Path("outside").exists():
        run("outside", 500, TRIANGLES, 2, program="shapedex-shapes")
    return f"m{models}", f"m{models}.idx", sorted(Path("outside").glob("*/*"))


def commands_on(models: int) -> dict[str, list[Word]]:
    folder, db, outside = collection(models)
    commands: dict[str, list[Word]] = {
        "index": ["index", folder, "-o", "new"],
        "index, nothing changed": ["index", folder, "-o", db],
        "query, one mesh": ["query", db, outside[0]],
        "query, 500 meshes": ["query", db, *outside],
        "classify, 500 meshes": ["classify", db, *outside],
        "neighbors": ["neighbors", db, "--format=csv"],
        "neighbors --approximate": ["neighbors", db, "--approximate", "--format=csv"],
        "neighbors --rerank": ["neighbors", db, "--rerank", "--format=csv"],
        "duplicates": ["duplicates", db, "--format=csv"],
        "matrix": ["matrix", db, "-o", "d.npy"],
        "eval": ["eval", db],
        "report": ["report", db, "-o", "new", "--classes", "--no-duplicates"],
        "calibrate": ["calibrate", folder, "--preset=paper"],
        "export": ["export", db, "-o", "new"],
        "merge": ["merge", db, "-o", "new"],
        "info": ["info", db],
    }
    if models**2 > MOST_PAIRS:
        for name in ("matrix", "eval", "report", "neighbors --rerank", "duplicates"):
            del commands[name]
    return commands


def timed_commands(arguments: argparse.Namespace, models: int, *more: Word) -> dict[str, float]:
    db = collection(models)[1]
    times = {}
    for name, words in commands_on(models).items():
        if arguments.commands and name not in arguments.commands:
            continue
        if name != "index" and not Path(db).exists():
            run("index", f"m{models}", "-o", db)
        times[name] = best(*words, *(more if name != "info" else ())).seconds
        if name == "index" and not Path(db).exists():
            shutil.move("new", db)
    return times


def sizes(arguments: argparse.Namespace) -> None:
    columns = [timed_commands(arguments, models) for models in arguments.models]
    rows = [[name, *(shown(c[name]) if name in c else "" for c in columns)] for name in columns[0]]
    print_table(["Models", *map(str, arguments.models)], rows)


def threads(arguments: argparse.Namespace) -> None:
    models = 4000
    every, one = (timed_commands(arguments, models, *more) for more in ([], ["--threads=1"]))
    os.environ["GLIBC_TUNABLES"] = WITHOUT_AVX512
    narrow = timed_commands(arguments, models)
    del os.environ["GLIBC_TUNABLES"]
    rows = [
        [name, shown(s), shown(one[name]), f"{one[name] / s:.2f}x", shown(narrow[name])]
        for name, s in every.items()
    ]
    print_table([f"{models} models", "All threads", "One", "Gain", "All, without AVX-512"], rows)


def interfaces(arguments: argparse.Namespace) -> None:
    def least(*words: Word) -> float:
        times: list[float] = []
        while sum(times) < 1 and len(times) < 5:
            fresh("new")
            times.append(float(subprocess.check_output(list(map(str, words)))))
        return min(times)

    os.environ["PYTHONPATH"] = str(BUILD / "python")
    rows = []
    for models in arguments.models:
        folder, db, outside = collection(models)
        run("index", folder, "-o", db)
        calls: dict[str, list[Word]] = {
            "index": ["index", folder, "new"],
            "query, one mesh": ["query", db, outside[0]],
            "neighbors": ["neighbors", db, ""],
        }
        for name, words in calls.items():
            if models**2 > MOST_PAIRS and words[0] != "query":
                continue
            command = commands_on(models)[name]
            times = [
                best(*command).seconds,
                least(BUILD / "shapedex-bench-tools", "library", *words),
                least(sys.executable, "-c", PYTHON_CALLS, *words),
            ]
            rows.append([f"{words[0]}, {models}", *map(shown, times)])
    print_table(["Models", "Command", "C++ call", "Python call"], rows)


def meshes(_: argparse.Namespace) -> None:
    counts = (12, 100_000, 10_000_000)
    rows = []
    for form in (
        "text.off",
        "text.obj",
        "text.stl",
        "binary.stl",
        "text.ply",
        "binary.ply",
        "plain.glb",
    ):
        rows.append([form])
        for triangles in counts:
            run_tool("write-model", form, triangles)
            rows[-1].append(shown(best("index", form, "-o", "new", seconds=0.3).seconds))
            Path(form).unlink()
    print_table(["index of one mesh; triangles", *map(str, counts)], rows)


def psb(arguments: argparse.Namespace) -> None:
    if arguments.psb is None:
        return print("psb: not run; give --psb\n")
    words = ["--benchmark_filter=folder/triangulated", "--benchmark_format=json", arguments.psb]
    report = json.loads(run_tool("readers", *words).out)
    assimp = (
        next(b for b in report["benchmarks"] if b["aggregate_name"] == "best")["real_time"] / 1000
    )
    rows = [["Assimp loads and triangulates, one thread", shown(assimp), ""]]
    for preset in ("paper", "visible", "default"):
        for name, more in (("one thread", ["--threads=1"]), ("all threads", [])):
            done = best("index", arguments.psb, "-o", "new", "--preset", preset, *more, seconds=3)
            rows.append(
                [f"index, {preset}, {name}", shown(done.seconds), f"{done.seconds / assimp:.2f}x"]
            )
        shutil.move("new", fresh("psb.idx"))
        for more in (["matrix", "-o", "d.npy"], ["neighbors"]):
            rows.append([f"{more[0]}, {preset}", shown(best(*more, "psb.idx").seconds), ""])
    print_table(["PSB", "Time", "Of Assimp's"], rows)


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    part.__name__: part for part in (sizes, threads, interfaces, meshes, psb)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--psb", type=os.path.abspath, help="the benchmark's db folder")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    parser.add_argument("--models", type=int, nargs="+", default=[100, 10_000, 100_000])
    parser.add_argument("--commands", nargs="+", help="only these rows of sizes and threads")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.folder)
    for name in arguments.only:
        PARTS[name](arguments)


if __name__ == "__main__":
    main()
