"""Sorting, arithmetic, normalizing and choosing among values, against numpy."""

import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DTYPES, random_rows

import warpline as wl

FUNCTIONS = """negative abs square sign floor ceil round trunc reciprocal sqrt exp expm1 log log1p log2 log10
sin cos tanh"""
OPERATORS = [
    operator.add,
    operator.sub,
    operator.mul,
    operator.truediv,
    operator.lt,
    operator.ge,
    operator.eq,
]


@given(random_rows(), st.booleans(), st.sampled_from([0, 1, 5, 40]))
def test_order(place, sample, descending, k):
    rows, dtype = sample
    jagged = place.rows(rows, dtype)
    orders = [np.argsort(row.astype(float) * (-1 if descending else 1), kind="stable") for row in rows]
    ordered = [row[order] for row, order in zip(rows, orders, strict=True)]
    place.check_rows(jagged.sort(descending=descending), ordered, dtype)
    place.check_rows(jagged.argsort(descending=descending), orders, "int64")
    values, columns = jagged.top_k(k, largest=descending)
    place.check_rows(values, [row[:k] for row in ordered], dtype)
    place.check_rows(columns, [order[:k] for order in orders], "int64")


@given(
    random_rows(),
    st.sampled_from(OPERATORS),
    st.sampled_from(DTYPES),
    st.sampled_from([3, 2.5, np.float64(2)]),
)
@np.errstate(all="ignore")
def test_arithmetic_has_numpys_values_and_types(place, sample, function, other_type, scalar):
    rows, dtype = sample
    jagged, empty, numbers = (
        place.rows(rows, dtype),
        np.zeros(0, dtype),
        np.arange(1, len(rows) + 1, dtype=other_type),
    )
    place.check_rows(
        function(jagged, scalar), [function(row, scalar) for row in rows], function(empty, scalar).dtype
    )
    place.check_rows(
        function(scalar, jagged), [function(scalar, row) for row in rows], function(scalar, empty).dtype
    )
    result = function(empty, numbers[:0]).dtype
    place.check_rows(function(jagged, place.array(numbers)), list(map(function, rows, numbers)), result)
    others = [np.abs(row[::-1]).astype(other_type) for row in rows]
    place.check_rows(
        function(jagged, place.rows(others, other_type)), list(map(function, rows, others)), result
    )


def test_operands_of_other_kinds(place):
    rows = place.rows([[1, 4], [], [9]], "uint8")
    place.check_rows(rows - rows.mean(), [[-1.5, 1.5], [], [0]], "float64")
    place.check_rows(rows.mean() - rows, [[1.5, -1.5], [], [0]], "float64")
    place.check_rows(rows / rows.sum("all"), [[1 / 14, 4 / 14], [], [9 / 14]], "float64")
    place.check_rows(rows + [10, 20, 30], [[11, 14], [], [39]], "int64")  # noqa: RUF005
    place.check_rows(rows**0.5, [[1, 2], [], [3]], "float64", 1e-15)
    place.check_rows(rows.minimum(5).maximum(2), [[2, 4], [], [5]], "uint8")
    place.check_rows(~(rows > 1) | (rows == 9) & (rows > -1), [[True, False], [], [True]], "bool")
    place.check_rows(abs(-rows.astype("float32")).apply("sqrt"), [[1, 2], [], [3]], "float32")
    place.check_rows(rows.apply("log2"), np.array([[0, 2], [], [np.log2(9)]], object), "float64", 1e-15)
    place.check_rows((rows - 1).astype(bool), [[False, True], [], [True]], "bool")
    place.check_rows(rows.broadcast([7, 8], "column"), [[7, 8], [], [7]], "int64")
    assert np.signbit(place.host(rows.broadcast([-0.0, 1, 0.0]).values)).tolist() == [True, True, False]


@pytest.mark.parametrize("name", FUNCTIONS.split())
@np.errstate(all="ignore")
def test_functions_are_numpys(name):
    row = np.array([-2.5, -0.3, 0.7, 1.5, 3.25])
    np.testing.assert_allclose(wl.Jagged([row]).apply(name).values, getattr(np, name)(row), 1e-14)


@given(random_rows())
def test_normalizing(place, sample):
    rows, dtype = sample
    jagged, result = place.rows(rows, dtype), "float32" if dtype == "float32" else "float64"
    rows, tolerance = [row.astype(float) for row in rows], 100 * np.finfo(result).eps
    totals = [np.logaddexp.reduce(row) for row in rows]
    place.check(jagged.logsumexp(), totals, result, tolerance, tolerance)
    shares = [np.exp(row - total) for row, total in zip(rows, totals, strict=True)]
    place.check_rows(jagged.softmax(), shares, result, 100 * tolerance, 1e-30)
    scores = [(row - row.mean()) / (row.std() or 1) if len(row) else row for row in rows]
    place.check_rows(jagged.standardize(), scores, result, tolerance, tolerance)


def test_integers_are_compared_with_any_integer():
    rows = wl.Jagged([[(1 << 63) - 1, -(1 << 63)]])
    assert ((rows < 1 << 63) & (rows > -(1 << 63) - 1) & (rows != 1 << 2000)).all("all")


