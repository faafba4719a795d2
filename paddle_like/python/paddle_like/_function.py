"""Calls to the registry's functions."""

import contextlib
import copy
import os
import threading
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from numpy import ndarray

from . import _core
from ._arrays import HOST, NUMPY, DType, Library, library_of
from ._bfloat16 import BFLOAT16
from ._circuits import EVERY_QUBIT, convert, program_of
from ._observables import list_of, observables_of
from ._promotion import Given, promoted_types
from ._sparse import SparseOperand

_PLAIN = (str, int, float, bool, complex)
_NO_KEYS: dict[str, Any] = {}


def _plain(config: dict[str, Any]) -> dict[str, Any]:
    """A copy that holds only immutable values of Python's own types, and converted objects."""
    plain = {}
    for key, value in config.items():
        if value is None:
            continue
        if key == "circuit" and not isinstance(value, _core.Program):
            value = convert(value)
            key = "qasm" if isinstance(value, str) else key
        elif key == "program" and not isinstance(value, _core.Program):
            value = program_of(value, None, EVERY_QUBIT)
        elif key == "observables" and not isinstance(value, str | _core.ObservableList):
            sums = observables_of(value, config.get("circuit"))
            is_text = not any(each.needs_state for each in sums)
            value = ",".join(each.text() for each in sums) if is_text else list_of(sums)
        elif type(value) not in _PLAIN:
            value = value.tolist() if hasattr(value, "tolist") else value
            if isinstance(value, list | tuple | range):
                value = tuple(item.item() if hasattr(item, "item") else item for item in value)
        plain[key] = value
    return plain


def _dtype(operand: Any) -> Given:
    if type(operand) is SparseOperand:
        return library_of(type(operand.values)).dtype(operand.values)
    library = library_of(type(operand))
    return BFLOAT16 if library.is_bfloat16(operand) else library.dtype(operand)


@contextlib.contextmanager
def _in_turn(libraries: Collection[Library], gpu: int, stream: int) -> Iterator[None]:
    """Puts the work on `stream` after those libraries' earlier work, and before their later."""
    for library in libraries:
        _core.order_streams(gpu, library.stream(gpu), stream)
    try:
        yield
    finally:
        for library in libraries:
            library.wait_for(gpu, stream)


class _Twins:
    """The CPU's and the GPU's function of one name.

    Each call brings its config, since a signal's handler may make another call at any moment.
    """

    def __init__(self, name: str) -> None:
        bare = not name.endswith(("-CPU", "-GPU", "-REF")) and not _core.has_function(name)
        self._names = name + "-CPU" * bare, name + "-GPU" * bare
        self.on_cpu, self.on_gpu = map(_core.Function, self._names)

    def configure(self, config: dict[str, Any]) -> None:
        """Refuses bad keys now. A plugin's function may be for the GPU alone."""
        on_cpu, on_gpu = map(_core.has_function, self._names)
        (self.on_gpu if on_gpu and not on_cpu else self.on_cpu).configure(config)

    def run(
        self,
        config: dict[str, Any],
        inputs: Sequence[Any],
        out: Any,
        add_to: bool,
        types: Sequence[DType | None] | None = None,
    ) -> Any:
        """Tries the inputs as they are. If their types do not fit, it starts again with `types`."""
        outputs = () if out is None else tuple(out) if isinstance(out, tuple | list) else (out,)
        count = len(inputs)
        # The first array on a GPU, or else the first of another library than NumPy, leads: the
        # call takes its stream, and new outputs are of its kind. Sparse ones come last.
        leader, like, gpu, stream = NUMPY, None, HOST, 0
        followers: Collection[Library] = ()
        arrays = [*inputs, *outputs]
        places = [*range(len(arrays))]
        sparse: dict[int, SparseOperand] = {}
        for at in places:
            array = arrays[at]
            # Of the kind V, bfloat16 needs `export`.
            if type(array) is ndarray and types is None and array.dtype.kind != "V":
                continue
            if sparse and at in sparse:
                array = sparse[at].values
            library = library_of(type(array))
            if library.is_sparse(array):
                sparse[at] = array if type(array) is SparseOperand else SparseOperand(array)
                places.append(at)
                continue
            if gpu != HOST:
                if library is not leader and library.gpu(array) != HOST:
                    followers = {*followers, library}
            elif library is not NUMPY:
                gpu = library.gpu(array)
                if gpu != HOST:
                    leader, like, stream = library, array, library.stream(gpu)
                elif leader is NUMPY:
                    leader, like = library, array
            if sparse and at in sparse:
                arrays[at] = sparse[at].export(at >= count, types[at] if types else None)
                continue
            if types and (dtype := types[at]) is not None:
                array = library.converted(array, dtype)
            arrays[at] = library.export(array, at >= count)

        twin = self.on_cpu if gpu == HOST else self.on_gpu
        promoted = types is not None
        if followers:
            with _in_turn(followers, gpu, stream):
                results = twin.call(config, arrays, count, promoted, leader, add_to, gpu, stream)
        else:
            results = twin.call(config, arrays, count, promoted, leader, add_to, gpu, stream)

        if results is None:
            operands = [*inputs, *outputs]
            for at in sparse:
                operands[at] = sparse[at]
            choices = twin.choices_of_type(config, count, len(outputs))
            name = self._names[gpu != HOST]
            types = promoted_types(name, choices, tuple(map(_dtype, operands)), count)
            return self.run(config, operands[:count], out, add_to, types)
        if sparse:
            for at in sparse.keys() - range(count):
                sparse[at].write_back()
        made = leader.finish(like, results) or outputs
        return made[0] if len(made) == 1 else tuple(made)


