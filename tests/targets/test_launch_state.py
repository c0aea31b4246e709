"""What a kernel finds, and must set up, at its start: workgroup ids and scratch."""

import numpy as np
import pytest
from support.ir import build, count, kernel

import wavesmith
from wavesmith.errors import ExecutionError, InputError, Unsupported

IDS = """
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %cell = getelementptr [3 x [2 x [3 x i32]]], ptr addrspace(1) %out, i32 %z, i32 %y, i32 %x
"""
# The ids pass through an array that is too large for registers.
THROUGH_SCRATCH = """
  %array = alloca [300 x i32], addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) %array, i32 %x
  store volatile i32 %x, ptr addrspace(5) %array
  %first = load volatile i32, ptr addrspace(5) %array
  store volatile i32 %first, ptr addrspace(5) %slot
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %again = load volatile i32, ptr %flat
  %xy = insertelement <3 x i32> poison, i32 %again, i32 0
  %yz = insertelement <3 x i32> %xy, i32 %y, i32 1
  %all = insertelement <3 x i32> %yz, i32 %z, i32 2
  store <3 x i32> %all, ptr addrspace(1) %cell, align 4"""


def workgroup_ids(code):
    out = np.zeros((4, 3, 2, 3), np.int32)
    wavesmith.run(code, "k", grid=(2, 3, 4), group=(1, 1, 1), args=[None, out])
    return out


@pytest.mark.parametrize("target", ["gfx90a", "gfx90a:xnack-", "gfx950", "gfx1201"])
def test_workgroup_ids_survive_the_set_up_of_scratch(target):
    code = build(kernel(IDS + THROUGH_SCRATCH), target)
    assert code.kernels["k"].scratch_bytes >= 1200
    assert np.array_equal(workgroup_ids(code), np.indices((4, 3, 2))[::-1].transpose(1, 2, 3, 0))


def test_gfx90a_asks_for_the_scratch_registers_only_when_it_has_scratch():
    for body, wanted in ((IDS, 0), (IDS + THROUGH_SCRATCH, 1)):
        descriptor = build(kernel(body), "gfx90a").kernels["k"].descriptor
        assert descriptor["user_sgpr_flat_scratch_init"] == wanted
        assert descriptor["system_sgpr_private_segment_wavefront_offset"] == wanted


def test_a_scratch_base_that_loses_its_carry_is_a_fault():
    assembly = build(kernel(IDS + THROUGH_SCRATCH), "gfx90a").assembly
    broken = assembly.replace("s_addc_u32 flat_scratch_hi", "s_add_u32 flat_scratch_hi")
    with pytest.raises(ExecutionError, match="needs FLAT_SCRATCH"):
        workgroup_ids(wavesmith.compile(broken))


def test_gfx1201_reads_its_ids_in_place():
    code = build(kernel(IDS + "store i32 %t, ptr addrspace(1) %cell"), "gfx1201")
    assert "ttmp9" in code.assembly
    assert not [line for line in code.assembly.splitlines() if "s_mov" in line and "ttmp" in line]
    with pytest.raises(InputError, match="at most 65536 workgroups along y and z"):
        wavesmith.run(code, "k", grid=(1, 65537), group=(1, 1), args=[None, None])


def test_the_number_of_a_wave():
    text = kernel("""
  %wave = call i32 @llvm.amdgcn.wave.id()
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %wave, ptr addrspace(1) %to""")
    out = np.zeros(128, np.int32)
    wavesmith.run(build(text, "gfx1201"), "k", grid=128, group=128, args=[None, out])
    assert np.array_equal(out, np.arange(128) // 32)
    with pytest.raises(Unsupported, match="on gfx1100, the intrinsic @llvm.amdgcn.wave.id"):
        build(text, "gfx1100")


def test_gfx1201_extends_the_sign_of_a_variables_address():
    body = """
  %from = getelementptr i32, ptr addrspace(1) @table, i32 %t
  %value = load i32, ptr addrspace(1) %from
  store i32 %value, ptr addrspace(1) %out"""
    code = build(kernel(body, top="@table = addrspace(1) global [1 x i32] [i32 7]"), "gfx1201")
    out = np.zeros(1, np.int32)
    wavesmith.run(code, "k", grid=1, args=[None, out])
    assert (out[0], count(code, "s_sext_i32_i16")) == (7, 1)
