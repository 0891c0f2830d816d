"""Compiles Ascend C with the host compiler, runs it in child processes, and feeds its calls to the emulator.

`compiler` and `rewrite` import no numpy, so that a compilation can start while the emulator is still loading.
"""
