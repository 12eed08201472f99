"""The GPU peers of reduce and scan.

In the peers' favour, keys and 32-bit offsets are made ahead of the timing, even rows are a dense matrix
without offsets, and the statistics of f32 are computed in f32.
"""

from collections.abc import Callable

import numpy as np
import torch

from .case import Case, Saved, Times, agree, compiled, device_time, wall_time
from .native import bind_cub

#: Sums of up to 2^28 positive f32 values, added in different orders.
TOLERANCE = 1e-3
F64_TOLERANCE = 1e-9
SMALL_RUNS = 1001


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


def whole_rows(saved: Saved, dtype: type[np.floating] = np.float32) -> torch.Tensor:
    """The even rows as a matrix, without the last one if it is short."""
    values, width = saved.gpu("source", dtype), int(saved.host("offsets", np.int64)[1])
    return values[: len(values) // width * width].view(-1, width)


def padded_rows(saved: Saved) -> torch.Tensor:
    """The even rows as a matrix, with zeros after the last value."""
    values, width = saved.gpu("source", np.float32), int(saved.host("offsets", np.int64)[1])
    return torch.nn.functional.pad(values, (0, -len(values) % width)).view(-1, width)


def checked_time(work: Callable[[], torch.Tensor], ours: torch.Tensor, tolerance: float = 0.0) -> float:
    agree(work().to(ours.dtype), ours, tolerance)
    return device_time(work)


def even_row_sums(saved: Saved) -> Times:
    yield from row_sums(saved)
    matrix = whole_rows(saved)
    ours = saved.gpu("result", np.float32)[: len(matrix)]
    yield "torch.sum", checked_time(lambda: matrix.sum(1), ours, TOLERANCE)
    yield "torch.compile", checked_time(compiled(lambda rows: rows.sum(1), matrix), ours, TOLERANCE)


def row_argmax(saved: Saved) -> Times:
    matrix = whole_rows(saved)
    ours = saved.gpu("result", np.int64)[: len(matrix)]
    yield "torch.argmax", checked_time(lambda: matrix.argmax(1), ours)
    yield "torch.compile", checked_time(compiled(lambda rows: rows.argmax(1), matrix), ours)


def two_pass_variance(rows: torch.Tensor) -> torch.Tensor:
    return (rows - rows.mean(1, keepdim=True)).square().mean(1)


def row_variances(saved: Saved) -> Times:
    matrix = whole_rows(saved)
    ours = saved.gpu("result", np.float64)[: len(matrix)]
    yield "torch.var", checked_time(lambda: matrix.var(1, correction=0), ours, TOLERANCE)
    forms = (lambda rows: rows.var(1, correction=0), two_pass_variance)
    yield "torch.compile", min(checked_time(compiled(form, matrix), ours, TOLERANCE) for form in forms)


def every_statistic(rows: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """The figures that warpline saves, in their order, after the count."""
    sums, (least, arg_min), (greatest, arg_max) = rows.sum(1), rows.min(1), rows.max(1)
    means = sums / rows.shape[1]
    return sums, means, (rows - means[:, None]).square().mean(1), least, greatest, arg_min, arg_max


def row_statistics(saved: Saved) -> Times:
    matrix = whole_rows(saved, np.float64)
    counts, *ours = saved.gpu("result", np.float64).view(-1, 8)[: len(matrix)].unbind(1)
    agree(torch.full_like(counts, matrix.shape[1]), counts)
    work = compiled(every_statistic, matrix)
    for theirs, figure, tolerance in zip(work(), ours, 3 * [F64_TOLERANCE] + 4 * [0.0], strict=True):
        agree(theirs.double(), figure, tolerance)
    yield "torch.compile", device_time(work)


def column_sums(saved: Saved) -> Times:
    matrix, ours = padded_rows(saved), saved.gpu("result", np.float32)
    yield "torch.sum", checked_time(lambda: matrix.sum(0), ours, TOLERANCE)
    yield "torch.compile", checked_time(compiled(lambda rows: rows.sum(0), matrix), ours, TOLERANCE)


def column_variances(saved: Saved) -> Times:
    """One row among millions moves a variance by far less than the tolerance."""
    matrix, ours = whole_rows(saved), saved.gpu("result", np.float64)
    yield "torch.var_mean", checked_time(lambda: torch.var_mean(matrix, 0, correction=0)[0], ours, TOLERANCE)
    work = compiled(lambda rows: rows.var(0, correction=0), matrix)
    yield "torch.compile", checked_time(work, ours, TOLERANCE)


def column_keys(offsets: torch.Tensor, values: int) -> torch.Tensor:
    """Each value's column."""
    starts = torch.repeat_interleave(offsets[:-1].int(), offsets.diff(), output_size=values)
    return torch.arange(values, dtype=torch.int32, device=offsets.device) - starts


def uneven_column_sums(saved: Saved) -> Times:
    values, ours = saved.gpu("source", np.float64), saved.gpu("result", np.float64)
    keys, sums = column_keys(saved.gpu("offsets", np.int64), len(values)), torch.zeros_like(ours)
    yield "PyTorch index_add by column", device_time(lambda: sums.zero_().index_add_(0, keys, values), 5)
    agree(sums, ours, F64_TOLERANCE)


def waited_time(work: Callable[[], torch.Tensor], ours: torch.Tensor, tolerance: float, runs: int) -> float:
    """The wall time of a call and a wait."""
    agree(work(), ours, tolerance)
    wait = torch.cuda.current_stream().synchronize
    return wall_time(lambda: (work(), wait()), runs)


def first_column_sums(saved: Saved) -> Times:
    """Here the peer makes its keys within the timing, as warpline does its index."""
    values, offsets = saved.gpu("source", np.float64), saved.gpu("offsets", np.int64)
    ours = saved.gpu("result", np.float64)
    sums = torch.zeros_like(ours)

    def work() -> torch.Tensor:
        return sums.zero_().index_add_(0, column_keys(offsets, len(values)), values)

    yield "PyTorch index_add by column", waited_time(work, ours, F64_TOLERANCE, 3)


def small_row_sums(saved: Saved) -> Times:
    values, offsets = saved.gpu("source", np.float32), saved.gpu("offsets", np.int64)
    matrix, ours = padded_rows(saved), saved.gpu("result", np.float32)
    sums = torch.zeros_like(ours)

    def by_segments() -> torch.Tensor:
        """`unsafe` skips the check of the offsets, which would wait for the GPU."""
        return torch.segment_reduce(values, "sum", offsets=offsets, unsafe=True)

    yield "torch.segment_reduce", waited_time(by_segments, ours, TOLERANCE, SMALL_RUNS)
    yield "torch.sum", waited_time(lambda: torch.sum(matrix, 1, out=sums), ours, TOLERANCE, SMALL_RUNS)


def small_column_sums(saved: Saved) -> Times:
    matrix, ours = padded_rows(saved), saved.gpu("result", np.float32)
    sums = torch.zeros_like(ours)
    yield "torch.sum", waited_time(lambda: torch.sum(matrix, 0, out=sums), ours, TOLERANCE, SMALL_RUNS)


CASES: dict[str, Case] = {
    "flat/sum": flat_sum,
    "flat/scan": flat_scan,
    **{f"rows/sum-{shape}": row_sums for shape in ("tiny", "wide", "pareto", "giant", "few")},
    "rows/sum-50": even_row_sums,
    "rows/argmax-50": row_argmax,
    "rows/variance-50": row_variances,
    "rows/stats-50": row_statistics,
    "rows/scan-pareto": row_scans,
    "rows/columns-50": column_sums,
    "rows/column-variance-50": column_variances,
    "rows/columns-pareto": uneven_column_sums,
    "rows/small": small_row_sums,
    "small/columns": small_column_sums,
    "first/columns-pareto": first_column_sums,
}
