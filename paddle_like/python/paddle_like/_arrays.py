"""How each library's arrays are read, converted, allocated and kept on their stream.

A library is never imported here: it is looked up once one of its arrays has come.
"""

import sys
from collections.abc import Callable
from functools import cache, partial
from operator import attrgetter
from typing import Any, TypeAlias

import numpy

from . import _core
from ._bfloat16 import BFLOAT16, Exported, from_dlpack, named_type

Shape = tuple[int, ...]
DType: TypeAlias = numpy.dtype[Any]

HOST = -1
_DLPACK_GPUS = (2, 13)  # CUDA's own and managed memory


@cache
def _numpy_type(dtype: Any) -> DType:
    """NumPy's type of that name. For a float that it lacks, the one that holds all its values."""
    name = str(dtype).removeprefix("torch.")
    if name.startswith(("bfloat", "float8_")):
        return numpy.dtype("float32")
    if isinstance(dtype, numpy.dtype):
        return dtype
    return numpy.dtype("complex64" if name == "complex32" else name)


@cache
def _is_bfloat16(dtype: Any) -> bool:
    return str(dtype).removeprefix("torch.") == BFLOAT16


class Library:
    """NumPy, which also takes lists and numbers. The other libraries override what differs.

    Each works on its own current stream.
    """

    #: Gives a new array's address, where that is quicker than DLPack.
    address: Callable[[Any], int] | None = None

    def gpu(self, array: Any) -> int:
        """The number of the array's GPU, or HOST."""
        return HOST

    def stream(self, gpu: int) -> int:
        """The address of the stream that the library works on."""
        return 0

    def wait_for(self, gpu: int, stream: int) -> None:
        """Makes the library's later work follow what another's stream has now."""
        _core.order_streams(gpu, stream, self.stream(gpu))

    def is_sparse(self, array: Any) -> bool:
        return False

    def export(self, array: Any, writable: bool) -> Any:
        """Something that DLPack reads."""
        if type(array) is not numpy.ndarray:
            if isinstance(array, numpy.ma.MaskedArray):
                raise TypeError("a masked array would lose its mask; pass its filled() form")
            if writable and not isinstance(array, numpy.ndarray):
                return array
            array = numpy.asarray(array)
        return Exported(array) if _is_bfloat16(array.dtype) else array

    def _own_type(self, array: Any) -> Any:
        return numpy.asarray(array).dtype

    def dtype(self, array: Any) -> DType:
        """The type that it counts as beside others: float32 for bfloat16 and the 8-bit floats."""
        return _numpy_type(self._own_type(array))

    def is_bfloat16(self, array: Any) -> bool:
        return _is_bfloat16(self._own_type(array))

    def converted(self, array: Any, dtype: DType) -> Any:
        """The array in that type, for `export`. It is copied only if it must be."""
        array = numpy.asarray(self.export(array, False))
        readable = array.flags.aligned and not any(step % array.itemsize for step in array.strides)
        return array.astype(dtype, copy=not readable)

    def transposed(self, array: Any, axes: Shape | None) -> Any:
        return numpy.transpose(array, axes)

    def allocator(self, shape: Shape, dtype: str, gpu: int, zeros: bool) -> Callable[[], Any]:
        """What makes such a row-major array, whichever GPU is current. It is kept."""
        make: Callable[[], Any] = partial(
            numpy.zeros if zeros else numpy.empty, shape, named_type(dtype)
        )
        return (lambda: Exported(make())) if dtype == BFLOAT16 else make

    def finish(self, like: Any, results: list[Any]) -> list[Any]:
        """Turns what `allocator` made into the library's arrays, once the call is made."""
        for at, result in enumerate(results):
            if type(result) is Exported:
                results[at] = numpy.asarray(result)
        return results

    # The rest is for the vectors of a sparse matrix.

    def memory_key(self, vector: Any) -> int | None:
        """What tells its memory from other live memory, or None if the values need a copy."""
        plain = vector.flags.c_contiguous and vector.flags.aligned and vector.dtype.isnative
        return id(vector) if plain and vector.dtype == self.dtype(vector) else None

    def copy(self, vector: Any, dtype: DType) -> Any:
        return numpy.array(vector, dtype.name)

    def assign(self, vector: Any, source: Any) -> None:
        vector[...] = source

    def equal(self, first: Any, second: Any) -> bool:
        return _core.equal(first, second)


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

    def export(self, array: Any, writable: bool) -> Any:
        if writable:
            # So that a backward pass that needs the old values fails.
            self._torch.autograd.graph.increment_version(array)
        if array.requires_grad:
            array = self._detached(array)
        if array.is_conj() or array.is_neg():
            if writable:
                raise ValueError("an output is a conjugated or negated view")
            array = array.resolve_conj().resolve_neg()
        return self._to_dlpack(array)

    def _detached(self, array: Any) -> Any:
        if array.requires_grad and self._torch.is_grad_enabled():
            raise ValueError("a tensor requires a gradient, which would be lost; detach() it")
        return array.detach()

    def _own_type(self, array: Any) -> Any:
        return array.dtype

    def converted(self, array: Any, dtype: DType) -> Any:
        return array.to(getattr(self._torch, dtype.name))

    def transposed(self, array: Any, axes: Shape | None) -> Any:
        return array.permute(tuple(reversed(range(array.ndim))) if axes is None else axes)

    def allocator(self, shape: Shape, dtype: str, gpu: int, zeros: bool) -> Callable[[], Any]:
        torch = self._torch
        if gpu != HOST and not zeros and _core.gpu_count() == 1:
            # What compiled models allocate with. It takes half the time of empty(), but no device.
            strides = torch.empty(shape, device="meta").stride()
            allocate = torch._C._dynamo.guards._empty_strided_cuda
            return partial(allocate, shape, strides, getattr(torch, dtype))
        make = torch.zeros if zeros else torch.empty
        device = torch.device("cpu") if gpu == HOST else torch.device("cuda", gpu)
        return partial(make, shape, dtype=getattr(torch, dtype), device=device)

    def memory_key(self, vector: Any) -> int | None:
        plain = vector.is_contiguous() and not vector.is_conj() and not vector.is_neg()
        exact = str(vector.dtype) == f"torch.{self.dtype(vector)}"
        return vector.data_ptr() if plain and exact else None

    def copy(self, vector: Any, dtype: DType) -> Any:
        # A tensor from inference mode could not be assigned outside it.
        with self._torch.inference_mode(False):
            copy = self.allocator(tuple(vector.shape), dtype.name, self.gpu(vector), False)()
        return copy.copy_(self._detached(vector))

    def assign(self, vector: Any, source: Any) -> None:
        vector.detach().copy_(self._detached(source))

    def equal(self, first: Any, second: Any) -> bool:
        return bool(first.equal(second))


