"""Circuits of other libraries as OpenQASM, through each one's own exporter."""

import importlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any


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


def to_qasm(circuit: Any) -> str:
    if is_path(circuit):
        return Path(circuit).read_text(encoding="utf-8", errors="replace")
    if isinstance(circuit, str):
        return circuit
    if _package_of(circuit) == "cirq":
        return str(circuit.unfreeze().to_qasm(precision=17))
    if _package_of(circuit) == "qibo":
        return str(circuit.to_qasm())
    text = str(importlib.import_module("qiskit.qasm3").dumps(circuit, disable_constants=True))
    phase = circuit.global_phase
    # The exporter leaves the global phase out.
    return text + f"gphase({phase!r});\n" if isinstance(phase, float) and phase else text
