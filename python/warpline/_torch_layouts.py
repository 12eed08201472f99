"""The layouts for PyTorch's operators, which take tensors alone.

Checking offsets waits for the GPU. So each call makes an alias of its offsets, whose layout is kept for as
long as autograd saves that alias. No other call gets it, as PyTorch does not notice every write to a tensor.
"""

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from ._calls import INDICES, NUMBERS, call, checked, indices
from ._native import Layout
from ._places import Place, place_of

#: The layout of each alias, or None until an operator has checked it.
_kept = WeakIdKeyDictionary()


def checked_once(offsets: Tensor) -> Tensor:
    """The offsets for one call and its backward passes. Compiled code checks them in every operator."""
    if torch.compiler.is_compiling():
        return offsets
    alias = offsets.detach()
    _kept[alias] = None
    return alias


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
    if offsets not in _kept:
        return place, values, checked_layout(place, offsets, size)
    layout = _kept[offsets] = _kept[offsets] or checked_layout(place, offsets, size)
    return place, values, layout
