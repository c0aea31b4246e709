"""The memory model's sequences, alone and beside llc's."""

import itertools
import re

import pytest
from waits.snippets import TARGETS, listing, parse

from bench import llvm
from wavesmith.errors import InputError, Unsupported
from wavesmith.ir.op import DS, VMEM
from wavesmith.isa import memory_model as model
from wavesmith.isa.counters import LDS_TRANSFER, counters_of
from wavesmith.isa.parser import parse_inst
from wavesmith.isa.target import find_target
from wavesmith.isa.wait_instructions import SOFT, WaitInstructions
from wavesmith.waits.insert import insert_waits


def with_fence(before, name, *fence, **options):
    target = find_target(name)
    function = parse(before, target)
    count = len(function.blocks[0].insts)
    function.blocks[0].insts += model.order_fence(*fence, target, **options)
    insert_waits(function, target)
    return listing(function, target)[count:]


def test_soft_waits_shrink_to_what_is_pending():
    write, store = "ds_write_b32 v0, v1", "global_store_dword v[2:3], v1, off"
    assert with_fence("s_nop 0", "gfx942", "release", "workgroup") == []
    assert with_fence(write, "gfx1100", "release", "workgroup") == ["s_waitcnt lgkmcnt(0)"]
    assert with_fence(store, "gfx942", "release", "workgroup") == []
    assert with_fence(store, "gfx1100", "release", "workgroup") == ["s_waitcnt_vscnt null, 0x0"]
    assert with_fence(store, "gfx1100", "acq_rel", "workgroup", memory=model.LOCAL_MEMORY) == []
    assert with_fence(f"{write}; {store}", "gfx1201", "release", "agent") == [
        "s_wait_storecnt_dscnt 0x0"
    ]


def test_where_we_are_stricter_than_llc():
    assert with_fence("ds_write_b32 v0, v1", "gfx942", "release", "workgroup-one-as") == [
        "s_waitcnt lgkmcnt(0)"
    ]
    assert with_fence("s_nop 0", "gfx942", "release", "agent") == [
        "buffer_wbl2 sc1",
        "s_waitcnt vmcnt(0)",
    ]


def test_a_workgroup_release_waits_for_lds_dma_and_no_younger_load():
    text = "global_load_lds_dword v[2:3], off; global_load_dword v1, v[2:3], off"
    assert with_fence(text, "gfx942", "release", "workgroup") == ["s_waitcnt vmcnt(1)"]


def test_buffer_aux_bits():
    def mods(kind, aux, name):
        return model.order_buffer_access(kind, aux, find_target(name)).mods

    assert mods(model.LOAD, 0b10011, "gfx942") == {"sc0": 1, "nt": 1, "sc1": 1}
    assert mods(model.STORE, 0b110, "gfx1100") == {"slc": 1, "dlc": 1}
    assert mods(model.UPDATE, 0b11, "gfx90a") == {"slc": 1}
    assert mods(model.LOAD, 0b10_011, "gfx1201") == {"th": 3, "scope": 2}
    assert mods(model.LOAD, 1 << 31, "gfx1100") == {"glc": 1, "dlc": 1}


def test_cmpxchg_orderings():
    assert model.stronger("release", "acquire") == "acq_rel"
    assert model.stronger("monotonic", "acquire") == "acquire"
    assert model.stronger("release", "monotonic") == "release"
    assert model.stronger("acquire", "seq_cst") == "seq_cst"


def test_unknown_names_are_refused():
    with pytest.raises(Unsupported, match=r'line 7: unknown syncscope\("galaxy"\)'):
        model.order_fence("release", "galaxy", find_target("gfx942"), line=7)
    with pytest.raises(InputError, match="'sloppy' is not an atomic ordering"):
        model.order_access(model.LOAD, 1, find_target("gfx942"), "sloppy")


ACCESSES = {
    model.LOAD: "%v = load {atomic} i32, {pointer} {order}, align 4{extra}",
    model.STORE: "store {atomic} i32 1, {pointer} {order}, align 4{extra}",
    model.UPDATE: "%unused = atomicrmw umax {pointer}, i32 5 {order}, !amdgpu.no.remote.memory !1",
    model.FETCH_UPDATE: "%v = atomicrmw umax {pointer}, i32 5 {order}, !amdgpu.no.remote.memory !1",
}
ORDERINGS = {
    model.LOAD: ["unordered", "monotonic", "acquire", "seq_cst"],
    model.STORE: ["monotonic", "release", "seq_cst"],
    model.UPDATE: ["monotonic", "acquire", "release", "acq_rel"],
    model.FETCH_UPDATE: ["acquire", "seq_cst"],
}
SCOPES = ["", "agent", "workgroup", "wavefront", "one-as", "workgroup-one-as"]


