"""The register API of 3510, which is `AscendC::Reg`. Its calls work inside a function run by `vf_call`."""

# ruff: noqa: F401, F403
from ascendc_skills.npu.reg.arithmetic import *
from ascendc_skills.npu.reg.compute import CastTrait, arange, cast, duplicate, move, reduce, reduce_data_block, select
from ascendc_skills.npu.reg.enums import *
from ascendc_skills.npu.reg.masks import compare, compares, create_mask, update_mask
from ascendc_skills.npu.reg.registers import MaskReg, RegTensor, vf_call
from ascendc_skills.npu.reg.transfer import load_align, load_blocks, local_mem_bar, store_align, store_blocks
