"""Arrays in each library, random rows, and comparing results."""

import os
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import strategies as st

import warpline as wl

PLACES = ["numpy-cpu", "torch-cpu", "jax-cpu", "torch-gpu", "cupy-gpu", "jax-gpu", "own-gpu"]
DTYPES = ["uint8", "int32", "uint32", "int64", "uint64", "float32", "float64"]


def need_gpu():
    if not wl.gpu_count():
        (pytest.fail if os.environ.get("WARPLINE_REQUIRE_GPU") == "1" else pytest.skip)("there is no GPU")


@dataclass(frozen=True)
class Place:
    library: str | None
    device: str
    module: object

    @staticmethod
    def open(name):
        library, device = name.split("-")
        if device == "gpu":
            need_gpu()
        return (
            Place(None, device, wl)
            if library == "own"
            else Place(library, device, pytest.importorskip(library))
        )

    @property
    def torch_device(self):
        return "cuda" if self.device == "gpu" else "cpu"

    def array(self, values, dtype=None):
        """Uses the library's own means, not warpline's."""
        values = np.array(values, dtype)
        match self.library:
            case "torch":
                return self.module.from_numpy(values).to(self.torch_device)
            case "jax":
                return self.module.device_put(values, self.module.devices(self.device)[0])
            case None:
                return Unknown(pytest.importorskip("cupy").asarray(values))
        return self.module.asarray(values)

    def rows(self, rows, dtype=None):
        values = np.concatenate([np.asarray(row, dtype) for row in rows] or [np.zeros(0, dtype)])
        return wl.Jagged(self.array(values), self.array(np.cumsum([0, *map(len, rows)])))

    def host(self, result):
        """The result as a numpy array. Fails unless it is in this library and on this device."""
        match self.library:
            case "torch":
                assert isinstance(result, self.module.Tensor) and result.device.type == self.torch_device
                return result.cpu().numpy()
            case "jax":
                assert [device.platform for device in result.devices()] == [self.device]
            case None:
                assert isinstance(result, wl.Array) and result.device == "gpu:0"
            case _:
                assert isinstance(result, self.module.ndarray)
        return result.get() if self.library == "cupy" else np.asarray(result)

    def check(self, result, expected, dtype=None, rtol=0.0, atol=0.0):
        found, expected = self.host(result), np.asarray(expected, dtype)
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        if rtol or atol:
            np.testing.assert_allclose(found, expected, rtol, atol)
        else:
            np.testing.assert_array_equal(found, expected)

    def check_rows(self, result, expected, dtype, rtol=0.0, atol=0.0):
        self.check(result.lengths, [len(row) for row in expected], "int64")
        self.check(
            result.values,
            np.concatenate([np.zeros(0, dtype), *(np.asarray(row, dtype) for row in expected)]),
            dtype,
            rtol,
            atol,
        )


class Unknown:
    """An array of a library that warpline does not know, and whose DLPack is the older one."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, stream=None):
        return self._array.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


@st.composite
def random_rows(draw, dtypes=DTYPES):
    """Rows as numpy arrays, and their type. Lengths lie around the kernels' tiles, and values repeat."""
    lengths = draw(st.lists(st.sampled_from([0, 0, 1, 2, 3, 7, 31, 32, 33, 64, 257, 1025]), max_size=9))
    dtype, random = draw(st.sampled_from(dtypes)), np.random.default_rng(draw(st.integers(0, 1 << 32)))
    low, step = 0 if dtype.startswith("u") else -100, 0.25 if dtype.startswith("f") else 1
    return [(random.integers(low, 101, length) * step).astype(dtype) for length in lengths], dtype


def columns_of(rows):
    longest = max(map(len, rows), default=0)
    return [np.array([row[column] for row in rows if len(row) > column]) for column in range(longest)]


def run_python(code, **environment):
    """What a new process prints."""
    done = subprocess.run(
        [sys.executable, "-c", code],
        capture_output=True,
        text=True,
        timeout=120,
        env=os.environ | environment,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
