"""Map's statements on arrays that are given by name."""

from functools import lru_cache
from typing import Any

import numpy

from . import _core
from ._arrays import DType
from ._function import kept

# NumPy's scalars derive from some of these, but have types of their own.
_NUMBERS = (bool, int, float, complex)
_COPIED = (numpy.generic, list, tuple)


@lru_cache(maxsize=256)
def _names(text: str, given: tuple[str, ...], numbers: tuple[str, ...]) -> tuple[list[str], ...]:
    return _core.map_names(text, set(given) - set(numbers), set(numbers))


def _spelled(number: complex) -> str:
    return f"{number.real}{number.imag:+}j" if type(number) is complex else repr(number)


def _readable_type(array: Any) -> DType | None:
    """None, unless NumPy must copy the array first: it is byte-swapped, or a field of records."""
    if type(array) is not numpy.ndarray or (array.flags.carray and array.dtype.isnative):
        return None
    return array.dtype.newbyteorder("=")


def evaluate(text: str, /, **given: Any) -> Any:
    """Runs element-wise statements and reductions, such as "x += a * p; rr = sum(abs2(x))".

    A name that is assigned and given is written in place. The others that are assigned are
    returned, one bare and several as a tuple, unless they begin with `_`. A bare expression is
    returned too. Operands broadcast and promote as in NumPy 2.
    """
    if not isinstance(text, str):
        raise TypeError(f"evaluate takes its statements as text, but got {type(text).__name__}")
    numbers = tuple(
        name for name, value in given.items() if type(value) in _NUMBERS and name.isidentifier()
    )
    inputs, outputs = _names(text, tuple(given), numbers)
    config = {"expr": text}
    if numbers:
        config["numbers"] = ",".join(f"{name}={_spelled(given[name])}" for name in numbers)
    operands, out = [given[name] for name in inputs], [given.get(name) for name in outputs]
    for name, array in zip(outputs, out, strict=True):
        if isinstance(array, _COPIED):
            raise TypeError(
                f"{name} is assigned, so it must be an array, and not {type(array).__name__}"
            )
    types = [_readable_type(operand) for operand in operands] + [None] * len(out)
    made = kept.functions["Map"].run(config, operands, out, False, types)
    return made if any(array is None for array in out) else None
