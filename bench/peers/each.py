"""The GPU peers of softmax, standardizing, map, filter and pad.

In the peers' favour, each value's row and the nested tensors are made ahead of the timing.
"""

import importlib
from collections.abc import Callable

import numpy as np
import torch

from .case import Case, Saved, Times, agree, compiled, device_time
from .rows import whole_rows

TOLERANCE = 1e-5
#: PyTorch Geometric adds up to 10^7 values one by one in f32, and so strays from its own result in f64.
LONG_SUM_TOLERANCE = 5e-2
SLOW_RUNS = 5
#: The values that warpline's filter keeps are below this, and its pad fills with that.
LIMIT, FILL = 0.5, -1.0


def table(saved: Saved) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The values, the offsets, and warpline's result."""
    return saved.gpu("source", np.float32), saved.gpu("offsets", np.int64), saved.gpu("result", np.float32)


def nested(values: torch.Tensor, offsets: torch.Tensor) -> torch.Tensor:
    lengths = offsets.diff()
    least, greatest = int(lengths.min()), int(lengths.max())
    return torch.nested.nested_tensor_from_jagged(values, offsets, min_seqlen=least, max_seqlen=greatest)


def checked_time(work: Callable[[], torch.Tensor], ours: torch.Tensor, tolerance: float = 0.0) -> float:
    agree(work(), ours, tolerance)
    return device_time(work, SLOW_RUNS)


def uneven_softmax(saved: Saved) -> Times:
    """PyTorch Geometric has one way for each value's row, and one for the offsets."""
    softmax = importlib.import_module("torch_geometric.utils").softmax
    values, offsets, ours = table(saved)
    rows, count = torch.repeat_interleave(offsets.diff()), len(offsets) - 1
    agree(softmax(values.double(), ptr=offsets).float(), ours, TOLERANCE)
    forms = (lambda: softmax(values, rows, num_nodes=count), lambda: softmax(values, ptr=offsets))
    yield "PyTorch Geometric", min(checked_time(form, ours, LONG_SUM_TOLERANCE) for form in forms)


def even_softmax(saved: Saved) -> Times:
    """A nested tensor's softmax pads the rows, which only even ones leave room for."""
    yield from uneven_softmax(saved)
    values, offsets, ours = table(saved)
    rows = nested(values.unsqueeze(1), offsets)
    yield "nested tensors", checked_time(lambda: rows.softmax(1).values(), ours, TOLERANCE)


def two_pass_scores(rows: torch.Tensor) -> torch.Tensor:
    centred = rows - rows.mean(1, keepdim=True)
    return centred * centred.square().mean(1, keepdim=True).rsqrt()


def plain_scores(rows: torch.Tensor) -> torch.Tensor:
    return (rows - rows.mean(1, keepdim=True)) / rows.std(1, keepdim=True, correction=0)


def standardize(saved: Saved) -> Times:
    """A score near 0 has no relative accuracy, so the check moves all away from there."""
    matrix, times = whole_rows(saved), []
    ours = saved.gpu("result", np.float32)[: matrix.numel()]
    for form in (two_pass_scores, plain_scores):
        work = compiled(form, matrix)
        agree(work() + 10, ours + 10, 1e-6)
        times.append(device_time(work))
    yield "torch.compile", min(times)


def broadcast(saved: Saved) -> Times:
    (values, offsets, ours), numbers = table(saved), saved.gpu("numbers", np.float32)
    rows = torch.repeat_interleave(offsets.diff())
    narrow = rows.int()
    forms = (lambda: values - numbers[rows], lambda: values - numbers.index_select(0, narrow))
    yield "PyTorch with the rows' indices", min(checked_time(form, ours) for form in forms)


def filter_rows(saved: Saved) -> Times:
    values, offsets, ours = table(saved)
    counts = torch.zeros(len(values) + 1, dtype=torch.int32, device="cuda")

    def work() -> tuple[torch.Tensor, torch.Tensor]:
        mask = values < LIMIT
        torch.cumsum(mask, 0, dtype=torch.int32, out=counts[1:])
        return values[mask], counts[offsets]

    kept, new_offsets = work()
    agree(kept, ours)
    agree(new_offsets.long(), saved.gpu("new-offsets", np.int64))
    yield "PyTorch mask and cumsum", device_time(work, SLOW_RUNS)


def pad(saved: Saved) -> Times:
    values, offsets, ours = table(saved)
    rows = nested(values, offsets)
    yield "nested tensors", checked_time(lambda: rows.to_padded_tensor(FILL), ours)


CASES: dict[str, Case] = {
    "each/softmax-50": even_softmax,
    "each/softmax-pareto": uneven_softmax,
    "each/standardize-50": standardize,
    "each/broadcast-pareto": broadcast,
    "each/filter-50": filter_rows,
    "each/pad-wide": pad,
}
