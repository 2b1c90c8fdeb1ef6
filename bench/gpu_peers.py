"""Times PyTorch and Triton on the problems that shapedex-gpu-bench left in a folder.

As for our kernels, inputs and results stay on the GPU. Each answer is checked against ours. The
lines that start with "figure" are for gpu-check's table.
"""

import argparse
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import triton.testing

import triton_codes
import triton_gauss
from triton_inv_l1 import inv_l1

Tensor = Any
DEVICE = "cuda"
CDIST_ROWS = 500
RUN_LENGTH = 256  # Pads a mesh of usual size by 2%.
RUNS_AT_ONCE = 4096  # Keeps torch.compile to 32-bit indices.


def load(file: Path) -> Tensor:
    values = np.load(file)
    return torch.from_numpy(values.astype("f4" if values.dtype.kind == "f" else "i8")).to(DEVICE)


def rate_of(
    name: str, work: Callable[[], Tensor], items: float, expected: Tensor, tolerance: float
) -> float:
    error = float((work() - expected).abs().max() / expected.max())
    if not error <= tolerance:
        raise SystemExit(f"{name} differs from our result by {error:.2g} of its largest value")
    rate = items / float(triton.testing.do_bench(work, return_mode="min")) * 1000
    print(f"figure\t  {name}\t{rate:.3g}", flush=True)
    return rate


def print_speed_up(name: str, rate_file: Path, peer_rates: list[float]) -> None:
    speed_up = float(load(rate_file)) / max(peer_rates)
    print(f"figure\t{name}, times the fastest of those\t{speed_up:.3g}\t2", flush=True)


def compare_inv_l1(folder: Path) -> None:
    x, moves = load(folder / "descriptors.npy"), load(folder / "permutations.npy")
    expected = load(folder / "matrix.npy")
    sample = slice(0, None, math.ceil(len(x) / CDIST_ROWS))
    rows = x[sample]

    def cdist() -> Tensor:
        least = torch.full((len(rows), len(x)), torch.inf, device=DEVICE)
        for moved in moves:
            torch.minimum(least, torch.cdist(rows[:, moved], x, p=1), out=least)
        return least

    # Every pair of those rows counts as distinct, as if cdist could stop at half of the matrix.
    distinct = len(x) * (len(x) + 1) / 2
    rates = [
        rate_of("torch.cdist x 48", cdist, len(rows) * len(x), expected[sample], 2e-3),
        rate_of("Triton float32 Inv-L1", partial(inv_l1, x, moves), distinct, expected, 2e-3),
    ]
    print_speed_up("Inv-L1", folder / "inv_l1_rate.npy", rates)


def compare_codes(folder: Path) -> None:
    rows, columns, sources, signs, nearest = (
        load(folder / f"code_{name}.npy")
        for name in ["rows", "columns", "sources", "signs", "nearest"]
    )
    matcher = triton_codes.Matcher(rows, columns, sources, signs)
    pairs = len(rows) * len(columns)
    rate = rate_of("Triton int8, fused", matcher.least_squares, pairs, nearest[:, 0], 0)
    print_speed_up("Compact codes", folder / "code_rate.npy", [rate])


def cut_into_runs(table: Tensor, counts: list[int]) -> tuple[Tensor, Tensor]:
    """[run][column][source], padded with sources of no weight, and the mesh of each run."""
    padded = [
        torch.nn.functional.pad(part, (0, 0, 0, -len(part) % RUN_LENGTH))
        for part in table.split(counts)
    ]
    meshes = [mesh for mesh, part in enumerate(padded) for _ in range(len(part) // RUN_LENGTH)]
    runs = torch.cat(padded).view(len(meshes), RUN_LENGTH, -1).transpose(1, 2).contiguous()
    return runs, torch.tensor(meshes, device=DEVICE)


def dense_sums(runs: Tensor, targets: Tensor) -> Tensor:
    squares = sum((runs[:, i, None, :] - targets[i, :, None]) ** 2 for i in range(4))
    return (runs[:, 4, None, :] * torch.exp2(-squares)).sum(2)


def compare_gaussian_sums(folder: Path) -> None:
    to_base_2 = math.sqrt(math.log2(math.e))
    targets = (load(folder / "targets.npy") * to_base_2).T.contiguous()
    table = torch.cat([load(folder / "sources.npy") * to_base_2, load(folder / "weights.npy")], 1)
    runs, meshes = cut_into_runs(table, load(folder / "source_counts.npy")[:, 0].tolist())
    expected = load(folder / "sums.npy")
    compiled = torch.compile(dense_sums, dynamic=False)

    def in_parts(runs: Tensor, targets: Tensor) -> Tensor:
        return torch.cat([compiled(part, targets) for part in runs.split(RUNS_AT_ONCE)])

    def timed(name: str, sum_runs: Callable[[Tensor, Tensor], Tensor]) -> float:
        def work() -> Tensor:
            return torch.zeros_like(expected).index_add_(0, meshes, sum_runs(runs, targets))

        return rate_of(name, work, len(table) * targets.shape[1], expected, 1e-4)

    rates = [
        timed("torch.compile", in_parts),
        timed("Triton dense sum", triton_gauss.dense),
        timed("Triton factored sum, on tensor cores", triton_gauss.factored),
    ]
    print_speed_up("Gaussian sum", folder / "gaussian_rate.npy", rates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    print(f"PyTorch {torch.__version__}, Triton {triton.__version__}")
    compare_codes(folder)
    compare_inv_l1(folder)
    compare_gaussian_sums(folder)


if __name__ == "__main__":
    main()
