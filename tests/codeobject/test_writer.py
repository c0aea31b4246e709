import subprocess
import sys

import pytest

from bench import llvm
from bench.encoding import differences, objdump_faults, reassembly_faults
from wavesmith.assembler import assemble
from wavesmith.assembler.inline import parse_inline
from wavesmith.codeobject.branches import needs_far_branches, relax_branches
from wavesmith.codeobject.descriptor import total_sgprs
from wavesmith.codeobject.printer import print_program
from wavesmith.codeobject.program import Kernel, Program, Variable
from wavesmith.codeobject.reader import CodeObject
from wavesmith.codeobject.validate import validate_object
from wavesmith.codeobject.writer import write_object
from wavesmith.errors import BranchTooFar, InputError, Unsupported
from wavesmith.ir.core import Block, Function, Inst, Label
from wavesmith.ir.operands import Def, Imm, Symbol, Use
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import TARGET_NAMES, find_target

needs_llvm = pytest.mark.needs("llvm-mc-22", "ld.lld-22", "llvm-objdump-22")
BASE = 0x7F12_3400_0000
HOSTILE = [
    'a b";c\\ /* //',
    "a b; /* //",
    "v0",
    "vcc",
    "123",
    "true",
    "y",
    "é☃",
    ".LBB0_1",
    ".str",
    "x: {y} #",
    "-",
]


def function(name, target, *blocks):
    """Each block is a list of instructions, then maybe a branch and the block that it goes to."""
    code = Function(name)
    code.set_blocks([Block(f"b{index}") for index in range(len(blocks))])
    for block, (insts, *branch) in zip(code.blocks, blocks, strict=True):
        block.insts = list(insts)
        if branch:
            goal = code.blocks[branch[1]]
            block.insts.append(Inst(opcodes(target)[branch[0]], [], [Label(goal)]))
            block.succs.append(goal)
        if block is not code.blocks[-1] and branch[:1] != ["s_branch"]:
            block.succs.append(code.blocks[block.index + 1])
        for successor in block.succs:
            successor.preds.append(block)
    return code


def end(target):
    return [Inst(opcodes(target)["s_endpgm"], [], [Imm(0, 16)])]


def kernel(code, target, **more):
    directives = {"next_free_vgpr": 8, "next_free_sgpr": 20, "user_sgpr_count": 15, **more}
    if target.has("agprs"):
        directives["accum_offset"] = 8
    metadata = {
        ".name": code.name,
        ".symbol": code.name + ".kd",
        ".args": [{".name": code.name, ".offset": 0, ".size": 8, ".value_kind": "by_value"}],
        ".kernarg_segment_size": 8,
        ".kernarg_segment_align": 8,
        ".group_segment_fixed_size": 0,
        ".private_segment_fixed_size": 0,
        ".wavefront_size": target.wave_size,
        ".sgpr_count": total_sgprs(directives, target),
        ".vgpr_count": 8,
        ".max_flat_workgroup_size": 256,
        ".uses_dynamic_stack": False,
    }
    return Kernel(code, directives, metadata)


def address_of(name, target):
    table = opcodes(target)
    return [
        Inst(table["s_getpc_b64"], [Def(0, 2)], []),
        Inst(table["s_sext_i32_i16"], [Def(1)], [Use(1)]),
        Inst(table["s_add_u32"], [Def(0)], [Use(0), Symbol(name, "rel32@lo", 8)]),
        Inst(table["s_addc_u32"], [Def(1)], [Use(1), Symbol(name, "rel32@hi", 16)]),
    ]


def sample_program(target, kernel_names=("first", "second"), table_name="table", version=5):
    program = Program(target, version)
    for name in kernel_names:
        loop = (parse_inline("v_mov_b32 v1, 0x1234", target), "s_cbranch_scc1", 1)
        code = function(name, target, (address_of(table_name, target),), loop, (end(target),))
        program.kernels.append(kernel(code, target))
    table = Variable(table_name, bytes(range(40)) + bytes(50), 16)
    pointers = Variable("pointers", b"\xff" * 24, 8)
    pointers.pointers = [(16, "zeros", 0), (0, table_name, 3)]
    zeros, counter = Variable("zeros", bytes(5000), 4), Variable("counter", b"\1\0\0\0", 4)
    zeros.writable = counter.writable = counter.exported = True
    program.variables = [table, pointers, zeros, counter]
    return program


def test_loaded_image_has_the_data_where_code_and_pointers_expect_it():
    code = CodeObject(write_object(sample_program(find_target("gfx942"))))
    image, symbols = code.image(BASE), code.symbols
    table, pointers = symbols["table"].address, symbols["pointers"].address
    assert image[table : table + 40] == bytes(range(40))
    assert [int.from_bytes(image[pointers + at :][:8], "little") for at in (0, 8, 16)] == [
        BASE + table + 3,
        2**64 - 1,
        BASE + symbols["zeros"].address,
    ]
    low, high = (inst.srcs[1] for inst in code.routines["second"].insts()[2:4])
    assert code.kernels["second"].entry_address + 4 + (high.signed() << 32) + low.bits == table
    rodata = next(section for section in code.sections if section.name == ".rodata")
    assert code.kernels["first"].descriptor_address == rodata.address
    assert validate_object(code) == []


