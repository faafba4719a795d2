"""Cirq's circuits, against its Simulator."""

import inspect
import itertools
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose

import paddle_like as pl

cirq = pytest.importorskip("cirq")
sympy = pytest.importorskip("sympy")
A, B, C, D = cirq.LineQubit.range(4)
M = sympy.Symbol("m")


def placed(gate, random):
    qubits = cirq.GridQubit.rect(1, cirq.num_qubits(gate) + 1)
    circuit = cirq.Circuit(cirq.MatrixGate(unitary(1, random))(qubit) for qubit in qubits)
    circuit.append(cirq.CNOT(*pair) for pair in zip(qubits, qubits[1:], strict=False))
    circuit.append(gate(*[qubits[at] for at in random.permutation(len(qubits))[1:]]))
    return circuit


def state_of(circuit):
    order = sorted(circuit.all_qubits(), reverse=True)
    simulator = cirq.Simulator(dtype=np.complex128, split_untangled_states=False)
    return simulator.simulate(circuit, qubit_order=order).final_state_vector


def same_state(circuit):
    assert_allclose(pl.simulate(circuit, state=True).state, state_of(circuit), rtol=0, atol=1e-12)


def unitary(qubits, random):
    return cirq.testing.random_unitary(2**qubits, random_state=int(random.integers(1 << 30)))


ARGUMENTS = {
    "BooleanHamiltonianGate": lambda r: [["a", "b", "c"], ["a ^ b", "b & c"], 0.4],
    "ControlledGate": lambda r: [cirq.Y**0.3, 2, [0, (0, 1)]],
    "DensePauliString": lambda r: ["XIYZ"],
    "MutableDensePauliString": lambda r: ["XIYZ"],
    "DiagonalGate": lambda r: [r.uniform(0, 6, 8).tolist()],
    "GlobalPhaseGate": lambda r: [np.exp(0.4j)],
    "IdentityGate": lambda r: [2],
    "MatrixGate": lambda r: [unitary(3, r)],
    "ParallelGate": lambda r: [cirq.Y**0.3, 3],
    "PauliInteractionGate": lambda r: [cirq.X, True, cirq.Y, False],
    "PauliStringPhasorGate": lambda r: [cirq.DensePauliString("XYZ", coefficient=-1)],
    "QuantumFourierTransformGate": lambda r: [3],
    "QubitPermutationGate": lambda r: [[2, 0, 3, 1]],
    "ThreeQubitDiagonalGate": lambda r: [r.uniform(0, 6, 8).tolist()],
    "TwoQubitDiagonalGate": lambda r: [r.uniform(0, 6, 4).tolist()],
    "UniformSuperpositionGate": lambda r: [5, 3],
    "WaitGate": lambda r: [cirq.Duration(nanos=4)],
}
READY = {
    "CliffordGate": cirq.CliffordGate.CNOT,
    "SingleQubitCliffordGate": cirq.SingleQubitCliffordGate.Y_sqrt,
    "Pauli": cirq.Y,
    "CSwapGate": cirq.CSWAP,
}
CLASSES = [
    name
    for name, each in vars(cirq).items()
    if inspect.isclass(each) and issubclass(each, cirq.Gate) and not inspect.isabstract(each)
    if not name.endswith(("Channel", "MeasurementGate"))
]


def draw(name, random, angle):
    if name in READY:
        return READY[name]
    kind = getattr(cirq, name)
    if name in ARGUMENTS:
        return kind(*ARGUMENTS[name](random))
    keys = inspect.signature(kind.__init__).parameters.keys() - {"self", "dimension"}
    fixed = {"num_qubits": 3, "global_shift": 0.3}
    return kind(**{key: fixed.get(key) or angle() for key in sorted(keys)})


@pytest.mark.parametrize("name", CLASSES)
def test_every_gate_class_with_controls_powers_and_inverses(name):
    random = np.random.default_rng(zlib.crc32(name.encode()))
    gate = draw(name, random, lambda: random.uniform(-3, 3))
    forms = [gate, cirq.inverse(gate, None), cirq.pow(gate, 0.3, None)]
    forms += [gate.controlled(), gate.controlled(2, control_values=[0, 1])]
    for form in forms:
        if form is not None:
            same_state(placed(form, random))


