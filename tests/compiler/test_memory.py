"""Arguments, address modes, merged and scalar accesses, private memory and atomics."""

import struct

import numpy as np
import pytest
from support.ir import TARGETS, apply, build, count, kernel, launch, mapping

import wavesmith
from wavesmith.isa.target import find_target
from wavesmith.lower.kernel import lower_kernel
from wavesmith.pipeline.passes import PASSES
from wavesmith.reader.module import read_module

pytestmark = pytest.mark.parametrize("target", TARGETS)
LANES = np.arange(64, dtype=np.int32)
LDS_READS = ("ds_read", "ds_load")


def test_arguments_of_every_shape(target):
    body = """
  %c32 = sext i8 %c to i32
  %h32 = zext i16 %h to i32
  %member = extractvalue <{ i8, i32 }> %packed, 1
  %pfield = getelementptr i32, ptr addrspace(4) %big, i32 %t
  %field = load i32, ptr addrspace(4) %pfield
  %element = extractelement <3 x i32> %v, i32 2
  %a = add i32 %c32, %h32
  %b = add i32 %a, %member
  %d = add i32 %b, %field
  %r = add i32 %d, %element
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %r, ptr addrspace(1) %p"""
    params = ", i8 inreg %c, i16 %h, <{ i8, i32 }> %packed, <3 x i32> %v"
    code = build(kernel(body, params=params + ", ptr addrspace(4) byref([64 x i32]) %big"), target)
    out = np.zeros(64, np.int32)
    by_value = [struct.pack("<bi", 1, 1000), np.int32([1, 2, 30000, 4]).tobytes(), LANES.tobytes()]
    launch(code, None, out, np.int8(-3), np.uint16(40000), *by_value)
    assert (out == 70997 + LANES).all()


def test_neighbouring_accesses_merge(target):
    lines = ["%base = getelementptr [4 x i32], ptr addrspace(1) %in, i32 %t"]
    lines += ["%to = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %t"]
    for i in (2, 0, 3, 1):
        lines += [f"%p{i} = getelementptr i32, ptr addrspace(1) %base, i32 {i}"]
        lines += [f"%v{i} = load i32, ptr addrspace(1) %p{i}"]
    for i in range(4):
        lines += [f"%q{i} = getelementptr i32, ptr addrspace(1) %to, i32 {i}"]
        lines += [f"store i32 %v{3 - i}, ptr addrspace(1) %q{i}"]
    code = build(kernel("\n".join(lines)), target)
    values, out = np.arange(256, dtype=np.int32), np.zeros(256, np.int32)
    launch(code, values, out)
    assert (out.reshape(64, 4) == values.reshape(64, 4)[:, ::-1]).all()
    assert count(code, "global_load") == count(code, "global_store") == 1


def test_a_load_does_not_merge_across_a_store_that_may_alias(target):
    body = """
  %p = getelementptr [2 x i32], ptr addrspace(1) %in, i32 %t
  %q = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %t
  %p1 = getelementptr i32, ptr addrspace(1) %p, i32 1
  %q1 = getelementptr i32, ptr addrspace(1) %q, i32 1
  %a = load i32, ptr addrspace(1) %p
  store i32 %a, ptr addrspace(1) %q1
  %b = load i32, ptr addrspace(1) %p1
  %c = add i32 %b, 1
  store i32 %c, ptr addrspace(1) %q"""
    both = np.tile(np.int32([10, 99]), 64)
    launch(build(kernel(body), target), both, both)
    assert (both == np.tile([11, 10], 64)).all()


@pytest.mark.parametrize(
    ("before", "scalar_loads"),
    [("", 2), ("store i32 7, ptr addrspace(1) %out", 1), ('fence syncscope("agent") acquire', 1)],
)
def test_a_uniform_load_is_scalar_unless_the_cache_may_be_stale(target, before, scalar_loads):
    body = f"{before}\n%v = load i32, ptr addrspace(1) %in\nstore i32 %v, ptr addrspace(1) %out"
    assert count(build(kernel(body), target), "s_load") == scalar_loads


def test_a_store_later_in_the_loop_keeps_a_load_off_the_scalar_cache(target):
    body = """  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %v = load i32, ptr addrspace(1) %in
  %w = add i32 %v, 1
  store i32 %w, ptr addrspace(1) %out
  %j = add i32 %i, 1
  %again = icmp ult i32 %j, 3
  br i1 %again, label %loop, label %done
done:"""
    assert count(build(kernel(body), target), "global_load") == 1


