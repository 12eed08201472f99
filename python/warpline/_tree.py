"""Trees and forests."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from . import _native
from ._array import AnyArray
from ._calls import FLOATS, NUMBERS, adopt, argument, call, cast, compute, copy, indices, move
from ._errors import warn_of
from ._files import Path
from ._places import Library, place_named, place_of
from ._streams import keep_if_captured


class Tree:
    """A tree or a forest, with a number and optionally a name for each node.

    Nodes count from 0 in the order of the input, and every array with an entry for each node is in that
    order. Methods that take `values` use the tree's own without them.

    >>> tree = Tree([2, 2, -1], [0.5, 1.0, 0.0], names=["a", "b", "root"])
    >>> tree.distances(["a"], ["b"]).tolist(), tree.depths().tolist()
    ([1.5], [1, 1, 0])
    """

    _forest: _native.Forest

    def __init__(
        self, parents: AnyArray, values: AnyArray = None, *, names: Iterable[str] | None = None
    ) -> None:
        """Takes each node's parent, in any order, with -1 for a root. It is built where `parents` is.

        Raises `ValueError` for a cycle or an unknown parent. Later changes to `parents` do not reach the
        tree.
        """
        self._place = place = place_of(parents if hasattr(parents, "__dlpack__") else values)
        parents = indices(place, parents, "parents")
        self._names = None if names is None else tuple(names)
        self._ids: Sequence[str] | None = None
        self._forest = call(place, _native.Forest, [parents], self.names)
        self._parents = copy(place, parents)
        self._values = None if values is None else self._for_each_node(values)

    @staticmethod
    def read(
        path: Path,
        device: object = "cpu",
        *,
        library: Library | None = None,
        input_format: Literal["newick", "nexus", "json", "table"] | None = None,
        separator: str | None = None,
        decimal: str | None = None,
        id_column: str | int | None = None,
        parent_column: str | int | None = None,
        name_column: str | int | None = None,
        value_column: str | int | None = None,
    ) -> "Tree":
        """Reads Newick, NEXUS, JSON or a table of parents. The format is found from the content.

        `device` and `library` are those of `read_files`. The other options are the command line's flags.
        """
        options = {"input_format": input_format, "separator": separator, "decimal": decimal}
        columns = {"id": id_column, "parent": parent_column, "name": name_column, "value": value_column}
        options |= {
            f"{role}_column": None if column is None else str(column) for role, column in columns.items()
        }
        tree, host = Tree.__new__(Tree), place_named("cpu", None)
        tree._place = place = place_named(device, library)
        tree._forest, parents, values, names, ids, notes = _native.read_tree(
            place.stream(), os.fsdecode(path), options
        )
        warn_of(notes)
        tree._names, tree._ids = tuple(names), None if ids is None else tuple(ids)
        tree._parents, tree._values = move(adopt(host, parents), place), move(adopt(host, values), place)
        return tree

    def __len__(self) -> int:
        """The number of nodes."""
        return len(self._parents)

    def __repr__(self) -> str:
        return f"<Tree: {len(self)} nodes on {self.device}>"

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles the parents, the values, the names and the ids."""
        return _rebuild, (self.parents, self.values, self.names, self.ids)

    @property
    def device(self) -> str:
        """Where the tree is: `"cpu"`, or such as `"gpu:0"`."""
        return self._place.device

    @property
    def parents(self) -> AnyArray:
        """A new array of each node's parent, or -1."""
        return copy(self._place, self._parents)

    @property
    def values(self) -> AnyArray:
        """Each node's number, such as the length of the branch above it, or None.

        A file's missing ones are 0.
        """
        return self._values

    @property
    def names(self) -> Sequence[str] | None:
        """Each node's name, or None."""
        return self._names

    @property
    def ids(self) -> Sequence[str] | None:
        """Each node's id, if the tree is from a file that has ids."""
        return self._ids

    def _used_forest(self) -> _native.Forest:
        """The forest, for work that is about to be queued."""
        keep_if_captured(self._place.stream(), self._forest)
        return self._forest

    def _for_each_node(self, values: AnyArray) -> AnyArray:
        values = argument(self._place, values, "values", 1, NUMBERS)
        if len(values) != len(self):
            raise ValueError(f"there are {len(values)} values for {len(self)} nodes; give one for each node")
        return values

    def _widened(self, values: AnyArray) -> AnyArray:
        if values is None and (values := self.values) is None:
            raise ValueError("the tree has no values of its own; give a number for each node")
        dtype = self._place.dtype(values := self._for_each_node(values))
        return values if dtype in (*FLOATS, "uint64") else cast(self._place, values, "int64")

    def _pairs(self, first: AnyArray, second: AnyArray) -> list[AnyArray]:
        pair = [indices(self._place, self._numbers(nodes), "nodes") for nodes in (first, second)]
        if len(pair[0]) != len(pair[1]):
            raise ValueError(
                f"there are {len(pair[0])} first nodes and {len(pair[1])} second ones; give as many of each"
            )
        return pair

    def _numbers(self, nodes: AnyArray) -> AnyArray:
        if isinstance(nodes, str):
            raise TypeError(f"give a list of nodes, such as [{nodes!r}]")
        if isinstance(nodes, Iterable) and not hasattr(nodes, "__dlpack__"):
            nodes = list(nodes)
        if not isinstance(nodes, list | np.ndarray) or not isinstance(next(iter(nodes), None), str):
            return nodes
        names = list(nodes)
        found = self.find(names)
        if len(missing := np.flatnonzero(move(found, place_named("cpu", None)) < 0)):
            raise KeyError(f"no node has the name {names[missing[0]]!r}")
        return found

    def _count(self, what: str) -> AnyArray:
        return compute(self._place, self._used_forest().count, [], (len(self),), "int64", what)

    def _fold(self, what: str, values: AnyArray) -> AnyArray:
        values = self._widened(values)
        return compute(
            self._place, self._used_forest().fold, [values], (len(self),), self._place.dtype(values), what
        )

    def depths(self) -> AnyArray:
        """Each node's number of steps up to its root."""
        return self._count("depths")

    def heights(self) -> AnyArray:
        """Each node's number of steps down to its deepest descendant."""
        return self._count("heights")

    def subtree_sizes(self) -> AnyArray:
        """The number of nodes in each node's subtree, itself included."""
        return self._count("sizes")

    def subtree_leaves(self) -> AnyArray:
        """The number of leaves in each node's subtree."""
        return self._count("leaves")

    def subtree_sums(self, values: AnyArray = None) -> AnyArray:
        """The sum of the values in each node's subtree. Integers are taken with 64 bits, here and below."""
        return self._fold("sum", values)

    def subtree_minima(self, values: AnyArray = None) -> AnyArray:
        """The least value in each node's subtree."""
        return self._fold("min", values)

    def subtree_maxima(self, values: AnyArray = None) -> AnyArray:
        """The greatest value in each node's subtree."""
        return self._fold("max", values)

    def root_distances(self, values: AnyArray = None) -> AnyArray:
        """The sum of the values from below the root down to each node."""
        return self._fold("root", values)

    def find(self, names: Iterable[str]) -> AnyArray:
        """For each name, the first node in preorder that has it, or -1."""
        if isinstance(names, str):
            raise TypeError(f"give a list of names, such as [{names!r}]")
        wanted = list(names)
        return compute(self._place, self._forest.find, [], (len(wanted),), "int64", wanted)

    def is_ancestor(self, first: AnyArray, second: AnyArray) -> AnyArray:
        """For each pair, whether the first node is the second or above it. Nodes are numbers or names."""
        pair = self._pairs(first, second)
        return compute(self._place, self._forest.is_ancestor, pair, (len(pair[0]),), "bool")

    def common_ancestors(self, first: AnyArray, second: AnyArray) -> AnyArray:
        """For each pair, the lowest common ancestor, or -1 across trees."""
        pair = self._pairs(first, second)
        return compute(self._place, self._forest.common_ancestors, pair, (len(pair[0]),), "int64")

    def distances(self, first: AnyArray, second: AnyArray, values: AnyArray = None) -> AnyArray:
        """For each pair, the sum of the values on the path between its nodes, without their common
        ancestor's.

        Across trees it is infinity, or the greatest integer.
        """
        values, pair = self._widened(values), self._pairs(first, second)
        return compute(
            self._place, self._forest.distances, [values, *pair], (len(pair[0]),), self._place.dtype(values)
        )


def _rebuild(
    parents: AnyArray, values: AnyArray, names: Sequence[str] | None, ids: Sequence[str] | None
) -> Tree:
    tree = Tree(parents, values, names=names)
    tree._ids = ids
    return tree
