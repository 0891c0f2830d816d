"""Inputs, tiling and a reference for `relu`, over the lengths at which kernels go wrong."""

import numpy as np

from ascendc_skills.checking import Case, Check, Output, boundaries, sweep

TILE, CORES = 32, 3  # small, so that short inputs reach every slot and every core


def case(chip, rng, length):
    x = rng.standard_normal(length, np.float32)
    return Case(blocks=CORES, args={"x": x, "y": Output(np.maximum(x, 0)), "length": length, "tile": TILE})


check = Check(case, sweep(length=boundaries(block=8, tile=TILE, cores=CORES)))
