"""Qiskit's circuits, against its Statevector."""

import inspect
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose

import paddle_like as pl

pytest.importorskip("qiskit")
from qiskit import QuantumCircuit, QuantumRegister, transpile  # noqa: E402
from qiskit import circuit as qc  # noqa: E402
from qiskit import quantum_info as info  # noqa: E402
from qiskit.circuit import library as lib  # noqa: E402
from qiskit.circuit.classical import expr, types  # noqa: E402
from scipy.linalg import expm  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:::scipy")


def scrambled(qubits, random):
    circuit = QuantumCircuit(qubits, global_phase=0.3)
    for qubit in range(qubits):
        circuit.u(*random.uniform(0, 3, 3), qubit)
    for qubit in range(1, qubits):
        circuit.cx(qubit - 1, qubit)
    return circuit


def placed(gate, random):
    circuit = scrambled(gate.num_qubits + 1, random)
    circuit.append(gate, random.permutation(circuit.num_qubits)[1:].tolist())
    return circuit


def same_state(circuit, **flags):
    got = pl.simulate(circuit, state=True, **flags).state
    assert_allclose(got, info.Statevector(circuit).data, rtol=0, atol=1e-12)


def unitary(qubits, random):
    return info.random_unitary(2**qubits, seed=random).data


def vector(qubits, random):
    return info.random_statevector(2**qubits, seed=random).data


ARGUMENTS = {
    "BitFlipOracleGate": lambda r: ["(a & ~b) | c"],
    "PhaseOracleGate": lambda r: ["(a & ~b) | c"],
    "BitwiseXorGate": lambda r: [3, 5],
    "DiagonalGate": lambda r: [list(np.exp(1j * r.uniform(0, 6, 8)))],
    "ExactReciprocalGate": lambda r: [2, 0.4],
    "GraphStateGate": lambda r: [[[0, 1, 1], [1, 0, 0], [1, 0, 0]]],
    "HamiltonianGate": lambda r: [info.random_hermitian(4, seed=r), 0.7],
    "IntegerComparatorGate": lambda r: [2, 1],
    "Isometry": lambda r: [unitary(2, r)[:, :2], 0, 0],
    "LinearAmplitudeFunctionGate": lambda r: [2, 1.0, 0.0, (0, 1), (0, 1)],
    "LinearFunction": lambda r: [[[1, 1, 0], [0, 1, 1], [0, 0, 1]]],
    "MCGupDiag": lambda r: [unitary(1, r), 2, 0, 0],
    "MCMTGate": lambda r: [lib.RYGate(0.4), 2, 2],
    "PauliEvolutionGate": lambda r: [info.SparsePauliOp(["XY", "ZI", "II"], [1, 0.7, 2]), 1.3],
    "PauliGate": lambda r: ["XIYZ"],
    "PauliProductRotationGate": lambda r: [info.Pauli("XIY"), 0.7],
    "PermutationGate": lambda r: [[2, 0, 3, 1]],
    "PiecewiseChebyshevGate": lambda r: [np.sin, 2],
    "PiecewiseLinearPauliRotationsGate": lambda r: [2, [0, 2], [0.3, 0.5], [0.1, 0.2]],
    "PiecewisePolynomialPauliRotationsGate": lambda r: [2, [0, 2], [[0.1, 0.2], [0.3, 0.4]]],
    "QuadraticFormGate": lambda r: [2, [[1, 0], [0, 1]], [1, 0], 0],
    "StatePreparation": lambda r: [vector(2, r)],
    "UCGate": lambda r: [[unitary(1, r) for _ in range(4)]],
    "UCPauliRotGate": lambda r: [r.uniform(0, 6, 4).tolist(), "Y"],
    "UniformSuperpositionGate": lambda r: [5, 3],
    "UnitaryGate": lambda r: [unitary(2, r)],
}
CLASSES = [
    name
    for name, each in vars(lib).items()
    if inspect.isclass(each) and issubclass(each, qc.Instruction)
    if name not in ("Measure", "Reset", "Barrier", "Initialize", "PauliProductMeasurement")
]


