"""A final state that is made only if someone asks for more than expectation values."""

import functools
from typing import Any

from qibo.result import QuantumState

from .._backends import Placing
from .._importers.writer import Writer
from .._observables import Observable


class DeferredState(QuantumState):
    """A GPU runs a large circuit again in far less time than its state takes to reach the host."""

    def __init__(self, written: Writer, placing: Placing, qubits: int, backend: Any) -> None:
        self.backend, self.density_matrix, self.nqubits = backend, False, qubits
        self._written, self._placing = written, placing

    @functools.cached_property
    def _state(self) -> Any:
        return self._placing.compile(self._written).state()

    @property
    def is_made(self) -> bool:
        return "_state" in vars(self)

    def expectation(self, observable: Observable) -> Any:
        return self._placing.compile(self._written, [observable]).expectation()[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return QuantumState, (self._state, self.backend)

    def to_dict(self) -> Any:
        return QuantumState(self._state, self.backend).to_dict()
