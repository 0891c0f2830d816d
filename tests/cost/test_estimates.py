"""The cost model on small kernels: its rates, its ordering, its advice, and its distance from the vendor's timings."""

import random
import re
from itertools import pairwise

import numpy as np
import pytest

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Output
from ascendc_skills.checking.gain import gain_claims, variant
from ascendc_skills.errors import InputError
from ascendc_skills.npu import HardEvent, Pipe, TPosition, float32, reg
from ascendc_skills.npu.cost.advice import advise
from ascendc_skills.npu.cost.figures import NOMINAL
from ascendc_skills.npu.cost.tasks import MOST_CORES, Recorder
from ascendc_skills.npu.cost.timeline import Timeline
from ascendc_skills.paths import ROOT

START = NOMINAL["vector_start"]


def estimate(kernel, chip=2201, blocks=1, gm=(), args=()):
    device = ac.Device(chip)
    device.observer = recorder = Recorder()
    device.launch(kernel, blocks, *(device.allocate(size, defined=True) for size in gm), *args)
    assert not device.findings.errors, device.findings.errors[0]
    return Timeline(recorder.graphs()[0])


def ub(address, count=4096, dtype=float32, position=TPosition.VECCALC):
    return ac.local_tensor(dtype, position, address, count)


@pytest.mark.parametrize(
    ("chip", "kernel", "cycles"),
    [
        (2201, lambda: ac.adds(ub(0x10000), ub(0), 1, 4096), 64),
        (2201, lambda: ac.adds(ub(0x10000), ub(0), 1, 65), 2),
        (2201, lambda: ac.exp(ub(0x10000), ub(0), 4096), 128),
        (2201, lambda: ac.exp(ub(0x10000, dtype=ac.half), ub(0, dtype=ac.half), 4096), 128),
        (2201, lambda: ac.div(ub(0x10000), ub(0), ub(0x4000), 4096), 128),  # it hides its conflict
        (2201, lambda: ac.cast(ub(0x10000), ub(0, dtype=ac.half), ac.RoundMode.CAST_NONE, 4096), 64),
        (2201, lambda: ac.mul_add_dst(ub(0x20000), ub(0), ub(0x10100), 4096), 128),
        (2201, lambda: ac.reduce_repeat(ac.ReduceType.SUM, ub(0x10000), ub(0), 64, 10, 1, 1, 8), 70),
        (2201, lambda: ac.adds(ub(0x10000), ub(0), 1, 20, 30, ac.UnaryRepeatParams(1, 3, 8, 10)), 30),
        (2201, lambda: ac.adds(ub(0x10000), ub(0), 1, [0x5555555555555555, 0], 30, ac.UnaryRepeatParams()), 30),
        (2201, lambda: ac.adds(ub(0x10000), ub(0), 1, [0b101, 0], 30, ac.UnaryRepeatParams()), 30),
        (2201, lambda: ac.sigmoid(ub(0x4020), ub(0), 4096), 64 * NOMINAL["library_pass"]),
        (3510, lambda: ac.exp(ub(0x10000), ub(0), 4096), 256),
        (3510, lambda: ac.add(ub(0x8000), ub(0), ub(0x4000), 4096), 128),
    ],
)
def test_published_vector_rates_and_no_false_advice(chip, kernel, cycles):
    timeline = estimate(kernel, chip)
    assert timeline.busiest() == {Pipe.V: cycles + START}
    assert not advise(timeline)


@pytest.mark.parametrize(
    ("compute", "stride", "cycles"), [(reg.abs, 0, 16), (reg.exp, 0, 64), (reg.abs, 1, 32), (reg.abs, 16, 128)]
)
def test_a_vector_function_takes_its_slowest_part(compute, stride, cycles):
    def function(dst, src):
        value, mask = reg.RegTensor(float32), reg.create_mask(float32)
        for i in range(16):
            if stride:
                reg.load_blocks(value, src[8 * i :], stride, mask)
            else:
                reg.load_align(value, src[64 * i :])
            compute(value, value, mask)
            reg.store_align(dst[64 * i :], value, mask)

    timeline = estimate(lambda: reg.vf_call(function, ub(0x8000), ub(0)), 3510)
    assert timeline.busiest() == {Pipe.V: cycles + START}
    assert [finding.code for finding in advise(timeline)] == ["bank-conflict"] * (stride == 16)


