import numpy as np
import pytest

import paddle_like as pl

torch = pytest.importorskip("torch")


def test_lazy_conjugates_and_gradients():
    a = torch.tensor([[1 + 2j, 3j]])
    torch.testing.assert_close(pl.matmul(a, a.mH), a @ a.mH)
    with pytest.raises(ValueError, match="conjugated"):
        pl.einsum("ij->ij", a, out=a.clone().conj())
    a.requires_grad_()
    with pytest.raises(ValueError, match="detach"):
        pl.matmul(a, a.T)
    with torch.no_grad():
        torch.testing.assert_close(pl.matmul(a, a.T), a @ a.T)


def test_promotion_of_lazy_views_and_bfloat16():
    a = torch.tensor([[1 + 2j, 3j]])
    column = torch.tensor([1.0, 2], dtype=torch.float64)
    assert pl.matmul(a.conj(), column).item() == 1 - 8j
    assert pl.matmul(a.conj().imag, column).item() == -8
    product = pl.matmul(column.bfloat16(), column.half())
    assert product.dtype == torch.float32 and product.item() == 5
    with pytest.raises(ValueError, match="detach"):
        pl.matmul(a, column.requires_grad_())


def test_a_kept_matrix_whose_values_are_a_lazy_view():
    values = torch.tensor([1 + 2j])
    for view in (values.conj(), values.conj().imag):
        matrix = torch.sparse_csr_tensor([0, 1], [0], view, (1, 1))
        kept = pl.SparseMatrix(matrix)
        for inference in (True, False):
            values *= 2
            with torch.inference_mode(inference):
                assert pl.matmul(kept, torch.ones(1)) == matrix.values()


def test_an_overwritten_tensor_fails_the_backward_pass():
    a, weights = torch.ones(2, 2), torch.ones(2, 2, requires_grad=True)
    total = (weights * a).sum()
    pl.matmul(torch.eye(2), torch.eye(2), out=a)
    with pytest.raises(RuntimeError, match="inplace"):
        total.backward()


@pytest.mark.parametrize("name", ["torch", "cupy", "mixed"])
def test_calls_wait_their_turn_on_the_current_stream(gpu, name):
    cupy = pytest.importorskip("cupy")
    source = torch.randn(8, 96, 64, dtype=torch.float64, device="cuda")
    q, r = torch.linalg.qr(source)
    signs = r.diagonal(dim1=1, dim2=2).sign()
    expected = [source.mT @ source, torch.einsum("nij,nij->j", source, source), q * signs[:, None]]
    a = torch.zeros_like(source)
    b = cupy.from_dlpack(a)
    first, second = {"torch": (a, a), "cupy": (b, b), "mixed": (b, a)}[name]

    def calls():
        return [
            pl.matmul(first.swapaxes(1, 2), second),
            pl.einsum("nij,nij->j", first, second),
            pl.qr(first)[0],
        ]

    calls()
    torch.cuda.synchronize()
    # The data come late, on a stream that no other waits for.
    own = cupy.cuda.Stream(non_blocking=True)
    late = torch.cuda.ExternalStream(own.ptr) if name == "cupy" else torch.cuda.Stream()
    with torch.cuda.stream(late):
        torch.cuda._sleep(200_000_000)
        a.copy_(source)
    with own, torch.cuda.stream(late if name != "cupy" else None):
        results = calls()
    torch.cuda.synchronize()
    for result, wanted in zip(results, expected, strict=True):
        assert type(result) is type(first)
        torch.testing.assert_close(torch.from_dlpack(result), wanted)


def test_a_warm_call_is_captured_in_a_graph(gpu):
    a = torch.eye(32, device="cuda")
    multiply = pl.Function("MulOp")
    multiply(a, a)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        product = multiply(a, a)
    a *= 3
    graph.replay()
    np.testing.assert_array_equal(product.cpu(), 9 * np.eye(32))
