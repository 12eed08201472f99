"""A *place* is an array library with one of its devices. It allocates results there, and knows the stream.

| library | work runs on | inputs are safe from reuse because |
| --- | --- | --- |
| PyTorch | its current stream | its allocator is told of that stream |
| CuPy | its current stream | they are held until the work has ended |
| JAX | a stream of ours, ordered by DLPack | the call waits |
| others, and `Array` | the default stream, ordered by DLPack | the call waits |

A stream that PyTorch or CuPy does not own could be destroyed while we remember it. So a call waits for such a
stream, and then runs as for JAX.
"""

import functools
import importlib
import sys
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ._array import DLPACK_CPU, DLPACK_CUDA, DLPACK_MANAGED, DLPACK_PINNED, AnyArray, Array, capsule
from ._native import Memory, Stream
from ._streams import (
    borrowed_stream,
    device_name,
    gpu_count,
    hold,
    known_stream,
    own_stream,
    parse_device,
    wait_for_held,
)

Library = Literal["numpy", "torch", "cupy", "jax"]
Shape = tuple[int, ...]

_PER_THREAD_STREAM = 2


class Place:
    """Our own arrays. The subclasses replace what their libraries do differently."""

    is_mutable = True

    def __init__(self, gpu: int | None) -> None:
        self.gpu, self.device = gpu, device_name(gpu)

    def stream(self) -> Stream:
        return own_stream(None) if self.gpu is None else borrowed_stream(self.gpu, 0)

    def dtype(self, array: AnyArray) -> str:
        return _name_of(array.dtype)

    def accept(self, array: AnyArray) -> AnyArray:
        """An array of this place as the library can read it: itself, or a copy if it has gaps."""
        return array if isinstance(array, Array) else self.adopt(array)

    def adopt(self, array: AnyArray) -> AnyArray:
        """Any DLPack array on this device as one of this library, without a copy."""
        stream = self.stream()
        return Array(Memory.borrow(stream, capsule(array, stream.number)))

    def lend(self, array: AnyArray, stream: Stream) -> object:
        return capsule(array, stream.number)

    def empty(self, shape: Shape, dtype: str) -> AnyArray:
        """Room for a result, which `finish` turns into an array once it is written."""
        return Array(Memory(self.stream(), shape, dtype))

    def finish(self, result: AnyArray) -> AnyArray:
        return result

    def part(self, array: AnyArray, start: int, stop: int) -> AnyArray:
        return Array(array._memory.part(start, stop)) if isinstance(array, Array) else array[start:stop]

    def keep(self, stream: Stream, inputs: Sequence[AnyArray]) -> None:
        """Keeps the memory of `inputs` from being reused while the work on `stream` reads it."""
        if self.gpu is not None:
            stream.wait()

    def note_change(self, array: AnyArray) -> None:
        """Tells the library that `array` was written in place."""


@functools.cache
def _name_of(dtype: np.dtype[Any]) -> str:
    return dtype.name


