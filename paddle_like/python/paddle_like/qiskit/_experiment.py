"""One bound circuit's counts and saved values."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy
from qiskit import QuantumCircuit
from qiskit.quantum_info import Operator

from .._backends import draw_seed
from .._simulate import Result
from ._runner import Part, Runner, warn_of_unmatched
from ._saves import Gathering, Save

#: A wider state is not brought to the host for what observables can give.
_MAX_COPIED_QUBITS = 24


def _hex(bits: str) -> str:
    return hex(int(bits.replace(" ", ""), 2))


def _without_idle_qubits(runner: Runner, circuit: Any) -> tuple[Runner, Any]:
    """A state has every qubit, and a transpiled circuit may leave most of them idle."""
    data = [each for each in circuit.data if each.name != "barrier"]
    active = {qubit for each in data if each.name != "delay" for qubit in each.qubits}
    if (
        len(active) == circuit.num_qubits
        or circuit.num_vars
        or "save_unitary" in circuit.count_ops()
    ):
        return runner, circuit
    numbers = [number for number, qubit in enumerate(circuit.qubits) if qubit in active]
    qubits = [circuit.qubits[number] for number in numbers]
    narrow = QuantumCircuit(
        qubits, circuit.clbits, *circuit.cregs, global_phase=circuit.global_phase
    )
    for each in data:
        if each.name != "delay" or (runner.noise is not None and each.qubits[0] in active):
            narrow.append(each, copy=False)
    return runner.on_qubits(numbers), narrow


class Experiment:
    """A save runs the instructions before it, from the last state that is known."""

    def __init__(self, runner: Runner, circuit: Any, seed: int) -> None:
        self.runner, self.circuit, self.seed = runner, circuit, seed
        #: The arguments of Qiskit's ExperimentResultData.
        self.data: dict[str, Any] = {}
        #: The device and the method that ran, where that is known.
        self.ran: Result | None = None
        self._state: Any = None
        self._pending: list[Any] | None = None
        #: The saves that need each shot's own state, with what they follow.
        self._by_shot: list[tuple[Part, list[Save]]] = []
        #: An early save may precede all the gates that the noise model matches.
        self._matches: set[bool] = set()

        if any(name.startswith("save_") for name in circuit.count_ops()):
            self.runner, self.circuit = _without_idle_qubits(runner, circuit)
            self._pending = []
            groups = [*self._groups()]
            for at, (before, saves) in enumerate(groups, 1):
                self._pending += before
                self._save(saves, is_last=at >= len(groups) - 1 and not groups[-1][0])
        self._count()
        if self._matches == {False}:
            warn_of_unmatched(circuit)

    def _groups(self) -> Iterator[tuple[list[Any], list[Save]]]:
        """Instructions, and the saves that follow them. The last group has no saves."""
        before: list[Any] = []
        saves: list[Save] = []
        labels = set()
        for each in self.circuit.data:
            if each.name.startswith("save_") and hasattr(each.operation, "_subtype"):
                saves.append(Save.of(self.circuit, each, self.runner.options["method"]))
                if saves[-1].label in labels:
                    raise ValueError(f"two instructions save under the label {saves[-1].label}")
                labels.add(saves[-1].label)
            elif saves:
                yield before, saves
                before, saves = [each], []
            else:
                before.append(each)
        if saves:
            yield before, saves
            before = []
        yield before, []

    def _part(self, collapses: bool) -> Part:
        data = None if self._pending is None else [*self._pending]
        return Part(self.circuit, data, self._state, collapses, self._matches)

    def _keep(self, save: Save, value: Any) -> None:
        """A value that all shots share."""
        bits = "0x0" if self.circuit.num_clbits else ""
        gathering = Gathering(save)
        for _ in range(self.runner.shots if save.per_shot else 1):
            gathering.add(bits, value)
        self.data[save.label] = gathering.result()

    def _save(self, saves: list[Save], is_last: bool) -> None:
        for save in saves:
            if save.name == "save_unitary":
                self._save_unitary(save)
        if not (saves := [save for save in saves if save.name != "save_unitary"]):
            return
        part = self._part(collapses=True)
        is_wide = self.circuit.num_qubits > _MAX_COPIED_QUBITS
        observed = all(save.observables for save in saves) and (
            is_wide or (is_last and all(save.is_expectation for save in saves))
        )
        observables = [each for save in saves for each in save.observables if observed]
        reader = part.read()
        compiled = None if reader.computes else self.runner.compile(reader, observables)
        if compiled is None:
            self._save_mixed(part, saves)
        elif observed:
            self._keep_observed(saves, compiled.expectation())
        else:
            self._state, self._pending = compiled.state(), []
            for save in saves:
                self._keep(save, save.from_state(self._state))

    def _keep_observed(self, saves: list[Save], values: Any) -> None:
        rest = iter(values)
        for save in saves:
            self._keep(save, save.from_expectations([next(rest) for _ in save.observables]))

    def _save_unitary(self, save: Save) -> None:
        before = []
        for each in self.circuit.data:
            if not each.name.startswith("save_"):
                before.append(each)
            elif each.label == save.label or (each.label, save.label) == ("_method_", "unitary"):
                break
        compiled = self.runner.compile(Part(self.circuit, before, collapses=True).read())
        if compiled is None:
            raise ValueError("save_unitary needs a circuit of gates alone, without noise")
        matrix = Operator(save.own_unitary(compiled.unitary(), self.circuit.layout))
        self.data[save.label] = [matrix] * self.runner.shots if save.per_shot else matrix

    def _save_mixed(self, part: Part, saves: list[Save]) -> None:
        by_shot: list[Save] = []
        observed: list[Save] = []
        whole: list[Save] = []
        is_exact = self.runner.averaging_method(part) == "density"
        for save in saves:
            if (
                save.needs_vector
                or save.per_shot
                or save.conditional
                or not (is_exact or save.observables)
            ):
                by_shot.append(save)
            else:
                (observed if save.observables else whole).append(save)
        if by_shot:
            self._by_shot.append((part, by_shot))
        if observed:
            observables = [each for save in observed for each in save.observables]
            self.ran = self.runner.average(part, observables, self.seed)
            self._keep_observed(observed, self.ran.expectations)
        if whole:
            self.ran = self.runner.simulate(part, state=True, method="density", shots=0)
            for save in whole:
                self._keep(save, save.from_state(self.ran.state))

    def _follow_shots(self) -> list[str]:
        """Returns the bits of the shots that it has run: one, or all if a save asks for that."""
        saves = [save for _, own in self._by_shot for save in own]
        if not saves:
            return []
        if self.runner.method == "density":
            raise ValueError(
                f"{saves[0].name} under the label {saves[0].label} needs a shot's own state, "
                "which the method density_matrix lacks"
            )
        takes_all = any(
            save.per_shot or save.conditional or not save.needs_vector for save in saves
        )
        found = {save.label: Gathering(save) for save in saves}
        rng = numpy.random.default_rng(self.seed)
        memory: list[str] = []
        for _ in range(self.runner.shots if takes_all else 1):
            # With one seed, a longer part draws first what a shorter one drew.
            asked = {"state": True, "method": "trajectories", "shots": 1, "seed": draw_seed(rng)}
            for part, own in self._by_shot:
                result = self.runner.simulate(part, **asked)
                bits = _hex(next(iter(result.counts), "0")) if self.circuit.num_clbits else ""
                for save in own:
                    found[save.label].add(bits, save.from_state(result.state))
            self.ran = self.runner.simulate(self._part(collapses=True), **asked)
            memory += self.ran.counts
        self.data |= {label: each.result() for label, each in found.items()}
        return memory

    def _count(self) -> None:
        memory = self._follow_shots()
        counts = Counter(memory)
        if self.circuit.num_clbits and len(memory) < self.runner.shots:
            part = self._part(collapses=False)
            shots = self.runner.shots - len(memory)
            if part.data is None or any(each.clbits for each in part.data):
                keeps = bool(self.runner.options["memory"])
                self.ran = self.runner.simulate(part, shots=shots, seed=self.seed, memory=keeps)
                counts.update(self.ran.counts)
                memory += self.ran.memory
            else:  # Beside saved values, Aer also counts bits that nothing has set.
                counts["0"] += shots
                memory += ["0"] * shots
        if not counts:
            return
        spelling = {bits: _hex(bits) for bits in counts}
        self.data["counts"] = {spelling[bits]: count for bits, count in counts.items()}
        if self.runner.options["memory"]:
            self.data["memory"] = [spelling[bits] for bits in memory]
