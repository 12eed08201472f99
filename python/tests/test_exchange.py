"""Making rows, and sharing their memory with other libraries."""

import gc
import pickle
import weakref

import numpy as np
import pytest
from support import PLACES, Place, Unknown, need_gpu

import warpline as wl

ROWS = [[1.5, 2.5], [], [4.0]]


def address(array):
    for way in "data_ptr", "unsafe_buffer_pointer":
        if hasattr(array, way):
            return getattr(array, way)()
    return array.ctypes.data if isinstance(array, np.ndarray) else array.data.ptr


@pytest.mark.parametrize("dtype", ["int32", "uint32", "int64", "uint64"])
def test_offsets_and_lengths_of_any_width(place, dtype):
    values = place.array([1.5, 2.5, 4])
    for rows in (
        wl.Jagged(values, place.array([0, 2, 2, 3], dtype)),
        wl.Jagged(values, lengths=place.array([2, 0, 1], dtype)),
    ):
        assert (rows.tolist(), len(rows), rows.width, rows.dtype) == (ROWS, 3, 2, np.float64)
        assert [place.host(row).tolist() for row in rows] == ROWS
        place.check(rows[-3], ROWS[0])
        place.check(rows.offsets, [0, 2, 2, 3])


def test_a_list_of_arrays_stays_in_their_library(place):
    if place.library is None:
        pytest.skip("an unknown library cannot join arrays")
    rows = wl.Jagged([place.array(row) for row in ROWS])
    place.check_rows(rows, ROWS, "float64")
    place.check_rows(rows[:0:-1], ROWS[:0:-1], "float64")


def test_a_nested_tensor_is_taken(torch_device):
    torch = pytest.importorskip("torch")
    nested = torch.nested.nested_tensor_from_jagged(
        torch.arange(3.0, device=torch_device), torch.tensor([0, 2, 3], device=torch_device)
    )
    assert wl.Jagged(nested).tolist() == [[0, 1], [2]]


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
def test_a_nested_tensor_may_have_gaps_or_no_offsets(torch_device):
    torch = pytest.importorskip("torch")
    padded = torch.arange(8.0, device=torch_device).reshape(2, 4)
    starts, lengths = torch.tensor([[1, 0], [2, 4]], device=torch_device)
    with_gaps = torch.nested.narrow(padded, 1, starts, lengths, layout=torch.jagged)
    for nested in with_gaps, torch.nested.nested_tensor([padded[0, 1:3], padded[1]]):
        rows = wl.Jagged(nested)
        assert (rows.tolist(), rows.values.device) == ([[1, 2], [4, 5, 6, 7]], padded.device)


def test_nested_lists_keep_their_type():
    assert wl.Jagged([[], [1, 2]]).dtype == np.int64
    assert wl.Jagged([[1], (2.5,)]).tolist() == [[1.0], [2.5]]
    assert wl.Jagged([np.ones(2, "float32"), []]).dtype == np.float32
    assert wl.Jagged(np.array([[1], [2, 3]], object)).tolist() == [[1], [2, 3]]
    assert (wl.Jagged([]).sum().tolist(), wl.Jagged([[]]).sum().tolist()) == ([], [0])
    assert wl.Jagged([], lengths=[]).tolist() == []


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        (([1, 2], [0, 2, 1]), ValueError, "decrease"),
        (([1, 2], [1, 2]), ValueError, "start"),
        (([1, 2], [0, 3]), ValueError, "overrun"),
        (([1, 2], [0, 1]), ValueError, "leave out"),
        (([1, 2], [0, -1, 2]), ValueError, "negative|decrease"),
        (([1, 2], []), ValueError, "empty"),
        (([1, 2], [0.0, 2.0]), TypeError, "offsets is an array of float64"),
        (([[1, 2]], [0, 2]), ValueError, "ndim 1"),
        ((np.ones(2, "float16"), [0, 2]), TypeError, "float16"),
        ((np.ones(2, "int16"), [0, 2]), TypeError, "int32"),
    ],
)
def test_bad_parts_are_named(place, arguments, error, words):
    with pytest.raises(error, match=words):
        wl.Jagged(place.array(arguments[0]), arguments[1])


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ([1, 2], "row 0 is 1"),
        (["ab"], "row 0"),
        ([{1}], "row 0"),
        ([[1, None]], "numbers"),
        ([[1j]], "complex"),
        (np.eye(2), "from_padded"),
    ],
)
def test_what_is_no_list_of_rows_is_refused(data, words):
    with pytest.raises(TypeError, match=words):
        wl.Jagged(data)


@pytest.mark.parametrize("other", PLACES[:-1])
def test_memory_is_shared_on_a_device_and_copied_between_devices(place, other):
    other, rows = Place.open(other), place.rows(ROWS)
    # A result, as JAX shares only host memory that is aligned like its own.
    rows = rows.to(library="jax") * 1 if other.library == "jax" else rows
    moved = rows.to(other.device, other.library)
    other.check_rows(moved, ROWS, "float64")
    other.check(moved.sum(), [4.0, 0, 4])
    if other.device == place.device and place.library:
        assert address(moved.values) == address(rows.values)


