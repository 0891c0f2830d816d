import numpy as np

from ascendc_skills import npu as ac

# region: kernel
TILE = 1024


def scale(x, y, length):
    x_gm, y_gm = ac.GlobalTensor(x, ac.float32), ac.GlobalTensor(y, ac.float32)
    pipe = ac.TPipe()
    x_queue, y_queue = ac.TQue(ac.TPosition.VECIN), ac.TQue(ac.TPosition.VECOUT)
    pipe.init_buffer(x_queue, 2, 4 * TILE)
    pipe.init_buffer(y_queue, 2, 4 * TILE)
    for offset in range(0, length, TILE):
        count = min(length - offset, TILE)
        exact = ac.DataCopyExtParams(1, 4 * count)
        x_tile = x_queue.alloc_tensor(ac.float32)
        ac.data_copy_pad(x_tile, x_gm[offset:], exact, ac.DataCopyPadExtParams())
        x_queue.en_que(x_tile)
        x_tile, y_tile = x_queue.de_que(ac.float32), y_queue.alloc_tensor(ac.float32)
        ac.muls(y_tile, x_tile, 2.0, count)
        x_queue.free_tensor(x_tile)
        y_queue.en_que(y_tile)
        y_tile = y_queue.de_que(ac.float32)
        ac.data_copy_pad(y_gm[offset:], y_tile, exact)
        y_queue.free_tensor(y_tile)
    # endregion: kernel


# region: by-hand
def on_a_device(x):
    device = ac.Device("910B")
    y = device.allocate(x.nbytes, "y")
    device.launch(scale, 1, device.upload(x, "x"), y, x.size)
    return device.download(y, np.float32), list(device.findings)
    # endregion: by-hand
