"""Whole circuits, as the command `paddle_like simulate` runs them."""

import operator
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy

from . import _core
from ._circuits import EVERY_QUBIT, bind, program_of
from ._noise import model_of
from ._observables import observables_of
from ._progress import Listener, Watch
from ._tables import html_of


@dataclass(frozen=True)
class Result:
    """Bit strings have bit 0 rightmost. What was not asked for is empty, or None."""

    qubits: int = 0
    clbits: int = 0
    device: str = ""
    seed: int = 0
    seconds: float = 0.0
    counts: dict[str, int] = field(default_factory=dict)
    #: The most probable basis states first.
    top: dict[str, float] = field(default_factory=dict)
    expectations: list[float] = field(default_factory=list)
    #: A NumPy vector, in which qubit k is bit k of an amplitude's index, or a density matrix.
    state: Any = None
    plan: str | None = None
    #: What ran: "statevector", "trajectories" or "density".
    method: str = ""
    #: The standard error of each of `expectations`, which is 0 where that is exact.
    errors: list[float] = field(default_factory=list)
    #: Each shot's bits as `counts` spells them, in a random order.
    memory: list[str] = field(default_factory=list)

    def _repr_html_(self) -> str:
        return html_of(self)


def choice(name: str, value: str, choices: tuple[str, ...]) -> int:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, but is {value!r}")
    return choices.index(value)


def count(name: str, value: int) -> int:
    if not 0 <= operator.index(value) < 2**64:
        raise ValueError(f"{name} must be from 0 to 2^64 - 1, but is {value}")
    return operator.index(value)


def simulate(
    circuit: Any,
    *,
    device: Literal["auto", "cpu", "gpu"] = "auto",
    precision: Literal["double", "single"] = "double",
    shots: int | None = None,
    seed: int | None = None,
    top: int = 0,
    observables: Any = (),
    state: bool | str | os.PathLike[str] = False,
    parameters: Mapping[Any, Any] | None = None,
    noise: Any = None,
    method: Literal["auto", "statevector", "trajectories", "density"] = "auto",
    memory: bool = False,
    plan_only: bool = False,
    ranks: int = 1,
    progress: Listener = None,
) -> Result:
    """Runs OpenQASM text, the file at a path, or a circuit of Qiskit, Cirq or Qibo.

    With `state=True` the result holds the state before the final measurements. With a path, that
    state goes to a .npy file, which the result maps. `plan_only` fills in only `plan`.

    `noise` is a NoiseModel of Qiskit Aer, its dictionary, or the path of a file from `save_noise`.

    A long run shows a bar in a notebook. `progress` is True for a bar anywhere, False for none, or
    a function that is called with the share of the work that is done.
    """
    sums = observables_of(() if observables is None else observables, circuit)
    circuit, values = bind(circuit, parameters or {})
    if ranks != 1 and not plan_only:
        raise ValueError("ranks goes with plan_only; the command runs on several, under mpirun")
    path = os.fsencode(state) if isinstance(state, str | os.PathLike) else b""
    options = _core.options(
        choice("device", device, ("auto", "cpu", "gpu")),
        choice("precision", precision, ("double", "single")) == 1,
        None if shots is None else count("shots", shots),
        None if seed is None else count("seed", seed),
        values,
        count("top", top),
        ",".join(each.text() for each in sums),
        (bool(state) or any(each.needs_state for each in sums)) and not path,
        path,
        model_of(noise),
        choice("method", method, ("auto", "statevector", "trajectories", "density")),
        bool(memory),
    )
    # With these qubits, there are enough basis states to fill `top`.
    kept = max(operator.index(top) - 1, 0).bit_length()
    if state or any(each.matrix is not None for each in sums):
        kept = EVERY_QUBIT
    program = program_of(circuit, options, kept, plan_only)
    for each in sums:
        each.check_qubits(program.qubits)
    if plan_only:
        return Result(plan=_core.describe_plan(program, options, ranks))
    with Watch(listener=progress) as watch:
        fields = _core.simulate(program, options)
        watch.advance()
    fields["top"] = dict(fields["top"])
    if path:
        fields["state"] = numpy.load(os.fsdecode(path), mmap_mode="r")
    elif fields["state"] is not None:
        fields["state"] = numpy.from_dlpack(fields["state"])
    pairs = zip(sums, fields["expectations"], strict=True)
    fields["expectations"] = [x + each.value(fields["state"], program.kept) for each, x in pairs]
    if not state:
        fields["state"] = None
    return Result(**fields)
