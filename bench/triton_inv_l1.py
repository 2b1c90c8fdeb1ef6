"""A float32 Inv-L1 in Triton: a peer for the CUDA kernel. It computes half of the matrix."""

from typing import Any

import torch
import triton
import triton.language as tl

WIDEST_TILE = 256
# A thread takes four columns in one load, and 8 to 16 rows.
TILINGS = [
    triton.Config({"height": height, "width": width}, num_warps=warps)
    for height, width, warps in [(32, 128, 4), (32, 128, 2), (64, 128, 4), (64, 256, 8)]
]


@triton.autotune(TILINGS, key=["size"])  # type: ignore[untyped-decorator]
@triton.jit  # type: ignore[untyped-decorator]
def match_tile(
    by_bin: tl.tensor,
    moves: tl.tensor,
    out: tl.tensor,
    size: tl.constexpr,
    bins: tl.constexpr,
    transforms: tl.constexpr,
    height: tl.constexpr,
    width: tl.constexpr,
) -> None:
    if tl.program_id(0) * width < (tl.program_id(1) + 1) * height:
        rows = tl.program_id(1) * height + tl.arange(0, height)
        columns = tl.program_id(0) * width + tl.arange(0, width)
        least = tl.full((height, width), 2.0, tl.float32)
        for transform in range(transforms):
            l1 = tl.zeros((height, width), tl.float32)
            for position in tl.range(bins, loop_unroll_factor=4):
                moved = tl.load(moves + transform * bins + position)
                a = tl.load(by_bin + moved * size + rows)
                b = tl.load(by_bin + position * size + columns)
                l1 += tl.abs(a[:, None] - b[None, :])
            least = tl.minimum(least, l1)
        tl.store(out + rows[:, None] * size + columns[None, :], least)


def inv_l1(descriptors: Any, moves: Any) -> Any:
    models, bins = descriptors.shape
    by_bin = torch.nn.functional.pad(descriptors.T, (0, -models % WIDEST_TILE)).contiguous()
    size = by_bin.shape[1]
    out = torch.full((size, size), torch.inf, device=descriptors.device)
    match_tile[lambda tile: (size // tile["width"], size // tile["height"])](
        by_bin, moves.int(), out, size, bins, len(moves)
    )
    return torch.minimum(out, out.T)[:models, :models]
