"""Calls that span two GPU libraries, or a GPU that is not the current one."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import paddle_like as pl

pytestmark = pytest.mark.usefixtures("gpu")


class Side:
    """A library on a stream of its own, which no other waits for."""

    def __init__(self, name):
        self.torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
        self._own = cupy.cuda.Stream(non_blocking=True)
        self._external = self.torch.cuda.ExternalStream(self._own.ptr)
        self.current = self._own if name == "cupy" else self.torch.cuda.stream(self._external)
        self.view = {"cupy": cupy, "torch": self.torch}[name].from_dlpack

    def delay(self):
        with self.torch.cuda.stream(self._external):
            self.torch.cuda._sleep(400_000_000)


@pytest.mark.parametrize("names", [("torch", "cupy"), ("cupy", "torch")])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_the_second_librarys_later_work_waits(names, dtype):
    leader, follower = map(Side, names)
    torch = leader.torch
    a = leader.view(torch.eye(64, dtype=torch.float64, device="cuda"))
    b = follower.view(torch.zeros(64, 64, dtype=getattr(torch, dtype), device="cuda"))
    out = follower.view(torch.zeros(64, 64, dtype=torch.float64, device="cuda"))
    seen = follower.view(torch.zeros(64, 64, dtype=torch.float64, device="cuda"))
    # The first round loads kernels and allocates, which synchronises.
    for value in (1, 2):
        torch.cuda.synchronize()
        with leader.current, follower.current:
            b[...] = value
            leader.delay()
            pl.matmul(a, b, out=out)
            seen[...] = out
            b[...] = -1
        torch.cuda.synchronize()
        assert_array_equal(torch.from_dlpack(seen).cpu(), np.full((64, 64), value))


def test_a_call_with_an_array_of_jax_is_complete_on_return():
    jax, torch = pytest.importorskip("jax"), pytest.importorskip("torch")
    if jax.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")
    a, b = torch.eye(64, device="cuda"), jax.numpy.ones((64, 64), "float32")
    out = pl.matmul(a, b).zero_()
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(400_000_000)
        pl.matmul(a, b, out=out)
        assert torch.cuda.current_stream().query()
        assert (out == 1).all()


def test_jax_gets_shots_of_32_qubits():
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu" or jax.devices()[0].memory_stats()["bytes_limit"] < 2**35.2:
        pytest.skip("JAX has no GPU with room for 32 qubits")
    jax.config.update("jax_enable_x64", False)
    last = jax.numpy.ones(1, "complex64")
    state = jax.lax.pad(last, np.complex64(0), [(2**32 - 1, 0, 0)])
    assert pl.call("Sample", state, shots=2).tolist() == [2**32 - 1] * 2


@pytest.mark.parametrize("name", ["torch", "cupy", "jax"])
@pytest.mark.parametrize("number", [0, 1])
def test_outputs_lie_on_the_inputs_gpu(name, number, monkeypatch):
    if number >= pl.gpu_count():
        pytest.skip("no second GPU")
    # So that a single GPU runs the allocators for several.
    monkeypatch.setattr(pl._core, "gpu_count", lambda: 2)
    module = pytest.importorskip(name)
    eye = np.eye(3, dtype="float32")
    if name == "torch":
        a = module.tensor(eye, device=f"cuda:{number}")
        mask = a > 0
    elif name == "cupy":
        with module.cuda.Device(number):
            a, mask = module.array(eye), module.array(eye > 0)
    elif module.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")
    else:
        a, mask = module.device_put((eye, eye > 0), module.devices("gpu")[number])
    for add_to in (False, True):
        product = pl.Function("MulOp")(a, mask, add_to=add_to)
        assert product.__dlpack_device__() == a.__dlpack_device__()
        assert product.tolist() == eye.tolist()


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_a_graph_sees_a_kept_matrixs_new_values(dtype):
    torch = pytest.importorskip("torch")
    matrix = torch.eye(32, device="cuda").to_sparse_csr()
    kept, multiply = pl.SparseMatrix(matrix), pl.Function("MulOp")
    vector = torch.ones(32, dtype=getattr(torch, dtype), device="cuda")
    multiply(kept, vector)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        product = multiply(kept, vector)
    matrix.values().mul_(3)
    graph.replay()
    assert_array_equal(product.cpu(), np.full(32, 3))
