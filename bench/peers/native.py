"""Calls into peers.cu."""

import ctypes
import functools
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch

from .case import Array, Work

BUILT = Path(__file__).resolve().parent.parent / "out"
Argument: TypeAlias = torch.Tensor | Array | int
Shape: TypeAlias = tuple[int, int, int]


@functools.cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(str(BUILT / "libpeers.so"))


def cub_version() -> str:
    number = _library().cub_version()
    return f"{number // 100_000}.{number // 100 % 1000}.{number % 100}"


def _word(argument: Argument) -> ctypes.c_size_t:
    if isinstance(argument, torch.Tensor):
        return ctypes.c_size_t(argument.data_ptr())
    return ctypes.c_size_t(argument.ctypes.data if isinstance(argument, np.ndarray) else argument)


def bind(name: str, *arguments: Argument) -> Work:
    """The function with these arguments, which are converted once and kept alive."""
    function, words = getattr(_library(), name), [_word(argument) for argument in arguments]

    def call(_alive: object = arguments) -> None:
        if status := function(*words):
            raise RuntimeError(f"{name} failed with CUDA error {status}")

    return call


def bind_cub(name: str, *arguments: Argument) -> Work:
    """`bind` for a CUB peer, whose scratch memory is allocated ahead of the timing."""
    size = np.zeros(1, np.uint64)
    bind(name, 0, size, *arguments)()
    return bind(name, torch.empty(max(int(size[0]), 1), dtype=torch.uint8, device="cuda"), size, *arguments)


def bind_kernel(code: bytes, name: str, grid: Shape, block: Shape, *arguments: Argument) -> Work:
    """A launch of a kernel in `code`, PTX or machine code. Only the last parameter may exceed 8 bytes."""
    kernel = np.zeros(1, np.uint64)
    bind("load_kernel", kernel, *(np.frombuffer(text + b"\0", np.uint8) for text in (code, name.encode())))()
    words = np.array([_word(argument).value for argument in arguments], np.uint64)
    addresses = words.ctypes.data + 8 * np.arange(len(words))
    launch = bind("launch", int(kernel[0]), np.array([*grid, *block], np.uint32), addresses)

    def call(_alive: object = (arguments, words)) -> None:
        launch()

    return call
