"""What a chip can do for a broadcast kernel. The values are data of the paradigms skill, whose pages show them."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import yaml

from ascendc_skills.chips import Chip
from ascendc_skills.paths import ROOT

_CONTRACT = ROOT / "skills/ascendc-paradigms/assets/broadcast/capabilities.yaml"


class Capabilities(NamedTuple):
    """One chip's entry in _CONTRACT, which says what each field means."""

    broadcast_in_copy: bool
    tile_axes: int
    alignment: int
    fused_instructions: Collection[str]
    register_chains: bool
    registers: int
    vector_in_order: bool


@cache
def capabilities(chip: Chip) -> Capabilities:
    return Capabilities(**yaml.safe_load(_CONTRACT.read_bytes())[chip.arch])
