#!/usr/bin/env python3
"""Times five circuit families on the CPU, in paddle_like and in qsim, with the same threads.

Needs the package qsimcirq. Both start from zeros, in single precision. Each side's time
includes planning or fusion, and leaves out parsing. qsim gets each gate as one of its own, its
best fusion width, and leave to flush denormals.
"""

import argparse
import json
import math
import os
import random
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import circuits
import cirq
import qsimcirq
from cirq.circuits.qasm_output import QasmUGate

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


def time_ours(command: Path, qasm: str, threads: int) -> tuple[float, str, float]:
    """Returns the seconds, the most probable state and its probability."""

    def run(*flags: str) -> str:
        return subprocess.run(
            [command, "simulate", "-", "--device=cpu", "--precision=single", "--json", *flags],
            input=qasm,
            text=True,
            capture_output=True,
            check=True,
            env={**os.environ, "OMP_NUM_THREADS": str(threads)},
        ).stdout

    [(bits, probability)] = json.loads(run("--top=1"))["top"].items()
    return json.loads(run())["seconds"], bits, probability


def time_qsim(
    gates: list[circuits.Gate], threads: int, widths: list[int], bits: str
) -> tuple[float, int, float]:
    """Returns the least seconds, their fusion width, and the probability of `bits`."""
    circuit = cirq.Circuit(
        CIRQ_GATES[name](*angles).on(*map(cirq.LineQubit, on)) for name, angles, on in gates
    )
    # qsim's own entry point is timed, without Cirq's work in Python.
    translated, _ = qsimcirq.QSimCircuit(circuit).translate_cirq_to_qsim(
        sorted(circuit.all_qubits())
    )
    results = []
    for width in widths:
        options = qsimcirq.QSimOptions(
            width, cpu_threads=threads, denormals_are_zeros=True
        ).as_dict()
        start = time.perf_counter()
        [amplitude] = qsimcirq.qsim.qsim_simulate({**options, "c": translated, "i": bits, "s": 0})
        results.append((time.perf_counter() - start, width, abs(amplitude) ** 2))
    return min(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--command", type=Path, default=Path(__file__).parent.parent / "build/bin/paddle_like"
    )
    parser.add_argument("--qubits", type=int, default=26)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--widths", type=int, nargs="+", default=[2, 3, 4, 5, 6])
    args = parser.parse_args()

    ratios = []
    for name, family in circuits.FAMILIES.items():
        gates = family(args.qubits, random.Random(1))
        ours, bits, probability = time_ours(
            args.command, circuits.to_qasm(args.qubits, gates), args.threads
        )
        theirs, width, their_probability = time_qsim(gates, args.threads, args.widths, bits)
        if not math.isclose(probability, their_probability, rel_tol=1e-2):
            raise SystemExit(
                f"{name}: {bits} has probability {probability}, but {their_probability} in qsim"
            )
        ratios.append(theirs / ours)
        print(
            f"{name:12} {ours:7.3f} s   qsim {theirs:7.3f} s at width {width}   {ratios[-1]:5.2f}x",
            flush=True,
        )
    print(
        f"geometric mean {math.prod(ratios) ** (1 / len(ratios)):.2f}x, with {args.threads} threads"
    )


if __name__ == "__main__":
    main()
