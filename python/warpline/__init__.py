"""Jagged arrays, trees and genetic operators on the GPU or the CPU, for numpy, PyTorch, CuPy and JAX.

Arrays are used where they are, and results come back in the same library and on the same device. Importing
the package does not touch CUDA. `warpline.torch` has operators with gradients, and `warpline.dask` summarises
files on a cluster.

>>> import warpline as wl
>>> wl.Jagged([[3.0, 1.0, 2.0], [], [5.0, 4.0]]).median().tolist()
[2.0, nan, 4.5]
"""

from . import genetic
from ._array import Array
from ._dense import copy_ranges, gather_rows, stencil, xor_sum, xor_sum_levels
from ._errors import DeviceError, FormatError, ReadWarning
from ._files import Files, ReadOptions, read_files
from ._jagged import Jagged
from ._native import VERSION as __version__
from ._places import Library
from ._statistics import Per
from ._streams import gpu_count, release_memory
from ._tree import Tree

__all__ = [
    "Array",
    "DeviceError",
    "Files",
    "FormatError",
    "Jagged",
    "Library",
    "Per",
    "ReadOptions",
    "ReadWarning",
    "Tree",
    "__version__",
    "copy_ranges",
    "gather_rows",
    "genetic",
    "gpu_count",
    "read_files",
    "release_memory",
    "stencil",
    "xor_sum",
    "xor_sum_levels",
]
