"""What a core knows of the launch, and the calls that act on the core as a whole."""

from ascendc_skills.chips import Chip
from ascendc_skills.npu.core import Core, api
from ascendc_skills.npu.enums import CacheLine
from ascendc_skills.npu.ops.tensors import GlobalTensor


@api
def get_block_idx(core: Core) -> int:
    return core.block


@api
def get_block_num(core: Core) -> int:
    """The launch's number of blocks. In mix(1, 2) there are twice as many vector cores."""
    return core.launch.blocks


@api
def get_sub_block_idx(core: Core) -> int:
    return core.sub_block


@api
def get_task_ratio(core: Core) -> int:
    return 1 if core.is_cube else core.launch.mix.vectors


@api
def is_aic(core: Core) -> bool:
    """`ASCEND_IS_AIC`."""
    return core.is_cube


@api
def is_aiv(core: Core) -> bool:
    """`ASCEND_IS_AIV`."""
    return not core.is_cube


@api
def this_chip(core: Core) -> Chip:
    """`this_chip().arch` is `__NPU_ARCH__`."""
    return core.chip


@api
def init_soc_state(core: Core) -> None:
    core.modes.reset()


@api
def data_cache_clean_and_invalid(core: Core, tensor: GlobalTensor, lines: CacheLine) -> None:
    """`DataCacheCleanAndInvalid<T, lines>(tensor)`: publish scalar stores, and drop cached copies."""
    core.cache.flush(tensor.buffer if lines == CacheLine.SINGLE_CACHE_LINE else None, tensor.address)
