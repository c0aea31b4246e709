"""What becomes of values that do not fit, and what the user is told."""

import re

import numpy as np
import pytest
from support.ir import TARGETS, build, count, instructions, kernel, launch, loop_body, mapping

import wavesmith
from wavesmith.cli.main import main

LANES = np.arange(64, dtype=np.uint32)
Y = LANES + 64
SMALL_GROUPS = '"amdgpu-flat-work-group-size"="1,64"'
both_targets = pytest.mark.parametrize("target", TARGETS)


def loop(before, names, after=()):
    """Three trips of `h = h * 31 + name` for each name, and then one for each of `after`."""
    lines = [*before, "br label %loop", "loop:", "%n = phi i32 [ 0, %entry ], [ %m, %loop ]"]
    lines.append(f"%h0 = phi i32 [ %y, %entry ], [ %h{len(names)}, %loop ]")
    for i, name in enumerate([*names, *after]):
        if i == len(names):
            lines += LATCH
        lines += [f"%g{i} = mul i32 %h{i}, 31", f"%h{i + 1} = add i32 %g{i}, {name}"]
    lines += [] if after else LATCH
    return "\n".join([*lines, f"%r = add i32 %h{len(names) + len(after)}, 0"])


LATCH = [
    "%m = add i32 %n, 1",
    "%c = icmp ult i32 %m, 3",
    "br i1 %c, label %loop, label %done",
    "done:",
]


def digest(start, values):
    for value in values:
        start = start * np.uint32(31) + value
    return start


def loads(names):
    """Values that can neither be moved nor computed again. The one at index i is %x + i."""
    lines = [
        f"{name}.p = getelementptr i32, ptr addrspace(1) %px, i32 {i}"
        for i, name in enumerate(names)
    ]
    return lines + [f"{name} = load volatile i32, ptr addrspace(1) {name}.p" for name in names]


def run(code, *args):
    out = np.zeros(64, np.uint32)
    launch(code, np.arange(512, dtype=np.uint32), out, *args)
    return out


@both_targets
def test_offsets_from_one_base_are_computed_again(target):
    names = [f"%v{i}" for i in range(60)]
    text = mapping(loop([f"%v{i} = xor i32 %x, {i + 100}" for i in range(60)], names))
    code = build(text, target, max_vgprs=32)
    assert (run(code) == digest(Y, [LANES ^ i + 100 for i in range(60)] * 3)).all()
    assert code.kernels["k"].scratch_bytes == 0 and code.kernels["k"].vgprs <= 32
    assert 30 <= sum(line.count("xor") for line in loop_body(code)) <= 40


@both_targets
def test_a_value_is_not_computed_again_from_the_counter_of_a_loop_that_lanes_have_left(target):
    lines = ["br label %spin", "spin:", "%i = phi i32 [ 0, %entry ], [ %j, %spin ]"]
    lines += [f"%v{k} = xor i32 %x, %i{k}" for k in range(40)]
    lines[3:3] = [f"%i{k} = mul i32 %i, {2 * k + 3}" for k in range(40)]
    lines += ["%j = add i32 %i, 1", "%low = and i32 %x, 3", "%more = icmp ule i32 %j, %low"]
    lines += ["br i1 %more, label %spin, label %left", "left:", "%h0 = add i32 %y, 0"]
    for k in range(40):
        lines += [f"%g{k} = mul i32 %h{k}, 31", f"%h{k + 1} = add i32 %g{k}, %v{k}"]
    code = build(mapping("\n".join([*lines, "%r = add i32 %h40, 0"])), target, max_vgprs=24)
    values = [LANES ^ (LANES & 3) * np.uint32(2 * k + 3) for k in range(40)]
    assert (run(code) == digest(Y, values)).all()


@both_targets
def test_arguments_are_loaded_again_rather_than_spilled(target):
    names = [f"%a{i}" for i in range(120)]
    before = [f"%s{i + 1} = xor i32 %s{i}, %a{i}" for i in range(120)]
    body = loop(["%s0 = add i32 %x, 0", *before], ["%s120"], names)
    code = build(mapping(body, params="".join(f", i32 {name}" for name in names)), target)
    args = np.arange(120, dtype=np.uint32) ** 2
    out = run(code, *args)
    assert (out == digest(Y, [LANES ^ np.bitwise_xor.reduce(args)] * 3 + [*args])).all()
    assert count(code, "v_writelane") == 0


def test_the_most_used_slots_are_the_agprs():
    hot, cold = [f"%v{i}" for i in range(262)], [f"%w{i}" for i in range(40)]
    text = mapping(loop(loads(cold + hot), hot, cold), attributes=SMALL_GROUPS)
    code = build(text, "gfx942", max_vgprs=280)
    values = [LANES + i for i in range(302)]
    assert (run(code) == digest(Y, values[40:] * 3 + values[:40])).all()
    assert count(code, "scratch_load") > 0
    assert not any(line.startswith("scratch") for line in loop_body(code))


