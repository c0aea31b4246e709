import pickle
import random
from pathlib import Path

import pytest

from bench import llvm
from bench.encoding import differences, reassembly_faults
from wavesmith.assembler import assemble
from wavesmith.cli.main import main
from wavesmith.codeobject.listing import FIXED_DISTANCE
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import InputError, Unsupported

CASE = (Path(__file__).parents[1] / "cases" / "wait_on_one_path_gfx942.ok.s").read_text()

CALLS = """
target triple = "amdgcn-amd-amdhsa"
@table = private addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@shared = addrspace(1) global i32 5
@pointer = protected addrspace(1) global ptr addrspace(1) @shared

define internal i32 @near(i32 %i) noinline {
  %p = getelementptr i32, ptr addrspace(4) @table, i32 %i
  %v = load i32, ptr addrspace(4) %p
  ret i32 %v
}
define i32 @looked_up(i32 %i) noinline {
  %v = tail call i32 @near(i32 %i)
  ret i32 %v
}
define amdgpu_kernel void @k(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %v = call i32 @looked_up(i32 %i)
  store volatile i32 %v, ptr addrspace(1) @shared
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
"""

VERSION_FLAG = """
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 VERSION}
"""

# Tensile's far branch, over data, to a function symbol of size 0 that is only a label.
HAND_WRITTEN = """
.type k,@function
k:  s_getpc_b64 s[0:1]
    s_add_i32 s2, there, 4
    s_add_u32 s0, s0, s2
    s_addc_u32 s1, s1, 0
    s_setpc_b64 s[0:1]
    .long 0xd1c00000
.type there,@function
there:
    s_cbranch_scc0 there
    s_setpc_b64 s[8:9]
"""


def test_kernel_facts():
    code = assemble(CASE).code()
    kernel = code.kernels["k"]
    assert (kernel.vgprs, kernel.agprs, kernel.sgprs, kernel.wave_size) == (32, 0, 22, 64)
    assert (kernel.kernarg_bytes, kernel.max_group_size, len(kernel.args)) == (16, 64, 2)
    assert kernel.descriptor["user_sgpr_count"] == 2
    assert kernel.entry_address == code.symbols["k"].address
    assert bytes(pickle.loads(pickle.dumps(code))) == bytes(code)


def test_assembly_is_printed_once_and_only_on_request():
    texts = iter(["first", "second"])
    code = CodeObject(b"", lambda: next(texts))
    assert (code.assembly, code.assembly) == ("first", "first")


def test_version_3_spells_its_settings_in_single_bits():
    data = bytearray(bytes(assemble("s_endpgm", "gfx90a").code()))
    data[8], data[49] = 1, 0x01
    code = CodeObject(data)
    assert (code.version, code.target.id) == (3, "gfx90a:sramecc-:xnack+")


def test_hand_written_far_branch():
    (routine,) = assemble(HAND_WRITTEN, "gfx942").code().routines.values()
    assert [[s.name for s in block.succs] for block in routine.code.blocks[:1]] == [["there"]]
    assert [inst.offset_bytes for inst in routine.insts()] == [0, 4, 12, 16, 20, 28, 32]
    assert routine.gaps == [(32, "the target of s_setpc_b64 is not known")]


def test_address_that_differs_between_paths_is_not_followed():
    text = """s_getpc_b64 s[0:1]
        s_cbranch_scc0 1f
        s_add_u32 s0, s0, 4
        1: s_setpc_b64 s[0:1]"""
    (routine,) = assemble(text, "gfx942").routines().values()
    assert [offset for offset, _ in routine.gaps] == [12]


def test_callee_is_followed_through_a_spill():
    text = """s_getpc_b64 s[0:1]
        s_add_u32 s0, s0, f@rel32@lo+4
        s_addc_u32 s1, s1, f@rel32@hi+12
        v_writelane_b32 v9, s0, 0
        v_writelane_b32 v9, s1, 1
        s_mov_b64 s[0:1], 0
        v_readlane_b32 s4, v9, 0
        v_readlane_b32 s5, v9, 1
        s_swappc_b64 s[6:7], s[4:5]
        s_endpgm
        f: s_setpc_b64 s[6:7]"""
    caller, callee = assemble(text, "gfx942").routines().values()
    assert list(caller.calls.values()) == [callee]
    assert (callee.name, caller.gaps, callee.gaps) == ("f", [], [])


