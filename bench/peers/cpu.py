"""The peers of the CPU device: numba's parallel loops and torch.compile, on the same cores as warpline."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch

from .case import CORES, Array, Case, Saved, Times, agree, compiled, wall_time
from .dense import torch_stencil

RUNS = 21
#: The best tile for numba's stencil depends on the processor, so each is tried.
TILES = (16, 32, 64)
#: 16-bit pairs in one task of the XOR/sum.
PAIRS = 1 << 17


def parallel(loop: Callable[..., Any], fastmath: bool = True) -> Callable[..., Any]:
    numba.set_num_threads(CORES)
    jitted: Callable[..., Any] = numba.njit(parallel=True, fastmath=fastmath)(loop)
    return jitted


def torch_time(work: Callable[[], object]) -> float:
    torch.set_num_threads(CORES)
    return wall_time(work, RUNS)


def stencil_loop(src: Array, dst: Array, tile: int) -> None:
    """Unsigned indices spare numba its test for negative ones."""
    n, side = np.uint64(len(src)), np.uint64(tile)
    diagonal = np.diag(src).copy()
    for band in numba.prange((len(src) + tile - 1) // tile):
        top = np.uint64(band) * side
        for left in range(np.uint64(0), n, side):
            for row in range(top, min(top + side, n)):
                for column in range(left, min(left + side, n)):
                    dst[row, column] = src[column, row] + src[row, column] + diagonal[row] + diagonal[column]


def torch_stencil_into(src: torch.Tensor, dst: torch.Tensor) -> None:
    """A new result on each call would cost PyTorch its page faults."""
    dst.copy_(torch_stencil(src))


def stencil(saved: Saved) -> Times:
    src, ours = saved.host("source", np.float32), saved.host("result", np.float32)
    src = src.reshape(math.isqrt(len(src)), -1)
    # fastmath would reorder the three additions, and the loop needs no reordering to use vectors.
    loop, times = parallel(stencil_loop, fastmath=False), []
    for tile in TILES:
        dst = np.zeros_like(src)
        times.append(wall_time(functools.partial(loop, src, dst, tile), RUNS))
        agree(dst, ours)
    yield "numba", min(times)

    dst = np.zeros_like(src)
    yield "torch.compile", torch_time(compiled(torch_stencil_into, *map(torch.from_numpy, (src, dst))))
    agree(dst, ours)


def xor_sum_loop(chunks: Array, sums: Array) -> None:
    """In 16-bit lanes, whose low bytes hold the answer."""
    for chunk in numba.prange(len(chunks)):
        total = np.uint16(0)
        for at in range(chunks.shape[1]):
            pair = chunks[chunk, at]
            total = np.uint16(total + (pair ^ (pair >> np.uint16(8))))
        sums[chunk] = total


def torch_xor_sum(words: torch.Tensor) -> torch.Tensor:
    """In 32-bit lanes of two pairs each, which PyTorch vectorises best."""
    pairs = words ^ (words >> 8)
    return ((pairs + (pairs >> 16)) & 255).sum(1, dtype=torch.int32)


def xor_sum(saved: Saved) -> Times:
    chunks, ours = saved.host("source", np.uint16).reshape(-1, PAIRS), saved.host("result", np.uint8)
    sums = np.zeros(len(chunks), np.uint16)
    yield "numba", wall_time(functools.partial(parallel(xor_sum_loop), chunks, sums), RUNS)
    agree(np.array([sums.sum() % 256], np.uint8), ours)

    work = compiled(torch_xor_sum, torch.from_numpy(chunks.view(np.int32)))
    yield "torch.compile", torch_time(work)
    agree(np.array([int(work().sum()) % 256], np.uint8), ours)


def row_sums_loop(values: Array, offsets: Array, sums: Array) -> None:
    for row in numba.prange(len(sums)):
        total = np.float32(0)
        for at in range(offsets[row], offsets[row + 1]):
            total += values[at]
        sums[row] = total


def torch_row_sums_into(matrix: torch.Tensor, sums: torch.Tensor) -> None:
    sums.copy_(matrix.sum(1))


def row_sums(saved: Saved) -> Times:
    values, offsets = saved.host("source", np.float32), saved.host("offsets", np.uint64)
    ours = saved.host("result", np.float32)
    sums = np.zeros_like(ours)
    yield "numba", wall_time(functools.partial(parallel(row_sums_loop), values, offsets, sums), RUNS)
    agree(sums, ours, 1e-5)

    # The dense matrix lacks the last row, which is short, and needs no offsets.
    width = int(offsets[1])
    matrix = values[: len(values) // width * width].reshape(-1, width)
    sums = np.zeros(len(matrix), np.float32)
    yield "torch.compile", torch_time(compiled(torch_row_sums_into, *map(torch.from_numpy, (matrix, sums))))
    agree(sums, ours[: len(sums)], 1e-5)


CASES: dict[str, Case] = {"cpu/stencil-4096": stencil, "cpu/xorsum": xor_sum, "cpu/rows-50": row_sums}