@functools.cache
def _torch_name_of(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


class NumpyPlace(Place):
    def accept(self, array: AnyArray) -> AnyArray:
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError(
                "a masked array's mask would be ignored; give its filled() or compressed() values"
            )
        if not isinstance(array, np.ndarray):
            array = self.adopt(array) if hasattr(array, "__dlpack__") else np.asarray(array)
        if array.dtype.kind not in "biuf":
            raise TypeError(f"found an array of {array.dtype}; give numbers that fit 64 bits")
        if array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative:
            return array
        return np.array(array, array.dtype.newbyteorder("="), order="C")

    def adopt(self, array: AnyArray) -> AnyArray:
        return np.from_dlpack(array)

    def empty(self, shape: Shape, dtype: str) -> AnyArray:
        return np.empty(shape, dtype)


class JaxPlace(Place):
    is_mutable = False

    def stream(self) -> Stream:
        return own_stream(self.gpu)

    def accept(self, array: AnyArray) -> AnyArray:
        return array

    def adopt(self, array: AnyArray) -> AnyArray:
        return importlib.import_module("jax.dlpack").from_dlpack(array)

    def finish(self, result: AnyArray) -> AnyArray:
        return self.adopt(result)


class CupyPlace(Place):
    def __init__(self, gpu: int) -> None:
        super().__init__(gpu)
        self.index, self.cupy = gpu, importlib.import_module("cupy")

    def stream(self) -> Stream:
        current = self.cupy.cuda.get_current_stream(self.index)
        if current.ptr == _PER_THREAD_STREAM or isinstance(current, self.cupy.cuda.ExternalStream):
            current.synchronize()
            return own_stream(self.index)
        return borrowed_stream(self.index, current.ptr, current)

    def accept(self, array: AnyArray) -> AnyArray:
        with array.device:
            return array if array.flags.c_contiguous else array.copy(order="C")

    def adopt(self, array: AnyArray) -> AnyArray:
        with self.cupy.cuda.Device(self.index):
            return self.cupy.from_dlpack(array)

    def lend(self, array: AnyArray, stream: Stream) -> object:
        with array.device:
            return capsule(array, stream.number)

    def empty(self, shape: Shape, dtype: str) -> AnyArray:
        with self.cupy.cuda.Device(self.index):
            try:
                return self.cupy.empty(shape, dtype)
            except MemoryError:
                # The inputs of a long queue of work may be all that fills the memory.
                wait_for_held()
                return self.cupy.empty(shape, dtype)

    def keep(self, stream: Stream, inputs: Sequence[AnyArray]) -> None:
        if stream is own_stream(self.gpu):
            stream.wait()
        else:
            hold(stream, inputs)


class TorchPlace(Place):
    def __init__(self, gpu: int | None) -> None:
        super().__init__(gpu)
        self.torch = importlib.import_module("torch")
        self.on = self.torch.device("cpu" if gpu is None else f"cuda:{gpu}")
        self.to_dlpack = importlib.import_module("torch.utils.dlpack").to_dlpack
        self.torch_streams: dict[int | None, object] = {}
        if gpu is not None:
            own_stream(gpu)  # A missing GPU is our error, which says why.
            self.torch.cuda.init()

    def stream(self) -> Stream:
        if self.gpu is None:
            return own_stream(None)
        # The public `current_stream` takes as long as the rest of a small call.
        handle = self.torch._C._cuda_getCurrentRawStream(self.gpu)
        if stream := known_stream(self.gpu, handle):
            return stream
        current = self.torch.cuda.current_stream(self.gpu)
        # An external stream has its handle for an id.
        if handle and current.stream_id == handle:
            current.synchronize()
            return own_stream(self.gpu)
        return borrowed_stream(self.gpu, handle, current)

    def dtype(self, array: AnyArray) -> str:
        return _torch_name_of(array.dtype)

    def accept(self, array: AnyArray) -> AnyArray:
        if array.requires_grad and self.torch.is_grad_enabled():
            raise ValueError(
                "the tensor's gradient would be lost; use warpline.torch, or give tensor.detach()"
            )
        if array.layout != self.torch.strided or array.is_nested:
            raise TypeError("found a sparse or nested tensor; give its values and offsets as plain tensors")
        return array.resolve_neg().contiguous()

    def adopt(self, array: AnyArray) -> AnyArray:
        return self.torch.from_dlpack(array)

    def lend(self, array: AnyArray, stream: Stream) -> object:
        return self.to_dlpack(array)

    def empty(self, shape: Shape, dtype: str) -> AnyArray:
        try:
            return self.torch.empty(shape, dtype=getattr(self.torch, dtype), device=self.on)
        except self.torch.OutOfMemoryError as error:
            raise MemoryError(str(error)) from error

    def keep(self, stream: Stream, inputs: Sequence[AnyArray]) -> None:
        if self.gpu is None or stream is own_stream(self.gpu):
            return super().keep(stream, inputs)
        if (current := self.torch_streams.get(stream.number)) is None:
            current = self.torch_streams[stream.number] = self.torch.cuda.current_stream(self.gpu)
        for tensor in inputs:
            if tensor.untyped_storage().resizable():
                tensor.record_stream(current)
            else:
                # The memory is another library's, which PyTorch's allocator knows nothing of.
                hold(stream, tensor)

    def note_change(self, array: AnyArray) -> None:
        self.torch.autograd.graph.increment_version(array)


@functools.cache
def _place(library: str | None, gpu: int | None) -> Place:
    match library, gpu:
        case None | "numpy", None:
            return NumpyPlace(None) if library else _place("numpy", None)
        case None, _:
            return Place(gpu)
        case "torch", _:
            return TorchPlace(gpu)
        case "jax", _:
            return JaxPlace(gpu)
        case "cupy", int(index):
            return CupyPlace(index)
        case "numpy" | "cupy", _:
            raise ValueError(f"{library} has no arrays on {device_name(gpu)}; give another library or device")
    raise ValueError(f'library is {library!r}; give "numpy", "torch", "cupy", "jax" or None')


def place_named(device: object, library: str | None) -> Place:
    gpu = parse_device(device)
    return _place(library, gpu if gpu is None or ":" in str(device) else current_gpu(library))


def current_gpu(library: str | None) -> int:
    """The GPU that a library means where none is named."""
    if library == "torch" and (cuda := importlib.import_module("torch").cuda).is_initialized():
        return int(cuda.current_device())
    return int(importlib.import_module("cupy").cuda.Device().id) if library == "cupy" and gpu_count() else 0


def library_of(array: AnyArray) -> Library | None:
    """Looks only at libraries that the program has imported."""
    if isinstance(array, np.ndarray):
        return "numpy"
    for library, name in _ARRAY_TYPES:
        if isinstance(array, getattr(sys.modules.get(library), name, ())):
            return library
    return None


_ARRAY_TYPES: list[tuple[Library, str]] = [("torch", "Tensor"), ("cupy", "ndarray"), ("jax", "Array")]


def place_of(array: AnyArray) -> Place:
    """The place of an array. That of a list is numpy."""
    library = library_of(array)
    if library == "torch":
        if array.is_cuda or array.is_cpu:
            return _place(library, array.get_device() if array.is_cuda else None)
    elif library == "jax" and isinstance(array, sys.modules["jax"].core.Tracer):
        raise TypeError("warpline cannot run inside jax.jit; call it with concrete arrays")
    elif library == "numpy" or not hasattr(array, "__dlpack__"):
        return _place("numpy", None)
    else:
        kind, index = array.__dlpack_device__()
        if kind in (DLPACK_CPU, DLPACK_PINNED, DLPACK_CUDA, DLPACK_MANAGED):
            return _place(library, int(index) if kind in (DLPACK_CUDA, DLPACK_MANAGED) else None)
    raise ValueError("the array is neither on the CPU nor on an NVIDIA GPU; move it to one of those")
