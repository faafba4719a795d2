"""The PennyLane device, against default.qubit."""

import copy

import numpy as np
import pytest

qml = pytest.importorskip("pennylane")

NAME = "paddle_like.qubit"
WIRES = ["b", 3, "a", 0, -1]
HERMITIAN = np.array([[1, 2j, 0, 1], [-2j, 0, 1, 0], [0, 1, 3, 1j], [1, 0, -1j, 2]])


def assert_close(ours, theirs, atol=1e-10):
    if isinstance(theirs, tuple | list):
        assert type(ours) is type(theirs)
        for pair in zip(ours, theirs, strict=True):
            assert_close(*pair, atol)
    else:
        assert np.shape(ours) == np.shape(theirs)
        np.testing.assert_allclose(ours, theirs, atol=atol)


def both(function, wires=WIRES, **options):
    """As a QNode of our device and of the reference, which differentiates in its own way."""
    theirs = {key: value for key, value in options.items() if key == "shots"}
    return (
        qml.QNode(function, qml.device(NAME, wires=wires, seed=1), **options),
        qml.QNode(function, qml.device("default.qubit", wires=wires, seed=1), **theirs),
    )


def scramble(x):
    for at, wire in enumerate(WIRES):
        qml.Rot(0.3 + at, x[at % 3], 0.2 * at, wire)
    for pair in zip(WIRES, WIRES[1:], strict=False):
        qml.CNOT(pair)


def every_gate(x):
    for name in sorted(
        qml.ops.qubit.__ops__ | {"CNOT", "CY", "CZ", "CH", "CCZ", "CSWAP", "Toffoli"}
    ):
        kind = getattr(qml, name)
        if isinstance(kind.num_wires, int) and isinstance(kind.num_params, int):
            kind(*x[: kind.num_params], wires=WIRES[: kind.num_wires])
    for kind in (qml.CRX, qml.CRY, qml.CRZ, qml.CPhase, qml.CRot):
        kind(*x[: kind.num_params], wires=WIRES[2:4])
    qml.MultiRZ(x[0], WIRES[1:])
    qml.PauliRot(x[1], "XIY", WIRES[:3])
    qml.PauliRot(x[1], "I", WIRES[:1])
    qml.GlobalPhase(x[2])
    qml.evolve(0.5 * qml.X("a") @ qml.Y(3) + qml.Z(0), x[2])
    qml.MultiControlledX(WIRES[:4], [1, 0, 1])
    qml.QubitUnitary(np.linalg.qr(HERMITIAN)[0], WIRES[3:])
    qml.QFT(WIRES[:3])


def test_gates_and_their_modifiers_give_the_references_state():
    def circuit(x):
        scramble(x)
        every_gate(x)
        qml.adjoint(every_gate)(x[::-1])
        qml.H("d")
        qml.ctrl(every_gate, ["c", "d"], [0, 1])(x)
        qml.pow(qml.IsingXY(x[0], [0, 3]), -2)
        qml.pow(qml.CRX(x[0], [0, 3]), 0.5)
        return qml.state()

    ours, theirs = both(circuit, ["d", *WIRES, "idle", "c"])
    assert_close(ours([0.4, 1.1, 2.3]), theirs([0.4, 1.1, 2.3]))


def smooth_measurements(weight=0.5):
    return (
        qml.expval(qml.s_prod(weight, qml.X("a") @ qml.Y(0)) + qml.Z(3) + 2 * qml.I(-1)),
        qml.expval(qml.Hermitian(HERMITIAN, [0, "b"]) @ qml.H(3) + qml.Z(0)),
        qml.expval(qml.Projector([1, 0, 1, 1, 0], WIRES[::-1])),
        qml.var(qml.X(3) @ qml.Z(0)),
        qml.var(qml.Hermitian(HERMITIAN, ["a", 3])),
    )


@pytest.mark.parametrize("batch", [(), (1,), (3,)])
@pytest.mark.parametrize("wires", [WIRES[::-1], None])
@pytest.mark.parametrize("with_state", [False, True])
def test_exact_measurements(random, batch, wires, with_state):
    def circuit(x, start):
        qml.AmplitudeEmbedding(start, ["a", "b"], normalize=True)
        scramble(x)
        if not with_state:
            return smooth_measurements()
        return (
            *smooth_measurements(),
            qml.probs([0, "b"]),
            qml.density_matrix([3, "b"]),
            qml.purity(0),
            qml.probs(op=qml.X(3) @ qml.Y("a")),
            qml.state(),
            qml.probs(),
        )

    x, start = [0.1, random.normal(size=batch), 0.3], random.normal(size=(*batch, 4))
    ours, theirs = both(circuit, wires)
    for found, wanted in zip(ours(x, start), theirs(x, start), strict=True):
        assert_close(found, wanted)


