import copy
import multiprocessing
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import paddle_like as pl

A = np.array([[1, 2j], [3, 4]])
FLIP = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[2]; x q[0];'


def copies(function):
    return pickle.loads(pickle.dumps(function)), copy.copy(function), copy.deepcopy(function)


def assert_flips(function):
    for each in (function, *copies(function), *copies(copy.deepcopy(function))):
        assert_allclose(each(out=np.array([1, 0, 0, 0], complex)), [0, 1, 0, 0], atol=1e-15)


def test_every_kind_of_key():
    multiply = pl.Function("MulOp-REF", scaleAB=np.complex64(2j), aTrans=True, scaleT=None)
    for function in copies(multiply):
        assert function.name == "MulOp-REF"
        assert_array_equal(function(A, A), 2j * A.T @ A)
    for function in copies(pl.Function("Contract", expr="ii")):
        assert function(A) == 5
    assert_flips(pl.Function("ApplyX", targets=np.array([0])))
    assert_flips(pl.Function("ApplyCircuit", qasm=FLIP))
    assert_flips(pl.Function("ApplyCircuit", circuit=FLIP))


def test_a_file_as_it_was(tmp_path):
    path = tmp_path / "flip.qasm"
    path.write_text(FLIP)
    function = pl.Function("ApplyCircuit", circuit=path)
    assert_flips(function)
    path.write_text(FLIP + "x q[1];")
    assert_flips(function)
    path.unlink()
    assert_flips(function)


@pytest.mark.parametrize("name", ["qiskit", "cirq", "qibo"])
def test_a_circuit_as_it_was(name):
    module = pytest.importorskip(name)
    if name == "qiskit":
        circuit = module.QuantumCircuit(2)
        flip = circuit.x
    elif name == "cirq":
        circuit = module.Circuit(module.I.on_each(module.LineQubit.range(2)))
        flip = lambda k: circuit.append(module.X(module.LineQubit(k)))  # noqa: E731
    else:
        circuit = module.Circuit(2)
        flip = lambda k: circuit.add(module.gates.X(k))  # noqa: E731
    flip(0)
    function = pl.Function("ApplyCircuit", circuit=circuit)
    flip(1)
    assert_flips(function)


def test_a_worker_process():
    function = pl.Function("Contract", expr="ij->ji")
    function(A)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert_array_equal(pool.apply_async(function, (A,)).get(120), A.T)
