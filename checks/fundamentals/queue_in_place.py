"""y = scale * x, computed in the buffer that it was copied into."""

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, boundaries, layout, sweep
from ascendc_skills.npu import TPosition


def queue_in_place(x: ac.GmAddr, y: ac.GmAddr, scale: float, length: int, tile: int) -> None:
    x_gm, y_gm = ac.GlobalTensor(x, ac.float32), ac.GlobalTensor(y, ac.float32)
    no_padding = ac.DataCopyPadExtParams(False, 0, 0, 0)

    pipe = ac.TPipe()
    queue = ac.TQueBind(TPosition.VECIN, TPosition.VECOUT, 1)
    pipe.init_buffer(queue, 2, tile * 4)
    for offset in range(0, length, tile):
        count = min(length - offset, tile)
        exact = ac.DataCopyExtParams(1, count * 4, 0, 0, 0)

        data = queue.alloc_tensor(ac.float32)
        ac.data_copy_pad(data, x_gm[offset:], exact, no_padding)
        queue.en_que(data, TPosition.GM, TPosition.VECIN)
        data = queue.de_que(ac.float32)
        ac.muls(data, data, scale, count)
        queue.en_que(data, TPosition.VECOUT, TPosition.GM)
        data = queue.de_que(ac.float32)
        ac.data_copy_pad(y_gm[offset:], data, exact)
        queue.free_tensor(data)


def case(chip: ac.Chip, rng: np.random.Generator, length: int, tile: int) -> Case:
    x, scale = rng.standard_normal(length).astype(np.float32), 1.5
    return Case(
        kernel=queue_in_place,
        blocks=1,
        args={"x": x, "y": Output(x * np.float32(scale), rtol=0), "scale": scale, "length": length, "tile": tile},
        buffers=layout(data=(2, tile * 4)),
    )


check = Check(
    case,
    sweep(length=boundaries(block=8, tile=32), tile=[32]),
    full=sweep(length=[100_003], tile=[23_552]),
    mistakes=[
        Mistake(
            "compute-in-bound-queue",
            "read-before-write",
            {"queue.en_que(data, TPosition.GM, TPosition.VECIN)": "queue.en_que(data)"},
        ),
        Mistake(
            "store-from-input-queue",
            "overwrite-before-read",
            {"ac.TQueBind(TPosition.VECIN, TPosition.VECOUT, 1)": "ac.TQue(TPosition.VECIN, 1)"},
        ),
    ],
)
