"""Orders and fuses a graph's operations so that the fewest buffers are held at once.

The problem is NP-hard. A few plain orders give a first peak, and a depth-first search then asks again and again whether
one buffer less will do. If it runs out of moves, the peak is the least; if it runs out of effort, it is a bound.

Sets of nodes are bit masks. A state is the set of finished nodes, with one more bit for each result once it is stored.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ascendc_skills.plan.buffers.graph import Node


class Rules(NamedTuple):
    fused: Collection[str] = ()  # the instructions that may overwrite an operand
    chains: bool = False  # several operations may run as one step, in registers
    casts: bool = False  # each input and result passes through a second buffer
    hold_outputs: bool = False  # nothing is stored until all is computed


class Fusion(NamedTuple):
    """`instruction(dst, *args)` gives the sum that it stands for in place of `dst`."""

    instruction: str
    dst: Node
    args: tuple[Node | float, ...]


class Group(NamedTuple):
    """Inputs to load, operations to run as one step, and results to store, in that order. Any may be empty."""

    loads: list[Node]
    operations: list[Node]
    fusion: Fusion | None
    stores: list[Node]


class Schedule(NamedTuple):
    groups: list[Group]
    peak: int
    least: bool  # no order has a lower peak


class _Move(NamedTuple):
    done: int = 0
    live: int = 0
    need: int = 0  # buffers
    fusion: Fusion | None = None


class _Exhausted(Exception):
    pass


_Moves = Callable[[_Move, int], Iterable[_Move]]


def schedule(nodes: Sequence[Node], results: Collection[Node], rules: Rules, effort: int) -> Schedule:
    """`nodes` come after their sources, and are all needed by `results`. The search may look at `effort` nodes."""
    search = _Search(nodes, results, rules)
    best = search.lower([], partial(search.along, list(search.node)))
    best = search.lower(best, partial(search.along, search.neediest_first()))
    search.effort = effort
    best = search.lower(best, search.anywhere)
    least, search.effort = search.effort > 0, float("inf")
    order = [bit for before, move in _pairs(best) for bit in search.members(before, move)]
    best = search.reach(_peak(best), partial(search.along, order)) or best  # the same peak in fewer steps
    return Schedule([search.group(before, move) for before, move in _pairs(best)], _peak(best), least)


def _peak(path: Sequence[_Move]) -> int:
    return max(move.need for move in path)


def _pairs(path: Sequence[_Move]) -> Iterator[tuple[_Move, _Move]]:
    return zip([_Move(), *path], path, strict=False)


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (bit := mask & -mask)
        mask ^= bit


def _fusions(total: Node, product: Node) -> Iterator[Fusion]:
    addend = total.args[-1 if total.args[0] is product else 0]
    if total.operation != "Add" or not isinstance(addend, Node) or addend is product:
        return
    if product.operation == "Muls":
        yield Fusion("Axpy", addend, product.args)
    elif product.operation == "Mul":
        yield Fusion("MulAddDst", addend, product.args)
        first, second = product.sources[0], product.sources[-1]
        yield Fusion("FusedMulAdd", first, (second, addend))
        yield Fusion("FusedMulAdd", second, (first, addend))


class _Search:
    def __init__(self, nodes: Sequence[Node], results: Collection[Node], rules: Rules) -> None:
        self.rules, self.size, self.effort = rules, len(nodes), float("inf")
        self.node = {1 << index: node for index, node in enumerate(nodes)}
        self.bit = {node: bit for bit, node in self.node.items()}
        self.all, self.results = self._mask(nodes), self._mask(results)
        self.inputs = self._mask(node for node in nodes if not node.operation)
        self.readers = {bit: (bit & self.results) << self.size for bit in self.node}
        self.cone = {bit: bit for bit in self.node}  # a node and all that it needs
        for bit, node in self.node.items():
            for source in map(self.bit.__getitem__, node.sources):
                self.readers[source] |= bit
                self.cone[bit] |= self.cone[source]
        self.fusions: dict[int, list[Fusion]] = {}  # by their two operations
        self.early = 0  # inputs that may be worth loading before a step needs them
        for bit, node in self.node.items():
            if not self.readers[bit] & self.all:
                self.early |= bit & self.inputs
            total = self.node.get(self.readers[bit])  # if it is the only reader
            if total and (usable := [each for each in _fusions(total, node) if each.instruction in rules.fused]):
                self.fusions[bit | self.readers[bit]] = usable
                if rules.casts:  # a fused step has no free buffer that the cast could borrow
                    self.early |= self._mask([*node.sources, *total.sources]) & self.inputs
        self._live: dict[int, int] = {}

    def _mask(self, nodes: Iterable[Node]) -> int:
        return sum({self.bit[node] for node in nodes})

    def _nodes(self, mask: int) -> list[Node]:
        return [self.node[bit] for bit in _bits(mask)]

    def group(self, before: _Move, move: _Move) -> Group:
        new = move.done & ~before.done
        loads, operations = self._nodes(new & self.inputs), self._nodes(new & self.all & ~self.inputs)
        return Group(loads, operations, move.fusion, self._nodes(new >> self.size))

    def members(self, before: _Move, move: _Move) -> Iterator[int]:
        new = move.done & ~before.done & self.all
        return _bits(new & ~self.inputs or new)

    def neediest_first(self) -> list[int]:
        """The order of Sethi and Ullman, which is the best for a tree without fusion."""
        need: dict[Node, int] = {}
        orders: dict[Node, dict[int, None]] = {}
        for bit, node in self.node.items():
            sources = sorted(node.sources, key=lambda source: -need[source])
            need[node] = max([len(sources) + 1, *(need[source] + held for held, source in enumerate(sources))])
            orders[node] = {each: None for source in sources for each in orders[source]} | {bit: None}
        return list({each: None for result in self._nodes(self.results) for each in orders[result]})

    def lower(self, best: list[_Move], moves: _Moves) -> list[_Move]:
        """Improve on a path for as long as these moves and the effort allow."""
        try:
            while path := self.reach(_peak(best) - 1 if best else self.size + 1, moves):
                best = path
        except _Exhausted:
            pass
        return best

    def reach(self, limit: int, moves: _Moves) -> list[_Move] | None:
        """Moves that finish the graph with at most `limit` buffers, if there are any."""
        goal, seen = self.all | self.results << self.size, set()
        path: list[_Move] = []
        choices = [iter(moves(_Move(), limit))]
        while choices:
            if (move := next(choices[-1], None)) is None:
                del choices[-1], path[-1:]
            elif move.done == goal:
                return [*path, move]
            elif move.done not in seen:
                seen.add(move.done)
                path.append(move)
                choices.append(iter(moves(move, limit)))
        return None

    def along(self, order: Sequence[int], state: _Move, limit: int) -> Iterator[_Move]:
        """The moves that keep to an order, longest first."""
        targets, target = [], state.done
        for bit in order:
            if not bit & target and not (bit & self.inputs and not bit & self.early):
                target |= self.cone[bit]
                operations = (target & ~state.done & ~self.inputs).bit_count()
                if self._resident(state, target) > limit or (operations > 2 and not self.rules.chains):
                    break
                targets.append(target)
        return filter(None, (self._move(state, target, limit) for target in reversed(targets)))

    def anywhere(self, state: _Move, limit: int) -> Iterator[_Move]:
        """Every move that an optimal path may need, the most promising first."""
        left, held = self.all & ~state.done & ~self.inputs, state.live.bit_count()
        self._spend(left.bit_count())
        moves, ready = [], []
        for bit in _bits(left):
            operations, target = self.cone[bit] & left, state.done | self.cone[bit]
            simple = operations == bit or operations in self.fusions
            if operations == bit:
                ready.append(target)
            if (simple or self.rules.chains) and (move := self._move(state, target, limit)):
                # An instruction that frees as much as it takes cannot hurt later ones, so nothing else need be tried.
                # A product that could have fused must free one more, which its sum will then take.
                forgone = (operations | self.readers[bit]) in self.fusions and operations == bit
                if (operations == bit or move.fusion) and move.live.bit_count() + forgone <= held:
                    yield move
                    return
                moves.append(move)
        yield from sorted(moves, key=lambda move: (move.live.bit_count(), -move.done.bit_count()))
        yield from filter(None, (self._move(state, state.done | bit, limit) for bit in _bits(self.early & ~state.done)))
        if self.rules.chains:
            yield from self._forked_chains(state, ready, limit)

    def _forked_chains(self, state: _Move, targets: list[int], limit: int) -> Iterator[_Move]:
        """Chains that take in all readers of a value, which then stays in a register. Others can be cut at no cost."""
        seen = set(targets)
        while targets:
            target = targets.pop()
            for value in _bits(self._still_read(state, target) & ~(state.done | self.inputs | self.results)):
                grown = target
                for reader in _bits(self.readers[value]):
                    grown |= self.cone[reader]
                self._spend(3)
                if grown not in seen and self._resident(state, grown) < limit:
                    seen.add(grown)
                    targets.append(grown)
                    yield from filter(None, [self._move(state, grown, limit)])

    def _move(self, state: _Move, target: int, limit: int) -> _Move | None:
        """The step that finishes `target`, with the stores that it allows, if there is one and it fits."""
        self._spend(3)
        if (resident := self._resident(state, target)) > limit:
            return None
        new, live, casts = target & ~state.done, self._still_read(state, target), self.rules.casts
        operations = new & ~self.inputs
        fusion = next((each for each in self.fusions.get(operations, ()) if not self.bit[each.dst] & live), None)
        if operations & operations - 1 and not (fusion or self.rules.chains):
            return None
        need = resident + max(0 if fusion else (operations & live).bit_count(), casts and new != operations)
        if need > limit:
            return None
        stores = live & self.results & ~(target >> self.size)
        held = self.rules.hold_outputs and ~target & self.all
        if stores and not held and live.bit_count() + casts <= limit:
            need, target = max(need, live.bit_count() + casts), target | stores << self.size
            live = self._still_read(state, target)
        return _Move(target, live, need, fusion)

    def _resident(self, state: _Move, target: int) -> int:
        return (state.live | target & ~state.done & self.inputs).bit_count()

    def _still_read(self, state: _Move, target: int) -> int:
        if (live := self._live.get(target)) is None:
            candidates, rest = state.live | target & ~state.done & self.all, ~target
            self._spend(candidates.bit_count())
            live = self._live[target] = sum(bit for bit in _bits(candidates) if self.readers[bit] & rest)
        return live

    def _spend(self, effort: int) -> None:
        self.effort -= effort
        if self.effort <= 0:
            raise _Exhausted
