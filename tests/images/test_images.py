"""Our code and llc's run on the same images, and both must give NumPy's answer."""

import numpy as np
import pytest
from support.pages import run_examples

import wavesmith
from bench import llvm
from wavesmith import Image, Sampler

LANES = 32
RDNA = ["gfx1100", "gfx1201"]
KERNEL = """
define amdgpu_kernel void @k(ptr addrspace(4) %a, ptr addrspace(4) %b, ptr addrspace(1) %data) {{
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <4 x i32>, ptr addrspace(1) %data, i32 %i
  %v = load <4 x {type}>, ptr addrspace(1) %p
  %x = extractelement <4 x {type}> %v, i32 0
  %y = extractelement <4 x {type}> %v, i32 1
  %z = extractelement <4 x {type}> %v, i32 2
  %r = load <8 x i32>, ptr addrspace(4) %a
  {body}
  ret void
}}
"""
KEEP = "\n  store {0} %t, ptr addrspace(1) %p"
SAMPLER = "%s = load <4 x i32>, ptr addrspace(4) %b\n  "
rng = np.random.default_rng(0)


def read(name, addresses, result="<4 x float>", dmask=15):
    suffix = {"<4 x float>": "v4f32", "<2 x float>": "v2f32", "<3 x half>": "v3f16"}[result]
    samples = name.startswith("sample")
    tail = "<4 x i32> %s, i1 false, " if samples else ""
    call = f"@llvm.amdgcn.image.{name}.{suffix}.{'f32' if samples else 'i32'}"
    operands = f"i32 {dmask}, {addresses}, <8 x i32> %r, {tail}i32 0, i32 0"
    return SAMPLER * samples + f"%t = call {result} {call}({operands})" + KEEP.format(result)


@pytest.fixture(params=[*RDNA, "gfx1100:wavefrontsize64+", "llc gfx1100", "llc gfx1201"])
def run(request):
    """Runs a body on rows of four values, and gives what it leaves in their place."""
    *by_llc, target = request.param.split()

    def run(body, first, second, rows, type="i32"):
        text = KERNEL.format(body=body, type=type)
        if by_llc:
            triple = "-mtriple=amdgcn-amd-amdhsa"
            code = wavesmith.load(llvm.compile_ir(text, target, triple))
        else:
            code = wavesmith.compile(text, target, validate=True)
            assert bytes(wavesmith.compile(code.assembly).image()) == bytes(code.image())
        data = np.zeros((LANES, 16), np.uint8)
        data[:, : rows[0].nbytes] = rows.view(np.uint8)
        wavesmith.run(code, "k", LANES, LANES, [first, second, data])
        return data

    return run


pytestmark = pytest.mark.needs("llc-22", "ld.lld-22")


def test_the_page_s_example_runs(tmp_path):
    assert run_examples("images.md", tmp_path)["out"][2] == 15


@pytest.mark.parametrize(("kind", "axes"), [("1d", 1), ("1d_array", 2), ("3d", 3)])
def test_loads_inside_and_outside(run, kind, axes):
    texels = rng.random((3, 4, 5, 4)[3 - axes :], np.float32)
    places = rng.integers(-1, 5, (LANES, 4), np.int32)
    addresses = ", ".join(f"i32 %{name}" for name in "xyz"[:axes])
    found = run(read(f"load.{kind.replace('_', '')}", addresses), Image(texels, kind), None, places)
    padded = np.pad(texels, [(0, 3)] * axes + [(0, 0)])
    assert (found.view(np.float32) == padded[tuple(places.T[:axes][::-1])]).all()


def test_halves_from_normalized_bytes_at_short_coordinates(run):
    texels, places = rng.integers(0, 256, (4, 4, 2), np.uint8), rng.integers(0, 4, (LANES, 4), "i2")
    body = read("load.2d", "i16 %x, i16 %y", "<3 x half>", dmask=0b1110).replace(".i32(", ".i16(")
    found = run(body, Image(texels, normalized=True), None, places, "i16").view(np.float16)
    assert (found[:, 0] == (texels[places[:, 1], places[:, 0], 1] / 255).astype("f2")).all()
    assert (found[:, 1:3] == [0, 1]).all()


def test_a_store_converts_and_a_later_load_sees_it(run):
    texels, rows = np.zeros((1, LANES, 4), np.int8), rng.uniform(-1.2, 1.2, (LANES, 4)).astype("f4")
    store = "call void @llvm.amdgcn.image.store.2d.v4f32.i32(<4 x float> %v, i32 15, i32 %i, "
    body = store + "i32 0, <8 x i32> %r, i32 0, i32 0)\n  " + read("load.2d", "i32 %i, i32 0")
    found = run(body, Image(texels, normalized=True), None, rows, "float").view(np.float32)
    assert (texels[0] == np.rint(rows.astype(float).clip(-1, 1) * 127)).all()
    assert (found == (texels[0] / 127).astype("f4")).all()


