"""Statistics of more files than one machine reads in good time, on a Dask cluster.

The files are cut into batches by their sizes alone. A worker streams a batch through its device, and the
batches' partial summaries are merged in their order. So the result has the same bits on any number of like
workers.
"""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, Unpack, get_args

import distributed
import numpy as np
import numpy.typing as npt
from dask.delayed import Delayed, delayed
from dask.utils import parse_bytes

from . import _native
from ._calls import count
from ._errors import warn_of
from ._files import Path, ReadOptions, common_header, native_options, notes_on_folders, path_list
from ._statistics import Per
from ._streams import own_stream, parse_device

__all__ = ["summarize"]

_FIGURES = ("count", "sum", "mean", "min", "max", "argmin", "argmax", "var", "std")
#: Opening a file costs about as much as reading this many bytes.
_LEAST_FILE_BYTES = 16 << 10
#: How many results one task merges.
_MERGED_AT_ONCE = 8

_Table = dict[str, npt.NDArray[Any]]
#: What `_native.summarize` gives, with numpy arrays, and with the header that all its files share.
_Batch = dict[str, Any]


def _fraction(stat: str) -> float | None:
    """The quantile that a statistic's name stands for, if it is one."""
    if stat in _FIGURES:
        return None
    found = re.fullmatch(r"p([0-9]+(?:\.[0-9]*)?)", "p50" if stat == "median" else stat)
    if not found or float(found[1]) > 100:
        raise ValueError(f"there is no statistic {stat!r}; give {', '.join(_FIGURES)}, median, or p0 to p100")
    return float(found[1]) / 100


