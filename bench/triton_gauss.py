"""Gaussian sums in Triton, for a grid of 8 radii by 128 directions: peers for the CUDA kernel.

`runs` is [run][radius, x, y, z, weight][source] and `targets` is [radius, x, y, z][bin], in units
that make the kernel 2 ** -(distance ** 2). Both functions return [run][bin].
"""

from typing import Any

import torch
import triton
import triton.language as tl


@triton.autotune(  # type: ignore[untyped-decorator]
    [triton.Config({}, num_warps=warps) for warps in (2, 4, 8)], key=[]
)
@triton.jit  # type: ignore[untyped-decorator]
def dense_run(runs: tl.tensor, targets: tl.tensor, out: tl.tensor, length: tl.constexpr) -> None:
    run = runs + tl.program_id(0) * 5 * length
    bins = tl.arange(0, 1024)
    r, x = tl.load(targets + bins), tl.load(targets + 1024 + bins)
    y, z = tl.load(targets + 2048 + bins), tl.load(targets + 3072 + bins)
    sums = tl.zeros((1024,), tl.float32)
    for k in tl.range(length, loop_unroll_factor=4):
        dr, dx = r - tl.load(run + k), x - tl.load(run + length + k)
        dy, dz = y - tl.load(run + 2 * length + k), z - tl.load(run + 3 * length + k)
        sums += tl.load(run + 4 * length + k) * tl.exp2(-(dr * dr + dx * dx + dy * dy + dz * dz))
    tl.store(out + tl.program_id(0) * 1024 + bins, sums)


@triton.autotune(  # type: ignore[untyped-decorator]
    [triton.Config({"step": step}, num_warps=4) for step in (16, 32)], key=[]
)
@triton.jit  # type: ignore[untyped-decorator]
def factored_run(
    runs: tl.tensor, targets: tl.tensor, out: tl.tensor, length: tl.constexpr, step: tl.constexpr
) -> None:
    directions = tl.arange(0, 128)[:, None]
    radii = tl.arange(0, 16)[None, :]  # The least that tl.dot takes.
    r, x = tl.load(targets + radii % 8 * 128), tl.load(targets + 1024 + directions)
    y, z = tl.load(targets + 2048 + directions), tl.load(targets + 3072 + directions)
    sums = tl.zeros((128, 16), tl.float32)
    for first in range(0, length, step):
        run = runs + tl.program_id(0) * 5 * length + first + tl.arange(0, step)
        dr, dx = r - tl.load(run)[:, None], x - tl.load(run + length)[None, :]
        dy, dz = y - tl.load(run + 2 * length)[None, :], z - tl.load(run + 3 * length)[None, :]
        by_radius = tl.load(run + 4 * length)[:, None] * tl.exp2(-dr * dr)
        by_direction = tl.exp2(-(dx * dx + dy * dy + dz * dz))
        sums = tl.dot(by_direction, by_radius, sums, input_precision="tf32x3")
    tl.store(out + tl.program_id(0) * 1024 + radii * 128 + directions, sums, mask=radii < 8)


def launch(kernel: Any, runs: Any, targets: Any) -> Any:
    out = torch.empty((len(runs), 1024), device=runs.device)
    kernel[(len(runs),)](runs, targets, out, runs.shape[2], enable_fp_fusion=True)
    return out


def dense(runs: Any, targets: Any) -> Any:
    """One exponential for each source and target."""
    return launch(dense_run, runs, targets)


def factored(runs: Any, targets: Any) -> Any:
    """Our own method, with the product on the tensor cores at float32's accuracy."""
    return launch(factored_run, runs, targets)
