"""The instructions of a plan, written once for two targets: one runs them on the emulator, and one prints Ascend C."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from math import prod
from typing import Any, NamedTuple, Protocol

from ascendc_skills.chips import ceil_div
from ascendc_skills.npu.dtypes import DType, float32
from ascendc_skills.npu.enums import HardEvent, Pipe, RoundMode
from ascendc_skills.plan.axes import Axes, contiguous
from ascendc_skills.plan.buffers import Loop, Plan
from ascendc_skills.plan.buffers.graph import Node
from ascendc_skills.plan.buffers.tiling import Tiling
from ascendc_skills.plan.buffers.trace import Step

# A number, tensor or register when the kernel runs, and the C++ expression for one when it is printed.
Value = Any


class Target(Protocol):
    def note(self, text: str) -> None:
        """A comment."""

    def let(self, name: str, value: Value, bits: int = 32) -> Value:
        """An unsigned constant."""

    def least(self, a: Value, b: Value) -> Value: ...

    def own_tiles(self, share: int, tiles: int) -> Iterable[Value]:
        """The loop over this core's tiles."""

    def doubling(self, start: int, stop: int) -> Iterable[Value]:
        """The loop over start, 2 * start, 4 * start and so on, below `stop`."""

    def gm(self, name: str) -> Value: ...

    def ub(self, slot: int, dtype: DType) -> Value: ...

    def struct(self, name: str, *fields: Value, template: Sequence[DType] = ()) -> Value: ...

    def call(self, name: str, *args: Value) -> None:
        """An instruction, by its name in `AscendC`."""

    def nddma(self, dst: Value, src: Value, *loops: Sequence[Value]) -> None:
        """`loops` are the source strides, the destination strides and the sizes, innermost first."""

    def order(self, event: HardEvent) -> None:
        """A set with its wait."""

    def barrier(self, pipe: Pipe) -> None: ...

    def chain(self, body: Callable[[Mapping[int, Value], Value], None], slots: Sequence[int], count: Value) -> None:
        """A vector function, which runs `body(addresses by slot, mask)` for each register's worth of elements."""

    def register(self) -> Value: ...


class _Tile(NamedTuple):
    start: Sequence[Value]  # where it starts on each axis up to the one that is cut
    sizes: Sequence[Value]
    elements: Value  # in UB, padding included

    def offset(self, strides: Axes) -> Value:
        return sum(index * stride for index, stride in zip(self.start, strides, strict=False))


def write_kernel(to: Target, plan: Plan) -> None:
    if plan.able.broadcast_in_copy:
        to.call("NdDmaDci")
    for number, loop in enumerate(loop for loop in plan.loops if loop.tiling.tiles):
        if number:
            to.barrier(Pipe.ALL)
        to.note(f"{', '.join(loop.outputs)}: {list(loop.tiling.shape)} in tiles of {list(loop.tiling.tile)}")
        for tile in to.own_tiles(loop.tiling.share, loop.tiling.tiles):
            _TileWriter(to, plan, loop, _locate(to, loop.tiling, tile)).write()


