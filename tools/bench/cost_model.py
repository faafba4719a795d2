"""Prints the table of docs/ranks.md: modelled seconds for 33 qubits in complex64 on each GPU."""

import random
import re
import subprocess
from pathlib import Path

import circuits
import runs

COMMAND = Path(__file__).parents[2] / "build/bin/paddle_like"
# Measured on 30 qubits: each circuit's milliseconds over its passes.
PASS_MS = {
    name.split("/")[1]: row["ms"] / row["passes"]
    for name, row in runs.load()["jobs"].rows.items()
    if name.startswith("circuit/") and name.split("/")[1] in circuits.FAMILIES
}
# Assumed, for one GPU in one direction: NVLink among 8, and a network beyond.
NVLINK, NETWORK = 450e9, 50e9


def modelled(family: str, ranks: int) -> str:
    qubits = 33 + ranks.bit_length() - 1
    text = circuits.to_qasm(qubits, circuits.FAMILIES[family](qubits, random.Random(1)))
    flags = ["--plan_only", f"--ranks={ranks}", "--device=gpu", "--precision=single"]
    plan = subprocess.check_output([COMMAND, "simulate", "-", *flags], input=text, text=True)
    parts = re.findall(r"(\d+) passes, \d+ exchanges, (\d+) bytes", plan)
    passes, sent = (sum(map(int, column)) for column in zip(*parts, strict=True))
    sending = sent / (NVLINK if ranks <= 8 else NETWORK)
    return f"{passes * 8e-3 * PASS_MS[family]:.1f} + {sending:.1f}"


if __name__ == "__main__":
    print("| GPUs | Qubits |", " | ".join(PASS_MS), "|\n" + "|---" * (2 + len(PASS_MS)) + "|")
    for bits in (3, 5, 7, 9):
        row = (modelled(family, 2**bits) for family in PASS_MS)
        print(f"| {2**bits} | {33 + bits} |", " | ".join(row), "|")
