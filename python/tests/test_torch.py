"""The operators with gradients, against PyTorch's own on each row."""

import gc
import itertools
import pickle

import pytest
from support import need_gpu

torch = pytest.importorskip("torch")
wt = pytest.importorskip("warpline.torch")
layouts = pytest.importorskip("warpline._torch_layouts")
checkpoint = pytest.importorskip("torch.utils.checkpoint").checkpoint

OFFSETS = [0, 3, 4, 4, 11]
SIZE = OFFSETS[-1]


def padded(row, width):
    return torch.cat([row, row.new_full((width,), -2)])[:width]


#: Each operator, and what it gives for a row.
OPERATORS = {
    "sum": (wt.sum, lambda row: row.sum()),
    "mean": (wt.mean, lambda row: row.mean()),
    "max": (wt.max, lambda row: row.amax() if len(row) else row.new_tensor(-torch.inf)),
    "logsumexp": (wt.logsumexp, lambda row: row.logsumexp(0)),
    "softmax": (wt.softmax, lambda row: row.softmax(0)),
    "pad": (lambda values, offsets: wt.pad(values, offsets, 5, -2), lambda row: padded(row, 5)),
    "broadcast": (
        lambda values, offsets: wt.broadcast(wt.sum(values, offsets), offsets, len(values)),
        lambda row: row.sum().expand(len(row)),
    ),
}


def sample(device, offsets=OFFSETS, dtype=torch.float64):
    values = torch.randn(offsets[-1], dtype=dtype, generator=torch.Generator().manual_seed(1))
    return values.to(device).requires_grad_(), torch.tensor(offsets, device=device)


def reference(name, values, offsets):
    return torch.cat(
        [OPERATORS[name][1](values[a:b]).reshape(-1) for a, b in itertools.pairwise(offsets.tolist())]
    )


def with_gradient(result, values):
    weights = torch.linspace(-1, 2, result.numel(), dtype=result.dtype, device=result.device)
    return result.reshape(-1), *torch.autograd.grad(result.reshape(-1), values, weights)


@pytest.mark.parametrize("name", OPERATORS)
@pytest.mark.parametrize("offsets", [OFFSETS, [0, 0, 50, 20_000, 20_001], [0, 6, 12], [0, 0, 0]])
def test_results_and_gradients(torch_device, name, offsets):
    values, offsets = sample(torch_device, offsets)
    if name == "max" and not len(values):
        pytest.skip("the reference has no gradient")
    # Equal values in a row, which share the gradient of a maximum.
    values = values.detach().round(decimals=1).requires_grad_()
    found = with_gradient(OPERATORS[name][0](values, offsets.int()), values)
    torch.testing.assert_close(found, with_gradient(reference(name, values, offsets), values), equal_nan=True)


@pytest.mark.parametrize("name", OPERATORS)
def test_gradcheck(torch_device, name):
    values, offsets = sample(torch_device, [0, 3, 4, 11])
    assert torch.autograd.gradcheck(OPERATORS[name][0], (values, offsets))
    assert torch.autograd.gradgradcheck(OPERATORS[name][0], (values, offsets))


@pytest.mark.parametrize(
    "name", ["sum", "mean", "max", "logsumexp", "softmax", "gradient", "broadcast", "pad"]
)
def test_opcheck(torch_device, name):
    values, offsets = sample(torch_device, [0, 3, 4, 11])
    numbers, ops = values.detach()[:3].clone().requires_grad_(), torch.ops.warpline
    operator, arguments = {
        "softmax": (ops.softmax, (values, offsets)),
        "gradient": (ops.softmax_gradient, (values, offsets, values.detach().flip(0).requires_grad_())),
        "broadcast": (ops.broadcast, (numbers, offsets, SIZE)),
        "pad": (ops.pad, (values, offsets, 5, 1.0)),
    }.get(name, (ops.reduce, (values, offsets, name)))
    torch.library.opcheck(operator.default, arguments)


@pytest.mark.parametrize("name", OPERATORS)
def test_further_axes_are_taken_one_by_one(torch_device, name):
    operator, (_, offsets) = OPERATORS[name][0], sample(torch_device)
    values = sample(torch_device, [0, SIZE * 6])[0].view(SIZE, 2, 3)
    expected = torch.stack(
        [operator(feature, offsets) for feature in values.flatten(1).unbind(1)], -1
    ).unflatten(-1, (2, 3))
    found = operator(values, offsets)
    assert found.shape == expected.shape
    torch.testing.assert_close(with_gradient(found, values), with_gradient(expected, values), equal_nan=True)


@pytest.mark.parametrize("name", [name for name in OPERATORS if name != "broadcast"])
def test_the_backward_passes_use_the_offsets_that_the_call_checked(torch_device, name, monkeypatch):
    checks, check = [], layouts.checked_layout
    monkeypatch.setattr(layouts, "checked_layout", lambda *arguments: checks.append(1) or check(*arguments))
    values, offsets = sample(torch_device, [0, 3, 4, 11])
    result = OPERATORS[name][0](values, offsets)
    (gradient,) = torch.autograd.grad(result.square().sum(), values, create_graph=True)
    gradient.square().sum().backward()
    assert len(checks) == 1


