"""The peers of the tree operations. What depends on the shape alone is made ahead of the timing."""

import csv
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import torch

from .case import Case, Saved, Times, agree, device_time
from .native import BUILT

TOLERANCE = 1e-3


def jump(parents: torch.Tensor, sums: torch.Tensor, rounds: int) -> torch.Tensor:
    """Pointer jumping. A root is its own parent, and holds 0."""
    for done in range(1, rounds + 1):
        sums = sums + sums.index_select(0, parents)
        if done < rounds:
            parents = parents.index_select(0, parents)
    return sums


def shape(saved: Saved) -> tuple[torch.Tensor, torch.Tensor]:
    """Each node's parent, and its depth."""
    parents = saved.gpu("parents", np.int32)
    is_root = parents < 0
    parents = torch.where(is_root, torch.arange(len(parents), dtype=torch.int32, device="cuda"), parents)
    return parents, jump(parents, (~is_root).int(), len(parents).bit_length())


def distances(saved: Saved) -> Times:
    parents, depths = shape(saved)
    values = torch.where(depths > 0, saved.gpu("source", np.float32), 0)
    rounds = (int(depths.max()) - 1).bit_length()
    yield "PyTorch pointer jumping", device_time(lambda: jump(parents, values, rounds))
    agree(jump(parents, values, rounds), saved.gpu("result", np.float32), TOLERANCE)


def subtree_sums(saved: Saved) -> Times:
    (parents, depths), values = shape(saved), saved.gpu("source", np.float32)
    by_depth = depths.argsort(stable=True).int().split(depths.bincount().tolist())
    levels = [(nodes, parents[nodes]) for nodes in reversed(by_depth[1:])]

    def work() -> torch.Tensor:
        sums = values.clone()
        for nodes, their_parents in levels:
            sums.index_add_(0, their_parents, sums.index_select(0, nodes))
        return sums

    yield "PyTorch index_add per level", device_time(work)
    agree(work(), saved.gpu("result", np.float32), TOLERANCE)


def build(saved: Saved) -> Times:
    """The peer is warpline's own flattening on the host."""
    with tempfile.TemporaryDirectory(dir=saved.folder) as folder:
        flags = ["--device=gpu", "--format=csv", f"--save={folder}"]
        command = [str(BUILT / "warpline"), "bench", "tree/build-random-on-host", *flags]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        [row] = csv.DictReader(done.stdout.splitlines())
        yield "Tree::from_parents and upload", float(row["ours_us"])
        agree(Saved(Path(folder)).gpu("result", np.int32), saved.gpu("result", np.int32))


CASES: dict[str, Case] = {
    **{f"tree/distance-{kind}": distances for kind in ("random", "binary", "chain")},
    "tree/subtree-random": subtree_sums,
    "tree/build-random": build,
    "tree/heights-random": lambda _: iter(()),
}
