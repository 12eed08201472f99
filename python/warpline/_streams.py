"""The streams that work is queued on, and keeping arrays alive until that work has ended."""

import contextlib
import functools
import os
import queue
import re
import threading

from . import _native
from ._native import Stream

#: CuPy programs may make any number of streams, and each that is remembered holds scratch memory.
_MOST_BORROWED = 128

_own: dict[int | None, Stream] = {}
_borrowed: dict[tuple[int, int], Stream] = {}
#: What a captured CUDA graph uses. Nothing tells when such a graph is gone, so these stay.
_captured: dict[int, object] = {}


def gpu_count() -> int:
    """The number of GPUs, which is 0 without a driver. This starts the driver."""
    return _native.gpu_count()


def release_memory() -> None:
    """Waits for queued work, and gives back the scratch memory that is kept for reuse."""
    for stream in [*_own.values(), *_borrowed.values()]:
        stream.release_memory()


def parse_device(device: object) -> int | None:
    """The index of the GPU that `device` names, or None for the CPU."""
    if device == "auto":
        return 0 if gpu_count() else None
    if found := re.fullmatch(r"cpu(?::0)?|(?:gpu|cuda)(?::([0-9]{1,9}))?", str(device)):
        return None if found[0].startswith("cpu") else int(found[1] or 0)
    raise ValueError(f'device is {device!r}; give "cpu", "gpu", "gpu:N" or "auto"')


def device_name(gpu: int | None) -> str:
    return "cpu" if gpu is None else f"gpu:{gpu}"


def own_stream(gpu: int | None) -> Stream:
    """The CPU, or a stream of ours on a GPU."""
    return _own.get(gpu) or _own.setdefault(gpu, Stream(gpu))


def borrowed_stream(gpu: int, handle: int, owner: object = None) -> Stream:
    """Another library's stream, which `owner` keeps alive. The handle 0 is the default stream."""
    if stream := known_stream(gpu, handle):
        return stream
    if len(_borrowed) >= _MOST_BORROWED:
        _borrowed.pop(next(iter(_borrowed)), None)
    return _borrowed.setdefault((gpu, handle), Stream.borrow(gpu, handle, owner))


def known_stream(gpu: int, handle: int) -> Stream | None:
    return _borrowed.get((gpu, handle))


def keep_if_captured(stream: Stream, used: object) -> None:
    """Keeps what the next work on `stream` uses for good, if that work goes into a CUDA graph."""
    if stream.is_captured():
        _captured[id(used)] = used


def hold(stream: Stream, arrays: object) -> None:
    """Keeps `arrays` alive until the work that `stream` has now is over, without waiting for that."""
    if not stream.is_captured():
        _releases(os.getpid()).put((stream.mark(), arrays))


def wait_for_held() -> None:
    """Waits until `hold` keeps nothing alive."""
    _releases(os.getpid()).join()


@functools.cache
def _releases(_process: int) -> queue.Queue[tuple[_native.Mark, object]]:
    """A queue whose entries a thread drops, each once its mark is reached."""
    pending: queue.Queue[tuple[_native.Mark, object]] = queue.Queue()

    def release_next() -> None:
        mark, _arrays = pending.get()
        # A GPU that has failed runs nothing more, and the caller's next use of it reports the failure.
        with contextlib.suppress(RuntimeError):
            mark.wait()

    def release_all() -> None:
        while True:
            release_next()
            pending.task_done()

    threading.Thread(target=release_all, name="warpline-release", daemon=True).start()
    return pending
