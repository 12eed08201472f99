"""Times each case in warpline and in its peers, checks that all agree, and prints CSV.

The sweep has no peers.
"""

import argparse
import csv
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numba
import numpy as np
import pyarrow
import torch

from . import (
    copies,
    cpu,
    dense,
    each,
    each_on_cpu,
    generation,
    host,
    kernels,
    native,
    order,
    package,
    rows,
    text,
    trees,
)
from .case import CORES, Case, DisagreementError, Saved

MODULES = (copies, cpu, dense, each, each_on_cpu, host, order, rows, text, trees)
CASES: dict[str, Case] = dict(sorted(case for module in MODULES for case in module.CASES.items()))
#: The cases that time both sides themselves.
PAIRS = generation.CASES | kernels.CASES | package.CASES
SWEEP = "sweep/"


def time_ours(name: str, *arguments: str) -> list[dict[str, str]]:
    command = [
        *text.on_cores(name),
        str(native.BUILT / "warpline"),
        "bench",
        "--format=csv",
        name,
        *arguments,
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    return list(csv.DictReader(io.StringIO(done.stdout)))


def measure(name: str, scratch: Path | None) -> list[list[str]]:
    """The row of a case, or the rows of the sweep that start with `name`."""
    if name.startswith(SWEEP):
        cells = time_ours(name, "--device=gpu")
        return [[cell["case"], cell["ours_us"], "", "", cell["floor_us"]] for cell in cells]
    if name in PAIRS:
        ours_us, peer, peer_us = PAIRS[name]()
        return [[name, f"{ours_us:.2f}", peer, f"{peer_us:.2f}", ""]]
    is_on_cpu = name.startswith("cpu/")
    device = ["--device=cpu", "--shrink=1", f"--runs={cpu.RUNS}"] if is_on_cpu else ["--device=gpu"]
    peers = {}
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        # warpline leaves its inputs and its result in the folder.
        [ours] = time_ours(name, *device, f"--save={folder}")
        print(f"{name}: ours {ours['ours_us']}", end="", file=sys.stderr, flush=True)
        try:
            for peer, peer_us in CASES[name](Saved(Path(folder))):
                peers[peer] = peer_us
                print(f"; {peer} {peer_us:.1f}", end="", file=sys.stderr, flush=True)
        finally:
            print(file=sys.stderr)
    torch.cuda.empty_cache()
    if not peers:
        return [[name, ours["ours_us"], "", "", ours["floor_us"]]]
    fastest = min(peers, key=peers.__getitem__)
    return [[name, ours["ours_us"], fastest, f"{peers[fastest]:.2f}", ours["floor_us"]]]


def setting() -> str:
    """The hardware, and the peers' versions."""
    gpu = [torch.cuda.get_device_name(), f"CUB {native.cub_version()}"] if torch.cuda.is_available() else []
    libraries = {"PyTorch": torch, "numpy": np, "numba": numba, "pyarrow": pyarrow}
    versions = [f"{name} {library.__version__}" for name, library in libraries.items()]
    return ", ".join([f"{CORES} cores", *gpu, *versions])


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("prefixes", nargs="*", default=[""], help="run only the cases that start so")
    parser.add_argument("--scratch", type=Path, help="a folder with 9 GiB of room, best in memory (/dev/shm)")
    args = parser.parse_args()
    known = [*sorted([*CASES, *PAIRS]), SWEEP]
    names = [name for name in known if name.startswith(tuple(args.prefixes))]
    if SWEEP not in names:
        names += [prefix for prefix in args.prefixes if prefix.startswith(SWEEP)]
    if not names:
        parser.error(f"no case matches; the cases are {', '.join(known)}")

    print(setting(), file=sys.stderr)
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["case", "ours_us", "peer", "peer_us", "floor_us"])
    failures = 0
    for name in names:
        try:
            out.writerows(measure(name, args.scratch))
            sys.stdout.flush()
        except (DisagreementError, RuntimeError, subprocess.CalledProcessError) as error:
            print(f"{name}: FAILED: {error}", file=sys.stderr)
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
