"""Copies, the stencil and the XOR/sum tree, against their definitions."""

import numpy as np
import pytest

import warpline as wl

RANDOM = np.random.default_rng(1)


@pytest.mark.parametrize("side", [0, 1, 33, 130])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_stencil(place, side, dtype):
    m = RANDOM.random((side, side)).astype(dtype)
    place.check(wl.stencil(place.array(m)), m.T + m + m.diagonal()[:, None] + m.diagonal())


@pytest.mark.parametrize("size", [2, 8, 1024])
def test_xor_sum(place, size):
    data = RANDOM.integers(0, 256, size, np.uint8)
    levels = [data[::2] ^ data[1::2]]
    while len(level := levels[-1]) > 1:
        levels.append(level[::2] + level[1::2])
    assert (
        wl.xor_sum(place.array(data))
        == wl.xor_sum(data.tobytes())
        == wl.xor_sum(data.view("uint16"))
        == levels[-1][0]
    )
    for found, expected in zip(wl.xor_sum_levels(place.array(data)), levels, strict=True):
        place.check(found, expected)


@pytest.mark.parametrize("shape", [(9,), (9, 5), (9, 2, 3), (9, 0)])
@pytest.mark.parametrize("dtype", ["int8", "float16", "int32", "float64"])
def test_gather_rows(place, shape, dtype):
    source, rows = RANDOM.integers(0, 100, shape).astype(dtype), RANDOM.integers(0, 9, 20)
    place.check(wl.gather_rows(place.array(source), place.array(rows)), source[rows])


def test_copy_ranges(place):
    source, destination = place.array(range(6), "int16"), place.array([9] * 5, "int16")
    if place.library == "jax":
        with pytest.raises(TypeError, match="in place"):
            wl.copy_ranges(source, [[0, 0, 1]], destination)
        return
    wl.copy_ranges(source, [[4, 0, 2], [1, 3, 1], [0, 5, 0]], destination)
    wl.copy_ranges(source, [], destination)
    place.check(wl.gather_rows(destination, list(range(5))), [4, 5, 9, 1, 9], "int16")
    for ranges, target, error, words in [
        ([[0, 0, 1], [5, 0, 2]], destination, ValueError, "1"),
        ([[0, 0]], destination, ValueError, "2 columns"),
        ([[0, 3, 1]], source, ValueError, "shares memory"),
        ([[0, 0, 1]], place.array([1.0]), TypeError, "int16"),
        ([[0, 0, 1]], [1], TypeError, "in place"),
    ]:
        with pytest.raises(error, match=words):
            wl.copy_ranges(source, ranges, target)


def test_what_cannot_be_written_in_place_is_refused():
    for destination, words in [(np.zeros(4)[::2], "strided"), (np.frombuffer(bytes(16)), "read-only")]:
        with pytest.raises(ValueError, match=words):
            wl.copy_ranges(np.ones(2), [[0, 0, 1]], destination)


def test_other_shapes_and_types_are_refused():
    for matrix, error in [
        (np.ones((2, 3)), ValueError),
        (np.ones(4), ValueError),
        (np.eye(2, dtype=int), TypeError),
    ]:
        with pytest.raises(error):
            wl.stencil(matrix)
