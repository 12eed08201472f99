"""The GPU peers of the stencil and the XOR/sum tree."""

import functools
import math

import numpy as np
import torch

from .case import Case, Saved, Times, agree, device_time, wall_time
from .native import bind, bind_cub

#: The best block for a thread per cell depends on the size, so each is tried.
BLOCKS = [(32, 8), (16, 16), (8, 32), (32, 32)]


def torch_stencil(src: torch.Tensor) -> torch.Tensor:
    diagonal = src.diagonal()
    return src.T + src + diagonal[:, None] + diagonal[None, :]


def stencil(saved: Saved) -> Times:
    source, ours = saved.gpu("source", np.float32), saved.gpu("result", np.float32)
    n, times = math.isqrt(len(source)), []
    for block in BLOCKS:
        result = torch.zeros_like(ours)
        times.append(device_time(bind("stencil", source, result, n, *block)))
        agree(result, ours)
    yield "a thread per cell", min(times)

    work = functools.partial(torch.compile(torch_stencil, dynamic=False), source.view(n, n))
    agree(work(), ours)
    yield "torch.compile", device_time(work)


def root(saved: Saved) -> Times:
    words, total = saved.gpu("source", np.int32), torch.zeros(1, dtype=torch.int32, device="cuda")
    yield "CUB TransformReduce", device_time(bind_cub("xor_sum", words, total, len(words)))
    agree(total.view(torch.uint8)[:1], saved.host("result", np.uint8))


def small_root(saved: Saved) -> Times:
    words, total = saved.gpu("source", np.int32), torch.zeros(1, dtype=torch.int32).pin_memory()
    work = bind_cub("xor_sum_to_host", words, total, len(words))
    # Python's share of the call is measured on a function that does nothing, and taken off.
    overhead = wall_time(bind("nothing", 0, 0, words, total, len(words)), 1001)
    yield "CUB TransformReduce", wall_time(work, 1001) - overhead
    agree(total.view(torch.uint8)[:1], saved.host("result", np.uint8))


def levels(saved: Saved) -> Times:
    source = saved.gpu("source", np.uint8)
    tree = torch.zeros(len(source) + 1024, dtype=torch.uint8, device="cuda")
    yield "a launch per level", device_time(bind("xor_sum_levels", source, len(source), tree))
    start = 0
    for level in range((len(source) - 1).bit_length()):
        ours = saved.gpu(f"level-{level}", np.uint8)
        agree(tree[start : start + len(ours)], ours)
        start += -(-len(ours) // 16) * 16


CASES: dict[str, Case] = {
    "generation/picked-301": lambda _: iter(()),
    **{f"stencil/{n}": stencil for n in (4096, 4099, 16384)},
    "xorsum/root": root,
    "xorsum/levels": levels,
    "xorsum/small": small_root,
}
