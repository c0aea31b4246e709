from pathlib import Path

import pytest

from bench import llvm
from bench.encoding import differences
from wavesmith.assembler import assemble
from wavesmith.codeobject.reader import CodeObject

CASES = sorted((Path(__file__).parents[1] / "cases").glob("*.s"))

MACROS = """\
.macro load reg
  global_load_dword \\reg, v0, s[0:1] ; wavesmith: allow wait
.endm
.rept 2
  load v1
.endr
.long 0xbf810000 // s_endpgm
"""


def test_instruction_is_traced_through_its_expansions():
    assembly = assemble(MACROS, "gfx942", "k.s")
    (routine,) = assembly.routines().values()
    insts = routine.insts()
    assert [(inst.op.base, inst.line) for inst in insts] == [
        ("global_load_dword", 2),
        ("global_load_dword", 2),
        ("s_endpgm", 7),
    ]
    statement = assembly.statement_at(routine.section.address + insts[1].offset_bytes)
    assert statement.line.file == "k.s"
    assert statement.line.text.strip() == "global_load_dword v1, v0, s[0:1]"
    assert statement.line.comment == "wavesmith: allow wait"
    assert [(e.name, e.line.number) for e in statement.expansions()] == [("load", 5), (".rept", 4)]


def test_each_piece_of_a_snippet_is_a_routine():
    text = "s_nop 0\ns_endpgm\nsecond: s_mov_b32 s0, elsewhere@rel32@lo\n.section .text.b\ns_nop 1"
    routines = assemble(text, "gfx1100").routines()
    assert [inst.line for routine in routines.values() for inst in routine.insts()] == [1, 2, 3, 5]
    assert "second" in routines


def test_descriptor_chooses_the_wave_size():
    text = """k: v_cmp_eq_u32 vcc, 0, v0
        s_endpgm
        .rodata
        .amdhsa_kernel k
          .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
          .amdhsa_next_free_sgpr 0
          .amdhsa_wavefront_size32 0
        .end_amdhsa_kernel"""
    assembly = assemble(text, "gfx1100")
    assert assembly.code().kernels["k"].total_vgprs == 4
    assert assembly.routines()["k"].insts()[0].defs[0].size == 2


@pytest.mark.needs("llvm-mc-22", "ld.lld-22")
@pytest.mark.parametrize("path", CASES[::3], ids=lambda path: path.name)
def test_case_assembles_as_with_llvm_mc(path):
    code = assemble(path.read_text()).code()
    assert differences(code, CodeObject(llvm.assemble(path.read_text(), code.target.name))) == []
