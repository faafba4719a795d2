"""Runs a Qiskit circuit, or a part of one, under options in Aer's spelling."""

import copy
import numbers
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from qiskit.transpiler import CouplingMap

from .. import _core
from .._backends import Compiled, Placing
from .._importers.drafts import Draft
from .._importers.from_qiskit import Reader
from .._noise import model_of
from .._simulate import Result, simulate

DEFAULTS: dict[str, Any] = {
    "shots": 1024,
    "method": "automatic",
    "device": "auto",
    "precision": "double",
    "memory": False,
    "noise_model": None,
    "seed_simulator": None,
    "max_parallel_threads": None,
    "basis_gates": None,
    "coupling_map": None,
}
#: Aer's statevector takes noise too, by trajectories.
METHODS = {
    "automatic": "auto",
    "statevector": "trajectories",
    "density_matrix": "density",
    "unitary": "auto",
}
_CHOICES = {
    "method": (*METHODS,),
    "device": ("CPU", "GPU", "auto", "cpu", "gpu"),
    "precision": ("double", "single"),
}
_LEAST = {"shots": 1, "seed_simulator": 0, "max_parallel_threads": 0}
#: With more, an average that no option settles comes from trajectories.
_MAX_DENSITY_QUBITS = 12


def checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """None stands for an option's default, as in Aer."""
    result = {}
    for name, given in options.items():
        if name not in DEFAULTS:
            raise AttributeError(
                f"the option {name} is not supported; the options are {', '.join(DEFAULTS)}"
            )
        value = result[name] = DEFAULTS[name] if given is None else given
        if name in _CHOICES and value not in _CHOICES[name]:
            choices = ", ".join(_CHOICES[name])
            raise ValueError(f"the {name} {value!r} is not supported; the choices are {choices}")
        if name in _LEAST and value is not None:
            is_whole = isinstance(value, numbers.Real) and float(value).is_integer()
            if not is_whole or value < _LEAST[name]:
                raise ValueError(f"{name} must be an integer from {_LEAST[name]}, not {value!r}")
            result[name] = int(value)
        if name == "device":
            Placing(value.lower())
        if name == "coupling_map" and not isinstance(value, CouplingMap | None):
            result[name] = CouplingMap(value)
    return result


@dataclass(frozen=True)
class Part:
    """Some of a circuit's instructions, or with `data` of None all of them."""

    circuit: Any
    data: Sequence[Any] | None = None
    #: What the instructions before these have left, with the circuit's global phase.
    state: Any = None
    #: Whether even the last measurements collapse the state, which `simulate` gives before them.
    collapses: bool = False
    #: Each run adds whether the noise model matched. Without this set, one that fails to warns.
    matches: set[bool] | None = None

    def read(self, run: _core.Options | None = None) -> Reader:
        circuit = self.circuit
        reader = Reader(circuit, run)
        out, qubits = reader.out, range(circuit.num_qubits)
        if self.state is not None:
            out.initialize(self.state, qubits)
        elif circuit.global_phase != 0:
            out.add("gphase", [], reader.angle(circuit.global_phase))
        data = circuit.data if self.data is None else self.data
        reader.part(circuit, data, qubits, range(circuit.num_clbits))
        # A measurement that a gate follows is not a final one.
        for qubit in {qubit for qubit, _ in reader.measured if self.collapses}:
            out.add("x", [qubit])
            out.add("x", [qubit])
        # Shots of a program that measures nothing would give its qubits in place of its bits.
        if reader.computes and not reader.measured:
            out.measure(0, out.add_variable(1), False, "")
        return reader


def warn_of_unmatched(circuit: Any) -> None:
    text = f"the noise model matches nothing in {circuit.name}, so it runs without"
    warnings.warn(text, stacklevel=2)


class Runner:
    """For the circuits of one job."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.options = options
        self.shots: int = options["shots"]
        self.method = METHODS[options["method"]]
        self.placing = Placing(options["device"].lower(), options["precision"] == "single")
        model = options["noise_model"]
        self.noise = None if hasattr(model, "is_ideal") and model.is_ideal() else model_of(model)

    def on_qubits(self, qubits: Sequence[int]) -> "Runner":
        """For a circuit whose qubit j is the noise model's `qubits[j]`."""
        narrow = copy.copy(self)
        if self.noise is not None:
            narrow.noise = self.noise.on_qubits(qubits)
        return narrow

    def compile(self, reader: Reader, observables: Any = None) -> Compiled | None:
        """None if noise, a measurement or a reset leaves more than one state."""
        if self.noise is not None:
            return None
        try:
            return self.placing.compile(reader.out, observables)
        except _core.Error:
            # For any other cause, `simulate` raises the same.
            return None

    def simulate(self, part: Part, **asked: Any) -> Result:
        """Also under a noise model that matches nothing, as Aer does."""
        read: list[Reader] = []

        def write(run: _core.Options | None) -> Any:
            read.append(part.read(run))
            return read[-1].out

        precision = self.options["precision"]
        asked = {"method": self.method, "device": self.placing.device, **asked}
        is_matched = True
        try:
            result = simulate(Draft(write), noise=self.noise, precision=precision, **asked)
        except _core.Error as error:
            if "noise model matches nothing" not in str(error):
                raise
            is_matched = False
            result = simulate(Draft(write), precision=precision, **asked)
        if part.matches is not None:
            part.matches.add(is_matched)
        elif not is_matched:
            warn_of_unmatched(part.circuit)
        if not (part.circuit.num_clbits and (read[-1].measured or read[-1].computes)):
            result.counts.clear()
            result.memory.clear()
        return result

    def averaging_method(self, part: Part) -> str:
        if self.method != "auto":
            return self.method
        is_small = len(part.read().out.finish(0).kept) <= _MAX_DENSITY_QUBITS
        return "density" if is_small else "trajectories"

    def average(self, part: Part, observables: Any, seed: int) -> Result:
        """The observables of a mixed state: exactly, or else over trajectories."""
        method = self.averaging_method(part)
        shots = 0 if method == "density" else self.shots
        return self.simulate(part, observables=observables, method=method, shots=shots, seed=seed)


def bound(circuit: Any, values: Any) -> Any:
    """`values` is in the order of the circuit's parameters."""
    return circuit.assign_parameters(values) if len(values) else circuit


def read_unbound(runner: Runner, part: Part) -> Reader | None:
    """For all its parameters' values at once, unless noise or a gate needs each set on its own."""
    if runner.noise is not None:
        return None
    try:
        return part.read()
    except ValueError:
        # Some gates have a matrix only once they are bound. Any other cause is raised then.
        return None
