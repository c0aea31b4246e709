"""IR as people save it, and IR that is wrong or that we refuse."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.ir import apply, build, kernel, mapping

import wavesmith
from wavesmith.demo.cases import source
from wavesmith.reader.floats import parse_float
from wavesmith.reader.types import Types

VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace("  ", "\t"),
    "no indent": lambda text: text.replace("\n  ", "\n"),
    "all indented": lambda text: text.replace("\n", "\n    "),
    "comments": lambda text: text.replace("\n", ' ; a "quote, [and} more\n'),
    "blank lines": lambda text: text.replace("\n", "\n \n"),
    "no last newline": str.rstrip,
    "newer triple": lambda text: text.replace("amdgcn-amd", "amdgpu9.42-amd"),
    "debug metadata": lambda text: (
        text.replace(
            "  ret void", "  #dbg_value(i32 0, !1, !DIExpression(), !1)\n  ret void, !dbg !1"
        )
        + '!1 = !DILocation(line: 3, scope: !1, name: "a;b")\n'
    ),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_compiles_to_the_same_bytes(name, tmp_path):
    path = tmp_path / "k.ll"
    path.write_bytes(VARIANTS[name](source()).encode())
    assert bytes(wavesmith.compile(path, "gfx942")) == bytes(wavesmith.compile(source(), "gfx942"))


@pytest.mark.parametrize(
    ("token", "type", "bits"),
    [
        ("1.5", "float", 0x3FC00000),
        ("-0.000000e+00", "double", 1 << 63),
        ("0x3FB99999A0000000", "float", 0x3DCCCCCD),
        ("0x7FF4000000000000", "float", 0x7FA00000),
        ("0xH3C00", "half", 0x3C00),
        ("0xR3F80", "bfloat", 0x3F80),
        ("f0x3F800000", "float", 0x3F800000),
        ("-inf", "half", 0xFC00),
        ("+qnan", "float", 0x7FC00000),
        ("+nan(0x3F)", "bfloat", 0x7FFF),
        ("2.5", "bfloat", 0x4020),
    ],
)
def test_float_literals(token, type, bits):
    assert parse_float(token, Types().known[type]) == bits


def test_the_target_comes_from_the_file():
    assert (
        wavesmith.compile(kernel("", attributes='"target-cpu"="gfx1100"')).target.name == "gfx1100"
    )
    assert wavesmith.compile(kernel("").replace("amdgcn-", "amdgpu9.42-")).target.name == "gfx942"
    with pytest.raises(wavesmith.InputError, match="names no target"):
        wavesmith.compile(kernel(""))


def test_quoted_names_late_types_and_unnamed_values():
    text = mapping(
        """  %"a b;c" = insertvalue %pair poison, i32 %x, 1
  extractvalue %pair %"a b;c", 1
  br label %"the end"
"the end":
  %r = add i32 %0, 1"""
    )
    assert apply(text + "%pair = type { i8, i32 }\n", "gfx942", np.int32([41]))[0] == 42


REFUSED = {
    "recursion": ("call void @f()", "define void @f() { call void @f()\n ret void }"),
    "indirect calls": ("%f = inttoptr i32 %t to ptr\ncall void %f()", ""),
    "printf": ("%n = call i32 (ptr addrspace(1), ...) @printf(ptr addrspace(1) %in)", ""),
    "image": ("call void @llvm.amdgcn.image.store.2d.v4f32.i32(i32 0)", ""),
    "llvm.amdgcn.made.up": ("%v = call i32 @llvm.amdgcn.made.up(i32 %t)", ""),
    "FP16_OVFL": ("call void @llvm.amdgcn.s.setreg(i32 1473, i32 %t)", ""),
    "llvm.pow": ("%v = call float @llvm.pow.f32(float 1.0, float 2.0)", ""),
    "va_arg": ("%v = va_arg ptr null, i32", ""),
    "fp128": ("%v = load fp128, ptr addrspace(1) %in", ""),
    "addrspace(7)": ("%v = load ptr addrspace(7), ptr addrspace(1) %in", ""),
    "@elsewhere": ("call void @elsewhere()", "declare void @elsewhere()"),
    "alloca": ("%v = alloca i32, i32 %t, addrspace(5)", ""),
    "wmma": ("%v = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(i32 0)", ""),
}


@pytest.mark.parametrize("construct", REFUSED)
def test_a_refusal_names_the_construct_and_its_line(construct):
    body, top = REFUSED[construct]
    text = kernel(body, top=top)
    with pytest.raises(wavesmith.Unsupported) as refusal:
        build(text, "gfx942")
    assert construct in refusal.value.message
    assert body.splitlines()[-1] in text.splitlines()[refusal.value.line - 1]


def test_a_shader_is_refused():
    with pytest.raises(wavesmith.Unsupported, match="line 1: the graphics shader @p"):
        build("define amdgpu_ps void @p() {\n ret void\n}\n", "gfx1100")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%a = add i32 %nothing, 1", "%nothing is not defined"),
        ("%a = add i64 %t, 1", "%t has the type i32, not i64"),
        ("%a = fadd i32 %t, 1", "'fadd' cannot take"),
        ("%a = zext i32 %t to i16", "cannot zext i32 to i16"),
        ("%t = add i32 1, 1", "%t is defined twice"),
        ("%a = add i32 %t, 1 2", "expected the end"),
        ("%a = icmp near i32 %t, 1", "not a predicate"),
        ("%a = add i32 %a, 1", "used before it is defined"),
        ("br label %nowhere", "'nowhere' is not defined"),
        ("%a = call float @llvm.fabs.f32(i32 %t)", "cannot have the type"),
        ("%a = load i32, ptr addrspace(1) %in, align 3", "not a power of two"),
        ('call void asm "s_nop $1", ""()', "no operand"),
    ],
)
def test_malformed_input_names_its_line(body, message):
    with pytest.raises(wavesmith.InputError, match=message) as error:
        build(kernel(body.replace('asm "', 'asm sideeffect "')), "gfx942")
    assert error.value.line == 6


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_a_damaged_file_compiles_or_gets_a_message(data):
    words = source().replace("\n", " \n ").split(" ")
    index = data.draw(st.integers(0, len(words) - 1))
    words[index] = data.draw(st.sampled_from(["", *sorted(set(words))]))
    try:
        code = wavesmith.compile(" ".join(words), "gfx942")
    except (wavesmith.InputError, wavesmith.Unsupported) as error:
        assert error.message
    else:
        assert code.kernels
