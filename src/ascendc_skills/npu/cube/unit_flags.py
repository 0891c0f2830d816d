"""unitFlag: a bit on each part of L0C, which orders Mmad and Fixpipe without an event.

Mmad waits until its bits are clear, and Fixpipe until they are set. With unitFlag 3 the instruction then flips them.
"""

from typing import Any

import numpy as np

from ascendc_skills.npu.clock import START, advance, join
from ascendc_skills.npu.core import Core, Unit
from ascendc_skills.npu.enums import Pipe
from ascendc_skills.npu.findings import Fault
from ascendc_skills.npu.flags import Flag
from ascendc_skills.npu.instruction import Instruction
from ascendc_skills.npu.memory import Span
from ascendc_skills.npu.sites import Site

_KEEP, _FLIP = 2, 3
_PART = 1024  # bytes: a fractal of L0C, whose two 512 B halves go together


class UnitFlags(Flag):
    """The bits of one core. As a flag, it counts as set while any of them is."""

    __slots__ = ("bits", "flipped")

    def __init__(self, core: Core) -> None:
        super().__init__(core, "the unitFlag of L0C")
        self.bits = np.zeros(core.chip.memories["L0C"] // _PART, bool)
        self.flipped = [START] * self.bits.size  # for each bit, what was complete when it last changed


class CubeInstruction(Instruction):
    """A Mmad or a Fixpipe."""

    __slots__ = ("_parts", "_unit_flag", "flags", "orders_next")

    def guard(self, core: Core, l0c: Span, unit_flag: int, orders_next: bool = False) -> "CubeInstruction":
        """With `orders_next`, the hardware finishes this instruction before a later one on its pipe needs it."""
        if unit_flag not in (0, _KEEP, _FLIP):
            raise Fault("bad-parameter", f"unitFlag is {unit_flag}; it must be 0, {_KEEP} or {_FLIP}")
        self._unit_flag, self.orders_next = unit_flag, orders_next
        if unit_flag:
            if (core, "unitFlag") not in core.launch.flags:
                core.launch.flags[core, "unitFlag"] = UnitFlags(core)
            self.flags = [core.launch.flags[core, "unitFlag"]]
            self._parts = np.unique((l0c.lo + l0c.pattern.offsets(64)) // _PART)
        return self

    def start(self, unit: Unit, number: int, site: Site, value: Any) -> bool:
        if self._unit_flag and not self._pass(unit, number, site):
            return False
        super().start(unit, number, site, value)
        if self.orders_next:
            unit.clock = advance(unit.clock, unit.lane, number)
        return True

    def _pass(self, unit: Unit, number: int, site: Site) -> bool:
        flags, parts, reads = self.flags[0], self._parts, self.pipe == Pipe.FIX
        assert isinstance(flags, UnitFlags)
        if (flags.bits[parts] != reads).any():
            flags.waiters.append(unit)
            return False
        for clock in {id(clock): clock for clock in map(flags.flipped.__getitem__, parts.tolist())}.values():
            unit.clock = join(unit.clock, clock)
        if self._unit_flag == _FLIP:
            done = advance(unit.clock, unit.lane, number)
            flags.bits[parts] = not reads
            for part in parts.tolist():
                flags.flipped[part] = done
            if not reads:
                flags.arrived.append((done, site))
            elif not flags.bits.any():
                flags.arrived.clear()
            flags.wake()
        return True
