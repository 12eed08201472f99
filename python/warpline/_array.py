"""The array for results on a GPU that belong to no other library."""

from typing import Any

import numpy as np
import numpy.typing as npt

from . import _native
from ._streams import device_name, own_stream

#: An array of numpy, PyTorch, CuPy or JAX, or any other that has `__dlpack__`. As an argument, also a list.
AnyArray = Any

DLPACK_CPU, DLPACK_CUDA, DLPACK_PINNED, DLPACK_MANAGED = 1, 2, 3, 13


def capsule(array: AnyArray, stream: int | None = None) -> object:
    """Asks for a versioned DLPack capsule, or else for an older one."""
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        return array.__dlpack__(stream=stream)


class Array:
    """An array in warpline's own memory. Any library's `from_dlpack` takes it without a copy.

    Results have this type where data was read or moved to a GPU without naming a `library`.
    """

    def __init__(self, _memory: _native.Memory) -> None:
        self._memory = _memory
        kind, index = _memory.__dlpack_device__()
        self._gpu = index if kind == DLPACK_CUDA else None

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self._memory.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return np.dtype(self._memory.dtype)

    @property
    def device(self) -> str:
        """Where the array is, such as `"gpu:0"`."""
        return device_name(self._gpu)

    def tolist(self) -> Any:
        """Downloads the elements as Python numbers."""
        return self.__array__().tolist()

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> npt.NDArray[Any]:
        """Downloads the elements, for `numpy.asarray`."""
        if copy is False:
            raise ValueError(f"an array on {self.device} cannot become a numpy array without a copy")
        on_host, stream = np.empty(self.shape, self.dtype), own_stream(self._gpu)
        _native.download(stream, capsule(self, stream.number), capsule(on_host))
        return np.asarray(on_host, dtype)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Lends the memory to another library."""
        return self._memory.__dlpack__(stream=stream, max_version=max_version, dl_device=dl_device, copy=copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        """DLPack's code for the kind of device, and the device's index."""
        return self._memory.__dlpack_device__()

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array without axes has no length")
        return self.shape[0]

    def __repr__(self) -> str:
        return f"Array(shape={self.shape}, dtype={self.dtype}, device={self.device!r})"
