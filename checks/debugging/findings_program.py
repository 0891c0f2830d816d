"""The repairs of the findings that need a whole program. Their pages run the failing examples with `verify`."""

from ascendc_skills.checking import Build, Check

check = Check(
    builds=[Build("the repairs", '#include "ascendc-debugging/assets/findings_program.asc"', prints="counted 300\n")]
)
