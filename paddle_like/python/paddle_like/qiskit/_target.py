"""What `transpile` may leave in a circuit."""

import copy
from collections.abc import Mapping
from typing import Any

from qiskit import circuit as qc
from qiskit.circuit import library
from qiskit.transpiler import Target

from .._importers.from_qiskit import NAMES
from ._saves import SAVES

#: Idle qubits take no memory, so the limit is that of the qubits that gates can name.
_QUBITS = 62
_CONTROL_FLOW = {
    "if_else": qc.IfElseOp,
    "while_loop": qc.WhileLoopOp,
    "for_loop": qc.ForLoopOp,
    "switch_case": qc.SwitchCaseOp,
    "break_loop": qc.BreakLoopOp,
    "continue_loop": qc.ContinueLoopOp,
    "box": qc.BoxOp,
}
#: Aer's are known by their names, so that it need not be installed.
_OF_AER = dict.fromkeys(
    [*SAVES, "set_statevector", "kraus", "quantum_channel", "roerror"], qc.Instruction
)
_WIDE_GATES = {
    "unitary": library.UnitaryGate,
    "initialize": library.Initialize,
    "mcx": library.MCXGate,
    "mcphase": library.MCPhaseGate,
}
_ALWAYS = ("measure", "reset", "delay")


def target_of(options: Mapping[str, Any], device: Any) -> Any:
    """`device` is the target of the back end that is imitated, or None."""
    basis, coupling = options["basis_gates"], options["coupling_map"]
    if device is not None and basis is None and coupling is None:
        target = copy.deepcopy(device)
        extra = _OF_AER
    else:
        if device is not None:
            basis = device.operation_names if basis is None else basis
            coupling = device.build_coupling_map() if coupling is None else coupling
        # A gate that the model does not know would run without its errors.
        if basis is None:
            basis = getattr(options["noise_model"], "basis_gates", None)
        target = _with_gates(basis, coupling)
        wide = {name: kind for name, kind in _WIDE_GATES.items() if basis is None or name in basis}
        extra = _OF_AER | _CONTROL_FLOW | (wide if coupling is None else {})
    for name, kind in extra.items():
        if name not in target:
            target.add_instruction(kind, name=name)
    return target


def _with_gates(basis: Any, coupling: Any) -> Any:
    target = Target(num_qubits=_QUBITS if coupling is None else coupling.size())
    for name, gate in library.get_standard_gate_name_mapping().items():
        if name not in _ALWAYS and (name not in NAMES or (basis is not None and name not in basis)):
            continue
        if coupling is None or gate.num_qubits == 0:
            target.add_instruction(gate)
        elif gate.num_qubits == 1:
            target.add_instruction(gate, {(qubit,): None for qubit in coupling.physical_qubits})
        elif gate.num_qubits == 2:
            target.add_instruction(gate, dict.fromkeys(map(tuple, coupling.get_edges())))
    return target
