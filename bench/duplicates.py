"""Plants copies and look-alikes, and measures what `shapedex duplicates` finds and what it costs.

`recall` and `alike` compare it with a file hash and with trimesh's identifier_hash, if trimesh is
installed. The work folder keeps its meshes and indexes for a later run. `speed` needs about 70 KB
of disk for each model.
"""

import argparse
import csv
import hashlib
import importlib
import importlib.util
import io
import json
import os
import random
import re
import signal
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from report import print_table
from runner import BUILD, Outcome, Word, fresh, require, run, run_tool, seconds_of

Row = dict[str, str]


@cache
def file_hash(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


@cache
def trimesh_hash(path: str) -> str:
    return str(importlib.import_module("trimesh").load(path, force="mesh").identifier_hash)


def peers(wanted: bool) -> dict[str, Callable[[str], str]]:
    found: dict[str, Callable[[str], str]] = {"file hash": file_hash}
    if wanted and importlib.util.find_spec("trimesh"):
        found["trimesh"] = trimesh_hash
    return found


def plant(mode: str, folder: str, *words: Word) -> list[Row]:
    truth = Path(f"{folder}.csv")
    if not truth.exists():
        truth.write_text(run_tool("plant", mode, fresh(folder), *words).out)
    return list(csv.DictReader(io.StringIO(truth.read_text())))


@dataclass
class Answer:
    """What the command said, by path from the work folder."""

    groups: dict[str, int]
    listed: set[frozenset[str]]
    names: set[str]
    outcome: Outcome

    @staticmethod
    def of(index: str, tolerance: float = 0.005, *words: str) -> "Answer":
        outcome = run(
            "duplicates", index, "--tolerance", str(tolerance), "--format", "json", *words
        )
        pairs = json.loads(outcome.out)
        groups = {p[side]: p["group"] for p in pairs for side in "ab" if p["group"]}
        answer = Answer(groups, set(), {p[side] for p in pairs for side in "ab"}, outcome)
        answer.listed = {frozenset((answer.unit(p["a"]), answer.unit(p["b"]))) for p in pairs}
        return answer

    def unit(self, name: str) -> str:
        return f"group {self.groups[name]}" if name in self.groups else name

    def grouped(self, a: str, b: str) -> bool:
        return self.unit(a) == self.unit(b)

    def paired(self, a: str, b: str) -> bool:
        """In one group, or with a row between them or between their groups."""
        return self.grouped(a, b) or frozenset((self.unit(a), self.unit(b))) in self.listed


def share(count: int, total: int) -> str:
    return f"{100 * count / total:.1f}%" if total else "-"


def measure_recall(tolerance: float, arguments: argparse.Namespace) -> None:
    plant("parts", "parts", 700)
    plant("tags", "tags", 100)
    originals = ["parts", "tags"]
    if arguments.models:
        Path("models").unlink(missing_ok=True)
        Path("models").symlink_to(arguments.models)
        originals.append("models")
    folder, index = f"copies {tolerance}", f"copies {tolerance} {arguments.preset}.idx"
    truth = plant("copies", folder, arguments.every, str(tolerance), *originals)
    for root in (*originals, folder):
        run("index", root, "--alias", root, "--preset", arguments.preset, "-o", index)
    answer = Answer.of(index, tolerance, *(["--allow", arguments.allow] if arguments.allow else []))
    hashes = peers(arguments.trimesh)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in truth:
        count, pair = counts[row["kind"]], (row["original"], row["copy"])
        count[row["band"]] += 1
        count[f"{row['band']} found"] += answer.paired(*pair)
        if row["band"] != "half":
            continue
        count["listed"] += pair[1] in answer.names
        count["grouped"] += answer.grouped(*pair)
        count.update(name for name, digest in hashes.items() if digest(pair[0]) == digest(pair[1]))
        if arguments.misses and not answer.paired(*pair):
            print("missed", row["kind"], *pair)
    print(f"{answer.outcome.cpu_seconds:.1f} CPU s; {answer.outcome.err}")
    print(f"Recall at a tolerance of {tolerance:.1%}, by true deviation")
    half = ["Up to half", "Found", "In any row", "Grouped", *hashes]
    print_table(
        ["Copy", *half, "Up to whole", "Found", "Beyond", "Found"],
        [
            [kind, str(c["half"])]
            + [share(c[key], c["half"]) for key in ("half found", "listed", "grouped", *hashes)]
            + [t for b in ("whole", "beyond") for t in (str(c[b]), share(c[f"{b} found"], c[b]))]
            for kind, c in counts.items()
        ],
    )


def measure_alike(tolerance: float, arguments: argparse.Namespace) -> None:
    truth = plant("alike", "alike", 40)
    index = f"alike {arguments.preset}.idx"
    run("index", "alike", "--preset", arguments.preset, "-o", index)
    answer = Answer.of(index, tolerance)
    judges = {"Listed": answer.paired, "Grouped": answer.grouped}
    hashes = peers(arguments.trimesh)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in truth:
        count, a, b = counts[row["kind"]], row["first"], row["second"]
        count["Pairs"] += 1
        count.update(name for name, judge in judges.items() if judge(a, b))
        count.update(name for name, digest in hashes.items() if digest(a) == digest(b))
    columns = ["Pairs", *judges, *hashes]
    print(f"Parts that are merely alike, at a tolerance of {tolerance:.1%}")
    print_table(
        ["Difference", *columns],
        [[kind] + [str(c[key]) for key in columns] for kind, c in counts.items()],
    )


def measure_speed(shapes: str, models: int, arguments: argparse.Namespace) -> list[str]:
    folder, copies = f"{shapes}{models}", f"{shapes}{models} copies"
    plant(shapes, folder, models * 9 // 10)
    truth = [r for r in plant("copies", copies, 9, "0.005", folder) if r["band"] == "half"]
    index = fresh(f"{folder}.idx")
    indexing = run("index", folder, copies, "--preset", arguments.preset, "-o", index)
    answer = Answer.of(index, 0.005)
    found = sum(answer.paired(row["original"], row["copy"]) for row in truth)
    outcome = answer.outcome
    return [
        f"{models} {shapes}",
        f"{indexing.cpu_seconds:.1f}",
        f"{outcome.cpu_seconds:.1f}",
        f"{outcome.cpu_seconds / indexing.cpu_seconds:.2f}",
        f"{outcome.seconds / indexing.seconds:.2f}",
        f"{outcome.mebibytes:.0f}",
        re.findall(r"aligned: (\d+)", outcome.err)[0],
        str(len(json.loads(outcome.out))),
        share(found, len(truth)),
    ]


def measure_crowd(arguments: argparse.Namespace) -> None:
    plant("crowd", "crowd", 5000)
    run("index", "crowd", "--preset", arguments.preset, "-o", fresh("crowd.idx"))
    outcome = Answer.of("crowd.idx", 0.005).outcome
    print(f"5,000 turned copies of one gear: {outcome.cpu_seconds:.1f} CPU s; {outcome.err}")


def measure_hard_cases() -> None:
    truth = plant("plates", "plates", 1000)
    indexing = min(
        (run("index", "plates", "-o", fresh("plates.idx")) for _ in range(3)), key=seconds_of
    )
    answer = min((Answer.of("plates.idx") for _ in range(3)), key=lambda a: a.outcome.seconds)
    found = sum(answer.grouped(row["original"], row["copy"]) for row in truth)
    print(
        f"1,000 plates: index {indexing.seconds:.2f} s, duplicates {answer.outcome.seconds:.2f} s, "
        f"{answer.outcome.seconds / indexing.seconds:.1f} times as long; {found} of {len(truth)} "
        f"copies grouped, and {len(answer.groups) - 2 * found} other files"
    )
    for mode in ("flat", "heap"):
        for depth in (10_000, 100_000):
            plant(mode, folder := f"{mode}{depth}", depth)
            run("index", folder, "--preset", "paper", "-o", fresh(f"{folder}.idx"))
            answer = Answer.of(f"{folder}.idx")
            require(len(answer.groups) == 2, f"the two files in {folder} are grouped")
            print(f"{depth} stacked triangles, {mode}: {answer.outcome.seconds:.2f} s")

    plant("large", "large", 3_000_000)
    run("index", "large", "-o", fresh("large.idx"))
    for words in (["duplicates", "large.idx"], ["diff", "large/a.stl", "large/b.stl"]):
        whole = run(*words).seconds
        delays = []
        for tenth in range(1, 9):
            quiet = subprocess.DEVNULL
            process = subprocess.Popen([BUILD / "shapedex", *words], stdout=quiet, stderr=quiet)
            time.sleep(whole * tenth / 10)
            process.send_signal(signal.SIGINT)
            start = time.perf_counter()
            require(process.wait() == -signal.SIGINT, "Ctrl-C ends the command")
            delays.append(time.perf_counter() - start)
        print(f"{words[0]} on one pair: {whole:.1f} s; Ctrl-C takes at most {max(delays):.2f} s")


def measure_leaks(models: Path) -> None:
    """Splits the models at random, and adds 40 edited training models to the test half."""
    files = sorted(models.rglob("*.off"))
    rows = []
    for seed in range(4, 9):  # The thresholds were chosen on the first three.
        random.Random(seed).shuffle(files)
        train, test = files[: len(files) // 2], files[len(files) // 2 :]
        leaks = plant("leaks", f"leaks{seed}", *train[:40])
        run("index", *train, "-o", fresh("train.idx"))
        run("index", *test, f"leaks{seed}", "-o", fresh("test.idx"))
        words = ["--against", "train.idx", "--leak-check", fresh("checked"), "--format", "json"]
        outcome = run("duplicates", "test.idx", *words)
        listed = {pair["a"] for pair in json.loads(outcome.out)}
        with Path("checked/suspects.csv").open(newline="") as file:
            suspects = {row["test"] for row in csv.DictReader(file)}
        planted = {row["copy"] for row in leaks}
        rows.append(
            [str(len(found & planted)) for found in (listed, suspects)]
            + [share(len(found - planted), len(test)) for found in (listed, suspects)]
            + [f"{outcome.seconds:.1f}"]
        )
    print_table(["Leaks listed", "Leaks suspected", "Others listed", "Others suspected", "s"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("recall", "alike", "speed", "crowd", "hard", "leaks"))
    parser.add_argument("work", type=Path, help="a folder for the collections")
    parser.add_argument("--models", type=lambda p: Path(p).resolve(), help="more originals, as PSB")
    parser.add_argument("--tolerances", type=float, nargs="+", default=[0.005, 0.03])
    parser.add_argument("--allow", help="for recall, such as scaled,mirrored,changed")
    parser.add_argument("--every", type=int, default=1, help="copy only each Nth original")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--shapes", choices=("bent", "plain"), nargs="+", default=["bent"])
    parser.add_argument("--preset", default="default")
    parser.add_argument("--no-trimesh", dest="trimesh", action="store_false")
    parser.add_argument("--misses", action="store_true", help="name each copy that is missed")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.work)
    if arguments.part == "hard":
        measure_hard_cases()
        return
    if arguments.part == "leaks":
        require(arguments.models, "--models is given")
        measure_leaks(arguments.models)
        return
    if arguments.part == "crowd":
        measure_crowd(arguments)
        return
    if arguments.part == "speed":
        header = ["Models", "index, CPU s", "duplicates, CPU s", "Ratio", "Of wall times"]
        rows = [measure_speed(s, n, arguments) for s in arguments.shapes for n in arguments.sizes]
        print_table([*header, "MiB", "Checks", "Rows", "Recall"], rows)
        return
    for tolerance in arguments.tolerances:
        (measure_recall if arguments.part == "recall" else measure_alike)(tolerance, arguments)


if __name__ == "__main__":
    main()