def _locate(to: Target, tiling: Tiling, tile: Value) -> _Tile:
    size, factor = tiling.shape[tiling.axis], tiling.factor
    counts = (*tiling.shape[: tiling.axis], ceil_div(size, factor))
    index = []
    for axis, (count, step) in enumerate(zip(counts, contiguous(counts), strict=True)):
        place = (tile // step % count if axis else tile // step) * (factor if axis == tiling.axis else 1)
        index.append(to.let(f"i{axis}", place, 64) if count > 1 else 0)
    extent = to.let("extent", to.least(factor, size - index[-1])) if size % factor else factor
    return _Tile(index, (extent, *tiling.tile[1:]), to.let("count", extent * tiling.pitches[0]))


class _TileWriter:
    def __init__(self, to: Target, plan: Plan, loop: Loop, tile: _Tile) -> None:
        self.to, self.plan, self.loop, self.tile = to, plan, loop, tile
        self.tiling, self.dtype = loop.tiling, plan.graph.dtype

    def write(self) -> None:
        to, writers = self.to, {"copy-in": self._copy_in, "expand": self._expand, "copy-out": self._copy_out}
        for index, step in enumerate(self.loop.steps):
            to.note(f"{index + 1}. {step.kind} {step}")
            for flag in self.loop.flags:
                if flag.step == index and flag.source == flag.target:
                    to.barrier(Pipe[flag.source])
                elif flag.step == index:
                    to.order(HardEvent[flag.event])
            writers.get(step.kind, self._compute)(step)

    def _compute(self, step: Step) -> None:
        to, count, slots = self.to, self.tile.elements, {**step.reads, **step.writes}
        if step.kind == "chain":
            to.chain(partial(_chain, to, step), list(slots.values()), count)
            return
        (dst,) = step.writes.values()
        if step.kind in ("widen", "narrow"):
            (src,), widen = step.reads.values(), step.kind == "widen"
            dst_type, src_type = (float32, self.dtype) if widen else (self.dtype, float32)
            mode = RoundMode.CAST_NONE if widen else RoundMode.CAST_RINT
            to.call("Cast", to.ub(dst, dst_type), to.ub(src, src_type), mode, count)
        else:
            args = step.fusion.args if step.fusion else step.nodes[0].args
            operands = [to.ub(slots[arg], float32) if isinstance(arg, Node) else arg for arg in args]
            to.call(step.instruction, to.ub(dst, float32), *operands, count)

    def _input(self, step: Step) -> tuple[Value, Axes]:
        """The buffer that an input arrives in, and its strides."""
        (slot,) = step.writes.values()
        return self.to.ub(slot, self.dtype), self.tiling.strides[self.loop.inputs.index(step.nodes[0].name)]

    def _copy_in(self, step: Step) -> None:
        to, (dst, strides) = self.to, self._input(step)
        src = to.gm(step.nodes[0].name)[self.tile.offset(strides) :]
        if self.plan.able.broadcast_in_copy and self.tiling.repeated(strides):
            to.nddma(dst, src, strides[self.tiling.axis :][::-1], self.tiling.pitches[::-1], self.tile.sizes[::-1])
        else:  # with no padding asked for, the rest of a burst's last block repeats the burst's first element
            padding = to.struct("DataCopyPadExtParams", False, 0, 0, 0, template=[self.dtype])
            to.call("DataCopyPad", dst, src, self._bursts(strides), padding)

    def _copy_out(self, step: Step) -> None:
        (slot,), strides = step.reads.values(), contiguous(self.tiling.shape)
        dst = self.to.gm(step.output)[self.tile.offset(strides) :]
        self.to.call("DataCopyPad", dst, self.to.ub(slot, self.dtype), self._bursts(strides))

    def _bursts(self, strides: Axes) -> Value:
        """A tile's part of a tensor is contiguous in GM. In UB each row of it goes to its own place in the tile."""
        tiling, last = self.tiling, len(self.tiling.tile) - 1
        if strides[-1] and not tiling.repeated(strides) and not (last and tiling.tile[-1] % tiling.row_unit):
            return self.to.struct("DataCopyExtParams", 1, self.tile.elements * self.dtype.itemsize, 0, 0, 0)
        (rows, pitch), length = self._runs(strides, last), tiling.tile[-1] if strides[-1] else 1
        gap = pitch and pitch - ceil_div(length, tiling.row_unit)
        return self.to.struct("DataCopyExtParams", rows, length * self.dtype.itemsize, 0, gap, 0)

    def _runs(self, strides: Axes, axis: int) -> tuple[Value, int]:
        """How many distinct runs the tile's axes before `axis` give a tensor, and their pitch in blocks, or 0."""
        present = [outer for outer in range(axis) if strides[self.tiling.axis + outer]]
        pitch = self.tiling.pitches[present[-1]] // self.tiling.row_unit if present else 0
        return prod(self.tile.sizes[outer] for outer in present), pitch

    def _expand(self, step: Step) -> None:
        """From the innermost repeated axis outwards, double the part that is filled until the axis is full."""
        to, tiling, (tensor, strides) = self.to, self.tiling, self._input(step)
        for axis in reversed(tiling.repeated(strides)):
            first, blocks = (ceil_div(size * tiling.pitches[axis], tiling.row_unit) for size in (1, tiling.tile[axis]))
            runs, pitch = self._runs(strides, axis)
            for filled in to.doubling(first, blocks):
                length = to.let("length", to.least(filled, blocks - filled))
                gap = pitch and pitch - length
                params = to.struct("DataCopyParams", runs, length, gap, gap)
                to.call("DataCopy", tensor[filled * tiling.row_unit :], tensor, params)
                to.barrier(Pipe.V)


def _chain(to: Target, step: Step, addresses: Mapping[int, Value], mask: Value) -> None:
    registers: dict[Node, Value] = {}
    for node in step.nodes:
        for source in node.sources:
            if source not in registers:
                registers[source] = to.register()
                to.call("Reg::LoadAlign", registers[source], addresses[step.reads[source]])
        registers[node] = to.register()
        operands = [registers[arg] if isinstance(arg, Node) else arg for arg in node.args]
        to.call(f"Reg::{node.operation}", registers[node], *operands, mask)
        if node in step.writes:
            to.call("Reg::StoreAlign", addresses[step.writes[node]], registers[node], mask)
