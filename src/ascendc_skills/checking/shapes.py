"""The shapes that a check sweeps: small ones, on every boundary where kernels go wrong."""

import ast
import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import prod
from numbers import Integral, Real
from typing import Any

from ascendc_skills.errors import InputError

# The keyword arguments of a check's case function: sizes, and names such as a dtype's.
Shape = Mapping[str, Any]


def boundaries(*, block: int = 1, tile: int = 1, cores: int = 1, slots: int = 2) -> list[int]:
    """Lengths for one axis, given its elements per 32 B block and per tile, and the cores and slots that share it.

    Empty; 1; one under, at and over a block, a tile, the cores and a tile for each core; and enough whole tiles, with
    and without a tail, for every core to come back to its first slot.
    """
    edges = {edge + step for edge in (block, tile, cores, cores * tile) for step in (-1, 0, 1)}
    reuse = cores * tile * (slots + 1)
    return sorted({0, 1, *edges, 2 * tile, reuse, reuse + cores * tile // 2 + 1})


def sweep(**axes: Iterable[Any]) -> list[Shape]:
    """Every combination of the axes' values. Add two sweeps to vary axes separately."""
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def smallest_first(shapes: Iterable[Shape]) -> list[Shape]:
    distinct = {format_shape(shape): shape for shape in shapes}.values()
    return sorted(distinct, key=lambda shape: _size([*shape.values()]))


def _size(value: Any) -> float:
    if isinstance(value, list | tuple):
        return prod(map(_size, value))
    return abs(float(value)) + 1 if isinstance(value, Real) else 1


def format_shape(shape: Shape) -> str:
    return ",".join(f"{name}={value}" for name, value in shape.items())


def parse_shape(text: str, known: Sequence[Shape]) -> Shape:
    """Read `format_shape`'s text. Axes that it leaves out keep their values in the first known shape that fits."""
    if exact := [shape for shape in known if format_shape(shape) == text]:
        return exact[0]
    kinds = {name: value for each in known for name, value in each.items()}
    given: dict[str, Any] = {}
    for item in filter(str.strip, re.split(r",(?=\s*\w+\s*=|\s*$)", text)):
        name, equals, value = map(str.strip, item.partition("="))
        if not equals or name not in kinds:
            raise InputError(f"--shape: {item!r} is not NAME=VALUE with a name from {', '.join(kinds)}")
        given[name] = _value_like(kinds[name], name, value)
    return {**next((shape for shape in known if given.keys() <= shape.keys()), known[0]), **given}


def _value_like(example: Any, name: str, text: str) -> Any:
    readers: dict[type, tuple[Callable[[str], Any], str]] = {
        str: (str, ""),
        bool: (lambda text: {"true": True, "false": False}[text.lower()], "true or false"),
        Integral: (int, "a whole number"),
        object: (ast.literal_eval, f"a value like {example}"),
    }
    read, wanted = next(reader for kind, reader in readers.items() if isinstance(example, kind))
    try:
        return read(text)
    except (KeyError, SyntaxError, TypeError, ValueError, MemoryError, RecursionError):
        raise InputError(f"--shape: {name} takes {wanted}, not {text!r}") from None
