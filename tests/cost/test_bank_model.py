"""The bank model and its planner, through `plan banks`. The vectors are the vendor's, from its guide and samples."""

import random
from math import gcd

import pytest

from ascendc_skills.cli import main

RR, WW, RW = "read-read", "write-write", "read-write"


@pytest.fixture
def plan(command):
    def run(chip, reads="", writes="", repeats=1):
        sides = [
            word
            for side, text in (("--read", reads), ("--write", writes))
            for each in text.split()
            for word in (side, each)
        ]
        reply = command("plan", "banks", "--chip", chip, "--repeats", repeats, *sides)
        assert reply["status"] == 0
        return reply

    return run


def kinds(reply):
    return {conflict["kind"] for conflict in reply["conflicts"]}


@pytest.mark.parametrize(
    ("chip", "address", "bank", "group"),
    [
        (2201, "0x0", 0, 0),
        (2201, "0x200", 0, 0),
        (2201, "0x10000", 16, 0),
        (2201, "0x10020", 17, 1),
        (2201, "0x10E20", 17, 1),
        (2201, "0x20020", 33, 1),
        (3510, "0x4100", 8, 0),
        (3510, "0x10000", 0, 0),
    ],
)
def test_where_an_address_lies(plan, chip, address, bank, group):
    (operand,) = plan(chip, address)["operands"]
    assert (operand["banks"][0], operand["groups"][0]) == (bank, group)


@pytest.mark.parametrize(
    ("chip", "reads", "writes", "repeats", "verdict", "cycles"),
    [
        (2201, "0x0", "0x10000", 64, set(), 1),
        (2201, "0x10020", "0x10000", 1, set(), 1),
        (2201, "", "0x1FE00:16", 1, {WW}, 8),
        (2201, "", "0x1FE00:8", 1, {WW}, 4),
        (2201, "0x1FE00:16", "", 1, {RR}, 8),
        (2201, "0x1FE00:8", "", 1, {RR}, 4),
        (2201, "0x10020 0x20020", "", 1, {RR}, 2),
        (2201, "0x10020 0x10000", "", 1, set(), 1),
        (2201, "0x0:16:1", "0x10000", 16, {RR}, 8),
        (2201, "0x0", "0x10000:8:64", 2, {WW}, 4),
        (2201, "0x0", "0x12000:144:1", 144, {WW}, 8),
        (2201, "0x0", "0x12000:145:1", 144, set(), 1),
        # The eight measured scenarios.
        (2201, "0x0 0x10100", "0x20000", 64, set(), 1),
        (2201, "0x0 0x4000", "0x10000", 64, {RR}, 2),
        (2201, "0x0 0x10000", "0x14100", 64, {RR}, 2),
        (2201, "0x0 0x10100", "0x4000", 64, set(), 1),
        (2201, "0x0 0x10100", "0x4020", 64, {RW}, None),
        (2201, "0x0 0x10100", "0x10100", 64, set(), 1),
        (2201, "0x0:0:1 0x10100", "0x10100", 64, {RR}, 1.5),
        (2201, "0x0:0:8 0x10100", "0x10100", 64, set(), 1),
        # The guide says otherwise of this one, against its own measurements.
        (2201, "0x10020", "0x10E20", 64, set(), 1),
        (3510, "0x0", "0x10000", 8, {RW}, None),
        (3510, "0x0", "0x4000", 8, {RW}, None),
        (3510, "0x0", "0x4100", 8, set(), 1),
        (3510, "0x0 0x4000", "0x8000", 8, {RR, RW}, None),
        (3510, "0x0 0x0", "0x4100", 8, set(), 1),
        (3510, "0x0 0x4100", "0x8900", 8, {RW}, None),  # the guide says none, against its own rule
        (3510, "", "0x0 0x4100", 8, {WW}, None),
        (3510, "0x0 0x4000", "", 8, {RR}, None),
        (3510, "0x0:8:1", "", 8, {RR}, None),
        (3510, "0x0", "", 8, set(), 1),
        (3510, "", "0x12100:144:1", 144, {WW}, 8),
        (3510, "0x0", "0x12100:145:1", 1, set(), 1),
        # The measured cases, but for gather and scatter.
        (3510, "0x0 0x5000", "0xA100", 8, {RR, RW}, None),
        (3510, "0x0 0x5100", "0xA000", 8, {RW}, None),
        (3510, "0x0 0x5100", "0x0", 8, {RW}, None),
        (3510, "0x0 0x5100", "0xA100", 8, {RW}, None),
        (3510, "0x0 0x5100", "0x5100", 8, {RW}, None),
        (3510, "0x0 0x5000", "0xA000", 8, {RR, RW}, None),
        (3510, "0x0:8:1", "0x4100", 8, {RR, RW}, None),
        (3510, "0x0:0", "0x4100", 8, set(), 1),
        (3510, "0x0:1:0", "0x4100", 8, set(), 1),
    ],
)
def test_the_vendors_verdicts(plan, chip, reads, writes, repeats, verdict, cycles):
    reply = plan(chip, reads, writes, repeats)
    assert kinds(reply) == verdict
    assert cycles in (None, reply["cycles_per_repeat"])


def test_a_stride_costs_half_its_common_factor_with_16(plan):
    for stride in range(1, 34):
        assert plan(2201, f"0:{stride}")["cycles_per_repeat"] == max(1, gcd(stride, 16) // 2)


@pytest.mark.parametrize("seed", range(12))
def test_a_proposal_is_free_of_conflict_and_keeps_its_buffers_apart(plan, seed):
    rng = random.Random(seed)
    chip, repeats, sources = rng.choice([(2201, 16, 2), (2201, 8, 1), (3510, 8, 1)])
    stride = rng.choice([1, 1, 2, 4, 8, 16]) if chip == 2201 else 1
    texts = [f"{0x4000 * i + 32 * rng.randrange(16)}" for i in range(sources + 1)]
    texts[-1] += f":{stride}:{8 * stride}"
    given = plan(chip, " ".join(texts[:-1]), texts[-1], repeats)
    layout = (given["proposal"] or given)["operands"]
    again = ["{address}:{block_stride}:{repeat_stride}".format_map(each) for each in layout]
    assert not kinds(plan(chip, " ".join(again[:-1]), again[-1], repeats))
    moves = [new["address"] - old["address"] for old, new in zip(given["operands"], layout, strict=True)]
    assert moves == sorted(moves) and moves[0] == 0


def test_operands_in_place_move_together(plan):
    _, src1, dst = plan(2201, "0 0x4000", "0x4000", 64)["proposal"]["operands"]
    assert src1["address"] == dst["address"] == 0x10100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give 1 to 6 operands"),
        ("--read 0x10", "multiple of 32"),
        ("--read 1:2:3:4", "ADDRESS[:BLOCK_STRIDE"),
        ("--read x", "ADDRESS[:BLOCK_STRIDE"),
        ("--read 0:70000", "stride lies in"),
        ("--read 0x30000", "UB on 2201 has"),
        ("--read 0 --repeats 0", "--repeats must"),
        ("--read 0 --chip 1", "unknown chip"),
    ],
)
def test_bad_input(capsys, arguments, message):
    assert main(["plan", "banks", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
