"""The GPU peers of reduce and scan. Keys and 32-bit offsets are made ahead of the timing, in CUB's favour."""

import numpy as np
import torch

from .case import Case, Saved, Times, agree, device_time
from .native import bind_cub

#: Sums of up to 2^28 positive f32 values, added in different orders.
TOLERANCE = 1e-3


def flat_sum(saved: Saved) -> Times:
    values, result = saved.gpu("source", np.float32), torch.zeros(1, device="cuda")
    yield "CUB DeviceReduce", device_time(bind_cub("sum", values, result, len(values)))
    agree(result, saved.gpu("result", np.float32), TOLERANCE)


def flat_scan(saved: Saved) -> Times:
    values, ours = saved.gpu("source", np.int32), saved.gpu("result", np.int64)
    result = torch.zeros_like(ours)
    yield "CUB DeviceScan", device_time(bind_cub("scan", values, result, len(values)))
    agree(result, ours)


def table(saved: Saved) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The values, the offsets, and each value's row."""
    offsets = saved.gpu("offsets", np.int64)
    return saved.gpu("source", np.float32), offsets.int(), torch.repeat_interleave(offsets.diff()).int()


def row_sums(saved: Saved) -> Times:
    (values, offsets, keys), ours = table(saved), saved.gpu("result", np.float32)
    sums = torch.zeros_like(ours)
    yield "CUB segmented", device_time(bind_cub("sum_segments", values, sums, offsets, len(sums)), 5)
    agree(sums, ours, TOLERANCE)

    # By key, empty rows get no result.
    sums, rows, found = torch.zeros_like(ours), torch.zeros_like(offsets), torch.zeros_like(offsets[:1])
    yield "CUB by key", device_time(bind_cub("sum_by_key", keys, values, rows, sums, found, len(values)))
    agree(sums[: int(found)], ours[offsets.diff() > 0], TOLERANCE)


def row_scans(saved: Saved) -> Times:
    values, _, keys = table(saved)
    sums = torch.zeros_like(values)
    yield "CUB InclusiveSumByKey", device_time(bind_cub("scan_by_key", keys, values, sums, len(values)))
    agree(sums, saved.gpu("result", np.float32), TOLERANCE)


def column_sums(saved: Saved) -> Times:
    values, ours = saved.gpu("source", np.float32), saved.gpu("result", np.float32)
    matrix = torch.nn.functional.pad(values, (0, -len(values) % len(ours))).view(-1, len(ours))
    yield "torch.sum", device_time(lambda: matrix.sum(0))
    agree(matrix.sum(0), ours, TOLERANCE)


CASES: dict[str, Case] = {
    "flat/sum": flat_sum,
    "flat/scan": flat_scan,
    **{f"rows/sum-{shape}": row_sums for shape in ("tiny", "50", "wide", "pareto", "giant", "few")},
    "rows/scan-pareto": row_scans,
    "rows/columns-50": column_sums,
}
