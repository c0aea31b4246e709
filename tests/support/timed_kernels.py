"""Small loops in assembly, for the tests of the timing simulation."""

import numpy as np
from support.assembly_kernel import kernel_text

import wavesmith

CDNA = ("gfx90a", "gfx942", "gfx950")
RDNA = ("gfx1100", "gfx1201", "gfx1100:wavefrontsize64+", "gfx1201:wavefrontsize64+")


def wave_size(target):
    return 32 if target in ("gfx1100", "gfx1201") else 64


def kernel(target, body, **directives):
    """A kernel `k` with a buffer in s[4:5], the work-item in v0, and 0 in v1 and s8."""
    name = target.partition(":")[0]
    by_family = (
        {"accum_offset": 32} if name in CDNA else {"wavefront_size32": int(":" not in target)}
    )
    directives = {
        "user_sgpr_kernarg_segment_ptr": 1,
        "next_free_sgpr": 16,
        "next_free_vgpr": 64,
        **by_family,
        **directives,
    }
    start = "s_load_dwordx2 s[4:5], s[0:1], 0\nv_mov_b32 v1, 0\ns_mov_b32 s8, 0\ns_waitcnt 0"
    return wavesmith.compile(kernel_text(name, f"{start}\n{body}", directives, 1, 22), target)


def timed(target, body, waves=1, groups=1, data=None, model="", **directives):
    """The timing of `groups` workgroups of `waves` waves."""
    size = waves * wave_size(target)
    data = np.zeros(1 << 16, np.uint32) if data is None else data
    code = kernel(target, body, **directives)
    options = {"timing": True, "strict": False, "model": model}
    return wavesmith.run(code, "k", size * groups, size, [data], **options).timing


def repeated(body, count):
    return f".rept {count}\n{body}\n.endr"


def cycles_each(target, body, count=16, setup="", **options):
    """What one more round of the body costs, after `count` rounds."""
    short, long = (
        timed(target, f"{setup}\n{repeated(body, rounds)}", **options).cycles
        for rounds in (count, 2 * count)
    )
    return (long - short) / count