@pytest.mark.parametrize("name", sorted(set(CLASSES) - ARGUMENTS.keys() - READY.keys()))
def test_symbols(name):
    random = np.random.default_rng(zlib.crc32(name.encode()))
    a, b = sympy.symbols("a b")
    gate = draw(name, random, lambda: random.uniform(1, 2) * a - sympy.cos(b) / 3)
    circuit = placed(gate, random)
    expected = state_of(cirq.resolve_parameters(circuit, {a: 0.3, b: 0.9}))
    got = pl.simulate(circuit, parameters={a: 0.3, "b": 0.9}, state=True).state
    assert_allclose(got, expected, rtol=0, atol=1e-12)
    state = np.eye(len(got), dtype=complex)[0]
    pl.call("ApplyCircuit", np.array([0.3, 0.9]), circuit=circuit, out=state)
    assert_allclose(state, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_symbolic_gates_on_qubits_in_any_order(order):
    t, line = sympy.Symbol("t"), cirq.LineQubit.range(3)
    a, b, c = (line[at] for at in order)
    circuit = cirq.Circuit(
        cirq.H.on_each(line),
        cirq.ThreeQubitDiagonalGate([t, 1, 2, 0, 0, 0, 0, 0])(a, b, c),
        cirq.PhasedISwapPowGate(exponent=t, global_shift=0.5)(b, c).controlled_by(a),
    )
    state = np.eye(8, dtype=complex)[0]
    pl.call("ApplyCircuit", np.array([0.3]), circuit=circuit, out=state)
    assert_allclose(state, state_of(cirq.resolve_parameters(circuit, {t: 0.3})), atol=1e-12)


class Increment(cirq.ArithmeticGate):
    def registers(self):
        return [[2] * 7]

    def with_registers(self, *registers):
        return self

    def apply(self, value):
        return value + 3


@pytest.mark.parametrize(
    "make",
    [
        lambda r: cirq.MatrixGate(unitary(7, r)),
        lambda r: cirq.QuantumFourierTransformGate(7) ** -1,
        lambda r: cirq.DiagonalGate(r.uniform(0, 6, 128).tolist()),
        lambda r: cirq.DensePauliString("XYZIXYZ", coefficient=1j),
        lambda r: cirq.PauliStringPhasorGate(cirq.DensePauliString("XYZIXYZ"), exponent_neg=0.3),
        lambda r: cirq.QubitPermutationGate(r.permutation(8).tolist()),
        lambda r: cirq.ControlledGate(cirq.H, 7, [0, 1, 1, 0, 1, 0, 1]),
        lambda r: cirq.ControlledGate(cirq.Y, control_values=cirq.SumOfProducts([[0, 1], [1, 0]])),
        lambda r: Increment(),
    ],
)
def test_wide_gates_and_sets_of_control_values(make, random):
    same_state(placed(make(random), random))


def test_subcircuits_tags_and_a_given_state(random):
    body = cirq.FrozenCircuit(cirq.rx(M)(A), cirq.CZ(A, B), cirq.global_phase_operation(1j))
    inner = cirq.CircuitOperation(body, repetitions=-2).with_params({M: 0.4})
    start = cirq.StatePreparationChannel(unitary(3, random)[0])(C, A, B)
    mapped = inner.with_qubits(C, A).with_tags("t")
    circuit = cirq.Circuit(start, mapped, inner.controlled_by(C), cirq.X(A) * cirq.Y(B) * -1j)
    got = pl.simulate(circuit, state=True).state
    # Cirq's own state has the phase of the amplitude that its channel happens to pick.
    assert_allclose(got, state_of(circuit), rtol=0, atol=1e-7)


def same_bits(*operations):
    """For a circuit with one outcome, whose keys do not alternate."""
    circuit = cirq.Circuit(operations, strategy=cirq.InsertStrategy.NEW)
    records = cirq.Simulator().run(circuit).records.values()
    text = " ".join("".join(str(int(bit)) for bit in bits) for each in records for bits in each[0])
    assert pl.simulate(circuit, shots=20).counts == {text[::-1]: 20}


def test_measurements():
    same_bits(cirq.X(A), cirq.measure(A, B, C, key="m", invert_mask=(True, True)))
    same_bits(cirq.X(A), cirq.measure(A, key="m"), cirq.X(A), cirq.measure(A, key="m"))
    same_bits(cirq.X(A), cirq.measure(A, key="m"), cirq.reset(A), cirq.measure(A, key="r"))
    same_bits(cirq.H(A), cirq.CNOT(A, B), cirq.measure_single_paulistring(cirq.Y(A) * cirq.Y(B)))
    body = cirq.FrozenCircuit(
        cirq.X(A), cirq.measure(A, key="m"), cirq.X(B).with_classical_controls("m")
    )
    for ids in (True, False):
        repeated = cirq.CircuitOperation(body, repetitions=3, use_repetition_ids=ids)
        same_bits(repeated, cirq.measure(B, key="r"))
    inverted = cirq.Circuit(cirq.measure(A, invert_mask=(True,)))
    assert_allclose(pl.simulate(inverted, state=True).state, [1, 0])


@pytest.mark.parametrize(
    "condition",
    [
        "m",
        cirq.KeyCondition(cirq.MeasurementKey("m"), index=0),
        cirq.BitMaskKeyCondition("m", bitmask=2, target_value=2, equal_target=True),
        cirq.BitMaskKeyCondition("m", target_value=1),
        sympy.Eq(M, 2),
        (M > 0) & ~sympy.Eq(M, 3),
        sympy.Eq(sympy.Mod(3 * M - 1, 4), 1),
        sympy.Xor(sympy.Eq(sympy.IndexedBase("m")[0], 1), sympy.Eq(sympy.IndexedBase("m")[1], 0)),
    ],
    ids=str,
)
def test_a_condition_guards_the_whole_gate(condition):
    guarded = cirq.CircuitOperation(cirq.FrozenCircuit(cirq.X(C), cirq.CNOT(C, D)))
    for flips in ([], [A], [B], [A, B]):
        same_bits(
            cirq.measure(A, B, key="m", invert_mask=(not flips,)),
            *cirq.X.on_each(flips),
            cirq.measure(A, B, key="m"),
            guarded.with_classical_controls(condition),
            cirq.measure(C, D, key="r"),
        )


@pytest.mark.parametrize(
    ("words", "operation"),
    [
        ("qudit", cirq.XPowGate(dimension=3)(cirq.LineQid(0, 3))),
        ("KrausChannel records", cirq.KrausChannel([np.eye(2)], key="k")(A)),
        ("before it is measured", cirq.X(A).with_classical_controls("m")),
    ],
)
def test_what_cannot_be_represented_is_refused_by_name(words, operation):
    with pytest.raises(ValueError, match=words):
        pl.simulate(cirq.Circuit(operation))
