"""Compiled circuits inside PyTorch's and JAX's differentiation."""

import numpy as np
import pytest

import paddle_like as pl

CIRCUIT = """OPENQASM 3; include "stdgates.inc"; input float a; input float b; qubit[2] q;
h q[1]; ry(a) q[0]; crz(a * b) q[0], q[1]; gphase(b); rx(b) q[1];"""
SUMS = "Z0 + Y1, X0 Y1"


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    if request.param == "gpu":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def program():
    return pl.compile(CIRCUIT, SUMS)


@pytest.fixture
def torch(device):
    module = pytest.importorskip("torch")
    with module.device("cuda" if device == "gpu" else "cpu"):
        yield module


@pytest.fixture
def jax(device):
    module = pytest.importorskip("jax")
    if device == "gpu" and module.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")
    before = module.config.jax_enable_x64
    module.config.update("jax_enable_x64", True)
    with module.default_device(module.devices(device)[0]):
        yield module
    module.config.update("jax_enable_x64", before)


@pytest.mark.parametrize("method", ["expectation", "state"])
def test_gradcheck(torch, program, method):
    theta = torch.randn(3, 1, 2, dtype=torch.float64, requires_grad=True)
    initial = torch.randn(2, 4, dtype=torch.complex128, requires_grad=True)
    function = getattr(program, method)
    assert torch.autograd.gradcheck(function, (theta, initial))
    assert torch.autograd.gradcheck(function, (theta,))
    real = initial.detach().real.clone().requires_grad_()
    assert torch.autograd.gradcheck(lambda x: function([1, 2], x), (real,))


def test_torch_takes_float32_dictionaries_and_torch_func(torch, program):
    theta = torch.tensor([[0.5, 1], [2, -1]], requires_grad=True)
    expected = program.value_and_grad(theta.detach())[1]
    program.expectation({"a": theta[:, 0], "b": theta[:, 1]}).sum().backward()
    torch.testing.assert_close(theta.grad, expected.sum(1).float())
    jacobians = torch.func.vmap(torch.func.jacrev(program.expectation))(theta.detach())
    torch.testing.assert_close(jacobians, expected.float())


def test_torch_takes_containers_of_parameters(torch, program):
    a, b = (torch.nn.Parameter(torch.tensor(x, dtype=torch.bfloat16)) for x in (0.5, 1.0))
    expected = program.value_and_grad([0.5, 1])[1][0, 0]
    lists = [a, b], torch.nn.ParameterList([a, b]), torch.stack([a, b])
    for theta in (*lists, torch.nn.ParameterDict({"b": b, "a": a})):
        (slope,) = torch.autograd.grad(program.expectation(theta)[0], a)
        assert slope.item() == pytest.approx(expected, rel=0.01)


def test_torch_refuses_a_second_derivative(torch, program):
    theta = torch.ones(2, dtype=torch.float64, requires_grad=True)
    with pytest.raises(RuntimeError, match="no second derivative"):
        torch.autograd.functional.hessian(lambda x: program.expectation(x)[0] + x @ x, theta)
    with pytest.raises(RuntimeError, match="value_and_grad has no derivative"):
        program.value_and_grad(theta)[1].sum().backward()
    with pytest.raises(RuntimeError, match="unitary has no derivative"):
        program.unitary(theta).real.sum().backward()
    with pytest.raises(RuntimeError, match="reverse mode only"):
        torch.func.jacfwd(program.expectation)(theta)


def test_a_training_step_stays_on_the_gpu_and_fits_a_graph(gpu, program):
    torch = pytest.importorskip("torch")
    theta = torch.ones(5, 2, device="cuda", requires_grad=True)

    def step():
        return torch.autograd.grad(program.expectation(theta).sum(), theta)[0]

    with torch.cuda.stream(torch.cuda.Stream()):
        step()
    torch.cuda.synchronize()
    # A capture fails if anything waits for the GPU or copies to pageable memory.
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        gradient = step()
    theta.data.fill_(2)
    graph.replay()
    expected = program.value_and_grad([2, 2])[1].sum(0)
    np.testing.assert_allclose(gradient.cpu(), np.tile(expected, (5, 1)), atol=1e-6)


@pytest.mark.parametrize("method", ["expectation", "state"])
def test_jax_agrees_with_differences(jax, program, method, random):
    from jax.test_util import check_grads

    theta = jax.numpy.asarray(random.normal(size=(3, 1, 2)))
    initial = jax.numpy.asarray(random.normal(size=(2, 4)) + 1j * random.normal(size=(2, 4)))
    function = jax.jit(getattr(program, method))
    check_grads(function, (theta, initial), 1, ["rev"])
    check_grads(lambda x: function(x, initial), (theta,), 1, ["rev"])
    check_grads(lambda x: function(theta, x.real), (initial,), 1, ["rev"])


def test_jax_maps_and_refuses_a_second_derivative(jax, program, random):
    theta = random.normal(size=(3, 2))
    initial = random.normal(size=(5, 4))
    values, gradients = program.value_and_grad(theta[:, None], initial)
    each = jax.jit(jax.vmap(jax.jacrev(program.expectation), (0, None)))
    np.testing.assert_allclose(each(theta, initial), gradients, atol=1e-12)
    both = jax.vmap(jax.vmap(program.expectation, (None, 0)), (0, None))
    np.testing.assert_allclose(both(theta, initial), values, atol=1e-12)
    draw = jax.jit(lambda x: program.sample(x, shots=99))
    assert (draw(theta) != draw(theta)).any()
    with pytest.raises((ValueError, TypeError), match=r"JVP|jvp"):
        jax.grad(lambda x: jax.grad(lambda y: program.expectation(y)[0])(x)[0])(theta[0])


def test_jax_without_64_bits(jax, program):
    jax.config.update("jax_enable_x64", False)
    theta = jax.numpy.array([0.5, 1])
    gradient = jax.jit(jax.grad(lambda x: program.expectation(x)[1] + program.state(x)[0].imag))(
        theta
    )
    assert gradient.dtype == "float32" and program.state(theta).dtype == "complex64"
    steps = 1e-5 * np.eye(2)
    slope = (program.state(theta.tolist() + steps) - program.state(theta.tolist() - steps)) / 2e-5
    expected = program.value_and_grad(theta.tolist())[1][1] + slope[:, 0].imag
    np.testing.assert_allclose(gradient, expected, atol=1e-6)
    samples = program.sample(theta, shots=9, seed=1)
    assert samples.dtype == "int32"
    assert samples.tolist() == program.sample(theta.tolist(), shots=9, seed=1).tolist()
    wide = pl.compile("OPENQASM 3; input float a; qubit[32] q; U(a, 0, 0) q[0];")
    with pytest.raises(ValueError, match="jax_enable_x64"):
        wide.sample(theta[:1])


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_torch_is_told_which_parameter_is_not_finite(torch, program, bad):
    with pytest.raises(pl.Error, match=f"parameter b is {bad}"):
        program.expectation(torch.tensor([[1, 2], [3, bad]]))
    root = pl.compile("input float a; qubit q; rx(sqrt(a)) q;", "Z0")
    with pytest.raises(pl.Error, match="with a=-1 an angle is"):
        root.expectation(torch.tensor([-1.0]))


def test_jax_is_told_which_parameter_is_not_finite(jax, program):
    with pytest.raises(Exception, match="parameter a is nan"):
        jax.jit(program.expectation)(jax.numpy.array([np.nan, 1])).block_until_ready()
