"""Source lines in assembly, findings and refusals."""

import io
import json
import pickle
import re
import subprocess

import pytest
from elftools.elf.elffile import ELFFile

import wavesmith
from wavesmith.checker.report import format_report
from wavesmith.debuginfo.metadata import DebugMetadata

IR = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) !dbg !3 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(1) %in, i32 %t, !dbg !6
  %x = load float, ptr addrspace(1) %p, !dbg !6
  %y = fmul float %x, %x, !dbg !7
  store float %y, ptr addrspace(1) %out, !dbg !9
  ret void
}
!1 = !DIFile(filename: "main.cl", directory: "/src")
!2 = !DIFile(filename: "util.h", directory: "/src/include")
!3 = distinct !DISubprogram(name: "k, line: 99", scope: !1, file: !1, line: 10)
!4 = distinct !DISubprogram(name: "square", scope: !2, file: !2, line: 2)
!5 = distinct !DILexicalBlock(scope: !3, file: !1, line: 11, column: 1)
!6 = !DILocation(line: 12, column: 13, scope: !5)
!7 = !DILocation(line: 3, column: 7, scope: !4, inlinedAt: !8)
!8 = distinct !DILocation(line: 13, column: 5, scope: !3)
!9 = !DILocation(line: 14, scope: !3)
"""
SQUARE = "util.h:3:7, inlined at main.cl:13:5"
OPENCL = """static float square(float x) {
  return x * x;
}
kernel void k(global float *p) {
  int i = __builtin_amdgcn_workitem_id_x();
  p[i] = square(p[i]);
}
"""


def source_of(code, mnemonic):
    routine = code.routines["k"]
    [inst] = [inst for inst in routine.insts() if inst.op.mnemonic.startswith(mnemonic)]
    return code.source_at(routine.section.address + inst.offset_bytes)


def without_waits(code):
    return re.sub(r"\ts_waitcnt vmcnt.*\n", "", code.assembly)


def clang(folder, *options):
    (folder / "k.cl").write_text(OPENCL)
    machine = "-target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O2".split()
    command = ["clang-22", *machine, *options, "k.cl", "-o", "out"]
    subprocess.run(command, cwd=folder, check=True)
    return (folder / "out").read_bytes()


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_compiled_object_knows_its_source_lines(ending):
    code = wavesmith.compile(IR.replace("\n", ending), "gfx942")
    assert str(source_of(code, "v_mul_f32")) == SQUARE
    assert source_of(code, "v_mul_f32").position.path == "/src/include/util.h"
    assert str(source_of(code, "global_store")) == "main.cl:14"
    assert source_of(code, "s_endpgm") is None


def test_debug_metadata_changes_no_byte_and_its_absence_prints_nothing():
    plain = wavesmith.compile(re.sub(r",? !dbg !\d", "", IR), "gfx1100")
    assert bytes(plain) == bytes(wavesmith.compile(IR, "gfx1100"))
    assert ".loc" not in plain.assembly and ".file" not in plain.assembly


def test_printed_assembly_keeps_every_location():
    code = wavesmith.compile(IR, "gfx942")
    again = wavesmith.compile(code.assembly)
    routine = code.routines["k"]
    addresses = [routine.section.address + inst.offset_bytes for inst in routine.insts()]
    assert bytes(again) == bytes(code)
    assert [again.source_at(a) for a in addresses] == [code.source_at(a) for a in addresses]


def test_findings_name_the_source_in_every_format():
    findings = wavesmith.check(without_waits(wavesmith.compile(IR, "gfx942")), notes=False)
    assert [str(each.source) for each in pickle.loads(pickle.dumps(findings))] == [SQUARE]
    text = format_report(findings, [], "text")
    assert f"  from {SQUARE}\n" in text and "<- issued, from main.cl:12:13" in text
    source = json.loads(format_report(findings, [], "json"))["findings"][0]["source"]
    assert (source["file"], source["line"], source["inlined_at"][0]["line"]) == ("util.h", 3, 13)
    assert "file:///src/include/util.h" in format_report(findings, [], "sarif")


def test_a_loc_holds_through_macros_and_not_from_a_skipped_branch():
    text = """.file 1 "a.cl"
.macro use
  v_mov_b32 v1, v0
