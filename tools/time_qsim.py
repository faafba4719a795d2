"""Adds qsim's times to the rows `cpu/circuit/*` of a benchmark's output:

tools/time_qsim.py cpu.json

It needs the package qsimcirq, and the built command, with which qsim's result must agree. qsim gets
each gate as one of its own, its best fusion width, and leave to flush denormals. Its time includes
fusion. OMP_NUM_THREADS sets its threads.
"""

import json
import math
import os
import random
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import circuits
import cirq
import qsimcirq
from cirq.circuits.qasm_output import QasmUGate
from peer_timing import add_times, median_ms

COMMAND = Path(os.environ.get("BUILD_DIR", Path(__file__).parents[1] / "build"), "bin/paddle_like")
THREADS = int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))
CIRQ_GATES: dict[str, Callable[..., cirq.Gate]] = {
    "h": lambda: cirq.H,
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


def most_probable(qasm: str) -> tuple[str, float]:
    flags = ["--device=cpu", "--precision=single", "--json", "--top=1"]
    report = subprocess.check_output([COMMAND, "simulate", "-", *flags], input=qasm, text=True)
    [(bits, probability)] = json.loads(report)["top"].items()
    return bits, probability


def time_circuit(family: str, qubits: int) -> float:
    gates = circuits.FAMILIES[family](qubits, random.Random(1))
    bits, ours = most_probable(circuits.to_qasm(qubits, gates))
    circuit = cirq.Circuit(
        CIRQ_GATES[name](*angles).on(*map(cirq.LineQubit, on)) for name, angles, on in gates
    )
    # qsim's own entry point is timed, without Cirq's work in Python.
    translated, _ = qsimcirq.QSimCircuit(circuit).translate_cirq_to_qsim(
        sorted(circuit.all_qubits())
    )

    def simulate(width: int) -> None:
        options = qsimcirq.QSimOptions(width, cpu_threads=THREADS, denormals_are_zeros=True)
        job = {**options.as_dict(), "c": translated, "i": bits, "s": 0}
        theirs = abs(qsimcirq.qsim.qsim_simulate(job)[0]) ** 2
        if not math.isclose(ours, theirs, rel_tol=1e-2):
            raise SystemExit(f"{family}: {bits} has probability {ours}, but {theirs} in qsim")

    return min(median_ms(partial(simulate, width)) for width in range(2, 6))


def time_row(words: list[str]) -> float | None:
    match words:
        case ["cpu", "circuit", family, qubits]:
            return time_circuit(family, int(qubits))
    return None


if __name__ == "__main__":
    add_times(time_row)
