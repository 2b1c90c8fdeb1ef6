"""Re-ranking, classification and approximate search on the Princeton Shape Benchmark.

Parameters were chosen on the classes at even places in the label file; the odd ones confirm them.
"""

import argparse
import csv
import json
import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from report import print_table
from runner import Outcome, Rows, Word, models_in, require, run, run_tool

Labels = dict[str, int]
HALVES: dict[str, tuple[int, ...]] = {"even": (0,), "odd": (1,), "all": (0, 1)}
FOLDS = 4


def read_classes(file: Path) -> Labels:
    """Numbers the classes that have models. Distractors get -1."""
    words = file.read_text().split()[4:]
    labels: Labels = {}
    number = 0
    while words:
        name, size = words[0], int(words[2])
        labels |= dict.fromkeys(words[3 : 3 + size], -1 if name == "-1" else number)
        number += size > 0
        words = words[3 + size :]
    return labels


def written(labels: Labels) -> str:
    Path("labels.csv").write_text("".join(f"{model},{c}\n" for model, c in labels.items()))
    return "labels.csv"


def indexed(arguments: argparse.Namespace) -> str:
    run("index", arguments.psb / "db", "-o", "psb.idx", "--preset", arguments.preset)
    return "psb.idx"


def rerank(arguments: argparse.Namespace) -> Rows:
    index = indexed(arguments)

    def row(title: str, labels: Labels) -> list[str]:
        done = run("eval", index, "--labels", written(labels), "--rerank", "--format=json")
        scores = json.loads(done.out)
        plain, reranked = (
            " / ".join(f"{100 * scores[prefix + name]:.1f}" for name in ("nn", "ft", "dcg"))
            for prefix in ("plain_", "")
        )
        return [title, f"NN / FT / DCG {plain} plain, {reranked} re-ranked"]

    base = read_classes(arguments.psb / "classification/train.cla")
    rows = [
        row(f"{half} classes", {m: c if c % 2 in kept else -1 for m, c in base.items()})
        for half, kept in HALVES.items()
    ]
    sizes = Counter(base.values())
    for least, most in ((4, 5), (20, 99)):
        chosen = {m: c if least <= sizes[c] <= most else -1 for m, c in base.items()}
        rows.append(row(f"classes of {least} to {most}", chosen))
    return [*rows, row("coarse2", read_classes(arguments.psb / "classification/coarse2Train.cla"))]


def classify(arguments: argparse.Namespace) -> Rows:
    index = indexed(arguments)

    def rights(labels: Labels, options: list[str]) -> dict[str, bool]:
        """Each quarter of every class in turn is labelled from the rest."""
        found = {}
        for fold in range(FOLDS):
            known = {m: c for i, (m, c) in enumerate(labels.items()) if i % FOLDS != fold}
            words = ["classify", index, index, "--labels", written(known), "--format=json"]
            for prediction in json.loads(run(*words, *options).out):
                model = Path(prediction["query"]).stem.removeprefix("m")
                if model not in known and labels[model] >= 0:
                    found[model] = prediction["class"] == str(labels[model])
        return found

    def percent(values: list[bool]) -> str:
        return f"{100 * sum(values) / len(values):.1f}"

    base = read_classes(arguments.psb / "classification/train.cla")
    coarse = read_classes(arguments.psb / "classification/coarse2Train.cla")
    rows = []
    for options in (["-k1"], [], ["--rerank"], ["--method=means"]):
        found = rights(base, options)
        results = [
            f"{half} {percent([right for m, right in found.items() if base[m] % 2 in kept])}"
            for half, kept in HALVES.items()
        ]
        results.append(f"coarse2 {percent(list(rights(coarse, options).values()))}")
        rows.append([" ".join(["classify", *options]), "% right: " + ", ".join(results)])
    return rows


def cost(outcome: Outcome) -> str:
    return f"{outcome.cpu_seconds:.2f} CPU s, {outcome.mebibytes:.0f} MiB"


def top_ten(*words: Word) -> Outcome:
    return run("neighbors", *words, "--format=csv")


def recall(exact: Outcome, found: Outcome) -> str:
    def pairs(outcome: Outcome) -> set[tuple[str, str]]:
        rows = list(csv.reader(outcome.out.splitlines()))[1:]
        return {(query, match) for query, _rank, match, _distance in rows if query != match}

    wanted = pairs(exact)
    return f"recall {len(wanted & pairs(found)) / len(wanted):.3f}"


def bent(arguments: argparse.Namespace, count: int) -> tuple[str, str]:
    """An index of stretched and bent copies of the benchmark's models, and one of about 500."""
    names = f"bent{count}.idx", f"sample{count}.idx"
    if not Path(names[0]).exists():
        run_tool("bend", indexed(arguments), count, *names)
    return names


