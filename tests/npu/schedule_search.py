"""An oracle for races and deadlocks that tries every schedule of a small program. It imports nothing of the emulator.

An access starts, is in flight, and finishes. A pipe starts its steps in order, and the scalar unit issues them.
"""

from typing import NamedTuple


class Step(NamedTuple):
    kind: str  # access, set, wait, barrier, drain, send or receive
    pipe: str
    flag: object = None
    reads: frozenset = frozenset()  # of (memory, byte)
    writes: frozenset = frozenset()


def conflict(a, b):
    return bool(a.writes & (b.reads | b.writes) or b.writes & a.reads)


class Search:
    """A state is two bit sets over the steps of all cores: those that have started, and those that have finished."""

    def __init__(self, cores, ordered_pipes):
        self.cores = len(cores)
        self.steps = [(core, step) for core, steps in enumerate(cores) for step in steps]
        self.rivals = [self.among(lambda j, _, b, i=i, a=a: j != i and conflict(a, b)) for i, (_, a) in self.each()]
        self.rules = [self.rule(i, core, step, ordered_pipes) for i, (core, step) in self.each()]

    def each(self):
        return enumerate(self.steps)

    def among(self, test):
        return sum(1 << i for i, (core, step) in self.each() if test(i, core, step))

    def rule(self, i, core, step, ordered_pipes):
        """What must have started before a step starts, be finished before it starts, and before it finishes."""
        earlier = self.among(lambda j, c, _: j < i and c == core)
        on_pipe = earlier & self.among(lambda _, __, s: s.pipe == step.pipe)
        issued = earlier & self.among(lambda _, __, s: s.pipe == "S")
        complete = {"barrier": on_pipe, "drain": earlier}.get(step.kind, 0)
        if step.kind == "access" and step.pipe in ordered_pipes:
            complete = on_pipe & self.rivals[i]
        takers = givers = ()
        if step.kind in ("wait", "receive"):
            takers = self.among(lambda _, c, s: (c, s.kind, s.flag) == (core, step.kind, step.flag))
            partner, senders = ("set", [core]) if step.kind == "wait" else ("send", range(self.cores))
            givers = [self.among(lambda _, c, s, k=k: (c, s.kind, s.flag) == (k, partner, step.flag)) for k in senders]
        return on_pipe | issued, complete, on_pipe if step.kind in ("set", "send") else 0, takers, givers

    def moves(self, started, finished):
        for i, (need_started, need_finished, fires_after, takers, givers) in enumerate(self.rules):
            bit = 1 << i
            if started & bit:
                if not finished & bit and not fires_after & ~finished:
                    yield i, started, finished | bit
            elif (
                not need_started & ~started
                and not need_finished & ~finished
                and all((sets & finished).bit_count() > (takers & started).bit_count() for sets in givers)
            ):
                yield (
                    i,
                    started | bit,
                    finished if self.steps[i][1].kind in ("access", "set", "send") else finished | bit,
                )

    def verdict(self):
        """Whether some schedule has a race, and whether some schedule hangs."""
        racy = hangs = False
        ran_before = [0] * len(self.steps)  # for each access, its rivals that have finished first in some schedule
        seen, stack = {(0, 0)}, [(0, 0)]
        while stack:
            started, finished = stack.pop()
            moves = list(self.moves(started, finished))
            hangs |= not moves and finished.bit_count() < len(self.steps)
            # Flags and barriers within a core only ever enable other steps, so delaying them shows nothing new.
            harmless = [move for move in moves if self.steps[move[0]][1].kind not in ("access", "receive")]
            for i, *state in harmless[:1] or moves:
                if not started >> i & 1:
                    racy |= bool(self.rivals[i] & started & ~finished)
                    ran_before[i] |= self.rivals[i] & finished
                if (state := tuple(state)) not in seen:
                    seen.add(state)
                    stack.append(state)
        pairs = ((i, j) for i in range(len(self.steps)) for j in range(i))
        return racy or any(ran_before[i] >> j & ran_before[j] >> i & 1 for i, j in pairs), hangs
