"""Arrow's lists, and the libraries that speak its interface."""

import gc

import numpy as np
import pytest

import warpline as wl

pa = pytest.importorskip("pyarrow")
ROWS = [[1, 2], [], [3], [4, 5, 6]]


@pytest.mark.parametrize("lists", [pa.list_, pa.large_list])
@pytest.mark.parametrize("dtype", ["uint8", "int32", "uint32", "int64", "uint64", "float32", "float64"])
def test_a_slice_comes_in_and_goes_out_without_a_copy(lists, dtype):
    source = pa.array(ROWS, lists(pa.type_for_alias(dtype))).slice(2)
    start = source.values.buffers()[1].address + 2 * np.dtype(dtype).itemsize
    rows = wl.Jagged(source)
    assert (rows.dtype, rows.values.ctypes.data, rows.values.flags.writeable) == (dtype, start, False)
    back = pa.array(rows)
    del source, rows
    gc.collect()
    back.validate(full=True)
    assert (back.to_pylist(), back.values.buffers()[1].address) == (ROWS[2:], start)


def test_other_kinds_of_list():
    assert wl.Jagged(pa.array([[1, 2], [3, 4], [5, 6]], pa.list_(pa.int32(), 2)).slice(1)).tolist() == [
        [3, 4],
        [5, 6],
    ]
    assert wl.Jagged(pa.chunked_array([ROWS[:1], ROWS[1:]])).tolist() == ROWS
    assert wl.Jagged(pa.chunked_array([], pa.list_(pa.int32()))).tolist() == []
    assert pa.array(wl.Jagged(pa.array([[True], [False, True]]))).to_pylist() == [[True], [False, True]]
    assert pa.array(wl.Jagged([[]])).to_pylist() == [[]]
    assert pa.array(wl.Jagged(ROWS), pa.list_(pa.float32())).type == pa.list_(pa.float32())


def test_rows_of_any_place_go_out(place):
    assert pa.array(place.rows(ROWS, "int32").sort(descending=True)).to_pylist() == [
        row[::-1] for row in ROWS
    ]
    place.check(wl.Jagged(pa.array(ROWS)).to(place.device, place.library).sum(), [3, 0, 3, 15])


def test_nulls_and_other_types_are_refused():
    for lists in [[1], [], None], [[1], [], [2, None]]:
        with pytest.raises(ValueError, match="null in row 3"):
            wl.Jagged(pa.chunked_array([[[0]], lists]))
    assert wl.Jagged(pa.array([None, [None], [1]]).slice(2)).tolist() == [[1]]
    for other in pa.array([1]), pa.array([["a"]]), pa.array([[[1]]]), pa.table({"a": [[1]]}):
        with pytest.raises(TypeError, match="one column of lists"):
            wl.Jagged(other)


def test_parquet(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    parquet.write_table(
        pa.table({"rows": pa.array(wl.Jagged(ROWS))}), tmp_path / "a.parquet", row_group_size=3
    )
    assert wl.Jagged(parquet.read_table(tmp_path / "a.parquet")["rows"]).tolist() == ROWS


def test_polars():
    polars = pytest.importorskip("polars")
    assert polars.Series(wl.Jagged(polars.Series(ROWS)) * 2).list.sum().to_list() == [6, 0, 6, 30]


def test_awkward():
    awkward = pytest.importorskip("awkward")
    rows = wl.Jagged(awkward.to_arrow(awkward.Array(ROWS)))
    assert awkward.from_arrow(pa.array(rows)).tolist() == wl.Jagged(awkward.Array(ROWS)).tolist() == ROWS
    values = np.arange(6, dtype="int32")
    lists = awkward.unflatten(values, [2, 0, 4])
    assert np.shares_memory(wl.Jagged(lists).values, values)
    assert wl.Jagged(lists[1:2]).dtype == "int32"
