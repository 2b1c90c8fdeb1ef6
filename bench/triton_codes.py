"""Compact codes in Triton, on int8 tensor cores: a peer for the CUDA kernel.

It takes the best of the 96 dot products in registers, and stores only each row's least square.
"""

from typing import Any

import torch
import triton
import triton.language as tl

Tensor = Any
WIDEST_TILE = 256
TILINGS = [
    triton.Config({"height": height, "width": width}, num_warps=warps, num_stages=3)
    for height, width, warps in [(64, 64, 4), (64, 128, 4), (128, 128, 8), (64, 256, 8)]
]


@triton.jit  # type: ignore[untyped-decorator]
def load_values(models: tl.tensor, first: tl.constexpr, count: tl.constexpr) -> tl.tensor:
    return tl.load(models[:, None] + first + tl.arange(0, count)[None, :])


@triton.autotune(TILINGS, key=["row_count"])  # type: ignore[untyped-decorator]
@triton.jit  # type: ignore[untyped-decorator]
def match_tile(
    turned: tl.tensor,
    row_invariants: tl.tensor,
    triples: tl.tensor,
    column_invariants: tl.tensor,
    row_norms: tl.tensor,
    column_norms: tl.tensor,
    out: tl.tensor,
    row_count: tl.constexpr,
    column_count: tl.constexpr,
    head: tl.constexpr,
    tail: tl.constexpr,
    invariants: tl.constexpr,
    height: tl.constexpr,
    width: tl.constexpr,
) -> None:
    """A pose is `head + tail` values, since Triton's blocks are powers of 2. Norms are squared
    lengths as [pose][model], and include the invariant values.
    """
    rows = tl.program_id(0) * height + tl.arange(0, height)
    columns = tl.program_id(1) * width + tl.arange(0, width)
    least = tl.full((height, width), 1 << 30, tl.int32)
    for pose in range(2):
        of_columns = triples + (pose * column_count + columns) * (head + tail)
        heads, tails = load_values(of_columns, 0, head), load_values(of_columns, head, tail)
        of_rows = turned + (pose * 48 * row_count + rows) * (head + tail)
        best = tl.full((height, width), -(1 << 30), tl.int32)
        for transform in range(48):
            of_turn = of_rows + transform * row_count * (head + tail)
            products = tl.dot(load_values(of_turn, 0, head), heads.T, out_dtype=tl.int32)
            products = tl.dot(
                load_values(of_turn, head, tail), tails.T, products, out_dtype=tl.int32
            )
            best = tl.maximum(best, products)
        both = tl.load(row_norms + pose * row_count + rows)[:, None]
        both += tl.load(column_norms + pose * column_count + columns)[None, :]
        least = tl.minimum(least, both - 2 * best)
    a = load_values(row_invariants + rows * invariants, 0, invariants)
    b = load_values(column_invariants + columns * invariants, 0, invariants)
    least -= 2 * tl.dot(a, b.T, out_dtype=tl.int32)
    tl.atomic_min(out + rows, tl.min(least, 1), sem="relaxed")


class Matcher:
    """Holds the turned rows and the columns. Both counts are multiples of WIDEST_TILE."""

    def __init__(self, rows: Tensor, columns: Tensor, sources: Tensor, signs: Tensor) -> None:
        """`sources` and `signs` are the moves of one pose, as [transform][value]."""
        length = sources.shape[1]
        self.head = 1 << (length - 1).bit_length() - 1
        self.tail = max(32, triton.next_power_of_2(length - self.head))
        invariants = rows.shape[1] - 2 * length

        def padded(values: Tensor, size: int) -> Tensor:
            wide = torch.nn.functional.pad(values, (0, size - values.shape[-1]))
            return wide.to(torch.int8).contiguous()

        def poses(codes: Tensor) -> Tensor:
            return codes[:, : 2 * length].unflatten(1, (2, length)).transpose(0, 1)

        def norms(codes: Tensor) -> Tensor:
            squares = codes * codes
            both = poses(squares).sum(2) + squares[:, 2 * length :].sum(1)
            return both.to(torch.int32).contiguous()

        turned = (poses(rows)[..., sources] * signs).transpose(1, 2)
        self.operands = [
            padded(turned, self.head + self.tail),
            padded(rows[:, 2 * length :], triton.next_power_of_2(invariants)),
            padded(poses(columns), self.head + self.tail),
            padded(columns[:, 2 * length :], triton.next_power_of_2(invariants)),
            norms(rows),
            norms(columns),
        ]

    def least_squares(self) -> Tensor:
        (rows, invariants), columns = self.operands[1].shape, len(self.operands[3])
        out = torch.full((rows,), 1 << 30, dtype=torch.int32, device=self.operands[0].device)
        match_tile[lambda tile: (rows // tile["height"], columns // tile["width"])](
            *self.operands, out, rows, columns, self.head, self.tail, invariants
        )
        return out
