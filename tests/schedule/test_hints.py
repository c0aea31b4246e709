"""The author's scheduling hints, and the interleaving that needs none."""

import re

import numpy as np
import pytest
from support.ir import apply, build, instructions, mapping

LANES = np.arange(64, dtype=np.uint32)
LETTERS = {"global_load": "L", "v_mfma": "M", "v_xor": "x", "s_setprio": "P", "ds_": "D"}


def shape(text, target="gfx942"):
    """A letter for each instruction of the kinds that these tests use."""
    lines = instructions(build(text, target))
    return "".join(v for line in lines for k, v in LETTERS.items() if line.startswith(k))


def around(hint):
    """A chain of arithmetic, the hint, and then a load that would rise above both."""
    return mapping(f"""  %a = xor i32 %x, %y
  %b = mul i32 %a, %x
  %c = xor i32 %b, 77
  {hint}
  %pz = getelementptr i32, ptr addrspace(1) %px, i32 32
  %z = load i32, ptr addrspace(1) %pz
  %r = mul i32 %c, %z""")


@pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
@pytest.mark.parametrize(
    ("hint", "expected"),
    [
        ("", "LLLxx"),
        ("call void @llvm.amdgcn.sched.barrier(i32 0)", "LLxxL"),
        ("call void @llvm.amdgcn.sched.barrier(i32 256)", "LLxxL"),  # only LDS reads may cross
        ("call void @llvm.amdgcn.sched.barrier(i32 50)", "LLLxx"),  # VALU and vector memory may
        ("call void @llvm.amdgcn.s.setprio(i16 1)", "LLxxPL"),
    ],
)
def test_what_crosses_a_barrier(target, hint, expected):
    assert shape(around(hint), target) == expected
    ahead = np.concatenate([LANES, LANES + 5])[32:96]
    right = ((LANES ^ (LANES + 5)) * LANES ^ 77) * ahead
    assert (apply(around(hint), target, LANES, LANES + 5) == right).all()


def products_then_arithmetic(hints=""):
    """Four matrix products, and then twelve exclusive-ors that do not need them."""
    lines = ["%a = bitcast <2 x i32> %x to <4 x half>", "%b = bitcast <2 x i32> %y to <4 x half>"]
    lines += ["%m0 = bitcast <4 x i32> zeroinitializer to <4 x float>"]
    for i in range(4):
        operands = f"<4 x half> %a, <4 x half> %b, <4 x float> %m{i}, i32 0, i32 0, i32 0"
        lines += [f"%m{i + 1} = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16({operands})"]
    lines += ["%e = extractelement <2 x i32> %x, i32 0", "%f = extractelement <2 x i32> %y, i32 1"]
    lines += ["%g = add i32 %e, %f"]
    lines += [f"%v{i} = xor i32 %g, {i + 1}" for i in range(12)]
    lines += ["%w0 = freeze <16 x i32> poison", "%n = bitcast <4 x float> %m4 to <4 x i32>"]
    lines += [f"%v{12 + i} = extractelement <4 x i32> %n, i32 {i}" for i in range(4)]
    lines += [f"%w{i + 1} = insertelement <16 x i32> %w{i}, i32 %v{i}, i32 {i}" for i in range(16)]
    lines += [hints, "%r = freeze <16 x i32> %w16"]
    return mapping("\n".join(lines), "<2 x i32>", "<16 x i32>")


def group(mask, size):
    return f"call void @llvm.amdgcn.sched.group.barrier(i32 {mask}, i32 {size}, i32 0)\n"


def test_vector_work_falls_between_matrix_products():
    found = shape(products_then_arithmetic())
    assert "MM" not in found and found.count("M") == 4


@pytest.mark.parametrize(
    ("recipe", "pattern"),
    [
        ((group(8, 2) + group(2, 5)) * 2, "MMx{4,5}MMx+"),
        (group(2, 13) + group(8, 4), "x+MMMMx*"),
        (group(8, 4) + group(2, 12), "MMMMx+"),
    ],
)
def test_groups_are_laid_out_as_the_recipe_says(recipe, pattern):
    assert re.fullmatch(pattern, shape(products_then_arithmetic(recipe)).removeprefix("LL"))


def test_a_recipe_that_the_dependences_forbid_still_compiles():
    recipe = group(64, 1) + group(2, 3) + group(32, 2) + group(1024, 1000000)
    text = mapping(f"%a = xor i32 %x, %y\n%r = mul i32 %a, %y\n{recipe}")
    assert (apply(text, "gfx942", LANES, LANES + 1) == (LANES ^ (LANES + 1)) * (LANES + 1)).all()