def draw(name, random, angle=None):
    kind = getattr(lib, name)
    if name in ARGUMENTS:
        return kind(*ARGUMENTS[name](random))
    arguments = []
    for key, parameter in list(inspect.signature(kind.__init__).parameters.items())[1:]:
        if key == "num_ctrl_qubits":
            arguments.append(3)
        elif parameter.default is parameter.empty and parameter.kind != parameter.VAR_KEYWORD:
            if key.startswith("num_"):
                arguments.append(2)
            else:
                number = angle or (lambda: random.uniform(-7, 7))
                arguments.append([number() for _ in range(4)] if "list" in key else number())
        elif key == "beta":
            arguments.append(angle() if angle else random.uniform(-7, 7))
    return kind(*arguments)


@pytest.mark.parametrize("name", CLASSES)
def test_every_gate_class_with_controls_powers_and_inverses(name):
    random = np.random.default_rng(zlib.crc32(name.encode()))
    gate = draw(name, random)
    if name == "WeightedSumGate":  # Statevector refuses it too
        with pytest.raises(ValueError, match="WeightedSum is not supported"):
            pl.simulate(placed(gate, random))
        return
    forms = [gate]
    if gate.num_qubits <= 4:
        both = [qc.InverseModifier(), qc.ControlModifier(2, ctrl_state=1)]
        forms += [
            qc.AnnotatedOperation(gate, both),
            qc.AnnotatedOperation(gate, [qc.PowerModifier(0.3), qc.ControlModifier(1)]),
            qc.AnnotatedOperation(gate, qc.PowerModifier(-2)),
        ]
    if gate.num_qubits <= 2 and isinstance(gate, qc.Gate):
        forms += [gate.inverse(), gate.power(0.7), gate.control(1, ctrl_state=0, annotated=False)]
    for form in forms:
        same_state(placed(form, random))


@pytest.mark.parametrize("name", sorted(lib.get_standard_gate_name_mapping()))
def test_standard_gates_with_symbols(name, random):
    sample = lib.get_standard_gate_name_mapping()[name]
    if not isinstance(sample, qc.Gate):
        sample = lib.XGate()
    symbols = qc.ParameterVector("a", len(sample.params))
    gate = sample.base_class(*[2 * each - 0.1 for each in symbols])
    circuit = placed(gate, random)
    circuit.append(gate.inverse(annotated=True).control(1, annotated=True), circuit.qubits)
    same_when_applied(circuit, random.uniform(-3, 3, len(symbols)))


def same_when_applied(circuit, values, name="ApplyCircuit"):
    state = np.eye(1, 2**circuit.num_qubits, dtype=complex)[0]
    pl.call(name, np.array(values, float), circuit=circuit, out=state)
    expected = info.Statevector(circuit.assign_parameters(values)).data
    assert_allclose(state, expected, rtol=0, atol=1e-12)


def test_expressions(random):
    a, b = qc.Parameter("a"), qc.Parameter("b")
    circuit = scrambled(1, random)
    circuit.global_phase = a * b
    for angle in [
        1 / 3 - a,
        2 / (a + b) - (a - b) / 7,
        (a * b) / (a - 2 * b),
        2**a + b**2 + (a + 1) ** (b / 2),
        (a.sin() * b.cos() + a.tan()).exp() - (a + b).log(),
        a.arcsin() - b.arccos() * (a - b).arctan(),
        (a - b).abs() + (a - b).sign() + a.conjugate(),
        -(a * a).subs({a: b + 1}),
    ]:
        circuit.rx(angle, 0)
        circuit.t(0)
    same_when_applied(circuit, [0.3, 0.8])


def test_parameters_by_vector_name_and_element():
    weights = qc.ParameterVector("w", 2)
    circuit = QuantumCircuit(1)
    circuit.ry(weights[0] + 2 * weights[1], 0)
    for given in ({weights: [0.5, 0.25]}, {"w": (0.5, 0.25)}, {weights[1]: 0.25, "w[0]": 0.5}):
        result = pl.simulate(circuit, parameters=given, observables="Z0")
        assert_allclose(result.expectations, [np.cos(1)])
    for words, given in [
        (r"w\[1\] has no value", {weights[0]: 1}),
        ("needs 2 values", {weights: [1, 2, 3]}),
        ("given twice", {weights: [1, 2], weights[0]: 3}),
        ("must be real", {weights: np.array([1, 2j])}),
    ]:
        with pytest.raises(ValueError, match=words):
            pl.simulate(circuit, parameters=given)


