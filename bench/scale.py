"""Whole commands at scale: interruptions, memory, re-runs, a huge mesh, a huge matrix and search.

Needs NumPy and about 25 GB of disk. Exits with an error if a result is wrong; times and memory
are reported, not judged.
"""

import argparse
import csv
import json
import os
import random
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from report import print_table
from runner import (
    BUILD,
    Outcome,
    Rows,
    Word,
    fresh,
    generate,
    models_in,
    require,
    run,
    run_tool,
    seconds_of,
)


def exported(index: str) -> dict[str, bytes]:
    run("export", index, "-o", "arrays")
    return {path.name: path.read_bytes() for path in Path("arrays").iterdir()}


def interruptions(arguments: argparse.Namespace) -> Rows:
    generate("10k", 10_000, 1000)
    words = ["index", "10k", "--preset", arguments.preset, "--memory", "64M", "-o"]
    whole = run(*words, fresh("whole.idx")).seconds
    expected = exported("whole.idx")

    def finish(index: str) -> int:
        kept = models_in(index)
        described = json.loads(run(*words, index, "--format", "json").out)["described"]
        require(described == 10_000 - kept, "the next run keeps the committed work")
        require(exported(index) == expected, "the result equals an uninterrupted run's")
        return kept

    rows: Rows = []
    moments = random.Random(1)
    for number, count in ((signal.SIGKILL, 50), (signal.SIGINT, 10)):
        kept = []
        for _attempt in range(count):
            command = [str(BUILD / "shapedex"), *words, fresh("cut.idx")]
            process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
            time.sleep(moments.uniform(0, whole))
            process.send_signal(number)
            process.wait()
            kept.append(finish("cut.idx"))
        rows.append([f"{count} x {number.name}", f"all equal; kept {min(kept)} to {max(kept)}"])

    Path("disk").mkdir(exist_ok=True)
    if subprocess.run("mount -t tmpfs -o size=25m tmpfs disk", shell=True, check=False).returncode:
        return [*rows, ["full disk", "not run: mounting one needs root"]]
    try:
        message = run(*words, "disk/full.idx", status=1).err.splitlines()[-1]
        subprocess.run("mount -o remount,size=500m disk", shell=True, check=True)
        return [*rows, ["full disk", f"equal; kept {finish('disk/full.idx')} after: {message}"]]
    finally:
        subprocess.run(["umount", "disk"], check=True)