def approximate(arguments: argparse.Namespace) -> Rows:
    rows = []
    for title, index in (
        ("the originals", indexed(arguments)),
        (str(arguments.models // 10), bent(arguments, arguments.models // 10)[0]),
    ):
        exact, small = top_ten(index), top_ten(index, "--approximate")
        result = f"{cost(small)}, {recall(exact, small)}; exact {cost(exact)}"
        rows.append([f"top 10 of {title}", result])

    index, sample = bent(arguments, arguments.models)
    exact, large = top_ten(sample, "--against", index, "-k11"), top_ten(index, "--approximate")
    scaled = exact.cpu_seconds * arguments.models / models_in(sample)
    result = f"{cost(large)}, {recall(exact, large)}; exact {scaled:.0f} CPU s"
    rows.append([f"top 10 of {arguments.models}", f"{result} (recall and exact from a sample)"])
    alone = top_ten("psb.idx", "--approximate", "--threads=1")
    require(alone.out == top_ten("psb.idx", "--approximate").out, "threads change nothing")
    return [
        *rows,
        ["ten times the models", f"{large.cpu_seconds / small.cpu_seconds:.1f}x the time"],
    ]


def rerank_cost(arguments: argparse.Namespace) -> Rows:
    large, small = (bent(arguments, n)[0] for n in (arguments.models, arguments.models // 10))
    mesh = arguments.psb / "db/1/m100/m100.off"
    jobs: dict[str, list[Word]] = {
        f"one query among {arguments.models}": ["query", large, mesh],
        f"top 10 of {arguments.models // 10}": ["neighbors", small],
        "  approximate": ["neighbors", small, "--approximate"],
    }
    return [
        [title, f"plain {cost(run(*words))}; re-ranked {cost(run(*words, '--rerank'))}"]
        for title, words in jobs.items()
    ]


def write_gear(file: Path, shape: tuple[int, float, float, float], turn: np.ndarray) -> None:
    teeth, depth, hole, height = shape
    steps = np.arange(4 * teeth)
    circle = np.exp(2j * np.pi * steps / len(steps))
    rim = circle * (1 - depth * (steps % 4 >= 2))
    rings = ((rim, -height), (rim, height), (hole * circle, height), (hole * circle, -height))
    points = np.vstack([np.c_[ring.real, ring.imag, np.full(len(ring), z)] for ring, z in rings])
    number = np.arange(len(points)).reshape(4, -1)
    corners = [np.roll(number, shift, (0, 1)) for shift in ((0, 0), (0, 1), (1, 1), (1, 0))]
    lines = ["OFF", f"{len(points)} {len(points)} 0"]
    lines += [f"{x} {y} {z}" for x, y, z in points @ turn]
    lines += [f"4 {a} {b} {c} {d}" for a, b, c, d in np.stack(corners, -1).reshape(-1, 4)]
    file.write_text("\n".join(lines) + "\n")


def key(arguments: argparse.Namespace) -> Rows:
    """Gears have no principal axes in their plane, so two turned copies get unrelated poses."""
    count = 500
    random = np.random.default_rng(1)
    Path("gears").mkdir(exist_ok=True)
    for number in range(count):
        depth, hole, log_height = random.uniform([0, 0.1, -3], [0.3, 0.6, 0.3])
        shape = (int(random.integers(3, 25)), depth, hole, np.exp(log_height))
        for copy in "ab":
            turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
            write_gear(Path(f"gears/{copy}{number:03}.off"), shape, turn)
    run("index", "gears", "-o", "gears.idx", "--preset", arguments.preset)
    run("export", "gears.idx", "-o", "gears.arrays")
    keys = np.load("gears.arrays/keys.npy")
    apart = np.linalg.norm(keys[:count, None] - keys[count:], axis=2)
    ranks = 1 + (apart < np.diag(apart)[:, None]).sum(1)
    result = f"its copy's key is nearest for {np.mean(ranks == 1):.1%}; at worst rank {ranks.max()}"
    return [[f"{count} turned gears, {keys.shape[1]} values", result]]


PARTS: dict[str, Callable[[argparse.Namespace], Rows]] = {
    part.__name__: part for part in (rerank, classify, key, approximate, rerank_cost)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for indexes, which are kept for reuse")
    parser.add_argument("psb", type=Path, help="the folder that holds db and classification")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--models", type=int, default=50_000, help="in the largest collection")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    arguments = parser.parse_args()
    arguments.psb = arguments.psb.resolve()
    (arguments.folder / arguments.preset).mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.folder / arguments.preset)
    for name in arguments.only:
        print_table([name, "result"], PARTS[name](arguments))


if __name__ == "__main__":
    main()
