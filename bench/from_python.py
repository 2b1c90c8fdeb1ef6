"""Times Python against the command, Dask workers against one process, and rates for sizing.

Run it with the Python of an installed package that has the extra [dask]. Each case is timed in
turns, and the best round counts. Exits with an error if a cluster's result differs.
"""

import argparse
import os
import pickle
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster

import shapedex
from report import print_table
from runner import Word, fresh, generate, require, run
from shapedex import Index


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def against_the_command(rounds: int) -> None:
    queries = sorted(Path("models").glob("*/*"))[::5]
    cases: list[tuple[list[Word], Callable[[], object]]] = [
        (["index", "models", "-o", "new.idx"], lambda: Index.build("models", "new.idx")),
        (["query", "db", *queries], lambda: Index("db").query(queries)),
        (["neighbors", "db", "--format", "csv"], lambda: Index("db").neighbors()),
        (["matrix", "db", "-o", "d.npy"], lambda: Index("db").write_matrix("d.npy")),
        (["duplicates", "few.idx", "--format", "csv"], lambda: Index("few.idx").duplicates()),
        (["eval", "db"], lambda: Index("db").evaluate()),
    ]
    rows = []
    for words, call in cases:
        command, python = [], []
        for _ in range(rounds):
            fresh("new.idx")
            command.append(run(*words).seconds)
            fresh("new.idx")
            python.append(seconds_of(call))
        best = min(command), min(python)
        rows.append([str(words[0]), *(f"{s:.2f} s" for s in best), f"{best[1] / best[0]:.2f}"])
    print_table(["Work", "Command", "Python", "Python / command"], rows)


def against_one_process(client: Client, only: str | None) -> None:
    index = Index("db")
    cases: dict[str, Callable[[object], object]] = {
        "index": lambda cluster: Index.build("models", fresh("new.idx"), cluster=cluster).names,
        "neighbors": lambda cluster: index.neighbors(cluster=cluster).distances,
        "matrix": lambda cluster: index.compare(cluster=cluster),
        "duplicates": lambda cluster: pickle.dumps(Index("few.idx").duplicates(cluster=cluster)),
    }
    rows = []
    for name, call in cases.items():
        if only not in (None, name):
            continue
        start = time.perf_counter()
        here = call(None)
        middle, own = time.perf_counter(), time.process_time()
        there = call(client)
        times = middle - start, time.perf_counter() - middle, time.process_time() - own
        require(np.array_equal(np.asarray(here), np.asarray(there)), f"{name} is the same")
        rows.append([name, *(f"{seconds:.2f} s" for seconds in times)])
    print_table(["Work", "One process", "Workers", "CPU of the caller and scheduler"], rows)


def rates() -> None:
    models = len(Index("db"))
    disk = sum(path.stat().st_size for path in Path("db").rglob("*") if path.is_file())
    print(f"{disk / models:.0f} bytes of index for each model")
    cases: list[list[Word]] = [
        ["index", "models", "-o", fresh("new.idx")],
        ["neighbors", "db", "--format", "csv"],
        ["neighbors", "db", "--format", "csv", "--approximate"],
    ]
    rows = []
    for words in cases:
        done = run(*words, "--memory", "1G")
        rows.append([" ".join(map(str, words)), f"{done.cpu_seconds:.1f}", f"{done.mebibytes:.0f}"])
    print_table(["Command", "Core-seconds", "MiB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["python", "cluster", "rates"])
    parser.add_argument("folder", type=Path, help="keeps the generated meshes")
    parser.add_argument("--models", type=int, default=2500)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--only", help="one kind of work of the part `cluster`")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    os.chdir(arguments.folder)
    generate("models", arguments.models, 4000)
    # A generated family is full of near copies, whose pairs grow with the square of its size.
    generate("few", 144, 4000)
    Index.build("few", "few.idx")
    print(f"shapedex {shapedex.__version__}, {len(Index.build('models', 'db'))} models")
    if arguments.part == "python":
        return against_the_command(arguments.rounds)
    if arguments.part == "rates":
        return rates()
    with LocalCluster(
        n_workers=len(os.sched_getaffinity(0)),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        client = Client(cluster)
        client.run(shapedex.presets)  # Loads the package.
        against_one_process(client, arguments.only)


if __name__ == "__main__":
    main()