@pytest.mark.parametrize("device_vjp", [False, True])
def test_adjoint_gradients_of_every_gate_measurement_and_weight(device_vjp):
    def circuit(x):
        qml.StatePrep(np.array([0.6, 0.8j]), "a")
        scramble(x)
        every_gate(x)
        qml.adjoint(qml.ctrl(qml.DoubleExcitationPlus(x[1], WIRES[1:]), "b", 0))
        return *smooth_measurements(x[0] ** 2), qml.probs([0, "b"])

    def gradient(node):
        def cost(x):
            *values, chances = node(x)
            return sum(at * value**2 for at, value in enumerate([*values, *chances], 1))

        return qml.grad(cost)(qml.numpy.array([0.4, 1.1, 2.3]))

    ours, theirs = both(circuit, diff_method="adjoint", device_vjp=device_vjp)
    assert_close(gradient(ours), gradient(theirs))


@pytest.mark.parametrize("device_vjp", [False, True])
@pytest.mark.parametrize("argnums", [0, (0, 1)])
def test_gradients_of_a_broadcast_circuit(random, device_vjp, argnums):
    def circuit(weights, inputs):
        qml.AngleEmbedding(inputs, range(3))
        qml.StronglyEntanglingLayers(weights, range(3))
        return qml.expval(qml.Z(0)), qml.expval(qml.X(2))

    def gradient(node):
        return qml.grad(lambda *x: qml.math.sum(node(*x)[0] * node(*x)[1]), argnums)(*arguments)

    arguments = random.normal(size=(1, 3, 3)), random.normal(size=(4, 3))
    ours, theirs = both(circuit, 3, device_vjp=device_vjp)
    with qml.Tracker(ours.device) as tracker:
        assert_close(gradient(ours), gradient(theirs))
    assert ("vjps" if device_vjp else "derivatives") in tracker.totals


@pytest.mark.parametrize("device_vjp", [False, True])
def test_jax_differentiates_under_jit(device_vjp):
    jax = pytest.importorskip("jax")
    if not hasattr(jax.core, "is_concrete") and qml.version().startswith("0.45"):
        pytest.skip("PennyLane 0.45 does not work with JAX 0.11")
    jax.config.update("jax_enable_x64", True)

    def circuit(x):
        qml.RX(x[0], 0)
        qml.CRY(x[1], [0, 1])
        return qml.expval(qml.Z(1)), qml.probs(0)

    ours, theirs = both(circuit, 2, diff_method="adjoint", device_vjp=device_vjp)
    x = jax.numpy.array([[0.3, 0.5], [0.8, 0.1]])
    assert_close(jax.jit(jax.jacobian(ours))(x), jax.jacobian(theirs)(x))


@pytest.mark.parametrize("device_vjp", [False, True])
def test_a_torch_layer_learns_from_a_batch(device_vjp):
    torch = pytest.importorskip("torch")

    def circuit(inputs, weights):
        qml.AngleEmbedding(inputs, range(2))
        qml.BasicEntanglerLayers(weights, range(2))
        return [qml.expval(qml.Z(wire)) for wire in range(2)]

    gradients = []
    for node in both(circuit, 2, device_vjp=device_vjp):
        torch.manual_seed(1)
        model = torch.nn.Sequential(
            torch.nn.Linear(3, 2), qml.qnn.TorchLayer(node, {"weights": (2, 2)})
        )
        model(torch.rand(4, 3)).square().sum().backward()
        gradients.append([each.grad.numpy() for each in model.parameters()])
    assert_close(*gradients, 1e-5)


def test_best_takes_another_method_where_the_adjoint_one_fails():
    def circuit(x):
        qml.RX(x, 0)
        return qml.probs(op=qml.Y(0))

    ours, theirs = both(circuit, 1)
    x = qml.numpy.array(0.4)
    assert_close(qml.jacobian(ours)(x), qml.jacobian(theirs)(x))
    with pytest.raises(qml.exceptions.QuantumFunctionError, match="adjoint"):
        both(circuit, 1, diff_method="adjoint")[0](x)


