"""Qiskit's interfaces: `Backend` in place of AerSimulator, and the two primitives."""

from ._backend import Backend
from ._estimator import Estimator
from ._sampler import Sampler

__all__ = ["Backend", "Estimator", "Sampler"]
