"""Qiskit's loops, switches and variables."""

import pytest

import paddle_like as pl

pytest.importorskip("qiskit")
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister  # noqa: E402
from qiskit.circuit import Clbit  # noqa: E402
from qiskit.circuit.classical import expr, types  # noqa: E402


def result_of(circuit):
    (bits,) = pl.simulate(circuit, shots=30).counts
    assert pl.simulate(circuit, shots=30, method="density").counts == {bits: 30}
    return bits


def test_a_loop_until_success_counts_its_tries():
    circuit = QuantumCircuit(
        QuantumRegister(1), done := ClassicalRegister(1), tries := ClassicalRegister(8)
    )
    with circuit.while_loop((done, 0)):
        circuit.h(0)
        circuit.measure(0, 0)
        circuit.store(tries, expr.add(tries, 1))
    counts = pl.simulate(circuit, shots=4000, seed=1).counts
    for count in (1, 2, 3):
        assert counts[f"{count:08b} 1"] == pytest.approx(4000 / 2**count, abs=150)


def test_for_with_break_and_continue():
    circuit = QuantumCircuit(
        QuantumRegister(1), bit := ClassicalRegister(1), total := ClassicalRegister(4)
    )
    with circuit.for_loop(range(1, 9)) as turn:
        circuit.rx(turn * 3.141592653589793, 0)
        circuit.measure(0, 0)
        with circuit.if_test((bit, 0)):
            circuit.continue_loop()
        circuit.store(total, expr.add(total, 2))
        with circuit.if_test(expr.greater(total, 5)):
            circuit.break_loop()
    assert result_of(circuit) == "0110 1"


@pytest.mark.parametrize("value, expected", [(0, "001"), (1, "010"), (2, "010"), (3, "100")])
def test_switch(value, expected):
    circuit = QuantumCircuit(3, 3)
    choice = circuit.add_var("choice", expr.lift(value, types.Uint(2)))
    with circuit.switch(choice) as case:
        for qubit, labels in enumerate([(0,), (1, 2), (case.DEFAULT,)]):
            with case(*labels):
                circuit.x(qubit)
    circuit.measure(range(3), range(3))
    assert result_of(circuit) == expected


def test_variables_of_each_type_and_scattered_bits():
    bits = [Clbit() for _ in range(4)]
    circuit = QuantumCircuit(QuantumRegister(1), bits)
    circuit.add_register(backwards := ClassicalRegister(name="b", bits=bits[::-1]))
    count = circuit.add_var("count", expr.lift(7, types.Uint(4)))
    half = circuit.add_var("half", expr.div(expr.cast(count, types.Float()), 2.0))
    with circuit.if_test(expr.less(expr.negate(half), -3.25)):
        circuit.store(backwards, expr.div(expr.mul(count, 3), 2))
        circuit.store(expr.index(backwards, expr.sub(count, 7)), True)
    assert result_of(circuit) == "1100"


def test_what_cannot_end_or_has_no_value_is_refused():
    circuit = QuantumCircuit(1, 1)
    with circuit.while_loop((0, 0)):
        circuit.measure(0, 0)
    with pytest.raises(pl.Error, match="while_loop.*100000 turns"):
        pl.simulate(circuit)
    circuit = QuantumCircuit(1)
    circuit.add_input("given", types.Bool())
    with pytest.raises(ValueError, match="given"):
        pl.simulate(circuit)
