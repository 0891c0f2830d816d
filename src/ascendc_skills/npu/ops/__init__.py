"""The calls that kernels make, under their Ascend C names in snake case."""
