"""Functions of each value and an operand, with numpy's rules for the result's type."""

import numpy as np

from . import _native
from ._array import AnyArray
from ._calls import FLOATS, NUMBERS, argument, cast, compute, move, scalars
from ._places import Place, place_named
from ._rows import Rows

COMPARISONS = ("<", "<=", "==", "!=", ">=", ">")
_OF_FLOATS = ("/", "r/", "**")
_OF_INTEGERS = ("negative", "abs", "square", "sign", "floor", "ceil", "round", "trunc")
#: No type holds the values of both of these.
_MIXED = {"int64", "uint64"}


def float_type(dtype: str) -> str:
    return dtype if dtype in FLOATS else "float64"


def unary(place: Place, values: AnyArray, function: str) -> AnyArray:
    dtype = place.dtype(values)
    if dtype == "bool" and function == "negative":
        raise TypeError("a mask has no negative; use ~ to invert it")
    if function not in _OF_INTEGERS:
        dtype = float_type(dtype)
    return compute(place, _native.unary, [cast(place, values, dtype)], tuple(values.shape), dtype, function)


def working_type(function: str, dtype: str, other: str | float | np.generic) -> str:
    """The type in which `function` takes values of `dtype`, and an operand of this type or value."""
    common = np.result_type(dtype, other)
    if function in _OF_FLOATS:
        return float_type(common.name)
    if common.name == "bool" and function in ("+", "-", "r-"):
        return "int64"
    return (
        common.name
        if common.name in NUMBERS
        else np.result_type(common, "int32" if common.kind in "iu" else "float32").name
    )


def binary(
    place: Place,
    values: AnyArray,
    function: str,
    operand: AnyArray,
    per: tuple[_native.Layout, bool] | None = None,
) -> AnyArray:
    """`operand` is a number, or an array with one for each value or, by `per`, for each row or column."""
    is_scalar = isinstance(operand, int | float | np.generic)
    if function in COMPARISONS and not is_scalar and {place.dtype(values), place.dtype(operand)} == _MIXED:
        return _compare_mixed(place, values, function, operand, per)
    is_integer = type(operand) is int or isinstance(operand, np.integer)
    if is_integer and function in COMPARISONS and place.dtype(values) not in FLOATS:
        # Every value lies on one side of an integer that their type cannot hold, as it does of infinity.
        operand, limits = int(operand), np.iinfo(np.result_type(place.dtype(values), 0))
        operand = operand if limits.min <= operand <= limits.max else np.inf if operand > 0 else -np.inf
    dtype = working_type(function, place.dtype(values), operand if is_scalar else place.dtype(operand))
    each, scalar = (None, scalars(dtype, operand)) if is_scalar else (cast(place, operand, dtype), b"")
    shape, result = tuple(values.shape), "bool" if function in COMPARISONS else dtype
    return compute(
        place, _native.binary, [cast(place, values, dtype), each], shape, result, function, scalar, per
    )


def _compare_mixed(
    place: Place, values: AnyArray, function: str, operand: AnyArray, per: tuple[_native.Layout, bool] | None
) -> AnyArray:
    """Two integers that round to one float are not negative, and so are compared as uint64."""

    def compare(dtype: str, *functions: str) -> list[AnyArray]:
        left, right = cast(place, values, dtype), cast(place, operand, dtype)
        return [binary(place, left, each, right, per) for each in functions]

    differ, tie, as_floats = compare("float64", "!=", "==", function)
    (as_integers,) = compare("uint64", function)
    apart, near = binary(place, differ, "min", as_floats), binary(place, tie, "min", as_integers)
    return binary(place, apart, "max", near)


def as_number(operand: AnyArray) -> float | np.generic | None:
    """A number, or the one in an array without axes."""
    if getattr(operand, "shape", None) == ():
        number: np.generic = move(operand, place_named("cpu", None))[()]
        return number
    return operand if isinstance(operand, int | float) else None


def combine(rows: Rows, function: str, operand: Rows | AnyArray) -> Rows:
    """`operand` is a number, an array with one for each row, or rows of the same lengths."""
    place, per = rows.place, None
    if isinstance(operand, Rows):
        rows.check_same_rows(operand, "the operand")
        operand = move(operand.values, place)
    elif (number := as_number(operand)) is not None:
        operand = number
    else:
        operand = argument(place, operand, "the operand", 1, NUMBERS)
        per = rows.used_layout(), False
    return rows.with_values(binary(place, rows.values, function, operand, per))


def broadcast(place: Place, numbers: AnyArray, layout: _native.Layout, by_column: bool = False) -> AnyArray:
    """Repeats each number along its row or column."""
    shape, dtype = (layout.values,), place.dtype(numbers)
    return compute(place, _native.broadcast, [numbers], shape, dtype, layout, by_column)