def test_matrix_operands_are_loaded_into_agprs_and_read_there():
    lines = [f"%p{i} = getelementptr <4 x half>, ptr addrspace(1) %in, i32 {i}" for i in range(140)]
    lines += [f"%a{i} = load volatile <4 x half>, ptr addrspace(1) %p{i}" for i in range(140)]
    lines += ["br label %loop", "loop:", "%n = phi i32 [ 0, %entry ], [ %m, %loop ]"]
    lines += ["%c0 = phi <4 x float> [ zeroinitializer, %entry ], [ %c140, %loop ]"]
    lines += [
        f"%c{i + 1} = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a{i}, "
        f"<4 x half> %a0, <4 x float> %c{i}, i32 0, i32 0, i32 0)"
        for i in range(140)
    ]
    lines += [*LATCH, "store <4 x float> %c140, ptr addrspace(1) %out"]
    code = build(kernel("\n".join(lines), attributes=SMALL_GROUPS), "gfx942")
    out = np.zeros(4, np.float32)
    launch(code, np.ones(560, np.float16), out)
    assert (out == 3 * 140 * 16).all()
    assert any(re.match(r"global_load\w+ a", line) for line in instructions(code))
    assert count(code, ("v_accvgpr", "scratch")) == 0


def test_tied_vgprs_after_the_agprs_have_been_copied():
    """Copies in one file shift the positions of the other file's instructions."""
    body = """  %a = call i32 asm sideeffect "v_accvgpr_write_b32 $0, $1", "={a0},v"(i32 %x)
  %b = call i32 asm sideeffect "v_accvgpr_write_b32 $0, $1", "={a0},v"(i32 %y)
  %c = call i32 asm sideeffect "v_accvgpr_write_b32 $0, $1", "={a0},v"(i32 %t)
  %d = call i32 asm sideeffect "v_lshlrev_b32 $0, 4, $0", "=v,0"(i32 %y)
  %e = add i32 %a, %b
  %f = add i32 %c, %d
  %r = add i32 %e, %f"""
    assert (run(build(mapping(body), "gfx942")) == 2 * LANES + 17 * Y).all()


COPY = """%first = mul i32 %t, 160
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %first
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %first
  %v = load volatile <160 x i32>, ptr addrspace(1) %p, align 16
  store volatile <160 x i32> %v, ptr addrspace(1) %q, align 16"""


@both_targets
def test_tuples_are_spilled_and_reloaded_whole(target):
    code = build(kernel(COPY), target, max_vgprs=64)
    transfers = [line.split()[0] for line in instructions(code) if line.startswith("scratch")]
    assert len(transfers) > 40 and all(name.endswith(("x4", "b128")) for name in transfers)
    assert code.kernels["k"].scratch_bytes <= 4 * (160 - 48)


@both_targets
def test_reloads_are_issued_ahead_of_their_readers(target):
    names = [f"%v{i}" for i in range(50)]
    code = build(mapping(loop(loads(names), names[:1], names[::-1])), target, max_vgprs=40)
    values = [LANES + i for i in range(50)]
    assert (run(code) == digest(Y, values[:1] * 3 + values[::-1])).all()
    lines = instructions(code)
    reloads = [index for index, line in enumerate(lines) if line.startswith("scratch_load")]
    assert len(reloads) > 2 and not any("vmcnt(0)" in lines[index + 1] for index in reloads)


def remarks_of(text, target="gfx942", **options):
    remarks = []
    code = wavesmith.compile(text, target, show=remarks.append, **options)
    return " ".join(remarks), code.kernels["k"]


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [("", "1024 work-items"), ('"amdgpu-waves-per-eu"="6"', '"amdgpu-waves-per-eu" asks for 6')],
)
def test_doing_what_a_remark_says_ends_the_spills(attributes, cause):
    remark, info = remarks_of(kernel(COPY, attributes=attributes))
    assert cause in remark and f"spills to {info.scratch_bytes} bytes" in remark
    assert re.search(r"needs 16\d at line 9 ", remark)
    advice = " ".join(re.findall(r'"[\w-]+"="[\d,]+"', remark))
    remark, info = remarks_of(kernel(COPY, attributes=advice))
    assert info.scratch_bytes == 0 and "spills" not in remark


def test_lost_occupancy_gets_a_remark():
    remark, _ = remarks_of(kernel(COPY, attributes=SMALL_GROUPS))
    assert "runs 3 of 8 waves" in remark and "With 128" in remark
    assert remarks_of(mapping("%r = add i32 %x, %y"))[0] == ""


@both_targets
def test_the_cap_is_an_option(target, tmp_path, capsys):
    (tmp_path / "k.ll").write_text(kernel(COPY))
    assert main(["compile", str(tmp_path / "k.ll"), "--target", target, "--max-vgprs", "24"]) == 0
    assert "--max-vgprs" in capsys.readouterr().err
    code = wavesmith.load(tmp_path / "k.hsaco")
    values = np.arange(64 * 160, dtype=np.uint32)
    out = np.zeros_like(values)
    launch(code, values, out)
    assert (out == values).all() and code.kernels["k"].vgprs <= 24


@pytest.mark.parametrize("cap", [0, -1, 7, 32.0, "32"])
def test_a_bad_cap_is_refused(cap):
    with pytest.raises(wavesmith.InputError, match="cap on VGPRs"):
        build(kernel(""), "gfx942", max_vgprs=cap)


def test_loads_that_must_spill_are_not_awaited_one_by_one():
    names = [f"%v{i}" for i in range(40)]
    lines = []
    for i, name in enumerate(names):
        lines.append(f"{name}.p = getelementptr i32, ptr addrspace(1) %px, i32 {2 * i}")
        lines.append(f"{name} = load i32, ptr addrspace(1) {name}.p")
    code = build(mapping(loop(lines, names), attributes='"amdgpu-num-vgpr"="32"'), "gfx1100")
    before_reloads = "\n".join(instructions(code)).partition("scratch_load")[0]
    assert before_reloads.count("vmcnt(0)") <= 3
    assert (run(code) == digest(Y, 3 * [LANES + np.uint32(2 * i) for i in range(40)])).all()
