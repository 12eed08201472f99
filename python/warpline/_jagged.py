"""Rows of unequal length."""

import importlib
import itertools
import operator
import sys
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any, Literal, Self, SupportsIndex, overload

import numpy as np

from . import _native
from ._arithmetic import broadcast, float_type
from ._array import AnyArray, capsule
from ._calls import (
    NUMBERS,
    adopt,
    argument,
    call,
    cast,
    checked,
    compute,
    count,
    indices,
    integers,
    located,
    move,
    scalars,
    type_name,
)
from ._native import Layout
from ._operators import Operators
from ._places import Library, library_of, place_named
from ._rows import Rows
from ._statistics import Statistics


def _flatten(nested: Iterable[AnyArray]) -> tuple[AnyArray, AnyArray]:
    """The values and the lengths of rows that are lists or arrays."""
    rows = list(nested)
    for number, row in enumerate(rows):
        if isinstance(row, str | bytes | Mapping | Set) or not hasattr(row, "__len__"):
            raise TypeError(
                f"row {number} is {row!r:.40}; give a list of rows, or flat values with offsets or lengths"
            )
    filled = [row for row in rows if len(row)] or [row for row in rows if hasattr(row, "dtype")]
    if any(hasattr(row, "dtype") for row in filled):
        library = next(filter(None, map(library_of, filled)), "numpy")
        values = importlib.import_module("jax.numpy" if library == "jax" else library).concatenate(filled)
    else:
        values = np.array(list(itertools.chain.from_iterable(filled)))
    return values, [len(row) for row in rows]


def _is_arrow(data: object) -> bool:
    return hasattr(data, "__arrow_c_array__") or hasattr(data, "__arrow_c_stream__")


def _unpack_arrow(lists: object) -> tuple[AnyArray, AnyArray]:
    values, lengths = zip(
        *([np.from_dlpack(part) for part in chunk] for chunk in _native.from_arrow(lists)), strict=True
    )
    return values[0] if len(values) == 1 else np.concatenate(values), np.concatenate(lengths)


def _unpack(data: Any) -> tuple[AnyArray, AnyArray, AnyArray]:
    """The values of something that holds its own rows, with their offsets or else their lengths."""
    if isinstance(data, getattr(sys.modules.get("awkward"), "Array", ())):
        data = sys.modules["awkward"].to_arrow(data, extensionarray=False)
    elif getattr(data, "is_nested", False):
        # A nested tensor with lengths has gaps between its rows, and one of the strided layout no offsets.
        if hasattr(data, "offsets") and data.lengths() is None:
            return data.values(), data.offsets(), None
        data = data.unbind()
    if _is_arrow(data):
        values, lengths = _unpack_arrow(data)
    elif hasattr(data, "__dlpack__") and getattr(data, "dtype", 0) != np.object_:
        raise TypeError("an array needs offsets or lengths; for the rows of a matrix, use Jagged.from_padded")
    else:
        values, lengths = _flatten(data)
    return values, None, lengths