def test_a_gate_is_known_by_its_type(random):
    class Root(qc.Gate):
        def __array__(self, dtype=None, copy=None):
            return np.array([[1, 1j], [1j, 1]]) / np.sqrt(2)

    class Backwards(lib.RXGate):
        def __array__(self, dtype=None, copy=None):
            return lib.RXGate(-self.params[0]).to_matrix()

    body = QuantumCircuit(2, name="iswap", global_phase=1)
    body.x(0)
    renamed = lib.RZGate(0.4)
    renamed.name = "ry"
    for gate in (Root("x", 1, []), Backwards(0.4), body.to_gate(), renamed):
        same_state(placed(gate, random))
    with pytest.raises(ValueError, match="instruction h is not supported"):
        pl.simulate(placed(qc.Gate("h", 1, []), random))


def test_small_angles_are_not_rounded_away(random):
    for qubits, repeats in ((2, 100), (7, 2)):
        circuit = scrambled(qubits, random)
        near = expm(1e-6j * info.random_hermitian(2**qubits, seed=1).data)
        for _ in range(repeats):
            circuit.unitary(near, range(qubits))
        same_state(circuit)


@pytest.mark.parametrize(
    "make",
    [
        lambda r: lib.MultiplierGate(2),
        lambda r: lib.QFTGate(7),
        lambda r: lib.UnitaryGate(unitary(8, r)),
        lambda r: lib.HamiltonianGate(info.random_hermitian(128, seed=r), 0.3),
        lambda r: lib.MCXGate(7, ctrl_state=0b1011010),
        lambda r: lib.MCPhaseGate(0.3, 7, ctrl_state=5),
        lambda r: lib.PermutationGate(r.permutation(8)),
        lambda r: lib.PauliProductRotationGate(info.Pauli("XYZIXYZ"), 0.4),
        lambda r: lib.DiagonalGate(list(np.exp(1j * r.uniform(0, 6, 128)))),
        lambda r: qc.AnnotatedOperation(lib.QFTGate(7), qc.PowerModifier(-3)),
        lambda r: info.random_clifford(3, seed=1),
        lambda r: info.random_clifford(7, seed=1),
    ],
)
def test_wide_gates_and_cliffords(make, random):
    same_state(placed(make(random), random))


def hamiltonian(qubits, terms, random, letters="IXYZ"):
    labels = ["".join(random.choice(list(letters), qubits)) for _ in range(terms)]
    return info.SparsePauliOp(labels, random.normal(size=terms))


@pytest.mark.parametrize("device", ["cpu", "gpu"])
@pytest.mark.parametrize("letters", ["IXYZ", "IY", "IIIXZ"])
@pytest.mark.parametrize("qubits", [3, 7])
def test_pauli_evolution_is_the_exponential(request, device, qubits, letters, random):
    if device == "gpu":
        request.getfixturevalue("gpu")
    operator = hamiltonian(qubits, 6, random, letters)
    for time in (1e-11, -0.8, 40):
        same_state(placed(lib.PauliEvolutionGate(operator, time), random), device=device)
    gate = lib.PauliEvolutionGate([operator[:2], operator[2:]], 0.6)
    same_state(placed(gate.control(1, ctrl_state=0), random), device=device)
    symbolic = placed(lib.PauliEvolutionGate(operator, 2 * qc.Parameter("t")), random)
    same_when_applied(symbolic, [0.7])
    same_when_applied(symbolic, [0.7], "ApplyCircuit-REF")


def test_evolution_with_projectors_and_on_ranks(random):
    terms = [("+Xl", (0, 1, 2), 0.5), ("1Z", (1, 2), 2), ("r0", (0, 1), -1)]
    operator = info.SparseObservable.from_sparse_list(terms, 3)
    same_state(placed(lib.PauliEvolutionGate(operator, 0.9), random))
    series = placed(lib.PauliEvolutionGate(hamiltonian(9, 6, random), 1), random)
    with pytest.raises(pl.Error, match="cannot be split over ranks"):
        pl.simulate(series, plan_only=True, ranks=2)


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_initialize(request, device, random):
    if device == "gpu":
        request.getfixturevalue("gpu")
    circuit = QuantumCircuit(20)
    order = random.permutation(20).tolist()
    circuit.initialize(vector(7, random), order[:7])
    circuit.initialize(vector(7, random), order[7:14])
    circuit.initialize(vector(2, random), order[14:16])
    circuit.initialize("-l", order[16:18])
    circuit.initialize(2, order[18:])
    circuit.cx(order[0], order[19])
    same_state(circuit, device=device)
    with pytest.raises(pl.Error, match="reset"):
        pl.Function("ApplyCircuit", circuit=circuit)

    again = QuantumCircuit(7, 7)
    again.initialize(np.eye(128)[77])
    again.measure(0, 0)
    again.initialize(np.eye(128)[100])
    again.measure(range(1, 7), range(1, 7))
    assert pl.simulate(again, shots=3, device=device).counts == {"1100101": 3}