def test_circuits_of_one_structure_share_a_plan_and_others_do_not():
    def circuit(x, wire, matrix):
        qml.RX(x, wire)
        qml.QubitUnitary(matrix, 0)
        return qml.expval(qml.Z(0) + 2 * qml.Z(1))

    ours, theirs = both(circuit, 2, diff_method="parameter-shift")
    x, flip = qml.numpy.array(0.4), np.eye(2)[::-1]
    for arguments, plans in [((0, flip), 1), ((0, flip), 1), ((1, flip), 2), ((1, np.eye(2)), 3)]:
        x = x + 1
        assert_close(qml.grad(ours, 0)(x, *arguments), qml.grad(theirs, 0)(x, *arguments))
        assert len(ours.device._plans) == plans
    assert len(copy.deepcopy(ours.device)._plans) == 0


@pytest.mark.parametrize("batch", [(), (2,)])
def test_shot_vectors_have_the_references_shapes_and_means(batch):
    def circuit(x):
        scramble([x, 1, 2])
        values = *smooth_measurements(), qml.probs([0, "b"])
        return *values, qml.sample(qml.Y(3)), qml.sample(wires=[0, "a"])

    x = np.full(batch, 0.7)
    ours, theirs = both(circuit, shots=[20000, 5])
    (many, few), (wanted, wanted_few) = ours(x), theirs(x)
    assert_close(many[:4] + many[5:6], wanted[:4] + wanted[5:6], 0.06)
    assert_close(many[4], wanted[4], 0.2)
    assert_close(many[-1].mean(-2), wanted[-1].mean(-2), 0.03)
    assert_close(many[-2].mean(-1), wanted[-2].mean(-1), 0.04)
    assert [np.shape(each) for each in few] == [np.shape(each) for each in wanted_few]
    assert_close(both(circuit, shots=[20000, 5])[0](x), (many, few))


def test_commuting_measurements_share_their_shots():
    def circuit():
        qml.H(0)
        qml.CNOT([0, 1])
        return qml.sample(qml.X(0)), qml.sample(qml.X(1)), qml.counts(), qml.classical_shadow([0])

    first, second, counts, shadow = both(circuit, 3, shots=100)[0]()
    assert (first == second).all() and set(first) == {-1, 1}
    assert counts.keys() == {"000", "110"} and shadow.shape == (2, 100, 1)


def feed_forward(x, postselect=None):
    qml.RY(x, 0)
    qml.RY(1, 1)
    qml.CNOT([0, 1])
    first = qml.measure(0, reset=True)
    qml.RX(2, 0)
    second = qml.measure(1, postselect=postselect)
    qml.cond(first + second == 1, qml.RY, qml.RX)(x, 0)
    third = qml.measure(0)
    qml.cond(third, qml.QFT)([1, 2])
    return (
        qml.expval(qml.Z(0) + qml.X(1)),
        qml.var(qml.Y(2)),
        qml.probs([1, 0]),
        qml.expval(first - 2 * third),
        qml.var(third),
        qml.probs(op=[third, first]),
    )


@pytest.mark.parametrize("postselect", [None, 1])
@pytest.mark.parametrize("method", ["deferred", "tree-traversal", "one-shot"])
def test_measurements_in_mid_circuit(method, postselect):
    wanted = both(feed_forward, None)[1](0.9, postselect)
    if method != "one-shot":
        assert_close(both(feed_forward, 3, mcm_method=method)[0](0.9, postselect), wanted)
    for found in both(feed_forward, 3, mcm_method=method, shots=[30000] * 2)[0](0.9, postselect):
        assert_close(found, wanted, 0.04)


def test_deferred_measurements_have_adjoint_gradients_and_any_labels():
    def circuit(x, wire):
        qml.RY(x, wire)
        bit = qml.measure(wire, reset=True)
        qml.cond(bit, qml.RX)(2 * x, wire)
        return qml.expval(qml.Z(wire))

    ours, theirs = both(circuit, ["a"], diff_method="adjoint")[0], both(circuit, None)[1]
    x = qml.numpy.array(0.4)
    assert_close(qml.grad(ours)(x, "a"), qml.grad(theirs)(x, 0))


def test_the_default_gradient_is_right_under_postselection():
    def circuit(x):
        qml.RX(x[0], 0)
        qml.CNOT([0, 1])
        qml.RY(x[1], 0)
        qml.measure(0, postselect=1)
        return qml.expval(qml.Z(1))

    ours, theirs = both(circuit, None)
    x = qml.numpy.array([0.9, 0.4])
    assert_close(qml.grad(ours)(x), qml.grad(theirs)(x), 1e-9)


