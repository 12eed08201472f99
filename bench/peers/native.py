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