def test_idle_qubits_take_no_memory():
    circuit = QuantumCircuit(127)
    circuit.x(88)
    circuit.cx(88, 103)
    circuit.id(range(127))
    circuit.delay(10, range(127))
    text = "".join("1" if qubit in (88, 103) else "0" for qubit in reversed(range(127)))
    result = pl.simulate(circuit, shots=5, top=3, observables="Z88 Z126,Z103 X5 + 2 Z0")
    assert (result.qubits, result.counts, result.expectations) == (127, {text: 5}, [-1, 2])
    assert result.top == {text: 1, "0" * 127: 0, "0" * 126 + "1": 0}
    with pytest.raises(pl.Error, match="qubit 127, but the circuit has 127"):
        pl.simulate(circuit, observables="Z127")
    with pytest.raises(pl.Error, match="needs 127 qubits"):
        pl.simulate(circuit, state=True)
    circuit.measure_all()
    assert pl.simulate(circuit, shots=5).counts == {text: 5}

    small = QuantumCircuit(2)
    small.x(0)
    laid_out = transpile(small, coupling_map=[[0, 1], [1, 2]], initial_layout=[1, 2])
    same_state(laid_out)


def test_loose_and_shared_classical_bits():
    circuit = QuantumCircuit(QuantumRegister(3), [qc.Clbit()], qc.ClassicalRegister(2))
    circuit.add_register(crossed := qc.ClassicalRegister(bits=circuit.clbits[::-2]))
    circuit.x(0)
    circuit.measure(0, 0)
    with circuit.if_test((crossed, 2)) as otherwise:
        circuit.x(1)
    with otherwise:
        circuit.x(2)
    circuit.measure([1, 2], [1, 2])
    assert pl.simulate(circuit, shots=5).counts == {"01 1": 5}


def uint(value, width):
    return expr.lift(value, types.Uint(width))


@pytest.mark.parametrize(
    ("make", "holds"),
    [
        (lambda c: expr.equal(expr.shift_left(uint(1, 2), c), 0), {2, 3}),
        (lambda c: expr.equal(expr.bit_not(c), 1), {2}),
        (lambda c: expr.less(expr.add(c, 3), 2), {1, 2}),
        (lambda c: expr.greater(expr.sub(c, 1), 2), {0}),
        (lambda c: expr.equal(expr.bit_xor(expr.cast(c, types.Uint(4)), 9), 10), {3}),
        (lambda c: expr.logic_and(c, expr.logic_not(expr.index(c, 1))), {1}),
        (lambda c: expr.cast(expr.cast(c, types.Uint(1)), types.Bool()), {1, 3}),
        (lambda c: (c[1], False), {0, 1}),
        (lambda c: (c, 6), set()),
    ],
)
def test_conditions_keep_their_widths(make, holds):
    bits = qc.ClassicalRegister(2)
    circuit = QuantumCircuit(QuantumRegister(3), bits, qc.ClassicalRegister(1))
    circuit.h([0, 1])
    circuit.measure([0, 1], bits)
    with circuit.if_test(make(bits)):
        circuit.x(2)
    circuit.measure(2, 2)
    expected = {f"{int(value in holds)} {value:02b}" for value in range(4)}
    assert pl.simulate(circuit, seed=1).counts.keys() == expected


def test_a_measurement_of_a_pauli_product():
    circuit = QuantumCircuit(2, 2)
    circuit.h(0)
    circuit.cx(0, 1)
    circuit.append(lib.PauliProductMeasurement(info.Pauli("YY")), [0, 1], [0])
    circuit.append(lib.PauliProductMeasurement(info.Pauli("-ZZ")), [0, 1], [1])
    assert pl.simulate(circuit, shots=20).counts == {"11": 20}


def test_what_cannot_be_represented_is_refused_by_name():
    circuit = QuantumCircuit(1)
    circuit.append(qc.Instruction("mystery", 1, 0, []), [0])
    with pytest.raises(ValueError, match="mystery"):
        pl.simulate(circuit)
