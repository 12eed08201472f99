"""The peers of the copies and of crossover."""

import functools

import numpy as np
import torch

from .case import Case, Saved, Times, agree, device_time
from .native import bind, bind_cub


def flat(saved: Saved, start: int, end: int) -> Times:
    source, ours = saved.gpu("source", np.uint8), saved.gpu("result", np.uint8)
    result = torch.zeros_like(ours)
    yield "cudaMemcpy", device_time(bind("copy", result[end:], source[start:], len(source) - start))
    agree(result, ours)


def pitched(saved: Saved, width: int, pitch: int) -> Times:
    source, ours = saved.gpu("source", np.uint8), saved.gpu("result", np.uint8)
    result = torch.zeros_like(ours)
    yield (
        "cudaMemcpy2D",
        device_time(bind("copy_2d", result, width, source, pitch, width, len(ours) // width)),
    )
    agree(result, ours)


def batched(saved: Saved) -> Times:
    source, ours = saved.gpu("source", np.uint8), saved.gpu("result", np.uint8)
    result = torch.zeros_like(ours)
    starts, ends, sizes = saved.gpu("ranges", np.int64).view(-1, 3).T.contiguous()
    work = bind_cub(
        "copy_batched", starts + source.data_ptr(), ends + result.data_ptr(), sizes.int(), len(sizes)
    )
    yield "CUB DeviceMemcpy::Batched", device_time(work)
    agree(result, ours)


def before_cuts(draws: torch.Tensor, rate: float, genes: int) -> torch.Tensor:
    # In f64 the product is exact, so that the cut is the true floor.
    cuts = torch.where(draws[:, 0] < rate, (draws[:, 1].double() * genes).int(), genes)
    return torch.arange(genes, device=draws.device, dtype=torch.int32) < cuts[:, None]


def cross(pairs: torch.Tensor, draws: torch.Tensor, rate: float) -> list[torch.Tensor]:
    """The first and the second children as separate arrays, which compiles to one pass."""
    keep, (first, second) = before_cuts(draws, rate, pairs.shape[2]), pairs.unbind(1)
    return [torch.where(keep, first, second), torch.where(keep, second, first)]


def crossover(saved: Saved, genes: int) -> Times:
    pairs, draws = (
        saved.gpu("source", np.uint8).view(-1, 2, genes),
        saved.gpu("draws", np.float32).view(-1, 2),
    )
    rate, ours = float(saved.host("rate", np.float32)[0]), saved.gpu("result", np.uint8)
    work = functools.partial(torch.compile(cross, dynamic=False), pairs, draws, rate)
    agree(torch.stack(work(), 1), ours)
    yield "torch.compile", device_time(work)


CASES: dict[str, Case] = {
    "copy/aligned": functools.partial(flat, start=0, end=0),
    "copy/misaligned": functools.partial(flat, start=1, end=6),
    "copy/pitched": functools.partial(pitched, width=1001, pitch=1024),
    **{f"copy/batch-{mean}": batched for mean in ("16", "100", "1000", "64k")},
    **{f"crossover/{genes}": functools.partial(crossover, genes=genes) for genes in (300, 4096)},
}
