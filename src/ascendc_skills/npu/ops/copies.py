"""DataCopy and DataCopyPad between GM and UB, with the atomic and loop modes that change them."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from ascendc_skills.chips import BLOCK, align_up
from ascendc_skills.npu.core import Core, api
from ascendc_skills.npu.dtypes import UNSIGNED, Array, DType, as_scalar, support, uint8
from ascendc_skills.npu.enums import DataCopyMVType, PaddingMode, Pipe
from ascendc_skills.npu.findings import Fault, NotModelled, require
from ascendc_skills.npu.instruction import Effect, Instruction
from ascendc_skills.npu.memory import POISON, Span
from ascendc_skills.npu.ops.lanes import overlap, require_dtype
from ascendc_skills.npu.ops.tensors import Tensor
from ascendc_skills.npu.params import (
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
    LoopModeParams,
    check_widths,
)
from ascendc_skills.npu.pattern import Pattern, grid

MOST_BURSTS = 4095
_ATOMIC_TYPES = support("i8 i16 f16 bf16 i32 f32")
_ATOMICS: dict[str, Callable[[Array, Array], Array]] = {
    "atomic add": np.add,
    "atomic max": np.maximum,
    "atomic min": np.minimum,
}
# (source memory, destination memory): the pipe that copies, and whether it is a cube core's
_PATHS = {
    ("GM", "UB"): (Pipe.MTE2, False),
    ("UB", "GM"): (Pipe.MTE3, False),
    ("UB", "UB"): (Pipe.V, False),
    ("GM", "L1"): (Pipe.MTE2, True),
}
# Copies with units and rules of their own, as `function(core, dst, src, extent)`.
OTHER_PATHS: dict[tuple[str, str], Callable[[Core, Tensor, Tensor, int | DataCopyParams], None]] = {}
_Store = TypeVar("_Store", bound=Instruction)
_LOOPED = {Pipe.MTE2: DataCopyMVType.OUT_TO_UB, Pipe.MTE3: DataCopyMVType.UB_TO_OUT}


class Bursts(NamedTuple):
    """One side of a copy: `count` runs of `size` bytes, `pitch` bytes from start to start."""

    bursts: int
    size: int
    pitch: int

    def pattern(self, loops: tuple[int, ...] = (), loop_strides: tuple[int, ...] = ()) -> Pattern:
        if self.bursts == 1 and not loops:
            return grid(self.size)
        return grid(self.size, (*loops, self.bursts), (*loop_strides, self.pitch))


def move(dst: Span, src: Span) -> Effect:
    def effect(_: None, defined: bool) -> None:
        dst.store(src.load())
        if not defined:
            dst.set_undefined_bits(src.undefined_bits())

    return effect


def to_gm(core: Core, store: _Store) -> _Store:
    """Make a store to GM combine with what is there, if an atomic mode is on."""
    if not core.modes.atomic:
        return store
    (operation, dtype, _), (dst,), effect = core.modes.atomic, store.writes, store.effect
    if dtype != dst.dtype:
        raise Fault("bad-parameter", f"{operation} is set for {dtype.name}, but the copy stores {dst.dtype.name}")

    def combine(value: Any, defined: bool) -> None:
        before = dst.load().copy()
        undefined = None if defined else dst.undefined()
        effect(value, defined)
        dst.store(_ATOMICS[operation](before, dst.load()))
        if undefined is not None:
            dst.set_undefined(undefined | dst.undefined())

    store.effect, store.detail, store.reads = combine, (operation, store.detail), (*store.reads, dst)
    store.uses = [*store.uses[:-1], (dst, operation)]
    return store


def _path(core: Core, name: str, dst: Tensor, src: Tensor) -> Pipe | None:
    """The pipe of a copy, or None on the core type where the call compiles to nothing."""
    kinds = src.buffer.memory.kind, dst.buffer.memory.kind
    if kinds not in _PATHS:
        if kinds == ("GM", "GM"):
            raise Fault("bad-parameter", f"{name} cannot go from GM to GM", fix="copy into UB and out again")
        raise NotModelled(f"{name} from {kinds[0]} to {kinds[1]}")
    if dst.dtype != src.dtype:
        raise Fault(
            "bad-parameter", f"{name} cannot convert {src.dtype.name} to {dst.dtype.name}", fix="use Cast in UB"
        )
    pipe, on_cube = _PATHS[kinds]
    return pipe if on_cube == core.is_cube else None


def _spans(
    core: Core, pipe: Pipe, dst: Tensor, src: Tensor, patterns: tuple[Bursts, Bursts], gm_align: int
) -> list[Span]:
    """Both sides of a copy, wrapped in the loops of loop mode if that is on."""
    written, read = patterns
    if core.modes.loops and (loop := core.modes.loops.get(_LOOPED.get(pipe))):  # type: ignore[arg-type]
        p = loop[0]
        sizes = p.loop2_size, p.loop1_size
        dst_pattern = written.pattern(sizes, (p.loop2_dst_stride, p.loop1_dst_stride))
        src_pattern = read.pattern(sizes, (p.loop2_src_stride, p.loop1_src_stride))
    else:
        dst_pattern, src_pattern = written.pattern(), read.pattern()
    # A gap in bytes may leave the elements of later bursts off their own alignment.
    dtype = None if min(dst_pattern.grain, src_pattern.grain) >= dst.dtype.itemsize else uint8
    return [
        dst.span(dst_pattern, gm_align if pipe is Pipe.MTE3 else BLOCK, dtype),
        src.span(src_pattern, gm_align if pipe is Pipe.MTE2 else BLOCK, dtype),
    ]


def _issue(core: Core, name: str, pipe: Pipe, dst: Span, src: Span) -> None:
    if dst.pattern.size:
        if dst.memory is src.memory:
            _require_apart(dst, src)
        copy = Instruction(name, pipe, (dst,), (src,), move(dst, src))
        core.issue(to_gm(core, copy) if core.modes.atomic and pipe is Pipe.MTE3 else copy)


def _require_apart(dst: Span, src: Span) -> None:
    if dst.lo < src.hi and src.lo < dst.hi:
        written, read = (span.lo + span.pattern.offsets(BLOCK) for span in (dst, src))
        if np.isin(written[written != read], read).any():
            raise overlap("DataCopy", dst, "within UB, they must be the same bytes or share none")


def whole_blocks(core: Core, count: int, item: int, block: int = BLOCK) -> int:
    """The bytes that a DataCopy of `count` elements moves."""
    require("the count", count, 0, 2**32 - 1)
    size = int(count) * item // block * block
    if size != count * item:
        core.report(
            "count-rounds-down",
            f"DataCopy moves only {size // item} of the {count} elements",
            why=f"it copies whole {block} B blocks, and silently drops the rest",
            fix="round the count up" if core.is_cube else "use DataCopyPad, whose length is in bytes",
        )
    return size


def _block_bursts(core: Core, params: DataCopyParams) -> tuple[Bursts, Bursts]:
    check_widths(params, core.chip.arch)
    count, length, src_gap, dst_gap = params
    require("blockCount", count, 0, MOST_BURSTS)
    return Bursts(count, length * BLOCK, (length + dst_gap) * BLOCK), Bursts(
        count, length * BLOCK, (length + src_gap) * BLOCK
    )


@api
def data_copy(core: Core, dst: Tensor, src: Tensor, extent: int | DataCopyParams) -> None:
    """Copy whole 32 B blocks: a count of elements, or bursts with gaps."""
    if other := OTHER_PATHS.get((src.buffer.memory.kind, dst.buffer.memory.kind)):
        other(core, dst, src, extent)
        return
    pipe = _path(core, "DataCopy", dst, src)
    if pipe is None:
        return
    item = dst.dtype.itemsize
    if isinstance(extent, DataCopyParams):
        spans = _spans(core, pipe, dst, src, core.prepare(_block_bursts, extent), item)
    else:
        size = int(extent) * item
        if size % BLOCK or size < 0:
            size = whole_blocks(core, extent, item)
        if core.modes.loops:
            spans = _spans(core, pipe, dst, src, (Bursts(1, size, size),) * 2, item)
        else:
            pattern = grid(size)
            spans = [
                dst.span(pattern, item if pipe is Pipe.MTE3 else BLOCK),
                src.span(pattern, item if pipe is Pipe.MTE2 else BLOCK),
            ]
    _issue(core, "DataCopy", pipe, *spans)


def _byte_bursts(
    core: Core, params: DataCopyExtParams | DataCopyParams, pipe: Pipe, item: int, padding: int, compact: bool
) -> tuple[Bursts, Bursts]:
    """The destination and source of a DataCopyPad. `padding` is the bytes added to each burst in UB."""
    check_widths(params, core.chip.arch)
    count, size, src_gap, dst_gap = params[:4]
    ub_gap, gm_gap = (dst_gap, src_gap) if pipe is Pipe.MTE2 else (src_gap, dst_gap)
    require("blockCount", count, 0, MOST_BURSTS)
    require("blockLen", size, 0, 2**21 - 1, "B")
    if size % item:
        raise Fault("bad-parameter", f"blockLen is {size} B, which is no whole number of {item} B elements")
    if core.chip.register_based:
        require("the stride on the UB side", ub_gap, 0, 65535, "blocks")
        require("the stride on the GM side", gm_gap, -size if pipe is Pipe.MTE2 else 0, 2**40 - 1, "B")
    if compact:
        core.need_3510("PaddingMode::Compact", "keep each row padded to 32 B")
    gm = Bursts(count, size, size + gm_gap)
    row = align_up(size + padding) if size else 0
    ub = (
        Bursts(count, size, size)
        if compact
        else Bursts(count, row if pipe is Pipe.MTE2 else size, row + ub_gap * BLOCK)
    )
    return (ub, gm) if pipe is Pipe.MTE2 else (gm, ub)


@api
def data_copy_pad(
    core: Core,
    dst: Tensor,
    src: Tensor,
    params: DataCopyExtParams | DataCopyParams,
    pad: DataCopyPadExtParams | DataCopyPadParams | None = None,
    mode: PaddingMode = PaddingMode.Normal,
) -> None:
    """Copy an exact number of bytes. Into UB, each burst is padded to whole blocks."""
    pipe = _path(core, "DataCopyPad", dst, src)
    if pipe is None:
        return
    if pipe is Pipe.V or (pad is None) != (pipe is Pipe.MTE3):
        raise Fault("bad-parameter", "DataCopyPad goes from GM to UB with padding parameters, or from UB to GM without")
    item, compact = dst.dtype.itemsize, mode == PaddingMode.Compact
    left, right = (pad.left_padding, pad.right_padding) if pad and not compact else (0, 0)
    if left or right:
        require("leftPadding", left, 0, BLOCK // item, "elements")
        require("rightPadding", right, 0, BLOCK // item, "elements")
    sides = core.prepare(_byte_bursts, params, pipe, item, (left + right) * item, compact)
    rows, data = _spans(core, pipe, dst, src, sides, 1)
    if pad is None or not data.pattern.size or (not compact and sides[0].size == sides[1].size):
        _issue(core, "DataCopyPad", pipe, rows, data)
        return
    if compact:  # the bursts lie back to back, and only the end is padded
        body, rows = (
            rows,
            dst.span(grid(align_up(rows.pattern.extent)), dtype=rows.dtype) if rows.pattern.dense else rows,
        )
    else:
        body = Span(
            rows.buffer,
            rows.lo + left * item,
            grid(sides[1].size, rows.pattern.counts, rows.pattern.strides),
            rows.dtype,
        )
    filler = _filler(core, pad, dst.dtype)
    core.issue(Instruction("DataCopyPad", pipe, (rows,), (data,), _pad(rows, body, data, dst.dtype, filler), filler))


def _filler(core: Core, pad: DataCopyPadExtParams | DataCopyPadParams, dtype: DType) -> bytes | str:
    """What padding holds: the bytes of a value, "first" for the burst's first element, or "undefined"."""
    if not pad.is_pad and core.modes.pad_value is not None:
        return bytes(as_scalar(core.modes.pad_value, dtype).tobytes())
    if not (pad.left_padding or pad.right_padding):
        return "first"
    if not pad.is_pad:
        return "undefined"
    if dtype.itemsize == 8 and pad.padding_value:
        raise Fault("bad-parameter", "paddingValue must be 0 for 64-bit elements")
    as_type = UNSIGNED[dtype.itemsize] if isinstance(pad, DataCopyPadParams) else dtype
    return np.array(as_scalar(pad.padding_value, as_type), as_type).tobytes()


