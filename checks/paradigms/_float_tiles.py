"""The counterpart of common/float_tiles.h."""

from typing import NamedTuple

from ascendc_skills import npu as ac
from ascendc_skills.npu import Pipe, RoundMode, TPosition

SLOTS = 2
LANES = 64
PER_BLOCK = 8


class TileSize(NamedTuple):
    rows: int
    cols: int
    pitch: int

    @property
    def span(self) -> int:
        return (self.rows - 1) * self.pitch + self.cols


def tile_of(dtype: ac.DType, rows: int, cols: int) -> TileSize:
    return TileSize(rows, cols, ac.align_up(cols, 32 // dtype.itemsize))


def new_floats(pipe: ac.TPipe, count: int) -> ac.LocalTensor:
    buffer = ac.TBuf()
    pipe.init_buffer(buffer, count * 4)
    return buffer.get(ac.float32)


class FloatTiles:
    def __init__(self, pipe: ac.TPipe, in_bytes: int, out_bytes: int) -> None:
        self.in_bytes, self.out_bytes = in_bytes, out_bytes
        self.in_queue, self.out_queue = ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECOUT, 1)
        pipe.init_buffer(self.in_queue, SLOTS, in_bytes)
        pipe.init_buffer(self.out_queue, SLOTS, out_bytes)

    def load(self, dst: ac.LocalTensor, src: ac.GlobalTensor, size: TileSize, gm_pitch: int = 0) -> None:
        item = src.dtype.itemsize
        slot = self.in_queue.alloc_tensor(src.dtype)
        rows = ac.DataCopyExtParams(size.rows, size.cols * item, _gap(size, gm_pitch) * item, 0, 0)
        ac.data_copy_pad(slot, src, rows, ac.DataCopyPadExtParams(False, 0, 0, 0))
        self.in_queue.en_que(slot)
        slot = self.in_queue.de_que(src.dtype)
        _convert(dst, slot, slot[self.in_bytes // 2 // item :], size.span)
        self.in_queue.free_tensor(slot)

    def store(self, dst: ac.GlobalTensor, src: ac.LocalTensor, size: TileSize, gm_pitch: int = 0) -> None:
        item = dst.dtype.itemsize
        slot = self.out_queue.alloc_tensor(dst.dtype)
        _convert(slot, src, slot[self.out_bytes // 2 // item :], size.span)
        self.out_queue.en_que(slot)
        slot = self.out_queue.de_que(dst.dtype)
        ac.data_copy_pad(
            dst, slot, ac.DataCopyExtParams(size.rows, size.cols * item, 0, _gap(size, gm_pitch) * item, 0)
        )
        self.out_queue.free_tensor(slot)


def _gap(size: TileSize, gm_pitch: int) -> int:
    return gm_pitch - size.cols if size.rows > 1 else 0


def _convert(dst: ac.LocalTensor, src: ac.LocalTensor, spare: ac.LocalTensor, count: int) -> None:
    mode = RoundMode.CAST_NONE if dst.dtype == ac.float32 else RoundMode.CAST_RINT
    ac.pipe_barrier(Pipe.V)
    if dst.dtype == src.dtype:
        ac.muls(dst, src, 1.0, count)
    elif spare.dtype.itemsize == 1:
        halves = spare.reinterpret_cast(ac.half)
        ac.cast(halves, src, RoundMode.CAST_NONE, count)
        ac.pipe_barrier(Pipe.V)
        ac.cast(dst, halves, mode, count)
    else:
        ac.cast(dst, src, mode, count)


def rows_that_fit(cols: int, item: int, tile: int) -> int:
    pitch = ac.align_up(cols * item) // item
    return 1 if pitch == 0 or pitch > min(tile, 255 * PER_BLOCK) else tile // pitch
