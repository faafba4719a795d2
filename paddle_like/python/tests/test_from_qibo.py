"""Qibo's circuits, against its NumPy back end."""

import inspect
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose

import paddle_like as pl

qibo = pytest.importorskip("qibo")
gates = qibo.gates


@pytest.fixture(autouse=True)
def numpy_back_end():
    qibo.set_backend("numpy")


def circuit_of(qubits, *queue):
    circuit = qibo.Circuit(qubits)
    circuit.add(queue)
    return circuit


def same_state(qubits, random, *queue):
    start = [gates.U3(qubit, *random.uniform(0, 3, 3)) for qubit in range(qubits)]
    circuit = circuit_of(qubits, *start, *(gates.CNOT(q - 1, q) for q in range(1, qubits)), *queue)
    expected = circuit().state().reshape([2] * qubits).T.ravel()
    for form in (circuit, circuit.fuse()):
        assert_allclose(pl.simulate(form, state=True).state, expected, rtol=0, atol=1e-12)


def unitary(qubits, random):
    side = 2**qubits
    return np.linalg.qr(random.normal(size=(side, side, 2)) @ [1, 1j])[0]


ARGUMENTS = {
    "Barrier": lambda r, q: q[:2],
    "FanOut": lambda r, q: q[:3],
    "GeneralizedRBS": lambda r, q: [q[:2], q[2:3], 0.4, 0.7],
    "GeneralizedfSim": lambda r, q: [*q[:2], unitary(1, r), 0.4],
    "I": lambda r, q: q[:2],
    "Multiplexor": lambda r, q: [q[:2], q[2], r.uniform(0, 6, 4)],
    "Unitary": lambda r, q: [unitary(3, r), *q[:3]],
}
CLASSES = [
    name
    for name, each in vars(gates).items()
    if inspect.isclass(each) and issubclass(each, gates.Gate)
    if not name.endswith(("Channel", "Gate")) and name != "M" and name[0] != "_"
]


def draw(name, random, qubits):
    kind = getattr(gates, name)
    if name in ARGUMENTS:
        return kind(*ARGUMENTS[name](random, qubits))
    keys = list(inspect.signature(kind.__init__).parameters)[1:]
    angles = [random.uniform(0, 1.5) for key in keys if key.startswith(("theta", "phi", "lam"))]
    return kind(*qubits[: sum(key[0] == "q" for key in keys)], *angles)


@pytest.mark.parametrize("name", CLASSES)
def test_every_gate_class_with_controls_and_inverses(name):
    random = np.random.default_rng(zlib.crc32(name.encode()))
    qubits = random.permutation(5).tolist()
    gate = draw(name, random, qubits)
    same_state(5, random, gate)
    if name in ("Barrier", "Align"):  # Qibo cannot invert these
        return
    same_state(5, random, gate.dagger())
    for controls in (qubits[3:4], qubits[3:]):
        if not gate.control_qubits and (name, len(controls)) != ("U1q", 1):  # Qibo lacks that
            same_state(5, random, draw(name, random, qubits).controlled_by(*controls))


def test_wide_gates(random):
    order = random.permutation(8).tolist()
    wide = gates.Unitary(unitary(7, random), *order[1:]).controlled_by(order[0])
    same_state(8, random, wide, gates.FanOut(*order), gates.X(0).controlled_by(*range(1, 8)))


def test_the_global_precision_makes_no_difference(request):
    request.addfinalizer(lambda: qibo.set_dtype("complex128"))
    qibo.set_dtype("complex64")
    state = pl.simulate(circuit_of(1, gates.RY(0, 1.0)), state=True).state
    assert_allclose(state, [np.cos(0.5), np.sin(0.5)], rtol=1e-15)


def test_measurements():
    measured = circuit_of(3, gates.X(2), gates.M(2, 1), gates.M(0))
    assert pl.simulate(measured, shots=5).counts == {"0 01": 5}
    turned = circuit_of(1, gates.X(0), gates.H(0), gates.M(0, basis=gates.X))
    assert pl.simulate(turned, shots=5).counts == {"1": 5}

    fed = circuit_of(3, gates.H(1))
    result = fed.add(gates.M(0, 1, collapse=True))
    fed.add([gates.RX(2, np.pi * result.symbols[1]), gates.M(2)])
    assert pl.simulate(fed, seed=1).counts.keys() == {"0 00", "1 10"}
    assert fed.queue[-2].symbolic_parameters


def test_a_fused_gate_keeps_its_controls():
    inner = qibo.Circuit(3)
    inner.add([gates.X(1), gates.H(2), gates.H(2), gates.CNOT(1, 2)])
    circuit = qibo.Circuit(3)
    circuit.add([gate.controlled_by(0) for gate in inner.fuse().queue])
    assert_allclose(pl.simulate(circuit, state=True).state, np.eye(8)[0], atol=1e-12)
