"""Circuits with parameters, planned once and then evaluated and differentiated many times."""

import copy
import importlib
import sys
from collections.abc import Iterator, Mapping, MappingView, Sized
from typing import Any, Literal

import numpy

from ._arrays import NUMPY, CuPy, Jax, Library, Torch, library_of
from ._core import Method
from ._engine import Engine
from ._function import Source
from ._simulate import choice, count

_REAL = numpy.dtype("float32"), numpy.dtype("float64")
_COMPLEX = numpy.dtype("complex64"), numpy.dtype("complex128")


class Calls:
    """How a compiled circuit is called on one library's arrays. Those with autograd override it."""

    def __init__(self, engine: Engine, library: Library) -> None:
        self.engine = engine
        self.library = library

    def readable(self, given: Any, is_state: bool, like: Any) -> Any:
        """`given` is NumPy's or this library's, and `like` is an array of this library."""
        library = library_of(type(given))
        dtype = library.dtype(given)
        if dtype not in (_COMPLEX if is_state else _REAL):
            dtype = numpy.dtype(self.engine.state_type if is_state else "float64")
        elif library is not NUMPY:
            return given
        return library.converted(given, dtype)

    def stack(self, columns: list[Any]) -> Any:
        module = sys.modules["cupy" if isinstance(self.library, CuPy) else "numpy"]
        return module.stack(module.broadcast_arrays(*map(module.asarray, columns)), -1)

    def call(self, method: Method, theta: Any, initial: Any, shots: int, seed: int | None) -> Any:
        return self.engine.run(self.library, method, (theta, initial, None), shots=shots, seed=seed)


def _array(given: Any, what: str, kinds: str) -> Any:
    library = library_of(type(given))
    if library is NUMPY:
        given = numpy.asarray(library.export(given, False))
        if given.dtype == object:  # such as SymPy's numbers
            given = given.astype(complex if "c" in kinds else float)
    elif library.is_sparse(given):
        raise TypeError(f"{what} must be a dense array")
    if library.dtype(given).kind not in kinds:
        wanted = "numbers" if "c" in kinds else "real numbers"
        raise ValueError(f"{what} has the type {library.dtype(given)}, but must hold {wanted}")
    return given


def _is_list_of_scalars(theta: Any) -> bool:
    """Of another library than NumPy, which must stack them itself to keep their gradients."""
    if hasattr(theta, "shape") or hasattr(theta, "items") or not isinstance(theta, Sized):
        return False
    items: Any = theta
    return any(getattr(x, "ndim", None) == 0 and library_of(type(x)) is not NUMPY for x in items)