@pytest.mark.parametrize(("chip", "dtype", "cycles"), [(2201, ac.half, 32), (2201, float32, 128), (3510, float32, 512)])
def test_mmad_rates(chip, dtype, cycles):
    @ac.mix(1, 0)
    def kernel():
        a, b = (ub(0, 4096, dtype, position) for position in (TPosition.A2, TPosition.B2))
        ac.mmad(ub(0, position=TPosition.CO1), a, b, ac.MmadParams(m=32, n=64, k=64))

    timeline = estimate(kernel, chip)
    assert timeline.busiest() == {Pipe.M: cycles + NOMINAL["cube_start"]}
    assert not advise(timeline)


def load(x):
    ac.data_copy(ub(0, 32768), ac.GlobalTensor(x, float32), 32768)
    ac.pipe_barrier(Pipe.ALL)


def test_cores_share_gm_and_extra_blocks_take_turns():
    one, four, chip, twice = (estimate(load, blocks=blocks, gm=[1 << 17]) for blocks in (1, 4, 48, 96))
    assert one.cycles == four.cycles and one.bottleneck() == "MTE2"
    assert chip.cycles == pytest.approx(48 * (1 << 17) / 1.8e12 * 1.85e9, rel=0.1) and chip.bottleneck() == "GM"
    assert twice.cycles == pytest.approx(2 * chip.cycles, rel=0.01)
    assert twice.moved() == {Pipe.MTE2: 96 << 17}


def test_a_scalar_read_waits_for_the_copy_that_auto_sync_orders():
    def kernel(x):
        ac.data_copy(ub(0), ac.GlobalTensor(x, float32), 4096)
        ub(0).get_value(0)

    timeline = estimate(kernel, gm=[16384])
    assert timeline.cycles > sum(timeline.busiest().values())


def test_a_barrier_between_cores_holds_the_quick_one():
    @ac.mix(0, 1)
    def kernel():
        for turn in 0, 1:
            if ac.get_block_idx() == turn:
                ac.exp(ub(0x10000, 16384), ub(0, 16384), 16384)
            ac.sync_all()

    timeline = estimate(kernel, blocks=2)
    assert timeline.cycles > 2 * (512 + NOMINAL["cross_core_flag"])
    assert not advise(timeline)


def stream(x, y, slots, tile, tiles, barrier=False, steps=1):
    pipe, inputs, outputs = ac.TPipe(), ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECOUT, 1)
    pipe.init_buffer(inputs, slots, tile * 4)
    pipe.init_buffer(outputs, slots, tile * 4)
    for offset in range(ac.get_block_idx() * tiles * tile, (ac.get_block_idx() + 1) * tiles * tile, tile):
        a = inputs.alloc_tensor(float32)
        ac.data_copy(a, ac.GlobalTensor(x, float32)[offset:], tile)
        inputs.en_que(a)
        a, b = inputs.de_que(float32), outputs.alloc_tensor(float32)
        for _ in range(steps):
            ac.abs(b, a, tile)
        inputs.free_tensor(a)
        outputs.en_que(b)
        ac.data_copy(ac.GlobalTensor(y, float32)[offset:], outputs.de_que(float32), tile)
        outputs.free_tensor(b)
        if barrier:
            ac.pipe_barrier(Pipe.ALL)


def streamed(slots, tile=2048, tiles=12, barrier=False, steps=1, blocks=1):
    return estimate(
        stream, blocks=blocks, gm=[4 * tile * tiles * blocks] * 2, args=(slots, tile, tiles, barrier, steps)
    )


def test_advice_names_the_barrier_and_the_single_slots():
    assert not advise(streamed(2))
    (barrier,) = advise(streamed(2, barrier=True))
    assert "pipe_barrier" in dict(barrier.lines)["wait"].text
    (single,) = advise(streamed(1))
    assert "one slot of `inputs`, `outputs`" in single.message
    promised = int(re.search(r"estimated ([\d,]+)", single.why)[1].replace(",", ""))
    assert promised == pytest.approx(streamed(2).cycles, rel=0.05)


