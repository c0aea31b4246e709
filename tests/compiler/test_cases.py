"""The inputs in tests/cases, each against the right result that its header states."""

import cProfile
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support.ir import TARGETS, build, count, instructions, launch

import wavesmith

CASES = Path(__file__).parents[1] / "cases"
LANES = np.arange(64, dtype=np.uint32)


def run_case(name, inputs, *more, target="gfx942", outputs=64, size=64):
    code = build(CASES / f"{name}.ll", target)
    assert [f for f in wavesmith.check(code) if f.severity == "error"] == []
    out = np.zeros(outputs, np.uint32)
    launch(code, inputs, out, *more, size=size)
    return instructions(code), out


def between(lines, first, second):
    start = next(i for i, line in enumerate(lines) if line.startswith(first))
    end = next(i for i, line in enumerate(lines) if i > start and line.startswith(second))
    return lines[start + 1 : end]


def vector_waits(lines):
    return [word for line in lines for word in line.split() if word.startswith("vmcnt")]


def test_a_16_bit_shift_is_not_sign_extended_further():
    _, out = run_case("ashr16_zext", np.repeat(np.uint32([0x8000, 0]), 64))
    assert (out == 0xFF80).all()


def test_many_sign_bits_do_not_make_a_small_dividend():
    _, out = run_case("udiv_sign_bits", np.repeat(np.uint32([0xFFFF0000, 0]), 64))
    assert (out == 0xFFFFFFFF).all()


@pytest.mark.parametrize("target", TARGETS)
def test_lds_is_drained_before_both_barriers(target):
    lines, out = run_case("barrier_fence", LANES.copy(), target=target, outputs=128, size=128)
    assert (out == np.arange(128) ^ 64).all()
    for access in (("ds_write", "ds_store"), ("ds_read", "ds_load")):
        assert any("lgkmcnt(0)" in line for line in between(lines, access, "s_barrier"))


@pytest.mark.parametrize("target", TARGETS)
def test_a_counter_differs_by_lane_after_its_loop(target):
    _, out = run_case("temporal_divergence", LANES * LANES, target=target)
    assert (out[1:] == 2 * LANES[1:]).all()


def test_stored_data_is_not_overwritten_at_once():
    values = np.arange(256, dtype=np.float32)
    lines, out = run_case("buffer_store_overwrite", values, np.int32(1024), outputs=512)
    assert (out.view(np.float32) == np.concatenate([values * values, values])).all()
    assert between(lines, "buffer_store_dwordx4", "v_pk_mul_f32")


def test_an_mfma_in_inline_assembly_gets_its_wait_states():
    lines, out = run_case("inline_asm_mfma", np.ones(256, np.float16))
    assert (out.view(np.float32) == 17).all()
    gap = between(lines, "v_mfma", "v_add_f32")
    assert sum(int(line.split()[1]) + 1 if line.startswith("s_nop") else 1 for line in gap) == 7


def test_an_lds_read_waits_for_the_transfer_despite_its_tbaa_tag():
    lines, out = run_case("lds_dma_tbaa", LANES + 9)
    assert (out == LANES + 9).all()
    assert vector_waits(between(lines, "global_load_lds", "ds_read")) == ["vmcnt(0)"]


def test_only_the_read_of_the_staged_array_waits_for_the_transfer():
    lines, out = run_case("lds_dma_waits", LANES + 9)
    assert (out == LANES * LANES + 5 + LANES + 9).all()
    assert "s_waitcnt lgkmcnt(1)" in between(lines, "ds_read", "v_mul")
    assert vector_waits(lines) == vector_waits(between(lines, "v_mul", "ds_read")) == ["vmcnt(0)"]


def test_buffer_and_global_loads_share_a_counter():
    values = np.arange(256, dtype=np.uint32)
    lines, out = run_case("mixed_load_waits", values)
    assert (out == (LANES * LANES ^ LANES + 64) * (LANES + 128)).all()
    assert vector_waits(lines) == ["vmcnt(2)", "vmcnt(1)", "vmcnt(0)"]


def test_two_guarded_stores_share_one_wait():
    lines, out = run_case("repeated_wait", LANES + 1, outputs=128)
    assert (out[:64] == np.where(LANES < 40, LANES + 1, 0)).all()
    assert (out[64:] == np.where(LANES > 20, LANES + 1, 0)).all()
    assert vector_waits(lines) == ["vmcnt(0)"]


def test_the_flag_store_waits_for_the_write_back():
    data = np.zeros(64, np.uint32)
    lines, flags = run_case("writeback_wait", data)
    assert (data == LANES).all() and (flags == 1).all()
    assert "vmcnt(0)" in vector_waits(between(lines, "buffer_wbl2", "global_store"))


def test_spills_are_reported_with_their_cause():
    remarks = []
    code = build(CASES / "spill_default_workgroup.ll", "gfx942", show=remarks.append)
    values = np.arange(10240, dtype=np.uint32)
    out = np.zeros_like(values)
    launch(code, values, out)
    assert (out == values).all()
    assert "1024" in remarks[0] and "128 registers" in remarks[0]


def opencl_to_ir(name, *flags):
    command = ["clang-22", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O3"]
    command += ["-S", "-emit-llvm", *flags, str(CASES / name), "-o", "-"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def from_opencl(name, *flags):
    return build(opencl_to_ir(name, *flags), None)


def registers_of(code):
    return code.kernels["k"].metadata[".vgpr_count"]


@pytest.mark.needs("clang-22")
def test_accumulators_stay_in_place():
    code = from_opencl("agpr_copies.cl")
    lines = instructions(code)
    mfmas = [index for index, line in enumerate(lines) if line.startswith("v_mfma")]
    assert not any(line.startswith("v_accvgpr") for line in lines[mfmas[0] : mfmas[-1]])
    assert count(code, "scratch_") == 0
    one_more_tile = from_opencl("agpr_copies.cl", "-DTILES=16")
    assert registers_of(code) <= registers_of(one_more_tile) <= 252 + 96
    out = np.zeros(16 * 64 * 16, np.float32)
    launch(code, np.ones(2 * 128 * 4, np.float16), out, np.int32(2))
    assert (
        out.reshape(16, -1) == np.float32([16 * (i + 1) for i in range(15)] + [12])[:, None]
    ).all()


@pytest.mark.needs("clang-22")
def test_a_column_held_in_registers_and_scratch():
    values = np.arange(600 * 64, dtype=np.uint32).reshape(600, 64) * np.uint32(2654435761)
    out = np.zeros_like(values)
    launch(from_opencl("compile_time_growth.cl", "-DN=600"), values, out)
    digest = np.zeros(64, np.uint32)
    for row in values:
        digest = digest * np.uint32(31) + row
    assert (out == values ^ digest).all()


@pytest.mark.needs("clang-22")
def test_the_compilers_work_grows_in_step_with_the_column():
    small, large = (opencl_to_ir("compile_time_growth.cl", f"-DN={n}") for n in (550, 1650))
    wavesmith.compile(small)  # for the imports
    calls = []
    for text in (small, large):
        with cProfile.Profile() as profile:
            wavesmith.compile(text)
        calls.append(sum(entry.callcount for entry in profile.getstats()))
    assert calls[1] < 4.5 * calls[0]  # 3 is linear, and 9 quadratic
