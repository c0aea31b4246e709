"""Each text must assemble as its plain spelling does, and as llvm-mc assembles it."""

import pytest

from bench import llvm
from bench.encoding import differences
from wavesmith.assembler import assemble
from wavesmith.codeobject.reader import CodeObject


def nops(*counts):
    return "\n".join(f"s_nop {count}" for count in counts)


CASES = {
    "comments": ("s_nop 1 ; a\ns_nop 2 // b\n# c\n/* d\n; */ s_nop /* e\n */ 3", nops(1, 2, 3)),
    "comment markers in strings": (".ascii \"a;/*\"\n.byte ';', 0, 0, 0", ".long 0x2a2f3b61, 59"),
    "set and assign": (".set a, 2\nb = a + 1\ns_nop b\n.equ b, b * 2\ns_nop b", nops(3, 6)),
    "register ranges": (
        "a = 3\nv_mfma_f32_4x4x4_16b_f16 acc[0:3], v[a+1:a+2], v[2*a:2*a+1], acc[a-3:a]",
        "v_mfma_f32_4x4x4_16b_f16 a[0:3], v[4:5], v[6:7], a[0:3]",
    ),
    "same text after a new value": (
        "r = 1\nv_mov_b32 v[r], 0\nr = 2\nv_mov_b32 v[r], 0",
        "v_mov_b32 v1, 0\nv_mov_b32 v2, 0",
    ),
    "precedence": (".long 1 + 2 | 4, 1 << 2 * 2, -7 / 2, 2 < 3", ".long 7, 8, -3, -1"),
    "name set from a later one": (".set a, b + 1\n.set b, 2\nv_mov_b32 v[a], 0", "v_mov_b32 v3, 0"),
    "later name takes its first value": (".long x\nx = 1\nx = 2\n.long x", ".long 1, 2"),
    "macro arguments": (
        ".macro m a, b=5 c:req\ns_nop \\a\ns_nop \\b\ns_nop \\c\n.endm\n"
        "m 1 2 3\nm 1 + 1,, (1 + 2)\nm c=4, a=0",
        nops(1, 2, 3, 2, 5, 3, 0, 5, 4),
    ),
    "vararg": (
        ".macro m op, rest:vararg\n\\op\\()_b32 \\rest\n.endm\nm v_and, v0, v1, v2",
        "v_and_b32 v0, v1, v2",
    ),
    "quoted argument": ('.macro m text\n\\text\n.endm\nm "s_nop 3"', nops(3)),
    "recursion and exitm": (
        ".macro down n\n.if \\n == 0\n.exitm\n.endif\ns_nop \\n\ndown (\\n-1)\n.endm\ndown 3",
        nops(3, 2, 1),
    ),
    "macro defines a macro": (
        ".macro outer n\n.macro m\\n\ns_nop \\n\n.endm\n.endm\nouter 4\nm4\n.purgem m4\nouter 4",
        nops(4),
    ),
    "macro hides an instruction": (".macro s_barrier\ns_nop 9\n.endm\ns_barrier", nops(9)),
    "unique labels": (
        ".macro spin\n.Ll\\@: s_cbranch_scc0 .Ll\\@\n.endm\nspin\nspin",
        "s_cbranch_scc0 -1\ns_cbranch_scc0 -1",
    ),
    "altmacro": (
        ".altmacro\n.macro m n, text\nv_mov_b32 v\\n, n\ntext\n.endm\ni = 2\nm %i+1, <s_nop 7>",
        "v_mov_b32 v3, 3\ns_nop 7",
    ),
    "rept": (
        "i = 0\n.rept 2\n.rept 2\ns_nop i\ni = i + 1\n.endr\n.endr\n.rept 0\nx\n.endr",
        nops(0, 1, 2, 3),
    ),
    "rept counter": (".rept 3\ns_nop \\+\n.endr", nops(0, 1, 2)),
    "irp": (".irp n, 4, 5\ns_nop \\n\n.endr\n.irpc n, 67\ns_nop \\n\n.endr", nops(4, 5, 6, 7)),
    "conditions": (
        ".if 0\n.if 1\nbad\n.else\nbad\n.endif\n.elseif 0\nbad\n.elseif 2\ns_nop 1\n.else\nbad\n"
        ".endif\n.ifndef x\ns_nop 2\n.endif\n.ifb\ns_nop 3\n.endif\n.ifc a, b\n.else\ns_nop 4\n"
        '.endif\n.ifeqs "a", "a"\ns_nop 5\n.endif\n.iflt -1\ns_nop 6\n.endif',
        nops(1, 2, 3, 4, 5, 6),
    ),
    "numbered labels": (
        "1: s_branch 1f\ns_branch 1b\n1: a: s_branch 1b",
        "s_branch 1\ns_branch -2\ns_branch -1",
    ),
    "far branch": (
        "s_getpc_b64 s[0:1]\n.La: s_add_u32 s0, s0, (.Lb-.La)&4294967295\n"
        ".Lb: s_addc_u32 s1, s1, (.La-.Lb)>>32",
        "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, lit(8)\ns_addc_u32 s1, s1, lit(0xffffffff)",
    ),
    "bare label is pc-relative": ("s_add_i32 s0, a, 4\na:", "s_add_i32 s0, lit(4), 4"),
    "label distance as a count": ("a: s_nop 0\nb:\n.fill (b-a)/2, 2, 7", "s_nop 0\n.short 7, 7"),
    "alignment in code": ("s_nop 1\n.p2align 4\ns_nop 2\n.balign 8", nops(1, 0, 0, 0, 2, 0)),
    "alignment with a limit": (".long 1\n.p2align 4,,8\n.p2alignl 3, 5", ".long 1, 5"),
    "data": (
        '.asciz "a\\n\\101"\n.float 1.5\n.double -2\n.skip 2, 9\n.zero 2\n.org 24, 1',
        ".long 0x410a61, 0x3fc00000, 0, 0xc0000000, 0x909, 0x01010101",
    ),
    "sections": (
        "s_nop 1\n.pushsection .debug_info\n.uleb128 3\n.popsection\ns_nop 2\n"
        '.section .comment,""\n.previous\ns_nop 3',
        nops(1, 2, 3),
    ),
    "debug directives": (
        '.file 1 "a.cl"\n.cfi_sections .debug_frame\n.cfi_startproc\n'
        ".loc 1 2 3\ns_nop 1\n.cfi_endproc",
        nops(1),
    ),
    "register counters": (
        "v_mov_b32 v7, s3\n.long .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr\n"
        ".long .amdgcn.gfx_generation_number, .amdgcn.gfx_generation_minor",
        "v_mov_b32 v7, s3\n.long 8, 4, 9, 4",
    ),
    "functions": (
        ".long max(1, x), or(1, 4), alignto(5, 4), totalnumvgprs(2, 5), extrasgprs(1, 0, 1)\nx = 3",
        ".long 3, 5, 8, 10, 6",
    ),
    "end": ("s_nop 1\n.end\nnot assembly", nops(1)),
}


