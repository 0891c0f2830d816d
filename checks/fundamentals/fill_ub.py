"""Each core fills its own UB with its index, and stores it as one row. Also the table of the chips' sizes."""

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, layout, sweep
from ascendc_skills.npu import HardEvent, Pipe, TPosition


def fill_ub(rows: ac.GmAddr, count: int) -> None:
    ac.init_soc_state()
    rows_gm = ac.GlobalTensor(rows, ac.int32)
    core = ac.get_block_idx()

    row = ac.local_tensor(ac.int32, TPosition.VECCALC, 0, count)
    ac.duplicate(row, core, count)
    ac.set_flag(HardEvent.V_MTE3, 0)
    ac.wait_flag(HardEvent.V_MTE3, 0)
    ac.data_copy(rows_gm[core * count :], row, count)
    ac.pipe_barrier(Pipe.ALL)


def case(chip: ac.Chip, rng: np.random.Generator, cores: int, ub_bytes: int) -> Case:
    blocks = min(cores, chip.vector_cores)
    size = min(ub_bytes, chip.ub_budget)
    count = size // 4
    expected = np.arange(blocks, dtype=np.int32).repeat(count)
    return Case(
        kernel=fill_ub, blocks=blocks, args={"rows": Output(expected), "count": count}, buffers=layout(row=size)
    )


def sizes() -> str:
    """The emulator's chips, held to the vendor's figures."""
    chips = list(ac.CHIPS.values())
    assert [(chip.cube_cores, chip.vector_cores) for chip in chips] == [(24, 48), (32, 64)]
    assert [(chip.memories["UB"], chip.ub_budget) for chip in chips] == [(196_608, 188_416), (253_952, 253_952)]
    table = {
        "chip": [str(chip) for chip in chips],
        "products": [", ".join(chip.products) for chip in chips],
        "cube cores": [str(chip.cube_cores) for chip in chips],
        "vector cores": [str(chip.vector_cores) for chip in chips],
        "UB to plan with": [f"{chip.ub_budget:,} B" for chip in chips],
    } | {
        memory: [f"{chip.memories[memory] // 1024} KB" for chip in chips]
        for memory in ("UB", "L1", "L0A", "L0B", "L0C")
    }
    return "\n".join(f"{name:<16}" + "".join(f"{cell:>14}" for cell in cells) for name, cells in table.items())


check = Check(
    case,
    sweep(cores=[2, 3], ub_bytes=[32, 256, 288, 253_952]) + sweep(cores=[64], ub_bytes=[32]),
    full=sweep(cores=[64], ub_bytes=[253_952]),
    claims=[sizes],
    mistakes=[
        Mistake("budget-of-other-chip", "memory-exhausted", {"min(ub_bytes, chip.ub_budget)": "ub_bytes"}),
        Mistake("same-row-on-every-core", "cross-core-race", {"rows_gm[core * count :]": "rows_gm"}),
        Mistake("address-in-elements", "misaligned-address", {"VECCALC, 0, count": "VECCALC, 8, count"}),
    ],
)
