"""Expressions in classical bits, as lists of operations in postfix order."""

from collections.abc import Sequence

from .._core import Op

Condition = list[tuple[Op, int, int, list[bool]]]


def combine(op: Op, *operands: Condition) -> Condition:
    return [step for operand in operands for step in operand] + [(op, 0, 0, [])]


def number(value: int) -> Condition:
    """It has no width of its own."""
    return [(Op.NUMBER, 0, 0, [bit == "1" for bit in reversed(f"{value:b}")])]


def resized(operand: Condition, width: int) -> Condition:
    return [*operand, (Op.RESIZE, 0, width, [])]


def integer(bits: Sequence[int]) -> Condition:
    """The number whose bits these are, from the lowest."""
    first = bits[0] if bits else 0
    if list(bits) == list(range(first, first + len(bits))):
        return [(Op.BITS, first, len(bits), [])]
    half = len(bits) // 2
    high = combine(Op.SHIFT_LEFT, resized(integer(bits[half:]), len(bits)), number(half))
    return combine(Op.BIT_OR, high, integer(bits[:half]))


def equals(bits: Sequence[int], value: int) -> Condition:
    return combine(Op.EQUAL, integer(bits), number(value)) if value >= 0 else number(0)


def bit_of(operand: Condition, index: Condition) -> Condition:
    return resized(combine(Op.SHIFT_RIGHT, operand, index), 1)


def truth(operand: Condition) -> Condition:
    return combine(Op.LOGIC_NOT, combine(Op.LOGIC_NOT, operand))
