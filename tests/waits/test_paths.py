"""Random programs, judged by replaying every path and by llc."""

import random
import re

import pytest
from waits.snippets import TARGETS, listing, parse, paths, random_program, registers

from bench import llvm
from bench.mir_referee import referee, strip
from wavesmith.ir.op import DS, FLAT, SMEM, VMEM
from wavesmith.isa import counters as events
from wavesmith.isa.counters import NO_WAIT, Counter, Counters, counters_of
from wavesmith.isa.target import find_target
from wavesmith.isa.wait_instructions import WaitInstructions
from wavesmith.waits.insert import Plan, insert_waits

STATEMENTS = [
    *["global_load_dword v{a}, v[10:11], off"] * 3,
    "global_load_dwordx2 v[{even}:{odd}], v[10:11], off",
    "global_store_dword v[10:11], v{a}, off",
    *["ds_read_b32 v{a}, v0"] * 2,
    "ds_write_b32 v0, v{a}",
    *["v_add_f32 v{a}, v{b}, v9", "v_add_f32 v20, v{a}, v{b}"] * 2,
    "v_add_f32 v20, s{a}, v9",
    "s_load_dword s{a}, s[20:21], 0",
    "flat_load_dword v{a}, v[10:11]",
]


def statement(rng):
    even = rng.choice([2, 4])
    fields = {"a": rng.randint(1, 6), "b": rng.randint(1, 6), "even": even, "odd": even + 1}
    return rng.choice(STATEMENTS).format(**fields)


def raised(inst, target):
    """The counters that an instruction bumps, each with its queue, or None for any order."""
    flags = inst.op.flags
    split, cdna = target.name == "gfx1201", target.has("cdna")
    vector = "loadcnt" if split else "vmcnt"
    if not inst.defs and not cdna:
        vector = "storecnt" if split else "vscnt"
    lds = "dscnt" if split else "lgkmcnt"
    if flags & FLAT:
        return [(vector, "vector" if split else None), (lds, "lds" if split else None)]
    if flags & SMEM:
        return [("kmcnt" if split else "lgkmcnt", None)]
    return [(vector, "vector")] if flags & VMEM else [(lds, "lds")] if flags & DS else []


def is_safe(path, target, loosened=None):
    """Replay a path, taking as finished only what a wait proves. `loosened` replaces counts."""
    waits = WaitInstructions(target, counters_of(target))
    pending = {name: [] for name in waits.names}
    for inst in path:
        if waits.is_wait(inst.op):
            counts = (loosened or {}).get(inst) or waits.read(inst)
            for name, count in zip(waits.names, counts, strict=True):
                if count == 0:
                    pending[name] = []
                elif count != NO_WAIT and all(queue for queue, _ in pending[name]):
                    pending[name] = pending[name][-count:]
            continue
        own = raised(inst, target)
        for queue, written in (event for queued in pending.values() for event in queued):
            in_order = target.has("cdna") and own == [("vmcnt", "vector")] and queue == "vector"
            if written & registers(inst.reads()) or written & registers(inst.defs) and not in_order:
                return False
        for name, queue in own:
            pending[name].append((queue, registers(inst.defs)))
    return True


@pytest.mark.parametrize("name", TARGETS)
def test_every_path_is_safe(name):
    target, rng = find_target(name), random.Random(name)
    unsafe_before = 0
    for _ in range(80):
        function = parse(random_program(rng, statement, blocks=5), target)
        unsafe_before += not all(is_safe(path, target) for path in paths(function))
        insert_waits(function, target)
        assert all(is_safe(path, target) for path in paths(function)), listing(function, target)
    assert unsafe_before > 30


@pytest.mark.parametrize("name", ["gfx942", "gfx1100", "gfx1201"])
def test_no_count_could_be_looser_in_straight_code(name):
    target, rng = find_target(name), random.Random(name)
    waits = WaitInstructions(target, counters_of(target))
    for _ in range(40):
        lines = [line for line in (statement(rng) for _ in range(14)) if "flat" not in line]
        function = parse("\n".join(lines), target)
        Plan(function, target, counters_of(target), scalars_are_constant=True).apply()
        path = function.blocks[0].insts
        for inst in (inst for inst in path if waits.is_wait(inst.op)):
            counts = waits.read(inst)
            for index in (index for index, count in enumerate(counts) if count != NO_WAIT):
                looser = [count + (at == index) for at, count in enumerate(counts)]
                assert not is_safe(path, target, {inst: looser}), listing(function, target)


