"""Each kind of observable, against a matrix or its own library."""

import functools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import paddle_like as pl

CIRCUIT = """OPENQASM 2.0; include "qelib1.inc"; qreg q[3];
u3(1, 2, 3) q[0]; u3(2, 1, 1) q[1]; cx q[0], q[2]; u3(0.5, 1, 0) q[2]; cx q[2], q[1];"""
X, Y, Z = np.array([[0, 1], [1, 0]]), np.array([[0, -1j], [1j, 0]]), np.diag([1, -1])
ONE = np.eye(2)
# 0.5 X0 Y2 - 2 Z1 + 3
MATRIX = (
    0.5 * functools.reduce(np.kron, [Y, ONE, X])
    - 2 * functools.reduce(np.kron, [ONE, Z, ONE])
    + 3 * np.eye(8)
)


def is_the_sum(observable):
    result = pl.simulate(CIRCUIT, observables=["Z0,I", observable], state=True)
    expected = np.vdot(result.state, MATRIX @ result.state).real
    assert_allclose(result.expectations[1:], [1, expected], atol=1e-13)
    alone = pl.simulate(CIRCUIT, observables=observable)
    assert alone.state is None
    assert_allclose(alone.expectations, [expected], atol=1e-13)


def is_refused(words, observable, circuit=CIRCUIT):
    with pytest.raises((ValueError, TypeError, pl.Error), match=words):
        pl.simulate(circuit, observables=observable)


def test_text_and_dictionaries():
    is_the_sum("0.5 X0 Y2 - 2 Z1 + 3")
    is_the_sum({"X0 Y2": 0.5, "Z1": np.float32(-2), "": 3 + 0j})
    is_the_sum({"X0 Y2 - 4 Z1": 0.5, "-I": -3})
    is_refused("comma", {"Z0,Z1": 1})
    is_refused("not Hermitian", {"Z0": 1j})
    is_refused("not finite", {"Z0": np.nan})
    is_refused("expected a weight", ["Z0", ""])
    is_refused("not an observable", 3)
    is_refused("not an observable", np.eye(8))


def test_sparse_matrices():
    sparse = pytest.importorskip("scipy.sparse")
    is_the_sum(sparse.csr_array(MATRIX))
    is_the_sum(sparse.coo_matrix(MATRIX))
    is_refused("not Hermitian", sparse.csr_array(np.triu(MATRIX)))
    is_refused("for 2 qubits, but the circuit has 3", sparse.eye(4))


def test_qiskit():
    info = pytest.importorskip("qiskit.quantum_info")
    operator = info.SparsePauliOp(["YIX", "IZI", "III", "ZZZ", "ZZZ"], [0.5, -2, 3, 1j, -1j])
    is_the_sum(operator)
    is_the_sum(info.SparseObservable.from_list([("YIX", 0.5), ("I1I", 4), ("III", 1)]))
    paulis = pl.simulate(CIRCUIT, observables=info.PauliList(["-YIX", "IZI"])).expectations
    assert_allclose(paulis, pl.simulate(CIRCUIT, observables="-X0 Y2,Z1").expectations)
    is_refused("not Hermitian", info.Pauli("iXII"))
    is_refused("for 2 qubits, but the circuit has 3", info.Pauli("XI"))


def test_many_projectors_with_idle_qubits(random):
    qiskit = pytest.importorskip("qiskit")
    info = qiskit.quantum_info
    circuit = qiskit.QuantumCircuit(12)
    for qubit in range(1, 10):
        circuit.u(*random.uniform(0, 3, 3), qubit)
        circuit.cx(qubit, qubit % 9 + 1)
    observable = info.SparseObservable.from_list([("Z+01+-rlYXZ0", 200), ("0I01+-rlYXZ1", 5)])
    paulis = info.SparsePauliOp.from_sparse_observable(observable)
    expected = info.Statevector(circuit).expectation_value(paulis).real
    assert_allclose(pl.simulate(circuit, observables=observable).expectations, [expected], 1e-10)


def test_cirq():
    cirq = pytest.importorskip("cirq")
    a, b, c = (cirq.NamedQubit(name) for name in "abc")
    circuit = cirq.Circuit(cirq.rx(1)(c), cirq.ry(2)(a))
    observables = [cirq.Y(c), -2 * cirq.X(a) * cirq.Z(c), cirq.Z(a) + 0.5 * cirq.Y(c) + 3]
    simulator = cirq.Simulator(dtype=np.complex128)
    expected = simulator.simulate_expectation_values(circuit, observables)
    assert_allclose(pl.simulate(circuit, observables=observables).expectations, expected)
    is_refused("qubit b is not in the circuit", cirq.Z(b), circuit)
    is_refused("not Hermitian", 1j * cirq.Z(a), circuit)


def test_openfermion():
    operator = pytest.importorskip("openfermion").QubitOperator
    is_the_sum(operator("X0 Y2", 0.5) - operator("Z1", 2) + operator("", 3))


def test_pennylane():
    qml = pytest.importorskip("pennylane")
    is_the_sum(0.5 * qml.X(0) @ qml.Y(2) - 2 * qml.Z(1) + 3 * qml.I(0))
    is_refused("wire is 'a'", qml.Z("a"))
    is_refused("no Pauli form", qml.Hermitian(np.eye(2), 0))
