"""The reductions, scans and quantiles of `Jagged`."""

from typing import Literal, Self

import numpy as np
import numpy.typing as npt

from . import _native
from ._arithmetic import binary, unary
from ._array import AnyArray
from ._calls import FLOATS, call, cast, count
from ._places import TorchPlace
from ._rows import Rows

#: The parts that get a result. Only rows from `read_files` are in files.
Per = Literal["row", "column", "all", "file", "file-column"]


def _result_type(operator: str, rows: Rows) -> str:
    dtype = rows.dtype
    match operator:
        case "sum" if dtype == "uint8" and isinstance(rows.place, TorchPlace):
            # As PyTorch's own sum, which can do little with uint64.
            return "int64"
        case "sum":
            return dtype if dtype in FLOATS else "uint64" if dtype.startswith("u") else "int64"
        case "min" | "max":
            return dtype
        case "mean" | "var":
            return "float64"
    return "int64"


class Statistics:
    """Each reduction gives an array with a result for each part: a row, unless `per` says otherwise.

    A column consists of the rows that are long enough to have it. With `per="file-column"` the result is a
    `Jagged`, with a row for each file. A NaN makes a result NaN, unless `skip_nan` leaves it out.
    """

    _rows: Rows

    def _like(self, rows: Rows) -> Self:
        """An object of this class, for as many other rows."""
        raise NotImplementedError

    @staticmethod
    def _of(rows: Rows) -> AnyArray:
        """A plain `Jagged` of any rows."""
        raise NotImplementedError

    def _shaped(self, results: AnyArray, per: Per) -> AnyArray:
        if per != "file-column":
            return results
        place = self._rows.place
        return self._of(
            Rows(place, results, call(place, _native.Layout, [self._rows.offsets(per), None], False))
        )

    def _fold(self, operator: str, per: Per, skip_nan: bool) -> AnyArray:
        rows = self._rows
        dtype = _result_type(operator, rows)
        results = rows.compute(_native.reduce, rows.parts(per), dtype, operator, per, bool(skip_nan))
        # The least of no bytes is 255, which is no valid bool.
        return binary(rows.place, results, "!=", False) if dtype == "bool" else results

    def _variance(self, per: Per, ddof: int, skip_nan: bool) -> AnyArray:
        place, variances = self._rows.place, self._fold("var", per, skip_nan)
        if count(ddof, "ddof") == 0:
            return variances
        counts = cast(place, self._fold("count", per, skip_nan), "float64")
        freedom = binary(place, binary(place, counts, "-", ddof), "max", 0)
        # Without any freedom this divides 0 by 0, and gives NaN.
        counts = binary(place, counts, "*", binary(place, freedom, "min", 1))
        return binary(place, variances, "*", binary(place, counts, "/", freedom))

    def _scan(self, operator: str, per: Per, skip_nan: bool) -> Self:
        rows = self._rows
        rows.parts(per)
        return self._like(rows.map(_native.scan, _result_type(operator, rows), operator, per, bool(skip_nan)))

    def sum(self, per: Per = "row", *, skip_nan: bool = False) -> AnyArray:
        """The sums: 64 bits for integers, which wrap, and a float's own type. An empty part gives 0."""
        return self._shaped(self._fold("sum", per, skip_nan), per)

    def min(self, per: Per = "row", *, skip_nan: bool = False) -> AnyArray:
        """The least values. An empty part gives infinity, or the greatest integer of the type."""
        return self._shaped(self._fold("min", per, skip_nan), per)

    def max(self, per: Per = "row", *, skip_nan: bool = False) -> AnyArray:
        """The greatest values. An empty part gives -infinity, or the least integer of the type."""
        return self._shaped(self._fold("max", per, skip_nan), per)

    def any(self, per: Per = "row") -> AnyArray:
        """Whether any value of each part is not 0."""
        return self._nonzero().max(per)

    def all(self, per: Per = "row") -> AnyArray:
        """Whether no value of each part is 0."""
        return self._nonzero().min(per)

    def _nonzero(self) -> Self:
        rows = self._rows
        return self._like(rows.with_values(cast(rows.place, rows.values, "bool")))

    def argmin(self, per: Per = "row", *, skip_nan: bool = False) -> AnyArray:
        """The position of the first least value within each part, or for a column its row. -1 if there is
        none.
        """
        return self._shaped(self._fold("argmin", per, skip_nan), per)

    def argmax(self, per: Per = "row", *, skip_nan: bool = False) -> AnyArray:
        """As `argmin`, for the first greatest value."""
        return self._shaped(self._fold("argmax", per, skip_nan), per)

    def count(self, per: Per = "row", *, skip_nan: bool = False) -> AnyArray:
        """The number of values in each part."""
        return self._shaped(self._fold("count", per, skip_nan), per)

    def mean(self, per: Per = "row", *, skip_nan: bool = False) -> AnyArray:
        """The means, as float64. An empty part gives NaN."""
        return self._shaped(self._fold("mean", per, skip_nan), per)

    def var(self, per: Per = "row", *, ddof: int = 0, skip_nan: bool = False) -> AnyArray:
        """The variances, as float64, divided by the count less `ddof`. NaN unless that is positive."""
        return self._shaped(self._variance(per, ddof, skip_nan), per)

    def std(self, per: Per = "row", *, ddof: int = 0, skip_nan: bool = False) -> AnyArray:
        """The square roots of `var`."""
        return self._shaped(unary(self._rows.place, self._variance(per, ddof, skip_nan), "sqrt"), per)

    def median(self, per: Per = "row", *, skip_nan: bool = False) -> AnyArray:
        """The medians, as float64. An empty part gives NaN."""
        return self.quantile(0.5, per, skip_nan=skip_nan)

    def quantile(self, q: npt.ArrayLike, per: Per = "row", *, skip_nan: bool = False) -> AnyArray:
        """Quantiles from 0 to 1, interpolated as numpy's are. Several give a last axis with one for each."""
        rows, fractions = self._rows, np.asarray(q, np.float64)
        if fractions.ndim > (per != "file-column"):
            raise ValueError('q must be a number, or a flat list of them unless per is "file-column"')
        shape, options = rows.parts(per) + fractions.shape, (fractions.ravel().tolist(), per, bool(skip_nan))
        return self._shaped(rows.compute(_native.quantiles, shape, "float64", *options), per)

    def cumsum(self, per: Per = "row", *, skip_nan: bool = False) -> Self:
        """For each value, the sum of its part up to and including it."""
        return self._scan("sum", per, skip_nan)

    def cummin(self, per: Per = "row", *, skip_nan: bool = False) -> Self:
        """For each value, the least of its part up to and including it."""
        return self._scan("min", per, skip_nan)

    def cummax(self, per: Per = "row", *, skip_nan: bool = False) -> Self:
        """For each value, the greatest of its part up to and including it."""
        return self._scan("max", per, skip_nan)
