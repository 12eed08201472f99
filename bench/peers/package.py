"""The Python package, which must be installed, beside what PyTorch's users have."""

import functools
import importlib
import sys
from collections.abc import Callable

import torch

from .case import agree, wall_time
from .each import TOLERANCE, nested
from .kernels import Pair, random

LENGTH = 50


def even_rows(count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Values, and the offsets of rows of 50 with a shorter last one."""
    return random(count), torch.arange(0, count + LENGTH, LENGTH, device="cuda").clamp(max=count)


def time_of_each(work: Callable[[], object], repeats: int) -> float:
    def batch() -> None:
        for _ in range(repeats):
            work()
        torch.cuda.synchronize()

    return wall_time(batch, 5) / repeats


def small_call() -> Pair:
    """The rows are made ahead, and in the peer's favour it checks nothing."""
    (values, offsets), wl = even_rows(1 << 12), importlib.import_module("warpline")
    rows, peer = (
        wl.Jagged(values, offsets),
        functools.partial(torch.segment_reduce, values, "sum", unsafe=True),
    )
    agree(peer(offsets=offsets), rows.sum(), TOLERANCE)
    forms = [functools.partial(peer, offsets=offsets), functools.partial(peer, lengths=offsets.diff())]
    with_check = time_of_each(lambda: wl.Jagged(values, offsets).sum(), 2000)
    print(f"python/small-call: {with_check:.1f} with making the rows each time", file=sys.stderr)
    return (
        time_of_each(rows.sum, 2000),
        "torch.segment_reduce",
        min(time_of_each(form, 2000) for form in forms),
    )


def softmax_step() -> Pair:
    """In the peers' favour, each value's row and the nested tensors are made ahead."""
    (values, offsets), ours = even_rows(1 << 27), importlib.import_module("warpline.torch").softmax
    geometric = importlib.import_module("torch_geometric.utils").softmax
    rows, gradient = torch.repeat_interleave(offsets.diff()), values.flip(0)
    tensor = nested(values.unsqueeze(1), offsets).detach().requires_grad_()
    values.requires_grad_()

    def step(forward: Callable[[], torch.Tensor]) -> Callable[[], torch.Tensor]:
        return lambda: torch.autograd.grad(forward(), values, gradient)[0]

    def nested_step() -> torch.Tensor:
        result = tensor.softmax(1).values()
        return torch.autograd.grad(result, tensor, gradient.unsqueeze(1))[0].values()

    our_step = step(lambda: ours(values, offsets))
    forms = [
        lambda: geometric(values, rows, num_nodes=len(offsets) - 1),
        lambda: geometric(values, ptr=offsets),
    ]
    for form in forms:
        # A gradient near 0 has no relative accuracy, and none is greater than 0.04.
        agree(step(form)() + 0.1, our_step() + 0.1, TOLERANCE)
    # PyTorch's gradient for nested tensors is wrong: a row's does not add up to 0. It is timed anyway.
    times = {
        "PyTorch Geometric": min(time_of_each(step(form), 2) for form in forms),
        "nested tensors": time_of_each(nested_step, 2),
    }
    print(f"python/softmax-step: {times}", file=sys.stderr)
    fastest = min(times, key=times.__getitem__)
    return time_of_each(our_step, 10), fastest, times[fastest]


CASES: dict[str, Callable[[], Pair]] = {"python/small-call": small_call, "python/softmax-step": softmax_step}
