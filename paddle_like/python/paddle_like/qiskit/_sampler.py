"""Qiskit's Sampler."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy
from qiskit.primitives import BaseSamplerV2, BitArray, DataBin, SamplerPubResult
from qiskit.primitives.containers.sampler_pub import SamplerPub

from .._backends import draw_seed
from .._progress import Watch
from ._job import Job
from ._primitive import Primitive, values_of
from ._runner import Part, Runner, bound, read_unbound

#: Idle qubits cost too much in a wider batch, whose states keep them.
_MAX_QUBITS_WITH_IDLE = 12


class Sampler(Primitive, BaseSamplerV2):
    """StatevectorSampler's arguments, and Aer's `options`. It also runs dynamic circuits."""

    def __init__(
        self,
        *,
        default_shots: int = 1024,
        seed: numpy.random.Generator | int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(seed, options, default_shots=default_shots)

    @property
    def default_shots(self) -> int:
        return int(self.options.default_shots)

    def run(self, pubs: Iterable[Any], *, shots: int | None = None) -> Job:
        shots = self.default_shots if shots is None else shots
        coerced = [SamplerPub.coerce(pub, shots) for pub in pubs]
        if not all(pub.circuit.cregs for pub in coerced):
            warnings.warn(
                "a circuit has no output classical registers, so its result will be empty",
                stacklevel=2,
            )
        return self._submit(coerced, _result_of)


def _result_of(runner: Runner, pub: Any, rng: numpy.random.Generator) -> Any:
    circuit, values = pub.circuit, values_of(pub)
    arrays = {}
    if circuit.cregs:
        sampled = _at_once(runner, circuit, values, pub.shots, rng)
        bits, columns = sampled or _in_turn(runner, circuit, values, pub.shots, rng)
        for register in circuit.cregs:
            own = [columns.get(circuit.find_bit(bit).index, -1) for bit in register]
            packed = numpy.packbits(bits[..., own], axis=-1, bitorder="little")[..., ::-1]
            shaped = packed.reshape(*pub.shape, pub.shots, (len(own) + 7) // 8)
            arrays[register.name] = BitArray(numpy.ascontiguousarray(shaped), len(own))
    metadata = {"shots": pub.shots, "circuit_metadata": circuit.metadata}
    return SamplerPubResult(DataBin(**arrays, shape=pub.shape), metadata=metadata)


#: Bits (sets of parameters, shots, columns), whose last column is 0, and each clbit's column.
_Sampled = tuple[Any, dict[int, int]]


def _at_once(runner: Runner, circuit: Any, values: Any, shots: int, rng: Any) -> _Sampled | None:
    """In one call, if the circuit is only gates and final measurements."""
    if len(values) == 1:
        circuit, values = bound(circuit, values[0]), values[:, :0]
    reader = read_unbound(runner, Part(circuit))
    if reader is None or reader.computes:
        return None
    qubits = circuit.num_qubits
    if qubits > _MAX_QUBITS_WITH_IDLE and len(reader.out.copy().finish(0).kept) < qubits:
        return None
    if (compiled := runner.compile(reader)) is None:
        return None
    indices = compiled.sample(values, None, shots, rng)
    octets = indices[..., None].astype("<i8", copy=False).view(numpy.uint8)
    bits = numpy.unpackbits(octets, axis=-1, count=qubits + 1, bitorder="little")
    return bits, {clbit: qubit for qubit, clbit in reader.measured}


def _in_turn(runner: Runner, circuit: Any, values: Any, shots: int, rng: Any) -> _Sampled:
    width = circuit.num_clbits
    bits = numpy.zeros((len(values), shots, width + 1), numpy.uint8)
    with Watch(len(values)) as watch:
        for own, row in zip(bits, values, strict=True):
            part = Part(bound(circuit, row))
            if counts := runner.simulate(part, shots=shots, seed=draw_seed(rng)).counts:
                text = "".join(counts).replace(" ", "").encode()
                distinct = numpy.frombuffer(text, numpy.uint8).reshape(len(counts), width) & 1
                order = rng.permutation(numpy.repeat(range(len(counts)), [*counts.values()]))
                own[:, :width] = distinct[order]
            watch.advance()
    return bits, {clbit: width - 1 - clbit for clbit in range(width)}
