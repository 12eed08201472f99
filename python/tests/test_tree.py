"""Trees, against walks up the parents."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import warpline as wl


@given(
    st.sampled_from([0, 1, 2, 33, 300]),
    st.sampled_from(["int32", "int64", "float32", "float64"]),
    st.integers(0, 99),
)
def test_a_shuffled_forest(place, size, dtype, seed):
    random = np.random.default_rng(seed)
    order, parents = random.permutation(size), np.full(size, -1)
    for at in range(1, size):
        parents[order[at]] = order[random.integers(at)] if random.random() < 0.95 else -1
    values = random.integers(-9, 10, size).astype(dtype)

    def path(node):
        return [] if node < 0 else [node, *path(parents[node])]

    paths = [path(node) for node in range(size)]
    below = [[other for other in range(size) if node in paths[other]] for node in range(size)]
    tree, result = wl.Tree(place.array(parents), place.array(values)), "int64" if dtype == "int32" else dtype
    place.check(tree.depths(), [len(path) - 1 for path in paths], "int64")
    place.check(
        tree.heights(), [max(paths[low].index(node) for low in below[node]) for node in range(size)], "int64"
    )
    place.check(tree.subtree_sizes(), list(map(len, below)), "int64")
    place.check(
        tree.subtree_leaves(), [sum(node not in parents for node in nodes) for nodes in below], "int64"
    )
    place.check(tree.subtree_sums(), [values[nodes].sum() for nodes in below], result)
    place.check(tree.subtree_minima(), [values[nodes].min() for nodes in below], result)
    place.check(tree.subtree_maxima(place.array(-values)), [-values[nodes].min() for nodes in below], result)
    place.check(tree.root_distances(), [values[path[:-1]].sum() for path in paths], result)

    pairs = list(zip(order.tolist(), random.permutation(size).tolist(), strict=True))
    first, second = place.array(order), [b for _, b in pairs]
    ancestors = [next((node for node in paths[a] if node in paths[b]), -1) for a, b in pairs]
    between = [values[list({*paths[a]} ^ {*paths[b]})].sum() for a, b in pairs]
    apart = np.iinfo(result).max if result == "int64" else np.inf
    place.check(tree.is_ancestor(first, second), [a in paths[b] for a, b in pairs], "bool")
    place.check(tree.common_ancestors(first, second), ancestors, "int64")
    distances = [apart if ancestor < 0 else sum for ancestor, sum in zip(ancestors, between, strict=True)]
    place.check(tree.distances(first, second), distances, result)


def test_a_table_keeps_its_order_and_names(place, tmp_path):
    (path := tmp_path / "t.csv").write_text("key,up,name,grams\n07,9,é,1.5\n9,,root,0\n3,9,b,2\n")
    options = {"id_column": "key", "parent_column": 1, "value_column": "grams"}
    tree = wl.Tree.read(path, place.device, library=place.library, **options)
    assert (len(tree), tree.names, tree.ids) == (3, ("é", "root", "b"), ("07", "9", "3"))
    place.check(tree.parents, [1, -1, 1])
    place.check(tree.values, [1.5, 0, 2])
    place.check(tree.find(["b", "none"]), [2, -1])
    place.check(tree.distances(iter(["é"]), np.array(["b"])), [3.5])


def test_newick_and_pickling(tmp_path):
    (path := tmp_path / "t.nwk").write_text("((a:1,b:2)x:3,c:4)r;")
    tree = pickle.loads(pickle.dumps(wl.Tree.read(path)))
    assert dict(zip(tree.names, tree.root_distances(), strict=True)) == {
        "r": 0,
        "x": 3,
        "a": 4,
        "b": 5,
        "c": 4,
    }
    path.write_text("(a,\n(b);")
    with pytest.raises(wl.FormatError, match=r"t\.nwk:\d"):
        wl.Tree.read(path)


def test_later_changes_do_not_reach_the_tree():
    tree = wl.Tree(parents := np.array([-1, 0, 0]))
    parents[2] = tree.parents[2] = 1
    assert pickle.loads(pickle.dumps(tree)).depths().tolist() == [0, 1, 1]


def test_mistakes_are_named(place):
    for parents, words in [
        ([1, 0], "cycle"),
        ([-1, 7], "parent 7"),
        ([-1, -2], "node 1 has the parent -2"),
        ([-1, 1 << 32], "parent 4294967296"),
    ]:
        with pytest.raises(ValueError, match=words):
            wl.Tree(place.array(parents))
    tree = wl.Tree(place.array([-1, 0]), names=["r", "a"])
    for call, error, words in [
        (lambda: tree.subtree_sums(), ValueError, "no values"),
        (lambda: tree.subtree_sums([1]), ValueError, "1 values for 2 nodes"),
        (lambda: tree.is_ancestor([0], [2]), ValueError, "no node 2"),
        (lambda: tree.is_ancestor([-1], [0]), ValueError, "no node -1"),
        (lambda: tree.is_ancestor([0], [0, 1]), ValueError, "as many"),
        (lambda: tree.is_ancestor(["r"], ["b"]), KeyError, "'b'"),
        (lambda: tree.is_ancestor("r", "a"), TypeError, "list"),
        (lambda: wl.Tree(place.array([-1, 0]), names=["r"]), ValueError, "names"),
    ]:
        with pytest.raises(error, match=words):
            call()
