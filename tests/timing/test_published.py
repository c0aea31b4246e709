"""Small kernels give the published latencies and peak rates, within 10%."""

import numpy as np
import pytest
from support.timed_kernels import cycles_each, wave_size

# The mt4g project's results for the MI300X and the MI210.
LATENCIES = {
    "gfx942": {"lds": 51, "scalar": 48, "l1": 116, "l2": 288, "memory": 900},
    "gfx90a": {"lds": 50, "scalar": 53, "l1": 124, "l2": 302, "memory": 741},
}
CHASE = "global_load_dword v1, v1, s[4:5]\ns_waitcnt vmcnt(0)"


def ring(lines):
    """Each line's first word is the offset of the next."""
    data = np.zeros((lines, 32), np.uint32)
    data[:, 0] = (np.arange(lines) + 1) % lines * 128
    return data


def latency(target, level):
    if level == "lds":
        chase = "ds_read_b32 v1, v1\ns_waitcnt lgkmcnt(0)"
        setup = "ds_write_b32 v1, v1"
        return cycles_each(target, chase, setup=setup, group_segment_fixed_size=64)
    if level == "scalar":
        return cycles_each(target, "s_load_dword s8, s[4:5], s8\ns_waitcnt 0", data=ring(4))
    # The ring fits the first cache, or only the second, or is never gone round.
    lines, count = {"l1": (8, 16), "l2": (300, 300), "memory": (64, 16)}[level]
    return cycles_each(target, CHASE, count, data=ring(lines))


@pytest.mark.parametrize("level", LATENCIES["gfx942"])
@pytest.mark.parametrize("target", LATENCIES)
def test_a_chain_of_loads_takes_the_published_latency(target, level):
    assert latency(target, level) == pytest.approx(LATENCIES[target][level], rel=0.1)


# AMD's peak operations in a cycle for one compute unit, of which an RDNA workgroup processor has
# two. Then the registers of the result and of each factor, in a wave of the default size.
PEAKS = [
    ("gfx90a", "v_mfma_f32_32x32x8f16", 1024, 16, 2),
    ("gfx90a", "v_mfma_i32_16x16x16i8", 1024, 4, 1),
    ("gfx90a", "v_mfma_f32_16x16x4f32", 256, 4, 1),
    ("gfx90a", "v_mfma_f64_16x16x4f64", 256, 8, 2),
    ("gfx942", "v_mfma_f32_32x32x8_f16", 2048, 16, 2),
    ("gfx942", "v_mfma_f32_16x16x16_bf16", 2048, 4, 2),
    ("gfx942", "v_mfma_f32_16x16x32_fp8_fp8", 4096, 4, 2),
    ("gfx942", "v_mfma_i32_32x32x16_i8", 4096, 16, 2),
    ("gfx942", "v_mfma_f32_16x16x8_xf32", 1024, 4, 2),
    ("gfx942", "v_mfma_f32_32x32x2_f32", 256, 16, 1),
    ("gfx942", "v_mfma_f64_16x16x4_f64", 256, 8, 2),
    ("gfx950", "v_mfma_f32_32x32x16_f16", 4096, 16, 4),
    ("gfx950", "v_mfma_i32_16x16x64_i8", 8192, 4, 4),
    ("gfx950", "v_mfma_f64_16x16x4_f64", 128, 8, 2),
    ("gfx1100", "v_wmma_f32_16x16x16_f16", 2 * 512, 8, 8),
    ("gfx1100", "v_wmma_i32_16x16x16_iu4", 2 * 1024, 8, 2),
    ("gfx1100:wavefrontsize64+", "v_wmma_f32_16x16x16_f16", 2 * 512, 4, 8),
    ("gfx1201", "v_wmma_f32_16x16x16_f16", 2 * 1024, 8, 4),
    ("gfx1201", "v_wmma_i32_16x16x16_iu8", 2 * 2048, 8, 2),
    ("gfx1201:wavefrontsize64+", "v_wmma_f32_16x16x16_f16", 2 * 1024, 4, 2),
]


@pytest.mark.parametrize(("target", "opcode", "peak", "result", "factor"), PEAKS)
def test_a_chain_of_matrix_instructions_reaches_the_peak(target, opcode, peak, result, factor):
    m, n, k = opcode.split("_")[3].split("x")
    operations = 2 * int(m) * int(n) * int(k.partition("f")[0].partition("i")[0])
    d, a = f"v[16:{15 + result}]", f"v[8:{7 + factor}]"
    cycles = cycles_each(target, f"{opcode} {d}, {a}, {a}, {d}", 4, waves=4)
    assert 4 * operations / cycles == pytest.approx(peak, rel=0.1)


@pytest.mark.parametrize(
    ("target", "body", "lanes"),
    [
        ("gfx942", "v_fma_f32 v2, v3, v4, v2", 64),
        ("gfx1100", "v_fma_f32 v2, v3, v4, v5", 128),
        ("gfx1201:wavefrontsize64+", "v_fma_f32 v2, v3, v4, v5", 128),
        ("gfx1100", "v_dual_mul_f32 v2, v4, v5 :: v_dual_mul_f32 v3, v6, v7", 128),
    ],
)
def test_vector_instructions_run_at_the_width_of_the_unit(target, body, lanes):
    assert 8 * wave_size(target) / cycles_each(target, body, waves=8) == pytest.approx(
        lanes, rel=0.1
    )
