"""A buffer plan as a case: its kernel, sample inputs, and numpy's results."""

import numpy as np

from ascendc_skills.checking.case import Case, Output, layout
from ascendc_skills.checking.runner import Outcome, run
from ascendc_skills.plan.buffers import Plan, samples
from ascendc_skills.plan.buffers.emulate import python_kernel


def buffer_plan_case(plan: Plan, rng: np.random.Generator) -> Case:
    kernel, graph = python_kernel(plan), plan.graph
    inputs = {name: samples.sample(graph, name, rng) for name in plan.inputs}
    outputs = {name: Output(values, graph.dtype) for name, values in samples.evaluate(graph, inputs).items()}
    buffers = layout(slots=(plan.physical.buffers, plan.buffer_bytes))
    return Case(kernel=kernel, blocks=plan.cores, args=inputs | outputs, buffers=buffers, launches=1)


def run_buffer_plan(plan: Plan) -> Outcome:
    """With auto-sync off, so that the plan's own flags must do all the ordering."""
    return run(buffer_plan_case(plan, np.random.default_rng(0)), plan.chip, auto_sync=[False])
