"""Operators on jagged rows with gradients, which work under `torch.compile` and in CUDA graphs.

Each takes `values`, whose first axis is cut into rows, and `offsets` with each row's start and then the last
row's end. Bad offsets raise `ValueError`, for which a call waits for the GPU. While a CUDA graph is captured
nothing can wait. Its launches then read the offsets anew, and bad ones give unspecified results but touch no
memory outside the tensors.

>>> import torch, warpline.torch
>>> values = torch.tensor([1.0, 2.0, 3.0], requires_grad=True)
>>> warpline.torch.mean(values, torch.tensor([0, 2, 3])).sum().backward()
>>> values.grad
tensor([0.5000, 0.5000, 1.0000])
"""

import builtins
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.types import Number

from . import _arithmetic, _native
from ._calls import cast, compute, count, scalars
from ._places import place_of
from ._torch_layouts import checked_layout, checked_once, prepare

__all__ = ["broadcast", "logsumexp", "max", "mean", "pad", "softmax", "sum"]

_HALVES = (torch.float16, torch.bfloat16)


def _for_each_row(values: Tensor, offsets: Tensor, *_: object) -> Tensor:
    return values.new_empty(offsets.shape[0] - 1)


def _for_each_value(values: Tensor, *_: object) -> Tensor:
    return values.new_empty(values.shape)


@torch.library.custom_op("warpline::reduce", mutates_args=())
def _reduce(values: Tensor, offsets: Tensor, operator: str) -> Tensor:
    place, values, layout = prepare(values, offsets, len(values))
    shape, dtype = (layout.rows,), place.dtype(values)
    if operator == "logsumexp":
        results = compute(place, _native.normalize, [values], shape, dtype, layout, operator)
    else:
        wide = "float64" if operator == "mean" else dtype
        results = compute(place, _native.reduce, [values], shape, wide, layout, operator, "row", False)
    return torch.as_tensor(cast(place, results, dtype))


@torch.library.custom_op("warpline::softmax", mutates_args=())
def _softmax(values: Tensor, offsets: Tensor) -> Tensor:
    place, values, layout = prepare(values, offsets, len(values))
    result: Tensor = compute(
        place, _native.normalize, [values], (len(values),), place.dtype(values), layout, "softmax"
    )
    return result


@torch.library.custom_op("warpline::softmax_gradient", mutates_args=())
def _softmax_gradient(results: Tensor, offsets: Tensor, gradient: Tensor) -> Tensor:
    """Each result times its gradient less the row's sum of those products. A GPU has one kernel for that."""
    place, results, layout = prepare(results, offsets, len(results))
    gradient, dtype = place.accept(gradient.detach().to(results.dtype)), place.dtype(results)
    if results.is_cuda:
        out: Tensor = compute(
            place, _native.softmax_gradient, [results, gradient], (len(results),), dtype, layout
        )
        return out
    sums = compute(
        place, _native.reduce, [results * gradient], (layout.rows,), dtype, layout, "sum", "row", False
    )
    return torch.mul(results, _arithmetic.binary(place, gradient, "-", sums, (layout, False)))


@torch.library.custom_op("warpline::broadcast", mutates_args=())
def _broadcast(numbers: Tensor, offsets: Tensor, size: int) -> Tensor:
    place, numbers, layout = prepare(numbers, offsets, size)
    result: Tensor = _arithmetic.broadcast(place, numbers, layout)
    return result


@torch.library.custom_op("warpline::pad", mutates_args=())
def _pad(values: Tensor, offsets: Tensor, width: int, fill: Number) -> Tensor:
    place, values, layout = prepare(values, offsets, len(values))
    dtype = place.dtype(values)
    result: Tensor = compute(
        place,
        _native.pad,
        [values],
        (layout.rows, count(width, "width")),
        dtype,
        layout,
        scalars(dtype, fill),
    )
    return result


def _save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    """Keeps the offsets and the number of values."""
    ctx.save_for_backward(inputs[1])
    ctx.size = inputs[0].shape[0]


