"""Any kind of circuit, as our program."""

import importlib
import os
from collections.abc import Iterator, Mapping
from typing import Any

import numpy

from . import _core
from ._importers import drafts
from ._importers.writer import real

#: As a number of qubits to keep.
EVERY_QUBIT = 2**63


def kinds_of(value: Any) -> set[str]:
    """Its class and its bases, as "package.Name" and as "package". Asking imports nothing."""
    pairs = [(base.__module__.partition(".")[0], base.__name__) for base in type(value).__mro__]
    return {kind for package, name in pairs for kind in (package, f"{package}.{name}")}


def importer_of(circuit: Any) -> Any:
    if isinstance(circuit, drafts.Draft):
        return drafts
    for kind in kinds_of(circuit) & {
        "qiskit.QuantumCircuit",
        "cirq.AbstractCircuit",
        "qibo.Circuit",
    }:
        return importlib.import_module(f"._importers.from_{kind.partition('.')[0]}", __package__)
    raise TypeError(
        "a circuit must be OpenQASM text, a path, or a circuit of Qiskit, Cirq or Qibo, "
        f"but this is a {type(circuit).__name__}"
    )


def _is_path(circuit: Any) -> bool:
    """Every OpenQASM statement ends in a semicolon, so one line without any is a path."""
    if isinstance(circuit, str):
        return bool(circuit) and ";" not in circuit and "\n" not in circuit
    return isinstance(circuit, os.PathLike)


def _named_values(key: Any, value: Any) -> Iterator[tuple[str, Any]]:
    name = getattr(key, "name", str(key))
    is_vector = hasattr(key, "__len__") and not isinstance(key, str)
    if not is_vector and numpy.ndim(value) == 0:
        yield name, value
    elif numpy.ndim(value) == 1 and (not is_vector or len(value) == len(key)):
        yield from ((f"{name}[{at}]", each) for at, each in enumerate(value))
    else:
        wanted = f"{len(key)} values" if is_vector else "one value"
        raise ValueError(f"the parameter {name} needs {wanted}, not the shape {numpy.shape(value)}")


def bind(circuit: Any, parameters: Mapping[Any, Any]) -> tuple[Any, dict[str, float]]:
    """Has another library give its circuit the values, since some gates have a matrix only then.

    Returns the circuit, and the parameters that are still to be given.
    """
    named: dict[str, float] = {}
    for key, given in getattr(parameters, "param_dict", parameters).items():
        for name, value in _named_values(key, given):
            if name in named:
                raise ValueError(f"the parameter {name} is given twice")
            named[name] = real(value, f"the parameter {name}")
    if isinstance(circuit, str | os.PathLike):
        return circuit, named
    importer = importer_of(circuit)
    values = {}
    for name in importer.parameter_names(circuit):
        if name not in named:
            raise ValueError(f"the circuit's parameter {name} has no value")
        values[name] = named.pop(name)
        if not numpy.isfinite(values[name]):
            raise ValueError(f"the parameter {name} is {values[name]}, not a finite number")
    return importer.bind(circuit, values) if values else circuit, named


def program_of(
    circuit: Any, run: _core.Options | None, kept: int, plans_only: bool = False
) -> _core.Program:
    """Another library's circuit loses its idle qubits, apart from the lowest `kept`.

    OpenQASM whose state is too large for `run` is refused before its gates are expanded.
    """
    if _is_path(circuit):
        return _core.read(os.fsencode(circuit), run, plans_only)
    if isinstance(circuit, str):
        return _core.parse(circuit, run, plans_only)
    program: _core.Program = importer_of(circuit).write(circuit, run).finish(kept, run)
    return program


def convert(circuit: Any) -> str | _core.Program:
    """One circuit, for a function to apply to any state.

    Text stays text, by which a function knows a circuit that it has planned.
    """
    if isinstance(circuit, str) and not _is_path(circuit):
        return circuit
    program = program_of(circuit, None, EVERY_QUBIT)
    program.require_circuit()
    return program
