"""What the planners share about a tensor's axes."""

from collections.abc import Sequence
from math import prod

MOST_AXES = 8
Axes = tuple[int, ...]  # a number for each axis, outermost first


def contiguous(shape: Sequence[int]) -> Axes:
    """The strides of a dense tensor."""
    return tuple(prod(shape[axis + 1 :]) for axis in range(len(shape)))