@pytest.mark.parametrize("offset", [-1100, 1023, 1024, 70000])
def test_offsets_beyond_the_field(target, offset):
    body = f"""  %middle = getelementptr i32, ptr addrspace(1) %px, i32 %x
  %p = getelementptr i32, ptr addrspace(1) %middle, i32 {offset}
  %r = load i32, ptr addrspace(1) %p"""
    values, out = np.arange(80000, dtype=np.int32), np.zeros(64, np.int32)
    values[:64] = 2000
    launch(build(mapping(body), target), values, out)
    assert (out == LANES + 2000 + offset).all()


@pytest.mark.parametrize(("first", "apart"), [(0, 1), (0, 255), (300, 2), (64, 320), (5, 640)])
def test_lds_pairs(target, first, apart):
    body = f"""  %base = getelementptr [2 x i32], ptr addrspace(3) @lds, i32 %t
  %p = getelementptr i32, ptr addrspace(3) %base, i32 {first}
  %q = getelementptr i32, ptr addrspace(3) %p, i32 {apart}
  store volatile i32 %x, ptr addrspace(3) %p
  store volatile i32 %y, ptr addrspace(3) %q
  %a = load i32, ptr addrspace(3) %p
  %b = load i32, ptr addrspace(3) %q
  %r = sub i32 %a, %b"""
    text = mapping(
        body.replace("[2 x i32]", "[3 x i32]"), top="@lds = addrspace(3) global [1024 x i32] poison"
    )
    assert (apply(text, target, LANES * 3, LANES) == LANES * 2).all()
    assert count(build(text, target), LDS_READS) == 1


def test_dynamic_lds_follows_static_lds(target):
    top = """@fixed = addrspace(3) global [65 x i32] poison
@dynamic = external addrspace(3) global [0 x i32], align 16"""
    body = """  %p = getelementptr i32, ptr addrspace(3) @fixed, i32 %t
  %q = getelementptr i32, ptr addrspace(3) @dynamic, i32 %t
  store volatile i32 %x, ptr addrspace(3) %p
  store volatile i32 %y, ptr addrspace(3) %q
  %a = load volatile i32, ptr addrspace(3) %p
  %address = ptrtoint ptr addrspace(3) @dynamic to i32
  %r = add i32 %a, %address"""
    assert (
        apply(mapping(body, top=top), target, LANES, -LANES, dynamic_lds=256) == LANES + 272
    ).all()


def test_too_much_lds_is_refused(target):
    top = "@lds = addrspace(3) global [20000 x i32] poison"
    with pytest.raises(wavesmith.Unsupported, match="80000 bytes of LDS"):
        build(kernel("store i32 0, ptr addrspace(3) @lds", top=top), target)


@pytest.mark.parametrize(("length", "in_scratch"), [(8, False), (2000, True)])
def test_private_arrays_are_promoted_where_they_fit(target, length, in_scratch):
    body = f"""  %array = alloca [{length} x i32], addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %array, i8 1, i32 {4 * length}, i1 false)
  %p = getelementptr inbounds i32, ptr addrspace(5) %array, i32 %x
  %q = getelementptr inbounds i32, ptr addrspace(5) %array, i32 %y
  store i32 %t, ptr addrspace(5) %p
  %r = load i32, ptr addrspace(5) %q"""
    x, y = length - 1 - LANES % 8, length - 1 - LANES // 8
    assert (apply(mapping(body), target, x, y) == np.where(x == y, LANES, 0x01010101)).all()
    assert (build(mapping(body), target).kernels["k"].scratch_bytes > 0) == in_scratch


def test_global_variables_and_pointers_between_them(target):
    top = """@text = private addrspace(4) constant [4 x i8] c"a\\22;\\00"
@at = addrspace(1) global ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @text, i64 1)"""
    body = """  %p = load ptr addrspace(4), ptr addrspace(1) @at
  %q = getelementptr i8, ptr addrspace(4) %p, i32 %x
  %c = load i8, ptr addrspace(4) %q
  %r = zext i8 %c to i32"""
    assert bytes(apply(mapping(body, top=top), target, np.int32([-1, 0, 1]))[:3].tolist()) == b'a";'


