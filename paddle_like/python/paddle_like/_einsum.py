"""Contractions as NumPy spells them. opt_einsum needs these three of a back end."""

import operator
import string
from collections.abc import Iterable, Sequence
from typing import Any

import numpy

from ._arrays import library_of
from ._function import kept

# In sorted order, which is that of an implicit output. Further indices get characters beyond ASCII.
_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def _index(label: Any) -> int:
    if operator.index(label) < 0:
        raise ValueError(f"an index of einsum must not be negative, but is {label}")
    return operator.index(label)


def _from_lists(arguments: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """The expression and the operands of `a, [0, 1], b, [1, ...]`, with an optional last list."""
    end = len(arguments) // 2 * 2
    lists = [*arguments[1::2], *arguments[end:]]
    if end == 0 or not all(isinstance(each, Iterable) for each in lists):
        raise TypeError(
            "einsum takes an expression, or each operand and then a list of its indices"
        )
    terms = [[None if label is ... else _index(label) for label in each] for each in lists]
    numbers = sorted({label for term in terms for label in term if label is not None})
    letters: dict[int | None, str] = {None: "..."}
    for rank, number in enumerate(numbers):
        letters[number] = _LETTERS[rank] if rank < len(_LETTERS) else chr(ord("À") + rank)
    texts = ["".join(letters[label] for label in term) for term in terms]
    return "->".join([",".join(texts[: end // 2]), *texts[end // 2 :]]), arguments[:end:2]


def einsum(expr: Any, *operands: Any, out: Any = None, optimize: Any = None) -> Any:
    """A contraction in NumPy's notation or Acrotensor's, in the best order whatever `optimize` is.

    As in NumPy, each operand may instead be followed by a list of its indices, and the last of
    those by the output's.
    """
    inputs: Sequence[Any] = operands
    if not isinstance(expr, str):
        expr, inputs = _from_lists((expr, *operands))
    return kept.functions["Contract"].run({"expr": expr}, inputs, out, False)


def _axes(axes: Any, rank: int) -> list[int]:
    given = [operator.index(axis) for axis in (axes if numpy.ndim(axes) > 0 else [axes])]
    counted = [axis + rank if axis < 0 else axis for axis in given]
    if len(set(counted) & set(range(rank))) != len(given):
        raise ValueError(f"the axes {given} are not different axes of an array of rank {rank}")
    return counted


def tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    """Sums over pairs of axes: the last `axes` of a and the first of b, or two lists of them."""
    left, right = numpy.shape(a), numpy.shape(b)
    if not isinstance(axes, Iterable):
        axes = range(-_index(axes), 0), range(axes)
    of_a, of_b = axes
    of_a, of_b = _axes(of_a, len(left)), _axes(of_b, len(right))
    if [left[axis] for axis in of_a] != [right[axis] for axis in of_b]:
        raise ValueError(
            f"the axes {of_a} of the shape {tuple(left)} do not match {of_b} of {tuple(right)}"
        )
    summed = dict(zip(of_b, of_a, strict=True))
    return einsum(
        a, range(len(left)), b, [summed.get(axis, len(left) + axis) for axis in range(len(right))]
    )


def transpose(a: Any, axes: Sequence[int] | None = None) -> Any:
    """The array with its axes in that order, or reversed: a view, if its library has those."""
    return library_of(type(a)).transposed(a, None if axes is None else tuple(axes))