@pytest.mark.needs("llc-22", "llvm-mc-22")
@pytest.mark.parametrize("name", TARGETS)
def test_llc_adds_nothing(name):
    target, rng = find_target(f"{name}:xnack-" if "gfx9" in name else name), random.Random(name)
    functions = [parse(random_program(rng, statement), target) for _ in range(60)]
    for function in functions:
        insert_waits(function, target)
    assert [addition.texts for addition in referee(functions, target) if not addition.reason] == []
    for function in functions:
        strip(function)
    assert len(referee(functions, target)) > 100


# gfx600's counters. Its stores read their data late, which none of our targets' do.
LATE_READING = Counters(
    [
        Counter("vmcnt", 4, [[events.LOAD, events.STORE]]),
        Counter("lgkmcnt", 4, [[events.LDS]], [events.SCALAR]),
        Counter("expcnt", 3, [[events.STORE_SOURCE]]),
    ],
    loads_write_in_order=True,
)
RESOURCE = "$sgpr0_sgpr1_sgpr2_sgpr3, 0, 0"
BOTH_SPELLINGS = [
    (
        "buffer_store_dword v{0}, off, s[0:3], 0",
        f"BUFFER_STORE_DWORD_OFFSET $vgpr{{0}}, {RESOURCE}, 0, 0, implicit $exec",
    ),
    (
        "buffer_atomic_add v{0}, off, s[0:3], 0 glc",
        f"$vgpr{{0}} = BUFFER_ATOMIC_ADD_OFFSET_RTN $vgpr{{0}}, {RESOURCE}, 1, implicit $exec",
    ),
    (
        "buffer_load_dword v{0}, off, s[0:3], 0",
        f"$vgpr{{0}} = BUFFER_LOAD_DWORD_OFFSET {RESOURCE}, 0, 0, implicit $exec",
    ),
    ("v_mov_b32 v{0}, 0", "$vgpr{0} = V_MOV_B32_e32 0, implicit $exec"),
    ("v_mov_b32 v9, v{0}", "$vgpr9 = V_MOV_B32_e32 $vgpr{0}, implicit $exec"),
]


def with_late_reading(text):
    target = find_target("gfx90a")
    function = parse(text, target)
    Plan(function, target, LATE_READING).apply()
    return function.blocks[0].insts


@pytest.mark.parametrize(
    "store",
    [
        "flat_store_dword v[10:11], v1",
        "image_store v1, v0, s[0:7] dmask:1 unorm",
        "global_atomic_add v2, v[10:11], v1, off glc",
    ],
)
def test_store_data_is_protected_where_the_target_asks(store):
    assert len(with_late_reading(f"{store}; v_mov_b32 v9, v1; v_mov_b32 v10, 0")) == 3
    _, wait, _ = with_late_reading(f"{store}; v_mov_b32 v1, 0")
    assert WaitInstructions(find_target("gfx90a"), LATE_READING).read(wait) == [NO_WAIT, NO_WAIT, 0]


@pytest.mark.needs("llc-22")
def test_source_protection_agrees_with_llc_on_gfx600():
    rng = random.Random(600)
    chosen = [(rng.choice(BOTH_SPELLINGS), rng.randint(1, 5)) for _ in range(300)]
    body = "".join(f"    {mir.format(reg)}\n" for (_, mir), reg in chosen)
    document = f"name: f\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n  bb.0:\n{body}"
    command = [
        "llc-22",
        "-mtriple=amdgcn",
        "-mcpu=gfx600",
        "-x=mir",
        "-run-pass=si-insert-waitcnts",
    ]
    output = llvm.run(*command, "-o", "-", stdin=f"---\n{document}...\n").partition("bb.0:")[2]
    lines = re.findall(r"^    (?:S_WAITCNT (\d+)|\S)", output, re.MULTILINE)
    theirs = [int(count) & 0x7F if count else None for count in lines]
    insts = with_late_reading("\n".join(text.format(reg) for (text, _), reg in chosen))
    ours = [inst.srcs[0].bits & 0x7F if inst.op.name == "s_waitcnt" else None for inst in insts]
    assert ours == theirs
    assert sum(count is not None and count >> 4 != 7 for count in ours) > 30