class CompiledCircuit:
    """What `compile` returns: a circuit of n qubits and P parameters, with O observables.

    `theta` is an array (..., P) or a dictionary by name, and `initial` is states (..., 2^n) to
    start from. Their leading dimensions broadcast. Results are in theta's library, on its device.
    """

    def __init__(self, circuit: Any, observables: Any, device: str, precision: str) -> None:
        if isinstance(observables, Iterator | MappingView):
            observables = [*observables]  # type: ignore[misc]
        self._engine = Engine(
            circuit,
            observables,
            choice("device", device, ("auto", "cpu", "gpu")),
            choice("precision", precision, ("double", "single")) == 1,
        )
        #: The parameters' names, in the order of theta's last dimension.
        self.parameters: list[str] = self._engine.parameters
        self.qubits: int = self._engine.qubits
        self._calls: dict[Library, Calls] = {}
        self._source = Source(circuit)
        self._settings = copy.deepcopy(observables), device, precision

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._source.circuit(), *self._settings)

    def state(self, theta: Any = None, initial: Any = None) -> Any:
        """The final states (..., 2^n). PyTorch and JAX can differentiate them."""
        return self._call(Method.STATE, theta, initial)[0]

    def expectation(self, theta: Any = None, initial: Any = None) -> Any:
        """The observables' values (..., O). PyTorch and JAX can differentiate them."""
        return self._call(Method.EXPECTATION, theta, initial)[0]

    def value_and_grad(self, theta: Any = None, initial: Any = None) -> tuple[Any, Any]:
        """The values (..., O), and each one's derivative by each parameter (..., O, P)."""
        values, gradients = self._call(Method.VALUE_AND_GRAD, theta, initial)
        return values, gradients

    def sample(
        self, theta: Any = None, initial: Any = None, *, shots: int = 1024, seed: int | None = None
    ) -> Any:
        """Basis states (..., shots), in which qubit k is bit k."""
        seed = None if seed is None else count("seed", seed)
        return self._call(Method.SAMPLE, theta, initial, count("shots", shots), seed)[0]

    def unitary(self, theta: Any = None) -> Any:
        """The circuit's matrices (..., 2^n, 2^n)."""
        return self._call(Method.UNITARY, theta, None)[0]

    def _columns(self, given: Mapping[Any, Any]) -> list[Any]:
        """Each parameter's values. A vector of parameters has its own last dimension."""
        known = set(self.parameters)
        named: dict[str, Any] = {}
        for key, value in given.items():
            name = getattr(key, "name", str(key))
            value = _array(value, f"the parameter {name}", "fiub")
            if name in known or value.ndim == 0:
                own = {name: value}
            else:
                own = {f"{name}[{at}]": value[..., at] for at in range(value.shape[-1])}
            for each in own:
                if each in named:
                    raise ValueError(f"the parameter {each} is given twice")
                if each not in known:
                    unknown = each if f"{name}[0]" in known else name
                    raise ValueError(f"the circuit has no parameter {unknown}")
            named |= own
        for name in self.parameters:
            if name not in named:
                raise ValueError(f"the circuit's parameter {name} has no value")
        return [named[name] for name in self.parameters]

    def _calls_for(self, arrays: list[Any]) -> tuple[Calls, Any]:
        """For the library of the first array that is not NumPy's, and that array."""
        library, like = NUMPY, None
        for array in arrays:
            own = library_of(type(array))
            if library is NUMPY:
                library, like = own, array
            elif own not in (library, NUMPY):
                raise TypeError("theta and initial must be arrays of one library, or of NumPy")
        if library not in self._calls:
            kind = Calls
            if isinstance(library, Torch | Jax):
                name = type(library).__name__
                kind = getattr(
                    importlib.import_module(f"._{name.lower()}_calls", __package__), f"{name}Calls"
                )
            self._calls[library] = kind(self._engine, library)
        return self._calls[library], like

    def _call(
        self, method: Method, theta: Any, initial: Any, shots: int = 0, seed: int | None = None
    ) -> Any:
        if initial is not None:
            initial = _array(initial, "initial", "fiubc")
        theta = {} if theta is None else getattr(theta, "param_dict", theta)
        if _is_list_of_scalars(theta):
            columns = [_array(each, "theta", "fiub") for each in theta]
            theta = self._calls_for(columns)[0].stack(columns)
        elif hasattr(theta, "items"):
            columns = self._columns(theta)
            calls, _ = self._calls_for(columns)
            theta = calls.stack(columns) if columns else numpy.empty(0)
        theta = _array(theta, "theta", "fiub")
        if theta.ndim == 0 or theta.shape[-1] != len(self.parameters):
            self._refuse(tuple(theta.shape))
        calls, like = self._calls_for([theta] if initial is None else [theta, initial])
        if initial is not None:
            if initial.ndim == 0 or initial.shape[-1] != 2**self.qubits:
                raise ValueError(
                    f"initial is {tuple(initial.shape)}, but must be (..., {2**self.qubits}), "
                    f"for {self.qubits} qubits"
                )
            initial = calls.readable(initial, True, like)
        return calls.call(method, calls.readable(theta, False, like), initial, shots, seed)

    def _refuse(self, shape: tuple[int, ...]) -> None:
        wanted = f"theta is {shape}, but must be (..., {len(self.parameters)})"
        if missing := self.parameters[shape[-1] if shape else 0 :]:
            lack = f"the circuit's parameter {missing[0]} has no value: " if shape else ""
            raise ValueError(lack + wanted)
        last = (
            f"the last parameter is {self.parameters[-1]}" if self.parameters else "there is none"
        )
        raise ValueError(f"{wanted}: {last}")


def compile(
    circuit: Any,
    observables: Any = None,
    device: Literal["auto", "cpu", "gpu"] = "auto",
    precision: Literal["double", "single"] = "double",
) -> CompiledCircuit:
    """Prepares any circuit that `simulate` takes, unless it measures in mid-circuit.

    Final measurements are left out. Each plan is made by the first call that needs it, and kept.
    """
    return CompiledCircuit(circuit, observables, device, precision)