@pytest.mark.parametrize(
    ("addressing", "padding", "name", "addresses"),
    [
        ("clamp", "constant", "sample.lz.2d", "float %x, float %y"),
        ("repeat", "wrap", "sample.l.2d", "float %x, float %y, float 0.0"),
        ("mirrored_repeat", "symmetric", "sample.d.2d", "float %z, " * 4 + "float %x, float %y"),
    ],
)
def test_linear_samples(run, addressing, padding, name, addresses):
    texels = rng.integers(0, 100, (4, 8, 4)).astype(np.float32)
    places = (rng.integers(-32, 64, (LANES, 4)) / 32).astype(np.float32)
    body = read(name, addresses).replace(".f32(", ".f32.f32(" if ".d." in name else ".f32(")
    found = run(body, Image(texels), Sampler(addressing, "linear", True), places, "float")
    padded = np.pad(texels, [(16, 16), (16, 16), (0, 0)], padding)
    (x, y), (a, b) = np.divmod(places.T[:2] * [[8], [4]] + 15.5, 1)
    x, y, a, b = x.astype(int), y.astype(int), a[:, None], b[:, None]
    top, bottom = ((1 - a) * padded[row, x] + a * padded[row, x + 1] for row in (y, y + 1))
    assert (found.view(np.float32) == (1 - b) * top + b * bottom).all()


def test_lanes_may_choose_different_images(run):
    first, second = rng.random((2, LANES, 4), np.float32)
    choose = """%other = load <8 x i32>, ptr addrspace(4) %b
      %odd = trunc i32 %x to i1
      %own = select i1 %odd, <8 x i32> %other, <8 x i32> %r
    """
    body = choose + read("load.1d", "i32 %i", "<2 x float>", 0b1010).replace("> %r,", "> %own,")
    rows = rng.integers(0, 2, (LANES, 4), np.int32)
    found = run(body, Image(first, "1d"), Image(second, "1d"), rows).view(np.float32)
    assert (found[:, :2] == np.where(rows[:, :1], second, first)[:, 1::2]).all()


def test_a_result_of_one_channel_is_one_value(run):
    texels = rng.random(LANES, np.float32)
    body = """%c = call float @llvm.amdgcn.image.load.1d.f32.i32(
        i32 1, i32 %i, <8 x i32> %r, i32 0, i32 0)
      %t = insertelement <4 x float> %v, float %c, i32 1"""
    rows = np.ones((LANES, 4), np.float32)
    found = run(body + KEEP.format("<4 x float>"), Image(texels, "1d"), None, rows, "float")
    rows[:, 1] = texels
    assert (found.view(np.float32) == rows).all()


def compile_load(target, edit=lambda body: body):
    body = edit(read("load.2d", "i32 %x, i32 %y"))
    return wavesmith.compile(KERNEL.format(body=body, type="i32"), target)


@pytest.mark.needs("llvm-mc-22")
@pytest.mark.parametrize("target", RDNA)
def test_unread_channels_are_not_loaded_and_llvm_mc_agrees(target):
    blue = "%c = extractelement <4 x float> %t, i32 2\n  store float %c"
    code = compile_load(target, lambda body: body.replace("store <4 x float> %t", blue))
    assert "dmask:0x4" in code.assembly
    assert wavesmith.load(llvm.assemble(code.assembly, target)).assembly == code.disassemble()


@pytest.mark.parametrize(
    ("target", "old", "new", "message"),
    [
        ("gfx942", "", "", "on gfx942, the image"),
        ("gfx90a", "", "", "on gfx90a, the image"),
        ("gfx1100", "load.2d", "load.cube", "image.load.cube"),
        ("gfx1100", "%r, i32 0", "%r, i32 1", "fault reporting"),
        ("gfx1100", "i32 %y, ", "", "cannot have the type"),
    ],
)
def test_refusals(target, old, new, message):
    with pytest.raises(wavesmith.Error, match=f"line 10: .*{message}"):
        compile_load(target, lambda body: body.replace(old, new))


def test_bad_arguments():
    code, data = compile_load("gfx1100"), np.zeros(4, np.int32)
    with pytest.raises(wavesmith.ExecutionError, match="needs a 2d image, but has one of 1d"):
        wavesmith.run(code, "k", 1, 1, [Image(data, "1d"), None, data])
    for texels in (np.zeros((2, 2)), np.zeros((2, 2, 3), "f4"), np.zeros((0, 2), "f4"), [[1]]):
        with pytest.raises(wavesmith.InputError, match="image"):
            Image(texels)
    with pytest.raises(wavesmith.InputError, match="nearest, linear"):
        Sampler(filter="cubic")