def test_no_advice_where_overlap_cannot_help():
    assert not advise(streamed(1, tiles=1))
    assert not advise(streamed(1, tile=16384, tiles=3, blocks=48))


@pytest.mark.parametrize("seed", range(10))
def test_properties_of_random_pipelines(seed):
    rng = random.Random(seed)
    shape = {"tile": 128 * rng.randint(1, 32), "tiles": rng.randint(1, 9), "steps": rng.randint(1, 6)}
    timelines = [streamed(2, **shape), streamed(1, **shape), streamed(1, barrier=True, **shape)]
    assert [each.cycles for each in timelines] == sorted(each.cycles for each in timelines)
    assert not advise(timelines[0])
    for timeline in timelines:
        assert max(timeline.busiest().values()) <= timeline.cycles
        for pipe in Pipe.MTE2, Pipe.V, Pipe.MTE3:
            slots = [timeline.slots[task] for task in timeline.graph if task.pipe is pipe]
            assert all(a.end <= b.start for a, b in pairwise(slots))


def test_a_hung_launch_is_timed_as_far_as_it_got():
    def kernel():
        ac.duplicate(ub(0), 0, 4096)
        ac.wait_flag(HardEvent.MTE2_V, 0)
        ac.duplicate(ub(0), 0, 4096)

    device = ac.Device()
    device.observer = recorder = Recorder()
    device.launch(kernel, 1)
    timeline = Timeline(recorder.graphs()[0])
    assert timeline.busiest() == {Pipe.V: 64 + START} and "did not finish" in str(timeline)


def test_the_largest_launch_of_each_kernel_is_kept():
    device = ac.Device()
    device.observer = recorder = Recorder()
    x, y = (device.allocate(1 << 17, defined=True) for _ in range(2))
    for tiles in 1, 5, 2:
        device.launch(stream, 1, x, y, 2, 64, tiles)
        device.launch(load, 1, x)
    assert [Timeline(graph).moved()[Pipe.MTE2] for graph in recorder.graphs()] == [5 * 256, 1 << 17]


def test_too_many_cores_are_refused():
    with pytest.raises(InputError, match="too large to trace"):
        estimate(load, blocks=MOST_CORES + 1, gm=[1 << 17])


def test_a_gain_must_survive_the_variations():
    def rivals(chip, rng):
        x = rng.standard_normal(8 * 2048).astype(float32)
        args = {"x": x, "y": Output(abs(x))}
        return {
            str(n): Case(kernel=stream, blocks=1, args=args | {"slots": n, "tile": 2048, "tiles": 8}) for n in (1, 2)
        }

    gain, _ = gain_claims(rivals, 1.1, chips=[2201])
    nominal, least = map(float, re.findall(r"([\d.]+)x", gain())[:2])
    assert least < nominal
    with pytest.raises(AssertionError, match="the gain is"):
        gain_claims(rivals, (nominal + least) / 2, chips=[2201])[0]()


PAGE = (ROOT / "skills/ascendc-performance/references/cost-model.md").read_text("utf-8")
TIMINGS = [[*map(float, row.strip("|").split("|"))] for row in re.findall(r"^\| \d{4} \|[\d. |]+$", PAGE, re.MULTILINE)]


@pytest.mark.parametrize("row", range(7))
def test_the_pages_table_of_the_vendors_timings(row):
    chip, cores, tile, slots = map(int, TIMINGS[row][:4])
    measured, shown, vector_measured, vector_shown = TIMINGS[row][4:]
    make = variant(str(ROOT / "checks/performance/double_buffer.py"), {"\nSLOTS = 2": f"\nSLOTS = {slots}"})
    case, length = make(ac.find_chip(chip), np.random.default_rng(0), 1, 1, "int16", 768), 8 * cores * tile
    tiling = type(case.args["tiling"])(length, 8 * tile, tile)
    timeline = estimate(lambda *gm: case.kernel(ac.int16, *gm, tiling), chip, cores, [2 * length] * 3)
    scale = 8192**2 / length / timeline.megahertz
    estimates = timeline.cycles * scale, timeline.busiest()[Pipe.V] * scale
    assert estimates == pytest.approx((shown, vector_shown), rel=0.005)
    assert estimates == pytest.approx((measured, vector_measured), rel=0.15)
