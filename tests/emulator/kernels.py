"""Small assembly kernels for the emulator's tests."""

import numpy as np
from support.assembly_kernel import kernel_text

from wavesmith.assembler import assemble
from wavesmith.emulator.launch import run
from wavesmith.isa.target import find_target

TARGETS = ("gfx942", "gfx1100")
WAVE_SIZES = {"gfx942": 64, "gfx1100": 32}


def _registers(target):
    if target.has("agprs"):
        return {"next_free_vgpr": 128, "accum_offset": 96}
    return {"next_free_vgpr": 96, "wavefront_size32": int(target.wave_size == 32)}


def kernel(target, body, args=(), base=4, **directives):
    """A kernel `k` that starts with its buffers in four SGPRs from `base`.

    The workgroup's number is in s2, the work-item's in v0, and four times that in v1. RDNA's
    assembler takes the CDNA spellings too.
    """
    directives = {
        "user_sgpr_kernarg_segment_ptr": 1,
        "next_free_sgpr": 48,
        "float_denorm_mode_32": 3,
        **_registers(find_target(target)),
        **directives,
    }
    start = f"s_load_dwordx4 s[{base}:{base + 3}], s[0:1], 0\nv_lshlrev_b32 v1, 2, v0"
    body = f"{start}\ns_waitcnt lgkmcnt(0)\n{body}"
    return assemble(kernel_text(find_target(target).id, body, directives, 2, 54, args)).code()


def on_lanes(target, body, inputs=(), outputs=1, lanes=None, options=None, **directives):
    """Run one workgroup with `inputs` in v10 on, and return v50 on as [register, lane].

    The body needs no wait states.
    """
    wave_size = find_target(target).wave_size
    lanes = lanes or (len(inputs[0]) if len(inputs) else wave_size)
    source = np.array([np.asarray(row).astype(np.uint32) for row in inputs], np.uint32)
    result = np.zeros((outputs, lanes), np.uint32)
    restore = "s_mov_b64 exec, s[46:47]" if wave_size == 64 else "s_mov_b32 exec_lo, s46"
    lines = ["s_mov_b64 s[46:47], exec"]
    for row in range(len(inputs)):
        lines.append(f"s_mov_b32 s3, {4 * lanes * row}\nv_lshl_add_u32 v2, v0, 2, s3")
        lines.append(f"global_load_dword v{10 + row}, v2, s[4:5]")
    lines += ["s_waitcnt vmcnt(0)", body, "s_waitcnt 0", restore]
    for row in range(outputs):
        lines.append(f"s_mov_b32 s3, {4 * lanes * row}\nv_lshl_add_u32 v2, v0, 2, s3")
        lines.append(f"global_store_dword v2, v{50 + row}, s[6:7]")
    code = kernel(target, "\n".join(lines), **directives)
    run(code, "k", lanes, lanes, [source, result], **{"allow": ["hazard"], **(options or {})})
    return result


def bits(values, dtype=np.float32):
    array = np.asarray(values, dtype)
    return array.view(f"u{array.itemsize}")
