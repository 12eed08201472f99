"""Copies, the stencil and the XOR/sum tree."""

import numpy as np

from . import _native
from ._array import AnyArray
from ._calls import FLOATS, adopt, call, checked, compute, indices, located, writable
from ._places import Place


def stencil(matrix: AnyArray) -> AnyArray:
    """For a square matrix of floats, `out[x, y] = m[y, x] + m[x, y] + m[x, x] + m[y, y]`, added in that
    order.
    """
    place, matrix = located(matrix)
    shape = tuple(checked(place, matrix, "matrix", 2, FLOATS).shape)
    return compute(place, _native.stencil, [matrix], shape, place.dtype(matrix))


def _bytes(data: AnyArray) -> tuple[Place, AnyArray]:
    return located(
        np.frombuffer(data, np.uint8) if isinstance(data, bytes | bytearray | memoryview) else data
    )


def xor_sum(data: AnyArray) -> int:
    """The root of the XOR/sum tree over some bytes, or over the bytes of an array.

    The first level combines neighbouring bytes by XOR, and each further one adds neighbours modulo 256.
    """
    place, data = _bytes(data)
    return int(call(place, _native.xor_sum, [data]))


def xor_sum_levels(data: AnyArray) -> list[AnyArray]:
    """Each level of the tree of `xor_sum`, as an array of uint8. The last holds the root."""
    place, data = _bytes(data)
    return [adopt(place, level) for level in call(place, _native.xor_sum_levels, [data])]


def gather_rows(source: AnyArray, rows: AnyArray) -> AnyArray:
    """`source[rows]`: the entries of the first axis with these numbers, which count from 0 and may repeat."""
    place, source = located(source)
    if not source.shape:
        raise ValueError("source is a single number; give an array with rows")
    rows = indices(place, rows, "rows")
    return compute(
        place, _native.gather_rows, [source, rows], (len(rows), *source.shape[1:]), place.dtype(source)
    )


def copy_ranges(source: AnyArray, ranges: AnyArray, destination: AnyArray) -> None:
    """Copies many ranges of a flat array into another, in one call.

    Each row of `ranges` is a start in `source`, a start in `destination` and a length, in elements. Where two
    ranges overlap in `destination`, its values are unspecified.
    """
    place, source = located(source)
    checked(place, source, "source", 1)
    destination = checked(
        place, writable(place, destination, "destination"), "destination", 1, [place.dtype(source)]
    )
    ranges = indices(place, ranges, "ranges", 2)
    if len(ranges) and ranges.shape[1] != 3:
        raise ValueError(f"ranges has {ranges.shape[1]} columns; give two starts and a length in each row")
    call(place, _native.copy_ranges, [source, ranges, destination])
