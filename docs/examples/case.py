import numpy as np

from ascendc_skills.checking import Case, Check, Output, boundaries, sweep


def case(chip, rng, length):
    x = rng.standard_normal(length, np.float32)
    return Case(kernel="scale", blocks=1, args={"x": x, "y": Output(2 * x), "length": length})


check = Check(case, sweep(length=boundaries(block=8, tile=1024)))
