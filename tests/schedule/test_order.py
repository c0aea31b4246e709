"""What the scheduler does with loads, registers and occupancy."""

import numpy as np
import pytest
from support.ir import apply, build, count, instructions, kernel, launch, mapping

import wavesmith

pytestmark = pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
LANES = np.arange(64, dtype=np.uint32)
GROUP = '"amdgpu-flat-work-group-size"="1,64"'


def loads_before_first_wait(code):
    text = instructions(code)
    first_wait = min(i for i, line in enumerate(text) if "vmcnt" in line)
    return sum(line.startswith("global_load") for line in text[:first_wait])


def guarded_copies(pointer):
    """Four times: load a dword if the lane is low enough, and store it or zero."""
    lines = ["br label %j0", "j0:"]
    for i in range(4):
        lines += [
            f"%c{i} = icmp ult i32 %t, {60 - 10 * i}",
            f"br i1 %c{i}, label %l{i}, label %j{i + 1}",
            f"l{i}:",
            f"%p{i} = getelementptr [64 x i32], ptr addrspace(1) %in, i32 {i}, i32 %t",
            f"%v{i} = load i32, ptr addrspace(1) %p{i}",
            f"br label %j{i + 1}",
            f"j{i + 1}:",
            f"%w{i} = phi i32 [ %v{i}, %l{i} ], [ 0, %j{i} ]",
            f"%q{i} = getelementptr [64 x i32], ptr addrspace(1) {pointer}, i32 {i + 1}, i32 %t",
            f"store i32 %w{i}, ptr addrspace(1) %q{i}",
        ]
    return kernel("\n".join(lines), params=", ptr addrspace(1) noalias %apart")


def test_guarded_loads_all_go_out_before_the_first_is_awaited(target):
    code = build(guarded_copies("%apart"), target)
    assert loads_before_first_wait(code) == 4
    data, out = np.arange(1, 257, dtype=np.uint32), np.zeros((5, 64), np.uint32)
    launch(code, data, None, out)
    limits = np.array([[60], [50], [40], [30]])
    assert (out[1:] == np.where(LANES < limits, data.reshape(4, 64), 0)).all()


def test_a_store_stays_above_a_guarded_load_that_may_read_it(target):
    code = build(guarded_copies("%out"), target)
    data = np.zeros((5, 64), np.uint32)
    data[0] = LANES + 1
    launch(code, data, data, None)
    assert (data[4] == np.where(LANES < 30, LANES + 1, 0)).all()


def guarded_uses(pointer, between=""):
    """Three times: in the low lanes that are not lane i, load a dword and store it a row on."""
    lines = ["br label %j0", "j0:"]
    for i in range(3):
        lines += [
            f"%c{i} = icmp uge i32 %t, {60 - 10 * i}",
            f"br i1 %c{i}, label %j{i + 1}, label %m{i}",
            f"m{i}:",
            f"%d{i} = icmp ne i32 %t, {i}",
            f"br i1 %d{i}, label %l{i}, label %j{i + 1}",
            f"l{i}:",
            f"%p{i} = getelementptr [64 x i32], ptr addrspace(1) %in, i32 {i}, i32 %t",
            f"%v{i} = load i32, ptr addrspace(1) %p{i}",
            f"%q{i} = getelementptr [64 x i32], ptr addrspace(1) {pointer}, i32 {i + 1}, i32 %t",
            f"store i32 %v{i}, ptr addrspace(1) %q{i}",
            f"br label %j{i + 1}",
            f"j{i + 1}:",
            between,
        ]
    return kernel("\n".join(lines), params=", ptr addrspace(1) noalias %apart")


def test_loads_rise_with_their_guards_and_read_nothing_more(target):
    code = build(guarded_uses("%apart"), target)
    assert loads_before_first_wait(code) == 3
    data, out = np.arange(1, 193, dtype=np.uint32), np.zeros((4, 64), np.uint32)
    launch(code, data[: 128 + 40].copy(), None, out)  # it ends where the last guard does
    runs = (LANES < np.array([[60], [50], [40]])) & (LANES != np.arange(3)[:, None])
    assert (out[1:] == np.where(runs, data.reshape(3, 64), 0)).all()


def test_a_guarded_load_stays_below_a_store_that_it_may_read(target):
    data = np.zeros((4, 64), np.uint32)
    data[0] = LANES + 1
    launch(build(guarded_uses("%out"), target), data, data, None)
    assert (data[3] == np.where((LANES > 2) & (LANES < 40), LANES + 1, 0)).all()


@pytest.mark.parametrize(("promise", "early"), [("", 1), ("noalias readonly", 3)])
def test_only_a_load_of_untouched_memory_rises_over_a_barrier(target, promise, early):
    text = guarded_uses("%apart", "call void @llvm.amdgcn.s.barrier()")
    code = build(text.replace("%in, ptr", f"{promise} %in, ptr"), target)
    assert loads_before_first_wait(code) == early