.endm
  .loc 1 5 2 prologue_end
  global_load_dword v0, v[2:3], off
  .loc 1 6
.if 0
  .loc 1 7
.endif
  use
  s_endpgm
"""
    [finding] = wavesmith.check(text, "gfx942")
    assert str(finding.source) == "a.cl:6"


@pytest.mark.parametrize("directives", [".loc 9 1 1", ".loc", '.file 1 "\\q"\n.loc 1 1', ".file 1"])
def test_directives_that_make_no_sense_give_no_location(directives):
    code = wavesmith.compile(f"{directives}\nk:\n s_endpgm\n", "gfx942")
    [text] = [section for section in code.sections if section.name == ".text"]
    assert code.source_at(text.address) is None


@pytest.mark.parametrize(
    "old, new, ending",
    [
        ("fmul float %x, %x", "call float @missing(float %x)", SQUARE),
        ("fmul float %x, %x", "va_arg ptr null, float", SQUARE),
        ("%out) !dbg", '%out) "target-features"="+wavefrontsize32" !dbg', "main.cl:10"),
    ],
)
def test_refusals_name_the_source(old, new, ending):
    with pytest.raises(wavesmith.Unsupported) as refusal:
        wavesmith.compile(IR.replace(old, new), "gfx942")
    assert refusal.value.message.endswith(f" (from {ending})")


def test_a_refused_instruction_with_no_line_borrows_the_next_ones():
    with pytest.raises(wavesmith.Unsupported, match=r"\(near main.cl:12:13\)"):
        wavesmith.compile(IR.replace("@llvm.amdgcn.workitem.id.x", "@missing"), "gfx942")


def test_odd_metadata():
    cycle = DebugMetadata(IR.replace("column: 5, scope: !3", "scope: !3, inlinedAt: !7"))
    assert cycle.locate(6).position.line == 3
    assert str(DebugMetadata(IR.replace("line: 3,", "line: 0,")).locate(6)) == "main.cl:13:5"
    assert DebugMetadata(IR.replace("!5 =", "!50 =")).locate(5) is None
    assert DebugMetadata(IR.replace("id.x()", "id.x() ; !dbg !6")).locate(3) is None
    switch = "switch i32 0, label %a [\n i32 1, label %b\n ], !dbg !9\n"
    assert str(DebugMetadata(switch + IR).locate(1)) == "main.cl:14"


@pytest.mark.needs("llvm-mc-22", "ld.lld-22")
@pytest.mark.parametrize("name", ["util.h", r"a\22\0A.err\5C\C3\A9 wavesmith: allow x @[ b:1 ]"])
def test_llvm_accepts_the_assembly_and_its_line_table_reads_back(tmp_path, name):
    code = wavesmith.compile(IR.replace("util.h", name), "gfx942")
    assert wavesmith.check(code.assembly, notes=False) == []
    assemble = "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -o k.o".split()
    subprocess.run(assemble, input=code.assembly.encode(), cwd=tmp_path, check=True)
    subprocess.run("ld.lld-22 -shared k.o -o k.hsaco".split(), cwd=tmp_path, check=True)
    theirs = source_of(wavesmith.load(tmp_path / "k.hsaco"), "v_mul_f32")
    assert theirs.position == source_of(code, "v_mul_f32").position


@pytest.mark.needs("clang-22")
@pytest.mark.parametrize("option", ["-g", "-gline-tables-only"])
@pytest.mark.parametrize("form", [["-S", "-emit-llvm"], ["-S"]])
def test_clangs_ir_and_assembly(tmp_path, option, form):
    code = wavesmith.compile(clang(tmp_path, option, *form).decode())
    assert str(source_of(code, "v_mul_f32")).startswith("k.cl:2:12, inlined at k.cl:6:10")


@pytest.mark.needs("clang-22", "ld.lld-22")
@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_clangs_code_object_and_a_damaged_one(tmp_path, version):
    data = clang(tmp_path, version)
    position = source_of(wavesmith.load(data), "v_mul_f32").position
    assert (position.path, position.line) == (str(tmp_path / "k.cl"), 2)
    table = ELFFile(io.BytesIO(data)).get_section_by_name(".debug_line").data()
    damaged = data.replace(table, table[:6] + b"\xff" * (len(table) - 6))
    assert source_of(wavesmith.load(damaged), "v_mul_f32") is None