def _save_for_reduce(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    values, offsets, ctx.operator = inputs
    ctx.size = values.shape[0]
    ctx.save_for_backward(offsets, *{"max": (values, output), "logsumexp": (values,)}.get(ctx.operator, ()))


def _reduce_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    offsets, *saved = ctx.saved_tensors
    weights = None
    if ctx.operator == "mean":
        gradient = gradient / offsets.diff().clamp(min=1)
    elif ctx.operator == "logsumexp":
        weights = _softmax(saved[0], offsets)
    elif ctx.operator == "max":
        # Equal greatest values share the gradient, as with `torch.amax`. In a row with NaN, those do.
        values, greatest = saved[0].detach(), saved[1].detach()
        weights = ((values == _broadcast(greatest, offsets, ctx.size)) | values.isnan()).to(values.dtype)
        gradient = gradient / _reduce(weights, offsets, "sum").clamp(min=1)
    spread = _broadcast(gradient, offsets, ctx.size)
    return spread if weights is None else spread * weights, None, None


def _save_for_softmax(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(inputs[1], output)


def _softmax_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    offsets, output = ctx.saved_tensors
    return _softmax_gradient(output, offsets, gradient), None


def _save_inputs(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def _softmax_gradient_backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
    results, offsets, gradient = ctx.saved_tensors

    def weighted_sum(values: Tensor) -> Any:
        return _broadcast(_reduce(results * values, offsets, "sum"), offsets, results.shape[0])

    of_results = outer * (gradient - weighted_sum(gradient)) - gradient * weighted_sum(outer)
    return of_results, None, _softmax_gradient(results, offsets, outer)


def _broadcast_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    return _reduce(gradient, ctx.saved_tensors[0], "sum"), None, None


def _pad_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    (offsets,), (rows, width) = ctx.saved_tensors, gradient.shape
    if rows == 0 or width == 0:
        return gradient.new_zeros(ctx.size), None, None, None
    row = _broadcast(torch.arange(rows, device=offsets.device), offsets, ctx.size)
    column = torch.arange(ctx.size, device=offsets.device) - offsets[row]
    return torch.where(column < width, gradient[row, column.clamp(0, width - 1)], 0), None, None, None


_reduce.register_fake(_for_each_row)
_softmax.register_fake(_for_each_value)
_softmax_gradient.register_fake(_for_each_value)
_broadcast.register_fake(lambda numbers, offsets, size: numbers.new_empty(size))
_pad.register_fake(lambda values, offsets, width, fill: values.new_empty(offsets.shape[0] - 1, width))
_reduce.register_autograd(_reduce_backward, setup_context=_save_for_reduce)
_softmax.register_autograd(_softmax_backward, setup_context=_save_for_softmax)
_softmax_gradient.register_autograd(_softmax_gradient_backward, setup_context=_save_inputs)
_broadcast.register_autograd(_broadcast_backward, setup_context=_save)
_pad.register_autograd(_pad_backward, setup_context=_save)


def _check(values: Tensor, offsets: Tensor, must_be_floats: bool) -> Tensor:
    """Checks what the compiler must know too, and returns offsets that PyTorch can calculate with."""
    if not isinstance(values, Tensor) or not isinstance(offsets, Tensor):
        raise TypeError("give the values and the offsets as tensors")
    if values.ndim == 0 or offsets.ndim != 1 or len(offsets) == 0:
        raise ValueError("the values need an axis, and the offsets must be flat and not empty")
    if values.device != offsets.device:
        raise ValueError(
            f"the offsets are on {offsets.device}, but the values on {values.device}; move them there"
        )
    if must_be_floats and not values.is_floating_point():
        raise TypeError(f"the values are {values.dtype}; convert them to floats, or use warpline.Jagged")
    # PyTorch would give a custom operator a tangent of zeros.
    if forward_ad.unpack_dual(values).tangent is not None:
        raise NotImplementedError(
            "warpline has no forward-mode gradients; use backward() or torch.autograd.grad"
        )
    return offsets.long() if offsets.dtype in (torch.uint32, torch.uint64) else offsets


def _apply(
    operator: Callable[[Tensor, Tensor], Tensor], values: Tensor, offsets: Tensor, size: int, length: int
) -> Tensor:
    """Applies an operator on flat rows of `size` values. The result's first axis has `length` entries."""
    if values.dtype in _HALVES:
        return _apply(operator, values.float(), offsets, size, length).to(values.dtype)
    if values.ndim == 1:
        return operator(values, checked_once(offsets))
    # The features become one run of values each, with the same rows again and again.
    features = math.prod(values.shape[1:])
    starts = torch.arange(features + 1, device=offsets.device) * offsets[-1]
    repeated = torch.cat([(starts[:-1, None] + offsets[:-1]).flatten(), starts[-1:]])
    try:
        results = operator(values.flatten(1).t().flatten(), checked_once(repeated))
    except ValueError:
        # If the offsets are at fault, this says so in the caller's own numbers.
        checked_layout(place_of(values), offsets, size)
        raise
    results = torch.unflatten(results, 0, (features, length)).movedim(0, -1).contiguous()
    return torch.unflatten(results, -1, values.shape[1:])


def _fold(name: str, values: Tensor, offsets: Tensor) -> Tensor:
    offsets, rows = _check(values, offsets, must_be_floats=True), offsets.shape[0] - 1
    return _apply(lambda flat, cuts: _reduce(flat, cuts, name), values, offsets, values.shape[0], rows)


def sum(values: Tensor, offsets: Tensor) -> Tensor:
    """The sum of each row. An empty row gives 0."""
    return _fold("sum", values, offsets)


def mean(values: Tensor, offsets: Tensor) -> Tensor:
    """The mean of each row, in the values' type. An empty row gives NaN."""
    return _fold("mean", values, offsets)


def max(values: Tensor, offsets: Tensor) -> Tensor:
    """The greatest value of each row.

    An empty row gives -infinity. Equal greatest values share the gradient.
    """
    return _fold("max", values, offsets)


def logsumexp(values: Tensor, offsets: Tensor) -> Tensor:
    """The logarithm of the sum of each row's exponentials. An empty row gives -infinity."""
    return _fold("logsumexp", values, offsets)


def softmax(values: Tensor, offsets: Tensor) -> Tensor:
    """The softmax of each row, in the shape of the values."""
    offsets = _check(values, offsets, must_be_floats=True)
    return _apply(_softmax, values, offsets, values.shape[0], values.shape[0])


def broadcast(numbers: Tensor, offsets: Tensor, size: int | None = None) -> Tensor:
    """Repeats each row's number for each of its values.

    `size` is the number of values. Without it the last offset is read, which no compiled or captured graph
    can do.
    """
    offsets, rows = _check(numbers, offsets, must_be_floats=False), offsets.shape[0] - 1
    if numbers.shape[0] != rows:
        raise ValueError(f"there are {numbers.shape[0]} numbers for {rows} rows; give one for each row")
    length = int(offsets[-1]) if size is None else size
    flat_size = length * math.prod(numbers.shape[1:])
    return _apply(lambda flat, cuts: _broadcast(flat, cuts, flat_size), numbers, offsets, length, length)


def pad(values: Tensor, offsets: Tensor, width: int | None = None, fill: float = 0) -> Tensor:
    """The rows along the first axis, each filled up or cut to `width` along the second.

    Without `width` it is that of the longest row, which no compiled or captured graph can find out.
    """
    offsets, rows = _check(values, offsets, must_be_floats=False), offsets.shape[0] - 1
    if width is None:
        width = builtins.max(int(offsets.diff().max()), 0) if rows else 0
    return _apply(lambda flat, cuts: _pad(flat, cuts, width, fill), values, offsets, values.shape[0], rows)
