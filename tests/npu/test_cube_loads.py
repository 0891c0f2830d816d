"""From L1 to L0A and L0B."""

import itertools

import numpy as np
import pytest
from cube_bench import A1, A2, B2, CO1, faults, held, left_layout, nz, on_cube, zn, zz
from npu_bench import CHIPS, drain, numbers, pick, randomly, same

from ascendc_skills import npu as ac

TYPES = ac.int8, ac.half, ac.float32
RNG = np.random.default_rng(0)


def loaded(chip, position, flat, size, load):
    """What `load(dst, src)` leaves in L0, with `flat` in L1."""

    def body(bench):
        load(dst := bench.local(position, flat.dtype, size), bench.in_l1(flat))
        return held(dst)

    return on_cube(chip, body)


@pytest.mark.parametrize("dtype", TYPES)
def test_one_load_for_each_row_of_fractals_turns_nz_into_zz(dtype):
    a = numbers(RNG, dtype, (48, 64))

    def load(dst, src):
        for row in range(3):
            ac.load_data(dst[row * 16 * 64 :], src, ac.LoadData2DParams(row, 2 * dtype.itemsize, 3))

    same(loaded(2201, A2, nz(a), a.size, load), zz(a))


@pytest.mark.parametrize("chip", CHIPS)
def test_transposing_each_fractal_turns_nz_into_zn(chip):
    b = numbers(RNG, ac.half, (32, 48))

    def load(dst, src):
        for row in range(2):
            ac.load_data(dst[row * 16 * 48 :], src[row * 256 :], ac.LoadData2DParams(0, 3, 2, if_transpose=True))

    same(loaded(chip, B2, nz(b), b.size, load), zn(b))


@pytest.mark.parametrize(
    ("chip", "params", "fractals"),
    [
        (2201, ac.LoadData2DParams(1, 3, 2), [1, 3, 5]),
        (3510, ac.LoadData2DParams(1, 3, 2), [2, 4, 6]),  # there the start is scaled by the stride
        (2201, ac.LoadData2DParams(2, 3, 0), [2, 2, 2]),
        (2201, ac.LoadData2DParams(5, 3, 2, addr_mode=1), [5, 3, 1]),
        (2201, ac.LoadData2DParams(5, 3, 2, if_transpose=True, addr_mode=1), [5, 3, 1]),
    ],
)
def test_which_fractals_the_older_form_reads(chip, params, fractals):
    flat = np.arange(8).repeat(256).astype(ac.half)
    same(loaded(chip, A2, flat, 768, lambda dst, src: ac.load_data(dst, src, params)), np.repeat(fractals, 256))


