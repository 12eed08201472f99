"""Python's operators for `Jagged`."""

from collections.abc import Callable
from typing import Literal, Self, TypeVar

import numpy as np

from ._arithmetic import as_number, combine, unary, working_type
from ._array import AnyArray
from ._calls import move
from ._rows import Rows

_Self = TypeVar("_Self", bound="Operators")
_Function = Literal[
    "negative", "abs", "square", "sign", "floor", "ceil", "round", "trunc", "reciprocal", "sqrt",
    "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tanh", "sigmoid",
]  # fmt: skip


def _operator(function: str, of_masks: bool = False) -> Callable[[_Self, AnyArray], _Self]:
    def method(self: _Self, other: AnyArray) -> _Self:
        if function in ("==", "!=") and (other is None or isinstance(other, str)):
            return NotImplemented  # type: ignore[no-any-return]
        rows = combine(self._rows, function, other._rows if isinstance(other, Operators) else other)
        if of_masks and (self._rows.dtype, rows.dtype) != ("bool", "bool"):
            raise TypeError(
                "&, | and ^ combine masks; compare the values first, as in (rows > 0) & (rows < 1)"
            )
        return self._like(rows)

    return method


class Operators:
    """The other side of an operator is a number, an array with a number for each row, or rows of the same
    lengths. Types combine as in numpy, except that `**` gives floats. A comparison gives a mask."""

    _rows: Rows

    def _like(self, rows: Rows) -> Self:
        raise NotImplementedError

    def broadcast(self, numbers: AnyArray) -> Self:
        raise NotImplementedError

    # An array on the left of an operator then leaves the work to us.
    __array_ufunc__ = None
    __array_priority__ = 1000

    __add__ = __radd__ = _operator("+")
    __mul__ = __rmul__ = _operator("*")
    __sub__ = _operator("-")
    __rsub__ = _operator("r-")
    __truediv__ = _operator("/")
    __rtruediv__ = _operator("r/")
    __pow__ = _operator("**")
    __lt__ = _operator("<")
    __le__ = _operator("<=")
    __eq__ = _operator("==")  # type: ignore[assignment]
    __ne__ = _operator("!=")  # type: ignore[assignment]
    __ge__ = _operator(">=")
    __gt__ = _operator(">")
    __and__ = __rand__ = _operator("min", of_masks=True)
    __or__ = __ror__ = _operator("max", of_masks=True)

    def __xor__(self, other: AnyArray) -> Self:
        either: Self = self | other
        return _operator(">")(either, self & other)

    __rxor__ = __xor__

    def __rpow__(self, base: AnyArray) -> Self:
        rows = self._rows
        if (number := as_number(base)) is not None:
            dtype = working_type("**", rows.dtype, number)
            base = move(np.full(rows.layout.rows, number, dtype), rows.place)
        return self.broadcast(base) ** self

    def minimum(self, other: AnyArray) -> Self:
        """The lesser of each value and `other`, which is what an operator takes. NaN if either is."""
        return _operator("min")(self, other)

    def maximum(self, other: AnyArray) -> Self:
        """As `minimum`, for the greater."""
        return _operator("max")(self, other)

    def apply(self, function: _Function) -> Self:
        """Applies one of numpy's functions, by name, to each value.

        `negative`, `abs`, `square`, `sign`, `floor`, `ceil`, `round` and `trunc` keep the type. `reciprocal`,
        `sqrt`, `exp`, `expm1`, `log`, `log1p`, `log2`, `log10`, `sin`, `cos`, `tanh` and `sigmoid` give
        floats.
        """
        if not isinstance(function, str):
            raise TypeError(f'function is {function!r}; give a name such as "exp", or use with_values')
        rows = self._rows
        return self._like(rows.with_values(unary(rows.place, rows.values, function)))

    def __pos__(self) -> Self:
        return self

    def __neg__(self) -> Self:
        return self.apply("negative")

    def __abs__(self) -> Self:
        return self.apply("abs")

    def __invert__(self) -> Self:
        if self._rows.dtype != "bool":
            raise TypeError("~ inverts a mask; compare the values first, as in ~(rows > 0)")
        return _operator("==")(self, False)

    def __bool__(self) -> bool:
        raise ValueError(
            'rows are neither true nor false; use len(rows), or reduce a mask, as in mask.any("all")'
        )
