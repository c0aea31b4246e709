"""Matrix sums that overflow the registers."""

import numpy as np
from support.ir import build, kernel, launch, loop_body

HALVES, FLOATS = "<16 x half>", "<8 x float>"
ROWS, COLUMNS, STEPS, TRIPS = 8, 2, 2, 3
CAP = 96  # VGPRs, for sums of 128


def operand(name, index):
    return [
        f"{name}.p = getelementptr {HALVES}, ptr addrspace(1) %base, i32 {index}",
        f"{name} = load {HALVES}, ptr addrspace(1) {name}.p",
    ]


def product():
    """Each step is written out for the whole tile before the next, as Triton does."""
    tile = [f"{i}{j}" for i in range(ROWS) for j in range(COLUMNS)]
    lines = ["%odd = and i32 %t, %zero", "br label %loop", "loop:"]
    lines.append("%n = phi i32 [ 0, %entry ], [ %m, %loop ]")
    for at in tile:
        lines.append(
            f"%s0.{at} = phi {FLOATS} [ zeroinitializer, %entry ], [ %s{STEPS}.{at}, %loop ]"
        )
    lines += [
        "%at = add i32 %n, %odd",
        f"%base = getelementptr {HALVES}, ptr addrspace(1) %in, i32 %at",
    ]
    for k in range(STEPS):
        for j in range(COLUMNS):
            lines += operand(f"%b{k}.{j}", 16 * k + 10 + j)
        for i in range(ROWS):
            lines += operand(f"%a{k}.{i}", 16 * k + i)
            for j in range(COLUMNS):
                args = f"{HALVES} %a{k}.{i}, {HALVES} %b{k}.{j}, {FLOATS} %s{k}.{i}{j}"
                name = "llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16"
                lines.append(f"%s{k + 1}.{i}{j} = call {FLOATS} @{name}({args})")
    lines += ["%m = add i32 %n, 1", f"%c = icmp ult i32 %m, {TRIPS}"]
    lines += ["br i1 %c, label %loop, label %done", "done:"]
    for n, at in enumerate(tile):
        lines.append(
            f"%q{at} = getelementptr [32 x {FLOATS}], ptr addrspace(1) %out, i32 {n}, i32 %t"
        )
        lines.append(f"store {FLOATS} %s{STEPS}.{at}, ptr addrspace(1) %q{at}")
    return kernel("\n".join(lines), params=", i32 %zero", attributes=f'"amdgpu-num-vgpr"="{CAP}"')


def test_a_sum_that_does_not_fit_is_stored_once_for_two_steps():
    code = build(product(), "gfx1100")
    stores = [line for line in loop_body(code) if line.startswith("scratch_store")]
    dwords = sum(int(line.split()[0].removeprefix("scratch_store_b")) // 32 for line in stores)
    operands = 8 * STEPS * (COLUMNS + 1)
    assert 0 < dwords <= 8 * ROWS * COLUMNS + operands - CAP + 16
    numbers = np.arange(40) % 7
    out = np.zeros((ROWS, COLUMNS, 256), np.float32)
    launch(code, np.repeat(numbers, 16).astype(np.float16), out, np.int32(0), size=32)
    starts = [trip + 16 * k for trip in range(TRIPS) for k in range(STEPS)]
    sums = sum(np.outer(numbers[n : n + ROWS], numbers[n + 10 : n + 10 + COLUMNS]) for n in starts)
    assert (out == 16 * sums[:, :, None]).all()
