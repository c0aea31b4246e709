"""What virtual registers promise, on small kernels."""

import re

import numpy as np
import pytest

import wavesmith
from tests.virtual.kernels import TARGETS, WAVES, build, errors, kernel, run
from wavesmith.codeobject.validate import validate_object

START = """
  .sreg %p[4]
  .vreg %at, %x, %y
  .mreg %saved, %m
  s_load_dwordx4 %p, s[0:1], 0
  v_and_b32 %at, 0x3ff, v0
  v_lshlrev_b32 %at, 2, %at
  global_load_dword %x, %at, %p[0:1]
"""
END = """
  global_store_dword %at, %y, %p[2:3]
  s_endpgm
"""
DATA = np.arange(128) * 7 % 128


def text_of(code):
    return [line.strip() for line in code.assembly.partition(".section")[0].splitlines()]


@pytest.mark.parametrize("target, wave", WAVES)
def test_inactive_lanes_keep_their_values(target, wave):
    body = """
      v_mov_b32 %y, 1000
      v_cmp_lt_u32 %m, %x, 50
      s_and_saveexec_bW %saved, %m
      add %y, %x, %x
      s_mov_bW EXEC, %saved
    """
    code = build(START + body + END, target, wave)
    assert (run(code, DATA, 128, 128) == np.where(DATA < 50, 2 * DATA, 1000)).all()
    assert errors(code) == validate_object(code) == []
    assert code.kernels["k"].vgprs <= 4


@pytest.mark.parametrize("target", TARGETS)
def test_accesses_to_lds_end_before_a_barrier(target):
    barrier = "s_barrier_signal -1\ns_barrier_wait -1" if target == "gfx1201" else "s_barrier"
    body = f"ds_write_b32 %at, %x\n{barrier}\nv_xor_b32 %y, 256, %at\nds_read_b32 %y, %y"
    code = build(START + body + END, target, descriptor=".amdhsa_group_segment_fixed_size 512")
    assert (run(code, DATA, 128, 128) == DATA[np.arange(128) ^ 64]).all()
    assert errors(code) == []


def test_a_wait_just_before_a_barrier_is_the_authors_choice():
    body = "ds_write_b32 %at, %x\nds_read_b32 %y, %at\ns_waitcnt lgkmcnt(1)\ns_barrier"
    lines = text_of(wavesmith.compile(kernel(START + body + END)))
    assert lines[lines.index("s_barrier") - 1] == "s_waitcnt lgkmcnt(1)"


def loop_of_temporaries(first, between):
    """Forty registers, each written and read once a trip."""
    return f"""{START}
      .sreg %trips
      .vreg %t[40]
      v_mov_b32 %y, 0
      s_mov_b32 %trips, 2
      v_cmp_lt_u32 vcc, 9, %x
      s_and_saveexec_b64 %saved, vcc
    1:
      i = 0
      .rept 40
        {first}
        v_add_u32 %t[i], i, %x
        {between}
        v_add_u32 %y, %y, %t[i]
        i = i + 1
      .endr
      s_sub_u32 %trips, %trips, 1
      s_cbranch_scc0 1b
      s_mov_b64 exec, %saved
    {END}"""


@pytest.mark.parametrize(
    "first, between, stays_live",
    [
        ("", "", False),
        ("", "s_and_b64 exec, exec, vcc", False),
        ("", "s_mov_b64 exec, vcc", True),
        (".undef %t[i]", "s_mov_b64 exec, vcc", False),
    ],
)
def test_a_write_keeps_its_old_value_only_if_that_can_be_seen(first, between, stays_live):
    code = build(loop_of_temporaries(first, between))
    assert (run(code, DATA, 64, 64) == np.where(DATA > 9, 3 * (40 * DATA + 780), 0)[:64]).all()
    assert (code.kernels["k"].vgprs > 40) == stays_live


