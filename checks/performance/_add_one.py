"""The counterpart of add_one.h, and the case for any kernel that is built on it."""

from collections.abc import Callable

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Output, layout
from ascendc_skills.npu import TPosition
from ascendc_skills.plan.split import Plan

BUFFERS = 4


class AddOne:
    def __init__(self, dtype: ac.DType, pipe: ac.TPipe, x: ac.GmAddr, y: ac.GmAddr, tile: int) -> None:
        self.dtype, self.size = dtype, tile
        self.x_gm, self.y_gm = ac.GlobalTensor(x, dtype), ac.GlobalTensor(y, dtype)
        self.x_queue, self.y_queue = ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECOUT, 1)
        pipe.init_buffer(self.x_queue, 2, tile * dtype.itemsize)
        pipe.init_buffer(self.y_queue, 2, tile * dtype.itemsize)

    def tile(self, offset: int, count: int) -> None:
        exact = ac.DataCopyExtParams(1, count * self.dtype.itemsize, 0, 0, 0)
        x_tile = self.x_queue.alloc_tensor(self.dtype)
        ac.data_copy_pad(x_tile, self.x_gm[offset:], exact, ac.DataCopyPadExtParams(False, 0, 0, 0))
        self.x_queue.en_que(x_tile)

        x_tile = self.x_queue.de_que(self.dtype)
        y_tile = self.y_queue.alloc_tensor(self.dtype)
        ac.adds(y_tile, x_tile, 1, count)
        self.y_queue.en_que(y_tile)
        self.x_queue.free_tensor(x_tile)

        y_tile = self.y_queue.de_que(self.dtype)
        ac.data_copy_pad(self.y_gm[offset:], y_tile, exact)
        self.y_queue.free_tensor(y_tile)

    def range(self, begin: int, end: int) -> None:
        for offset in range(begin, end, self.size):
            self.tile(offset, min(end - offset, self.size))


def add_one_case(kernel: Callable[..., None], x: ac.Array, blocks: int, plan: Plan, tiling: tuple[int, ...]) -> Case:
    slots = 2, plan.buffer_bytes
    return Case(
        kernel=kernel,
        template=[x.dtype],
        blocks=blocks,
        args={"x": x, "y": Output(x.astype(np.float64) + 1, x.dtype, rtol=0), "tiling": tiling},
        buffers=layout(x=slots, y=slots),
    )
