"""Calls that the cross-check, the NaN trap or `save_call` has saved."""

import os
from typing import Any, NamedTuple

import numpy

from . import _core
from ._bfloat16 import from_dlpack


class Replayed(NamedTuple):
    """What making a saved call again has shown."""

    twin: str
    """The function that judged it."""
    agrees: bool | None
    """None if nothing could judge it."""
    report: str
    """How it differs from the twin or why nothing judged it, and where it is not finite."""
    seconds: list[float]
    """Of each repeated call, in ascending order."""
    changed: int
    """How many of those gave other bits than the first call."""


def _array(parts: list[Any], form: str, shape: list[int], dtype: str) -> Any:
    arrays = [from_dlpack(part) for part in parts]
    if not form:
        return arrays[0]
    import scipy.sparse

    offsets, indices, *values = arrays
    kind = scipy.sparse.csr_array if form.lower() == "csr" else scipy.sparse.csc_array
    data = values[0] if values else numpy.ones(len(indices), dtype)
    return kind((data, indices, offsets), shape=tuple(shape))


class SavedCall:
    """A call as it was before it ran. Its arrays are on the host, with their strides and overlaps.

    `call(name, *inputs, out=outputs, add_to=add_to, **keys)` makes it again. Sparse arguments are
    SciPy's arrays.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._record = _core.SavedCall(os.fsencode(folder))
        name, keys, inputs, outputs, add_to = self._record.contents()
        self.name: str = name
        self.keys: dict[str, Any] = keys
        self.inputs: list[Any] = [_array(*argument[:-1]) for argument in inputs]
        self.outputs: list[Any] = [_array(*argument[:-1]) for argument in outputs]
        self.add_to: bool = add_to
        # NumPy's arrays have no place for the transposed flag of a Paddle matrix.
        if name.rpartition("-")[0] == "MulOp":
            for key, argument in zip(("aTrans", "bTrans"), inputs, strict=False):
                if argument[-1]:
                    keys.setdefault(key, True)

    def __repr__(self) -> str:
        shapes = [[array.shape for array in arrays] for arrays in (self.inputs, self.outputs)]
        return f"<SavedCall {self.name} {shapes[0]} -> {shapes[1]}>"

    def replay(self, name: str = "", *, repeat: int = 0) -> Replayed:
        """Makes the call as it was saved, or with the function `name`, and has its twin judge it.

        Then it times `repeat` further calls. It neither reads nor changes this object's arrays.
        """
        twin, fault, non_finite, seconds, changed = self._record.replay(name, repeat)
        report = "\n".join(filter(None, (fault, non_finite)))
        return Replayed(twin, not fault if twin else None, report, seconds, changed)


def load(folder: str | os.PathLike[str]) -> SavedCall:
    """Opens a saved call, which has `name`, `keys`, `inputs` and `outputs`."""
    return SavedCall(folder)
