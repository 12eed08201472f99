"""The peers that are timed by the host's clock: transfers and parsing."""

import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.csv
import torch

from .case import CORES, Array, Case, Saved, Times, Work, agree, wall_time
from .native import bind


def in_turn(*steps: Work) -> Work:
    """Runs the steps, and waits for the GPU."""
    every = [*steps, bind("synchronize")]
    return lambda: [step() for step in every]


def upload(saved: Saved) -> Times:
    source = saved.host("source", np.uint8)
    result = torch.zeros(len(source), dtype=torch.uint8, device="cuda")
    yield "cudaMemcpy from pageable memory", wall_time(in_turn(bind("copy", result, source, len(source))))
    agree(result, saved.gpu("result", np.uint8))


def download(saved: Saved) -> Times:
    source = saved.gpu("source", np.uint8)
    result = np.zeros(len(source), np.uint8)
    yield "cudaMemcpy to pageable memory", wall_time(in_turn(bind("copy", result, source, len(source))))
    agree(result, saved.gpu("result", np.uint8))


def round_trip(saved: Saved) -> Times:
    source = saved.host("source", np.float32)
    result, (src, dst) = np.zeros_like(source), torch.zeros(2, len(source), device="cuda")
    kernel = bind("stencil", src, dst, math.isqrt(len(source)), 16, 16)
    work = in_turn(bind("copy", src, source, source.nbytes), kernel, bind("copy", result, dst, source.nbytes))
    yield "cudaMemcpy and a thread per cell", wall_time(work, 11)
    agree(result, saved.gpu("result", np.float32))


#: numpy.loadtxt holds the interpreter's lock, so it gets a process for each core. Their start is not timed.
LOADTXT = """
import functools, glob, multiprocessing, sys, time, numpy
with multiprocessing.Pool(int(sys.argv[2])) as pool:
    paths, start = sorted(glob.glob(glob.escape(sys.argv[1]) + "/*")), time.perf_counter()
    tables = pool.map(functools.partial(numpy.loadtxt, delimiter=","), paths)
    print((time.perf_counter() - start) * 1e6, sum(table.sum() for table in tables))
"""


def parse(saved: Saved) -> Times:
    folder, ours = saved.folder / "text", saved.host("result", np.float64)
    paths = sorted(folder.iterdir())
    names = [str(column) for column in range(50)]
    read = pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=4 << 20)
    convert = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pyarrow.float64()), null_values=[])

    def read_one(path: Path) -> pyarrow.Table:
        return pyarrow.csv.read_csv(path, read, convert_options=convert)

    def by_rows(table: pyarrow.Table) -> Array:
        return np.column_stack([column.to_numpy() for column in table.columns])

    with ThreadPoolExecutor(CORES) as pool:
        yield "pyarrow.csv", wall_time(lambda: list(pool.map(read_one, paths)))
        agree(np.concatenate(list(pool.map(by_rows, pool.map(read_one, paths)))), ours)

    printed = subprocess.check_output([sys.executable, "-c", LOADTXT, str(folder), str(CORES)], text=True)
    microseconds, total = map(float, printed.split())
    yield "numpy.loadtxt", microseconds
    agree(np.array([total]), np.array([ours.sum()]), 1e-9)


CASES: dict[str, Case] = {
    "text/parse": parse,
    "transfer/upload": upload,
    "transfer/download": download,
    "transfer/stencil-4096": round_trip,
}
