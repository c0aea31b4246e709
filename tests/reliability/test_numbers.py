"""Python's int() refuses very long numbers, and isdigit() accepts digits that int() does not."""

import re
from contextlib import suppress

import pytest

import wavesmith
from wavesmith.rules.reader import parse_rules
from wavesmith.rules.review import check_rules

IR = """
@g = addrspace(1) global [2 x i32] [i32 1, i32 2], align 8
define amdgpu_kernel void @k(ptr addrspace(1) align 4 %0, ptr addrspace(3) align 8 %l) #0
    !reqd_work_group_size !0 {
  %2 = load i32, ptr addrspace(1) %0, align 4, !range !1, !dbg !2
  %3 = call i32 asm "v_add_u32 $0, 1, $1", "=v,0,~{v7},~{s[8:9]}"(i32 %2)
  %4 = call range(i32 0, 64) i32 @llvm.amdgcn.workitem.id.x()
  %5 = add i32 %3, %4
  store i32 %5, ptr addrspace(1) @g, align 4
  ret void
}
attributes #0 = { "amdgpu-waves-per-eu"="2,4" "amdgpu-num-vgpr"="32" }
!llvm.module.flags = !{!5}
!0 = !{i32 64, i32 1, i32 1}
!1 = !{i32 0, i32 9}
!2 = !DILocation(line: 3, column: 4, scope: !3)
!3 = distinct !DISubprogram(name: "k", file: !4, line: 1)
!4 = !DIFile(filename: "k.cl", directory: "")
!5 = !{i32 1, !"amdhsa_code_object_version", i32 600}
""".replace("#0\n", "#0")
ASSEMBLY = """
.p2align 2
1: v_add_f32_dpp v1, v2, v3 row_shl:1
s_load_dwordx2 s[4:5], s[0:1], 8
s_waitcnt lgkmcnt(0)
s_branch 1b
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels: []
.end_amdgpu_metadata
"""
RULES = """version 1
stage simplify
a: umax(x, top@-1) -> top
b: shl(x, #c) if c == 1 -> add(x, x)
c: sub(#c, add(x, 2)) -> sub([c - 2], x)
"""


def compile_and_print(text):
    return wavesmith.compile(text, "gfx942").assembly


def check(text):
    return check_rules(parse_rules(text), [])


@pytest.mark.parametrize("odd", ["9" * 5000, "9" * 30, "²"], ids=len)
@pytest.mark.parametrize(
    "text, read",
    [(IR, compile_and_print), (ASSEMBLY, compile_and_print), (RULES, check)],
    ids=["ir", "assembly", "rules"],
)
def test_any_number_may_be_odd(text, read, odd):
    assert read(text)
    for number in re.finditer(r"\d+", text):
        with suppress(wavesmith.InputError, wavesmith.Unsupported):
            read(text[: number.start()] + odd + text[number.end() :])