@pytest.mark.parametrize("name", ["lt", "le", "eq", "ne", "ge", "gt"])
def test_signed_and_unsigned_integers_are_compared_exactly(place, name):
    function, near = getattr(operator, name), [0, 1, 1 << 53, (1 << 53) + 1, (1 << 63) - 1]
    signed, unsigned = [-(1 << 63), -1, *near], [*near, 1 << 63, (1 << 64) - 1]
    expected = [[function(a, b) for a in signed] for b in unsigned]
    rows = place.rows([signed] * len(unsigned), "int64")
    place.check_rows(function(rows, place.array(unsigned, "uint64")), expected, "bool")
    others = place.rows([[each] * len(signed) for each in unsigned], "uint64")
    place.check_rows(function(rows, others), expected, "bool")
    assert [function(rows, np.uint64(each)).tolist()[0] for each in unsigned] == expected


def test_further_operators(place):
    rows = place.rows([[1, 2], [], [3]], "float32")
    place.check_rows(2**+rows, [[2, 4], [], [8]], "float32", 1e-6)
    place.check_rows([3, 0, 2] ** rows, [[3, 9], [], [8]], "float64", 1e-14)
    place.check_rows((rows > 1) ^ (rows > 2), [[False, True], [], [False]], "bool")
    assert rows not in [None, "rows"]


def test_rows_are_taken_by_a_mask(place):
    rows = place.rows([[1, 2], [], [3]], "int64")
    for mask in [True, False, True], place.array([True, False, True]):
        place.check_rows(rows.take(mask), [[1, 2], [3]], "int64")
    place.check_rows(rows.take([False] * 3), [], "int64")


def test_columns_are_standardized(place):
    place.check_rows(place.rows([[1.0, 5], [3]]).standardize("column"), [[-1, 0], [1]], "float64")


@given(
    random_rows(),
    st.sampled_from([0, 10, 90]),
    st.sampled_from([None, 0, 5]),
    st.randoms(use_true_random=False),
)
def test_choosing(place, sample, limit, width, random):
    rows, dtype = sample
    jagged, lengths = place.rows(rows, dtype), [len(row) for row in rows]
    place.check_rows(jagged.filter(jagged > limit), [row[row > limit] for row in rows], dtype)
    picks = [random.randrange(len(rows)) for _ in rows]
    place.check_rows(jagged.take(place.array(picks, "int32")), [rows[pick] for pick in picks], dtype)
    padded = np.full((len(rows), max(lengths, default=0) + 5), 7, dtype)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    place.check(jagged.pad(7, width), padded[:, : -5 if width is None else width])
    place.check_rows(wl.Jagged.from_padded(place.array(padded), lengths), rows, dtype)
    place.check_rows(wl.Jagged.from_padded(place.array(padded)), padded, dtype)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda rows: rows + wl.Jagged([[1, 2], [3], []]).to(rows.device), ValueError, "other lengths"),
        (
            lambda rows: rows.filter(wl.Jagged([[1, 2], [3], []]).to(rows.device) > 0),
            ValueError,
            "other lengths",
        ),
        (lambda rows: rows * [1, 2], ValueError, "one for each row"),
        (lambda rows: rows + "1", TypeError, "numbers"),
        (lambda rows: rows + (1 << 70), OverflowError, "int"),
        (lambda rows: rows & rows, TypeError, "masks"),
        (lambda rows: (rows > 1) ^ rows, TypeError, "masks"),
        (lambda rows: ~rows, TypeError, "mask"),
        (lambda rows: bool(rows), ValueError, "neither true nor false"),
        (lambda rows: rows.filter(rows), TypeError, "bool"),
        (lambda rows: rows.filter([True]), ValueError, "3 values"),
        (lambda rows: rows.take([0, 3]), ValueError, "position 1"),
        (lambda rows: rows.take([-1]), ValueError, "position 0"),
        (lambda rows: rows.take([0.5]), TypeError, "float64"),
        (lambda rows: rows.top_k(-1), ValueError, "k is -1"),
        (lambda rows: rows.pad(0.5), ValueError, "cannot hold 0.5"),
        (lambda rows: rows.apply("cosh"), ValueError, "tanh"),
        (lambda rows: rows.astype("float16"), TypeError, "float32"),
        (lambda rows: rows.with_values([1]), ValueError, "hold 3"),
        (lambda rows: rows[3], IndexError, "no row 3"),
        (lambda rows: rows[[1]], TypeError, "take"),
        (lambda rows: rows[np.array([0, 2])], TypeError, "take"),
        (lambda rows: rows.take([True]), ValueError, "1 entries for 3 rows"),
        (lambda rows: rows.pad([1, 2]), TypeError, "single numbers"),
        (lambda rows: rows.apply(np.exp), TypeError, "a name"),
    ],
)
def test_mistakes_are_named_and_leave_the_rows_usable(place, call, error, words):
    rows = place.rows([[1, 2], [], [3]], "int64")
    with pytest.raises(error, match=words):
        call(rows)
    place.check(rows.sum(), [3, 0, 3])
