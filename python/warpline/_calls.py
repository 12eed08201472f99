"""Calling the native module with arrays of any place, and bringing arguments into shape for it."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

import numpy as np

from . import _native
from ._array import AnyArray, Array, capsule
from ._places import Place, Shape, library_of, place_of

NUMBERS = ("bool", "uint8", "uint32", "int32", "uint64", "int64", "float32", "float64")
FLOATS = ("float32", "float64")
INDICES = ("uint32", "int32", "uint64", "int64")


def call(
    place: Place,
    function: Callable[..., Any],
    arrays: Sequence[AnyArray],
    *options: object,
    result: AnyArray = None,
) -> Any:
    """Calls `function(stream, *arrays, *options)`. An array may be None.

    A `result` goes after the arrays. It was allocated on this very stream, so its memory needs no keeping.
    """
    stream = place.stream()
    capsules = [None if each is None else place.lend(each, stream) for each in arrays]
    if result is not None:
        capsules.append(place.lend(result, stream))
    try:
        return function(stream, *capsules, *options)
    finally:
        place.keep(stream, [each for each in arrays if each is not None])


def compute(
    place: Place,
    function: Callable[..., None],
    inputs: Sequence[AnyArray],
    shape: Shape,
    dtype: str,
    *options: object,
) -> AnyArray:
    """Calls `function(stream, *inputs, result, *options)` with a new array for the result."""
    result = place.empty(shape, dtype)
    call(place, function, inputs, *options, result=result)
    return place.finish(result)


def copy(place: Place, array: AnyArray) -> AnyArray:
    return compute(place, _native.copy, [array], tuple(array.shape), place.dtype(array))


def adopt(place: Place, memory: _native.Memory) -> AnyArray:
    return place.adopt(Array(memory))


def located(array: AnyArray) -> tuple[Place, AnyArray]:
    """The first array of a call, which decides where the call runs."""
    place = place_of(array)
    return place, place.accept(array)


def move(array: AnyArray, to: Place) -> AnyArray:
    """The array in another place. It is copied only between devices, or out of read-only memory."""
    source, array = located(array)
    if source is to:
        return array
    if source.gpu == to.gpu:
        return to.adopt(
            array.copy() if isinstance(array, np.ndarray) and not array.flags.writeable else array
        )
    shape, dtype = tuple(array.shape), source.dtype(array)
    if source.gpu is None:
        return compute(to, _native.upload, [], shape, dtype, source.lend(array, source.stream()))
    on_host = np.empty(shape, dtype)
    call(source, _native.download, [array], capsule(on_host))
    return move(on_host, to)


def beside(place: Place, array: AnyArray, what: str) -> AnyArray:
    """A further argument of a call. A list is uploaded, but an array on another device is a mistake."""
    if (found := place_of(array)).gpu != place.gpu and hasattr(array, "__dlpack__"):
        raise ValueError(f"{what} is on {found.device}, but the data is on {place.device}; move it there")
    return move(array, place)


def checked(place: Place, array: AnyArray, what: str, axes: int, dtypes: Sequence[str] = ()) -> AnyArray:
    """Fails unless `array` has that many axes, and one of `dtypes` if any are given."""
    if len(array.shape) != axes:
        raise ValueError(f"{what} has the shape {tuple(array.shape)}; give an array with ndim {axes}")
    if dtypes and (dtype := place.dtype(array)) not in dtypes:
        raise TypeError(f"{what} is an array of {dtype}; convert it to one of {', '.join(dtypes)}")
    return array


def argument(place: Place, array: AnyArray, what: str, axes: int, dtypes: Sequence[str] = ()) -> AnyArray:
    """A further argument, brought `beside` the data and then `checked`."""
    return checked(place, beside(place, array, what), what, axes, dtypes)


def cast(place: Place, array: AnyArray, dtype: str) -> AnyArray:
    """The array as `dtype`, for use as an input. For JAX it stays our own, as JAX would narrow 64 bits."""
    if place.dtype(array) == dtype:
        return array
    result = place.empty(tuple(array.shape), dtype)
    call(place, _native.cast, [array, result])
    return result


def integers(place: Place, array: AnyArray, what: str, axes: int = 1) -> AnyArray:
    """A further argument that holds integers of 32 or 64 bits."""
    if hasattr(array, "__dlpack__"):
        return argument(place, array, what, axes, INDICES)
    is_empty = isinstance(array, Sequence) and not array
    on_host = np.zeros((0,) * axes, np.int64) if is_empty else located(array)[1]
    # Not by way of the library's own array, as JAX would wrap large numbers before they are checked.
    array = place.empty(on_host.shape, on_host.dtype.name)
    call(place, _native.upload, [array], capsule(on_host))
    return checked(place, array, what, axes, INDICES)


def indices(place: Place, array: AnyArray, what: str, axes: int = 1) -> AnyArray:
    """`integers` with 64 bits. The library takes a negative one for one that is too great."""
    array = integers(place, array, what, axes)
    return array if place.dtype(array) == "uint64" else cast(place, array, "int64")


def count(value: SupportsIndex, what: str, bits: int = 63) -> int:
    """An argument that counts something."""
    if not 0 <= (value := operator.index(value)) < 1 << bits:
        raise ValueError(f"{what} is {value}; give a number from 0 to 2**{bits} - 1")
    return value


def type_name(dtype: Any, allowed: Sequence[str]) -> str:
    """The name of a type that is given in any library's way."""
    text = str(dtype)
    if (
        name := text.removeprefix("torch.") if text.startswith("torch.") else np.dtype(dtype).name
    ) not in allowed:
        raise TypeError(f"dtype is {name}; give one of {', '.join(allowed)}")
    return name


def writable(place: Place, array: AnyArray, what: str) -> AnyArray:
    """An argument that is written in place, for which no copy will do."""
    found = place_of(array)
    if not hasattr(array, "__dlpack__") or not found.is_mutable:
        raise TypeError(f"{what} is written in place; give an array of numpy, PyTorch or CuPy")
    if (accepted := found.accept(array)) is not array and library_of(array):
        raise ValueError(f"{what} is strided, so it cannot be written in place; give a contiguous array")
    if isinstance(accepted, np.ndarray) and not accepted.flags.writeable:
        raise ValueError(f"{what} is read-only; give a copy of it")
    found.note_change(array)
    return beside(place, accepted, what)


def scalars(dtype: str, *values: float) -> bytes:
    """The bytes of some numbers as `dtype`, which must be able to hold them."""
    if any(np.ndim(value) or value is None or isinstance(value, str) for value in values):
        raise TypeError(f"found {' and '.join(f'{value!r:.40}' for value in values)}; give single numbers")
    array = np.array(values, dtype)
    if dtype not in FLOATS and array.tolist() != list(values):
        raise ValueError(
            f"{dtype} cannot hold {' and '.join(map(str, values))}; convert the array to a float type"
        )
    return array.tobytes()
