"""Random graphs for the buffer planner, and an exhaustive search that shares no code with the planner's."""

import heapq
import itertools

from ascendc_skills.chips import find_chip
from ascendc_skills.plan.buffers import plan_buffers
from ascendc_skills.plan.buffers.graph import read_graph

UNARY = ["exp({})", "log({})", "sqrt({})", "abs({})", "(-{})", "({} * 0.5)", "(2 - {})", "(3 / {})", "({} / 3)"]
UNARY += ["({} - 1.5)", "max({}, 0)", "min(1, {})"]
BINARY = ["({} + {})", "({} * {})"] * 4 + ["({} - {})", "({} / {})", "max({}, {})", "min({}, {})"]


def plan_of(document, arch, **options):
    return plan_buffers(read_graph(document), find_chip(arch), **options)


def random_formulas(rng, names, operations):
    """Outputs with about this many distinct operations. Values are shared, by name and by repeating their text."""
    unused, pool, outputs = list(names), list(names), {}

    def operand():
        return unused.pop(rng.randrange(len(unused))) if unused and rng.random() < 0.7 else rng.choice(pool)

    for _ in range(operations):
        form = rng.choice(UNARY if rng.random() < 0.3 else BINARY)
        text = form.format(*(operand() for _ in range(form.count("{}"))))
        if rng.random() < 0.12 or len(text) > 70:
            outputs[name := f"y{len(outputs)}"] = text
            text = name
        pool.append(text)
        unused.append(text)
    left = [text for text in unused if text not in outputs and text not in names]
    return outputs | {f"z{number}": text for number, text in enumerate(left)}


def random_graph(rng, operations, inputs, shape=(8,), broadcast=False):
    def own_shape():
        kept = shape[rng.choice([0, 0, rng.randint(0, len(shape))]) :]
        return [size if rng.random() < 0.6 else 1 for size in kept]

    shapes = {f"x{number}": own_shape() if broadcast else list(shape) for number in range(inputs)}
    dtype = rng.choice(["float32", "float32", "float16", "bfloat16"])
    return {"dtype": dtype, "inputs": shapes, "outputs": random_formulas(rng, shapes, operations)}


def least_peak(nodes, results, fused=False, chains=False, casts=False, hold=False):
    """The least peak over every order of loads, casts, stores, instructions, fused pairs and chains of any shape."""
    needs = {}  # of each task; every task but a store leaves a buffer
    for node in nodes:
        needs[node] = set(node.sources)
        if casts and not node.operation:
            needs["load", node], needs[node] = set(), {("load", node)}
    leaving = set()
    for node in set(results):
        needs["store", node] = {("narrow", node) if casts else node}
        if casts:
            needs["narrow", node] = {node}
        leaving |= {("store", node), ("narrow", node)}
    readers = {task: {other for other in needs if task in needs[other]} for task in needs}
    operations = [node for node in nodes if node.operation]

    def live(done):
        return {task for task in done if not readers[task] <= done}

    def in_place(product, total, after):
        if total.operation != "Add" or readers[product] != {total} or len(total.sources) != 2:
            return False
        addend = set(total.sources) - {product}
        return {"Mul": addend | set(product.sources), "Muls": addend}.get(product.operation, set()) - after

    def steps(done):
        yield from ({task} for task in needs if task not in done)
        left = [node for node in operations if node not in done]
        for size in range(2, len(left) + 1 if chains else 3 * fused):
            yield from map(set, itertools.combinations(left, size))

    queue, seen, tie = [(0, 0, frozenset())], set(), itertools.count(-1, -1)
    while True:
        peak, _, done = heapq.heappop(queue)
        if len(done) == len(needs):
            return peak
        if done in seen:
            continue
        seen.add(done)
        before = live(done)
        for step in steps(done):
            if not all(needs[task] <= done | step for task in step) or (hold and step & leaving and set(nodes) - done):
                continue
            after = live(done | step)
            if fused and len(step) == 2 and any(in_place(*pair, after) for pair in itertools.permutations(step)):
                heapq.heappush(queue, (peak, next(tie), done | step))
            elif chains or len(step) == 1:
                heapq.heappush(queue, (max(peak, len(before | after)), next(tie), done | step))
