"""The Qiskit back end and primitives, against Aer and Qiskit's own reference primitives."""

import pickle
import warnings

import numpy as np
import pytest

qiskit = pytest.importorskip("qiskit")

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, transpile  # noqa: E402
from qiskit.circuit import Parameter  # noqa: E402
from qiskit.circuit.library import efficient_su2  # noqa: E402
from qiskit.circuit.random import random_circuit  # noqa: E402
from qiskit.exceptions import QiskitError  # noqa: E402
from qiskit.primitives import StatevectorEstimator, StatevectorSampler  # noqa: E402
from qiskit.providers import BackendV2, JobStatus  # noqa: E402
from qiskit.providers.fake_provider import GenericBackendV2  # noqa: E402
from qiskit.quantum_info import Operator, Pauli, SparsePauliOp, Statevector  # noqa: E402

import paddle_like as pl  # noqa: E402
from paddle_like.qiskit import Backend, Estimator, Sampler  # noqa: E402


@pytest.fixture
def aer():
    return pytest.importorskip("qiskit_aer")


@pytest.fixture
def model(aer):
    made = aer.noise.NoiseModel()
    made.add_all_qubit_quantum_error(aer.noise.depolarizing_error(0.2, 2), "cx")
    made.add_all_qubit_quantum_error(aer.noise.amplitude_damping_error(0.1), "sx")
    return made


def distance(first, second):
    shots = sum(first.values()), sum(second.values())
    keys = {*first, *second}
    return sum(abs(first.get(k, 0) / shots[0] - second.get(k, 0) / shots[1]) for k in keys) / 2


def bell():
    circuit = QuantumCircuit(2)
    circuit.h(0)
    circuit.cx(0, 1)
    return circuit


def teleport():
    circuit = QuantumCircuit(
        QuantumRegister(3), ClassicalRegister(2, "m"), ClassicalRegister(1, "o")
    )
    circuit.ry(1, 0)
    circuit.h(1)
    circuit.cx([1, 0], [2, 1])
    circuit.h(0)
    circuit.measure([0, 1], [0, 1])
    with circuit.if_test((1, 1)):
        circuit.x(2)
    with circuit.if_test((0, 1)):
        circuit.z(2)
    return circuit


def assert_same_data(ours, theirs):
    assert type(ours).__name__ == type(theirs).__name__
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            assert_same_data(ours[key], theirs[key])
    else:
        np.testing.assert_allclose(ours, theirs, atol=1e-10)


def test_counts_and_memory_have_aers_spelling_and_distribution(aer):
    circuit = teleport()
    circuit.measure(2, 2)
    backend = Backend(seed_simulator=3)
    assert isinstance(backend, BackendV2)
    job = backend.run([transpile(circuit, backend), bell()], shots=4000, memory=True)
    assert job.status() == JobStatus.DONE and job.backend() is backend
    counts = job.result().get_counts(circuit)
    theirs = aer.AerSimulator().run(circuit, shots=4000, seed_simulator=1).result().get_counts()
    assert distance(counts, theirs) < 0.05
    memory = job.result().get_memory(0)
    assert {bits: memory.count(bits) for bits in counts} == counts
    assert job.result().data(1) == {}


def test_a_seed_repeats_a_job_whose_circuits_differ_from_each_other():
    circuit = random_circuit(4, 3, seed=1, measure=True)
    first, second = (Backend().run([circuit] * 2, seed_simulator=5).result() for _ in range(2))
    assert first.get_counts() == second.get_counts()
    assert first.get_counts(0) != first.get_counts(1)
    again = Backend(seed_simulator=first.results[1].seed_simulator).run(circuit)
    assert again.result().get_counts() == first.get_counts(1)


def test_parameter_binds_give_an_experiment_for_each_value():
    angle = Parameter("a")
    circuit = QuantumCircuit(1, 2)
    circuit.rx(angle, 0)
    circuit.measure(0, 1)
    result = Backend().run(circuit, parameter_binds=[{angle: [0, np.pi]}], shots=5).result()
    assert result.get_counts() == [{"00": 5}, {"10": 5}]
    job = Backend().run(circuit)
    assert job.status() == JobStatus.ERROR
    with pytest.raises(QiskitError, match="parameter a"):
        job.result()


