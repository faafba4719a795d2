"""A compiled circuit's calls on arrays that have data."""

import os
from typing import Any

import numpy

from . import _core
from ._arrays import HOST, Library, Shape, library_of
from ._circuits import EVERY_QUBIT, importer_of, program_of
from ._core import Method
from ._observables import list_of, observables_of

_OF_VALUES = (Method.EXPECTATION, Method.VALUE_AND_GRAD)
#: The shape and the type of a result.
Spec = tuple[Shape, str]


class Engine:
    """Expectation values from all zeros need no idle qubits, so they have their own program."""

    def __init__(self, circuit: Any, observables: Any, device: int, single: bool) -> None:
        sums = observables_of(() if observables is None else observables, circuit)
        is_text = isinstance(circuit, str | os.PathLike)
        self._builder = None if is_text else importer_of(circuit).write(circuit)
        if self._builder is None:
            program = program_of(circuit, None, EVERY_QUBIT)
        else:
            needs_all = any(each.needs_state for each in sums)
            program = self._builder.copy().finish(EVERY_QUBIT if needs_all else 0)
        for each in sums:
            each.check_qubits(program.qubits)
        self.parameters = program.parameters
        self.qubits = program.qubits
        self.count = len(sums)
        self.state_type = "complex64" if single else "complex128"
        self._arguments = list_of(sums), device, single
        self._active = _core.Compiled(program, *self._arguments)
        self._whole = self._active if len(program.kept) == program.qubits else None

    def _compiled(self, needs_all: bool) -> _core.Compiled:
        if not needs_all:
            return self._active
        if self._whole is None:
            assert self._builder is not None
            self._whole = _core.Compiled(self._builder.copy().finish(EVERY_QUBIT), *self._arguments)
        return self._whole

    def specs(self, method: Method, inputs: tuple[Any, ...], shots: int = 0) -> list[Spec]:
        """For BACKWARD, the second is that of the initial states' gradient."""
        batch = tuple(inputs[0].shape[:-1])
        if any(each is not None for each in inputs[1:]):
            shapes = [tuple(each.shape) for each in inputs if each is not None]
            try:
                batch = numpy.broadcast_shapes(*(shape[:-1] for shape in shapes))
            except ValueError:
                raise ValueError(
                    f"theta is {shapes[0]} and initial is {shapes[1]}, "
                    "whose batches do not broadcast"
                ) from None
        if self.count == 0 and method in _OF_VALUES:
            raise _core.Error("the circuit was given no observables")
        values = ((*batch, self.count), "float64")
        if method is Method.EXPECTATION:
            return [values]
        if method is Method.VALUE_AND_GRAD:
            return [values, ((*batch, self.count, len(self.parameters)), "float64")]
        length = 2**self.qubits
        states = ((*batch, length), self.state_type)
        if method is Method.BACKWARD:
            return [((*batch, len(self.parameters)), "float64"), states]
        # Too many qubits are refused before any memory is asked for.
        self._compiled(True)
        if method is Method.SAMPLE:
            return [((*batch, shots), "int64")]
        return [states if method is Method.STATE else ((*batch, length, length), self.state_type)]

    def fill(
        self,
        method: Method,
        inputs: tuple[Any, ...],
        outputs: list[Any],
        seed: int | None,
        place: tuple[int, int],
        of_state: bool = False,
    ) -> None:
        """`inputs` are theta, initial and the cotangent, and `place` is a GPU and its stream."""
        of_values = method in _OF_VALUES or (method is Method.BACKWARD and not of_state)
        compiled = self._compiled(not of_values or inputs[1] is not None)
        compiled.run(method, inputs, outputs, seed, *place)

    def run(
        self,
        library: Library,
        method: Method,
        inputs: tuple[Any, ...],
        *,
        shots: int = 0,
        seed: int | None = None,
        count: int = 2,
    ) -> list[Any]:
        """Returns the first `count` results, each a new array of `library` beside its input."""
        gpus = [HOST if each is None else library_of(type(each)).gpu(each) for each in inputs]
        leads = 0 if library_of(type(inputs[0])) is library else 1
        homes = gpus if method is Method.BACKWARD else [gpus[leads]] * 2
        results = [
            library.allocator(*spec, home, False)()
            for spec, home in zip(self.specs(method, inputs, shots)[:count], homes, strict=False)
        ]
        gpu = max(gpus)
        self.fill(
            method,
            tuple(None if x is None else library_of(type(x)).export(x, False) for x in inputs),
            [x if library.address is None else library.export(x, False) for x in results],
            seed,
            (gpu, 0 if gpu == HOST else library.stream(gpu)),
            inputs[2] is not None and library.dtype(inputs[2]).kind == "c",
        )
        return library.finish(inputs[leads], results)
