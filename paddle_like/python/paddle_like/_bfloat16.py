"""bfloat16 in NumPy's arrays.

The package ml_dtypes gives NumPy that type, but NumPy's DLPack does not know it. So such an array
crosses as uint16, and the type in its DLPack record is changed on the way.
"""

import ctypes
from typing import Any

import numpy

from . import _core

BFLOAT16 = "bfloat16"

# From dlpack.h: two of DLDataTypeCode, and where each kind of capsule has its tensor's.
_UINT_CODE, _BFLOAT_CODE = 1, 4
_CODE_OFFSETS = {b"dltensor": 20, b"dltensor_versioned": 52}

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Relabelled:
    """The same memory, which DLPack reads under another type code."""

    def __init__(self, array: Any, code: int) -> None:
        self._array, self._code = array, code
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, **options: Any) -> Any:
        capsule = self._array.__dlpack__(**options)
        name = _capsule_name(capsule)
        address = _capsule_address(capsule, name) + _CODE_OFFSETS[name]
        ctypes.c_uint8.from_address(address).value = self._code
        return capsule


class Exported(_Relabelled):
    """A NumPy array of bfloat16 that DLPack reads. `numpy.asarray` gives the array back."""

    def __init__(self, array: Any) -> None:
        super().__init__(array.view(numpy.uint16), _BFLOAT_CODE)
        self._original = array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return numpy.array(self._original, dtype) if copy else numpy.asarray(self._original, dtype)


def named_type(name: str) -> numpy.dtype[Any]:
    """NumPy's type of that name, which may be bfloat16."""
    if name != BFLOAT16:
        return numpy.dtype(name)
    try:
        import ml_dtypes
    except ImportError:
        raise TypeError("a NumPy array of bfloat16 needs the package ml_dtypes") from None
    return numpy.dtype(ml_dtypes.bfloat16)


def from_dlpack(array: Any) -> Any:
    """`numpy.from_dlpack`, for bfloat16 too."""
    try:
        return numpy.from_dlpack(array)
    except (BufferError, RuntimeError):
        if _core.type_of(array) != BFLOAT16:
            raise
    return numpy.from_dlpack(_Relabelled(array, _UINT_CODE)).view(named_type(BFLOAT16))
