"""A repetition code keeps one bit through rounds of bit flips, with its corrections fed forward.

Usage: repetition_code.py [PLOT.svg]

For each distance and physical error rate it prints the share of shots that end with the wrong bit.
With a file's name it also plots them, which needs matplotlib.
"""

import importlib
import sys

import paddle_like as pl

DISTANCES = (1, 3, 5, 7)
RATES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4)
SHOTS = 20000

# The parities of neighbours tell which qubits differ from the first. The fewer side is flipped.
PROGRAM = """
qubit[d] data;
qubit helper;
output bool wrong;

for int round in [1:3] {
  id data;
  bit[d] differs;
  for int i in [1:d - 1] {
    cx data[i - 1], helper;
    cx data[i], helper;
    bit parity = measure helper;
    reset helper;
    differs[i] = differs[i - 1] ^ parity;
  }
  if (popcount(differs) > d / 2) differs = ~differs;
  for int i in [0:d - 1] if (differs[i]) x data[i];
}
wrong = measure data[0];
"""


def logical_error(distance: int, rate: float) -> float:
    gates = [[{"name": name, "qubits": [0]}] for name in ("x", "id")]
    flip = {"type": "qerror", "operations": ["id"], "instructions": gates}
    noise = {"errors": [flip | {"probabilities": [rate, 1 - rate]}]}
    text = f"OPENQASM 3; const int d = {distance};" + PROGRAM
    return pl.simulate(text, noise=noise, shots=SHOTS, seed=1).counts.get("1", 0) / SHOTS


errors = {distance: [logical_error(distance, rate) for rate in RATES] for distance in DISTANCES}
print("distance", *RATES)
for distance, row in errors.items():
    print(distance, *row)

if len(sys.argv) > 1:
    figure = importlib.import_module("matplotlib.figure").Figure((6, 3.5), layout="tight")
    axes = figure.subplots()
    for distance, row in errors.items():
        seen = [(rate, error) for rate, error in zip(RATES, row, strict=True) if error > 0]
        axes.loglog(*zip(*seen, strict=True), "o-", label=f"distance {distance}")
    axes.set(xlabel="probability of a flip in one round", ylabel="logical error after three rounds")
    axes.legend()
    figure.savefig(sys.argv[1], metadata={"Date": None})