class CuPy(Library):
    """CuPy works on the current GPU, and not on that of its operands."""

    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]
        self.address = attrgetter("data.ptr")

    def gpu(self, array: Any) -> int:
        return int(array.data.device_id)

    def stream(self, gpu: int) -> int:
        return int(self._cupy.cuda.get_current_stream(gpu).ptr)

    def export(self, array: Any, writable: bool) -> Any:
        return array.__dlpack__(stream=-1)

    def _own_type(self, array: Any) -> Any:
        return array.dtype

    def converted(self, array: Any, dtype: DType) -> Any:
        with array.device:
            return array.astype(dtype, copy=False)

    def allocator(self, shape: Shape, dtype: str, gpu: int, zeros: bool) -> Callable[[], Any]:
        make: Callable[[], Any] = partial(
            self._cupy.zeros if zeros else self._cupy.ndarray, shape, named_type(dtype)
        )

        def make_there() -> Any:
            with self._cupy.cuda.Device(gpu):
                return make()

        return make if _core.gpu_count() == 1 else make_there

    def memory_key(self, vector: Any) -> int | None:
        plain = vector.flags.c_contiguous and vector.dtype == self.dtype(vector)
        return vector.data.ptr if plain else None

    def copy(self, vector: Any, dtype: DType) -> Any:
        with vector.device:
            return vector.astype(dtype, order="C")

    def assign(self, vector: Any, source: Any) -> None:
        with vector.device:
            vector[...] = source

    def equal(self, first: Any, second: Any) -> bool:
        with first.device:
            return bool(self._cupy.array_equal(first, second))


