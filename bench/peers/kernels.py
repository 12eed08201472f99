"""Kernels as a user writes them, beside the same ones in CUDA C++. Both are launched and timed alike."""

import functools
import subprocess
from collections.abc import Callable

import numpy as np
import torch

from .case import agree, device_time
from .native import BUILT, Argument, Shape, bind_kernel

#: warpline's microseconds, the peer's name, and its microseconds.
Pair = tuple[float, str, float]
THREADS = 256


def run(*command: str) -> bytes:
    return subprocess.run([BUILT / "kernels", *command], stdout=subprocess.PIPE, check=True).stdout


def span(tensor: torch.Tensor) -> tuple[Argument, int]:
    return tensor, len(tensor)


def per_item(items: int) -> tuple[Shape, Shape]:
    return (-(-items // THREADS), 1, 1), (THREADS, 1, 1)


def compare(
    name: str, shape: tuple[Shape, Shape], out: torch.Tensor, tolerance: float, *arguments: Argument
) -> Pair:
    start, results, times = out.clone(), [], []
    for code in run("ptx"), (BUILT / "kernels.cubin").read_bytes():
        work = bind_kernel(code, name, *shape, *arguments)
        out.copy_(start)
        work()
        results.append(out.clone())
        times.append(device_time(work))
    agree(results[1], results[0], tolerance)
    return times[0], "nvcc", times[1]


def random(*size: int) -> torch.Tensor:
    return torch.rand(*size, device="cuda", generator=torch.Generator("cuda").manual_seed(len(size)))


def gemm_tiled(side: int = 2048) -> Pair:
    (a, b), product = random(2, side * side), torch.zeros(side * side, device="cuda")
    shape = (side // 16, side // 16, 1), (16, 16, 1)
    return compare("gemm_tiled", shape, product, 0, *span(a), *span(b), product, side)


def nbody(count: int = 1 << 16) -> Pair:
    bodies, out = random(count, 4), torch.zeros(count, 4, device="cuda")
    return compare("nbody", per_item(count), out, 1e-3, *span(bodies), *span(out))


def function(name: str, count: int = 1 << 27) -> Pair:
    values, out = random(count) * 60 - 30, torch.zeros(count, device="cuda")
    return compare(name, per_item(count), out, 4 * 2**-23, *span(values), *span(out))


def scatter_add(count: int = 1 << 26) -> Pair:
    # Sums of small whole numbers are exact in any order.
    values, places = (random(2, count) * torch.tensor([[8], [256]]).cuda()).floor()
    bins = torch.zeros(256, device="cuda")
    return compare("scatter_add", per_item(count), bins, 0, *span(values), *span(places.int()), *span(bins))


def axpy_f16(count: int = 1 << 28) -> Pair:
    (x, y), a = random(2, count).half(), int(np.array(0.5, np.float16).view(np.uint16))
    return compare("axpy_f16", per_item(count), y, 1e-3, a, *span(x), *span(y))


def cpu_saxpy() -> Pair:
    ours, peer = map(float, run("cpu-saxpy").split())
    return ours, "rayon", peer


CASES: dict[str, Callable[[], Pair]] = {
    "kernel/axpy-f16": axpy_f16,
    "kernel/cos": functools.partial(function, "cosines"),
    "kernel/cpu-saxpy": cpu_saxpy,
    "kernel/exp": functools.partial(function, "exponentials"),
    "kernel/gemm-tiled": gemm_tiled,
    "kernel/nbody": nbody,
    "kernel/scatter-add": scatter_add,
}