def code_bytes(text):
    (section,) = assemble(text, "gfx942").code().sections
    return section.data.hex(" ", 4)


@pytest.mark.parametrize("name", CASES)
def test_same_as_its_plain_spelling(name):
    text, plain = CASES[name]
    assert code_bytes(text) == code_bytes(plain)


@pytest.mark.parametrize("name", CASES)
def test_line_endings_and_bom_change_nothing(name):
    text, _ = CASES[name]
    assert code_bytes("\ufeff" + text.replace("\n", "\t\r\n\t")) == code_bytes(text)


def test_letter_case_of_directives_and_mnemonics():
    assert code_bytes(".REPT 2\n.IF 1\nS_NOP 1\n.ENDIF\n.ENDR") == code_bytes(nops(1, 1))


@pytest.mark.needs("llvm-mc-22", "ld.lld-22")
@pytest.mark.parametrize("name", CASES)
def test_same_as_llvm_mc(name):
    text, _ = CASES[name]
    theirs = CodeObject(llvm.assemble(text + "\n", "gfx942"))
    assert differences(assemble(text, "gfx942").code(), theirs) == []


def test_include_and_defines(tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "a.s").write_text('.include "b.s"\n')
    (tmp_path / "inc" / "b.s").write_text('s_nop N\n.incbin "raw", 1, 4\n')
    (tmp_path / "inc" / "raw").write_bytes(b"\0\1\0\0\0\7")
    assembly = assemble('.include "a.s"', "gfx942", "", [str(tmp_path / "inc")], {"N": 5})
    assert assembly.code().sections[0].data.hex(" ", 4) == code_bytes("s_nop 5\n.long 1")
