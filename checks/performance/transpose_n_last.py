"""N_LAST: the last axis stays, so whole rows change places."""

from math import prod

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake
from ascendc_skills.checking.gain import gain_claims
from ascendc_skills.plan.transpose import Strategy
from ascendc_skills.plan.transpose.structs import TransposeOpTilingData

from ._tiles import NO_PADDING, Grid, copy_rows, decode, dot, exactly, pass_queue, per_block, share, strides
from ._transposes import cases, tensor


def transpose_n_last(dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, tiling: TransposeOpTilingData) -> None:
    x_gm, y_gm = ac.GlobalTensor(x, dtype), ac.GlobalTensor(y, dtype)
    rank, cut, last = tiling.perm_size, tiling.in_cut_index, tiling.perm_size - 1
    full = [*[1] * cut, tiling.in_ub_factor, *tiling.input_shape[cut + 1 : rank]]
    grid = Grid(tiling.input_shape[:rank], tiling.perm[:rank], full)
    ub_strides = strides(full, last, per_block(dtype))
    pipe, queue = ac.TPipe(), pass_queue()
    pipe.init_buffer(queue, 2, tiling.ub_size // 2)

    digits = [0] * rank
    for number in share(tiling.blk_factor, tiling.blk_tail_factor):
        decode(number, grid.counts, digits)
        corner = grid.corner(digits)
        extents = grid.extents(corner)

        rows = exactly(dtype, extents[last])._replace(block_count=prod(extents[:last]))
        tile = queue.alloc_tensor(dtype)
        ac.data_copy_pad(tile, x_gm[dot(corner, grid.x_strides) :], rows, NO_PADDING)
        queue.en_que(tile)

        tile = queue.de_que(dtype)
        copy_rows(False, y_gm[dot(corner, grid.y_strides) :], tile, extents, last, grid.y_strides, ub_strides)
        queue.free_tensor(tile)


case = cases(Strategy.N_LAST, transpose_n_last)


def rivals(chip: ac.Chip, rng: np.random.Generator) -> dict[str, Case]:
    rooms = {"a row a tile": 512, "24 rows a tile": 24 * 512}
    return {label: case(chip, rng, **tensor("12x8x64", "102", 4, 1, ub)) for label, ub in rooms.items()}


check = Check(
    case,
    [
        tensor("4x6x32", "102", 1),
        tensor("11x5x33", "102", 4),
        tensor("2x2x300", "102", 4, cores=3),
        tensor("2x2x3x2x2x33", "432105", 1, ub=4096),
    ],
    full=[tensor("60x501x239", "102", 1, cores=0, ub=0), tensor("9x3x21x24x43", "13204", 8, cores=0, ub=0)],
    claims=gain_claims(rivals, at_least=8, chips=[3510]),
    mistakes=[
        Mistake(
            "rows-not-padded",
            "misaligned-address",
            {"strides(full, last, per_block(dtype))": "strides(full)"},
            shape=tensor("2x2x3x2x2x33", "432105", 1, ub=4096),
        ),
        Mistake(
            "gm-gap-in-elements",
            "cross-core-race",
            {"(gm_stride - row) * item": "gm_stride - row"},
            file="_tiles.py",
            shape=tensor("11x5x33", "102", 4),
        ),
        Mistake(
            "loop-mode-left-on",
            "mode-left-on",
            {"ac.reset_loop_mode_para(direction)": "pass"},
            file="_tiles.py",
            chip=3510,
        ),
    ],
)
