"""Plans a transpose: merges axes, selects a strategy and fills its tiling struct, as the transpose pages describe."""

from ascendc_skills.plan.transpose.job import Job, Machine, make_job
from ascendc_skills.plan.transpose.selection import Plan, Strategy, plan_transpose

__all__ = ["Job", "Machine", "Plan", "Strategy", "make_job", "plan_transpose"]
