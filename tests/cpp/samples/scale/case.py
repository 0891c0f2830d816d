import numpy as np

from ascendc_skills.checking import Case, Check, Output, Tiling, Workspace


def case(chip, rng, tile, dtype, key):
    x = rng.standard_normal(2 * tile).astype(dtype)
    tiling = Tiling(tile_length=tile, starts=np.array([tile, 0]), affine=Tiling(factor=1.5))
    y = Output(x * 1.5 if key == 1 else x + 1.5)
    return Case(blocks=2, tiling_key=key, args={"x": x, "y": y, "work": Workspace(x.nbytes), "tiling": tiling})


SHAPES = [(16, "float16", 1), (32, "float32", 2), (48, "float16", 1)]
check = Check(case, [{"tile": tile, "dtype": dtype, "key": key} for tile, dtype, key in SHAPES], chips=[2201])
