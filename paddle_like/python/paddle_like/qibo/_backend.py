"""Qibo's NumPy back end, whose circuits, probabilities and expectation values we compute."""

import operator
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy
from qibo import gates
from qibo.backends import NumpyBackend
from qibo.config import SHOT_BATCH_SIZE, raise_error
from qibo.result import CircuitResult, QuantumState

from .. import _core
from .._backends import DEVICES, Placing, probabilities, thread_count, threads
from .._function import call
from .._observables import from_strings
from .._progress import Watch
from ._deferred import DeferredState
from ._gates import Gates
from ._repeated import Repeated

#: NumPy applies a single gate to a smaller state in less time than it takes to plan one.
_LEAST_AMPLITUDES = 2**13
#: A smaller state reaches the host from a GPU in next to no time.
_LEAST_DEFERRED_QUBITS = 18


def _is_complex(state: Any) -> bool:
    return isinstance(state, numpy.ndarray) and state.dtype in (numpy.complex64, numpy.complex128)


class Backend(NumpyBackend):
    """States are NumPy's arrays. `platform` is "cpu", "gpu", or by default the faster of them."""

    def __init__(self, platform: str | None = None, dtype: Any = "complex128") -> None:
        super().__init__()
        # To Qibo's other simulators, such as Clifford's, this names the library of the arrays.
        self.name, self.platform = "paddle_like", "numpy"
        self.versions[self.name] = _core.version
        self.nthreads = thread_count()
        platform = "auto" if platform in (None, self.platform) else platform
        if platform not in DEVICES:
            raise_error(ValueError, f"platform must be one of {DEVICES}, but is {platform!r}")
        self._place(str(platform))
        self.set_dtype(dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._device, self.dtype)

    def _place(self, device: str) -> None:
        self._device = Placing(device).device
        self.device = "/GPU:0" if device == "gpu" else "/CPU:0"

    def set_device(self, device: str) -> None:
        if device != "/CPU:0" and not (device == "/GPU:0" and _core.gpu_count()):
            raise_error(ValueError, f"Device {device} is not available for {self} backend.")
        self._place(device[1:4].lower())

    def set_threads(self, nthreads: int) -> None:
        self.nthreads = nthreads

    def _writer(self, qubits: int, mixed: bool, state: Any) -> Gates | None:
        """None for real amplitudes, which stay NumPy's."""
        dtype = numpy.dtype(self.dtype)
        if state is not None:
            dtype = numpy.result_type(dtype, state.dtype)
        if dtype not in (numpy.complex64, numpy.complex128) or self.is_sparse(state):
            return None
        return Gates(self, Placing(self._device, dtype == numpy.complex64), qubits, mixed)

    def _through(self, writer: Gates, run: list[Any], state: Any) -> Any:
        """A new state. None stands for that of all zeros."""
        flat = None if state is None else numpy.ascontiguousarray(state, writer.placing.dtype)
        with threads(self.nthreads):
            flat = writer.compile(run).state(None, None if flat is None else flat.ravel())
        return flat.reshape((2**writer.qubits,) * (1 + writer.mixed))

    def _execute_circuit(self, circuit: Any, initial_state: Any = None, nshots: int = 1000) -> Any:
        qubits, state = circuit.nqubits, initial_state
        writer = self._writer(qubits, circuit.density_matrix, state)
        if writer is None:
            return super()._execute_circuit(circuit, state, nshots)
        runs = [*writer.runs(circuit.queue)]
        if not runs or not isinstance(runs[0], list):
            runs.insert(0, [])
        with Watch(len(runs)) as watch:
            for run in runs:
                is_ours = isinstance(run, list)
                state = (
                    self._through(writer, run, state) if is_ours else run.apply(self, state, qubits)
                )
                watch.advance()
        if circuit.measurements:
            result = CircuitResult(state, circuit.measurements, backend=self, nshots=nshots)
        else:
            result = QuantumState(state, backend=self)
        circuit._final_state = result
        return result

    def execute_circuit_repeated(self, circuit: Any, nshots: int, initial_state: Any = None) -> Any:
        qubits, mixed = circuit.nqubits, circuit.density_matrix
        writer = self._writer(qubits, mixed, None)
        if writer is not None and (circuit.measurements or mixed) and not circuit.accelerators:
            if (repeated := Repeated(writer, circuit)).is_possible:
                if initial_state is None:
                    initial_state = self.zero_state(qubits, density_matrix=mixed)
                with threads(self.nthreads):
                    state = self.cast(initial_state, copy=True).ravel()
                    circuit._final_state = repeated.run(state, nshots)
                return circuit._final_state
        return super().execute_circuit_repeated(circuit, nshots, initial_state)

    def apply_gate(self, gate: Any, state: Any, nqubits: int) -> Any:
        if isinstance(state, numpy.ndarray) and state.size >= _LEAST_AMPLITUDES:
            writer = self._writer(nqubits, state.ndim == 2, state)
            is_gate = not isinstance(gate, gates.M | gates.Channel)
            if writer is not None and is_gate and writer.takes(gate):
                return self._through(writer, [gate], state)
        return super().apply_gate(gate, state, nqubits)

    def calculate_probabilities(
        self, state: Any, qubits: Sequence[int], nqubits: int, density_matrix: bool = False
    ) -> Any:
        places = [nqubits - 1 - qubit for qubit in qubits][::-1]
        if density_matrix or not _is_complex(state) or len({*places}) < len(places):
            return super().calculate_probabilities(state, qubits, nqubits, density_matrix)
        with threads(self.nthreads):
            found = probabilities(state.reshape(2**nqubits), places)
        return found.astype(state.real.dtype, copy=False)

    def sample_shots(self, probabilities: Any, nshots: int) -> Any:
        """The samples of NumPy's `choice`, which takes several more passes."""
        sums = numpy.cumsum(probabilities, dtype=float)
        if not abs(sums[-1] - 1) < 1e-3 or len(sums) < _LEAST_AMPLITUDES:
            return super().sample_shots(probabilities, nshots)
        return sums.searchsorted(sums[-1] * numpy.random.random_sample(nshots), "right")

    def sample_frequencies(self, probabilities: Any, nshots: int) -> Counter[int]:
        sums = numpy.cumsum(probabilities, dtype=float)
        if not 0 < sums[-1] < numpy.inf:
            raise_error(ValueError, f"the probabilities add up to {sums[-1]}")
        found: Counter[int] = Counter()
        for first in range(0, nshots, SHOT_BATCH_SIZE):
            draws = numpy.sort(numpy.random.random_sample(min(SHOT_BATCH_SIZE, nshots - first)))
            draws *= sums[-1]
            if len(sums) > len(draws):
                found.update(sums.searchsorted(draws, "right").tolist())
            else:
                ends = [0, *draws.searchsorted(sums).tolist()]
                found.update({at: n for at, n in enumerate(map(operator.sub, ends[1:], ends)) if n})
        return Counter(dict(sorted(found.items()))) if nshots > SHOT_BATCH_SIZE else found

    def _deferred_state(self, circuit: Any) -> DeferredState | None:
        """For a large circuit of gates alone, which may run on a GPU."""
        if circuit.nqubits < _LEAST_DEFERRED_QUBITS or self._device == "cpu":
            return None
        writer = self._writer(circuit.nqubits, False, None)
        is_plain = not (circuit.density_matrix or circuit.measurements or circuit.accelerators)
        if not (is_plain and writer and all(map(writer.takes, circuit.queue))):
            return None
        if _core.gpu_count() == 0:
            return None
        return DeferredState(writer.written(circuit.queue), writer.placing, circuit.nqubits, self)

    def exp_value_observable_symbolic(
        self,
        circuit: Any,
        terms: list[str],
        term_qubits: list[tuple[int, ...]],
        term_coefficients: list[Any],
        nqubits: int,
    ) -> Any:
        if circuit._final_state is None:
            circuit._final_state = self._deferred_state(circuit)
        result = circuit._final_state or self.execute_circuit(circuit)
        is_deferred = isinstance(result, DeferredState) and not result.is_made
        state: Any = None if is_deferred else result.state()
        pairs = [*zip(terms, term_qubits, strict=True)]
        are_paulis = all(
            re.fullmatch("[IXYZ]*", "".join(t)) and len({*q}) == len(q) for t, q in pairs
        )
        is_vector = result.nqubits == nqubits and (
            is_deferred or (_is_complex(state) and state.ndim == 1)
        )
        if not (are_paulis and is_vector):
            return super().exp_value_observable_symbolic(
                circuit, terms, term_qubits, term_coefficients, nqubits
            )
        strings = (
            " ".join(f"{x}{nqubits - 1 - q}" for x, q in zip(*pair, strict=True) if x != "I")
            for pair in pairs
        )
        weights = (complex(weight).real for weight in term_coefficients)
        observable = from_strings(zip(strings, weights, strict=True))
        with threads(self.nthreads):
            if is_deferred:
                return result.expectation(observable)
            return call("Expectation", state, observables=observable)[0]


class MetaBackend:
    """Qibo loads a package's back end through this."""

    @staticmethod
    def load(platform: str | None = None, dtype: Any = "complex128") -> Backend:
        return Backend(platform, dtype)

    def list_available(self) -> dict[str, bool]:
        return {"cpu": True, "gpu": _core.gpu_count() > 0}
