"""What no emulator can catch: a loader must be told the same of our kernels as of llc's."""

import pytest

import wavesmith
from bench import llvm
from wavesmith.isa.target import TARGET_NAMES

pytestmark = pytest.mark.needs("llc-22", "ld.lld-22", "opt-22")

SCRATCH_AS_OURS = "-mattr=+enable-flat-scratch"  # on gfx90a, llc's default is buffer instructions
MODES = ["gfx1100:wavefrontsize64+", "gfx1201:wavefrontsize64+", "gfx1100:cumode+", "gfx942:xnack-"]
# Each back end counts its own.
OWN = {"next_free_vgpr", "next_free_sgpr", "accum_offset", "reserve_vcc", "inst_pref_size"}
OWN |= {".vgpr_count", ".sgpr_count", "private_segment_fixed_size", ".private_segment_fixed_size"}
READ_HIDDEN = """%h = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
%x = load i32, ptr addrspace(4) %h"""
# The parameters after %p, the attributes, and a body that leaves an i32 in %x.
KERNELS = {
    "plain": ("", "", "%x = add i32 1, 2"),
    "arguments": (", i8 %a, <3 x i32> %b, double %c, i16 %d", "", "%x = zext i16 %d to i32"),
    "hidden": (", i8 %a", "", READ_HIDDEN),
    "local": (", ptr addrspace(3) align 16 %l", "", READ_HIDDEN),
    "static_lds": ("", "", "%x = load volatile i32, ptr addrspace(3) @lds"),
    "item_z": ("", "", "%x = call i32 @llvm.amdgcn.workitem.id.z()"),
    "group_z": ("", "", "%x = call i32 @llvm.amdgcn.workgroup.id.z()"),
    "dispatch": ("", "", READ_HIDDEN.replace("implicitarg", "dispatch")),
    "scratch": (
        "",
        "",
        "%a = alloca i32, addrspace(5)\n%x = load volatile i32, ptr addrspace(5) %a",
    ),
    "flush": ("", '"denormal-fp-math-f32"="preserve-sign,preserve-sign"', "%x = add i32 1, 2"),
    "shape": (
        "",
        '"uniform-work-group-size"="true" "amdgpu-flat-work-group-size"="128,128" '
        "!reqd_work_group_size !0 !work_group_size_hint !0",
        "%x = add i32 1, 2",
    ),
}
MODULE = """target triple = "amdgcn-amd-amdhsa"
@lds = internal addrspace(3) global [5 x i32] poison
!0 = !{i32 64, i32 2, i32 1}
""" + "".join(
    f"define amdgpu_kernel void @{name}(ptr addrspace(1) %p{parameters}) {attributes} {{\n"
    f"{body}\nstore volatile i32 %x, ptr addrspace(1) %p\nret void\n}}\n"
    for name, (parameters, attributes, body) in KERNELS.items()
)


def launch_facts(code):
    facts = {"flags": bytes(code)[48:52], "identity": bytes(code)[:20]}
    for name, kernel in code.kernels.items():
        fields = kernel.descriptor | kernel.metadata
        if not kernel.scratch_bytes:  # llc asks for the scratch base even then
            fields["user_sgpr_count"] -= 2 * fields.pop("user_sgpr_flat_scratch_init", 0)
        facts |= {(name, key): value for key, value in fields.items() if key not in OWN}
    return facts


@pytest.mark.parametrize("target", [*TARGET_NAMES, *MODES])
def test_descriptors_and_metadata_are_llc_s(target):
    # llc asks for every launch register, unless this pass has said which ones are not needed.
    text = llvm.run(
        "opt-22", "-S", *llvm.machine(target), "-passes=amdgpu-attributor", stdin=MODULE
    )
    ours = launch_facts(wavesmith.compile(text, target))
    theirs = launch_facts(wavesmith.load(llvm.compile_ir(text, target, SCRATCH_AS_OURS)))
    assert {
        key: (ours.get(key), theirs.get(key))
        for key in ours | theirs
        if ours.get(key) != theirs.get(key)
    } == {}
