"""Times each case in warpline and in its peers, checks that all agree, and prints CSV."""

import argparse
import csv
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow
import torch

from . import copies, dense, host, kernels, native, rows, trees
from .case import Case, DisagreementError, Saved

CASES: dict[str, Case] = dict(
    sorted((copies.CASES | dense.CASES | rows.CASES | trees.CASES | host.CASES).items())
)


def time_ours(name: str, folder: Path) -> dict[str, str]:
    """Runs one case, which leaves its inputs and its result in `folder`."""
    command = [
        str(native.BUILT / "warpline"),
        "bench",
        name,
        "--device=gpu",
        "--format=csv",
        f"--save={folder}",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    return next(csv.DictReader(io.StringIO(done.stdout)))


def measure(name: str, scratch: Path | None) -> list[str]:
    if name in kernels.CASES:
        ours_us, peer, peer_us = kernels.CASES[name]()
        return [name, f"{ours_us:.2f}", peer, f"{peer_us:.2f}", ""]
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        ours = time_ours(name, Path(folder))
        peers = dict(CASES[name](Saved(Path(folder))))
    torch.cuda.empty_cache()
    print(
        f"{name}: ours {ours['ours_us']}",
        *(f"{peer} {us:.1f}" for peer, us in peers.items()),
        sep="; ",
        file=sys.stderr,
    )
    fastest = min(peers, key=peers.__getitem__)
    return [name, ours["ours_us"], fastest, f"{peers[fastest]:.2f}", ours["floor_us"]]


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("prefixes", nargs="*", default=[""], help="run only the cases that start so")
    parser.add_argument("--scratch", type=Path, help="a folder with 3 GiB of room, best in memory (/dev/shm)")
    args = parser.parse_args()
    known = sorted([*CASES, *kernels.CASES])
    names = [name for name in known if name.startswith(tuple(args.prefixes))]
    if not names:
        parser.error(f"no case matches; the cases are {', '.join(known)}")

    versions = f"CUB {native.cub_version()}, PyTorch {torch.__version__}, numpy {np.__version__}"
    print(f"{torch.cuda.get_device_name()}, {versions}, pyarrow {pyarrow.__version__}", file=sys.stderr)
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["case", "ours_us", "peer", "peer_us", "floor_us"])
    failures = 0
    for name in names:
        try:
            out.writerow(measure(name, args.scratch))
            sys.stdout.flush()
        except (DisagreementError, RuntimeError, subprocess.CalledProcessError) as error:
            print(f"{name}: FAILED: {error}", file=sys.stderr)
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
