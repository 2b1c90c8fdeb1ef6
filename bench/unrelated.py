"""The speed of compact codes on generated shapes without near relatives, beside each target.

Needs NumPy, GNU time and about 8 GB of disk. PyTorch and FAISS are timed if they are installed.
Exits with an error if a result is wrong; a missed target is only marked. The part `inputs` times
nothing, and makes what the others would otherwise make as they need it.
"""

import argparse
import importlib
import json
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from peers import is_installed, limit_threads, time_peers
from report import print_table, shown
from runner import Outcome, Rows, Word, fresh, models_in, require, run, run_tool, seconds_of

Arguments = argparse.Namespace
Lists = dict[str, dict[str, float]]
THREADS = len(os.sched_getaffinity(0))
ON_CPU = ("--device=cpu", f"--threads={THREADS}")
K = 10


def at_least(what: str, figure: float, target: float) -> list[str]:
    return [what, f"{figure:.3f}", f"at least {target}", "met" if figure >= target else "MISSED"]


def at_most(what: str, figure: float, target: float) -> list[str]:
    return [what, f"{figure:.3f}", f"at most {target}", "met" if figure <= target else "MISSED"]


def shapes(models: int, seed: int = 1) -> str:
    """With one seed, a smaller collection is the start of a larger one."""
    folder = f"shapes{models}-{seed}"
    if not Path(folder).exists():
        run("--unrelated", fresh("partial"), models, seed, program="shapedex-shapes")
        os.rename("partial", folder)
    return folder


def indexed(models: int, preset: str = "default") -> str:
    index = f"{preset}{models}.idx"
    if not Path(index).exists():
        run("index", shapes(models), "-o", fresh("partial"), "--preset", preset)
        os.rename("partial", index)
    return index


def large(arguments: Arguments) -> str:
    return str(arguments.large_index or indexed(arguments.large))


def huge(arguments: Arguments) -> tuple[str, str]:
    """Codes drawn from the large index's neighbourhoods, as resample.cpp says, and a sample."""
    index, sample = f"resampled{arguments.huge}.idx", f"sample{arguments.huge}.idx"
    if not Path(index).exists():
        run_tool("resample", large(arguments), arguments.huge, fresh("partial"), fresh(sample))
        os.rename("partial", index)
    return index, sample


def inputs(arguments: Arguments) -> Rows:
    indexes = [indexed(arguments.models), indexed(arguments.few, "visible"), large(arguments)]
    indexes += huge(arguments) if arguments.huge else ()
    os.sync()
    return [[index, f"{models_in(index)} models"] for index in indexes]


def neighbors(*words: Word) -> Outcome:
    return run("neighbors", *words, *ON_CPU, "--format=csv", out="neighbors.csv")


def last_lists(only: Lists | None = None) -> Lists:
    """What `neighbors` found for each query, or for those of `only`, apart from the query."""
    lists: Lists = {}
    with open("neighbors.csv") as file:
        next(file)
        for line in file:
            query, _, rest = line.partition(",")
            if only is None or query in only:
                _rank, match, distance = rest.split(",")
                if match != query:
                    lists.setdefault(query, {})[match] = float(distance)
    os.remove("neighbors.csv")
    return lists


def distinct_pairs(index: str) -> float:
    models = models_in(index)
    return models * (models - 1) / 2


def seconds_to_write(size: int) -> float:
    piece = bytes(1 << 22)
    start = time.perf_counter()
    with open("plain.bin", "wb") as file:
        file.writelines(piece[: size - done] for done in range(0, size, len(piece)))
        file.flush()
        os.fsync(file.fileno())
    seconds = time.perf_counter() - start
    os.remove("plain.bin")
    return seconds


def pairs(arguments: Arguments) -> Rows:
    import numpy as np

    from code_peers import Codes, matrix_peers, search_peers

    def matrix(index: str) -> Outcome:
        for file in Path().glob("matrix.npy*"):
            file.unlink()
        return run("matrix", index, *ON_CPU, "-o", "matrix.npy")

    index, visible = indexed(arguments.models), indexed(arguments.few, "visible")
    rounds = [(matrix(visible), matrix(index), neighbors(index)) for _ in range(arguments.rounds)]
    slow, whole, nearest = (min(runs, key=seconds_of) for runs in zip(*rounds, strict=True))
    band = min(arguments.peer_rows, arguments.models)
    expected = np.load("matrix.npy", mmap_mode="r")[:band].copy()
    size = Path("matrix.npy").stat().st_size
    Path("matrix.npy").unlink()
    least = np.sort(expected)[:, : K + 1]
    found = [list(hits.values()) for hits in last_lists().values()][:band]
    require((np.array(found, "f4") == least[:, 1:]).all(), "neighbors agrees with matrix")

    run("export", index, "-o", "arrays")
    codes = Codes(Path("arrays"))
    of_matrix = time_peers(matrix_peers(codes, band, THREADS), expected, 1e-6)
    of_search = of_matrix | time_peers(search_peers(codes, band, THREADS, K + 1), least, 1e-6)

    slow_rate = distinct_pairs(visible) / slow.seconds
    rows = [[f"matrix of {arguments.few}, visible: distinct pairs/s", f"{slow_rate:.3g}"]]
    rows += [
        [f"{name}, {band} rows in memory: pairs/s", f"{expected.size / seconds:.3g}"]
        for name, seconds in of_search.items()
    ]
    for name, done, peers in (("neighbors", nearest, of_search), ("matrix", whole, of_matrix)):
        rate = distinct_pairs(index) / done.seconds
        lead = rate * min(peers.values()) / expected.size
        rows += [
            [f"{name} of {arguments.models}: distinct pairs/s", f"{rate:.3g}"],
            ["  its time", f"{shown(done.seconds)}, {done.cpu_seconds:.3g} CPU s"],
            at_least("  times the rate of visible's matrix", rate / slow_rate, 40),
            at_least("  times the best peer, if it too matched each pair once", lead, 3),
            ["  times that peer as written, without symmetry", f"{2 * lead:.3f}"],
        ]
    rows.append([f"only writing and syncing {size / 1e6:.0f} MB", shown(seconds_to_write(size))])
    for name in ("numpy", "torch", "faiss"):
        version = importlib.import_module(name).__version__ if is_installed(name) else None
        rows.append([name, version or "not installed"])
    return rows


