"""Reductions, scans and quantiles, against numpy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import columns_of, random_rows

import warpline as wl

NAN = np.nan


def parts_of(rows, dtype, per):
    return {"row": rows, "column": columns_of(rows), "all": [np.concatenate([np.zeros(0, dtype), *rows])]}[
        per
    ]


def sum_type(place, dtype):
    return "int64" if (place.library, dtype) == ("torch", "uint8") else np.zeros(1, dtype).sum().dtype


def each(parts, per, function, empty):
    results = [function(part) if len(part) else empty for part in parts]
    return results[0] if per == "all" else results


@given(random_rows(), st.sampled_from(["row", "column", "all"]))
def test_reductions(place, sample, per):
    rows, dtype = sample
    jagged, parts = place.rows(rows, dtype), parts_of(rows, dtype, per)
    low, high = (-np.inf, np.inf) if dtype.startswith("f") else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    place.check(jagged.sum(per), each(parts, per, np.sum, 0), sum_type(place, dtype))
    place.check(jagged.min(per), each(parts, per, np.min, high), dtype)
    place.check(jagged.max(per), each(parts, per, np.max, low), dtype)
    place.check(jagged.count(per), each(parts, per, len, 0), "int64")
    if per != "column":
        place.check(jagged.argmin(per), each(parts, per, np.argmin, -1), "int64")
        place.check(jagged.argmax(per), each(parts, per, np.argmax, -1), "int64")
    parts = [part.astype(float) for part in parts]
    place.check(jagged.mean(per), each(parts, per, np.mean, NAN), "float64", 1e-12)
    place.check(jagged.var(per), each(parts, per, np.var, NAN), "float64", 1e-10)
    deviations = each(parts, per, lambda part: part.std(ddof=2) if len(part) > 2 else NAN, NAN)
    place.check(jagged.std(per, ddof=2), deviations, "float64", 1e-10)
    place.check(jagged.median(per), each(parts, per, np.median, NAN), "float64")
    quantiles = np.reshape(each(parts, per, lambda part: np.quantile(part, [0.1, 1]), [NAN] * 2), (-1, 2))
    place.check(
        jagged.quantile([0.1, 1], per), quantiles[0] if per == "all" else quantiles, "float64", 1e-12, 1e-12
    )


@given(random_rows())
def test_scans(place, sample):
    rows, dtype = sample
    jagged, sums = place.rows(rows, dtype), sum_type(place, dtype)
    place.check_rows(jagged.cumsum(), [row.cumsum() for row in rows], sums)
    place.check_rows(jagged.cummin(), [np.minimum.accumulate(row) for row in rows], dtype)
    place.check_rows(jagged.cummax(), [np.maximum.accumulate(row) for row in rows], dtype)
    place.check(jagged.cumsum("all").values, parts_of(rows, dtype, "all")[0].cumsum(), sums)


def test_columns_count_their_positions_in_rows(place):
    rows = place.rows([[1, 9], [7], [3, 10]])
    place.check(rows.argmax("column"), [1, 2])
    place.check_rows(rows.cumsum("column"), [[1, 9], [8], [11, 19]], "int64")


def test_nan_spreads_unless_it_is_skipped(place):
    rows = place.rows([[1, NAN, 5], [NAN], [2]], "float64")
    place.check(rows.mean(), [NAN, NAN, 2])
    place.check(rows.mean(skip_nan=True), [3, NAN, 2])
    place.check(rows.median(skip_nan=True), [3, NAN, 2])
    place.check(rows.var(ddof=1, skip_nan=True), [8, NAN, NAN])
    place.check(rows.argmax(skip_nan=True), [2, -1, 0])
    place.check_rows(rows.cumsum(skip_nan=True), [[1, 1, 6], [0], [2]], "float64")


def test_masks_are_counted_and_reduced(place):
    mask = place.rows([[True, False, True], [], [True]], "bool")
    place.check(mask.sum(), [2, 0, 1])
    assert place.host(mask.min()).view(np.uint8).tolist() == [0, 1, 1]
    place.check(mask.any(), [True, False, True])
    place.check(place.rows([[0.5, 0], [], [NAN]]).all(), [False, True, True])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda rows: rows.sum("rows"), "per is 'rows'"),
        (lambda rows: rows.sum(1), "per is 1"),
        (lambda rows: rows.cumsum("file"), "rows from files"),
        (lambda rows: rows.quantile(50), "0 to 1"),
        (lambda rows: rows.quantile([[0.5]]), "flat list"),
        (lambda rows: rows.var(ddof=-1), "ddof is -1"),
    ],
)
def test_bad_options_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call(wl.Jagged([[1.0]]))
