"""What the back ends for Qiskit, PennyLane and Qibo share."""

import contextlib
import ctypes
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy

from . import _core
from ._arrays import NUMPY
from ._core import Method
from ._engine import Engine
from ._function import call
from ._importers.drafts import Draft
from ._importers.writer import Writer

DEVICES = ("auto", "cpu", "gpu")
_NO_THETA = numpy.empty(0)


@dataclass(frozen=True)
class Placing:
    """Where circuits run, and in which precision."""

    #: One of DEVICES.
    device: str = "auto"
    single: bool = False

    def __post_init__(self) -> None:
        if self.device not in DEVICES:
            raise ValueError(f"device must be one of {', '.join(DEVICES)}, but is {self.device!r}")
        if self.device == "gpu" and _core.gpu_count() == 0:
            raise _core.Error("device is the GPU, but there is none; `paddle_like info` says why")

    @property
    def dtype(self) -> Any:
        return numpy.complex64 if self.single else numpy.complex128

    def compile(self, written: Writer, observables: Any = None) -> "Compiled":
        draft = Draft(lambda run: written)
        return Compiled(Engine(draft, observables, DEVICES.index(self.device), self.single))


@dataclass(frozen=True)
class Compiled:
    """A compiled circuit, for NumPy arrays that have the right types and shapes already."""

    engine: Engine

    def _run(self, method: Method, theta: Any, *inputs: Any, **more: Any) -> list[Any]:
        return self.engine.run(
            NUMPY, method, (_NO_THETA if theta is None else theta, *inputs), **more
        )

    def state(self, theta: Any = None, initial: Any = None) -> Any:
        return self._run(Method.STATE, theta, initial, None)[0]

    def unitary(self) -> Any:
        return self._run(Method.UNITARY, None, None, None)[0]

    def expectation(self, theta: Any = None, initial: Any = None) -> Any:
        return self._run(Method.EXPECTATION, theta, initial, None)[0]

    def value_and_grad(self, theta: Any, initial: Any) -> list[Any]:
        return self._run(Method.VALUE_AND_GRAD, theta, initial, None)

    def backward(self, theta: Any, initial: Any, cotangent: Any) -> Any:
        return self._run(Method.BACKWARD, theta, initial, cotangent, count=1)[0]

    def sample(self, theta: Any, initial: Any, shots: int, rng: numpy.random.Generator) -> Any:
        return self._run(Method.SAMPLE, theta, initial, None, shots=shots, seed=draw_seed(rng))[0]


def draw_seed(rng: numpy.random.Generator) -> int:
    return int(rng.integers(2**63))


def probabilities(states: Any, qubits: Sequence[int]) -> Any:
    """Of the values of these qubits, of which the first is the low bit."""
    if not qubits:
        return (abs(states) ** 2).sum(-1, float, keepdims=True)
    return call("Probabilities", states, qubits=tuple(qubits))


@functools.cache
def _openmp() -> ctypes.CDLL:
    """Symbols that are looked up through our module are those of the OpenMP that it links to."""
    return ctypes.CDLL(_core.__file__)


def thread_count() -> int:
    return int(_openmp().omp_get_max_threads())


@contextlib.contextmanager
def threads(count: int | None) -> Iterator[None]:
    """The calls inside take this many, or with None as many as before."""
    if not count:
        yield
        return
    before = thread_count()
    _openmp().omp_set_num_threads(count)
    try:
        yield
    finally:
        _openmp().omp_set_num_threads(before)