def approximate(arguments: Arguments) -> Rows:
    def compared(index: str, exact: Lists, exact_seconds: float) -> tuple[Rows, float]:
        done = neighbors(index, "--approximate")
        found = last_lists(exact)
        recall = statistics.fmean(match in found[q] for q in exact for match in exact[q])
        # Shows whether resampled codes crowd together more than described ones would.
        apart = (
            statistics.median(end(hits.values()) for hits in exact.values()) for end in (min, max)
        )
        return [
            [
                "  median distance of the nearest and the tenth",
                ", ".join(f"{d:.3f}" for d in apart),
            ],
            ["  approximate", f"{done}, {done.cpu_seconds:.3g} CPU s"],
            at_least(f"  recall, for {len(exact)} queries", recall, 0.97),
        ], exact_seconds / done.seconds

    index = large(arguments)
    whole = neighbors(index)
    found, lead = compared(index, last_lists(), whole.seconds)
    rows = [[f"top {K} of {models_in(index)}, exact", str(whole)], *found]
    rows.append(at_least("  times faster than exact", lead, 5))
    if arguments.huge == 0:
        return rows

    resampled, sample = huge(arguments)
    neighbors(sample, "--against", resampled, "-k", K + 1)
    scaled = whole.seconds * distinct_pairs(resampled) / distinct_pairs(index)
    found, lead = compared(resampled, last_lists(), scaled)
    title = f"top {K} of {arguments.huge} resampled, exact, scaled by pairs"
    return [*rows, [title, shown(scaled)], *found, ["  times faster than exact", f"{lead:.3f}"]]


def queries(arguments: Arguments) -> Rows:
    meshes = sorted(Path(shapes(21, seed=1000)).glob("*/*"))

    def timed(index: str, how: str) -> tuple[Rows, dict[str, float]]:
        times = json.loads(run_tool("searcher", index, how, *meshes).out)
        first, second, *_ = times["queries"]
        opening = times.pop("opening")
        warm = {name: statistics.median(every[1:]) for name, every in times.items() if every}
        return [
            [f"one query among {models_in(index)}, {how}", f"opening {shown(opening)}"],
            ["  the first and the second", f"{shown(first)}, {shown(second)}"],
            [f"  median of {len(meshes) - 1} after the first", shown(warm["queries"])],
            ["    of which reading and describing the mesh", shown(warm["describing"])],
        ], warm

    rows = [row for how in arguments.searches for row in timed(large(arguments), how)[0]]
    if arguments.huge == 0:
        return rows
    more, warm = timed(huge(arguments)[0], "plain")
    return [
        *rows,
        *more,
        ["  reading the codes once", shown(warm["reading"])],
        at_most("  a whole warm query, times that", warm["queries"] / warm["reading"], 2),
    ]


def indexing(arguments: Arguments) -> Rows:
    rows = []
    for title, folder in (
        (f"{arguments.few} shapes", shapes(arguments.few)),
        ("PSB", arguments.psb),
    ):
        if folder is None:
            rows.append(["index of PSB", "not run: give --psb"])
            continue
        rounds = [
            [
                run("index", folder, "-o", fresh("new.idx"), "--preset", preset, *ON_CPU)
                for preset in ("default", "visible")
            ]
            for _ in range(arguments.rounds + 1)  # The first may find the files uncached.
        ]
        codes, densities = (min(runs, key=seconds_of) for runs in zip(*rounds, strict=True))
        for preset, done in (("default", codes), ("visible", densities)):
            cost = f"{shown(done.seconds)}, {done.cpu_seconds:.3g} CPU s"
            rows.append([f"index of {title}, {preset}", cost])
        rows.append(
            at_most("  default's time, times visible's", codes.seconds / densities.seconds, 1)
        )
    return rows


PARTS: dict[str, Callable[[Arguments], Rows]] = {
    part.__name__: part for part in (inputs, pairs, approximate, queries, indexing)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="for shapes and indexes, which are kept for reuse")
    add("--only", choices=PARTS, nargs="+", default=list(PARTS))
    add("--psb", type=os.path.abspath, help="the benchmark's db folder")
    add("--models", type=int, default=20_000, help="for `pairs`")
    add("--few", type=int, default=3000, help="of those, for `visible` and for `indexing`")
    add("--peer-rows", type=int, default=128 * THREADS, help="of those, for the peers")
    add("--large", type=int, default=100_000, help="for `approximate` and `queries`")
    add("--large-index", type=os.path.abspath, help="an index to take in place of that many")
    add("--huge", type=int, default=1_000_000, help="resampled from the large index; 0 for none")
    add("--rounds", type=int, default=2, help="of `pairs` and `indexing`; the best counts")
    add(
        "--searches",
        nargs="+",
        default=["plain", "rerank", "approximate"],
        help="for `queries`; also such as rerank,prepared, which first searches for every model",
    )
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.folder)
    limit_threads(1)
    for name in arguments.only:
        rows = [row + [""] * (4 - len(row)) for row in PARTS[name](arguments)]
        print_table([f"{name}, {THREADS} threads", "figure", "target", ""], rows)


if __name__ == "__main__":
    main()
