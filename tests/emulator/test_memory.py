"""Loads, stores and atomics in each address space."""

import numpy as np
import pytest
from emulator.kernels import TARGETS, WAVE_SIZES, bits, kernel, on_lanes

from wavesmith.emulator.launch import run

pytestmark = pytest.mark.parametrize("target", TARGETS)
MEMORY = {"group_segment_fixed_size": 4096, "private_segment_fixed_size": 64}


def random_dwords(*shape):
    return np.random.default_rng(0).integers(0, 2**32, shape, np.uint32)


@pytest.mark.parametrize(
    ("store", "load"),
    [
        ("ds_write_b128 v3, v[10:13]", "ds_read_b96 v[50:52], v4"),
        ("ds_write2_b64 v3, v[10:11], v[12:13] offset1:1", "ds_read_b96 v[50:52], v4"),
        ("scratch_store_dwordx4 off, v[10:13], off", "scratch_load_dwordx3 v[50:52], v5, off"),
    ],
)
def test_unaligned_wide_access(target, store, load):
    data = random_dwords(4, 128)
    body = f"v_lshlrev_b32 v3, 4, v0\nv_and_b32 v5, 3, v0\nv_or_b32 v4, v3, v5\n{store}\n{load}"
    found = on_lanes(target, body, data, 3, **MEMORY)
    for lane in range(128):
        assert found[:, lane].tobytes() == data[:, lane].tobytes()[lane % 4 :][:12]


def test_narrow_loads(target):
    (data,) = inputs = random_dwords(1, 64)
    body = """
        ds_write_b32 v1, v10
        ds_read_i8 v50, v1 offset:1
        ds_read_u16 v51, v1 offset:2
        v_mov_b32 v52, 7
        ds_read_i8_d16_hi v52, v1
        ds_read_b32 v53, v1 offset:4096"""
    found = on_lanes(target, body, inputs, 4, **MEMORY)
    kept = 7 if target == "gfx1100" else 0  # ECC clears it
    assert np.array_equal(found[0].view(np.int32), (data >> 8).astype(np.int8))
    assert np.array_equal(found[1], data >> 16)
    assert np.array_equal(found[2], data.astype(np.int8).astype(np.uint32) << 16 | kept)
    assert not found[3].any()


def test_flat_addresses_reach_three_spaces(target):
    body = """
        ds_write_b32 v1, v10
        scratch_store_dword off, v11, off offset:8
        s_mov_b64 s[8:9], src_shared_base
        s_mov_b64 s[10:11], src_private_base
        v_mov_b32 v4, s4
        v_mov_b32 v5, s5
        v_mov_b32 v6, s9
        v_mov_b32 v7, s11
        v_cmp_eq_u32 VCC, 1, v12
        v_cndmask_b32 v4, v4, v1, VCC
        v_cndmask_b32 v5, v5, v6, VCC
        v_cmp_eq_u32 VCC, 2, v12
        v_cndmask_b32 v4, v4, 8, VCC
        v_cndmask_b32 v5, v5, v7, VCC
        flat_load_dword v50, v[4:5]""".replace("VCC", "vcc" if target == "gfx942" else "vcc_lo")
    shared, private = random_dwords(2, 64)
    choice = np.arange(64) % 3
    (found,) = on_lanes(target, body, [shared, private, choice], **MEMORY)
    assert np.array_equal(found, np.choose(choice, [shared[0], shared, private]))


def test_buffers_are_checked_dword_by_dword(target):
    control = 0x20000 if target == "gfx942" else 0x31004000
    body = f"""
        s_mov_b64 s[8:9], s[4:5]
        s_mov_b32 s10, 40
        s_mov_b32 s11, {control}
        v_lshlrev_b32 v3, 4, v0
        buffer_load_dwordx4 v[50:53], v3, s[8:11], 0 offen"""
    inputs = random_dwords(1, 32)
    found = on_lanes(target, body, inputs, 4).T.ravel()
    assert np.array_equal(found[:10], inputs[0, :10]) and not found[10:].any()


def test_scalar_buffer_load(target):
    body = """
        s_mov_b64 s[8:9], s[4:5]
        s_mov_b32 s10, 12
        s_buffer_load_dwordx2 s[12:13], s[8:11], 8
        s_waitcnt lgkmcnt(0)
        v_mov_b32 v50, s12
        v_mov_b32 v51, s13"""
    assert on_lanes(target, body, [np.arange(32) + 5], 2)[:, 0].tolist() == [7, 0]


UPDATES = {
    "add_rtn_u32": lambda old, x: old + x,
    "sub_rtn_u32": lambda old, x: old - x,
    "rsub_rtn_u32": lambda old, x: x - old,
    "max_rtn_u32": max,
    "xor_rtn_b32": lambda old, x: old ^ x,
    "wrxchg_rtn_b32": lambda old, x: x,
    "inc_rtn_u32": lambda old, x: 0 if old >= x else old + 1,
    "dec_rtn_u32": lambda old, x: x if old == 0 or old > x else old - 1,
}


@pytest.mark.parametrize("name", UPDATES)
def test_atomics_take_turns(target, name):
    rng = np.random.default_rng(1)
    cells, data = rng.integers(0, 5, 200), rng.integers(0, 50, 200)
    body = f"""
        ds_write_b32 v1, v0
        s_waitcnt lgkmcnt(0)
        s_barrier
        ds_{name} v50, v10, v11
        ds_read_b32 v51, v10"""
    found, final = on_lanes(target, body, [4 * cells, data], 2, **MEMORY)
    memory = list(range(5))
    for lane, (cell, x) in enumerate(zip(cells, data.tolist(), strict=True)):
        assert found[lane] == memory[cell]
        memory[cell] = UPDATES[name](memory[cell], x) % 2**32
    assert np.array_equal(final, np.take(memory, cells))


def test_float_atomic_across_batches(target):
    body = "v_and_b32 v1, 4, v1\nv_mov_b32 v2, 0.5\nglobal_atomic_add_f32 v1, v2, s[6:7]"
    out = np.zeros(2, np.float32)
    run(kernel(target, body), "k", 1001, 64, [None, out], resident_groups=3)
    assert out.tolist() == [250.5, 250]


def test_float_maximum_and_counter(target):
    body = """
        v_mov_b32 v3, 0
        ds_write_b64 v3, v[10:11]
        ds_max_f32 v3, v12
        s_mov_b32 m0, 4
        ds_append v52
        ds_append v51
        ds_read_b32 v50, v3"""
    size = WAVE_SIZES[target]
    inputs = [np.zeros(size), np.full(size, 3), bits(np.arange(size) - 9.0)]
    largest, counted = on_lanes(target, body, inputs, 2, **MEMORY)
    assert (largest == bits(size - 10.0)).all() and (counted == 3 + size).all()
