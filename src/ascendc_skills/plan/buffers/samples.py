"""Inputs to try a graph on, and what numpy makes of them."""

import numpy as np

from ascendc_skills.npu.dtypes import Array, float32
from ascendc_skills.plan.buffers.graph import UFUNCS, Graph, Node, in_order

LOW, HIGH = 0.25, 2.0  # the magnitudes of the inputs


def signed_inputs(graph: Graph) -> set[str]:
    """The inputs that may be negative, because they reach no log or sqrt."""
    nodes = in_order(graph.outputs.values())
    positive = in_order(node for node in nodes if node.operation in ("Ln", "Sqrt"))
    return {name for name, node in graph.inputs.items() if node not in positive}


def sample(graph: Graph, name: str, rng: np.random.Generator) -> Array:
    shape = graph.inputs[name].shape
    signs = rng.choice([-1, 1], shape) if name in signed_inputs(graph) else 1
    return np.asarray(rng.uniform(LOW, HIGH, shape) * signs).astype(graph.dtype)


def evaluate(graph: Graph, inputs: dict[str, Array]) -> dict[str, Array]:
    """The formulas in float32, one operation after another, with no part of the plan."""
    values: dict[Node, Array] = {}
    with np.errstate(all="ignore"):
        for node in in_order(graph.outputs.values()):
            args = [values[arg] if isinstance(arg, Node) else np.float32(arg) for arg in node.args]
            values[node] = np.asarray(UFUNCS[node.operation](*args) if node.operation else inputs[node.name], float32)
    return {name: values[node] for name, node in graph.outputs.items()}
