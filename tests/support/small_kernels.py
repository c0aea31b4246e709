"""Wrap a few lines of IR in a kernel, and run it with one dword for each work-item."""

import math

import numpy as np

import wavesmith

TARGETS = ("gfx942", "gfx1100")
WAVE_SIZES = {"gfx942": 64, "gfx1100": 32}


def kernel(body: str, shape: tuple[int, int, int] | None = None, whole_groups: bool = True) -> str:
    """The body has %in, %n, the id %t and its place %p in the output, and starts in `entry`."""
    attributes = f'"uniform-work-group-size"="{str(whole_groups).lower()}"'
    metadata = "!0 = !{{i32 {}, i32 {}, i32 {}}}".format(*shape) if shape else ""
    return f"""target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) \
{attributes} {"!reqd_work_group_size !0" if shape else ""} {{
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %t
{body}
}}
{metadata}
"""


def run(text: str, target: str, group=(100,), data=(0,), n: int = 0, grid=None, max_steps=100_000):
    """The code, validated, and its output."""
    code = wavesmith.compile(text, target, validate=True)
    out = np.zeros(math.prod(group), np.uint32)
    arguments = [out, np.array(data, np.uint32), np.int32(n)]
    wavesmith.run(code, "k", grid or group, group, arguments, max_steps=max_steps)
    return code, out.tolist()