class Standard(Library):
    """Any other array with DLPack. Its stream is unknown, so a call is complete on return."""

    def gpu(self, array: Any) -> int:
        device, number = array.__dlpack_device__()
        return int(number) if device in _DLPACK_GPUS else HOST

    def wait_for(self, gpu: int, stream: int) -> None:
        _core.synchronize(gpu, stream)

    def export(self, array: Any, writable: bool) -> Any:
        # DLPack calls the default stream 1.
        return array if self.gpu(array) == HOST else array.__dlpack__(stream=1)

    def _on_host(self, array: Any) -> Any:
        if self.gpu(array) != HOST:
            array = _core.transfer(self.export(array, False), self.gpu(array), True)
        return from_dlpack(array)

    def _own_type(self, array: Any) -> Any:
        return self._on_host(array).dtype

    def converted(self, array: Any, dtype: DType) -> Any:
        copy = NUMPY.export(self._on_host(array).astype(dtype, copy=False), False)
        return copy if self.gpu(array) == HOST else _core.transfer(copy, self.gpu(array), False)

    def transposed(self, array: Any, axes: Shape | None) -> Any:
        order = tuple(reversed(range(array.ndim))) if axes is None else axes
        return array.__array_namespace__().permute_dims(array, order)

    def allocator(self, shape: Shape, dtype: str, gpu: int, zeros: bool) -> Callable[[], Any]:
        return partial(_core.allocate, shape, dtype, gpu, zeros)

    def finish(self, like: Any, results: list[Any]) -> list[Any]:
        if self.gpu(like) != HOST:
            _core.synchronize(self.gpu(like), 0)
        return [self._adopted(like, result) for result in results]

    def _adopted(self, like: Any, result: Any) -> Any:
        if hasattr(like, "__array_namespace__"):
            return like.__array_namespace__().from_dlpack(result)
        return self._on_host(result)


class Jax(Standard):
    """Without jax_enable_x64, JAX narrows whatever has 64 bits. Such arrays are NumPy's instead."""

    def __init__(self) -> None:
        self._jax = sys.modules["jax"]

    def gpu(self, array: Any) -> int:
        if isinstance(array, self._jax.core.Tracer):
            raise TypeError("a traced JAX value has no data; make the call outside jit and grad")
        return super().gpu(array)

    def export(self, array: Any, writable: bool) -> Any:
        if writable and isinstance(array, self._jax.Array):
            raise ValueError("an output is read-only, as every JAX array is")
        return super().export(array, writable)

    def _holds(self, dtype: DType) -> bool:
        return bool(self._jax.dtypes.canonicalize_dtype(dtype) == dtype)

    def _on_host(self, array: Any) -> Any:
        return (
            numpy.asarray(array) if isinstance(array, self._jax.Array) else super()._on_host(array)
        )

    def _own_type(self, array: Any) -> Any:
        return array.dtype

    def converted(self, array: Any, dtype: DType) -> Any:
        return array.astype(dtype) if self._holds(dtype) else super().converted(array, dtype)

    def _adopted(self, like: Any, result: Any) -> Any:
        if self._holds(named_type(_core.type_of(result))):
            return super()._adopted(like, result)
        return self._on_host(result)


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
