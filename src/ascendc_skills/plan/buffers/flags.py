"""The flags and barriers that a holding trace needs when it runs in a loop, and no others.

Each is a set with its wait, placed just before the step that needs it, so none has to be primed or drained.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ascendc_skills.plan.buffers.trace import Step

_PIPES = "MTE2", "V", "MTE3"


class Flag(NamedTuple):
    """The pipe of a step waits for all earlier work of `source`. If that is its own pipe, this is a barrier."""

    step: int
    source: str
    target: str
    hazard: str  # RAW, WAR or WAW
    buffer: int
    after: int  # the step that touched the buffer before; in the previous tile unless it is less than `step`

    @property
    def event(self) -> str:
        return f"PIPE_{self.source}" if self.source == self.target else f"{self.source}_{self.target}"


def place_flags(steps: Sequence[Step], vector_in_order: bool) -> list[Flag]:
    hazards = _hazards(steps)
    flags: list[Flag] = []
    for missing in _unordered(steps, hazards, flags, vector_in_order):
        flags.append(missing)
    for flag in flags[::-1]:  # one that the next tile needs may make an earlier one idle
        others = [other for other in flags if other is not flag]
        if not any(_unordered(steps, hazards, others, vector_in_order)):
            flags = others
    return sorted(flags, key=lambda flag: flag.step)


def _hazards(steps: Sequence[Step]) -> list[list[tuple[int, Flag]]]:
    """For each step of two tiles, the steps that it must follow, latest first, each with the flag for that."""
    written: dict[int, int] = {}
    read: dict[int, dict[str, int]] = {}  # since that write, the last read by each pipe
    hazards = []
    for time, step in enumerate([*steps, *steps]):
        found = [(written[slot], "RAW", slot) for slot in step.reads.values()]
        for slot in step.writes.values():
            found += [(last, "WAR", slot) for last in read.get(slot, {}).values()]
            if not read.get(slot) and slot in written:
                found.append((written[slot], "RAW" if step.kind == "expand" else "WAW", slot))
        index = time % len(steps)
        hazards.append(
            [
                (then, Flag(index, steps[then % len(steps)].pipe, step.pipe, hazard, slot, then % len(steps)))
                for then, hazard, slot in sorted(found, reverse=True)
            ]
        )
        for slot in step.reads.values():
            read[slot][step.pipe] = time
        for slot in step.writes.values():
            written[slot], read[slot] = time, {}
    return hazards


def _unordered(
    steps: Sequence[Step], hazards: Sequence[list[tuple[int, Flag]]], flags: list[Flag], vector_in_order: bool
) -> Iterator[Flag]:
    """Run two tiles with a vector clock for each pipe, and give each flag that is missing. It then counts as placed."""
    placed: dict[int, list[Flag]] = {}
    for flag in flags:
        placed.setdefault(flag.step, []).append(flag)
    issued = dict.fromkeys(_PIPES, -1)
    follows = {pipe: dict(issued) for pipe in _PIPES}

    def wait(flag: Flag) -> None:
        known = follows[flag.source] | {flag.source: issued[flag.source]}
        follows[flag.target] = {pipe: max(time, known[pipe]) for pipe, time in follows[flag.target].items()}

    for time, step in enumerate([*steps, *steps]):
        here = placed.setdefault(time % len(steps), [])
        for flag in here:
            wait(flag)
        for then, flag in hazards[time]:
            if follows[flag.target][flag.source] < then:
                yield flag
                here.append(flag)
                wait(flag)
        issued[pipe := step.pipe] = time
        if pipe == "V" and (vector_in_order or step.kind == "expand"):  # an expansion ends with its own barrier
            follows[pipe][pipe] = time
