"""What a case has to work with: warpline's inputs and result, a check, and two clocks."""

import functools
import os
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import torch

CORES = len(os.sched_getaffinity(0))

Array = npt.NDArray[Any]
Work = Callable[[], object]
#: Each peer's name and microseconds.
Times = Iterator[tuple[str, float]]


class DisagreementError(Exception):
    """A peer's result is not warpline's."""


@dataclass(frozen=True)
class Saved:
    """The arrays that `warpline bench --save` wrote for one case."""

    folder: Path

    def host(self, name: str, dtype: npt.DTypeLike) -> Array:
        return np.fromfile(self.folder / name, dtype)

    def gpu(self, name: str, dtype: npt.DTypeLike) -> torch.Tensor:
        return torch.from_numpy(np.memmap(self.folder / name, dtype, mode="c")).cuda()


Case = Callable[[Saved], Times]


def agree(peer: torch.Tensor | Array, ours: torch.Tensor | Array, tolerance: float = 0.0) -> None:
    """Fails unless the results are equal, or for float sums within a relative `tolerance`."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    theirs, expected = (torch.as_tensor(array).to(device).flatten() for array in (peer, ours))
    if theirs.shape != expected.shape:
        raise DisagreementError(f"{len(theirs)} results, but warpline has {len(expected)}")
    same = torch.isclose(theirs, expected, rtol=tolerance, atol=0) if tolerance else theirs == expected
    if not same.all():
        at = int(same.to(torch.uint8).argmin())
        raise DisagreementError(f"result {at} is {theirs[at].item()}, but warpline has {expected[at].item()}")


def compiled(function: Callable[..., Any], *arguments: torch.Tensor) -> Callable[[], Any]:
    """A call of `function`, which torch.compile builds as one graph for these very shapes."""
    return functools.partial(torch.compile(function, dynamic=False, fullgraph=True), *arguments)


@functools.cache
def _flush_buffer() -> torch.Tensor:
    return torch.zeros(1 << 28, device="cuda")


def device_time(work: Work, runs: int = 21) -> float:
    """The median between two events. A long read before each empties the cache and hides Python's delay."""
    times = []
    for _ in range(runs + 1):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        _flush_buffer().sum()
        start.record()
        work()
        end.record()
        end.synchronize()
        times.append(float(start.elapsed_time(end)) * 1e3)
    return statistics.median(times[1:])


def wall_time(work: Work, runs: int = 3) -> float:
    """The median by the host's clock, after a run to warm up. `work` must wait for what it queues."""
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1e6)
    return statistics.median(times[1:])
