"""The back end that stands in for AerSimulator."""

import datetime
import importlib
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy
from qiskit.circuit import QuantumCircuit
from qiskit.providers import BackendV2, Options
from qiskit.result import Result
from qiskit.result.models import ExperimentResult, ExperimentResultData

from .. import _core
from .._backends import threads
from .._progress import Watch
from ._experiment import Experiment
from ._job import Job
from ._runner import DEFAULTS, METHODS, Runner, checked
from ._target import target_of

#: Between the seeds of one job's circuits, so that neighbouring seeds share no stream.
_SEED_STEP = 0x9E3779B97F4A7C15


class Backend(BackendV2):
    """A simulator with Aer's options `shots`, `method`, `device`, `precision`, `memory`,
    `noise_model`, `seed_simulator`, `max_parallel_threads`, `basis_gates` and `coupling_map`.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(name="paddle_like", backend_version=_core.version)
        self._imitated: Any = None
        self._target: Any = None
        self.set_options(**options)

    @classmethod
    def from_backend(cls, backend: Any, **options: Any) -> "Backend":
        """With that back end's target, and unless `noise_model` is given, Aer's model of it."""
        if not isinstance(backend, BackendV2):
            raise TypeError(f"from_backend takes a BackendV2, not a {type(backend).__name__}")
        if "noise_model" not in options:
            models = importlib.import_module("qiskit_aer.noise").NoiseModel
            options["noise_model"] = models.from_backend(backend)
        made = cls(**options)
        made.name, made._imitated = f"paddle_like_from({backend.name})", backend.target
        return made

    @classmethod
    def _default_options(cls) -> Any:
        return Options(**DEFAULTS)

    def set_options(self, **fields: Any) -> None:
        super().set_options(**checked(fields))
        if fields.keys() & {"noise_model", "basis_gates", "coupling_map"}:
            self._target = self._coupling_map = None

    def clear_options(self) -> None:
        self.set_options(**DEFAULTS)

    def available_methods(self) -> tuple[str, ...]:
        return (*METHODS,)

    def available_devices(self) -> tuple[str, ...]:
        return ("CPU", "GPU") if _core.gpu_count() else ("CPU",)

    @property
    def target(self) -> Any:
        if self._target is None:
            self._target = target_of(self.options, self._imitated)
        return self._target

    @property
    def max_circuits(self) -> None:
        return None

    def __repr__(self) -> str:
        return f"Backend({self.name!r})"

    def run(
        self, circuits: Any, parameter_binds: Sequence[Any] | None = None, **options: Any
    ) -> Job:
        """Runs a circuit or a list of them, and returns once that is done.

        `parameter_binds` has a dictionary for each circuit, from a parameter to its values.
        """
        circuits = [circuits] if isinstance(circuits, QuantumCircuit) else [*circuits]
        for circuit in circuits:
            if not isinstance(circuit, QuantumCircuit):
                raise TypeError(f"run takes QuantumCircuits, not a {type(circuit).__name__}")
        given = checked(options)
        # Only a model of None differs from an option that is left out.
        own = {key: given[key] for key in given if options[key] is not None or key == "noise_model"}
        settings = checked(self.options) | own
        return Job(self, lambda job: self._run(circuits, parameter_binds, settings, job))

    def _run(self, circuits: list[Any], binds: Any, options: dict[str, Any], job: str) -> Any:
        start = time.perf_counter()
        if binds and len(binds) != len(circuits):
            raise ValueError(f"parameter_binds has {len(binds)} items for {len(circuits)} circuits")
        pairs = zip(circuits, binds or [{}] * len(circuits), strict=True)
        circuits = [each for circuit, values in pairs for each in _bindings(circuit, values)]
        runner = Runner(options)
        first = options["seed_simulator"]
        first = secrets.randbits(32) if first is None else first
        results = []
        with threads(options["max_parallel_threads"]), Watch(len(circuits)) as watch:
            for at, circuit in enumerate(circuits):
                results.append(_result_of(runner, circuit, (first + at * _SEED_STEP) % 2**63))
                watch.advance()
        return Result(
            backend_name=self.name,
            backend_version=self.backend_version,
            job_id=job,
            success=True,
            results=results,
            date=datetime.datetime.now().isoformat(),
            status="COMPLETED",
            metadata={},
            time_taken=time.perf_counter() - start,
        )


def _bindings(circuit: Any, binds: Mapping[Any, Any]) -> Iterator[Any]:
    if not circuit.num_parameters:
        yield circuit
        return
    for parameter in circuit.parameters:
        if parameter not in binds:
            raise ValueError(f"parameter_binds has no values for the parameter {parameter.name}")
    columns = [numpy.atleast_1d(binds[parameter]) for parameter in circuit.parameters]
    if len(lengths := {len(column) for column in columns}) > 1:
        raise ValueError(f"parameter_binds has lists of the unequal lengths {sorted(lengths)}")
    for values in numpy.stack(columns, -1).tolist():
        each = circuit.assign_parameters(values)
        each.name = circuit.name
        yield each


def _result_of(runner: Runner, circuit: Any, seed: int) -> Any:
    start = time.perf_counter()
    done = Experiment(runner, circuit, seed)
    metadata: dict[str, Any] = {"num_qubits": circuit.num_qubits, "num_clbits": circuit.num_clbits}
    if done.ran is not None:
        method = "density_matrix" if done.ran.method == "density" else "statevector"
        metadata |= {"device": done.ran.device.upper(), "method": method}
    return ExperimentResult(
        runner.shots,
        True,
        ExperimentResultData(**done.data),
        status="DONE",
        header={
            "name": circuit.name,
            "n_qubits": circuit.num_qubits,
            "memory_slots": circuit.num_clbits,
            "qreg_sizes": [[register.name, register.size] for register in circuit.qregs],
            "creg_sizes": [[register.name, register.size] for register in circuit.cregs],
            "global_phase": float(circuit.global_phase),
            "metadata": circuit.metadata,
        },
        seed_simulator=seed,
        metadata=metadata,
        time_taken=time.perf_counter() - start,
    )
