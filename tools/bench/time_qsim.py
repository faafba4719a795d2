"""Adds qsim's times to the rows `cpu/circuit/*` of a benchmark's output:

python3 tools/bench/time_qsim.py cpu.json

It needs the package qsimcirq, and the built command, with which qsim's result must agree. qsim gets
each gate as one of its own, its best fusion width, and leave to flush denormals. Its time includes
fusion, and leaves out that of one gate on a new state. OMP_NUM_THREADS sets its threads.

The benchmark draws other random numbers than circuits.py, so this also prints the times of qsim and
of the command on the very same circuit, each with the making of its state.
"""

import json
import math
import os
import statistics
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import circuits
import cirq
import qsimcirq
from cirq.circuits.qasm_output import QasmUGate
from peer_timing import add_times, median_ms

COMMAND = Path(os.environ.get("BUILD_DIR", Path(__file__).parents[2] / "build"), "bin/paddle_like")
THREADS = int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))
CIRQ_GATES: dict[str, Callable[..., cirq.Gate]] = {
    "h": lambda: cirq.H,
    "x": lambda: cirq.X,
    "t": lambda: cirq.T,
    "sx": lambda: cirq.X**0.5,
    "rz": cirq.rz,
    "ccx": lambda: cirq.X.controlled(2),
    "cx": lambda: cirq.CX,
    "cz": lambda: cirq.CZ,
    "swap": lambda: cirq.SWAP,
    "rx": cirq.rx,
    "ry": cirq.ry,
    "cu1": cirq.cphase,
    "rzz": lambda angle: cirq.ZZ ** (angle / math.pi),
    "u3": lambda *angles: cirq.MatrixGate(
        cirq.unitary(QasmUGate(*(angle / math.pi for angle in angles)))
    ),
}


def simulate(qasm: str, *flags: str) -> Any:
    words = ["simulate", "-", "--device=cpu", "--precision=single", "--json", *flags]
    return json.loads(subprocess.check_output([COMMAND, *words], input=qasm, text=True))


def time_qsim(gates: list[circuits.Gate], bits: str, probability: float) -> float:
    """At its best width. `bits` must get that probability."""
    circuit = cirq.Circuit(
        CIRQ_GATES[name](*angles).on(*map(cirq.LineQubit, on)) for name, angles, on in gates
    )
    # qsim's own entry point is timed, without Cirq's work in Python.
    order = cirq.LineQubit.range(len(bits))
    translated, _ = qsimcirq.QSimCircuit(circuit).translate_cirq_to_qsim(order)
    translated.num_qubits = len(bits)

    def run(width: int) -> None:
        options = qsimcirq.QSimOptions(width, cpu_threads=THREADS, denormals_are_zeros=True)
        job = {**options.as_dict(), "c": translated, "i": bits, "s": 0}
        theirs = abs(qsimcirq.qsim.qsim_simulate(job)[0]) ** 2
        if not math.isclose(probability, theirs, rel_tol=1e-2):
            raise SystemExit(f"{bits} has probability {probability}, but {theirs} in qsim")

    return min(median_ms(partial(run, width)) for width in range(2, 7))


def time_circuit(family: str, qubits: int) -> float:
    gates = circuits.gates_of(family, qubits)
    qasm = circuits.to_qasm(qubits, gates)
    [(bits, probability)] = simulate(qasm, "--top=1")["top"].items()
    theirs = time_qsim(gates, bits, probability)
    ours = 1e3 * statistics.median(simulate(qasm)["seconds"] for _ in range(3))
    print(f"{'the same circuit, from zeros':45} {ours:9.3f} ms, peer {theirs:9.3f}")
    return theirs - time_qsim([("h", (), (0,))], "0" * qubits, 0.5)


def time_row(words: list[str]) -> float | None:
    match words:
        case ["cpu", "circuit", family, qubits]:
            return time_circuit(family, int(qubits))
    return None


if __name__ == "__main__":
    add_times("qsim", time_row)
