"""Imports, threads, forks and Ctrl-C."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import run_python

import warpline as wl


def test_importing_and_cpu_work_touch_neither_cuda_nor_other_libraries(tmp_path):
    pytest.importorskip("dask")
    # Any attempt to load the driver shows in the loader's log, even where there is none.
    code = "import sys, warpline as wl, warpline.dask; wl.Jagged([[1]]).sum()"
    code += "; print({'torch', 'cupy', 'jax'} & set(sys.modules))"
    for name, more, loads in [("quiet", "", False), ("asked", "; wl.gpu_count()", True)]:
        assert run_python(code + more, LD_DEBUG="libs", LD_DEBUG_OUTPUT=str(tmp_path / name)) == "set()"
        assert any("libcuda" in log.read_text() for log in tmp_path.glob(f"{name}.*")) == loads


def test_other_threads_run_during_work():
    rows = wl.Jagged(np.random.default_rng(1).random(1 << 22), [0, 1 << 22])
    started, done, interval = threading.Event(), [], sys.getswitchinterval()

    def work():
        started.set()
        done.append(rows.sort())

    # Python then never takes the GIL away, so this thread goes on only if the sort gives it up.
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=work)
        worker.start()
        started.wait()
        assert not done
    finally:
        sys.setswitchinterval(interval)
    worker.join()
    assert done


def test_a_bad_index_fails_its_own_thread(place):
    source, rows = place.array([1, 2]), place.rows([[1, 2], [3]])

    def work(number):
        if number % 2:
            with pytest.raises(ValueError, match="position 0"):
                wl.gather_rows(source, [2])
        else:
            assert rows.filter(rows > 1).tolist() == [[2], [3]]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(200)))


def test_a_read_does_not_take_the_error_of_another_thread(tmp_path):
    (tmp_path / "a.txt").write_text("1")
    source, rows = np.ones((10, 4)), np.array([99] + [0] * 100_000)
    with ThreadPoolExecutor(1) as pool:
        reads = pool.map(wl.read_files, [tmp_path] * 1000)
        for _ in range(1000):
            with pytest.raises(ValueError, match="position 0"):
                wl.gather_rows(source, rows)
        assert all(len(files) == 1 for files in reads)


def test_a_forked_child_computes():
    code = """
import os, signal, numpy as np, warpline as wl
rows = wl.Jagged(np.ones(1 << 22), lengths=[1 << 12] * (1 << 10))
rows.sort()
if os.fork() == 0:
    signal.alarm(60)
    os._exit(int(rows.sort().sum("all") != 1 << 22))
print(os.wait()[1])
"""
    assert run_python(code) == "0"


@pytest.mark.parametrize("device", ["cpu", "auto"])
def test_ctrl_c_ends_an_endless_read(tmp_path, device):
    os.mkfifo(pipe := tmp_path / "endless")
    # The writer's pipe breaks only once the reading has really stopped.
    code = f"""
import os, signal, threading, warpline as wl
def write():
    try:
        with open({str(pipe)!r}, "wb", 0) as pipe:
            for number in range(1000):
                pipe.write(b"1.25 2.5 3.75\\n" * 100_000)
                if number == 10:
                    os.kill(os.getpid(), signal.SIGINT)
    except BrokenPipeError:
        print("stopped")
signal.signal(signal.SIGINT, signal.default_int_handler)
(writer := threading.Thread(target=write)).start()
try:
    wl.read_files({str(pipe)!r}, {device!r})
except KeyboardInterrupt:
    writer.join()
    print("interrupted")
"""
    assert run_python(code).split() == ["stopped", "interrupted"]
