"""Calls to the registry's functions."""

import threading
from collections.abc import Sequence
from typing import Any

from . import _core
from ._arrays import HOST, NUMPY, library_of
from ._circuits import convert
from ._sparse import SparseView, view_of

_PLAIN = (str, int, float, bool, complex)


def _plain(config: dict[str, Any]) -> dict[str, Any]:
    """A copy that holds only immutable values of Python's own types."""
    plain = {}
    for key, value in config.items():
        if key == "circuit" and not isinstance(value, _core.Program):
            value = convert(value)
            key = "qasm" if isinstance(value, str) else key
        elif value is None:
            continue
        elif type(value) not in _PLAIN:
            value = value.tolist() if hasattr(value, "tolist") else value
            if isinstance(value, list | tuple | range):
                value = tuple(item.item() if hasattr(item, "item") else item for item in value)
        plain[key] = value
    return plain


class Function:
    """A configured function of the registry. It keeps its plans and its scratch memory.

    Without -CPU, -GPU or -REF, the name follows the arrays of each call.
    """

    def __init__(self, name: str, /, **config: Any) -> None:
        self.name = name
        self._config = _plain(config)
        self._twins: dict[bool, tuple[_core.Function, dict[str, Any]]] = {}
        self._configured(False)

    def _configured(self, on_gpu: bool) -> _core.Function:
        if on_gpu in self._twins:
            twin = self._twins[on_gpu][0]
        else:
            bare = not self.name.endswith(("-CPU", "-GPU", "-REF"))
            twin = _core.Function(self.name + ("-GPU" if on_gpu else "-CPU") * bare)
        twin.configure(self._config)
        self._twins[on_gpu] = twin, self._config
        return twin

    def __call__(self, *inputs: Any, out: Any = None, add_to: bool = False) -> Any:
        """Returns the output, or a tuple of several. Without `out`, they are new arrays."""
        return self._run(inputs, out, add_to)

    def _run(self, inputs: Sequence[Any], out: Any, add_to: bool) -> Any:
        outputs = () if out is None else tuple(out) if isinstance(out, tuple | list) else (out,)
        # The first array on a GPU, or else the first of another library than NumPy, leads: the
        # call takes its stream, and new outputs are of its kind. Sparse ones come last.
        leader, like, gpu, stream = NUMPY, None, HOST, 0
        arrays = [*inputs, *outputs]
        places = [*range(len(arrays))]
        for at in places:
            array, sparse = arrays[at], None
            if type(array) is SparseView:
                array, sparse = array.values, array
            library = library_of(type(array))
            if library.is_sparse(array):
                arrays[at] = view_of(array)
                places.append(at)
                continue
            if gpu == HOST and library is not NUMPY:
                gpu = library.gpu(array)
                if gpu != HOST:
                    leader, like, stream = library, array, library.stream(gpu)
                elif leader is NUMPY:
                    leader, like = library, array
            ready_for = None if library is leader else stream
            if sparse is None:
                arrays[at] = library.export(array, at >= len(inputs), ready_for)
            else:
                arrays[at] = sparse.export(at >= len(inputs), ready_for)

        twin, config = self._twins.get(gpu != HOST, (None, None))
        if twin is None or config is not self._config:
            twin = self._configured(gpu != HOST)
        results = twin.call(arrays, len(inputs), leader, add_to, gpu, stream)
        results = leader.finish(like, results) or list(outputs)
        return results[0] if len(results) == 1 else tuple(results)


class _Kept(threading.local):
    def __init__(self) -> None:
        self.functions: dict[str, Function] = {}


_kept = _Kept()


def _function(name: str, config: dict[str, Any]) -> Function:
    """This thread's function of that name, with a config that is already plain."""
    function = _kept.functions.get(name)
    if function is None:
        function = _kept.functions[name] = Function(name, **config)
    elif function._config != config:
        function._config = config
    return function


def release_memory() -> None:
    """Frees the plans and scratch memory that `call` and its shorthands keep for this thread."""
    _kept.functions.clear()


def call(name: str, /, *inputs: Any, out: Any = None, add_to: bool = False, **config: Any) -> Any:
    """Calls any function of the registry. `functions()` lists the names."""
    return _function(name, _plain(config))._run(inputs, out, add_to)


def matmul(a: Any, b: Any, *, out: Any = None) -> Any:
    """The product, as NumPy's matmul broadcasts it. One of the three may be sparse."""
    return _function("MulOp", {})._run((a, b), out, False)


def einsum(expr: str, *operands: Any, out: Any = None) -> Any:
    """A contraction in NumPy's notation or Acrotensor's, in the best order."""
    return _function("Contract", {"expr": expr})._run(operands, out, False)


def qr(a: Any) -> tuple[Any, Any, Any]:
    """The thin factors q and r of each matrix, and the logarithm of r's determinant."""
    factors: tuple[Any, Any, Any] = _function("QR", {})._run((a,), None, False)
    return factors
