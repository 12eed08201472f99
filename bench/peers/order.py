"""The peers of sorting and selecting.

In the peers' favour, keys of row and value and 32-bit columns are made ahead of the timing, and a sort that
stands in for a median or a top-k is timed without the reading of its result.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import torch

from .case import Array, Case, Saved, Times, agree, device_time, wall_time
from .native import bind_cub
from .rows import column_keys, table, whole_rows

#: Some of these peers take a quarter of a second.
RUNS = 5
TOP = 5
#: One more value among millions moves a median by far less than this.
COLUMN_TOLERANCE = 1e-4


def cub_sorts(saved: Saved) -> Iterator[tuple[str, float, torch.Tensor]]:
    """Each of CUB's ways to sort rows, with its time and its result."""
    values, offsets, rows = table(saved)
    result, count = torch.zeros_like(values), len(offsets) - 1
    work = bind_cub("sort_float_segments", values, result, len(values), offsets, count)
    yield "CUB segmented sort", device_time(work, RUNS), result

    # The values are not negative, so their bits are in their order.
    words = rows.long() << 32 | values.view(torch.int32)
    in_order = torch.zeros_like(words)
    work = bind_cub("sort_words", words, in_order, len(words), 32 + (count - 1).bit_length())
    yield "CUB radix sort of row and key", device_time(work, RUNS), in_order.int().view(torch.float32)


def row_sorts(saved: Saved) -> Times:
    for peer, peer_us, result in cub_sorts(saved):
        agree(result, saved.gpu("result", np.float32))
        yield peer, peer_us


def double_row_sorts(saved: Saved) -> Times:
    values, offsets = saved.gpu("source", np.float64), saved.gpu("offsets", np.int64).int()
    result = torch.zeros_like(values)
    work = bind_cub("sort_double_segments", values, result, len(values), offsets, len(offsets) - 1)
    yield "CUB segmented sort", device_time(work, RUNS)
    agree(result, saved.gpu("result", np.float64))


def flat_sort(name: str, dtype: type[np.floating]) -> Case:
    def case(saved: Saved) -> Times:
        values = saved.gpu("source", dtype)
        result = torch.zeros_like(values)
        yield "CUB DeviceRadixSort", device_time(bind_cub(name, values, result, len(values)))
        agree(result, saved.gpu("result", dtype))

    return case


def argsorts(saved: Saved) -> Times:
    values, offsets = saved.gpu("source", np.float32), saved.gpu("offsets", np.int64)
    columns, count = column_keys(offsets, len(values)), len(offsets) - 1
    arguments = (values, torch.zeros_like(values), columns, moved := torch.zeros_like(columns), len(values))
    if count == 1:
        yield "CUB SortPairs", device_time(bind_cub("sort_pairs", *arguments))
    else:
        yield (
            "CUB StableSortPairs",
            device_time(bind_cub("sort_pair_segments", *arguments, offsets.int(), count)),
        )
    agree(moved.long(), saved.gpu("result", np.int64))


def row_medians(saved: Saved) -> Times:
    """No row is empty."""
    offsets = saved.gpu("offsets", np.int64)
    ends = offsets[:-1] + offsets[1:]
    for peer, peer_us, result in cub_sorts(saved):
        agree((result[(ends - 1) // 2].double() + result[ends // 2]) / 2, saved.gpu("result", np.float64))
        yield peer, peer_us


def torch_medians(matrix: torch.Tensor, axis: int, ours: torch.Tensor, tolerance: float) -> Times:
    """torch.median gives the lower of two middle values, so the check makes a second, untimed call."""
    lower, upper = matrix.median(axis).values, -(-matrix).median(axis).values
    agree((lower.double() + upper) / 2, ours[: len(lower)], tolerance)
    yield "torch.median", device_time(lambda: matrix.median(axis), RUNS)


def even_row_medians(saved: Saved) -> Times:
    yield from row_medians(saved)
    yield from torch_medians(whole_rows(saved), 1, saved.gpu("result", np.float64), 0.0)


def column_medians(saved: Saved) -> Times:
    yield from torch_medians(whole_rows(saved), 0, saved.gpu("result", np.float64), COLUMN_TOLERANCE)


def top_values(saved: Saved) -> Times:
    """Equal values may have other columns in a peer, so ours are checked by what they point at."""
    matrix = whole_rows(saved)
    ours, columns = (
        saved.gpu(*of).view(-1, TOP)[: len(matrix)] for of in (("result", np.float32), ("columns", np.int64))
    )
    agree(matrix.gather(1, columns), ours)
    agree(matrix.topk(TOP, 1).values, ours)
    yield "torch.topk", device_time(lambda: matrix.topk(TOP, 1), RUNS)
    if len(matrix) > 1:
        for peer, peer_us, result in cub_sorts(saved):
            agree(result[: matrix.numel()].view_as(matrix)[:, -TOP:].flip(1), ours)
            yield peer, peer_us


def on_cpu(dense: Callable[[Array], Array], of_lists: str, dtype: type[np.floating]) -> Case:
    """numpy on the rows as a matrix if they are even, and polars on them as lists."""

    def case(saved: Saved) -> Times:
        import polars as pl  # The GPU's cases run without it.

        values, offsets = saved.host("source", np.float32), saved.host("offsets", np.int64)
        ours, width = saved.host("result", dtype), int(offsets[1])
        # Both peers may round a median to f32.
        tolerance = 0.0 if dtype == np.float32 else 1e-6
        if (np.diff(offsets[:-1]) == width).all():
            matrix = values[: len(values) // width * width].reshape(-1, width)
            result = dense(matrix).astype(dtype)
            agree(result, ours[: result.size], tolerance)
            yield "numpy", wall_time(lambda: dense(matrix))
        frame = pl.DataFrame(pa.table({"rows": pa.LargeListArray.from_arrays(offsets, values)}))
        query = frame.lazy().select(getattr(pl.col("rows").list, of_lists)())
        column = query.collect()["rows"]
        found = (column.explode() if dtype == np.float32 else column).drop_nulls().to_numpy().astype(dtype)
        agree(found, ours[~np.isnan(ours)], tolerance)
        engines = (lambda: query.collect(engine="in-memory"), lambda: query.collect(engine="streaming"))
        yield "polars", min(wall_time(work) for work in engines)

    return case


CPU_SORT = on_cpu(lambda matrix: np.sort(matrix, 1), "sort", np.float32)
CPU_MEDIAN = on_cpu(lambda matrix: np.median(matrix, 1), "median", np.float64)

CASES: dict[str, Case] = {
    **{f"order/sort-{shape}": row_sorts for shape in ("tiny", "50", "wide", "pareto", "giant", "few")},
    "order/sort-flat": flat_sort("sort_floats", np.float32),
    "order/sort-f64-50": double_row_sorts,
    "order/sort-f64-flat": flat_sort("sort_doubles", np.float64),
    "order/argsort-50": argsorts,
    "order/argsort-flat": argsorts,
    "order/median-50": even_row_medians,
    "order/median-pareto": row_medians,
    "order/median-columns-50": column_medians,
    "order/top5-50": top_values,
    "order/top5-flat": top_values,
    **{f"cpu/sort-{shape}": CPU_SORT for shape in ("50", "wide", "flat")},
    **{f"cpu/median-{shape}": CPU_MEDIAN for shape in ("50", "wide")},
}
