"""The layouts for PyTorch's operators, which take tensors alone.

Checking offsets waits for the GPU. So a call keeps its layout for its backward pass, whose operators find it
in a context variable. No other call gets it, as PyTorch does not notice every write to a tensor.
"""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import Tensor

from ._calls import INDICES, NUMBERS, call, checked, indices
from ._native import Layout
from ._places import Place, place_of

_Result = TypeVar("_Result")


@dataclass(slots=True)
class _Kept:
    offsets: Tensor
    layout: Layout | None = None


_kept: ContextVar[_Kept | None] = ContextVar("kept", default=None)


def checked_layout(place: Place, offsets: Tensor, size: int) -> Layout:
    """Checks the offsets of `size` values."""
    cuts = checked(place, place.accept(offsets.detach()), "offsets", 1, INDICES)
    layout: Layout = call(place, Layout, [cuts, None], False)
    if layout.values != size:
        raise ValueError(f"the offsets end at {layout.values}, but there are {size} values; end them there")
    return layout


def prepare(values: Tensor, offsets: Tensor, size: int) -> tuple[Place, Tensor, Layout]:
    """The place, the values without gaps, and the layout of `size` values."""
    place = place_of(values)
    values = checked(place, place.accept(values.detach()), "values", 1, NUMBERS)
    if place.stream().is_captured():
        cuts = indices(place, offsets.detach(), "offsets")
        return place, values, call(place, Layout.repaired, [cuts], size)
    if (kept := _kept.get()) is None or kept.offsets is not offsets:
        return place, values, checked_layout(place, offsets, size)
    kept.layout = kept.layout or checked_layout(place, offsets, size)
    return place, values, kept.layout


def _run_with(kept: _Kept | None, work: Callable[..., _Result], *arguments: object) -> _Result:
    token = _kept.set(kept)
    try:
        return work(*arguments)
    finally:
        _kept.reset(token)


def run_forward(operator: Callable[[Tensor, Tensor], Tensor], values: Tensor, offsets: Tensor) -> Tensor:
    """Calls `operator`, and keeps the layout for its backward pass unless that is compiled."""
    if torch.compiler.is_compiling():
        return operator(values, offsets)
    return _run_with(_Kept(offsets), operator, values, offsets)


def register_backward(
    operator: Any,
    backward: Callable[[Any, Tensor], tuple[Tensor | None, ...]],
    save: Callable[[Any, tuple[Any, ...], Tensor], None],
) -> None:
    """Gives `operator` a backward pass that uses the layout of `run_forward`."""

    def save_with_layout(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.kept = _kept.get()
        save(ctx, inputs, output)

    def backward_with_layout(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        if torch.compiler.is_compiling():
            return backward(ctx, gradient)
        # The context lives as long as the result does, and must not hold the layout's memory until then.
        kept, ctx.kept = ctx.kept, None
        return _run_with(kept, backward, ctx, gradient)

    operator.register_autograd(backward_with_layout, setup_context=save_with_layout)