def cases(target):
    """Each case's IR and address space, our instructions with None for the access, and its mods."""
    for ordering, scope in itertools.product(["acquire", "release", "seq_cst"], SCOPES):
        text = f'fence syncscope("{scope}") {ordering}'
        yield text, 1, model.order_fence(ordering, scope, target), None
    for space, kind in itertools.product([0, 1, 3], ACCESSES):
        fields = {"pointer": f"ptr addrspace({space}) %p", "extra": ""}
        for ordering, scope in itertools.product(ORDERINGS[kind], SCOPES):
            order = f'syncscope("{scope}") {ordering}'
            ours = model.order_access(kind, space, target, ordering, scope)
            text = ACCESSES[kind].format(atomic="atomic", order=order, **fields)
            yield text, space, [*ours.before, None, *ours.after], ours.mods
        for volatile, nontemporal in itertools.product([False, True], repeat=2):
            if kind < model.UPDATE:
                ours = model.order_access(kind, space, target, "", "", volatile, nontemporal)
                fields["extra"] = ", !nontemporal !0" * nontemporal
                text = ACCESSES[kind].format(atomic="volatile" * volatile, order="", **fields)
                yield text, space, [*ours.before, None, *ours.after], ours.mods


def add_wait(shape, counters):
    if counters and shape and isinstance(shape[-1], set):
        shape[-1] |= counters
    elif counters:
        shape.append(counters)


def our_shape(insts, mods, target):
    """Sets of drained counters, cache operations, and the access's mods, in order."""
    counters, shape = counters_of(target), []
    for inst in insts:
        if inst is None:
            shape.append(("access", mods))
        elif SOFT in inst.mods:
            kinds = inst.mods[SOFT] & ~(1 << LDS_TRANSFER)
            names = {c.name for c in counters.counters if any(kinds >> e & 1 for e in c.events)}
            add_wait(shape, names)
        else:
            shape.append((inst.op.name, {} if target.name == "gfx90a" else inst.mods))
    return shape


def llc_shape(body, target):
    waits, shape = WaitInstructions(target, counters_of(target)), []
    lines = body.partition(";;#ASMEND")[2].partition(";;#ASMSTART")[0].splitlines()
    for line in filter(None, (line.partition(";")[0].strip() for line in lines)):
        inst = parse_inst(line, target)
        if waits.is_wait(inst.op):
            counts = zip(waits.names, waits.read(inst), strict=True)
            add_wait(shape, {name for name, count in counts if count == 0})
        elif inst.op.flags & (VMEM | DS):
            shape.append(("access" if inst.srcs else inst.op.name, inst.mods))
    return shape


def without_lds(shape):
    shape = [item - {"lgkmcnt", "dscnt"} if isinstance(item, set) else item for item in shape]
    return [item for item in shape if item]


@pytest.mark.needs("llc-22")
@pytest.mark.parametrize("name", TARGETS)
def test_sequences_are_those_of_llc(name):
    target = find_target(name)
    every = list(cases(target))
    module = ["!0 = !{i32 1}", "!1 = !{}"]
    for number, (text, space, _, _) in enumerate(every):
        result = "%v" if text.startswith("%v") else "0"
        module += [
            f"define i32 @f{number}(ptr addrspace({space}) %p) {{",
            'call void asm sideeffect "", ""()',
            text,
            'call void asm sideeffect "", ""()',
            f"ret i32 {result}\n}}",
        ]
    command = ["llc-22", "-O0", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={name}"]
    bodies = re.split(r"^f\d+:", llvm.run(*command, stdin="\n".join(module)), flags=re.MULTILINE)
    for (text, _, insts, mods), body in zip(every, bodies[1:], strict=True):
        ours, theirs = our_shape(insts, mods, target), llc_shape(body, target)
        if "one-as" in text:
            ours = without_lds(ours)
        assert ours == theirs, text