def _pad(rows: Span, body: Span, data: Span, dtype: DType, filler: bytes | str) -> Effect:
    whole, fill_body = Span(rows.buffer, rows.lo, rows.pattern, dtype), move(body, data)
    first = Span(data.buffer, data.lo, grid(dtype.itemsize, data.pattern.counts, data.pattern.strides), data.dtype)

    def per_row(items: Array, as_type: DType) -> Array:
        items = np.ascontiguousarray(items).view(as_type)
        return items if rows.pattern.counts == data.pattern.counts else items.reshape(-1)[:1]

    def effect(_: None, defined: bool) -> None:
        if not defined:
            rows.define()
        if isinstance(filler, bytes):
            whole.store(np.frombuffer(filler, dtype))
        elif filler == "first":
            whole.store(per_row(first.load(), dtype))
            if not defined:
                whole.set_undefined_bits(per_row(first.undefined_bits(), UNSIGNED[dtype.itemsize]))
        else:
            whole.store(np.frombuffer(bytes([POISON]) * dtype.itemsize, dtype))
            whole.set_undefined(np.array(True))
            body.define()
        fill_body(None, defined)

    return effect


@api
def set_pad_value(core: Core, value: Any) -> None:
    """The padding of later copies that have `is_pad` false."""
    core.modes.pad_value = value


