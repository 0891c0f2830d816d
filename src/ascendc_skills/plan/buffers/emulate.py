"""Runs a plan's instructions on the emulator, as a Python kernel."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from math import prod
from operator import attrgetter
from typing import Any

from ascendc_skills import npu as ac
from ascendc_skills.errors import InputError
from ascendc_skills.plan.buffers import Plan
from ascendc_skills.plan.buffers.graph import in_order
from ascendc_skills.plan.buffers.kernel import Value, write_kernel

MOST_WORK = 2**25  # elements of all inputs and operations together, each counted at the size of its loop
MOST_STEPS = 2**19  # over all tiles
_LANES = ac.REPEAT // ac.float32.itemsize


def python_kernel(plan: Plan) -> Callable[..., None]:
    """Its arguments are the plan's inputs, then its outputs."""
    outputs = plan.graph.outputs
    work = sum(prod(loop.shape) * len(in_order(map(outputs.__getitem__, loop.outputs))) for loop in plan.loops)
    steps = sum(loop.tiling.tiles * len(loop.steps) for loop in plan.loops)
    for amount, limit, unit in (work, MOST_WORK, "values"), (steps, MOST_STEPS, "steps"):
        if amount > limit:
            raise InputError(
                f"running this graph takes {amount:,} {unit}, and the limit is {limit:,}; use smaller shapes"
            )

    def planned(*addresses: ac.GmAddr) -> None:
        write_kernel(_Emulator(plan, addresses), plan)

    return planned


@cache
def _instruction(name: str) -> Any:
    """`Reg::LoadAlign` is `reg.load_align`."""
    return attrgetter(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).replace("::", ".").lower())(ac)


class _Emulator:
    def __init__(self, plan: Plan, addresses: Sequence[ac.GmAddr]) -> None:
        named = zip([*plan.inputs, *plan.graph.outputs], addresses, strict=True)
        self._gm = {name: ac.GlobalTensor(address, plan.graph.dtype) for name, address in named}
        self._pipe = ac.TPipe()
        buffers = [ac.TBuf() for _ in range(plan.physical.buffers)]
        for buffer in buffers:
            self._pipe.init_buffer(buffer, plan.buffer_bytes)
        self._ub = [buffer.get(ac.float32) for buffer in buffers]

    def note(self, text: str) -> None:
        pass

    def let(self, name: str, value: Value, bits: int = 32) -> Value:
        return value % 2**bits

    def least(self, a: Value, b: Value) -> Value:
        return min(a, b)

    def own_tiles(self, share: int, tiles: int) -> Iterable[Value]:
        return range(ac.get_block_idx() * share, min((ac.get_block_idx() + 1) * share, tiles))

    def doubling(self, start: int, stop: int) -> Iterable[Value]:
        while start < stop:
            yield start
            start *= 2

    def gm(self, name: str) -> Value:
        return self._gm[name]

    def ub(self, slot: int, dtype: ac.DType) -> Value:
        return self._ub[slot].reinterpret_cast(dtype)

    def struct(self, name: str, *fields: Value, template: Sequence[ac.DType] = ()) -> Value:
        return getattr(ac, name)(*fields)

    def call(self, name: str, *args: Value) -> None:
        _instruction(name)(*args)

    def nddma(self, dst: Value, src: Value, *loops: Sequence[Value]) -> None:
        ac.data_copy_nd(dst, src, ac.NdDmaParams(ac.NdDmaLoopInfo(*map(tuple, loops))))

    def order(self, event: ac.HardEvent) -> None:
        event_id = self._pipe.fetch_event_id(event)
        ac.set_flag(event, event_id)
        ac.wait_flag(event, event_id)

    def barrier(self, pipe: ac.Pipe) -> None:
        ac.pipe_barrier(pipe)

    def chain(self, body: Callable[[Mapping[int, Value], Value], None], slots: Sequence[int], count: Value) -> None:
        def function() -> None:
            for at in range(0, count, _LANES):
                mask, _ = ac.reg.update_mask(ac.float32, count - at)
                body({slot: self._ub[slot][at:] for slot in slots}, mask)

        ac.reg.vf_call(function)

    def register(self) -> Value:
        return ac.reg.RegTensor(ac.float32)
