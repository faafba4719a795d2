"""Circuits whose shots each draw noise or measurements.

The draws are those of Qibo's NumPy back end, in its order, so a seed gives its samples.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy
from qibo import gates
from qibo.measurements import MeasurementSymbol
from qibo.result import CircuitResult, MeasurementOutcomes, QuantumState

from .._backends import probabilities
from .._histories import Histories, Step, walk
from .._importers.from_qibo import symbols_of, with_bits
from .._progress import Watch
from ._gates import Gates


class Repeated:
    def __init__(self, writer: Gates, circuit: Any) -> None:
        self.writer, self.circuit, self.backend = writer, circuit, writer.backend
        #: The measurements and channels that draw, in order.
        self.draws: list[Any] = []
        self.uniforms: Any = None
        steps = [self._step(each) for each in writer.runs(circuit.queue)]
        #: Whether every gate can act on a batch. A callback, for one, must see each shot.
        self.is_possible = None not in steps
        self.steps = [step for step in steps if step is not None]

    def _step(self, gate: Any) -> Step | None:
        if isinstance(gate, list):
            return self._applier(gate)
        draw = len(self.draws)
        if type(gate) is gates.M:
            self.draws.append(gate)
            return functools.partial(self._collapse, gate, draw)
        if isinstance(gate, gates.UnitaryChannel) and not self.writer.mixed:
            self.draws.append(gate)
            appliers = functools.cache(lambda at: self._applier([gate.gates[at]]))
            step = functools.partial(self._disturb, gate, draw, appliers)
            return step if all(map(self.writer.takes, gate.gates)) else None
        symbols = symbols_of(gate)
        draws = {id(each.result): at for at, each in enumerate(self.draws) if type(each) is gates.M}
        if not symbols or not all(
            isinstance(each, MeasurementSymbol) and id(each.result) in draws for each in symbols
        ):
            return None
        step = functools.partial(self._feed, gate, symbols, [draws[id(s.result)] for s in symbols])
        return step if self.writer.takes(with_bits(gate, dict.fromkeys(symbols, 1))) else None

    def _applier(self, run: list[Any]) -> Callable[..., Histories]:
        compiled = self.writer.compile(run)
        return lambda now, rows=None: now.applied(lambda x: compiled.state(None, x), rows)

    def _chances(self, states: Any, qubits: Any) -> Any:
        if self.writer.mixed:
            states = numpy.sqrt(abs(states[:, :: 2**self.writer.qubits + 1])).astype(complex)
        return probabilities(states, self.writer.places(qubits)[::-1])

    def _collapse(self, gate: Any, draw: int, now: Histories) -> Histories:
        qubits = sorted(gate.target_qubits)
        now, chance = now.split(self._chances(now.states, qubits), self.uniforms[:, draw])
        for at, place in enumerate(self.writer.places(qubits)[::-1]):
            for side in range(1 + self.writer.mixed):
                now.project(place + side * self.writer.qubits, now.outcomes[:, draw] >> at & 1)
        now.states /= (chance if self.writer.mixed else numpy.sqrt(chance))[:, None]
        return now

    def _disturb(self, channel: Any, draw: int, appliers: Any, now: Histories) -> Histories:
        chances = [*channel.coefficients, max(1 - sum(channel.coefficients), 0)]
        now, _ = now.split(numpy.tile(chances, (len(now.states), 1)), self.uniforms[:, draw])
        for at in set(now.outcomes[:, draw].tolist()) - {len(channel.gates)}:
            now = appliers(at)(now, now.outcomes[:, draw] == at)
        return now

    def _feed(self, gate: Any, symbols: list[Any], draws: list[int], now: Histories) -> Histories:
        for outcomes, rows in now.cases(draws):
            given = {
                symbol: outcome >> len(symbol.result.target_qubits) - 1 - symbol.index & 1
                for symbol, outcome in zip(symbols, outcomes, strict=True)
            }
            now = self._applier([with_bits(gate, given)])(now, rows)
        return now

    def run(self, state: Any, shots: int) -> Any:
        """`state` is a vector that may be changed."""
        measurements = self.circuit.measurements
        qubits = [qubit for each in measurements for qubit in each.target_qubits]
        flips = [
            [each.bitflip_map[bit][qubit] for each in measurements for qubit in each.target_qubits]
            for bit in (0, 1)
        ]
        last = len(self.draws)
        extra = bool(qubits) + len(qubits) * bool(numpy.any(flips))
        self.uniforms = numpy.random.random_sample((shots, last + extra))
        outcomes = numpy.zeros((shots, last + 1), int)
        mean = numpy.zeros(len(state) * self.writer.mixed, state.dtype)
        with Watch(shots) as watch:
            for now in walk(Histories.start(state, shots), self.steps):
                outcomes[now.shots, :last] = now.outcomes[now.owners]
                if qubits:
                    chances = self._chances(now.states, qubits)
                    outcomes[now.shots, last] = now.pick(chances, self.uniforms[:, last])
                if self.writer.mixed:
                    mean += numpy.bincount(now.owners) / shots @ now.states
                watch.advance(len(now.shots))
        for gate, own in zip(self.draws, outcomes.T, strict=False):
            if type(gate) is gates.M:
                gate.result.backend = self.backend
                for row in self.backend.samples_to_binary(own, len(gate.target_qubits)):
                    gate.result.add_shot_from_sample(row)
        samples = self.backend.samples_to_binary(outcomes[:, last], len(qubits))
        if extra > 1:
            samples ^= self.uniforms[:, last + 1 :] < numpy.where(samples, flips[1], flips[0])
        return self._result(mean, samples)

    def _result(self, mean: Any, samples: Any) -> Any:
        measurements, backend = self.circuit.measurements, self.backend
        for gate in measurements:
            gate.result.reset()
        given = {"backend": backend, "samples": samples, "nshots": len(samples)}
        if self.writer.mixed:
            matrix = mean.reshape(2**self.writer.qubits, -1)
            if measurements:
                return CircuitResult(matrix, measurements, **given)
            return QuantumState(matrix, backend=backend)
        result = MeasurementOutcomes(measurements, **given)
        digits = numpy.ascontiguousarray(samples + ord("0"), numpy.uint32)
        strings = digits.view(f"U{samples.shape[1]}").ravel()
        result._repeated_execution_frequencies = backend.calculate_frequencies(strings)
        return result