@pytest.mark.needs("llc-22", "llvm-mc-22", "ld.lld-22")
@pytest.mark.parametrize(
    ("target", "version"), [("gfx90a", 4), ("gfx942", 5), ("gfx1100", 6), ("gfx1201", 5)]
)
def test_llcs_object_linked_or_not(tmp_path, target, version):
    flags = VERSION_FLAG.replace("VERSION", str(100 * version))
    llvm.run(*llvm.llc(target), "-filetype=obj", "-o", tmp_path / "k.o", stdin=CALLS + flags)
    code = CodeObject(llvm.compile_ir(CALLS + flags, target))
    assert code.version == version
    assert differences(CodeObject((tmp_path / "k.o").read_bytes()), code) == []
    calls = {name: [f.name for f in r.calls.values()] for name, r in code.routines.items()}
    assert calls == {"k": ["looked_up"], "looked_up": ["near"], "near": []}
    assert not any(routine.gaps for routine in code.routines.values())

    text = llvm.run(*llvm.llc(target), stdin=CALLS + flags)
    assert differences(assemble(text).code(), CodeObject(llvm.assemble(text, target))) == []
    assert reassembly_faults(code, code.disassemble()) == []


@pytest.mark.needs("llc-22", "llvm-mc-22", "ld.lld-22")
def test_disassembly_can_be_edited_like_llcs_own_text():
    def padded(text):
        return assemble(text.replace("\ts_setpc_b64", "\t.fill 99, 4, 0xbf800000\n\ts_setpc_b64"))

    disassembly = CodeObject(llvm.compile_ir(CALLS, "gfx942")).disassemble()
    original = llvm.run(*llvm.llc("gfx942"), stdin=CALLS)
    assert differences(padded(disassembly).code(), padded(original).code()) == []


@pytest.mark.parametrize(
    "text",
    [
        HAND_WRITTEN,
        CASE.replace(".rodata", ".long 1, 1, 1, 1, 1, -1\n.byte 3\n.rodata"),
        "s_branch 1\nv_mov_b32 v0, 0x12345\ninside = .-2\n.globl inside\ns_endpgm",
        "k: s_endpgm\n.rodata\n.type k.kd,@object\nk.kd: .zero 16\n"
        ".quad k@rel64+16\n.fill 40, 1, 255",
        "s_endpgm\n.quad a\n.data\na: .quad a+12, elsewhere\n.comm zeros, 100, 16",
    ],
    ids=["far branch", "data in code", "branch into a literal", "reserved bits", "pointers"],
)
def test_disassembly_of_odd_objects_is_exact(text):
    code = assemble(text, "gfx942").code()
    assert FIXED_DISTANCE not in code.disassemble()
    assert differences(assemble(code.disassemble()).code(), code) == []


def test_disassembly_marks_a_distance_that_it_cannot_name():
    text = "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, s5\ns_endpgm"
    assert FIXED_DISTANCE in assemble(text, "gfx942").code().disassemble()


def test_undefined_symbol_can_be_read_but_not_loaded():
    code = assemble("s_add_u32 s0, s0, elsewhere@rel32@lo+4", "gfx942").partial
    assert "elsewhere@rel32@lo+4" in code.disassemble()
    with pytest.raises(Unsupported, match="elsewhere"):
        code.image(0x1000)


def test_damaged_objects_raise_only_our_errors():
    data = bytes(assemble(CASE + "\n.data\n.quad k, x").code())
    rng = random.Random(2)
    refused = 0
    for _ in range(400):
        damaged = bytearray(data[: rng.choice([len(data)] * 9 + [rng.randrange(len(data))])])
        for _ in range(4 if damaged else 0):
            damaged[rng.randrange(len(damaged))] = rng.choice([0, 1, 128, 255, rng.randrange(256)])
        try:
            CodeObject(damaged).disassemble()
        except (InputError, Unsupported):
            refused += 1
    assert 50 < refused < 400


def test_disasm_command(tmp_path, capsys):
    code, source, output = assemble(CASE).code(), tmp_path / "k.hsaco", tmp_path / "k.s"
    source.write_bytes(bytes(code))
    assert main(["disasm", str(source), "-o", str(output)]) == 0
    assert differences(assemble(output.read_text()).code(), code) == []

    written = output.read_text()
    source.write_bytes(bytes(code)[:500])
    assert main(["disasm", str(source), "-o", str(output)]) == 2
    assert f"{source}: " in capsys.readouterr().err
    assert output.read_text() == written