def test_postselection_drops_or_fills_shots():
    def circuit():
        qml.H(0)
        qml.CNOT([0, 1])
        qml.measure(0, postselect=1)
        return qml.sample(wires=1)

    dropped = both(circuit, 2, shots=1000)[0]()
    assert 400 < len(dropped) < 600 and dropped.all()
    filled = both(circuit, 2, shots=1000, postselect_mode="fill-shots")[0]()
    assert filled.shape == (1000, 1) and filled.all()


def test_histories_that_pass_the_limit_of_memory_go_in_parts(monkeypatch):
    wanted = both(feed_forward, 3, shots=500)[0](0.9)
    monkeypatch.setattr("paddle_like._histories._MAX_BYTES", 1)
    assert_close(both(feed_forward, 3, shots=500)[0](0.9), wanted)


def test_what_cannot_run_is_refused_by_name():
    with pytest.raises(qml.exceptions.DeviceError, match="BitFlip"):
        both(lambda: (qml.BitFlip(0.1, 0), qml.probs(0))[1])[0]()
    with pytest.raises(qml.exceptions.WireError, match="7"):
        both(lambda: qml.probs(7))[0]()
    with pytest.raises(qml.exceptions.DeviceError, match="sample"):
        both(lambda: qml.sample(wires=0))[0]()
    with pytest.raises(ValueError, match="tpu"):
        qml.device(NAME, device="tpu")
    tape = qml.tape.QuantumScript([qml.QubitUnitary(np.eye(2), 0)], [qml.expval(qml.Z(0))])
    with pytest.raises(qml.exceptions.DeviceError, match="QubitUnitary"):
        qml.device(NAME).compute_derivatives(tape)


def test_single_precision_and_no_wires():
    device = qml.device(NAME, c_dtype=np.complex64)
    assert qml.QNode(lambda: (qml.H(0), qml.state())[1], device)().dtype == np.complex64
    assert qml.QNode(lambda: qml.expval(2 * qml.I()), device)() == 2


def test_the_gpu_gives_the_cpus_gradient(gpu):
    def circuit(x):
        scramble(x)
        return qml.expval(qml.X("a") @ qml.Z(0))

    x = qml.numpy.array([0.4, 1.1, 2.3])
    cpu, other = (qml.QNode(circuit, qml.device(NAME, device=each)) for each in ("cpu", "gpu"))
    assert_close(qml.grad(other)(x), qml.grad(cpu)(x))


@pytest.mark.parametrize(
    "measure",
    [
        lambda: qml.var(qml.Z(0) + qml.Z(3)),
        lambda: qml.purity([0]),
        lambda: qml.vn_entropy([0]),
        lambda: qml.mutual_info([0], [3]),
    ],
)
def test_the_default_method_differentiates_what_is_not_linear(measure):
    def circuit(x):
        qml.RX(x, 0)
        qml.CRY(0.4, [0, 3])
        return measure()

    ours, theirs = both(circuit)
    slope = (theirs(0.7 + 1e-5) - theirs(0.7 - 1e-5)) / 2e-5
    assert qml.grad(ours)(qml.numpy.array(0.7)) == pytest.approx(slope, abs=1e-7)


def test_the_default_method_differentiates_a_batch_of_probabilities():
    def circuit(x):
        qml.RX(x, 0)
        qml.CNOT([0, 3])
        return qml.probs([0, 3])

    assert_close(*(qml.jacobian(each)(qml.numpy.array([0.1, 0.5, 2])) for each in both(circuit)))


def test_the_weights_of_an_evolution_may_be_trained():
    def circuit(x):
        qml.evolve(qml.s_prod(x[0], qml.X(0)), x[1])
        qml.TrotterProduct(qml.dot([x[1], x[2]], [qml.X(0), qml.Z(0)]), 1.0, n=2)
        return qml.expval(qml.Y(0))

    ours, theirs = both(circuit)
    x = np.array([0.3, 0.8, -0.5])
    slopes = [(theirs(x + step) - theirs(x - step)) / 2e-5 for step in 1e-5 * np.eye(3)]
    assert_close(qml.grad(ours)(qml.numpy.array(x)), np.array(slopes), 1e-8)


@pytest.mark.parametrize("labels", [(2, 0, 1), ("a", 3, 0)])
def test_entropies_find_their_wires(labels):
    def circuit():
        qml.RX(0.7, labels[0])
        qml.CRY(1.4, labels[:2])
        qml.CRX(0.5, labels[1:])
        entropies = [qml.vn_entropy([wire]) for wire in labels]
        return *entropies, qml.mutual_info(labels[:1], labels[2:]), qml.density_matrix(labels[1:])

    ours, theirs = both(circuit, wires=None)
    assert_close(ours(), theirs())
