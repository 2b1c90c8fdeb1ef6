"""A float32 Inv-L1 in Triton: a peer for the CUDA kernel. It computes half of the matrix."""

from typing import Any

import torch
import triton
import triton.language as tl

TILE = 64


@triton.jit  # type: ignore[untyped-decorator]
def match_tile(
    by_bin: Any, moves: Any, out: Any, size: Any, bins: tl.constexpr, tile: tl.constexpr
) -> None:
    if tl.program_id(1) <= tl.program_id(0):
        rows = tl.minimum(tl.program_id(0) * tile + tl.arange(0, tile), size - 1)
        columns = tl.minimum(tl.program_id(1) * tile + tl.arange(0, tile), size - 1)
        least = tl.full((tile, tile), 2.0, tl.float32)
        for transform in range(48):
            l1 = tl.zeros((tile, tile), tl.float32)
            for position in tl.range(bins, loop_unroll_factor=8):
                a = tl.load(by_bin + tl.load(moves + transform * bins + position) * size + rows)
                b = tl.load(by_bin + position * size + columns)
                l1 += tl.abs(a[:, None] - b[None, :])
            least = tl.minimum(least, l1)
        tl.store(out + rows[:, None] * size + columns[None, :], least)
        tl.store(out + columns[None, :] * size + rows[:, None], least)


def inv_l1(descriptors: Any, moves: Any) -> Any:
    size, bins = descriptors.shape
    out = torch.empty((size, size), device=descriptors.device)
    tiles = triton.cdiv(size, TILE)
    match_tile[(tiles, tiles)](descriptors.T.contiguous(), moves, out, size, bins, TILE)
    return out
