"""Summaries on a real cluster of processes, which listen on loopback."""

import itertools
import os
import signal
import warnings

import numpy as np
import pytest
from support import columns_of, need_gpu

import warpline as wl

distributed = pytest.importorskip("distributed")
wd = pytest.importorskip("warpline.dask")

FIGURES = ["count", "sum", "mean", "min", "max", "argmin", "argmax", "var", "std"]
PARTS = ["row", "file", "file-column", "column", "all"]
#: Two or three files in a batch.
BATCH_BYTES = 40 << 10


def cluster(workers):
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "threads_per_worker": 1,
        "silence_logs": 50,
    }
    return distributed.Client(n_workers=workers, worker_dashboard_address="127.0.0.1:0", **options)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A folder, and the rows of each of its files."""
    folder, random, files = tmp_path_factory.mktemp("tables"), np.random.default_rng(1), {}
    for number in range(30):
        rows = [
            random.normal(1e3, 1, random.integers(1, 3 + number // 5))
            for _ in range(random.integers(0, 40) * (number != 4))
        ]
        (path := folder / f"{number:02}.txt").write_text(
            "".join(" ".join(map(str, row)) + "\n" for row in rows)
        )
        files[str(path)] = rows
    return folder, files


def tables(folder, device="cpu"):
    return [
        wd.summarize(folder, per, FIGURES, device=device, ddof=1, batch_bytes=BATCH_BYTES) for per in PARTS
    ]


def bits(results):
    return [
        {name: column.tolist() if name == "file" else column.tobytes() for name, column in table.items()}
        for table in results
    ]


def parts_of(files, per):
    """Each part's keys, its values, and the position of each."""

    def flat(rows):
        values = np.concatenate([[], *rows])
        return values, np.arange(len(values))

    def columns(rows):
        return enumerate(
            (values, np.flatnonzero([len(row) > at for row in rows]))
            for at, values in enumerate(columns_of(rows))
        )

    every_row = list(itertools.chain(*files.values()))
    return {
        "row": [
            ({"file": name, "row": at}, *flat([row]))
            for name, rows in files.items()
            for at, row in enumerate(rows)
        ],
        "file": [({"file": name}, *flat(rows)) for name, rows in files.items()],
        "file-column": [
            ({"file": name, "column": at}, *part)
            for name, rows in files.items()
            for at, part in columns(rows)
        ],
        "column": [({"column": at}, *part) for at, part in columns(every_row)],
        "all": [({}, *flat(every_row))],
    }[per]


def check(table, files, per):
    parts = parts_of(files, per)
    assert list(table) == [*parts[0][0], *FIGURES]
    for key in parts[0][0]:
        assert table[key].tolist() == [keys[key] for keys, _, _ in parts]
    for row, (_, values, places) in enumerate(parts):
        expected = [0, 0, np.nan, np.nan, np.nan, -1, -1, np.nan, np.nan]
        if len(values):
            variance = values.var(ddof=1) if len(values) > 1 else np.nan
            expected = [len(values), values.sum(), values.mean(), values.min(), values.max()]
            expected += [places[values.argmin()], places[values.argmax()], variance, variance**0.5]
        np.testing.assert_allclose([table[name][row] for name in FIGURES], expected, 1e-9)


def test_one_two_and_four_workers_give_the_same_right_bits(data):
    folder, files = data
    results = []
    for workers in 1, 2, 4:
        with cluster(workers) as client:
            results.append(client.compute(tables(folder), sync=True))
    assert bits(results[0]) == bits(results[1]) == bits(results[2])
    for table, per in zip(results[0], PARTS, strict=True):
        check(table, files, per)


class EndOneWorker(distributed.WorkerPlugin):
    """Ends the first worker process that has finished two reads and starts another."""

    def __init__(self, mark):
        self.mark, self.reads = mark, 0

    def transition(self, key, start, finish, **_):
        self.reads += finish == "executing" and "read" in str(key)
        if self.reads == 3 and not self.mark.exists():
            self.mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)


