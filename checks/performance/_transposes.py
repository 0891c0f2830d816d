"""What the transpose checks share: cases on a scaled-down chip, and the layout of the tiling structs."""

from collections.abc import Callable

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Build, Case, Shape
from ascendc_skills.checking.transpose_plans import Kernel, transpose_case
from ascendc_skills.plan.transpose import Machine, Plan, Strategy, make_job, plan_transpose
from ascendc_skills.plan.transpose.structs import c_layout


def tensor(shape: str, perm: str, item: int, cores: int = 2, ub: int = 2048) -> Shape:
    """As in `tensor("5x40x9", "021", 4)`. For `cores` and `ub`, 0 means the chip's own."""
    return {"shape": shape, "perm": perm, "item": item, "cores": cores, "ub": ub}


def planned(
    chip: ac.Chip, strategy: Strategy | None, shape: str, perm: str, item: int, cores: int = 0, ub: int = 0
) -> Plan:
    machine = Machine.of(chip, cores, ub)
    return plan_transpose(make_job([*map(int, shape.split("x"))], [*map(int, perm)], item, machine), strategy)


def cases(strategy: Strategy, kernel: Kernel) -> Callable[..., Case]:
    def case(chip: ac.Chip, rng: np.random.Generator, shape: str, perm: str, item: int, cores: int, ub: int) -> Case:
        return transpose_case(planned(chip, strategy, shape, perm, item, cores, ub), kernel, rng)

    return case


def same_layout(*structs: type) -> Build:
    """The compiler must give each struct of tiling_data.h the planner's size, and each field its offset and size."""
    lines = ["#include <cstddef>", '#include "ascendc-performance/assets/transpose/tiling_data.h"']
    for struct in structs:
        name, record = struct.__name__, c_layout(struct)
        lines.append(f"static_assert(sizeof({name}) == {record.itemsize});")
        for field, (kind, offset, *_) in (record.fields or {}).items():
            lines.append(f"static_assert(offsetof({name}, {field}) == {offset});")
            lines.append(f"static_assert(sizeof({name}::{field}) == {kind.itemsize});")
    return Build("tiling-layout", "\n".join([*lines, "int main() {}\n"]))