def test_a_layout_is_kept_only_while_autograd_saves_the_offsets(torch_device):
    values, offsets = sample(torch_device)
    gc.collect()
    others, result = len(layouts._kept), wt.softmax(values, offsets)
    assert len(layouts._kept) == others + 1
    with_gradient(result, values)
    with torch.autograd.graph.saved_tensors_hooks(pickle.dumps, pickle.loads):
        stored = wt.softmax(values, offsets)
    recomputed = checkpoint(wt.softmax, values, offsets, use_reentrant=False)
    assert len(layouts._kept) == others
    torch.testing.assert_close(with_gradient(stored, values), with_gradient(recomputed, values))


def test_each_call_reads_the_offsets_anew(torch_device):
    values, offsets = sample(torch_device, [0, 3, 4, 11])
    before = wt.softmax(values, offsets)
    # PyTorch does not notice this write.
    offsets.data[1] = 1
    expected = with_gradient(reference("softmax", values, offsets), values)
    torch.testing.assert_close(with_gradient(wt.softmax(values, offsets), values), expected)
    offsets[1] = 2
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        with_gradient(before, values)


@pytest.mark.parametrize("is_reentrant", [False, True])
def test_recomputed_and_repeated_backward_passes(torch_device, is_reentrant):
    values, offsets = sample(torch_device, [0, 3, 4, 11])
    others = offsets.new_tensor([0, 6, 9, 11])

    def twice(values):
        return everything(wt.softmax(values, others), offsets)

    (expected,) = torch.autograd.grad(twice(values), values)
    result = checkpoint(twice, values, use_reentrant=is_reentrant)
    result.backward(retain_graph=True)
    result.backward()
    torch.testing.assert_close(values.grad, 2 * expected)


def test_forward_mode_is_refused():
    values, offsets = sample("cpu")
    with pytest.raises(NotImplementedError, match="forward-mode"):
        torch.func.jvp(lambda values: wt.sum(values, offsets), (values,), (values,))


def everything(values, offsets):
    wide = wt.softmax(torch.stack([values, -values], 1), offsets).square().sum()
    return wide + sum(operator(values, offsets).square().sum() for operator, _ in OPERATORS.values())


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
def test_compiled(torch_device, mode):
    if mode != "default" and torch_device == "cpu":
        pytest.skip("CUDA graphs need a GPU")
    torch.compiler.reset()
    compiled = torch.compile(everything, fullgraph=True, mode=mode, dynamic=mode == "default")
    for offsets in [[0, 3, 4, 11], [0, 1, 9, 11], [0, 5, 6, 11], [0, 7, 9, 11], [0, 2, 9, 12, 14]]:
        values, offsets = sample(torch_device, offsets)
        expected = with_gradient(everything(values, offsets), values)
        torch.testing.assert_close(with_gradient(compiled(values, offsets), values), expected)
    assert not torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]


def test_a_cuda_graph_reads_values_and_offsets_anew():
    need_gpu()
    size, graph = 30_000, torch.cuda.CUDAGraph()
    values, offsets = sample("cuda", [0, 10_000, 20_000, size])
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda.synchronize()
        with_gradient(everything(values, offsets), values)
    torch.cuda.synchronize()
    with torch.cuda.graph(graph):
        results = with_gradient(everything(values, offsets), values)
    for cuts in [[0, 1, 2, size], [5, 1 << 40, -3, 7], [0, 25_000, 29_999, size]]:
        offsets.copy_(torch.tensor(cuts))
        values.detach().normal_()
        graph.replay()
        torch.cuda.synchronize()
        if cuts[0] == 0:
            torch.testing.assert_close(results, with_gradient(everything(values, offsets), values))


def test_defaults_strides_and_half_floats(torch_device):
    offsets = torch.tensor([0, 9, 2, 9, 3], device=torch_device)[::2]
    values = torch.arange(6, device=torch_device, dtype=torch.bfloat16)[::2]
    assert (wt.sum(values, offsets).tolist(), wt.softmax(values, offsets).dtype) == ([2, 4], torch.bfloat16)
    assert wt.pad(values.long(), offsets, fill=(1 << 63) - 1).tolist() == [[0, 2], [4, (1 << 63) - 1]]
    assert wt.broadcast(offsets[1:], offsets).tolist() == [2, 2, 3]


def test_mistakes_are_named(torch_device):
    values, offsets = sample(torch_device)
    for arguments, error, words in [
        ((values, offsets[:-1]), ValueError, "end at 4, but there are 11"),
        ((values[:, None].expand(-1, 6), offsets[:-1]), ValueError, "end at 4, but there are 11"),
        ((values, offsets.flip(0)), ValueError, "start"),
        ((values, offsets[:0]), ValueError, "empty"),
        ((values, offsets[None]), ValueError, "flat"),
        ((values, offsets.float()), TypeError, "float32"),
        ((values.long(), offsets), TypeError, "floats"),
        ((values, OFFSETS), TypeError, "tensors"),
    ]:
        with pytest.raises(error, match=words):
            wt.softmax(*arguments)
    with pytest.raises(ValueError, match="11 numbers for 4 rows"):
        wt.broadcast(values[:, None].expand(-1, 6), offsets)


@pytest.mark.parametrize("dtype", [torch.uint32, torch.uint64])
def test_unsigned_offsets(torch_device, dtype):
    values, offsets = sample(torch_device, [0, 3, 4, 11])
    found, expected = (
        with_gradient(everything(values, cuts), values) for cuts in (offsets.to(dtype), offsets)
    )
    torch.testing.assert_close(found, expected)
