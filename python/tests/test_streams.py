"""Work on a GPU is ordered on the caller's stream, and its memory is not reused too early."""

import gc
import time
import weakref

import numpy as np
import pytest
from support import Place

import warpline as wl

SIZE = 1 << 20
#: About a tenth of a second, in which a missing wait shows.
CYCLES = 200_000_000


@pytest.fixture(autouse=True)
def no_collection():
    """A full collection can take longer than a stall."""
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def torch():
    return Place.open("torch-gpu").module


@pytest.fixture
def cupy():
    return Place.open("cupy-gpu").module


def stall(cupy):
    source = 'extern "C" __global__ void stall(long long n) { n += clock64(); while (clock64() < n); }'
    cupy.RawKernel(source, "stall")((1,), (1,), (np.int64(CYCLES),))


@pytest.mark.parametrize("is_default", [True, False])
def test_torch_work_follows_the_current_stream_without_a_wait(torch, is_default):
    rows = wl.Jagged(torch.zeros(SIZE, device="cuda"), [0, 1, SIZE])
    stream = torch.cuda.default_stream() if is_default else torch.cuda.Stream()
    with torch.cuda.stream(stream):
        rows.sum().tolist(), rows.values.add_(0), torch.cuda.synchronize()
        torch.cuda._sleep(CYCLES)
        rows.values.add_(1)
        sums = rows.sum()
        assert not stream.query()
        assert sums.tolist() == [1, SIZE - 1]


@pytest.mark.parametrize("name", ["sum", "max", "softmax"])
def test_a_backward_pass_does_not_wait(torch, name):
    operator = getattr(pytest.importorskip("warpline.torch"), name)
    values, offsets = torch.rand(SIZE, device="cuda", requires_grad=True), torch.tensor([0, 9, SIZE]).cuda()
    (expected,) = torch.autograd.grad(operator(values, offsets).square().sum(), values)
    loss = operator(values, offsets).square().sum()
    torch.cuda._sleep(CYCLES)
    (found,) = torch.autograd.grad(loss, values)
    assert not torch.cuda.current_stream().query()
    assert torch.equal(found, expected)


def test_cupy_work_follows_the_current_stream(cupy):
    rows = wl.Jagged(cupy.zeros(SIZE), [0, 1, SIZE])
    for stream in [cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True)]:
        with stream:
            rows.sum(), rows.values.fill(1), stall(cupy), stream.synchronize()
            stall(cupy)
            rows.values.fill(2)
            sums = rows.sum()
            assert not stream.done
            assert sums.tolist() == [2, 2 * SIZE - 2]


def test_torch_does_not_reuse_what_another_stream_still_reads(torch):
    rows, side = wl.Jagged(torch.ones(SIZE, device="cuda"), [0, SIZE]), torch.cuda.Stream()
    with torch.cuda.stream(side):
        rows.sum(), torch.cuda.synchronize()
        torch.cuda._sleep(CYCLES)
        sums = rows.with_values(rows.values).sum()
    # The layout stays, as dropping it would wait.
    rows = rows.with_values(torch.empty(SIZE, device="cuda"))
    later = [torch.full((SIZE,), 7.0, device="cuda") for _ in range(50)]
    assert not side.query()
    torch.cuda.synchronize()
    assert (sums.tolist(), len(later)) == ([SIZE], 50)


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_a_dropped_cupy_array_is_held_until_the_work_is_over(cupy, torch, library):
    values, side = (
        cupy.full(SIZE, 1.0),
        cupy.cuda.Stream(non_blocking=True) if library == "cupy" else torch.cuda.Stream(),
    )
    empty = wl.Jagged(cupy.empty(SIZE), [0, SIZE]).to(library=library)
    cupy.cuda.Device().synchronize()
    wait = (lambda: stall(cupy)) if library == "cupy" else (lambda: torch.cuda._sleep(CYCLES))
    with side if library == "cupy" else torch.cuda.stream(side):
        rows = empty.with_values(values)
        rows.sum(), wait(), side.synchronize()
        wait()
        sums, alive = rows.sum(), weakref.ref(rows.values)
    del values, rows
    later = [cupy.full(SIZE, 7.0) for _ in range(50)]
    assert alive() is not None
    side.synchronize()
    assert (sums.tolist(), len(later)) == ([SIZE], 50)
    deadline = time.monotonic() + 30
    while alive() is not None:
        assert time.monotonic() < deadline, "the array is never released"
        time.sleep(0.01)