@pytest.mark.parametrize(("pointer", "early"), [("%apart", 3), ("%out", 2)])
def test_a_load_rises_over_a_branch_that_cannot_change_it(target, pointer, early):
    body = f"""  %c = icmp ult i32 %x, %y
  br i1 %c, label %then, label %join
then:
  %q = getelementptr i32, ptr addrspace(1) {pointer}, i32 %t
  store i32 %y, ptr addrspace(1) %q
  br label %join
join:
  %pz = getelementptr i32, ptr addrspace(1) %px, i32 128
  %r = load i32, ptr addrspace(1) %pz"""
    code = build(mapping(body, params=", ptr addrspace(1) noalias %apart"), target)
    assert loads_before_first_wait(code) == early


def tile(size, depth):
    """A size x size tile of sums over `depth` terms, written one sum after another."""
    lines = []
    for name in "ab":
        for i in range(size * depth):
            index = i + size * depth * (name == "b")
            element = f"[64 x float], ptr addrspace(1) %in, i32 {index}, i32 %t"
            lines += [
                f"%p{name}{i} = getelementptr {element}",
                f"%{name}{i} = load float, ptr addrspace(1) %p{name}{i}",
            ]
    for n in range(size * size):
        total = "0.0"
        for k in range(depth):
            terms = f"float %a{k * size + n // size}, float %b{k * size + n % size}, float {total}"
            total = f"%s{n}.{k}"
            lines.append(f"{total} = call float @llvm.fma.f32({terms})")
    for n in range(size * size):
        lines += [
            f"%q{n} = getelementptr [64 x float], ptr addrspace(1) %out, i32 {n}, i32 %t",
            f"store float %s{n}.{depth - 1}, ptr addrspace(1) %q{n}",
        ]
    return kernel("\n".join(lines), attributes=GROUP)


def test_sums_are_taken_side_by_side_to_save_registers(target):
    code = build(tile(4, 24), target)
    assert code.kernels["k"].vgprs <= 96  # as written, 192 terms are live at once
    data = np.random.default_rng(0).integers(-4, 5, (2, 24, 4, 64)).astype(np.float32)
    out = np.zeros((4, 4, 64), np.float32)
    launch(code, data, out)
    assert (out == np.einsum("kil,kjl->ijl", *data)).all()


def test_the_next_trips_value_is_made_after_the_last_read_of_this_ones(target):
    text = mapping("""  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %m, %loop ]
  %v = phi i32 [ %x, %entry ], [ %w, %loop ]
  %sum = phi i32 [ %y, %entry ], [ %r, %loop ]
  %w = add i32 %v, 7
  %square = mul i32 %sum, %sum
  %r = xor i32 %square, %v
  %m = add i32 %n, 1
  %c = icmp ult i32 %m, 3
  br i1 %c, label %loop, label %done
done:""")
    expected = LANES + 1
    for trip in range(3):
        expected = expected * expected ^ LANES + np.uint32(7 * trip)
    assert (apply(text, target, LANES, LANES + 1) == expected).all()
    assert count(build(text, target), ("v_mov", "v_dual_mov", "s_branch")) == 0


def test_loads_from_one_address_form_a_clause_where_there_are_clauses(target):
    text = instructions(build(mapping("%r = mul i32 %x, %y"), target))
    first = min(i for i, line in enumerate(text) if line.startswith("global_load"))
    assert text[first + 1].startswith("global_load")
    assert (text[first - 1] == "s_clause 0x1") == (target == "gfx1100")


def test_the_scheduler_plans_with_the_users_model(target, tmp_path):
    lines = ["%r0 = add i32 %x, 0"] + [f"%r{i + 1} = mul i32 %r{i}, %r{i}" for i in range(8)]
    lines += ["%pz = getelementptr i32, ptr addrspace(1) %out, i32 %t"]
    lines += ["%z = load i32, ptr addrspace(1) %pz", "%r = xor i32 %r8, %z"]
    model = tmp_path / "instant.toml"
    model.write_text(
        f'version = 1\ninclude = "{target}"\n[machine]\n'
        'l2_latency = { value = 0, source = "estimate" }\n'
    )
    text = mapping("\n".join(lines))
    assert loads_before_first_wait(wavesmith.compile(text, target)) == 2
    assert loads_before_first_wait(wavesmith.compile(text, target, model=model)) == 1


def test_a_short_arm_that_loads_is_skipped_when_no_lane_takes_it(target):
    assert count(build(guarded_copies("%apart"), target), "s_cbranch_execz") == 4


def test_a_hidden_argument_is_loaded_with_the_others(target):
    text = mapping("""  %c = icmp ult i32 %x, %y
  br i1 %c, label %then, label %join
then:
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  br label %join
join:
  %r = phi i32 [ %groups, %then ], [ 9, %entry ]""")
    lines = instructions(build(text, target))
    first_wait = min(i for i, line in enumerate(lines) if line.startswith("s_waitcnt"))
    assert not any(line.startswith("s_load") for line in lines[first_wait:])
    assert (apply(text, target, LANES, np.uint32([5])) == np.where(LANES < 5, 1, 9)).all()
