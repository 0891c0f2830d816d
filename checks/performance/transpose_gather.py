"""GATHER: plain copies move long rows both ways, and Gather rearranges the tile in UB."""

from math import prod

from ascendc_skills import npu as ac
from ascendc_skills.checking import Check, Mistake
from ascendc_skills.npu import DataCopyMVType, PaddingMode, TPosition
from ascendc_skills.plan.transpose import Strategy
from ascendc_skills.plan.transpose.structs import GatherTransposeTilingData

from ._gather_table import build_table, word, words
from ._tiles import NO_PADDING, Axes, copy_rows, decode, dot, exactly, per_block, permuted, strides
from ._transposes import cases, same_layout, tensor


def load_packed(
    ub: ac.LocalTensor, gm: ac.GlobalTensor, extents: Axes, ub_strides: Axes, tiling: GatherTransposeTilingData
) -> None:
    item, row_from = ub.dtype.itemsize, tiling.in_ub_in_cut_pos
    row = prod(extents[row_from:])
    rows, mode = exactly(ub.dtype, row), ac.LoopModeParams(1, 1)
    if row_from > 0:
        rows = rows._replace(block_count=extents[row_from - 1], src_stride=(tiling.axis0_in_src_stride - row) * item)
    if row_from > 1:
        mode = mode._replace(loop1_size=extents[row_from - 2], loop1_dst_stride=ub_strides[row_from - 2] * item)
    if row_from > 2:
        mode = mode._replace(loop2_size=extents[row_from - 3], loop2_dst_stride=ub_strides[row_from - 3] * item)
    mode = mode._replace(
        loop1_src_stride=tiling.axis1_in_src_stride * item, loop2_src_stride=tiling.axis2_in_src_stride * item
    )
    ac.set_loop_mode_para(mode, DataCopyMVType.OUT_TO_UB)
    ac.data_copy_pad(ub, gm, rows, NO_PADDING, PaddingMode.Compact)
    ac.reset_loop_mode_para(DataCopyMVType.OUT_TO_UB)


def transpose_gather(dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, tiling: GatherTransposeTilingData) -> None:
    x_gm, y_gm = ac.GlobalTensor(x, dtype), ac.GlobalTensor(y, dtype)
    pipe, table_buffer = ac.TPipe(), ac.TBuf(TPosition.VECCALC)
    x_queue, y_queue = ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, 2, tiling.data_tensor_size)
    pipe.init_buffer(y_queue, 2, tiling.data_tensor_size)
    pipe.init_buffer(table_buffer, tiling.index_tensor_size)
    table = table_buffer.get(ac.int32)

    rank, in_row, out_row = tiling.ub_axes_cnt, tiling.in_ub_in_cut_pos, tiling.out_ub_out_cut_pos
    perm, counts, out_full = tiling.ub_perm[:rank], tiling.blk_axes[: tiling.blk_axes_cnt], tiling.out_ub_axes[:rank]
    out_strides = strides(out_full, out_row, per_block(dtype))
    outward = tiling.axis0_out_dst_stride, tiling.axis1_out_dst_stride, tiling.axis2_out_dst_stride
    y_strides = outward[:out_row][::-1]

    top = next((position for position in range(out_row) if out_full[position] > 1), out_row)
    slices = out_full[top] if top < out_row else 1
    slice_ = (out_strides[top] if top < out_row else ac.align_up(prod(out_full), per_block(dtype))) * words(dtype)
    slab = min(slices, tiling.index_tensor_size // 4 // slice_)
    covered = list(out_full)
    covered[top] = slab if top < out_row else covered[top]

    begin, table_is_for, digits = ac.get_block_idx() * tiling.blk_factor, 0, [0] * len(counts)
    for number in range(begin, min(begin + tiling.blk_factor, prod(counts))):
        decode(number, counts, digits)
        into, out = tiling.blk_in_ub_cut_pos, tiling.blk_out_ub_cut_pos
        extents, room = list(tiling.in_ub_axes[:rank]), list(tiling.in_ub_axes[:rank])
        if into >= 0 and digits[into] == counts[into] - 1:
            extents[in_row] = room[in_row] = tiling.in_ub_cut_axis_size % tiling.in_ub_cut_axis_factor
        if out >= 0 and digits[out] == counts[out] - 1:
            extents[tiling.in_ub_out_cut_pos] = tiling.out_ub_cut_axis_size % tiling.out_ub_cut_axis_factor
        in_strides = strides(room, in_row - 1, per_block(dtype))
        steps = permuted(in_strides, perm)
        if table_is_for != room[in_row]:
            build_table(dtype, pipe, table, covered, out_row, steps, dtype.itemsize)
            table_is_for = room[in_row]

        x_tile = x_queue.alloc_tensor(dtype)
        load_packed(x_tile, x_gm[dot(digits, tiling.blk_axes_in_a_offset) :], extents, in_strides, tiling)
        x_queue.en_que(x_tile)

        x_tile = x_queue.de_que(dtype)
        y_tile = y_queue.alloc_tensor(dtype)
        source, target = x_tile.reinterpret_cast(word(dtype)), y_tile.reinterpret_cast(word(dtype))
        for done in range(0, slices, slab):
            base, count = done * steps[top] * dtype.itemsize, min(slab, slices - done) * slice_
            ac.gather(target[done * slice_ :], source, table.reinterpret_cast(ac.uint32), base, count)
        y_queue.en_que(y_tile)
        x_queue.free_tensor(x_tile)

        y_tile = y_queue.de_que(dtype)
        y_corner = y_gm[dot(digits, tiling.blk_axes_out_a_offset) :]
        copy_rows(False, y_corner, y_tile, permuted(extents, perm), out_row, y_strides, out_strides)
        y_queue.free_tensor(y_tile)


BOTH_TAILS = tensor("37x35", "10", 2, cores=1, ub=4096)

check = Check(
    cases(Strategy.GATHER, transpose_gather),
    [
        tensor("3x5", "10", 2, ub=4096),
        BOTH_TAILS,
        tensor("50x70", "10", 1, ub=8192),
        tensor("37x3x3", "021", 8, ub=8192),  # both sides cut one axis
        tensor("9x3x7x2", "2031", 8, cores=3, ub=4096),  # they share an inner axis
        tensor("7x2x2x9x2x2", "543021", 2, ub=4096),  # three loops each way
    ],
    full=[tensor("9x19x10x12x4x25", "135204", 2, cores=0, ub=0), tensor("44x641x50", "210", 4, cores=0, ub=0)],
    chips=[3510],
    builds=[same_layout(GatherTransposeTilingData)],
    mistakes=[
        Mistake(
            "one-table-for-the-tail-too",
            "wrong-result",
            {"if table_is_for != room[in_row]": "if not table_is_for"},
            shape=BOTH_TAILS,
        ),
        Mistake("offsets-in-elements", "misaligned-address", {"steps, dtype.itemsize)": "steps, 1)"}),
        Mistake("rows-not-packed", "wrong-result", {", PaddingMode.Compact)": ")"}, shape=BOTH_TAILS),
    ],
)
