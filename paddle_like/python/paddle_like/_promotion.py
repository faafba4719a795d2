"""The types to which the inputs of a call are converted."""

from functools import lru_cache
from typing import TypeAlias

import numpy

from . import _core
from ._arrays import DType
from ._bfloat16 import BFLOAT16

#: An argument's type. bfloat16 goes by its name, since NumPy may lack it.
Given: TypeAlias = DType | str

# Given only integers, NumPy does these in integers. It does the others, such as QR, in float64.
_KEEP_INTEGERS = ("MulOp", "Contract", "FlatIndexedScatter", "FlatIndexedSumGather")


def _counted(given: Given) -> DType:
    return numpy.dtype("float32") if isinstance(given, str) else given


def _common_type(
    name: str, choice: list[DType], inputs: list[Given], outputs: list[Given]
) -> DType | None:
    if any(_counted(each).kind not in "biufc" for each in inputs + outputs):
        return None
    common = numpy.result_type(*map(_counted, inputs))
    if common.kind in "biu" and name.partition("-")[0] in _KEEP_INTEGERS:
        raise _core.Error(
            f"{name}: the result would be {common}, but it computes only in floating point; "
            "convert an input to a floating-point type"
        )
    for output in outputs:
        if isinstance(output, str) or not numpy.can_cast(common, output):
            raise _core.Error(
                f"{name}: out is {output}, but the inputs ({', '.join(map(str, inputs))}) make "
                f"{common}, and an output is never narrowed"
            )
    least = numpy.result_type(*outputs) if outputs else common
    least = least if least.kind in "fc" else numpy.dtype("float64")
    holding = [dtype for dtype in choice if numpy.can_cast(least, dtype)]
    return min(holding, key=lambda dtype: (dtype.itemsize, dtype.kind == "c")) if holding else None


@lru_cache(maxsize=256)
def promoted_types(
    name: str, choices: tuple[tuple[str, ...], ...], given: tuple[Given, ...], input_count: int
) -> tuple[DType | None, ...]:
    """For each input and then each output, the type to convert it to, or None to leave it.

    `choices` has the types that each may have. Arguments with the same choice of floating-point
    types must share one. Indices and quantized bytes have no such choice, and stay as they are. So
    does what no type holds, which the function then refuses.
    """
    types: list[DType | None] = [None] * len(given)
    for names in dict.fromkeys(choices[:input_count]):
        choice = [numpy.dtype(each) for each in names if each != BFLOAT16]
        if not choice or any(dtype.kind not in "fc" for dtype in choice):
            continue
        inputs = [at for at in range(input_count) if choices[at] == names]
        outputs = [given[at] for at in range(input_count, len(given)) if choices[at] == names]
        own = [given[at] for at in inputs]
        if BFLOAT16 in names and all(isinstance(each, str) for each in own + outputs):
            continue
        common = _common_type(name, choice, own, outputs)
        for at in inputs:
            types[at] = common
    return tuple(types)
