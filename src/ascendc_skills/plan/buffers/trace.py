"""The holding trace: a schedule as steps on numbered buffers, with what is held before, during and after each."""

from collections import Counter, deque
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ascendc_skills.plan.buffers.graph import Node
from ascendc_skills.plan.buffers.order import Fusion, Schedule

_PIPES = {"copy-in": "MTE2", "copy-out": "MTE3"}

Holding = Mapping[Node, int]  # the buffer of each value


class Step(NamedTuple):
    kind: str  # copy-in, expand, widen, compute, fused, chain, narrow or copy-out
    nodes: Sequence[Node]  # what it computes, or the one value that it moves
    reads: Holding
    writes: Holding
    before: Holding
    after: Holding
    fusion: Fusion | None = None
    output: str = ""  # the tensor that a copy-out writes

    @property
    def pipe(self) -> str:
        return _PIPES.get(self.kind, "V")

    @property
    def during(self) -> Holding:
        """A fused instruction's result takes over its operand's buffer."""
        return {node: slot for node, slot in self.before.items() if slot not in self.writes.values()} | {**self.writes}

    @property
    def instruction(self) -> str:
        if self.fusion:
            return self.fusion.instruction
        return {"compute": self.nodes[0].operation, "widen": "Cast", "narrow": "Cast"}.get(self.kind, self.kind)

    @property
    def registers(self) -> int:
        """The most values that a chain keeps in registers at once, if it loads each at its first use."""
        last = {source: index for index, node in enumerate(self.nodes) for source in node.sources}
        live: set[Node] = set()
        most = 0
        for index, node in enumerate(self.nodes):
            live |= {node, *node.sources}
            most = max(most, len(live))
            live = {value for value in live if last.get(value, 0) > index}
        return most

    def __str__(self) -> str:
        if self.kind in ("compute", "fused", "chain"):
            return "; ".join(map(str, self.nodes))
        return self.output or self.nodes[0].name


def trace(schedule: Schedule, outputs: Mapping[str, Node], casts: bool, expanded: Collection[Node]) -> list[Step]:
    """`expanded` are the inputs that the vector pipe must broadcast in their buffer once they have arrived."""
    readers = Counter(source for group in schedule.groups for node in group.operations for source in node.sources)
    readers.update(set(outputs.values()))
    free = deque(range(schedule.peak))  # the buffer that has been free longest is the least likely to need a wait
    held: dict[Node, int] = {}
    steps: list[Step] = []

    def add(
        kind: str, nodes: Sequence[Node], reads: Sequence[Node], writes: Sequence[Node], fusion: Fusion | None = None
    ) -> None:
        before = dict(held)
        if fusion:
            held[writes[0]] = held.pop(fusion.dst)
        held.update({node: free.popleft() for node in writes if node not in held})
        for node in reads:
            if not readers[node] and node in held:
                free.append(held.pop(node))
        slots = before | held
        read, written = ({node: slots[node] for node in side} for side in (reads, writes))
        steps.append(Step(kind, nodes, read, written, before, dict(held), fusion))

    def staged(node: Node) -> Node:
        """The value in the tensors' own type."""
        return Node("", (), node.shape, node.name) if casts else node

    for loads, operations, fusion, stores in schedule.groups:
        for node in loads:
            add("copy-in", [node], [], [arrived := staged(node)])
            if node in expanded:
                add("expand", [node], [], [arrived])
            if casts:
                add("widen", [node], [arrived], [node])
        if operations:
            sources = [source for node in operations for source in node.sources]
            readers.subtract(sources)
            kind = "fused" if fusion else "chain" if operations[1:] else "compute"
            reads = [source for source in dict.fromkeys(sources) if source not in operations]
            add(kind, operations, reads, [node for node in operations if readers[node]], fusion)
        for node in stores:
            names, leaving = [name for name, value in outputs.items() if value is node], staged(node)
            if casts:
                readers[node] -= 1
                readers[leaving] = 1
                add("narrow", [node], [node], [leaving])
            for name in names:
                readers[leaving] -= name == names[-1]
                add("copy-out", [node], [leaving], [])
                steps[-1] = steps[-1]._replace(output=name)
    return steps
