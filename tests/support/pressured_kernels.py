"""Small kernels with more live values than 24 registers hold, and what they compute."""

import numpy as np
from support.ir import mapping

TRIPS = 3


def mixing_loop(size=20, stride=7):
    """A loop that carries `size` values, reads as many invariants, and branches by lane."""
    lines = []
    for i in range(size):  # loaded, so that none can be computed again
        lines += [f"%at{i} = getelementptr i32, ptr addrspace(1) %px, i32 {i}"]
        lines += [f"%{name}{i} = load volatile i32, ptr addrspace(1) %at{i}" for name in "kb"]
    lines += ["br label %loop", "loop:", "%n = phi i32 [ 0, %entry ], [ %m, %join ]"]
    lines += [f"%v{i} = phi i32 [ %b{i}, %entry ], [ %w{i}, %join ]" for i in range(size)]
    lines += ["%odd = trunc i32 %v0 to i1", "br i1 %odd, label %arm, label %join", "arm:"]
    lines += ["%a0 = udiv i32 %v1, %k0"]
    lines += [f"%a{i} = mul i32 %a{i - 1}, %k{i}" for i in range(1, 6)]
    lines += ["br label %join", "join:", "%s0 = phi i32 [ %a5, %arm ], [ %n, %loop ]"]
    for i in range(size):
        lines += [f"%p{i} = mul i32 %s{i}, %k{i * stride % size}"]
        lines += [f"%w{i} = add i32 %p{i}, %v{i}", f"%s{i + 1} = xor i32 %w{i}, %k{i}"]
    lines += ["%m = add i32 %n, 1", f"%c = icmp ult i32 %m, {TRIPS}"]
    lines += ["br i1 %c, label %loop, label %done", "done:", f"%r = add i32 %s{size}, 0"]
    return mapping("\n".join(lines))


def mixed(inputs, size=20, stride=7):
    """`inputs` are 128 numbers other than 0."""
    keys = [inputs[i : i + 64] for i in range(size)]
    values = list(keys)
    for trip in range(TRIPS):
        arm = values[1] // keys[0] * np.prod(keys[1:6], axis=0, dtype=np.uint32)
        state = np.where(values[0] & 1, arm, np.uint32(trip))
        for i in range(size):
            values[i] = state * keys[i * stride % size] + values[i]
            state = values[i] ^ keys[i]
    return state
