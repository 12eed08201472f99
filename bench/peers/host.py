"""The peers that are timed by the host's clock: transfers."""

import math

import numpy as np
import torch

from .case import Case, Saved, Times, Work, agree, wall_time
from .native import bind


def in_turn(*steps: Work) -> Work:
    """Runs the steps, and waits for the GPU."""
    every = [*steps, bind("synchronize")]
    return lambda: [step() for step in every]


def upload(saved: Saved) -> Times:
    source = saved.host("source", np.uint8)
    result = torch.zeros(len(source), dtype=torch.uint8, device="cuda")
    yield "cudaMemcpy from pageable memory", wall_time(in_turn(bind("copy", result, source, len(source))))
    agree(result, saved.gpu("result", np.uint8))


def download(saved: Saved) -> Times:
    source = saved.gpu("source", np.uint8)
    result = np.zeros(len(source), np.uint8)
    yield "cudaMemcpy to pageable memory", wall_time(in_turn(bind("copy", result, source, len(source))))
    agree(result, saved.gpu("result", np.uint8))


def round_trip(saved: Saved) -> Times:
    source = saved.host("source", np.float32)
    result, (src, dst) = np.zeros_like(source), torch.zeros(2, len(source), device="cuda")
    kernel = bind("stencil", src, dst, math.isqrt(len(source)), 16, 16)
    work = in_turn(bind("copy", src, source, source.nbytes), kernel, bind("copy", result, dst, source.nbytes))
    yield "cudaMemcpy and a thread per cell", wall_time(work, 11)
    agree(result, saved.gpu("result", np.float32))


CASES: dict[str, Case] = {
    "transfer/upload": upload,
    "transfer/download": download,
    "transfer/stencil-4096": round_trip,
}