def _cut(files: Sequence[tuple[str, int | None]], batch_bytes: int) -> list[list[str]]:
    """Consecutive files, of about equal size together.

    A file goes to the batch that its middle falls into.
    """
    sizes = np.array([max(size or 0, _LEAST_FILE_BYTES) for _, size in files], np.float64)
    share = sizes.sum() / max(np.ceil(sizes.sum() / batch_bytes), 1)
    batches: dict[float, list[str]] = {}
    for (name, _), number in zip(files, (sizes.cumsum() - sizes / 2) // share, strict=True):
        batches.setdefault(number, []).append(name)
    return list(batches.values()) or [[]]


def _read(
    paths: list[str], device: str, options: dict[str, Any], per: str, fractions: list[float], skip_nan: bool
) -> _Batch:
    batch = _native.summarize(own_stream(parse_device(device)), paths, options, per, fractions, skip_nan)
    for name in "files", "places", "quantiles":
        batch[name] = np.from_dlpack(batch[name])
    batch["header"] = ("", [])
    if per == "column":
        for header in zip(batch["names"], batch["headers"], strict=True):
            batch["header"] = common_header(batch["header"], header)
    return batch


def _merge(per: str, first: _Batch, *others: _Batch) -> _Batch:
    merged = {name: first[name] for name in ("summaries", "size", "notes", "header", "quantiles")}
    for later in others:
        # A position counts rows for a column, and values for all.
        shift = merged["size"][per == "all"]
        merged["summaries"] = _native.merge_summaries(merged["summaries"], later["summaries"], shift)
        merged["size"] = [a + b for a, b in zip(merged["size"], later["size"], strict=True)]
        merged["notes"] = merged["notes"] + later["notes"]
        merged["header"] = common_header(merged["header"], later["header"])
    return merged


def _column_keys(headers: Iterable[list[str]], places: Iterable[int], has_header: bool) -> npt.NDArray[Any]:
    if not has_header:
        return np.fromiter(places, np.int64)
    pairs = zip(headers, places, strict=True)
    return np.array([header[place] if place < len(header) else str(place) for header, place in pairs], object)


def _tabulate(
    batch: _Batch, per: str, stats: list[str], ddof: int, has_header: bool
) -> tuple[_Table, list[str]]:
    table: _Table = {}
    if per == "column":
        (parts,) = _native.figure(batch["summaries"], "count", 0).shape
        table["column"] = _column_keys([batch["header"][1]] * parts, range(parts), has_header)
    elif per != "all":
        table["file"] = np.array(batch["names"], object)[batch["files"]]
    if per == "row":
        table["row"] = batch["places"]
    elif per == "file-column":
        table["column"] = _column_keys(
            (batch["headers"][file] for file in batch["files"]), batch["places"], has_header
        )
    quantiles = [stat for stat in stats if stat not in _FIGURES]
    for stat in stats:
        if stat in quantiles:
            table[stat] = batch["quantiles"][quantiles.index(stat) :: len(quantiles)]
        else:
            table[stat] = np.from_dlpack(_native.figure(batch["summaries"], stat, ddof))
    return table, batch["notes"]


def _join(*parts: tuple[_Table, list[str]]) -> _Table:
    # Unlike Python's own, this warning goes from a worker to the client.
    warn_of([note for _, notes in parts for note in notes], distributed.warn)
    return {name: np.concatenate([table[name] for table, _ in parts]) for name in parts[0][0]}


def summarize(
    paths: Path | Iterable[Path],
    per: Per = "row",
    stats: str | Sequence[str] = ("count", "sum", "mean", "min", "max"),
    *,
    device: object = "auto",
    ddof: int = 0,
    skip_nan: bool = False,
    batch_bytes: int | str = "256 MiB",
    **options: Unpack[ReadOptions],
) -> Delayed:
    """A lazy table of the statistics of each row, file, column or column of a file, or of all values.

    It computes to a dict of numpy arrays by name, which `pandas.DataFrame` takes: the keys of the parts, and
    then `stats`. Those are any of count, sum, mean, min, max, argmin, argmax, var, std, median, and p0 to
    p100. Where a part has no such figure, it is NaN, or -1 for a position.

    The files are listed here, and every worker must see them at the same paths. With `device="auto"` a worker
    uses the first GPU that it sees, or else its CPU. A file is never split, so a large one is a batch of its
    own.
    """
    stats = list(dict.fromkeys(stats.split(",") if isinstance(stats, str) else stats))
    fractions = [fraction for fraction in map(_fraction, stats) if fraction is not None]
    if per not in get_args(Per):
        raise ValueError(f"per is {per!r}; give one of {', '.join(get_args(Per))}")
    if (batch_bytes := count(parse_bytes(batch_bytes), "batch_bytes")) == 0:
        raise ValueError("batch_bytes is 0; give a positive size")
    if (device := str(device)) != "auto":
        parse_device(device)
    reading = native_options(options)
    absolute = [os.path.abspath(path) for path in path_list(paths)]
    files = _native.list_files(absolute, reading)
    warn_of(notes_on_folders(absolute, (name for name, _ in files), reading))
    batches = _cut(files, batch_bytes)
    spans_batches = per in ("column", "all")
    if spans_batches and fractions and len(batches) > 1:
        name = next(stat for stat in stats if stat not in _FIGURES)
        raise ValueError(
            f'{name} with per="{per}" needs all values in one place, but the files make {len(batches)} '
            'batches; give per="file" or "file-column", or a batch_bytes above the size of all files'
        )

    # The folders' patterns have done their work.
    reading["include"] = []
    arguments = device, reading, per, fractions, bool(skip_nan)
    results = [delayed(_read)(delayed(batch, traverse=False), *arguments) for batch in batches]
    while spans_batches and len(results) > 1:
        starts = range(0, len(results), _MERGED_AT_ONCE)
        results = [delayed(_merge)(per, *results[start : start + _MERGED_AT_ONCE]) for start in starts]
    tables = [
        delayed(_tabulate)(result, per, stats, count(ddof, "ddof"), reading["header"]) for result in results
    ]
    table: Delayed = delayed(_join)(*tables)
    return table
