"""Times our CPU kernels beside PyTorch and FAISS, on the same inputs and threads.

Each peer's answer is checked against ours. A peer that is not installed is left out and named.
"""

import argparse
import importlib.util
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from report import print_table

Array = Any
Peer = tuple[str, Callable[[], Array]]
Rates = dict[str, float]
BINS = 1024


def is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def limit_threads(count: int) -> None:
    """Each library reads these as it loads."""
    for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[variable] = str(count)


def run_ours(program: Path, *words: str) -> Rates:
    """Each benchmark's most items a second."""
    report = json.loads(subprocess.check_output([program, *words, "--benchmark_format=json"]))
    best: Rates = {}
    for run in report["benchmarks"]:
        if run.get("error_occurred"):
            raise SystemExit(f"{run['name']}: {run['error_message']}")
        if run["run_type"] == "iteration":
            name = run["name"].removesuffix("/real_time")
            best[name] = max(run["items_per_second"], best.get(name, 0))
    return best


def least_seconds(work: Callable[[], Array]) -> tuple[float, Array]:
    """Repeats quick work for a second; slow work runs once."""
    times: list[float] = []
    while sum(times) < 1:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def gaussian_peers(points: Array, weights: Array, targets: Array) -> Iterator[Peer]:
    if not is_installed("torch"):
        return
    import torch

    s, w, t = (torch.from_numpy(a).float() for a in (points, weights[:, 0], targets))

    def dense(block: int) -> Array:
        # -|t - s|^2 as one matrix product, in blocks that stay in cache. The clamp keeps exp off
        # its slow path for results that underflow.
        left = torch.cat([2 * s, -(s * s).sum(1, keepdim=True), torch.ones_like(s[:, :1])], 1)
        right = torch.cat([t, torch.ones_like(t[:, :1]), -(t * t).sum(1, keepdim=True)], 1).T
        sums = torch.zeros(len(t))
        for rows, part in zip(left.split(block), w.split(block), strict=True):
            sums += part @ (rows @ right).clamp_(min=-60).exp_()
        return sums.numpy()

    for block in (128, 512, 2048):
        yield "dense PyTorch", partial(dense, block)


def matrix_peers(rows: Array, columns: Array, permutations: Array) -> Iterator[Peer]:
    import numpy as np

    def called_48_times(distance: Callable[[Array, Array], Array]) -> Array:
        least = np.full((len(rows), len(columns)), np.inf, np.float32)
        for moved in permutations:
            np.minimum(least, distance(np.ascontiguousarray(rows[:, moved]), columns), out=least)
        return least

    if is_installed("torch"):
        import torch

        def cdist(a: Array, b: Array) -> Array:
            return torch.cdist(torch.from_numpy(a), torch.from_numpy(b), p=1).numpy()

        yield "torch.cdist x 48", partial(called_48_times, cdist)
    if is_installed("faiss"):
        import faiss

        pairwise = partial(faiss.pairwise_distances, metric=faiss.METRIC_L1)
        yield "FAISS x 48", partial(called_48_times, pairwise)


def time_peers(peers: Iterator[Peer], expected: Array, tolerance: float) -> dict[str, float]:
    best: dict[str, float] = {}
    for name, work in peers:
        seconds, result = least_seconds(work)
        error = abs(result.reshape(expected.shape) - expected).max() / expected.max()
        if not error <= tolerance:
            raise SystemExit(f"{name} differs from our result by {error:.2g} of its largest value")
        best[name] = min(seconds, best.get(name, seconds))
    return best


def compare(inputs: Path, ours: Rates, sampled_rows: int) -> None:
    import numpy as np

    def load(name: str) -> Array:
        return np.load(inputs / f"{name}.npy")

    def add(stage: str, size: str, items: float, peers: dict[str, float]) -> None:
        names = (n for n in ours if n.startswith(f"{stage}/CPU") and n.endswith(size))
        own = items / ours[next(names)]
        for name, seconds in peers.items():
            times = [f"{1000 * own:.4g}", name, f"{1000 * seconds:.4g}", f"{seconds / own:.1f}x"]
            table.append([f"{stage}, {size}", *times])

    table: list[list[str]] = []
    for count, batches in ((2000, (1, 64)), (130_000, (1,))):
        problem = load(f"sources_{count}"), load(f"weights_{count}"), load("targets")
        peers = time_peers(gaussian_peers(*problem), load(f"sums_{count}"), 1e-3)
        for meshes in batches:
            add("gaussian_sum", f"sources:{count}/meshes:{meshes}", count * BINS, peers)
    descriptors, matrix = load("descriptors"), load("matrix")
    for models, rows in ((1000, 1000), (20_000, sampled_rows)):
        candidates = matrix_peers(descriptors[:rows], descriptors[:models], load("permutations"))
        sampled = time_peers(candidates, matrix[:rows, :models], 0.002)
        # We compute one half of the symmetric matrix, so a peer is charged for no more.
        pairs = models * (models + 1) / 2
        peers = {name: seconds * pairs / (rows * models) for name, seconds in sampled.items()}
        peers["tiled float32"] = pairs / ours[f"inv_l1/tiled float32/models:{models}"]
        add("inv_l1", f"models:{models}", pairs, peers)
    print_table(
        ["one mesh, or half the matrix", "ours (ms)", "peer", "peer (ms)", "speed-up"], table
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built shapedex-bench")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rows", type=int, default=500, help="of 20,000, for peers; at most 1,000")
    arguments = parser.parse_args()
    limit_threads(arguments.threads)

    with tempfile.TemporaryDirectory() as inputs:
        run = partial(run_ours, arguments.program.resolve(), f"--threads={arguments.threads}")
        quick = ["--benchmark_filter=-models:20000|CUDA|^code_", "--benchmark_repetitions=3"]
        ours = run(*quick, "--benchmark_min_time=0.2")
        ours |= run("--benchmark_filter=(CPU|float32).*models:20000", f"--peer-inputs={inputs}")
        lines = [[name, f"{rate:.3g}"] for name, rate in ours.items()]
        print_table([f"{arguments.threads} thread(s)", "items/s"], lines)
        peak = arguments.threads * ours["float32_peak_of_one_core"]
        share = ours["inv_l1/tiled float32/models:1000"] / peak
        print(f"The tiled float32 baseline reaches {share:.0%} of the cores' peak.")
        for module in ("torch", "faiss"):
            found = importlib.import_module(module).__version__ if is_installed(module) else None
            print(f"{module}: {found or 'not installed'}")
        print()
        if is_installed("numpy"):
            compare(Path(inputs), ours, arguments.rows)


if __name__ == "__main__":
    main()
