"""The peers that parse text, by the host's clock."""

import csv
import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.csv

from . import native
from .case import CORES, Array, Case, DisagreementError, Saved, Times, agree, wall_time

COLUMNS = [str(column) for column in range(50)]

#: The cases that get fewer cores than the machine may have.
MOST_CORES = {"text/gpu-2-cores": 2, "text/gpu-16-cores": 16, "text/command": 16}

#: numpy.loadtxt holds the interpreter's lock, so it gets a process for each core. Their start is not timed.
LOADTXT = """
import functools, glob, multiprocessing, sys, time, numpy
with multiprocessing.Pool(int(sys.argv[2])) as pool:
    paths, start = sorted(glob.glob(glob.escape(sys.argv[1]) + "/*")), time.perf_counter()
    tables = pool.map(functools.partial(numpy.loadtxt, delimiter=","), paths)
    print((time.perf_counter() - start) * 1e6, sum(table.sum() for table in tables))
"""

#: polars fixes its number of threads when it is imported, so it gets a process too. It is given the
#: columns' types, and the faster of two ways to read the files counts.
POLARS = """
import glob, os, statistics, sys, time
from concurrent.futures import ThreadPoolExecutor
import polars
paths = sorted(glob.glob(glob.escape(sys.argv[1]) + "/*"))
options = {"has_header": False, "schema": {str(column): polars.Float64 for column in range(50)}}
pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
ways = [
    lambda: [polars.scan_csv(paths, **options).collect()],
    lambda: list(pool.map(lambda path: polars.read_csv(path, **options), paths)),
]
def timed(way):
    start = time.perf_counter()
    way()
    return (time.perf_counter() - start) * 1e6
polars.concat(ways[0]()).to_numpy(order="c").tofile(sys.argv[2])
best = min(ways, key=timed)
print(statistics.median(timed(best) for _ in range(3)), polars.__version__)
"""


def on_cores(case: str) -> list[str]:
    """The start of a command that runs on the cores of a case."""
    cores = sorted(os.sched_getaffinity(0))[: MOST_CORES.get(case, CORES)]
    return ["taskset", "--cpu-list", ",".join(map(str, cores))] if len(cores) < CORES else []


def polars(saved: Saved, case: str) -> Times:
    arguments = [str(saved.folder / name) for name in ("text", "polars")]
    printed = subprocess.check_output([*on_cores(case), sys.executable, "-c", POLARS, *arguments], text=True)
    microseconds, version = printed.split()
    yield f"polars {version}", float(microseconds)
    agree(saved.host("polars", np.float64), saved.host("result", np.float64))


def parse(saved: Saved) -> Times:
    yield from polars(saved, "text/parse")
    folder, ours = saved.folder / "text", saved.host("result", np.float64)
    paths = sorted(folder.iterdir())
    read = pyarrow.csv.ReadOptions(column_names=COLUMNS, use_threads=False, block_size=4 << 20)
    convert = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(COLUMNS, pyarrow.float64()), null_values=[]
    )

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


def command(saved: Saved) -> Times:
    call = [*on_cores("text/command"), str(native.BUILT / "warpline"), "jagged", str(saved.folder / "text")]
    call += ["--per=file-column", "--device=cpu"]
    yield "warpline on the CPU", wall_time(lambda: subprocess.check_output(call), 7)
    theirs, ours = (
        np.array(list(csv.reader(io.StringIO(table)))[1:])
        for table in (subprocess.check_output(call, text=True), (saved.folder / "result").read_text())
    )
    # The values have both signs, so a sum's rounding is small beside them, but not beside the sum.
    exact, rounded = [0, 1, 2, 5, 6], [3, 4]
    if not np.array_equal(theirs[:, exact], ours[:, exact]) or not np.allclose(
        theirs[:, rounded].astype(float), ours[:, rounded].astype(float), rtol=0, atol=1e-7
    ):
        raise DisagreementError("the two devices' tables differ")


CASES: dict[str, Case] = {
    "text/parse": parse,
    "text/gpu-16-cores": lambda saved: polars(saved, "text/gpu-16-cores"),
    "text/gpu-2-cores": lambda saved: polars(saved, "text/gpu-2-cores"),
    "text/kernel": lambda _: iter(()),
    "text/command": command,
}
