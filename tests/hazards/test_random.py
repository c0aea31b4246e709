"""Random programs, judged by measuring every path, by the checker and by llc."""

import random

import pytest
from waits.snippets import TARGETS, listing, parse, paths, random_program, registers

from bench.mir_referee import referee
from wavesmith.checker.function import check_hazards
from wavesmith.hazards.resolve import resolve_hazards
from wavesmith.ir.op import MFMA, TRANS, VALU, VMEM
from wavesmith.ir.operands import V0
from wavesmith.isa.target import find_target
from wavesmith.waits.insert import insert_waits

COMMON = [
    *["v_add_f32 v{a}, v{b}, v{c}"] * 3,
    "v_rcp_f32 v{a}, v{b}",
    "v_mov_b32_dpp v{a}, v{b} row_shr:1",
    "v_readfirstlane_b32 s{a}, v{b}",
    "v_add_f32 v{a}, s{b}, v{c}",
    "s_add_u32 s{a}, s{b}, 1",
    "global_store_dword v{a}, v{b}, s[{pair}]",
    "s_nop {a}",
]
MATRIX = ["v_mfma_f32_16x16x16f16 v[{quad}], v[{pair}], v[20:21], v[{other_quad}]"] * 2
MORE_CDNA = [
    "v_mfma_f32_32x32x8f16 v[0:15], v[20:21], v[20:21], v[0:15]",
    "v_mfma_f32_4x4x1f32 v[{quad}], v{a}, v20, v[{other_quad}]",
    "v_mfma_f64_4x4x4f64 v[{pair}], v[20:21], v[20:21], v[2:3]",
    "v_fma_f64 v[{pair}], v[20:21], v[20:21], 0",
    "v_dot2_f32_f16 v{a}, v{b}, v20, v{c}",
    "v_cmp_eq_u32 vcc, v{a}, v{b}",
    "v_cmpx_eq_u32 vcc, v{a}, v{b}",
    "v_div_fmas_f32 v{a}, v{b}, v20, v20",
    "v_mov_b32_sdwa v{a}, v{b} dst_sel:WORD_1",
    "global_store_dwordx4 v20, v[{quad}], s[20:21]",
    "global_load_dword v{a}, v{b}, s[20:21]",
    "s_load_dword s{a}, s[{pair}], 0",
    "ds_read_b32 v{a}, v{b}",
]
MORE_RDNA = [
    "v_cmpx_eq_u32 v{a}, v{b}",
    "v_permlane16_b32 v{a}, v{b}, s20, s21",
    "v_cmp_eq_u32 {mask}, v{a}, v{b}",
    "v_cndmask_b32 v{a}, v{b}, v{c}, {mask}",
    "v_wmma_f32_16x16x16_f16 v[{eight}], v[{factor}], v[{factor}], v[{eight}]",
    "s_mov_b32 exec_lo, s{a}",
    "ds_write_b32 v{a}, v{b}",
]


def statements(choices, target):
    def statement(rng):
        a, b, c = (rng.randint(0, 7) for _ in range(3))
        wide = target.wave_size == 64
        result, factor = rng.sample([0, 8], 2)
        factor_size = 8 if target.name == "gfx1100" else 2 if wide else 4
        return rng.choice(choices).format(
            a=a,
            b=b,
            c=c,
            pair=f"{c & 6}:{c | 1}",
            quad=f"{b & 4}:{b | 3}",
            other_quad=f"{a & 4}:{a | 3}",
            mask=rng.choice(["vcc", "s[2:3]"] if wide else ["vcc_lo", "s2"]),
            eight=f"{result}:{result + (3 if wide else 7)}",
            factor=f"{factor}:{factor + factor_size - 1}",
        )

    return statement


def required_on_gfx942(first, second):
    """The manual's figures for COMMON and MATRIX, written out apart from the tables."""
    before, after = first.op.flags, second.op.flags
    shared = registers(first.defs) & registers(second.reads())
    scalar, vector = any(reg < V0 for reg in shared), any(reg >= V0 for reg in shared)
    needs = [0]
    if before & MFMA and after & MFMA:
        result = registers(first.defs)
        needs.append(7 if result & registers(second.srcs[:2]) else 0)
    elif before & MFMA:
        needs.append(7 if vector or registers(first.defs) & registers(second.defs) else 0)
        needs.append(3 if registers(first.srcs[2:]) & registers(second.defs) else 0)
    elif before & VALU:
        needs.append(5 if scalar and after & VMEM else 2 if scalar and after & VALU else 0)
        needs.append(2 if vector and (after & MFMA or second.op.form == "dpp") else 0)
        needs.append(1 if vector and second.op.name == "v_readfirstlane_b32" else 0)
        needs.append(1 if vector and before & TRANS and after & (VALU | TRANS) == VALU else 0)
    return max(needs)


def is_safe(path):
    for index, second in enumerate(path):
        distance = 0
        for first in reversed(path[max(index - 7, 0) : index]):
            if distance < required_on_gfx942(first, second):
                return False
            distance += first.srcs[0].bits + 1 if first.op.name == "s_nop" else 1
    return True


def dependences(block):
    """The last writer of all that each instruction reads, and of each register at the end."""
    writers, seen = {}, {}
    for inst in block.insts:
        if inst.op.name != "s_nop":
            seen[inst] = {reg: writers.get(reg) for reg in registers(inst.reads())}
            writers.update(dict.fromkeys(registers(inst.writes()), inst))
    return seen, writers


def test_every_path_has_its_wait_states_and_computes_the_same():
    target, rng = find_target("gfx942"), random.Random(1)
    statement = statements(COMMON[:-1] + MATRIX, target)
    moved = unsafe = 0
    for _ in range(120):
        function = parse(random_program(rng, statement, blocks=4, length=6), target)
        unsafe += not all(map(is_safe, paths(function)))
        before = [dependences(block) for block in function.blocks]
        resolve_hazards(function, target)
        assert all(map(is_safe, paths(function))), listing(function, target)
        after = [dependences(block) for block in function.blocks]
        assert after == before
        moved += [list(seen) for seen, _ in after] != [list(seen) for seen, _ in before]
    assert unsafe > 50 and moved > 10


SETTINGS = [(name, 0) for name in TARGETS] + [("gfx1100", 64), ("gfx1201", 64)]


def finished_programs(name, wave_size, count):
    target, rng = find_target(name, wave_size), random.Random(f"{name}{wave_size}")
    statement = statements(
        COMMON + (MATRIX + MORE_CDNA if target.has("cdna") else MORE_RDNA), target
    )
    functions = [parse(random_program(rng, statement, length=8), target) for _ in range(count)]
    for function in functions:
        insert_waits(function, target)
        resolve_hazards(function, target)
    return target, functions


@pytest.mark.parametrize("name, wave_size", SETTINGS)
def test_the_checker_finds_nothing(name, wave_size):
    target, functions = finished_programs(name, wave_size, 80)
    for function in functions:
        faults = [(fault.rule, fault.inst.line) for fault in check_hazards(function, target)]
        assert not faults, listing(function, target)


@pytest.mark.needs("llc-22", "llvm-mc-22")
@pytest.mark.parametrize("name, wave_size", SETTINGS)
def test_llc_adds_nothing(name, wave_size):
    target, functions = finished_programs(name, wave_size, 80)
    assert [addition.texts for addition in referee(functions, target) if not addition.reason] == []