class Source:
    """A circuit as it was given, from which another process converts it again."""

    def __init__(self, circuit: Any) -> None:
        is_file = isinstance(circuit, str | os.PathLike) and os.path.isfile(circuit)
        self._path = Path(circuit).absolute() if is_file else None
        self._circuit = circuit if self._path is None else self._path.read_bytes()
        # What cannot be copied still runs, and it is `pickle` that refuses it.
        with contextlib.suppress(TypeError):
            self._circuit = copy.deepcopy(self._circuit)

    def circuit(self) -> Any:
        if self._path is None:
            return self._circuit
        # A file that is still the same is the better source, for the includes beside it.
        if self._path.is_file() and self._path.read_bytes() == self._circuit:
            return self._path
        return self._circuit.decode(errors="replace") + "\n"


class Function:
    """A configured function of the registry. It keeps its plans and its scratch memory.

    Without -CPU, -GPU or -REF, the name follows the arrays of each call. A copy or a pickle has the
    name and the keys, and makes its own plans.
    """

    def __init__(self, name: str, /, **config: Any) -> None:
        self.name = name
        self._config = _plain(config)
        self._twins = _Twins(name)
        self._twins.configure(self._config)
        self._source = Source(config["circuit"]) if "circuit" in self._config else None
        self._matrices = None
        if isinstance(self._config.get("observables"), _core.ObservableList):
            self._matrices = copy.deepcopy(config["observables"])

    def __call__(self, *inputs: Any, out: Any = None, add_to: bool = False) -> Any:
        """Returns the output, or a tuple of several. Without `out`, they are new arrays."""
        return self._twins.run(self._config, inputs, out, add_to)

    def __getstate__(self) -> dict[str, Any]:
        state = {key: value for key, value in vars(self).items() if key != "_twins"}
        state["_config"] = {key: value for key, value in self._config.items() if key != "circuit"}
        if self._matrices is not None:
            state["_config"]["observables"] = self._matrices
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._twins = _Twins(self.name)
        if self._source is not None:
            self._config["circuit"] = self._source.circuit()
        self._config = _plain(self._config)


class _ByName(dict[str, _Twins]):
    def __missing__(self, name: str) -> _Twins:
        return self.setdefault(name, _Twins(name))


class _Kept(threading.local):
    def __init__(self) -> None:
        self.functions = _ByName()


kept = _Kept()


def release_memory() -> None:
    """Frees the plans and scratch memory that `call` and its shorthands keep for this thread."""
    kept.functions.clear()


def call(name: str, /, *inputs: Any, out: Any = None, add_to: bool = False, **config: Any) -> Any:
    """Calls any function of the registry. `functions()` lists the names."""
    return kept.functions[name].run(_plain(config), inputs, out, add_to)


def matmul(a: Any, b: Any, *, out: Any = None) -> Any:
    """The product, as NumPy's matmul broadcasts it. One of the three may be sparse."""
    return kept.functions["MulOp"].run(_NO_KEYS, (a, b), out, False)


def qr(a: Any) -> tuple[Any, Any, Any]:
    """The thin factors q and r of each matrix, and the logarithm of r's determinant."""
    factors: tuple[Any, Any, Any] = kept.functions["QR"].run(_NO_KEYS, (a,), None, False)
    return factors
