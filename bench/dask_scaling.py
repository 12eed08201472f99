"""Times `warpline.dask.summarize` on local clusters of CPU workers with one thread each, and prints CSV."""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from distributed import Client

import warpline.dask

FILES = 512
FILE_BYTES = 8 << 20
BATCH_BYTES = 64 << 20


def write_files(folder: Path) -> None:
    """Rows of ten numbers with six decimals."""
    rows = np.random.default_rng(1).random((FILE_BYTES // 90, 10))
    np.savetxt(folder / "0.txt", rows, "%.6f")
    for number in range(1, FILES):
        (folder / f"{number}.txt").write_bytes((folder / "0.txt").read_bytes())


def seconds(folder: Path, workers: int) -> float:
    """The median of three runs, after one to warm up."""
    times = []
    with Client(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"):
        for _ in range(4):
            start = time.perf_counter()
            warpline.dask.summarize(folder, "column", device="cpu", batch_bytes=BATCH_BYTES).compute()
            times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workers", nargs="*", type=int, default=[1, 2, 4, 8, 16])
    parser.add_argument("--scratch", type=Path, help="a folder with 4 GiB of room, best in memory (/dev/shm)")
    args = parser.parse_args()
    os.environ["RAYON_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory(dir=args.scratch) as folder:
        write_files(Path(folder))
        print("workers,seconds")
        for workers in args.workers:
            print(f"{workers},{seconds(Path(folder), workers):.3f}", flush=True)


if __name__ == "__main__":
    main()
