"""The benchmark workloads as emulator kernels, with the tiles, cores and double buffering of pallas_peer.py."""

import math
from collections import namedtuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking.source import load_module
from ascendc_skills.npu import ReduceOrder, ReduceType, TPosition
from ascendc_skills.paths import ROOT

# `call` turns the GM addresses of the inputs and the output into the arguments of Device.launch.
Workload = namedtuple("Workload", "inputs call reference tolerance")

F32 = ac.float32
ADD_TILE = 16 * 128
ROWS, COLS = 8, 1024


def queue(pipe, position, size):
    made = ac.TQue(position, 2)
    pipe.init_buffer(made, 2, size)
    return made


def add(x, y, z, tiles):
    x_gm, y_gm, z_gm = (ac.GlobalTensor(address, F32) for address in (x, y, z))
    pipe = ac.TPipe()
    x_queue, y_queue = (queue(pipe, TPosition.VECIN, 4 * ADD_TILE) for _ in range(2))
    z_queue = queue(pipe, TPosition.VECOUT, 4 * ADD_TILE)
    first = ac.get_block_idx() * tiles * ADD_TILE
    for offset in range(first, first + tiles * ADD_TILE, ADD_TILE):
        x_tile, y_tile = x_queue.alloc_tensor(F32), y_queue.alloc_tensor(F32)
        ac.data_copy(x_tile, x_gm[offset:], ADD_TILE)
        ac.data_copy(y_tile, y_gm[offset:], ADD_TILE)
        x_queue.en_que(x_tile)
        y_queue.en_que(y_tile)
        x_tile, y_tile, z_tile = x_queue.de_que(F32), y_queue.de_que(F32), z_queue.alloc_tensor(F32)
        ac.add(z_tile, x_tile, y_tile, ADD_TILE)
        z_queue.en_que(z_tile)
        x_queue.free_tensor(x_tile)
        y_queue.free_tensor(y_tile)
        z_tile = z_queue.de_que(F32)
        ac.data_copy(z_gm[offset:], z_tile, ADD_TILE)
        z_queue.free_tensor(z_tile)


def softmax(x, y, tiles):
    x_gm, y_gm = ac.GlobalTensor(x, F32), ac.GlobalTensor(y, F32)
    size, repeats = ROWS * COLS, COLS // 64
    pipe, work = ac.TPipe(), ac.TBuf()
    x_queue, y_queue = queue(pipe, TPosition.VECIN, 4 * size), queue(pipe, TPosition.VECOUT, 4 * size)
    pipe.init_buffer(work, 4 * (ROWS * repeats + ROWS + 8 * ROWS))
    partial = work.get(F32)
    per_row = partial[ROWS * repeats :]
    blocks = per_row[ROWS:]
    # One repeat takes a block from each of the 8 rows, against the 8 blocks that Brcb made.
    by_column = ac.BinaryRepeatParams(COLS // 8, COLS // 8, 1, 1, 1, 0)

    def reduce_rows(kind, tile):
        ac.reduce_repeat(kind, partial, tile, 64, ROWS * repeats, 1, 1, 8, ReduceOrder.ORDER_ONLY_VALUE)
        ac.reduce_repeat(kind, per_row, partial, repeats, ROWS, 1, 1, repeats // 8, ReduceOrder.ORDER_ONLY_VALUE)
        ac.brcb(blocks, per_row, 1, ac.BrcbRepeatParams())

    first = ac.get_block_idx() * tiles * size
    for offset in range(first, first + tiles * size, size):
        tile = x_queue.alloc_tensor(F32)
        ac.data_copy(tile, x_gm[offset:], size)
        x_queue.en_que(tile)
        tile, out = x_queue.de_que(F32), y_queue.alloc_tensor(F32)
        reduce_rows(ReduceType.MAX, tile)
        ac.sub(out, tile, blocks, 64, COLS // 8, by_column)
        x_queue.free_tensor(tile)
        ac.exp(out, out, size)
        reduce_rows(ReduceType.SUM, out)
        ac.div(out, out, blocks, 64, COLS // 8, by_column)
        y_queue.en_que(out)
        out = y_queue.de_que(F32)
        ac.data_copy(y_gm[offset:], out, size)
        y_queue.free_tensor(out)


def strided_copy(x, y, rows, cols):
    """Copy a matrix in tiles of 128 rows by 13 columns, which the cores take in turn."""
    x_gm, y_gm = ac.GlobalTensor(x, F32), ac.GlobalTensor(y, F32)
    pipe, tiles = ac.TPipe(), ac.TQueBind(TPosition.VECIN, TPosition.VECOUT, 1)
    pipe.init_buffer(tiles, 2, 128 * 64)
    gap = 4 * (cols - 13)
    for col in range(13 * ac.get_block_idx(), cols, 13 * ac.get_block_num()):
        for offset in range(col, rows * cols, 128 * cols):
            tile = tiles.alloc_tensor(F32)
            ac.data_copy_pad(tile, x_gm[offset:], ac.DataCopyExtParams(128, 52, gap, 0), ac.DataCopyPadExtParams())
            tiles.en_que(tile)
            tile = tiles.de_que(F32)
            ac.data_copy_pad(y_gm[offset:], tile, ac.DataCopyExtParams(128, 52, 0, gap))
            tiles.free_tensor(tile)


def numpy_softmax(x):
    e = np.exp(x.reshape(-1, COLS) - x.reshape(-1, COLS).max(-1, keepdims=True))
    return (e / e.sum(-1, keepdims=True)).reshape(-1)


def streaming(kernel, n_inputs, reference, unit, scalars):
    """A workload on float32 vectors, whose length is a multiple of `unit` for each core."""

    def set_up(elements, cores):
        if elements <= 0 or elements % unit(cores):
            raise SystemExit(f"--elements must be a positive multiple of {unit(cores)}")
        inputs = [np.random.default_rng(seed).standard_normal(elements, np.float32) for seed in range(n_inputs)]
        return Workload(inputs, lambda *gm: (kernel, cores, *gm, *scalars(elements, cores)), reference, (1e-5, 1e-8))

    return set_up


def matmul(elements, cores):
    """The matmul recipe on square matrices, in tiles of 128 cubed."""
    recipe, side = load_module(ROOT / "checks" / "matmul" / "matmul.py"), math.isqrt(elements)
    tiling = recipe.MatmulTiling(side, side, side, 1, 128, 128, 128)
    return Workload(
        list(np.random.default_rng(0).standard_normal((2, side, side)).astype(np.float16)),
        lambda a, b, c: (recipe.cube_matmul, cores, ac.half, a, b, None, None, c, tiling),
        lambda a, b: (a.astype(np.float32) @ b.astype(np.float32)).ravel(),
        (1e-3, 1e-3),
    )


WORKLOADS = {
    "add": streaming(add, 2, np.add, lambda cores: ADD_TILE * cores, lambda n, cores: [n // ADD_TILE // cores]),
    "softmax": streaming(
        softmax, 1, numpy_softmax, lambda cores: ROWS * COLS * cores, lambda n, cores: [n // (ROWS * COLS) // cores]
    ),
    "strided": streaming(strided_copy, 1, np.copy, lambda cores: 128 * 1040, lambda n, cores: [n // 1040, 1040]),
    "matmul": matmul,
}