def test_values_are_borrowed_and_offsets_are_not(place):
    if place.library in ("jax", None):
        pytest.skip("these arrays cannot be changed")
    values, offsets = place.array([1, 2, 3]), place.array([0, 1, 3])
    rows = wl.Jagged(values, offsets)
    values[0], offsets[1], rows.offsets[1] = 10, 1 << 40, 1 << 40
    assert rows.values is values
    place.check(rows.sum(), [10, 5])


def test_strided_arrays_are_read(place):
    if place.library is None:
        with pytest.raises(ValueError, match="strided"):
            wl.Jagged(Unknown(Place.open("cupy-gpu").array([1, 2, 3])[::2]), [0, 2])
        return
    place.check(wl.Jagged(place.array(range(6))[::2], place.array([0, 9, 1, 9, 3])[::2]).sum(), [0, 6])
    place.check(wl.Jagged.from_padded(place.array([[1, 2], [3, 4]]).T).sum(), [4, 6])


def test_unusual_numpy_arrays_are_read():
    values = np.array([1.0, 2, 3])
    unaligned = np.frombuffer(b"." + values.tobytes(), np.float64, offset=1)
    for odd in (
        np.frombuffer(values.tobytes()),
        unaligned,
        values.astype(">f8"),
        values[::-1],
        Unknown(values),
    ):
        assert wl.Jagged(odd, [0, 3]).sum().tolist() == [6]
    with pytest.raises(TypeError, match="mask"):
        wl.Jagged(np.ma.masked_less(values, 2), [0, 3])


def test_a_tensor_does_not_silently_lose_its_gradient():
    torch = pytest.importorskip("torch")
    values = torch.ones(2, requires_grad=True)
    with pytest.raises(ValueError, match=r"warpline\.torch"):
        wl.Jagged(values, [0, 2])
    with torch.no_grad():
        assert wl.Jagged(values, [0, 2]).sum().tolist() == [2]
    with pytest.raises(ValueError, match="neither"):
        wl.Jagged(torch.ones(2, device="meta"), [0, 2])


def test_arrays_on_two_devices_are_refused():
    need_gpu()
    on_gpu, on_cpu = Place.open("torch-gpu").rows(ROWS), wl.Jagged(ROWS)
    for mixed in (
        lambda: wl.Jagged(on_gpu.values, on_cpu.offsets),
        lambda: on_cpu + on_gpu,
        lambda: on_cpu * on_gpu.sum(),
    ):
        with pytest.raises(ValueError, match=r"is on .*, but the data is on"):
            mixed()


def test_a_missing_gpu_is_an_error():
    with pytest.raises(wl.DeviceError, match="no usable GPU"):
        wl.Jagged(ROWS).to("gpu:99")
    with pytest.raises(ValueError, match="device is 'tpu'"):
        wl.Jagged(ROWS).to("tpu")


def test_a_gpu_without_an_index_is_the_current_one_of_torch(monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 3)
    monkeypatch.setattr(wl._places, "_place", lambda library, gpu: gpu)
    found = [wl._places.place_named(device, "torch") for device in ("cuda", "gpu", "cuda:0", "cpu")]
    assert (found, wl._places.place_named("gpu", None)) == ([3, 3, 0, None], 0)


def test_decreasing_offsets_name_the_keyword():
    with pytest.raises(ValueError, match="as lengths="):
        wl.Jagged([1, 2, 3], [0, 2, 1])


def test_too_much_memory_is_an_error(place):
    with pytest.raises((MemoryError, RuntimeError) if place.library == "torch" else MemoryError):
        place.rows(ROWS).pad(width=1 << 50)


def test_an_input_is_released_and_a_result_outlives_its_rows():
    values = np.arange(4.0)
    alive, (best, _) = weakref.ref(values), wl.Jagged(values, [0, 4]).top_k(2)
    result = best.values
    del values, best
    gc.collect()
    assert alive() is None
    assert result.tolist() == [3, 2]


def test_rows_are_pickled():
    assert pickle.loads(pickle.dumps(wl.Jagged(ROWS))).tolist() == ROWS


def test_jax_without_64_bits_gets_narrow_results(place):
    if place.library != "jax":
        pytest.skip("only JAX narrows")
    with place.module.enable_x64(False):
        rows = place.rows([[1, 4], [], [2]], "float32")
        place.check(rows.std(ddof=1), [4.5**0.5, np.nan, np.nan], "float32", 1e-6)
        place.check(rows.argmax(), [1, -1, 0], "int32")
        assert rows.filter(rows > 1).take([2, 0]).tolist() == [[2], [4]]
        with pytest.raises(ValueError, match="no row 4294967297"):
            rows.take([(1 << 32) + 1])
        with pytest.raises(TypeError, match=r"jax\.jit"):
            place.module.jit(lambda values: wl.Jagged(values, [0, 3]).sum())(rows.values)
