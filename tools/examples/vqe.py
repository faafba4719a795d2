"""Finds the ground energy of an Ising chain in a transverse field, with SciPy's optimiser.

With a file's name as its argument, it also plots the convergence there.
"""

import sys
from typing import Any

import numpy as np
from scipy.optimize import minimize

import paddle_like as pl

QUBITS = 6
LAYERS = 3

# Each layer evolves under the couplings and then under the field, for times that are trained.
text = 'OPENQASM 3; include "stdgates.inc";'
text += "".join(f"input float zz{k}; input float x{k};" for k in range(LAYERS))
text += f"qubit[{QUBITS}] q; h q;"
for k in range(LAYERS):
    text += "".join(f"rzz(zz{k}) q[{i}], q[{(i + 1) % QUBITS}];" for i in range(QUBITS))
    text += f"rx(x{k}) q;"
hamiltonian = " ".join(f"- Z{i} Z{(i + 1) % QUBITS} - X{i}" for i in range(QUBITS))
program = pl.compile(text, hamiltonian)

energies = []


def energy(theta: Any) -> tuple[float, Any]:
    values, gradients = program.value_and_grad(theta)
    energies.append(values[0])
    return values[0], gradients[0]


found = minimize(energy, np.full(2 * LAYERS, -0.5), jac=True, method="BFGS", tol=1e-7)
# The chain is a ring of free fermions, whose ground energy has this closed form.
exact = -2 / np.sin(np.pi / (2 * QUBITS))
print(f"found {found.fun:.10f}\nexact {exact:.10f}")

if len(sys.argv) > 1:
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "vqe"})
    figure, axes = pyplot.subplots(figsize=(6, 3), layout="constrained")
    axes.semilogy(range(1, len(energies) + 1), np.maximum(np.array(energies) - exact, 1e-15), "o-")
    axes.set(xlabel="Calls of value_and_grad", ylabel="Energy above the ground state")
    figure.savefig(sys.argv[1], metadata={"Date": None})
