"""A causal mask on tiles of attention scores, with tails in both the queries and the keys."""

from typing import NamedTuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, layout, run, sweep
from ascendc_skills.npu import HardEvent, Pipe, TPosition


class MaskTiling(NamedTuple):
    queries: int
    keys: int
    shift: int
    tile_queries: int
    tile_keys: int


def hide(row: ac.LocalTensor, visible: int, width: int) -> None:
    hidden = -np.inf
    edge = ac.align_up(visible, 8)
    if visible < edge:
        lanes = [0x100 - (1 << visible % 8), 0]
        ac.duplicate(row[edge - 8 :], hidden, lanes, 1, 1, 8)
    if edge < width:
        ac.duplicate(row[edge:], hidden, width - edge)


def clamp(value: int, most: int) -> int:
    return max(0, min(value, most))


def causal_mask(scores: ac.GmAddr, masked: ac.GmAddr, tiling: MaskTiling) -> None:
    ac.init_soc_state()
    scores_gm, masked_gm = ac.GlobalTensor(scores, ac.float32), ac.GlobalTensor(masked, ac.float32)
    tile = ac.local_tensor(ac.float32, TPosition.VECCALC, 0, tiling.tile_queries * tiling.tile_keys)

    padded_keys = ac.align_up(tiling.keys, 16)
    across = ac.ceil_div(tiling.keys, tiling.tile_keys)
    down = ac.ceil_div(tiling.queries, tiling.tile_queries)
    for index in range(ac.get_block_idx(), down * across, ac.get_block_num()):
        query = index // across * tiling.tile_queries
        key = index % across * tiling.tile_keys
        rows = clamp(tiling.queries - query, tiling.tile_queries)
        cols = clamp(tiling.keys - key, tiling.tile_keys)
        width = ac.align_up(cols, 16)

        load = ac.DataCopyExtParams(rows, cols * 4, (tiling.keys - cols) * 4, (width - cols) // 8, 0)
        ac.data_copy_pad(tile, scores_gm[query * tiling.keys + key :], load, ac.DataCopyPadExtParams(False, 0, 0, 0))
        ac.set_flag(HardEvent.MTE2_V, 0)
        ac.wait_flag(HardEvent.MTE2_V, 0)

        for row in range(rows):
            visible = clamp(query + row + tiling.shift + 1 - key, cols)
            hide(tile[row * width :], visible, width)
        ac.set_flag(HardEvent.V_MTE3, 0)
        ac.wait_flag(HardEvent.V_MTE3, 0)

        store = ac.DataCopyExtParams(rows, width * 4, 0, (padded_keys - width) * 4, 0)
        ac.data_copy_pad(masked_gm[query * padded_keys + key :], tile, store)
        ac.set_flag(HardEvent.MTE3_MTE2, 0)
        ac.wait_flag(HardEvent.MTE3_MTE2, 0)
    ac.pipe_barrier(Pipe.ALL)


def case(
    chip: ac.Chip,
    rng: np.random.Generator,
    queries: int,
    keys: int,
    mask: str,
    tile_queries: int = 6,
    tile_keys: int = 16,
    cores: int = 2,
) -> Case:
    shift = {"top-left": 0, "bottom-right": keys - queries, "none": keys}[mask]
    scores = rng.standard_normal((queries, keys), np.float32)
    causal = np.where(np.tri(queries, keys, shift, bool), scores, -np.inf)
    masked = Output(np.pad(causal, [(0, 0), (0, -keys % 16)], constant_values=-np.inf), np.float32, rtol=0)
    return Case(
        kernel=causal_mask,
        blocks=cores,
        args={"scores": scores, "masked": masked, "tiling": MaskTiling(queries, keys, shift, tile_queries, tile_keys)},
        buffers=layout(tile=tile_queries * tile_keys * 4),
    )


def picture() -> str:
    """The kernel's output for 7 new queries on 19 keys, cut into its tiles."""
    chip = ac.CHIPS[2201]
    outcome = run(case(chip, np.random.default_rng(0), 7, 19, "bottom-right"), chip)
    assert not outcome.findings
    rows = ["".join(row) for row in np.where(np.isfinite(outcome.outputs["masked"]), "s", ".")]
    lines = [f"query {index}  {row[:16]} | {row[16:]}" for index, row in enumerate(rows)]
    return "\n".join([*lines[:6], f"{'':9}{'-' * 17}+{'-' * 17}", *lines[6:]])


def tile_census() -> str:
    """The kinds of tile for 1025 queries and keys, by the page's two tests, held to the mask itself."""
    length, tile_queries, tile_keys = 1025, 32, 1024
    seen, counts = np.tri(length, dtype=bool), {"visible": 0, "crossed": 0, "hidden": 0}
    for query in range(0, length, tile_queries):
        for key in range(0, length, tile_keys):
            part = seen[query : query + tile_queries, key : key + tile_keys]
            rows, cols = part.shape
            visible, hidden = key + cols - 1 <= query, key > query + rows - 1
            assert (visible, hidden) == (part.all(), not part.any())
            counts["visible" if visible else "hidden" if hidden else "crossed"] += 1
    kinds = ", ".join(f"{count} {kind}" for kind, count in counts.items())
    return f"{length} x {length} scores in tiles of {tile_queries} x {tile_keys}: {kinds}"


check = Check(
    case,
    [{"queries": length, "keys": length, "mask": "top-left"} for length in (0, 1, 5, 6, 7, 8, 9, 15, 16, 17, 33)]
    + sweep(queries=[1, 7], keys=[3, 32, 41], mask=["bottom-right", "none"], tile_keys=[32])
    + sweep(queries=[13], keys=[5, 19], mask=["top-left", "bottom-right"]),
    full=sweep(queries=[1025], keys=[1025], mask=["top-left", "none"], tile_queries=[32], tile_keys=[1024], cores=[48]),
    claims=[picture, tile_census],
    mistakes=[
        Mistake(
            "only-tails-loaded",
            "undefined-result",
            {"        ac.data_copy_pad(tile,": "        if cols % 16:\n            ac.data_copy_pad(tile,"},
            shape={"queries": 17, "keys": 17, "mask": "top-left"},
        ),
        Mistake(
            "only-last-tile-masked",
            "wrong-result",
            {"for row in range(rows):": "for row in range(rows if key + cols == tiling.keys else 0):"},
        ),
        Mistake(
            "padded-keys-visible",
            "wrong-result",
            {"+ 1 - key, cols)": "+ 1 - key, width)"},
            shape={"queries": 2, "keys": 13, "mask": "none"},
        ),
        Mistake("shift-forgotten", "wrong-result", {"row + tiling.shift + 1": "row + 1"}),
        Mistake("fill-from-mid-block", "misaligned-address", {"edge = ac.align_up(visible, 8)": "edge = visible"}),
        Mistake(
            "query-tail-unclamped",
            "out-of-bounds",
            {"clamp(tiling.queries - query, tiling.tile_queries)": "tiling.tile_queries"},
        ),
    ],
)
