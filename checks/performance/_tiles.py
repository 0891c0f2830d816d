"""The counterpart of transpose/tiles.h. Its Axes are lists here."""

from collections.abc import Sequence
from math import prod
from operator import mul

from ascendc_skills import npu as ac
from ascendc_skills.npu import DataCopyMVType, TPosition

Axes = Sequence[int]
NO_PADDING = ac.DataCopyPadExtParams(False, 0, 0, 0)


def per_block(dtype: ac.DType) -> int:
    return 32 // dtype.itemsize


def dot(digits: Axes, steps: Axes) -> int:
    return sum(map(mul, digits, steps))


def permuted(values: Axes, perm: Axes) -> list[int]:
    return [values[axis] for axis in perm]


def unpermuted(values: Axes, perm: Axes) -> list[int]:
    return [values[perm.index(axis)] for axis in range(len(perm))]


def strides(extents: Axes, row_from: int = 0, unit: int = 1) -> list[int]:
    result, stride = list(extents), 1
    for i in reversed(range(len(extents))):
        result[i] = stride
        stride = ac.align_up(stride * extents[i], unit) if i == row_from else stride * extents[i]
    return result


def decode(number: int, bases: Axes, digits: list[int]) -> None:
    for i in reversed(range(len(bases))):
        number, digits[i] = divmod(number, bases[i])


def share(each: int, longer: int) -> range:
    core = ac.get_block_idx()
    begin = core * each + min(core, longer)
    return range(begin, begin + each + (core < longer))


class Grid:
    def __init__(self, shape: Axes, perm: Axes, tile: Axes) -> None:
        self.shape, self.perm, self.tile = shape, perm, tile
        self.counts = list(map(ac.ceil_div, shape, tile))
        self.x_strides, self.y_strides = strides(shape), unpermuted(strides(permuted(shape, perm)), perm)

    def corner(self, digits: Axes) -> list[int]:
        return list(map(mul, digits, self.tile))

    def extents(self, corner: Axes) -> list[int]:
        return [min(full, length - at) for full, length, at in zip(self.tile, self.shape, corner, strict=True)]


def copy_rows(
    to_ub: bool,
    gm: ac.GlobalTensor,
    ub: ac.LocalTensor,
    extents: Axes,
    row_from: int,
    gm_strides: Axes,
    ub_strides: Axes,
) -> None:
    item, row, has_loop_mode = ub.dtype.itemsize, prod(extents[row_from:]), ac.this_chip().arch == 3510
    loops = [
        (extents[axis], gm_strides[axis], ub_strides[axis]) if axis >= 0 and extents[axis] > 1 else (1, row, 0)
        for axis in range(min(row_from - 3, 0), row_from)
    ]
    loops.sort(key=lambda loop: loop[0])

    count, gm_stride, ub_stride = loops.pop()
    gm_gap, ub_gap = (gm_stride - row) * item, (ub_stride - row) // per_block(ub.dtype) if ub_stride else 0
    bursts = ac.DataCopyExtParams(count, row * item, gm_gap if to_ub else ub_gap, ub_gap if to_ub else gm_gap, 0)

    direction = DataCopyMVType.OUT_TO_UB if to_ub else DataCopyMVType.UB_TO_OUT
    if has_loop_mode:
        one, two = loops.pop(), loops.pop()
        src, dst = (1, 2) if to_ub else (2, 1)
        mode = ac.LoopModeParams(one[0], two[0], one[src] * item, one[dst] * item, two[src] * item, two[dst] * item)
        ac.set_loop_mode_para(mode, direction)
    sizes, gm_steps, ub_steps = ([loop[part] for loop in loops] for part in range(3))
    digits = [0] * len(sizes)
    for call in range(prod(sizes)):
        decode(call, sizes, digits)
        if to_ub:
            ac.data_copy_pad(ub[dot(digits, ub_steps) :], gm[dot(digits, gm_steps) :], bursts, NO_PADDING)
        else:
            ac.data_copy_pad(gm[dot(digits, gm_steps) :], ub[dot(digits, ub_steps) :], bursts)
    if has_loop_mode:
        ac.reset_loop_mode_para(direction)


def pass_queue() -> ac.TQueBind:
    return ac.TQueBind(TPosition.VECIN, TPosition.VECOUT, 1)


def exactly(dtype: ac.DType, count: int) -> ac.DataCopyExtParams:
    return ac.DataCopyExtParams(1, count * dtype.itemsize, 0, 0, 0)