@pytest.mark.parametrize(
    "option, named",
    [
        ({"method": "stabilizer"}, "stabilizer"),
        ({"device": "Thrust"}, "Thrust"),
        ({"precision": "half"}, "half"),
        ({"blocking_enable": True}, "blocking_enable"),
        ({"shots": 0}, "shots"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused_by_name(option, named):
    for use in (Backend, Backend().set_options, lambda **x: Backend().run(bell(), **x)):
        with pytest.raises((ValueError, AttributeError), match=named):
            use(**option)


def test_the_gpu_is_used_or_refused():
    if pl.gpu_count() == 0:
        with pytest.raises(pl.Error, match="GPU"):
            Backend(device="GPU")
        return
    circuit = random_circuit(12, 4, seed=2)
    values = [
        Estimator(options={"backend_options": {"device": device}}).run([(circuit, "XYZI" * 3)])
        for device in ("CPU", "GPU")
    ]
    assert values[0].result()[0].data.evs == pytest.approx(
        values[1].result()[0].data.evs, abs=1e-12
    )
    circuit.measure_all()
    assert Backend(device="GPU").run(circuit).result().results[0].metadata["device"] == "GPU"


@pytest.mark.parametrize("method", ["statevector", "density_matrix", "noisy"])
def test_saved_values_are_aers(aer, model, method):
    circuit = QuantumCircuit(5, 1, global_phase=0.3)
    for step in range(2):
        part = transpile(random_circuit(5, 2, seed=step), basis_gates=["rz", "sx", "cx"])
        circuit.compose(part, inplace=True)
        operator = SparsePauliOp(["XY", "ZI", "II"], [0.5, 2, 1])
        circuit.save_expectation_value(operator, [3, 0], label=f"e{step}")
        circuit.save_expectation_value_variance(operator, [1, 2], label=f"v{step}")
        circuit.save_probabilities([4, 1], label=f"p{step}")
        circuit.save_probabilities_dict([2, 0, 3], label=f"d{step}")
        circuit.save_density_matrix([2, 0], label=f"r{step}")
        circuit.save_density_matrix([2, 0, 4, 1, 3], label=f"whole{step}")
        circuit.save_amplitudes_squared([3, 8], label=f"s{step}")
    circuit.save_state()
    options = {"method": "density_matrix", "noise_model": model if method == "noisy" else None}
    if method == "statevector":
        options["method"] = method
        circuit.save_amplitudes([3, 8])
        circuit.save_statevector_dict(label="dict")
        circuit.save_expectation_value(Pauli("Z"), [0], conditional=True)
    ours = Backend(**options)
    theirs = aer.AerSimulator(**options).run(circuit).result().data()
    assert_same_data(ours.run(circuit).result().data(), {"counts": {"0x0": 1024}} | theirs)
    assert transpile(circuit, ours).count_ops()["save_expval_var"] == 2


def test_shots_go_on_from_a_saved_state(aer):
    circuit = QuantumCircuit(8)
    circuit.x(7)
    circuit.save_statevector()
    circuit.cx(7, 0)
    circuit.measure_all()
    result = Backend(precision="single").run(circuit, shots=3).result()
    assert result.get_statevector() == Statevector.from_label("10000000")
    assert result.get_counts() == {"10000001": 3}


def test_a_saved_state_has_the_qubits_of_the_circuit_before_routing(aer):
    circuit = random_circuit(3, 4, seed=5)
    wanted = Statevector(circuit)
    circuit.save_statevector()
    backend = Backend(coupling_map=[[0, 1], [1, 2], [2, 3]], basis_gates=["u", "cz"])
    ready = transpile(circuit, backend, initial_layout=[3, 0, 1], seed_transpiler=1)
    assert backend.run(ready).result().get_statevector() == wanted


def test_a_unitary_is_saved_and_a_state_set(aer):
    circuit = random_circuit(3, 3, seed=4)
    wanted = Operator(circuit)
    circuit.save_unitary()
    assert Backend(method="unitary").run(circuit).result().get_unitary() == wanted
    circuit = QuantumCircuit(2)
    circuit.set_statevector([0, 0.6, 0.8j, 0])
    circuit.save_statevector()
    assert Backend().run(circuit).result().get_statevector() == Statevector([0, 0.6, 0.8j, 0])


def test_a_save_after_a_measurement_is_the_average_over_its_results(aer):
    circuit = teleport()
    circuit.save_expectation_value(Pauli("X"), [2], label="teleported")
    circuit.measure(2, 2)
    circuit.save_expectation_value(Pauli("X"), [2], label="collapsed")
    data = Backend().run(circuit).result().data()
    assert (data["teleported"], data["collapsed"]) == pytest.approx((np.sin(1), 0))


def test_a_vector_that_is_saved_after_a_loop_belongs_to_its_shot(aer):
    circuit = QuantumCircuit(3, 3)
    with circuit.while_loop((circuit.clbits[0], 0)):
        circuit.h(0)
        circuit.measure(0, 0)
        circuit.x(1)
    circuit.h(2)
    circuit.measure(2, 2)
    circuit.save_statevector(pershot=True)
    circuit.measure(1, 1)
    data = Backend(seed_simulator=1).run(circuit, shots=40, memory=True).result().data()
    for state, bits in zip(data["statevector"], data["memory"], strict=True):
        assert state.equiv(Statevector.from_int(int(bits, 16), 8))


def test_a_saved_vector_is_that_of_the_shot_whose_bits_are_counted(aer):
    circuit = teleport()
    circuit.save_statevector(pershot=True)
    circuit.save_probabilities([0, 1], conditional=True)
    circuit.measure(2, 2)
    circuit.save_statevector(label="last")
    result = Backend(seed_simulator=1).run(circuit, shots=40, memory=True).result()
    data = result.data()
    for state, bits in zip(data["statevector"], data["memory"], strict=True):
        wanted = np.kron([np.cos(0.5), np.sin(0.5)], np.eye(4)[int(bits, 16) % 4])
        assert state.equiv(Statevector(wanted))
    assert_same_data(data["probabilities"], {hex(at): np.eye(4)[at] for at in range(4)})
    assert data["last"].equiv(Statevector.from_int(int(data["memory"][-1], 16), 8))
    circuit = bell().measure_all(inplace=False)
    circuit.save_statevector()
    for seed in range(6):
        result = Backend(seed_simulator=seed).run(circuit, shots=1).result()
        assert result.get_statevector().to_dict() == pytest.approx(result.get_counts())


def test_a_model_limits_the_gates_and_gives_aers_counts(aer, model):
    circuit = random_circuit(3, 4, seed=3, measure=True)
    for method in ("automatic", "statevector", "density_matrix"):
        backend = Backend(noise_model=model, method=method, shots=8000, seed_simulator=1)
        ready = transpile(circuit, backend, seed_transpiler=1)
        assert ready.count_ops().keys() <= {*model.basis_gates, "measure", "barrier"}
        theirs = aer.AerSimulator(noise_model=model).run(ready, shots=8000, seed_simulator=1)
        assert (
            distance(backend.run(ready).result().get_counts(), theirs.result().get_counts()) < 0.04
        )
    unmatched = QuantumCircuit(1)
    unmatched.measure_all()
    with pytest.warns(UserWarning, match="matches nothing"):
        assert backend.run(unmatched, shots=2).result().get_counts() == {"0": 2}


@pytest.mark.parametrize("save", ["save_density_matrix", "save_statevector", "save_probabilities"])
def test_a_circuit_with_saves_warns_once_if_the_noise_matches_none_of_it(aer, save):
    model = aer.noise.NoiseModel()
    model.add_all_qubit_quantum_error(aer.noise.pauli_error([("X", 1.0)]), "z")
    backend = Backend(noise_model=model, shots=4)
    for gate, count, bits in (("s", 1, "1"), ("z", 0, "0")):
        circuit = QuantumCircuit(1, 1)
        circuit.x(0)
        getattr(circuit, save)()
        getattr(circuit, gate)(0)
        circuit.measure(0, 0)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            assert backend.run(circuit).result().get_counts() == {bits: 4}
        assert sum("matches nothing" in str(each.message) for each in caught) == count


def test_from_backend_has_the_devices_target_and_noise(aer):
    line = [[at, at + 1] for at in range(5)]
    device = GenericBackendV2(6, coupling_map=line, seed=1)
    backend = pickle.loads(pickle.dumps(Backend.from_backend(device)))
    assert backend.num_qubits == 6 and backend.coupling_map == device.coupling_map
    circuit = QuantumCircuit(3)
    circuit.x(0)
    circuit.ccx(0, 1, 2)
    circuit.measure_all()
    ready = transpile(circuit, backend, seed_transpiler=1)
    counts = backend.run(ready, shots=8000, seed_simulator=1).result().get_counts()
    theirs = aer.AerSimulator.from_backend(device).run(ready, shots=8000, seed_simulator=1)
    assert len(counts) > 1 and distance(counts, theirs.result().get_counts()) < 0.015
    bits = Sampler.from_backend(device, seed=1).run([ready], shots=8000).result()[0].data.meas
    assert distance(bits.get_counts(), counts) < 0.015


def test_a_coupling_map_and_basis_gates_make_the_target():
    backend = Backend(coupling_map=[[0, 1], [1, 2]], basis_gates=["u", "cz"])
    circuit = QuantumCircuit(3)
    circuit.ccx(0, 1, 2)
    ready = transpile(circuit, backend, initial_layout=[0, 1, 2], seed_transpiler=1)
    assert ready.count_ops().keys() == {"u", "cz"}
    assert all(
        each.qubits[0]._index + each.qubits[-1]._index != 2 for each in ready.get_instructions("cz")
    )


@pytest.mark.parametrize("width", [4, 40])
def test_sampler_agrees_with_the_reference(random, width):
    registers = ClassicalRegister(2, "low"), ClassicalRegister(11, "high")
    narrow, wide = (QuantumCircuit(QuantumRegister(n), *registers) for n in (4, width))
    for circuit in (narrow, wide):
        circuit.compose(efficient_su2(4, reps=1), range(4), inplace=True)
        circuit.measure([0, 2, 3, 1, 1], [1, 0, 11, 3, 12])
    values = random.uniform(0, 6, (2, 1, narrow.num_parameters))
    ours = Sampler(seed=1).run([(wide, values), (wide, values[0, 0], 7)], shots=3000).result()
    theirs = StatevectorSampler(seed=1).run([(narrow, values)], shots=3000).result()[0]
    assert ours[0].metadata == theirs.metadata and ours[0].data.shape == (2, 1)
    assert [*ours[0].data] == [*theirs.data]
    assert ours[1].data.high.array.shape == (7, 2)
    assert ours[0].data.high.array.shape == theirs.data.high.array.shape
    for at in np.ndindex(2, 1):
        assert (
            distance(ours[0].join_data().get_counts(at), theirs.join_data().get_counts(at)) < 0.07
        )
    assert Sampler(seed=1).run([(wide, values, 3000)]).result()[0].data.low == ours[0].data.low


def test_sampler_runs_dynamic_circuits_with_shots_in_no_order():
    circuit = teleport()
    circuit.measure(2, 2)
    data = Sampler(seed=2).run([circuit], shots=4000).result()[0].data
    assert data.o.array.mean() == pytest.approx(np.sin(0.5) ** 2, abs=0.03)
    assert len(set(data.m.get_bitstrings()[:30])) == 4


@pytest.mark.parametrize("shapes", [((), ()), ((3, 1), (2,)), ((20,), (20,)), ((), (2, 2))])
@pytest.mark.parametrize("precision", [None, 0.1])
def test_estimator_agrees_with_the_reference(random, shapes, precision):
    circuit = efficient_su2(3, reps=1)
    values = random.uniform(0, 6, (*shapes[0], circuit.num_parameters))
    observables = np.empty(shapes[1], object)
    for at in np.ndindex(shapes[1]):
        observables[at] = {"".join(random.choice([*"IXYZ"], 3)): random.normal() for _ in range(3)}
    pub = circuit, observables.tolist(), values
    ours, theirs = (
        kind(seed=4).run([pub], precision=precision).result()[0]
        for kind in (Estimator, StatevectorEstimator)
    )
    assert ours.metadata == theirs.metadata and ours.data.shape == theirs.data.shape
    np.testing.assert_allclose(ours.data.evs, theirs.data.evs, atol=1e-12, strict=True)
    np.testing.assert_array_equal(ours.data.stds, theirs.data.stds, strict=True)


def test_estimator_averages_noise_and_measurements(model):
    exact = Estimator(options={"backend_options": {"noise_model": model}})
    assert exact.run([(bell(), "ZZ")]).result()[0].data.evs == pytest.approx(0.8)
    exact.options.run_options = {"method": "statevector", "shots": 4000, "seed_simulator": 1}
    data = exact.run([(bell(), "ZZ")]).result()[0].data
    assert 0 < data.stds < 0.02 and abs(data.evs - 0.8) < 4 * data.stds
    circuit = teleport()
    circuit.ry(Parameter("a"), 2)
    found = Estimator().run([(circuit, "ZII", [[0], [1]])]).result()[0].data.evs
    assert found == pytest.approx(np.cos([1, 2]))
    with pytest.raises(QiskitError, match="measurements"):
        Estimator().run([(bell().measure_all(inplace=False), "ZZ")]).result()


def test_wide_probabilities_need_neither_idle_qubits_nor_a_density_matrix(aer):
    for width, active, measures in ((40, 10, False), (18, 18, True)):
        circuit = QuantumCircuit(width, 1)
        circuit.h(0)
        circuit.cx(0, range(1, active))
        if measures:
            circuit.measure(0, 0)
        circuit.save_probabilities_dict(range(active))
        data = Backend(seed_simulator=1).run(circuit, shots=16).result().data()
        ones = data["counts"].get("0x1", 0) / 16 if measures else 0.5
        assert data["probabilities"] == pytest.approx({0: 1 - ones, 2**active - 1: ones})


def test_a_noisy_state_is_saved_from_a_circuit_that_is_scheduled_for_a_large_device(aer):
    line = qiskit.transpiler.CouplingMap.from_line(127)
    device = GenericBackendV2(127, coupling_map=line, noise_info=True, seed=1)
    circuit = QuantumCircuit(5)
    circuit.h(0)
    for qubit in range(4):
        circuit.cx(qubit, qubit + 1)
    circuit.delay(200_000, 2)
    places = [104, 103, 102, 101, 100]
    scheduled = transpile(circuit, device, initial_layout=places, scheduling_method="alap")
    assert scheduled.count_ops()["delay"] > 120
    scheduled.save_density_matrix(places)
    model = aer.noise.NoiseModel.from_backend(device)
    found = Backend(noise_model=model).run(scheduled).result().data()["density_matrix"]

    # The reference has no idle qubit to drop.
    scheduled.data = [x for x in scheduled.data if scheduled.find_bit(x.qubits[0]).index in places]
    peer = aer.AerSimulator(method="density_matrix", noise_model=model)
    expected = peer.run(scheduled).result().data()["density_matrix"]
    assert expected.purity().real < 0.9
    np.testing.assert_allclose(found.data, expected.data, atol=1e-10)


@pytest.mark.parametrize(
    "routing", [{}, {"coupling_map": [[0, 1], [1, 2]], "initial_layout": [1, 2, 0]}]
)
def test_a_saved_unitary_follows_its_qubits_through_transpile(aer, routing):
    circuit = QuantumCircuit(3)
    circuit.h(0)
    circuit.swap(0, 1)
    circuit.cx(1, 2)
    circuit.ry(0.3, 2)
    expected = Operator(circuit)
    circuit.save_unitary()
    backend = Backend(coupling_map=routing.get("coupling_map"))
    moved = transpile(circuit, backend, initial_layout=routing.get("initial_layout"))
    assert backend.run(moved).result().get_unitary().equiv(expected)


def test_options_that_are_set_later_count_or_are_refused():
    sampler = Sampler()
    sampler.options.default_shots = 10
    circuit = bell().measure_all(inplace=False)
    assert sampler.run([circuit]).result()[0].data.meas.num_shots == 10
    sampler.options.twirling = True
    with pytest.raises(AttributeError, match="twirling"):
        sampler.run([circuit])