def test_pinned_registers_stay_and_launch_registers_are_used_again():
    body = "v_mov_b32 v1, %x\ns_mov_b32 s2, 5\nv_add_u32 %y, s2, %x\nv_add_u32 %y, v1, %y"
    code = build(START + body + END)
    assert (run(code, DATA, 64, 64) == 2 * DATA[:64] + 5).all()
    assert "s_mov_b32 s2, 5" in text_of(code)
    assert sum(bool(re.match(r"\w+ v1,", line)) for line in text_of(code)) == 1
    assert code.kernels["k"].vgprs <= 4


def test_the_kernels_own_label_may_start_a_loop():
    body = f"{START}v_add_u32 %y, 1, %x\n{END}".replace("s_endpgm", "s_cbranch_execz k\ns_endpgm")
    assert (run(build(body), DATA, 64, 64) == DATA[:64] + 1).all()


@pytest.mark.parametrize("target", ["gfx942", "gfx1201"])
def test_a_relative_address_follows_the_code(target):
    filler = "\n".join(f"s_mov_b32 %many[{n}], %p[0]" for n in range(40))
    body = f"""
      .allocate max_sgprs=24
      .sreg %pc[2], %many[40]
      s_getpc_b64 %pc
      {filler}
      s_add_u32 %pc[0], %pc[0], table@rel32@lo+164
      s_addc_u32 %pc[1], %pc[1], table@rel32@hi+172
      global_load_dword %y, %at, %pc
      .irp n, {", ".join(map(str, range(40)))}
        s_cmp_eq_u32 %many[\\n], 0
      .endr
    """
    table = ".pushsection .rodata\n.p2align 2\ntable: .long 11, 22, 33, 44\n.popsection"
    code = build(START + body + END + table, target)
    assert code.kernels["k"].sgpr_spills > 0
    assert run(code, DATA, 4, 4).tolist() == [11, 22, 33, 44]


def test_a_half_gets_a_long_encoding_in_a_high_register():
    pins = "\n".join(f"v_mov_b32 v{n}, 0" for n in range(1, 140))
    body = f"{pins}\nv_mov_b32 %y, 0x12340000\nv_mov_b16 %y.l, %x.l"
    code = build(START + body + END, "gfx1201")
    assert (run(code, DATA, 32, 32) == 0x12340000 + DATA[:32]).all()


def test_a_clause_stays_unless_something_comes_between_its_members():
    loads = "s_clause 1\nglobal_load_b32 %y, %at, %p[0:1]\nglobal_load_b32 %x, {}, %p[0:1]"
    for address, stays in [("%at", True), ("%y", False)]:
        code = build(START + loads.format(address) + END, "gfx1100")
        assert any(line.startswith("s_clause") for line in text_of(code)) == stays


def test_a_remainder_is_not_a_register():
    body = "n = 4\nv_add_u32 %y, 7 %n + 7%n, %x"
    assert (run(build(START + body + END), DATA, 64, 64) == DATA[:64] + 6).all()


def test_another_kernel_in_the_file_is_left_alone():
    other = """
    .text
    .p2align 8
    other:
      global_load_dword v1, v0, s[0:1]
      v_mov_b32 v2, v1
      s_endpgm
    .size other, . - other
    .rodata
    .p2align 6
    .amdhsa_kernel other
      .amdhsa_next_free_vgpr 40
      .amdhsa_next_free_sgpr 8
      .amdhsa_accum_offset 40
    .end_amdhsa_kernel
    """
    code = wavesmith.compile(kernel(START + "v_mov_b32 %y, %x" + END) + other)
    assert code.kernels["other"].descriptor["next_free_vgpr"] == 40
    assert [each.kernel for each in wavesmith.check(code, notes=False)] == ["other"]


def test_line_endings_a_bom_and_letter_case_make_no_difference():
    text = kernel(START + ".allocate schedule=1\nv_mov_b32 %y, %x ; %z" + END)
    varied = text.replace("\n", "\r\n").replace("  ", "\t").replace("schedule", "Schedule")
    varied = "\ufeff" + varied.replace(".vreg", ".VREG").replace("v_and_b32", "V_AND_B32")
    assert bytes(wavesmith.compile(varied)) == bytes(wavesmith.compile(text))
