"""Qiskit's classical side: expressions, variables and control flow."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from qiskit import circuit as qc
from qiskit.circuit.classical import expr, types

from .. import _core
from .._core import Op
from . import conditions
from .conditions import Condition
from .writer import Writer

#: Our number for each of a circuit's classical bits.
Bits = dict[Any, int]

_COMPARISONS = ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL")
_MAX_TURNS = 10**6


def _width(kind: Any) -> int:
    if kind.kind not in (types.Bool, types.Uint, types.Float):
        raise ValueError(f"the type {kind} in a classical expression is not supported")
    return 64 if kind.kind is types.Float else int(getattr(kind, "width", 1))


class Classical:
    def __init__(self, out: Writer) -> None:
        self.out = out
        self._variables: dict[Any, int] = {}
        #: For each open loop, its jumps to the next turn, and those out of it.
        self._loops: list[tuple[list[int], list[int]]] = []

    def _places(self, target: Any, bits: Bits) -> list[int]:
        if isinstance(target, expr.Var) and target.standalone:
            size = _width(target.type)
            if target not in self._variables:
                self._variables[target] = self.out.add_variable(size)
            return [*range(self._variables[target], self._variables[target] + size)]
        target = target.var if isinstance(target, expr.Var) else target
        listed = [target] if isinstance(target, qc.Clbit) else list(target)
        if not all(bit in bits for bit in listed):
            raise ValueError(f"a condition reads {target}, which is not in its circuit")
        return [bits[bit] for bit in listed]

    def formula(self, node: Any, bits: Bits) -> Condition:
        if isinstance(node, tuple):
            return conditions.equals(self._places(node[0], bits), int(node[1]))
        if isinstance(node, qc.Clbit | qc.ClassicalRegister | expr.Var):
            return conditions.integer(self._places(node, bits))
        size, is_real = _width(node.type), node.type.kind is types.Float
        if isinstance(node, expr.Value):
            return (
                conditions.real(node.value) if is_real else conditions.number(int(node.value), size)
            )
        if isinstance(node, expr.Index):
            return conditions.bit_of(self.formula(node.target, bits), self._index(node, bits))
        if isinstance(node, expr.Cast):
            return self._cast(self.formula(node.operand, bits), node.operand.type, node.type)
        name = node.op.name
        if isinstance(node, expr.Unary):
            operand = self.formula(node.operand, bits)
            if name == "NEGATE":
                return conditions.combine(Op.BIT_XOR, operand, conditions.real(-0.0))
            return conditions.combine(Op[name], operand)
        left, right = self.formula(node.left, bits), self.formula(node.right, bits)
        if name in _COMPARISONS:
            return conditions.compare(name, left, right, node.left.type.kind is types.Float)
        if is_real:
            return conditions.combine(Op.REAL, left, right, value=_core.REAL_OPERATIONS[name])
        if name == "DIV":
            self.out.require(right, "a classical expression divides by zero")
        return conditions.combine(Op[name], left, right)

    @staticmethod
    def _cast(operand: Condition, old: Any, new: Any) -> Condition:
        if old.kind is types.Float and new.kind is types.Bool:
            return conditions.compare("NOT_EQUAL", operand, conditions.real(0), True)
        if (old.kind is types.Float) != (new.kind is types.Float):
            return [
                *operand,
                (Op.TO_REAL if new.kind is types.Float else Op.TO_INTEGER, _width(new), 0),
            ]
        is_bool = new.kind is types.Bool
        return conditions.truth(operand) if is_bool else conditions.resized(operand, _width(new))

    def _index(self, node: Any, bits: Bits) -> Condition:
        index, size = self.formula(node.index, bits), _width(node.target.type)
        if not (isinstance(node.index, expr.Value) and node.index.value < size):
            within = conditions.compare("LESS", index, conditions.number(size))
            self.out.require(within, f"an index is out of range for a value of {size} bits")
        return index

    def store(self, target: Any, source: Any, bits: Bits) -> None:
        value = self.formula(source, bits)
        if isinstance(target, expr.Index):
            places, index = self._places(target.target, bits), self._index(target, bits)
            if places == [*range(places[0], places[0] + len(places))]:
                return self.out.assign(places[0], len(places), index, value)
            held = self._held(index), self._held(value)
            for at, place in enumerate(places):
                with self.out.only_if(conditions.compare("EQUAL", held[0], conditions.number(at))):
                    self.out.assign(place, 1, conditions.number(0), held[1])
            return None
        places = self._places(target, bits)
        if places == [*range(places[0], places[0] + len(places))]:
            return self.out.assign(places[0], len(places), conditions.number(0), value)
        value = self._held(value)
        for at, place in enumerate(places):
            one = conditions.bit_of(value, conditions.number(at))
            self.out.assign(place, 1, conditions.number(0), one)
        return None

    def _held(self, value: Condition) -> Condition:
        """A copy, which later assignments do not change."""
        size = conditions.width(value)
        first = self.out.add_variable(size)
        self.out.assign(first, size, conditions.number(0), value)
        return [(Op.BITS, size, first)]

    @contextmanager
    def _landing(self) -> Iterator[list[int]]:
        jumps: list[int] = []
        yield jumps
        for jump in jumps:
            self.out.land(jump)

    def _turn(self, body: Any, exits: list[int], write: Callable[[Any], None]) -> None:
        with self._landing() as continues:
            self._loops.append((continues, exits))
            write(body)
            self._loops.pop()

    def leave(self, name: str) -> None:
        """For break_loop and continue_loop."""
        if not self._loops:
            raise ValueError(f"{name} is outside a loop")
        self._loops[-1][name == "break_loop"].append(self.out.jump())

    def control_flow(self, op: Any, bits: Bits, write: Callable[[Any], None]) -> None:
        """`write` writes one of its blocks."""
        out = self.out
        with self._landing() as exits:
            if isinstance(op, qc.IfElseOp):
                tests = [self.formula(op.condition, bits), None]
                self._branches(list(zip(tests, op.blocks, strict=False)), exits, write)
            elif isinstance(op, qc.SwitchCaseOp):
                target = self.formula(op.target, bits)
                cases = [(_matches(target, labels), body) for labels, body in op.cases_specifier()]
                self._branches(cases, exits, write)
            elif isinstance(op, qc.WhileLoopOp):
                start = out.start_loop()
                exits.append(out.jump_unless(self.formula(op.condition, bits)))
                self._turn(op.blocks[0], exits, write)
                out.end_loop(start, op.label or op.name)
            elif isinstance(op, qc.ForLoopOp):
                values, counter, body = op.params
                if len(values) > _MAX_TURNS:
                    raise ValueError(f"a for_loop has more than {_MAX_TURNS} turns")
                for value in values:
                    if isinstance(counter, expr.Var):
                        self.store(counter, expr.lift(value, counter.type), bits)
                    is_angle = isinstance(counter, qc.Parameter) and counter in body.parameters
                    turn = body.assign_parameters({counter: value}) if is_angle else body
                    self._turn(turn, exits, write)
            elif op.name == "box":
                write(op.body)
            else:
                raise ValueError(f"the instruction {op.name} is not supported")

    def _branches(
        self,
        cases: list[tuple[Condition | None, Any]],
        exits: list[int],
        write: Callable[[Any], None],
    ) -> None:
        for at, (test, body) in enumerate(cases, 1):
            with self._landing() as skips:
                if test is not None:
                    skips.append(self.out.jump_unless(test))
                write(body)
                if at < len(cases):
                    exits.append(self.out.jump())


def _matches(target: Condition, labels: Any) -> Condition | None:
    if any(label is qc.CASE_DEFAULT for label in labels):
        return None
    tests = [conditions.compare("EQUAL", target, conditions.number(int(each))) for each in labels]
    return functools.reduce(functools.partial(conditions.combine, Op.LOGIC_OR), tests)
