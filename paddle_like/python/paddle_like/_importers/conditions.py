"""Expressions in classical bits, as lists of operations in postfix order."""

import struct
from collections.abc import Sequence

from .._core import Op

#: Each operation has its kind, the width of its result, and a number that its kind explains.
Condition = list[tuple[Op, int, int]]

_TO_TRUTH = (
    Op.LOGIC_NOT,
    Op.LOGIC_AND,
    Op.LOGIC_OR,
    Op.EQUAL,
    Op.LESS,
    Op.REAL_EQUAL,
    Op.REAL_LESS,
)


def width(operand: Condition) -> int:
    return operand[-1][1]


def combine(op: Op, *operands: Condition, value: int = 0) -> Condition:
    """The result is as wide as the widest operand, or for a shift as the first."""
    counted = operands[:1] if op in (Op.SHIFT_LEFT, Op.SHIFT_RIGHT) else operands
    size = 1 if op in _TO_TRUTH else max(map(width, counted))
    return [step for operand in operands for step in operand] + [(op, size, value)]


def compare(name: str, left: Condition, right: Condition, real: bool = False) -> Condition:
    """`name` is EQUAL, NOT_EQUAL, LESS, LESS_EQUAL, GREATER or GREATER_EQUAL."""
    kind = "EQUAL" if name in ("EQUAL", "NOT_EQUAL") else "LESS"
    sides = (right, left) if name in ("GREATER", "LESS_EQUAL") else (left, right)
    holds = combine(Op["REAL_" * real + kind], *sides)
    return combine(Op.LOGIC_NOT, holds) if name.endswith("_EQUAL") else holds


def _joined(low: Condition, high: Condition) -> Condition:
    return [*low, *high, (Op.JOIN, width(low) + width(high), width(low))]


def number(value: int, size: int | None = None) -> Condition:
    """By default it is as wide as it needs to be."""
    size = max(value.bit_length(), 1) if size is None else size
    if size <= 64:
        return [(Op.NUMBER, size, value % 2**size)]
    half = size // 2
    return _joined(number(value % 2**half, half), number(value >> half, size - half))


def real(value: float) -> Condition:
    return number(int.from_bytes(struct.pack("<d", value), "little"), 64)


def resized(operand: Condition, size: int) -> Condition:
    return [*operand, (Op.RESIZE, size, 0)]


def integer(bits: Sequence[int]) -> Condition:
    """The number whose bits these are, from the lowest."""
    first = bits[0] if bits else 0
    if list(bits) == list(range(first, first + len(bits))):
        return [(Op.BITS, len(bits), first)]
    half = len(bits) // 2
    return _joined(integer(bits[:half]), integer(bits[half:]))


def equals(bits: Sequence[int], value: int) -> Condition:
    return combine(Op.EQUAL, integer(bits), number(value)) if value >= 0 else number(0)


def bit_of(operand: Condition, index: Condition) -> Condition:
    return resized(combine(Op.SHIFT_RIGHT, operand, index), 1)


def truth(operand: Condition) -> Condition:
    return combine(Op.LOGIC_NOT, combine(Op.LOGIC_NOT, operand))
