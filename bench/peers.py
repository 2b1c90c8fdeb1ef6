"""Times our kernels beside PyTorch, FAISS, SciPy and Triton, on the same inputs and threads.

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
SOURCE_COUNTS = (2000, 130000)


def is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def run_ours(program: Path, threads: int, inputs: Path) -> dict[str, tuple[float, float]]:
    """Each benchmark's least seconds, and its items per second, over three repetitions."""
    words = [f"--threads={threads}", f"--peer-inputs={inputs}", "--benchmark_format=json"]
    report = json.loads(subprocess.check_output([program, *words, "--benchmark_repetitions=3"]))
    best: dict[str, tuple[float, float]] = {}
    for run in report["benchmarks"]:
        if run.get("error_occurred"):
            raise SystemExit(f"{run['name']}: {run['error_message']}")
        if run["run_type"] == "iteration":
            name = run["name"].removesuffix("/real_time")
            figures = (run["real_time"] / 1000, run["items_per_second"])
            best[name] = min(figures, best.get(name, figures))
    return best


def least_seconds(work: Callable[[], Array]) -> tuple[float, Array]:
    """Repeats quick work for a second; slow work runs once."""
    times: list[float] = []
    while sum(times) < 1:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def gaussian_peers(points: Array, weights: Array, targets: Array, device: str) -> Iterator[Peer]:
    if not is_installed("torch"):
        return
    import torch

    s, w, t = (torch.from_numpy(a).float().to(device) for a in (points, weights[:, 0], targets))

    def dense(block: int) -> Array:
        # -|t - s|^2 as one matrix product, in blocks that stay in cache. The clamp keeps exp off
        # its slow path for results that underflow.
        left = torch.cat([2 * s, -(s * s).sum(1, keepdim=True), torch.ones_like(s[:, :1])], 1)
        right = torch.cat([t, torch.ones_like(t[:, :1]), -(t * t).sum(1, keepdim=True)], 1).T
        sums = torch.zeros(len(t), device=device)
        for rows, part in zip(left.split(block), w.split(block), strict=True):
            sums += part @ (rows @ right).clamp_(min=-60).exp_()
        return sums.cpu().numpy()

    for block in (128, 512, 2048) if device == "cpu" else (1 << 17,):
        yield "dense PyTorch", partial(dense, block)


def matrix_peers(descriptors: Array, permutations: Array, device: str) -> Iterator[Peer]:
    import numpy as np

    def called_48_times(distance: Callable[[Array, Array], Array]) -> Array:
        least = np.full((len(descriptors),) * 2, np.inf, np.float32)
        for moved in permutations:
            permuted = np.ascontiguousarray(descriptors[:, moved])
            np.minimum(least, distance(permuted, descriptors), out=least)
        return least

    if is_installed("torch"):
        import torch

        x = torch.from_numpy(descriptors).to(device)
        moves = torch.from_numpy(permutations.astype(np.int64)).to(device)

        def cdist() -> Array:
            least = torch.full((len(x), len(x)), torch.inf, device=device)
            for moved in moves:
                torch.minimum(least, torch.cdist(x[:, moved], x, p=1), out=least)
            return least.cpu().numpy()

        yield "torch.cdist x 48", cdist
        if device == "cuda" and is_installed("triton"):
            from triton_inv_l1 import inv_l1

            yield "Triton float32", lambda: inv_l1(x, moves).cpu().numpy()
    if device == "cpu" and is_installed("faiss"):
        import faiss

        pairwise = partial(faiss.pairwise_distances, metric=faiss.METRIC_L1)
        yield "FAISS x 48", partial(called_48_times, pairwise)
    if device == "cpu" and is_installed("scipy"):
        from scipy.spatial import distance

        cityblock = partial(distance.cdist, metric="cityblock")
        yield "SciPy x 48, one thread", partial(called_48_times, cityblock)


def time_peers(peers: Iterator[Peer], expected: Array, tolerance: float) -> dict[str, float]:
    best: dict[str, float] = {}
    for name, work in peers:
        seconds, result = least_seconds(work)
        error = abs(result.reshape(expected.shape) - expected).max() / expected.max()
        if not error <= tolerance:
            raise SystemExit(f"{name} differs from our result by {error:.2g} of its largest value")
        best[name] = min(seconds, best.get(name, seconds))
    return best


def compare(inputs: Path, ours: dict[str, tuple[float, float]], device: str) -> None:
    import numpy as np

    def load(name: str) -> Array:
        return np.load(inputs / f"{name}.npy")

    def rows(stage: str, size: str, peers: dict[str, float]) -> Iterator[list[str]]:
        prefix = f"{stage}/{device.upper()}"
        own = next(s for name, (s, _) in ours.items() if name.startswith(prefix) and size in name)
        for name, seconds in peers.items():
            times = [f"{1000 * own:.4g}", name, f"{1000 * seconds:.4g}", f"{seconds / own:.1f}x"]
            yield [f"{stage}, {size.rstrip('/')}", *times]

    table: list[list[str]] = []
    for count in SOURCE_COUNTS:
        problem = load(f"sources_{count}"), load(f"weights_{count}"), load("targets")
        peers = time_peers(gaussian_peers(*problem, device), load(f"sums_{count}"), 1e-3)
        table += rows("gaussian_sum", f"sources:{count}/", peers)
    candidates = matrix_peers(load("descriptors"), load("permutations"), device)
    peers = time_peers(candidates, load("matrix"), 0.002)
    if device == "cpu":
        peers["tiled float32"] = ours["inv_l1/tiled float32/models:1000"][0]
    table += rows("inv_l1", "models:1000", peers)
    print_table([f"on the {device}", "ours (ms)", "peer", "peer (ms)", "speed-up"], table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built shapedex-bench")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="for the peers")
    arguments = parser.parse_args()
    # Read by each library as it loads.
    for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[variable] = str(arguments.threads)

    with tempfile.TemporaryDirectory() as inputs:
        ours = run_ours(arguments.program.resolve(), arguments.threads, Path(inputs))
        lines = [[name, f"{1000 * s:.4g}", f"{rate:.3g}"] for name, (s, rate) in ours.items()]
        print_table([f"{arguments.threads} thread(s)", "ms", "items/s"], lines)
        peak = arguments.threads * ours["float32_peak_of_one_core"][1]
        share = ours["inv_l1/tiled float32/models:1000"][1] / peak
        print(f"The tiled float32 baseline reaches {share:.0%} of the cores' peak.")
        for module in ("torch", "faiss", "scipy"):
            found = importlib.import_module(module).__version__ if is_installed(module) else None
            print(f"{module}: {found or 'not installed'}")
        print()
        if is_installed("numpy"):
            compare(Path(inputs), ours, arguments.device)


if __name__ == "__main__":
    main()