@pytest.mark.parametrize(
    ("operation", "type", "value", "dtype", "total"),
    [
        ("add", "i8", "3", np.uint8, 192),
        ("sub", "i64", "1", np.int64, -64),
        ("fadd", "float", "0.5", np.float32, 32),
        ("fadd", "double", "0.5", np.float64, 32),
        ("fsub", "half", "0.5", np.float16, -32),
        ("uinc_wrap", "i32", "9", np.int32, 4),
    ],
)
@pytest.mark.parametrize("scope", ["", 'syncscope("agent")'])
def test_atomics_count_every_lane(target, operation, type, value, dtype, total, scope):
    body = f"""  %p = getelementptr {type}, ptr addrspace(1) %out, i32 1
  %old = atomicrmw {operation} ptr addrspace(1) %p, {type} {value} {scope} seq_cst"""
    out = np.zeros(4, dtype)
    launch(build(kernel(body), target), None, out)
    assert out.tolist() == [0, total, 0, 0]


@pytest.mark.parametrize("name", ["memcpy", "memmove"])
def test_block_copies_of_any_length(target, name):
    shift = 3 if name == "memmove" else 64
    body = f"""  %from = getelementptr [128 x i8], ptr addrspace(1) %out, i32 %t
  %to = getelementptr i8, ptr addrspace(1) %from, i32 {shift}
  call void @llvm.{name}(ptr addrspace(1) %to, ptr addrspace(1) %from, i32 %t, i1 false)"""
    data = np.random.default_rng(0).integers(0, 256, (64, 128), np.uint8)
    expected = data.copy()
    for lane in range(64):
        expected[lane, shift : shift + lane] = data[lane, :lane]
    launch(build(kernel(body), target), None, data)
    assert (data == expected).all()


def test_a_flat_atomic_reaches_private_memory_too(target):
    body = """  %own = alloca i64, addrspace(5)
  store i64 %x, ptr addrspace(5) %own
  %private = addrspacecast ptr addrspace(5) %own to ptr
  %global = addrspacecast ptr addrspace(1) %px to ptr
  %low = icmp ult i32 %t, 20
  %p = select i1 %low, ptr %private, ptr %global
  %old = atomicrmw add ptr %p, i64 5 monotonic
  %new = load i64, ptr addrspace(5) %own
  %r = add i64 %old, %new"""
    got = apply(mapping(body, "i64"), target, LANES.astype(np.int64))
    assert (got == 2 * LANES + 5 * (LANES < 20)).all()
    assert count(build(mapping(body, "i64"), target), "scratch_store") == 2


def test_promotion_makes_no_phi_where_nothing_is_stored(target):
    lines = ["%array = alloca [64 x i32], addrspace(5)"]
    lines += ["%all = insertelement <64 x i32> zeroinitializer, i32 %x, i32 9"]
    lines += ["store <64 x i32> %all, ptr addrspace(5) %array", "br label %b0"]
    for i in range(40):
        lines += [
            f"b{i}:",
            f"%c{i} = icmp eq i32 %y, {i}",
            f"br i1 %c{i}, label %s{i}, label %b{i + 1}",
        ]
        lines += [f"s{i}:", "store i32 0, ptr addrspace(1) %py", f"br label %b{i + 1}"]
    lines += ["b40:", "%back = load <64 x i32>, ptr addrspace(5) %array"]
    lines += ["%r = call i32 @llvm.vector.reduce.add.v64i32(<64 x i32> %back)"]
    text = mapping("\n".join(lines))
    assert (apply(text, target, LANES) == LANES).all()
    module = read_module(text)
    function = lower_kernel(module, module.functions["k"], find_target(target))
    PASSES[0].run(function, find_target(target))
    assert function.id_count < 64 * 40


def test_an_atomic_subtraction_needs_no_loop(target):
    text = mapping(
        """  %old = atomicrmw sub ptr addrspace(1) %py, i64 %x monotonic, align 8
  %r = atomicrmw sub ptr addrspace(1) %py, i64 0 monotonic, align 8""",
        "i64",
    )
    x = LANES.astype(np.int64) << 30
    assert count(build(text, target), "global_atomic_cmpswap") == 0
    assert (apply(text, target, x, x + 5) == 5).all()


def test_an_atomic_that_changes_nothing_needs_no_loop(target):
    text = mapping("%r = atomicrmw or ptr addrspace(1) %py, i32 0 monotonic, align 4")
    assert count(build(text, target), ("s_cbranch", "global_atomic_cmpswap")) == 0
    assert (apply(text, target, LANES, LANES + 7) == LANES + 7).all()
