"""The cube unit: its copies, loads, Mmad and Fixpipe."""

from ascendc_skills.npu.cube.fixpipe import CFG_NZ, CFG_ROW_MAJOR, FixpipeConfig, FixpipeParamsArch3510, fixpipe
from ascendc_skills.npu.cube.load import data_copy_nd2nz, load_data
from ascendc_skills.npu.cube.mmad import mmad
from ascendc_skills.npu.cube.params import (
    CO2Layout,
    FixpipeParamsV220,
    LoadData2DParams,
    LoadData2DParamsV2,
    MmadParams,
    Nd2NzParams,
    QuantMode_t,
)

__all__ = [
    "CFG_NZ",
    "CFG_ROW_MAJOR",
    "CO2Layout",
    "FixpipeConfig",
    "FixpipeParamsArch3510",
    "FixpipeParamsV220",
    "LoadData2DParams",
    "LoadData2DParamsV2",
    "MmadParams",
    "Nd2NzParams",
    "QuantMode_t",
    "data_copy_nd2nz",
    "fixpipe",
    "load_data",
    "mmad",
]
