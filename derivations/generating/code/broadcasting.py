"""Python for arrays whose axes have names, and how such arrays are combined."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from derivations.generating.code.indexed import Index

Axes = tuple[Index, ...]


class Code(NamedTuple):
    """Python for an array, in brackets wherever they might be needed; `sharing` drops the idle ones."""

    text: str
    axes: Axes = ()

    def along(self, axes: Axes) -> str:
        """Transposed and padded so that it broadcasts against an array with these axes."""
        order = [self.axes.index(axis) for axis in axes if axis in self.axes]
        text = self.text
        if order != sorted(order):
            text += ".T" if order == [1, 0] else f".transpose({', '.join(map(str, order))})"
        subscripts = ", ".join(":" if axis in self.axes else "None" for axis in axes).lstrip("None, ")
        return f"{text}[{subscripts}]" if "None" in subscripts else text


def combined(template: str, *parts: Code) -> Code:
    widest_first = sorted(parts, key=lambda part: -len(part.axes))
    axes = tuple(dict.fromkeys(axis for part in widest_first for axis in part.axes))
    return Code(f"({template.format(*(part.along(axes) for part in parts))})", axes)


def _order(part: Code) -> tuple[int, bool, bool, str]:
    """Scalars first, so that they meet before any array does; then numbers, names and the rest."""
    text = part.text.strip("()")
    return len(part.axes), not text.isdigit(), not text.isidentifier(), text


def multiplied(parts: Sequence[Code], sign: str = "") -> Code:
    """Vectors meet each other before they are spread over a matrix."""
    parts = sorted(parts, key=_order) or [Code("1")]
    narrow = [part for part in parts if len(part.axes) < len(parts[-1].axes)]
    if len(narrow) > 1 and narrow[-1].axes:
        return multiplied([multiplied(narrow, sign), *parts[len(narrow) :]])
    return combined(sign + " * ".join(["{}"] * len(parts)), *parts)


def reduced(function: str, summand: Code, index: Index) -> Code:
    rest = tuple(axis for axis in summand.axes if axis != index)
    if rest:
        return Code(f"{function}({summand.text}, axis={summand.axes.index(index)})", rest)
    nested = re.fullmatch(rf"{function}\((.*), axis=\d\)", summand.text)
    return Code(f"{function}({nested[1] if nested else summand.text})")


def contracted(one: Code, other: Code, index: Index) -> Code:
    """The sum over the only axis that two arrays share, with as few transposes as can be."""
    left, right = sorted((one, other), key=lambda part: -len(part.axes))
    before, after = ([axis for axis in part.axes if axis != index] for part in (left, right))
    if len(before) > 1:
        summed = left.axes.index(index), right.axes.index(index)
        return Code(f"np.tensordot({left.text}, {right.text}, {summed})", (*before, *after))
    if after and before[0].size == after[0].size and before[0].number > after[0].number:
        left, right, before, after = right, left, after, before
    return Code(f"({left.along((*before, index))} @ {right.along((index, *after))})", (*before, *after))
