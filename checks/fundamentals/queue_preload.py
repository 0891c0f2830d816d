"""y = x * x + x, with the next tile's copy issued before this tile's compute."""

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, boundaries, layout, sweep
from ascendc_skills.npu import Pipe, TPosition


def queue_preload(x: ac.GmAddr, y: ac.GmAddr, length: int, tile: int) -> None:
    x_gm, y_gm = ac.GlobalTensor(x, ac.float32), ac.GlobalTensor(y, ac.float32)
    no_padding = ac.DataCopyPadExtParams(False, 0, 0, 0)

    pipe = ac.TPipe()
    x_queue = ac.TQue(TPosition.VECIN, 2)
    y_queue = ac.TQue(TPosition.VECOUT, 1)
    square_buf = ac.TBuf(TPosition.VECCALC)
    pipe.init_buffer(x_queue, 2, tile * 4)
    pipe.init_buffer(y_queue, 2, tile * 4)
    pipe.init_buffer(square_buf, tile * 4)
    square = square_buf.get(ac.float32)

    loaded = 0
    for offset in range(0, length, tile):
        while loaded < length and loaded <= offset + tile:
            size = min(length - loaded, tile) * 4
            next_tile = x_queue.alloc_tensor(ac.float32)
            ac.data_copy_pad(next_tile, x_gm[loaded:], ac.DataCopyExtParams(1, size, 0, 0, 0), no_padding)
            x_queue.en_que(next_tile)
            loaded += tile

        count = min(length - offset, tile)
        x_tile = x_queue.de_que(ac.float32)
        y_tile = y_queue.alloc_tensor(ac.float32)
        ac.mul(square, x_tile, x_tile, count)
        ac.pipe_barrier(Pipe.V)
        ac.add(y_tile, square, x_tile, count)
        ac.pipe_barrier(Pipe.V)
        x_queue.free_tensor(x_tile)
        y_queue.en_que(y_tile)

        y_tile = y_queue.de_que(ac.float32)
        ac.data_copy_pad(y_gm[offset:], y_tile, ac.DataCopyExtParams(1, count * 4, 0, 0, 0))
        y_queue.free_tensor(y_tile)


def case(chip: ac.Chip, rng: np.random.Generator, length: int, tile: int) -> Case:
    x = rng.standard_normal(length).astype(np.float32)
    return Case(
        kernel=queue_preload,
        blocks=1,
        args={"x": x, "y": Output(x * x + x, rtol=0), "length": length, "tile": tile},
        buffers=layout(x=(2, tile * 4), y=(2, tile * 4), square=tile * 4),
    )


check = Check(
    case,
    sweep(length=boundaries(block=8, tile=32), tile=[32]),
    full=sweep(length=[100_003], tile=[9_416]),
    mistakes=[
        Mistake("depth-too-small", "queue-misuse", {"TPosition.VECIN, 2": "TPosition.VECIN, 1"}),
        Mistake(
            "depth-taken-for-slots",
            "queue-exhausted",
            {"init_buffer(x_queue, 2,": "init_buffer(x_queue, 1,"},
            shape={"length": 33, "tile": 32},
        ),
        Mistake(
            "freed-before-last-use",
            "overwrite-before-read",
            {
                "        x_queue.free_tensor(x_tile)\n": "",
                "        ac.add(y_tile,": "        x_queue.free_tensor(x_tile)\n        ac.add(y_tile,",
            },
        ),
        Mistake(
            "store-from-tbuf",
            "overwrite-before-read",
            {"ac.add(y_tile,": "ac.add(square,", "y_gm[offset:], y_tile,": "y_gm[offset:], square,"},
        ),
        Mistake(
            "nine-slots",
            "ids-exhausted",
            {"init_buffer(x_queue, 2,": "init_buffer(x_queue, 9,"},
            shape={"length": 9 * 32, "tile": 32},
        ),
    ],
)