def test_a_worker_that_ends_changes_no_bit_and_a_bad_file_reaches_the_client(data, tmp_path):
    with cluster(2) as client:
        expected = bits(client.compute(tables(data[0]), sync=True))
        client.register_plugin(EndOneWorker(mark := tmp_path / "ended"))
        assert bits(client.compute(tables(data[0]), sync=True)) == expected
        assert mark.exists()

        (titled := tmp_path / "titled.txt").write_text("Results\n1 2\n")
        with warnings.catch_warnings(record=True, action="always") as warned:
            wd.summarize(titled, device="cpu").compute()
        assert [
            "titled.txt:1" in str(each.message) for each in warned if each.category is wl.ReadWarning
        ] == [True]

        (bad := tmp_path / "bad.txt").write_text("1 2\n3 x4\n")
        with pytest.raises(wl.FormatError, match=r"bad\.txt:2:3: ") as caught:
            wd.summarize([data[0], bad], "all", device="cpu", batch_bytes=BATCH_BYTES).compute()
        assert (caught.value.path, caught.value.line, caught.value.column) == (str(bad), 2, 3)


def has_gpu_stream():
    return 0 in wl._streams._own


def test_two_workers_share_a_gpu(data):
    need_gpu()
    with cluster(2) as client:
        results = client.compute(tables(data[0], "auto"), sync=True)
        assert list(client.run(has_gpu_stream).values()) == [True, True]
    assert bits(results) == bits(table.compute(scheduler="sync") for table in tables(data[0], "gpu"))
    for table, per in zip(results, PARTS, strict=True):
        check(table, data[1], per)


def test_quantiles_are_given_within_batches_and_refused_across_them(data):
    folder, files = data
    table = wd.summarize(folder, "file", "p90,count,median", batch_bytes=BATCH_BYTES).compute()
    expected = [
        np.percentile(values, [90, 50]) if len(values) else [np.nan] * 2
        for _, values, _ in parts_of(files, "file")
    ]
    np.testing.assert_allclose(np.transpose([table["p90"], table["median"]]), expected)
    assert wd.summarize(folder, "all", ["median"]).compute()["median"] == np.median(
        parts_of(files, "all")[0][1]
    )
    with pytest.raises(ValueError, match='p90 with per="column" needs all values in one place'):
        wd.summarize(folder, "column", ["mean", "p90"], batch_bytes=BATCH_BYTES)


def test_headers_name_columns_and_must_agree(tmp_path):
    (tmp_path / "a.csv").write_text("low\n1\n")
    (tmp_path / "b.csv").write_text("low,high\n,5\n3,7\n")
    options = {"header": True, "missing": "skip", "batch_bytes": 1}
    table = wd.summarize(tmp_path, "column", "mean", **options).compute()
    assert {name: column.tolist() for name, column in table.items()} == {
        "column": ["low", "high"],
        "mean": [2, 6],
    }
    (tmp_path / "c.csv").write_text("high,low\n1,2\n")
    assert wd.summarize(tmp_path, "file-column", **options).compute()["column"].tolist() == [
        "low",
        "low",
        "high",
        "high",
        "low",
    ]
    for batch_bytes in 1, 1 << 20:
        with pytest.raises(wl.FormatError, match=r"c\.csv: found `high`"):
            wd.summarize(tmp_path, "column", **options | {"batch_bytes": batch_bytes}).compute()


def test_nothing_is_read_before_compute_and_no_files_give_an_empty_table(tmp_path):
    assert wd.summarize([], "file").compute()["mean"].tolist() == []
    assert wd.summarize([], "all").compute()["count"].tolist() == [0]
    with pytest.warns(wl.ReadWarning, match="the folder holds no files"):
        wd.summarize(tmp_path)
    (path := tmp_path / "a.txt").write_text("1 nan\n")
    lazy = wd.summarize(path, "all", "sum", skip_nan=True)
    path.write_text("2 nan\n")
    assert lazy.compute()["sum"].tolist() == [2]


def test_batches_are_of_about_equal_size():
    sizes = np.random.default_rng(1).integers(1 << 20, 10 << 20, 500).tolist()
    batches = wd._cut(list(enumerate(sizes)), 100 << 20)
    assert list(itertools.chain(*batches)) == list(range(500))
    assert all(85 << 20 < sum(sizes[file] for file in batch) < 110 << 20 for batch in batches)


@pytest.mark.parametrize(
    "options",
    [{"per": "files"}, {"stats": ["p101"]}, {"device": "tpu"}, {"missing": "drop"}, {"batch_bytes": 0}],
)
def test_bad_options_fail_at_once(tmp_path, options):
    with pytest.raises(ValueError, match=next(iter(options))[:4]):
        wd.summarize(tmp_path, **options)