@needs_llvm
@pytest.mark.parametrize(
    ("id", "wave_size", "version"),
    [(name, 0, 5) for name in TARGET_NAMES]
    + [("gfx942:sramecc+:xnack-", 0, 6), ("gfx90a:xnack-", 0, 6), ("gfx1100", 64, 6)],
)
def test_llvm_makes_the_same_object_of_the_printed_text(id, wave_size, version):
    program = sample_program(find_target(id, wave_size), version=version)
    code = CodeObject(write_object(program))
    assert (code.target.id, code.target.wave_size) == (id, program.target.wave_size)
    assert reassembly_faults(code, print_program(program)) == []
    assert reassembly_faults(code, code.disassemble()) == []
    assert objdump_faults(code) == []


@pytest.mark.needs("llvm-mc-22", "ld.lld-22", "llvm-readelf-22")
def test_tables_for_the_loader_are_those_of_ld_lld(tmp_path):
    program = sample_program(find_target("gfx942"), [f"k{number}" for number in range(30)])
    (tmp_path / "ours").write_bytes(write_object(program))
    (tmp_path / "theirs").write_bytes(llvm.assemble(print_program(program), "gfx942"))
    options = ["--dynamic", "--elf-hash-histogram", "--notes"]
    ours, theirs = (llvm.run("llvm-readelf-22", *options, tmp_path / n) for n in ("ours", "theirs"))
    assert ours == theirs
    hashed = llvm.run("llvm-readelf-22", "--hash-symbols", tmp_path / "ours")
    assert hashed.count(" k17.kd\n") == 2


@needs_llvm
def test_hostile_names_stay_text():
    target = find_target("gfx1100")
    for program in (
        sample_program(target, [name for name in HOSTILE if name not in (HOSTILE[0], ".LBB0_1")]),
        *(sample_program(target, table_name=name) for name in HOSTILE),
    ):
        assert reassembly_faults(CodeObject(write_object(program)), print_program(program)) == []


def test_name_that_assembly_cannot_hold_is_refused_only_in_assembly():
    program = sample_program(find_target("gfx942"), ["k\ns_trap 2"])
    assert list(CodeObject(write_object(program)).kernels) == ["k\ns_trap 2"]
    with pytest.raises(Unsupported, match="cannot spell"):
        print_program(program)


def test_clashing_and_missing_names():
    target = find_target("gfx942")
    with pytest.raises(InputError, match="first.kd"):
        write_object(sample_program(target, table_name="first.kd"))
    program = sample_program(target)
    del program.variables[0]
    with pytest.raises(InputError, match="'table' is used but never defined"):
        write_object(program)


def test_preloaded_entry_is_256_bytes_in():
    target = find_target("gfx942")
    load = parse_inline("s_load_dwordx2 s[2:3], s[0:1], 0\ns_waitcnt lgkmcnt(0)", target)
    code = function("k", target, (load, "s_branch", 1), (end(target),))
    preload = {"user_sgpr_kernarg_segment_ptr": 1, "user_sgpr_kernarg_preload_length": 2}
    program = Program(target, 5)
    program.kernels = [kernel(code, target, **preload)]
    program.kernels[0].preloaded_entry = code.blocks[1]
    written = CodeObject(write_object(program))
    assert code.blocks[1].insts[0].offset_bytes == 256
    assert validate_object(written) == []
    assert differences(written, assemble(print_program(program)).code()) == []


def long_program(target, filler_dwords):
    """A loop around a branch over the filler."""
    filler = parse_inline("v_mov_b32 v0, 0x1234", target) * (filler_dwords // 2)
    blocks = [([], "s_cbranch_execz", 2), (filler,), ([], "s_cbranch_scc1", 0), (end(target),)]
    program = Program(target, 5)
    program.kernels = [kernel(function("k", target, *blocks), target)]
    return program


def test_branch_at_the_limit_is_written_and_one_past_it_is_not():
    target = find_target("gfx942")
    routine = CodeObject(write_object(long_program(target, 32766))).routines["k"]
    assert [[s.index for s in block.succs] for block in routine.code.blocks] == [
        [1, 2],
        [2],
        [3, 0],
        [],
    ]
    with pytest.raises(BranchTooFar):
        write_object(long_program(target, 32768))
    assert not needs_far_branches(long_program(target, 20000).kernels[0].code, target)


@needs_llvm
@pytest.mark.parametrize("name", ["gfx942", "gfx1201"])
def test_far_branches_keep_the_graph(name):
    target = find_target(name)
    program = long_program(target, 33000)
    code = program.kernels[0].code
    assert needs_far_branches(code, target)
    relax_branches(code, target, 18)
    written = CodeObject(write_object(program))
    head, *_ = decoded = written.routines["k"].code.blocks
    tail = next(block for block in decoded if block.insts[0].op.base == "s_cbranch_scc1")
    jumps = [block for block in decoded if block.insts[-1].op.base == "s_setpc_b64"]
    assert [(jump.preds, jump.succs) for jump in jumps] == [([head], [tail]), ([tail], [head])]
    assert sum(len(block.insts) for block in decoded) == sum(len(b.insts) for b in code.blocks)
    assert all(block in successor.preds for block in code.blocks for successor in block.succs)
    assert validate_object(written) == []
    assert reassembly_faults(written, print_program(program)) == []


def test_writing_imports_nothing_heavy():
    script = (
        "import sys, wavesmith.codeobject.writer\n"
        "from wavesmith.codeobject.reader import CodeObject\n"
        "bytes(CodeObject(b'x'))\n"
        "print({'elftools', 'yaml', 'numpy', 'dataclasses', 'zstandard'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