class Jagged(Statistics, Operators):
    """Rows of unequal length: flat values, and where each row lies among them.

    The values stay where they are, and results come back in their library and on their device. They are bool,
    uint8, or integers or floats of 32 or 64 bits.

    >>> rows = Jagged([1, 2, 3], offsets=[0, 2, 2, 3])
    >>> rows.tolist(), rows.sum().tolist()
    ([[1, 2], [], [3]], [3, 0, 3])
    >>> rows.filter(rows > 1).tolist()
    [[2], [], [3]]
    """

    def __init__(self, values: AnyArray, offsets: AnyArray = None, *, lengths: AnyArray = None) -> None:
        """Takes flat values with their `offsets` or `lengths`, a list of rows, Arrow lists, or a nested
        tensor.

        Offsets are each row's start and then the last row's end. They are checked, which waits for a GPU, and
        copied. The values are copied only if they are strided.
        """
        if offsets is not None and lengths is not None:
            raise TypeError("give offsets or lengths, not both")
        if offsets is None and lengths is None:
            if isinstance(values, Jagged):
                self._rows = values._rows
                return
            values, offsets, lengths = _unpack(values)
        place, values = located(values)
        checked(place, values, "values", 1, NUMBERS)
        cuts = integers(place, lengths, "lengths") if offsets is None else integers(place, offsets, "offsets")
        self._rows = Rows(place, values, call(place, Layout, [cuts, values], offsets is None))

    @staticmethod
    def _of(rows: Rows) -> "Jagged":
        made = Jagged.__new__(Jagged)
        made._rows = rows
        return made

    def _like(self, rows: Rows) -> Self:
        made = object.__new__(type(self))
        made.__dict__.update(self.__dict__, _rows=rows)
        return made

    @staticmethod
    def from_padded(matrix: AnyArray, lengths: AnyArray = None) -> "Jagged":
        """The first `lengths[i]` values of each row of a matrix.

        Without lengths, its whole rows, with no copy.
        """
        place, matrix = located(matrix)
        height, width = checked(place, matrix, "matrix", 2, NUMBERS).shape
        if lengths is None:
            flat = matrix.reshape(-1) if hasattr(matrix, "reshape") else place.part(matrix, 0, height * width)
            return Jagged(flat, lengths=move(np.full(height, width), place))
        layout = call(place, Layout, [integers(place, lengths, "lengths"), None], True)
        values = compute(place, _native.unpad, [matrix], (layout.values,), place.dtype(matrix), layout)
        return Jagged._of(Rows(place, values, layout))

    @property
    def values(self) -> AnyArray:
        """The values of all rows, one row after the other."""
        return self._rows.values

    @property
    def offsets(self) -> AnyArray:
        """A new array of where each row starts, and then where the last one ends."""
        return self._rows.offsets()

    @property
    def lengths(self) -> AnyArray:
        """A new array of each row's number of values."""
        return self.count()

    @property
    def width(self) -> int:
        """The length of the longest row."""
        return self._rows.layout.columns

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the values, as numpy names it."""
        return np.dtype(self._rows.dtype)

    @property
    def device(self) -> str:
        """Where the values are: `"cpu"`, or such as `"gpu:0"`."""
        return self._rows.place.device

    def __len__(self) -> int:
        """The number of rows."""
        return self._rows.layout.rows

    @overload
    def __getitem__(self, row: slice) -> "Jagged": ...
    @overload
    def __getitem__(self, row: SupportsIndex) -> AnyArray: ...
    def __getitem__(self, row: SupportsIndex | slice) -> AnyArray:
        """One row, as a part of the values, or a copy of a range of rows. This waits for a GPU."""
        if isinstance(row, slice):
            return self.take(move(np.arange(*row.indices(len(self))), self._rows.place))
        if not hasattr(row, "__index__") or getattr(row, "shape", ()) != ():
            raise TypeError("give a row's number or a slice; use take to choose rows, and filter for values")
        if not -len(self) <= (row := operator.index(row)) < len(self):
            raise IndexError(f"there is no row {row} among {len(self)}")
        place = self._rows.place
        return place.part(self.values, *self._rows.layout.bounds(place.stream(), row % len(self)))

    def __iter__(self) -> Iterator[AnyArray]:
        """Each row, as a part of the values."""
        for start, stop in itertools.pairwise(self.offsets.tolist()):
            yield self._rows.place.part(self.values, start, stop)

    def __repr__(self) -> str:
        rows = self._rows
        return (
            f"<{type(self).__name__}: {rows.layout.values} {rows.dtype} in {len(self)} rows on {self.device}>"
        )

    def __reduce__(self) -> tuple[object, ...]:
        rows, others = self._rows, {name: value for name, value in vars(self).items() if name != "_rows"}
        files = rows.offsets("file") if rows.layout.files else None
        return _rebuild, (type(self), self.values, self.offsets, files, rows.doubts), others

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        """The rows as an Arrow array of lists, for `pyarrow.array` and its kin.

        Values on the CPU are shared.
        """
        host = place_named("cpu", None)
        values, offsets = move(self.values, host), move(self.offsets, host).astype(np.int64, copy=False)
        return _native.to_arrow(capsule(values), capsule(offsets), requested_schema)

    def tolist(self) -> list[list[Any]]:
        """The rows as lists of Python numbers."""
        values = self.values.tolist()
        return [values[start:stop] for start, stop in itertools.pairwise(self.offsets.tolist())]

    def to(self, device: object = None, library: Library | None = None) -> Self:
        """The rows on another device, or in another library. They are copied only between devices.

        Without a `library`, PyTorch and JAX stay. Otherwise it is numpy on the CPU, and `Array` on a GPU.
        """
        device = self.device if device is None else device
        if library is None and (own := library_of(self.values)):
            library = own if own in ("torch", "jax") or (own == "cupy" and str(device) != "cpu") else None
        return self._like(self._rows.to(place_named(device, library)))

    def with_values(self, values: AnyArray) -> Self:
        """The same rows of other values. Unlike a new `Jagged`, this does not check the offsets again."""
        values = argument(self._rows.place, values, "values", 1, NUMBERS)
        if values.shape[0] != (size := self._rows.layout.values):
            raise ValueError(f"there are {values.shape[0]} values, but the rows hold {size}; give that many")
        return self._like(self._rows.with_values(values))

    def astype(self, dtype: object) -> Self:
        """The values as another type.

        A cast to an integer drops the fraction and saturates, and NaN becomes 0.
        """
        rows, name = self._rows, type_name(dtype, NUMBERS)
        if name == rows.dtype:
            return self
        return self._like(rows.with_values(rows.place.finish(cast(rows.place, rows.values, name))))

    def broadcast(self, numbers: AnyArray, per: Literal["row", "column"] = "row") -> Self:
        """Rows of these lengths in which each value is the number of its row, or of its column."""
        rows = self._rows
        rows.check_axis(per)
        numbers = argument(rows.place, numbers, "numbers", 1, NUMBERS)
        return self._like(
            rows.with_values(broadcast(rows.place, numbers, rows.used_layout(), per == "column"))
        )

    def sort(self, *, descending: bool = False) -> Self:
        """Each row in order. The sort is stable, and NaN comes last in both directions."""
        return self._like(self._rows.map(_native.sort, self._rows.dtype, bool(descending)))

    def argsort(self, *, descending: bool = False) -> Self:
        """For each value of `sort`, the column that it came from."""
        return self._like(self._rows.map(_native.argsort, "int64", bool(descending)))

    def top_k(self, k: SupportsIndex, *, largest: bool = True) -> tuple["Jagged", "Jagged"]:
        """The `k` greatest or least values of each row in order, and their columns.

        A shorter row gives all it has.
        """
        place = self._rows.place
        values, columns, layout = self._rows.call(_native.top_k, [], count(k, "k"), bool(largest))
        return Jagged._of(Rows(place, adopt(place, values), layout)), Jagged._of(
            Rows(place, adopt(place, columns), layout)
        )

    def softmax(self) -> Self:
        """The softmax of each row: float32 for float32, and otherwise float64."""
        return self._like(self._rows.map(_native.normalize, float_type(self._rows.dtype), "softmax"))

    def logsumexp(self) -> AnyArray:
        """The logarithm of the sum of each row's exponentials. An empty row gives -infinity."""
        return self._rows.compute(_native.normalize, (len(self),), float_type(self._rows.dtype), "logsumexp")

    def standardize(self, per: Literal["row", "column"] = "row") -> Self:
        """Each value less the mean of its row or column, over the population's deviation.

        Equal values give 0.
        """
        self._rows.check_axis(per)
        return self._like(self._rows.map(_native.normalize, float_type(self._rows.dtype), per))

    def filter(self, mask: AnyArray) -> Self:
        """The values that a mask keeps, in the same rows. The mask is a `Jagged` or a flat array, of bool."""
        rows = self._rows
        if isinstance(mask, Jagged):
            rows.check_same_rows(mask._rows, "the mask")
            mask = mask.values
        elif isinstance(mask, list) and not mask:
            mask = move(np.zeros(0, bool), rows.place)
        return self._like(rows.filter(argument(rows.place, mask, "the mask", 1, ["bool"])))

    def take(self, rows: AnyArray) -> "Jagged":
        """The rows with these numbers, which count from 0 and may repeat, or those that a mask keeps."""
        place = self._rows.place
        found, array = located(rows)
        if found.dtype(array) == "bool":
            mask = argument(place, rows, "the mask", 1)
            if len(mask) != len(self):
                raise ValueError(
                    f"the mask has {len(mask)} entries for {len(self)} rows; give one for each row"
                )
            ones = Jagged(mask, [0, len(mask)]) | True
            rows = (ones.cumsum() - 1).filter(mask).values
        values, layout = self._rows.call(_native.take, [indices(place, rows, "rows")])
        return Jagged._of(Rows(place, adopt(place, values), layout, self._rows.doubts))

    def pad(self, fill: float = 0, width: SupportsIndex | None = None) -> AnyArray:
        """A matrix of the rows, filled up or cut to `width`, which by default is that of the longest row."""
        shape, dtype = (len(self), self.width if width is None else count(width, "width")), self._rows.dtype
        return self._rows.compute(_native.pad, shape, dtype, scalars(dtype, fill))


def _rebuild(
    kind: type[Jagged], values: AnyArray, offsets: AnyArray, files: AnyArray, doubts: Mapping[str, str] | None
) -> Jagged:
    made, rows = object.__new__(kind), Jagged(values, offsets)._rows
    layout = rows.layout if files is None else call(rows.place, rows.layout.in_files, [files])
    made._rows = Rows(rows.place, rows.values, layout, doubts)
    return made
