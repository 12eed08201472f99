"""The CPU peers of softmax, standardizing, map and filter: numpy on dense rows, and polars on lists.

numpy writes into arrays made ahead of the timing, as warpline does. It uses one core; polars, all.
"""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow

from .case import Array, Case, Saved, Times, agree, wall_time
from .each import LIMIT

RUNS = 5
TOLERANCE = 1e-5


def polars() -> Any:  # noqa: ANN401
    """Imported late, so that the other cases run without it."""
    return importlib.import_module("polars")


def table(saved: Saved) -> tuple[Array, Array, Array]:
    """The values, the offsets, and warpline's result."""
    return saved.host("source", np.float32), saved.host("offsets", np.int64), saved.host("result", np.float32)


def lists(values: Array, offsets: Array) -> Any:  # noqa: ANN401
    return polars().from_arrow(pyarrow.LargeListArray.from_arrays(offsets, values))


def flat(rows: Any) -> Array:  # noqa: ANN401
    """The values of a series of lists."""
    values: Array = rows.rechunk().to_arrow().flatten().to_numpy().astype(np.float32)
    return values


def dense(values: Array, offsets: Array) -> Array:
    """The even rows as a matrix, without the last one if it is short."""
    return values[: len(values) // offsets[1] * offsets[1]].reshape(-1, offsets[1])


def normalize(
    saved: Saved, on_dense: Callable[[Array, Array], None], on_lists: Callable[[Any], Any]
) -> Times:
    """A result near 0 has no relative accuracy, so the check moves all away from there."""
    values, offsets, ours = table(saved)
    matrix, shift = dense(values, offsets), np.float32(-2 * min(0, ours.min()))
    out = np.zeros_like(matrix)
    yield "numpy", wall_time(lambda: on_dense(matrix, out), RUNS)
    agree(out + shift, ours[: out.size] + shift, TOLERANCE)

    rows = lists(values, offsets)
    agree(flat(on_lists(rows)) + shift, ours + shift, TOLERANCE)
    yield "polars", wall_time(lambda: on_lists(rows), RUNS)


def dense_softmax(rows: Array, out: Array) -> None:
    np.exp(np.subtract(rows, rows.max(1, keepdims=True), out=out), out=out)
    out /= out.sum(1, keepdims=True)


def list_softmax(rows: Any) -> Any:  # noqa: ANN401
    exponentials = (rows - rows.list.max()).list.eval(polars().element().exp())
    return exponentials / exponentials.list.sum()


def dense_scores(rows: Array, out: Array) -> None:
    np.subtract(rows, rows.mean(1, keepdims=True), out=out)
    out /= np.sqrt(np.einsum("ij,ij->i", out, out) / np.float32(rows.shape[1]))[:, None]


def list_scores(rows: Any) -> Any:  # noqa: ANN401
    return (rows - rows.list.mean()) / rows.list.std(ddof=0)


def broadcast(saved: Saved) -> Times:
    (values, offsets, ours), numbers = table(saved), saved.host("numbers", np.float32)
    lengths, out = np.diff(offsets), np.zeros_like(values)
    yield "numpy", wall_time(lambda: np.subtract(values, np.repeat(numbers, lengths), out=out), RUNS)
    agree(out, ours)

    rows, column = lists(values, offsets), polars().Series(numbers)
    agree(flat(rows - column), ours)
    yield "polars", wall_time(lambda: rows - column, RUNS)


def filter_rows(saved: Saved) -> Times:
    (values, offsets, ours), new_offsets = table(saved), saved.host("new-offsets", np.int64)

    def by_mask() -> tuple[Array, Array]:
        mask = values < LIMIT
        return np.compress(mask, values), np.add.reduceat(mask, offsets[:-1], dtype=np.int32).cumsum()

    kept, ends = by_mask()
    agree(kept, ours)
    agree(ends, new_offsets[1:])
    yield "numpy", wall_time(by_mask, RUNS)

    rows, test = lists(values, offsets), polars().element() < LIMIT
    agree(flat(rows.list.filter(test)), ours)
    agree(rows.list.filter(test).list.len().to_numpy().astype(np.int64), np.diff(new_offsets))
    yield "polars", wall_time(lambda: rows.list.filter(test), RUNS)


CASES: dict[str, Case] = {
    "cpu/softmax-50": lambda saved: normalize(saved, dense_softmax, list_softmax),
    "cpu/standardize-50": lambda saved: normalize(saved, dense_scores, list_scores),
    "cpu/broadcast-pareto": broadcast,
    "cpu/filter-50": filter_rows,
}