@randomly(20)
def test_the_newer_form_cuts_out_a_part_and_transposes_it_whole(rng):
    dtype, transposed = pick(rng, TYPES), rng.random() < 0.6
    c0, matrix = 32 // dtype.itemsize, numbers(rng, dtype, (128, 128))
    top, left, rows, columns = (32 * int(rng.integers(low, 3)) for low in (0, 0, 1, 1))
    stride = (columns if transposed else rows) // 16
    params = ac.LoadData2DParamsV2(top // 16, left // c0, rows // 16, columns // c0, 8, stride, transposed)
    part = matrix[top : top + rows, left : left + columns]
    got = loaded(3510, B2, nz(matrix), part.size, lambda dst, src: ac.load_data(dst, src, params))
    same(got, zn(part) if transposed else nz(part))


@pytest.mark.parametrize(
    ("chip", "position", "params"),
    [
        (2201, A1, ac.LoadData2DParams(1, 2, 2)),
        (2201, B2, ac.LoadData2DParams(1, 2, 2)),
        (3510, A1, ac.LoadData2DParamsV2(1, 0, 1, 2, 2, 1)),
    ],
)
def test_fractals_from_gm(chip, position, params):
    def body(bench):
        ac.load_data(
            dst := bench.local(position, ac.half, 512), bench.gm(np.arange(4, dtype=ac.half).repeat(256)), params
        )
        return held(dst)

    same(on_cube(chip, body), np.repeat([1, 3], 256))


@pytest.mark.parametrize(("chip", "dtype"), list(itertools.product(CHIPS, TYPES)))
def test_load_data_with_transpose_gives_zn(chip, dtype):
    b, side = numbers(RNG, dtype, (64, 96)), 32 if dtype == ac.int8 else 16
    down, across = 64 // side, 96 // side
    # A square's two fractals must be neighbours in L1: so they are in Nz for bytes, and in Zz for floats.
    flat, start, stride = (zz(b), across, 1) if dtype == ac.float32 else (nz(b), 1, down)
    gaps = (1, 0) if dtype == ac.int8 else (0, across - 1)

    def load(dst, src):
        for row in range(down):
            params = ac.LoadData2dTransposeParams(row * start, across, stride, *gaps)
            ac.load_data_with_transpose(dst[row * side * 96 :], src, params)

    same(loaded(chip, B2, flat, b.size, load), zn(b))


def test_the_newer_transposing_load_joins_fractals_that_lie_apart():
    b, params = numbers(RNG, ac.int8, (32, 64)), ac.LoadData2dTransposeParamsV2(0, 2, 1, 1, 0, src_frac_gap=1)
    same(loaded(3510, B2, zz(b), b.size, lambda dst, src: ac.load_data_with_transpose(dst, src, params)), zn(b))


def unfolded(image, p):
    """The im2col matrix of an image [H, W, C], one element at a time."""
    (left, right, top, bottom), c0 = p.pad_list, 32 // image.itemsize
    padded = np.pad(image, ((top, bottom), (left, right), (0, 0)), constant_values=p.pad_value)
    dy, dx = p.dilation_filter_h, p.dilation_filter_w
    return np.array(
        [
            np.concatenate(
                [
                    padded[y + i * dy, x + j * dx, first : first + c0]
                    for first in range(0, p.channel_size, c0)
                    for i, j in np.ndindex(p.filter_h, p.filter_w)
                ]
            )
            for y in range(0, len(padded) - (p.filter_h - 1) * dy, p.stride_h)
            for x in range(0, padded.shape[1] - (p.filter_w - 1) * dx, p.stride_w)
        ]
    )


@randomly(30)
def test_a_convolution_is_an_unfolded_map_times_its_filters(rng):
    chip, dtype = pick(rng, CHIPS), pick(rng, TYPES)
    c0, (height, width) = 32 // dtype.itemsize, map(int, rng.integers(5, 8, 2))
    channels = pick(rng, [4, c0, c0 + 4, 2 * c0])
    image, window = numbers(rng, dtype, (height, width, channels)), map(int, rng.integers(1, [3, 3, 4, 4, 3, 3]))
    p = ac.LoadData3DParamsV2(tuple(map(int, rng.integers(0, 2, 4))), height, width, channels, 0, 0, 0, 0, *window)
    matrix = unfolded(image, p := p._replace(pad_value=3))
    first = int(rng.integers(len(matrix)))
    m, k = len(matrix) - first, matrix.shape[1]
    filters = numbers(rng, dtype, (k, 16))
    flat = np.concatenate([image[..., at : at + c0].ravel() for at in range(0, channels, c0)])

    def body(bench):
        result, a, b = bench.operands(np.zeros((m, k), dtype), filters)
        ac.set_load_data_repeat(ac.LoadDataRepeatParam())
        source = bench.in_l1(np.pad(flat, (0, -flat.size % c0)))
        ac.load_data(a, source, p._replace(k_extension=k, m_extension=m, m_start_pt=first))
        drain()
        ac.mmad(result, a, b, ac.MmadParams(max(m, 2), 16, k))
        return bench.stored(result, m, 16)

    same(on_cube(chip, body), matrix[first:].astype(float) @ filters.astype(float))


@pytest.mark.parametrize(
    ("chip", "dtype", "position"),
    [case for case in itertools.product(CHIPS, TYPES, (A2, B2)) if case[:2] != (2201, ac.int8)],
)
def test_a_filter_of_one_point_transposes_a_part_of_a_matrix(chip, dtype, position):
    matrix = numbers(RNG, dtype, (48, 96))
    params = ac.LoadData3DParamsV2((0,) * 4, 1, 48, 96, 64, 32, 32, 16, en_transpose=True)

    def load(dst, src):
        ac.set_load_data_repeat(ac.LoadDataRepeatParam())
        ac.load_data(dst, src, params)

    expected = zn(matrix[16:, 32:]) if position == B2 else left_layout(chip)(matrix[16:, 32:].T)
    same(loaded(chip, position, nz(matrix), 32 * 64, load), expected)


@pytest.mark.parametrize(("chip", "mode"), list(itertools.product(CHIPS, (0, 1))))
def test_the_packed_form_repeats_from_the_settings(chip, mode):
    matrix = numbers(RNG, ac.half, (64, 64))
    expected = np.concatenate([matrix[:16, :16], matrix[:16, 48:] if mode else matrix[48:, :16]], mode)

    def load(dst, src):
        ac.set_fmatrix(64, 1, (0,) * 4, ac.FmatrixMode.FMATRIX_LEFT)
        with_stride = ac.LoadDataRepeatParamWithStride(3, 2, mode, 2 - mode)
        ac.set_load_data_repeat(with_stride if chip == 3510 else ac.LoadDataRepeatParam(3, 2, mode))
        ac.load_data(dst, src, ac.LoadData3DParamsV2Pro(64, ext_config=16 << 16 | 16))

    same(loaded(chip, A2, nz(matrix), 512, load), left_layout(chip)(expected))


def test_load_data_with_stride_takes_stride_map_and_padding_from_the_settings():
    matrix = numbers(RNG, ac.half, (16, 32))

    def load(dst, src):
        ac.set_fmatrix(16, 1, (0, 0, 16, 0), ac.FmatrixMode.FMATRIX_LEFT)
        ac.set_load_data_padding_value(0.5)
        ac.set_load_data_repeat(ac.LoadDataRepeatParamWithStride(dst_stride=3))
        params = ac.LoadData3DParamsV2(channel_size=32, k_extension=32, m_extension=32)
        ac.load_data_with_stride(dst, src, params, ac.IsResetLoad3dConfig(False, False))

    got = loaded(3510, A2, nz(matrix), 6 * 256, load).reshape(2, 48, 16)[:, :32]
    same(got.ravel(), nz(np.pad(matrix, ((16, 0), (0, 0)), constant_values=0.5)))


def test_a_load_goes_on_from_the_start_of_l1_at_the_boundary():
    flat = np.arange(4, dtype=ac.half).repeat(256)

    def load(dst, src):
        ac.set_load_data_boundary(1536)
        ac.load_data(dst, src[512:], ac.LoadData3DParamsV2((0,) * 4, 16, 1, 48, 48, 16))

    same(loaded(2201, A2, flat, 768, load), np.repeat([2, 0, 1], 256))


@pytest.mark.parametrize(("rows", "expected"), [(15, []), (16, ["undefined-result"])])
def test_rows_below_the_unfolded_matrix_are_undefined(rows, expected):
    def body(bench):
        result, a, b = bench.operands(*np.ones((2, 16, 16), ac.half))
        ac.load_data(a, bench.in_l1(np.ones(256, ac.half)), ac.LoadData3DParamsV2((0,) * 4, 15, 1, 16, 16, 16))
        drain()
        ac.mmad(result, a, b, ac.MmadParams(16, 16, 16))
        return bench.stored(result, rows, 16)

    assert faults(2201, body) == expected


MAP = ac.LoadData3DParamsV2((0,) * 4, 16, 1, 32, 32, 16)


@pytest.mark.parametrize(
    ("chip", "dtype", "position", "params", "code"),
    [
        (2201, ac.half, A2, ac.LoadData2DParams(0, 5, 1), "out-of-bounds"),
        (2201, ac.half, A2, ac.LoadData2DParams(0, 2, 1, addr_mode=1), "out-of-bounds"),
        (2201, ac.half, A2, ac.LoadData2DParams(0, 256, 0), "bad-parameter"),
        (2201, ac.half, CO1, ac.LoadData2DParams(0, 1, 1), "bad-parameter"),
        (2201, ac.int8, B2, ac.LoadData2DParams(0, 1, 1, if_transpose=True), "bad-parameter"),
        (2201, ac.half, A2, ac.LoadData2DParamsV2(0, 0, 1, 1, 1, 1), "unsupported-on-chip"),
        (3510, ac.int8, B2, ac.LoadData2DParamsV2(0, 0, 1, 1, 1, 1, True), "bad-parameter"),
        (3510, ac.half, A2, ac.LoadData2dTransposeParams(0, 1, 1), "unsupported-on-chip"),
        (2201, ac.float32, B2, ac.LoadData2dTransposeParams(0, 2, 1), "overlapping-operands"),
        (2201, ac.int8, B2, MAP, "unsupported-on-chip"),
        (2201, ac.half, A2, MAP._replace(channel_size=18), "bad-parameter"),
        (2201, ac.half, A2, MAP._replace(k_start_pt=8), "bad-parameter"),
        (2201, ac.half, A2, MAP._replace(filter_w=2), "bad-parameter"),
        (2201, ac.half, A2, MAP._replace(l1_h=64), "out-of-bounds"),
        (2201, ac.half, A2, MAP._replace(k_extension=65535, m_extension=65535), "bad-parameter"),
        (2201, ac.half, A2, ac.LoadData3DParamsV2Pro(32, ext_config=16 << 16 | 32), "bad-parameter"),  # no SetFmatrix
        (3510, ac.half, A2, MAP, "bad-parameter"),  # no SetLoadDataRepeat
    ],
)
def test_wrong_loads(chip, dtype, position, params, code):
    def body(bench):
        load = ac.load_data_with_transpose if isinstance(params, ac.LoadData2dTransposeParams) else ac.load_data
        count = 2048 // dtype.itemsize
        load(bench.local(position, dtype, count), bench.in_l1(np.ones(count, dtype)), params)

    assert faults(chip, body) == [code]


def test_a_load_of_nothing_but_padding_reads_nothing():
    params = MAP._replace(pad_list=(0, 0, 16, 0), pad_value=2)

    def body(bench):
        ac.load_data(dst := bench.local(A2, ac.half, 512), bench.local(A1, ac.half, 512), params)
        return held(dst)

    same(on_cube(2201, body), [2] * 512)
