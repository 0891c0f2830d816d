"""The chips, as data. docs/emulator.md gives the sources."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ascendc_skills.errors import InputError

KB = 1024
BLOCK = 32  # bytes: the unit of on-chip addresses and strides
REPEAT = 256  # bytes that one vector repeat or register holds
CACHE_LINE = 64  # bytes in a line of the scalar unit's data cache


@dataclass(frozen=True, eq=False)
class Chip:
    arch: int
    products: tuple[str, ...]
    cube_cores: int
    vector_cores: int
    memories: Mapping[str, int]  # usable bytes of each on-chip memory
    ub_budget: int  # what a plan may use of UB; some instructions take the rest as scratch
    register_based: bool  # the vector unit runs register code, and orders its own instructions
    waits_stall_one_pipe: bool  # a cross-core wait holds up the pipe it names, and not all issue
    cross_core_modes: tuple[int, ...]

    def __str__(self) -> str:
        return str(self.arch)


_ON_BOTH = {"L1": 512 * KB, "L0A": 64 * KB, "L0B": 64 * KB}
CHIPS = {
    2201: Chip(
        arch=2201,
        products=("910B", "A2", "A3"),
        cube_cores=24,
        vector_cores=48,
        memories={"UB": 192 * KB, **_ON_BOTH, "L0C": 128 * KB, "BIAS": KB, "FIXBUF": 7 * KB},
        ub_budget=184 * KB,
        register_based=False,
        waits_stall_one_pipe=False,
        cross_core_modes=(0, 1, 2),
    ),
    3510: Chip(
        arch=3510,
        products=("950",),
        cube_cores=32,
        vector_cores=64,
        memories={"UB": 248 * KB, **_ON_BOTH, "L0C": 256 * KB, "BIAS": 4 * KB, "FIXBUF": 16 * KB},
        ub_budget=248 * KB,
        register_based=True,
        waits_stall_one_pipe=True,
        cross_core_modes=(0, 1, 2, 4),
    ),
}


def find_chip(name: "Chip | int | str") -> Chip:
    """The chip with this architecture number or product name, in any letter case.

    The vendor's longer spellings, such as dav-2201, Ascend910B3 and Ascend950PR, work too.
    """
    names = {alias: chip for chip in CHIPS.values() for alias in (str(chip.arch), *chip.products)}
    try:
        return names[re.sub(r"^(ASCEND ?|DAV[-_])|(?<=910B)[1-4]$|(?<=950)(PR|DT)$", "", str(name).strip().upper())]
    except KeyError:
        raise InputError(f"unknown chip {str(name)!r}; choose from {', '.join(names)}") from None


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def align_up(value: int, unit: int = BLOCK) -> int:
    return -(-value // unit) * unit
