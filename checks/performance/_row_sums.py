"""Queues for kernels that load, add up and store whole rows of floats. The counterpart of row_sums.h."""

from ascendc_skills import npu as ac
from ascendc_skills.checking import Placed, layout
from ascendc_skills.npu import Pipe, TPosition, float32

SLOTS = 2


class RowSums:
    def __init__(self, pipe: ac.TPipe, source: ac.GmAddr, target: ac.GmAddr, cols: int) -> None:
        self.source, self.target = ac.GlobalTensor(source, float32), ac.GlobalTensor(target, float32)
        self.cols, self.exact = cols, ac.DataCopyExtParams(1, cols * 4, 0, 0, 0)
        self.in_queue, self.out_queue = ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECOUT, 1)
        pipe.init_buffer(self.in_queue, SLOTS, cols * 4)
        pipe.init_buffer(self.out_queue, SLOTS, cols * 4)

    def sum(self, first: int, last: int) -> ac.LocalTensor:
        """Source rows [first, last), added in that order."""
        total = self.out_queue.alloc_tensor(float32)
        ac.duplicate(total, 0, self.cols)
        for row in range(first, last):
            term = self.in_queue.alloc_tensor(float32)
            ac.data_copy_pad(term, self.source[row * self.cols :], self.exact, ac.DataCopyPadExtParams(False, 0, 0, 0))
            self.in_queue.en_que(term)
            term = self.in_queue.de_que(float32)
            ac.pipe_barrier(Pipe.V)
            ac.add(total, total, term, self.cols)
            self.in_queue.free_tensor(term)
        return total

    def store(self, total: ac.LocalTensor, first: int, last: int) -> None:
        """Copy a sum to each of the target rows [first, last), and free it."""
        self.out_queue.en_que(total)
        total = self.out_queue.de_que(float32)
        for row in range(first, last):
            ac.data_copy_pad(self.target[row * self.cols :], total, self.exact)
        self.out_queue.free_tensor(total)


def row_buffers(cols: int, **others: int) -> list[Placed]:
    return layout("UB", source=(SLOTS, cols * 4), target=(SLOTS, cols * 4), **others)
