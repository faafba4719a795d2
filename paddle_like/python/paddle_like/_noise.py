"""Noise models: Qiskit Aer's, as objects, dictionaries or files."""

import math
import os
from collections.abc import Mapping
from typing import Any

import numpy

from . import _core
from ._importers.writer import as_json

#: Of the files that `save_noise` writes.
FORMAT = 1


def _delays_of(model: Any) -> dict[str, Any]:
    """Aer keeps the relaxation during delays in a transpiler's pass."""
    passes = list(model._custom_noise_passes)
    for each in passes:
        kinds = [kind.__name__ for kind in getattr(each, "_ops", ())]
        if type(each).__name__ != "RelaxationNoisePass" or kinds != ["Delay"] or len(passes) > 1:
            raise ValueError(
                f"the noise model has the pass {type(each).__name__} for {kinds}, but only one "
                "RelaxationNoisePass, for Delay alone, is supported"
            )
    if not passes:
        return {"t1": [], "t2": [], "excited": [], "dt": None}

    def times(values: Any) -> list[float | None]:
        return [None if value is None or math.isinf(value) else float(value) for value in values]

    (own,) = passes
    excited = numpy.asarray(own._p1s, float).tolist()
    return {"t1": times(own._t1s), "t2": times(own._t2s), "excited": excited, "dt": own._dt}


def _json_of(model: Any) -> str:
    if isinstance(model, Mapping):
        return as_json(dict(model))
    if not hasattr(model, "_custom_noise_passes"):
        raise TypeError(
            "noise must be a NoiseModel of Qiskit Aer, the dictionary of one, or a path, "
            f"but this is a {type(model).__name__}"
        )
    return as_json({"format": FORMAT, **model.to_dict(), "delays": _delays_of(model)})


def model_of(noise: Any) -> _core.NoiseModel | None:
    if noise is None or isinstance(noise, _core.NoiseModel):
        return noise
    if isinstance(noise, str | os.PathLike):
        return _core.NoiseModel.read(os.fsencode(noise))
    return _core.NoiseModel.from_json(_json_of(noise))


def save_noise(model: Any, path: str | os.PathLike[str]) -> None:
    """Writes an Aer NoiseModel as JSON, for `simulate` and for the command's `--noise`.

    Unlike Aer's own dictionary, the file keeps the relaxation of qubits during delays.
    """
    text = _json_of(model)
    _core.NoiseModel.from_json(text)  # which refuses what could not be read again
    _core.write_file(os.fsencode(path), text)