def test_held_arrays_do_not_use_up_cupys_memory(cupy):
    pool = cupy.cuda.MemoryPool()
    pool.set_limit(5 * 8 * SIZE)
    with cupy.cuda.using_allocator(pool.malloc):
        rows = wl.Jagged(cupy.zeros(SIZE), [0, SIZE]) + 0
        stall(cupy)
        for _ in range(20):
            rows = rows + 1
        assert rows.max().tolist() == [20]


def test_streams_that_may_be_destroyed_are_not_remembered(cupy, torch):
    rows = wl.Jagged(cupy.zeros(SIZE), [0, SIZE])
    tensors, handle = rows.to(library="torch"), cupy.cuda.runtime.streamCreateWithFlags(1)
    for stream in cupy.cuda.Stream.ptds, cupy.cuda.ExternalStream(handle):
        with stream:
            stall(cupy), rows.values.fill(stream.ptr % 1000)
            assert rows.max().tolist() == [stream.ptr % 1000]
    with torch.cuda.stream(torch.cuda.ExternalStream(handle)):
        torch.cuda._sleep(CYCLES), tensors.values.fill_(-1)
        assert tensors.max().tolist() == [-1]
    assert (0, handle) not in wl._streams._borrowed
    cupy.cuda.runtime.streamDestroy(handle)
    wl.release_memory()


def test_jax_work_is_ordered_both_ways():
    place = Place.open("jax-gpu")
    jax, rows = place.module, place.rows([np.ones(SIZE, "float32")])

    @jax.jit
    def late(values, matrix):
        slow = jax.lax.fori_loop(0, 100, lambda _, product: product @ matrix, matrix)
        return values * slow[0, 0]

    identity = jax.numpy.eye(4096, dtype="float32")
    late(rows.values, identity).block_until_ready()
    assert rows.with_values(late((rows * 2).values, identity)).sum().tolist() == [2 * SIZE]
    # JAX has yet to read our result when it is dropped, and our next ones may take its memory.
    result = late((rows * 3).values, identity)
    later = [rows * 7 for _ in range(5)]
    assert (float(result.sum()), len(later)) == (3 * SIZE, 5)


def test_methods_are_captured_by_torch(torch):
    values = torch.zeros(5000, device="cuda")
    rows = wl.Jagged(values, [0, 3, 3, 5000])
    step = lambda rows: (rows - rows.max()).softmax().sort().cumsum().values  # noqa: E731
    graph, unrelated = torch.cuda.CUDAGraph(), wl.Jagged(values, [0, 5000])
    with torch.cuda.graph(graph):
        result = step(rows)
        del unrelated
        with pytest.raises(ValueError, match="capture"):
            rows.filter(rows > 0)
    del rows
    wl.release_memory()
    for _ in range(3):
        values.normal_()
        graph.replay()
        assert torch.equal(result, step(wl.Jagged(values, [0, 3, 3, 5000])))


def test_columns_and_trees_are_captured_after_a_run_on_that_stream(torch):
    values, stream, graph = torch.ones(3, device="cuda"), torch.cuda.Stream(), torch.cuda.CUDAGraph()
    rows, tree = wl.Jagged(values, [0, 1, 3]), wl.Tree([-1, 0, 0], values)
    with torch.cuda.stream(stream):
        rows.sum("column"), tree.subtree_sums()
    with torch.cuda.graph(graph, stream=stream):
        results = rows.sum("column"), tree.subtree_sums()
    del rows, tree
    values.fill_(2)
    graph.replay()
    assert [result.tolist() for result in results] == [[4, 2], [6, 2, 2]]


def test_trees_and_files_serve_any_stream(torch, tmp_path):
    (tmp_path / "a.txt").write_text("1 2\n3\n")
    files, tree = (
        wl.read_files(tmp_path, "gpu", library="torch"),
        wl.Tree(torch.tensor([1, -1], device="cuda")),
    )
    with torch.cuda.stream(torch.cuda.Stream()):
        assert (files.sum("file-column").tolist(), tree.depths().tolist()) == ([[4, 2]], [1, 0])
