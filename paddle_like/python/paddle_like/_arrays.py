"""How each library's arrays are read, allocated and kept on their stream.

A library is never imported here: it is looked up once one of its arrays has come.
"""

import sys
from collections.abc import Callable
from functools import cache, partial
from operator import attrgetter
from typing import Any

import numpy

from . import _core

Shape = tuple[int, ...]

HOST = -1
_DLPACK_GPUS = (2, 13)  # CUDA's own and managed memory


class Library:
    """NumPy, which also takes lists and numbers. The other libraries override what differs."""

    #: Gives a new array's address, where that is quicker than DLPack.
    address: Callable[[Any], int] | None = None

    def gpu(self, array: Any) -> int:
        """The number of the array's GPU, or HOST."""
        return HOST

    def stream(self, gpu: int) -> int:
        """The address of the stream that the library works on."""
        return 0

    def is_sparse(self, array: Any) -> bool:
        return False

    def export(self, array: Any, writable: bool, stream: int | None) -> Any:
        """Something that DLPack reads, ready for `stream`. None is the library's own stream."""
        if type(array) is numpy.ndarray:
            return array
        if isinstance(array, numpy.ma.MaskedArray):
            raise TypeError("a masked array would lose its mask; pass its filled() form")
        return array if writable else numpy.asarray(array)

    def allocator(self, shape: Shape, dtype: str, gpu: int, zeros: bool) -> Callable[[], Any]:
        """What makes such a row-major array. It is kept, and called with that GPU current."""
        return partial(numpy.zeros if zeros else numpy.empty, shape, numpy.dtype(dtype))

    def finish(self, like: Any, results: list[Any]) -> list[Any]:
        """Turns what `allocator` made into the library's arrays, once the call is made."""
        return results


def _ready_for(array: Any, stream: int) -> Any:
    return array.__dlpack__(stream=stream or 1)  # DLPack calls the default stream 1


class Torch(Library):
    def __init__(self) -> None:
        self._torch = sys.modules["torch"]
        self.address = self._torch.Tensor.data_ptr
        self._to_dlpack = self._torch.utils.dlpack.to_dlpack

    def gpu(self, array: Any) -> int:
        return int(array.get_device()) if array.is_cuda else HOST

    def stream(self, gpu: int) -> int:
        # The public current_stream() takes longer than all the rest of a call.
        return int(self._torch._C._cuda_getCurrentRawStream(gpu))

    def is_sparse(self, array: Any) -> bool:
        return array.layout is not self._torch.strided

    def export(self, array: Any, writable: bool, stream: int | None) -> Any:
        if writable:
            # So that a backward pass that needs the old values fails.
            self._torch.autograd.graph.increment_version(array)
        if array.requires_grad:
            if self._torch.is_grad_enabled():
                raise ValueError("a tensor requires a gradient, which would be lost; detach() it")
            array = array.detach()
        if array.is_conj() or array.is_neg():
            if writable:
                raise ValueError("an output is a conjugated or negated view")
            array = array.resolve_conj().resolve_neg()
        if stream is None or not array.is_cuda:
            return self._to_dlpack(array)
        return _ready_for(array, stream)

    def allocator(self, shape: Shape, dtype: str, gpu: int, zeros: bool) -> Callable[[], Any]:
        torch = self._torch
        if gpu != HOST and not zeros:
            # What compiled models allocate with. It takes half the time of empty().
            strides = torch.empty(shape, device="meta").stride()
            allocate = torch._C._dynamo.guards._empty_strided_cuda
            return partial(allocate, shape, strides, getattr(torch, dtype))
        make = torch.zeros if zeros else torch.empty
        return partial(
            make, shape, dtype=getattr(torch, dtype), device="cpu" if gpu == HOST else gpu
        )


class CuPy(Library):
    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]
        self.address = attrgetter("data.ptr")

    def gpu(self, array: Any) -> int:
        return int(array.data.device_id)

    def stream(self, gpu: int) -> int:
        return int(self._cupy.cuda.get_current_stream(gpu).ptr)

    def export(self, array: Any, writable: bool, stream: int | None) -> Any:
        return array.__dlpack__(stream=-1) if stream is None else _ready_for(array, stream)

    def allocator(self, shape: Shape, dtype: str, gpu: int, zeros: bool) -> Callable[[], Any]:
        return partial(self._cupy.zeros if zeros else self._cupy.ndarray, shape, numpy.dtype(dtype))


class Standard(Library):
    """Any other array with DLPack. Its stream is unknown, so a call is complete on return."""

    def gpu(self, array: Any) -> int:
        device, number = array.__dlpack_device__()
        return int(number) if device in _DLPACK_GPUS else HOST

    def export(self, array: Any, writable: bool, stream: int | None) -> Any:
        return array if self.gpu(array) == HOST else _ready_for(array, stream or 0)

    def allocator(self, shape: Shape, dtype: str, gpu: int, zeros: bool) -> Callable[[], Any]:
        return partial(_core.allocate, shape, dtype, gpu, zeros)

    def finish(self, like: Any, results: list[Any]) -> list[Any]:
        if self.gpu(like) != HOST:
            _core.synchronize(self.gpu(like))
        namespace = like.__array_namespace__() if hasattr(like, "__array_namespace__") else numpy
        return [namespace.from_dlpack(result) for result in results]


class Jax(Standard):
    def gpu(self, array: Any) -> int:
        if isinstance(array, sys.modules["jax"].core.Tracer):
            raise TypeError("a traced JAX value has no data; make the call outside jit and grad")
        return super().gpu(array)

    def export(self, array: Any, writable: bool, stream: int | None) -> Any:
        if writable and isinstance(array, sys.modules["jax"].Array):
            raise ValueError("an output is read-only, as every JAX array is")
        return super().export(array, writable, stream)


class Compressed(Library):
    """SciPy's and CuPy's sparse matrices, and our own."""

    def is_sparse(self, array: Any) -> bool:
        return True


@cache
def _instance(kind: type[Library]) -> Library:
    return kind()


def _find_library(kind: type) -> Library:
    """The library whose arrays have this class."""
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    known = {"torch": Torch, "cupy": CuPy, "jax": Jax, "jaxlib": Jax, "numpy": Library}
    for package, library in known.items():
        if package in packages:
            return _instance(library)
    if hasattr(kind, "tocsr") or __package__ in packages:
        return _instance(Compressed)
    return _instance(Standard if hasattr(kind, "__dlpack__") else Library)


library_of: Callable[[type], Library] = cache(_find_library)
NUMPY = library_of(numpy.ndarray)
