"""A kernel `k(in, out)` around a few lines of assembly, for any target."""

import numpy as np

import wavesmith
from wavesmith.isa.target import TARGET_NAMES, find_target

TARGETS = list(TARGET_NAMES)
WAVES = [(name, find_target(name).wave_size) for name in TARGETS] + [("gfx1100", 64)]

# RDNA's assembly takes CDNA's names for most instructions, but not these.
_MACROS = """
.macro add d, a, b
  .if .amdgcn.gfx_generation_number == 9
    v_add_u32 \\d, \\a, \\b
  .else
    v_add_nc_u32 \\d, \\a, \\b
  .endif
.endm
"""


def kernel(body, target="gfx942", wave=None, descriptor="", counts=False):
    """The body starts on line 12. s[0:1] points at the arguments, and v0 is the work-item."""
    found = find_target(target, wave or 0)
    if found.has("wave32"):
        descriptor += f"\n.amdhsa_wavefront_size32 {int(found.wave_size == 32)}"
    if found.has("user_sgpr_init16_bug"):
        descriptor += "\n.amdhsa_user_sgpr_count 15"
    if counts:
        descriptor += "\n.amdhsa_next_free_vgpr 128\n.amdhsa_next_free_sgpr 96"
        descriptor += "\n.amdhsa_accum_offset 128" * found.has("agprs")
    sizes = ".sgpr_count: 102, .vgpr_count: 128, .group_segment_fixed_size: 0, "
    sizes += f".private_segment_fixed_size: 0, .wavefront_size: {found.wave_size},"
    argument = "{.size: 8, .offset: %d, .value_kind: global_buffer, .address_space: global}"
    text = f""".amdgcn_target "amdgcn-amd-amdhsa--{target}"{_MACROS}.globl k
.p2align 8
k:
{body}
.size k, . - k
.type k, @function
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_kernarg_size 16
{descriptor}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
- {{.name: k, .symbol: k.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8,
   {sizes * counts} .max_flat_workgroup_size: 128, .args: [{argument % 0}, {argument % 8}]}}
.end_amdgpu_metadata
"""
    mask = {"_bW": f"_b{found.wave_size}"}
    if found.wave_size == 32:
        mask |= {"EXEC": "exec_lo", "VCC": "vcc_lo"}
    for old, new in ({"EXEC": "exec", "VCC": "vcc"} | mask).items():
        text = text.replace(old, new)
    return text


def build(body, target="gfx942", wave=None, descriptor="", **options):
    return wavesmith.compile(kernel(body, target, wave, descriptor), validate=True, **options)


def run(code, data, size, words):
    out = np.zeros(words, np.uint32)
    wavesmith.run(code, "k", grid=(size,), group=(size,), args=[data.astype(np.uint32), out])
    return out


def errors(code):
    return [each.message for each in wavesmith.check(code) if each.severity != "note"]
