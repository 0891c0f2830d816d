"""The ops that order pipes: flags within a core, flags between cores, and barriers."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any

from ascendc_skills.npu.clock import CACHE, Clock, advance, join, pool, seen_from
from ascendc_skills.npu.enums import Pipe
from ascendc_skills.npu.findings import Fault
from ascendc_skills.npu.instruction import Op
from ascendc_skills.npu.sites import Site

if TYPE_CHECKING:
    from ascendc_skills.npu.core import Core, Unit

MOST_CROSS_CORE_SETS = 15


class Asker(Enum):
    """What asked for a sync op, if the kernel did not do so itself."""

    QUEUE = "a queue call"
    TEARDOWN = "TPipe's Reset or destructor"


class Flag:
    """A counter on one core. Each set that arrives carries a clock, and each wait takes the oldest."""

    __slots__ = ("arrived", "core", "cross_core", "name", "waiters")

    def __init__(self, core: Core, name: str, cross_core: bool = False) -> None:
        self.core, self.name, self.cross_core = core, name, cross_core
        self.arrived: deque[tuple[Clock, Site]] = deque()
        self.waiters: list[Unit] = []

    def wake(self) -> None:
        self.core.launch.woken.extend(self.waiters)
        self.waiters.clear()


class Sync(Op):
    """An op that only orders others. The k-th set of each of its `flags` pairs with the k-th wait."""

    __slots__ = ("flags",)

    def __init__(self, name: str, pipe: int, detail: Hashable, flags: Sequence[Flag] = ()) -> None:
        self.name, self.pipe, self.detail, self.flags = name, pipe, detail, flags


class Set(Sync):
    """Fires once all earlier work of its pipe has finished, and does not hold the pipe up."""

    __slots__ = ()

    def start(self, unit: Unit, number: int, site: Site, value: Any) -> bool:
        flag = self.flags[0]
        flag.arrived.append((advance(unit.clock, unit.lane, number), site))
        if flag.waiters:
            flag.wake()
        return True


class Wait(Sync):
    __slots__ = ()

    def start(self, unit: Unit, number: int, site: Site, value: Any) -> bool:
        flag = self.flags[0]
        if not flag.arrived:
            flag.waiters.append(unit)
            return False
        unit.clock = join(unit.clock, flag.arrived.popleft()[0])
        return True


class Meeting:
    """Collects one cross-core set from each of its senders, then raises a flag on each receiver."""

    def __init__(self, senders: Sequence[Core], flags: Sequence[Flag]) -> None:
        self.sent: dict[Core, deque[tuple[Clock, Site]]] = {core: deque() for core in senders}
        self.flags = flags


class CrossCoreSet(Sync):
    __slots__ = ("meeting",)

    def __init__(self, pipe: int, detail: Hashable, meeting: Meeting) -> None:
        super().__init__("CrossCoreSetFlag", pipe, detail, meeting.flags)
        self.meeting = meeting

    def start(self, unit: Unit, number: int, site: Site, value: Any) -> bool:
        sent = self.meeting.sent
        sent[unit.core].append((advance(unit.clock, unit.lane, number), site))
        if all(sent.values()):
            clocks = [(core.index, sets.popleft()[0]) for core, sets in sent.items()]
            table = pool(clocks, len(unit.core.launch.cores))
            for flag in self.flags:
                flag.arrived.append((seen_from(flag.core.index, table), site))
                if len(flag.arrived) > MOST_CROSS_CORE_SETS:
                    raise Fault(
                        "flag-set-twice",
                        f"{flag.name} of {flag.core} may be set {len(flag.arrived)} times with no wait between",
                        why=f"a cross-core counter holds at most {MOST_CROSS_CORE_SETS}",
                        fix="make the sender wait for a flag from the receiver, so that it cannot run so far ahead",
                    )
                flag.wake()
        return True


class Barrier(Sync):
    """Completes the earlier work of one pipe before its later work."""

    __slots__ = ()

    def start(self, unit: Unit, number: int, site: Site, value: Any) -> bool:
        unit.clock = advance(unit.clock, unit.lane, number)
        return True


class Drain(Sync):
    """PipeBarrier<PIPE_ALL>: the scalar unit waits until every pipe of its core is idle."""

    __slots__ = ()

    def start(self, unit: Unit, number: int, site: Site, value: Any) -> bool:
        core = unit.core
        core.wait_for(*core.units)
        core.drained, clock = number, unit.clock
        for other in core.units:
            if other.clock[1] is not clock[1]:
                clock = join(clock, other.clock)
        unit.clock = [done if lane == CACHE else number for lane, done in enumerate(clock[0])], clock[1]
        return True


DRAIN = Drain("PipeBarrier", Pipe.S, "PIPE_ALL")