def index_from_disk(folder: str, preset: str) -> Outcome:
    """Drops the meshes from the page cache, which might hold only the smaller collection."""
    for path in Path(folder).glob("*/*"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return run("index", folder, "--preset", preset, "--memory", "1G", "-o", fresh(f"{folder}.idx"))


def many_files(arguments: argparse.Namespace) -> Rows:
    rows: Rows = []
    for folder, count in (("10k", 10_000), ("100k", 100_000)):
        generate(folder, count, 1000)
        words = ["index", folder, "--memory", "1G", "-o", f"{folder}.idx"]
        first = min((index_from_disk(folder, arguments.preset) for _ in range(3)), key=seconds_of)
        again = min((run(*words) for _ in range(3)), key=seconds_of)
        rows.append([f"index {count} files", f"{first}, {count / first.seconds:.0f} files/s"])
        rows.append(["  again", f"{again}, {again.seconds / first.seconds:.1%} of the first"])
    return rows


def serial_work(arguments: argparse.Namespace) -> Rows:
    """What bounds a machine with many cores, and that too many threads do no harm."""
    generate("100k", 100_000, 1000)
    words = ["index", "100k", "--preset", arguments.preset, "--device", "cpu", "-o"]
    rows = [
        [f"index with --threads {threads}", str(run(*words, fresh("s.idx"), "--threads", threads))]
        for threads in (2, 16)
    ]
    print(run_tool("serial-work", "100k", fresh("s.idx"), arguments.preset).out)
    return rows


def huge_mesh(arguments: argparse.Namespace) -> Rows:
    if not Path("huge.ply").exists():
        side = 3164
        u, v = np.meshgrid(*[np.linspace(0, 1, side, dtype="f4")] * 2)
        points = np.stack([3 * u, 2 * v, np.sin(9 * u) * np.cos(7 * v) / 3], -1).astype("<f4")
        corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
        faces = np.zeros(2 * len(corner), [("count", "u1"), ("corners", "<i4", 3)])
        faces["count"] = 3
        faces["corners"] = (corner + [0, 1, side, 1, side + 1, side]).reshape(-1, 3)
        header = ["ply", "format binary_little_endian 1.0", f"element vertex {side * side}"]
        header += [f"property float {axis}" for axis in "xyz"]
        header += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
        text = "\n".join([*header, "end_header\n"])
        Path("huge.ply").write_bytes(text.encode() + points.tobytes() + faces.tobytes())
    words = ["index", "huge.ply", "--preset", arguments.preset, "--memory", "1G", "--format=json"]
    done = run(*words, "-o", fresh("huge.idx"))
    return [[f"index one mesh of {json.loads(done.out)['triangles']} triangles", str(done)]]


def huge_matrix(_: argparse.Namespace) -> Rows:
    size = 46_400
    generate("46k", size, 100)
    run("index", "46k", "-o", "46k.idx", "--preset", "paper")
    done = run("matrix", "46k.idx", "-o", "huge.npy", "--channels", "S", "--memory", "256M")
    matrix = np.load("huge.npy", mmap_mode="r")
    names = Path("huge.npy.rows.txt").read_text().splitlines()
    for row in (0, size - 2, size - 1):
        found = run("query", "46k.idx", names[row], "-k", size, "--channels", "S", "--format=json")
        by_name = {hit["match"]: hit["distance"] for hit in json.loads(found.out)}
        expected = np.array([by_name[name] for name in names], "f4")
        require((matrix[row] == expected).all(), f"row {row} equals a query's distances")
        require((matrix[:, row] == expected).all(), f"so does column {row}")
    Path("huge.npy").unlink()
    scored = run("eval", "46k.idx", "--channels", "S", "--memory", "256M")
    return [
        [
            f"matrix of {size * size} entries in 256M",
            f"{done}; its last rows and columns are right",
        ],
        ["eval of the same in 256M", str(scored)],
    ]


def require_brute_force(matrix_file: str, found: str, skip_self: bool) -> None:
    matrix = np.load(matrix_file)
    rows = Path(f"{matrix_file}.rows.txt").read_text().splitlines()
    columns = Path(f"{matrix_file}.columns.txt").read_text().splitlines()
    hits: dict[str, list[tuple[str, np.float32]]] = {}
    for query, _rank, match, distance in list(csv.reader(found.splitlines()))[1:]:
        hits.setdefault(query, []).append((match, np.float32(distance)))
    for name, row in zip(rows, matrix, strict=True):
        order = [
            c for c in np.argsort(row, kind="stable")[:11] if not skip_self or columns[c] != name
        ]
        require(
            hits[name] == [(columns[c], row[c]) for c in order[:10]], f"{name} as by brute force"
        )


def search(arguments: argparse.Namespace) -> Rows:
    """Among near relatives. A bound saves work only for densities, as of `paper` and `visible`."""
    if arguments.psb is None:
        return [["search", "not run: give --psb"]]
    run("index", arguments.psb, "-o", "psb.idx", "--preset", arguments.preset)
    plain = run("neighbors", "psb.idx", "--format", "csv")
    run("matrix", "psb.idx", "-o", "psb.npy")
    require_brute_force("psb.npy", plain.out, skip_self=True)

    if not Path("bent.idx").exists():
        run_tool("bend", "psb.idx", arguments.bent, "bent.idx", "sample.idx")
    brute = run("matrix", "sample.idx", "--against", "bent.idx", "-o", "sample.npy")
    pruned = run("neighbors", "sample.idx", "--against", "bent.idx", "--format", "csv")
    require_brute_force("sample.npy", pruned.out, skip_self=False)
    small = run("neighbors", "sample.idx", "--against", "bent.idx", "--format=csv", "--memory=128M")
    require(small.out == pruned.out, "less memory gives the same neighbours")
    every = run("neighbors", "bent.idx", "--format", "csv")
    require_brute_force("sample.npy", every.out, skip_self=True)
    # Bent copies of the originals are stored, so an original is a query from outside.
    single = []
    for mesh in sorted(Path(arguments.psb).rglob("*.off"))[50::100]:
        run("index", mesh, "-o", fresh("one.idx"), "--preset", arguments.preset)
        both: list[list[Word]] = [
            ["query", "bent.idx", mesh],
            ["matrix", "one.idx", "--against", "bent.idx", "-o", "row.npy"],
        ]
        single.append([min(run(*words).seconds for _ in range(3)) for words in both])
    one, scan = np.mean(single, axis=0)
    sampled, models = models_in("sample.idx"), models_in("bent.idx")
    half_scan = brute.seconds * models / sampled / 2
    return [
        ["top 10, the originals", f"{plain}; {plain.err.splitlines()[-1]}"],
        [f"all distances, {sampled} x {models} bent", str(brute)],
        ["top 10, the same", f"{pruned}; {brute.seconds / pruned.seconds:.1f}x faster"],
        ["  in 128M", str(small)],
        ["one query", f"{one:.3f} s; {one / scan:.2f} of all its distances' {scan:.3f} s"],
        [f"top 10, all {models}", f"{every}; {every.err.splitlines()[-1]}"],
        [
            f"  half a matrix, scaled from {sampled} rows",
            f"{half_scan:.0f} s; {half_scan / every.seconds:.1f}x",
        ],
    ]


PARTS: dict[str, Callable[[argparse.Namespace], Rows]] = {
    part.__name__: part
    for part in (interruptions, many_files, serial_work, huge_mesh, huge_matrix, search)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for generated files, which are kept for reuse")
    parser.add_argument("--psb", type=os.path.abspath, help="the benchmark's db folder")
    parser.add_argument("--preset", default="paper", help="keep a folder for each")
    parser.add_argument("--bent", type=int, default=100_000, help="models for `search`")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.folder)
    for name in arguments.only:
        print_table([name, "result"], PARTS[name](arguments))


if __name__ == "__main__":
    main()
