"""The entanglement of some qubits of a state with the others."""

import importlib
import operator
from collections.abc import Iterable
from typing import Any

import numpy

from ._arrays import NUMPY, CuPy, Torch, library_of
from ._function import call


def entropy(state: Any, qubits: Iterable[int] | int) -> Any:
    """The von Neumann entropy of those qubits in bits, for each state (..., 2^n) over its norm."""
    if library_of(type(state)) is NUMPY:
        state = NUMPY.export(state, False)
    kept = [*map(operator.index, qubits if isinstance(qubits, Iterable) else [qubits])]
    count = state.shape[-1].bit_length() - 1 if state.ndim > 0 else 0
    others = sorted(set(range(count)) - set(kept))
    # Both sides of a pure state have the same entropy. A bad list is left for the call to refuse.
    is_smaller = len(others) < len(kept) and len(others) + len(kept) == count
    density = call("ReducedDensity", state, qubits=others if is_smaller else kept)
    library = library_of(type(density))
    module: Any = numpy
    if isinstance(library, Torch | CuPy):
        module = importlib.import_module(type(library).__name__.lower())
    elif library is not NUMPY:
        module = density.__array_namespace__()
    weights = module.linalg.eigvalsh(density).clip(0, None)
    weights = weights / weights.sum(-1)[..., None]
    return (weights * module.log2(1 / (weights + (weights == 0)))).sum(-1)
