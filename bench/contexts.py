"""Shape contexts on the Princeton Shape Benchmark: retrieval, pruning, recovery and speed.

Parameters were chosen on the classes at even places in the label file; the odd ones confirm them.
Needs NumPy and SciPy.
"""

import argparse
import csv
import json
import os
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from report import print_table
from runner import Rows, fresh, require, run, run_tool
from search import HALVES, read_classes, written

PRESETS = Path(__file__).resolve().parent.parent / "configs/presets"
FULL_COST = 1 << 15


def indexed(psb: Path, recipe: str) -> str:
    Path("recipe.toml").write_text(recipe)
    run("index", psb / "db", "-o", fresh("psb.idx"), "--config", "recipe.toml")
    return "psb.idx"


def preset(name: str) -> str:
    return (PRESETS / f"{name}.toml").read_text()


def channels_of(name: str) -> str:
    return "".join(preset(name).partition("[[channel]]")[1:])


def scores(psb: Path, title: str, index: str, *options: str) -> list[str]:
    """Each half's queries search the whole collection."""
    labels = psb / "classification/train.cla"
    done = run("matrix", index, "--labels", labels, "-o", "psb.npy", *options)
    classes = read_classes(labels)
    parts = []
    for half, kept in HALVES.items():
        queries = written({m: c if c % 2 in kept else -1 for m, c in classes.items()})
        found = json.loads(run("eval", "psb.npy", "--labels", queries, "--format=json").out)
        parts.append(half + " " + " / ".join(f"{100 * found[k]:.1f}" for k in ("nn", "ft", "dcg")))
    return [title, f"NN / FT / DCG: {', '.join(parts)}; {done.cpu_seconds:.1f} CPU s"]


def retrieval(psb: Path) -> Rows:
    index = indexed(psb, preset("shape-context"))
    return [
        scores(psb, options, index, *options.split())
        for options in (
            "--matching hard",
            "--matching soft",
            "--matching representative",
            "--channels shapemes",
            "--shortlist 10%",
            "--metric l1",
        )
    ]


def variants(psb: Path) -> Rows:
    return [
        scores(psb, keys, indexed(psb, "[contexts]\n" + keys.replace("; ", "\n")))
        for keys in (
            "outlier_cost = 1",
            'gamma = "auto"',
            'frame = "centre"',
            'frame = "centre"; gamma = "auto"',
            "sectors = [1, 1]; shells = 12; log_base = 1",
            "shells = 1",
            'matching = "soft"; softness = 1',
        )
    ]


def pruning(psb: Path) -> Rows:
    index = indexed(psb, preset("shape-context") + channels_of("paper") + channels_of("visible"))
    classes = read_classes(psb / "classification/train.cla")

    def nearest(*options: str) -> tuple[dict[str, list[str]], str]:
        done = run("neighbors", index, "--format=csv", *options)
        lists: dict[str, list[str]] = {}
        for row in csv.DictReader(done.out.splitlines()):
            lists.setdefault(row["query"], []).append(row["match"])
        return lists, f"{done.cpu_seconds:.1f} CPU s"

    exact, seconds = nearest()
    rows = [["unpruned", seconds]]
    for by in (
        "shapemes",
        "shapemes --approximate",
        "representatives",
        "R,T",
        "N,O,L",
        "shapemes,R,T",
    ):
        found, seconds = nearest("--shortlist", "10%", "--shortlist-by", *by.split())
        firsts = []
        for half, kept in HALVES.items():
            queries = [q for q in exact if classes[Path(q).stem[1:]] % 2 in kept]
            firsts.append(f"{half} {np.mean([found[q][0] == exact[q][0] for q in queries]):.1%}")
        tens = np.mean([match in found[q] for q in exact for match in exact[q]])
        rows.append(
            [f"10% by {by}", f"nearest: {', '.join(firsts)}; top 10: {tens:.1%}; {seconds}"]
        )
    return rows


def refining(psb: Path) -> Rows:
    rows = []
    for name in ("visible", "default"):
        rows.append(scores(psb, name, indexed(psb, preset(name))))
        for keys, size in (("", "10"), ("", "10%"), ("with_channels = true\nweight = 0.25", "10%")):
            index = indexed(psb, f"{preset(name)}\n[contexts]\n{keys}")
            how = "with a quarter of the cost added" if keys else "ranked by shape contexts"
            rows.append(scores(psb, f"  its nearest {size} {how}", index, "--shortlist", size))
    return rows


def recovery(psb: Path) -> Rows:
    index = indexed(psb, preset("shape-context"))
    lines = run_tool("contexts", "recover", index).out.splitlines()
    errors = {name: (float(a), float(b)) for name, a, b in (line.split("\t") for line in lines)}
    exact = sum(displacement <= 1e-3 for displacement, _ in errors.values())
    missed = [name for name, (_, deviation) in errors.items() if deviation > 1e-3]
    return [
        ["within 0.1%, up to symmetry", f"{len(errors) - len(missed)} of {len(errors)}"],
        ["the very transform", str(exact)],
        ["largest deviation", f"{max(deviation for _, deviation in errors.values()):.4%}"],
        ["missed", " ".join(missed)],
    ]


def speed(psb: Path) -> Rows:
    index = indexed(psb, preset("shape-context"))
    rows = []
    for outlier_cost in ("1", "0.6"):
        ours = run_tool("contexts", "solve", index, outlier_cost).out
        for name in ("rectangles", "models"):
            cap = round(float(outlier_cost) * FULL_COST)
            matrices = np.minimum(np.load(f"{name}.npy"), cap).astype(np.float64)
            totals = [matrix[linear_sum_assignment(matrix)].sum() for matrix in matrices]
            require((totals == np.load(f"{name}-totals.npy")).all(), f"SciPy agrees on {name}")
        solve_all = partial(lambda some: list(map(linear_sum_assignment, some)), matrices)
        scipy = min(timeit.repeat(solve_all, timer=time.process_time, number=1)) / len(matrices)
        rows.append([f"outlier cost {outlier_cost}: SciPy's solver alone", f"{1e6 * scipy:.0f} us"])
        for backend, seconds in (line.split("\t") for line in ours.splitlines()):
            share = float(seconds) / scipy
            rows.append(
                [f"  whole match, {backend}", f"{1e6 * float(seconds):.0f} us: {share:.2f}"]
            )
    return rows


PARTS: dict[str, Callable[[Path], Rows]] = {
    part.__name__: part for part in (retrieval, variants, pruning, refining, recovery, speed)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for indexes and matrices")
    parser.add_argument("psb", type=Path, help="the folder that holds db and classification")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    arguments = parser.parse_args()
    psb = arguments.psb.resolve()
    (arguments.folder / "contexts").mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.folder / "contexts")
    for name in arguments.only:
        print_table([name, "result"], PARTS[name](psb))


if __name__ == "__main__":
    main()