def _atomic_mode(operation: str) -> Callable[[DTypeLike], None]:
    @api
    def set_atomic(core: Core, dtype: DTypeLike) -> None:
        require_dtype(core, operation, np.dtype(dtype), _ATOMIC_TYPES)
        core.modes.atomic = operation, np.dtype(dtype), core.site

    return set_atomic


set_atomic_add, set_atomic_max, set_atomic_min = map(_atomic_mode, _ATOMICS)


@api
def disable_dma_atomic(core: Core) -> None:
    core.modes.atomic = None


@api
def set_loop_mode_para(core: Core, params: LoopModeParams, direction: DataCopyMVType) -> None:
    """Wrap every later copy of this direction in two loops."""
    core.need_3510("loop mode", "write the two loops out")
    check_widths(params, core.chip.arch)
    for size in params[:2]:
        require("a loop size", size, 0, 2**21 - 1)
    src, dst = params[2::2], params[3::2]
    ub, gm = (dst, src) if direction == DataCopyMVType.OUT_TO_UB else (src, dst)
    for ub_stride, gm_stride in zip(ub, gm, strict=True):
        require("a loop stride on the UB side", ub_stride, 0, 2**21 - 1, "B")
        require("a loop stride on the GM side", gm_stride, 0, 2**40 - 1, "B")
        if ub_stride % BLOCK:
            raise Fault("misaligned-address", f"a loop stride on the UB side is {ub_stride} B, no multiple of {BLOCK}")
    core.modes.loops[direction] = params, core.site


@api
def reset_loop_mode_para(core: Core, direction: DataCopyMVType) -> None:
    core.need_3510("loop mode")
    core.modes.loops.pop(direction, None)
