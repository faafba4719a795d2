"""Circuits of other libraries, as OpenQASM or as matrices."""

import importlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy

from . import _core

# What Qiskit's exporter writes as it is, and our reader knows.
_QISKIT_GATES = (
    "id x y z h s sdg t tdg sx p rx ry rz u cx cy cz ch cp crx cry crz cu swap ccx cswap"
)
_QISKIT_PAIRS = ["rxx", "ryy", "rzz"]
_QISKIT_OTHERS = ["measure", "reset", "delay", "if_else"]


def _package_of(circuit: Any) -> str:
    packages = {base.__module__.partition(".")[0] for base in type(circuit).__mro__}
    for package in ("qiskit", "cirq", "qibo"):
        if package in packages:
            return package
    raise TypeError(
        "a circuit must be OpenQASM text, a path, or a circuit of Qiskit, Cirq or Qibo, "
        f"but this is a {type(circuit).__name__}"
    )


def is_path(circuit: Any) -> bool:
    """Every OpenQASM statement ends in a semicolon, so one line without any is a path."""
    if isinstance(circuit, str):
        return bool(circuit) and ";" not in circuit and "\n" not in circuit
    return isinstance(circuit, os.PathLike)


def bind(circuit: Any, parameters: Mapping[Any, float]) -> tuple[Any, dict[str, float]]:
    """Gives another library's circuit its parameters, whose names its exporter may change.

    Returns the circuit, and the parameters that are still to be given.
    """
    named = {str(name): float(value) for name, value in parameters.items()}
    if isinstance(circuit, str | os.PathLike):
        return circuit, named
    if _package_of(circuit) == "qiskit":
        names = {parameter.name for parameter in circuit.parameters}
    elif _package_of(circuit) == "cirq":
        names = importlib.import_module("cirq").parameter_names(circuit)
    else:
        names = set()
    if names - named.keys():
        raise ValueError(f"the circuit's parameter {min(names - named.keys())} has no value")
    values = {name: named.pop(name) for name in names}
    if values and _package_of(circuit) == "qiskit":
        circuit = circuit.assign_parameters(values)
    elif values:
        circuit = importlib.import_module("cirq").resolve_parameters(circuit, values)
    return circuit, named


def _from_qiskit(circuit: Any) -> str:
    qiskit = importlib.import_module("qiskit")
    # One register without a layout keeps every qubit, in order.
    qubits = qiskit.QuantumRegister(circuit.num_qubits, "_qubits")
    plain = qiskit.QuantumCircuit(qubits, circuit.clbits, *circuit.cregs)
    plain.compose(circuit, inplace=True)
    basis = _QISKIT_GATES.split() + _QISKIT_PAIRS + _QISKIT_OTHERS
    if not plain.count_ops().keys() <= {*basis, "barrier"} - {"if_else"}:
        plain = qiskit.transpile(
            plain, basis_gates=basis, optimization_level=0, qubits_initially_zero=False
        )
    if plain.global_phase != 0 and circuit.num_qubits > 0:
        # The exporter leaves the global phase out, so it goes in front as gates.
        phase = plain.copy_empty_like()
        for _ in range(2):
            phase.p(plain.global_phase, 0)
            phase.x(0)
        plain = plain.compose(phase, front=True)
    exporter = importlib.import_module("qiskit.qasm3")
    return str(exporter.dumps(plain, basis_gates=["U", *_QISKIT_PAIRS], disable_constants=True))


def _from_cirq(circuit: Any) -> str:
    if importlib.import_module("cirq").is_parameterized(circuit):
        raise ValueError("a Cirq circuit's symbols need values: resolve them, or use simulate()")
    return str(circuit.unfreeze().to_qasm(precision=17))


def _from_qibo(circuit: Any) -> _core.Program:
    """As matrices, since Qibo's OpenQASM lacks some gates and means another phase by cu3."""
    gates = []
    for gate in circuit.queue:
        kinds = {base.__name__ for base in type(gate).__mro__}
        if "M" in kinds and not gate.collapse:
            continue
        if kinds & {"M", "Channel"}:
            raise ValueError("a Qibo circuit cannot have noise, or a measurement that collapses")
        if "I" in kinds or "CallbackGate" in kinds:
            continue
        targets = gate.target_qubits if gate.is_controlled_by else gate.qubits
        matrix = numpy.asarray(gate.matrix(), complex).ravel().tolist()
        gates.append((matrix, targets[::-1], gate.control_qubits if gate.is_controlled_by else ()))
    return _core.program_of(circuit.nqubits, gates, [gate.qubits for gate in circuit.measurements])


def convert(circuit: Any) -> str | _core.Program:
    """OpenQASM text, or a program that is ready."""
    if is_path(circuit):
        return Path(circuit).read_text(encoding="utf-8", errors="replace")
    if isinstance(circuit, str):
        return circuit
    if _package_of(circuit) == "qibo":
        return _from_qibo(circuit)
    return (_from_qiskit if _package_of(circuit) == "qiskit" else _from_cirq)(circuit)
