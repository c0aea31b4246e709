"""Shorthand for tests that compile a few lines of IR and run them."""

import numpy as np

import wavesmith

TARGETS = ["gfx942", "gfx1100"]


def kernel(body, *, params="", attributes="", top=""):
    """A kernel `k(in, out, ...)` in which %t is the work-item's id."""
    return f"""target triple = "amdgcn-amd-amdhsa"
{top}
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out{params}) {attributes} {{
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
{body}
  ret void
}}
"""


def mapping(body, source="i32", result=None, **options):
    """A kernel that makes each lane's %r, of type `result`, from its %x and %y."""
    result = result or source
    return kernel(
        f"""
  %px = getelementptr {source}, ptr addrspace(1) %in, i32 %t
  %x = load {source}, ptr addrspace(1) %px
  %py = getelementptr {source}, ptr addrspace(1) %px, i32 64
  %y = load {source}, ptr addrspace(1) %py
{body}
  %pr = getelementptr {result}, ptr addrspace(1) %out, i32 %t
  store {result} %r, ptr addrspace(1) %pr""",
        **options,
    )


def build(text, target, **options):
    return wavesmith.compile(text, target, validate=True, **options)


def launch(code, *args, size=64, **options):
    wavesmith.run(code, "k", grid=(size,), group=(size,), args=list(args), **options)


def apply(text, target, x, y=None, dtype=None, **options):
    """Run a `mapping` on 64 values of x and of y."""
    x = np.resize(x, 64)
    inputs = np.concatenate([x, x if y is None else np.resize(y, 64).astype(x.dtype)])
    out = np.zeros(64, dtype or x.dtype)
    launch(build(text, target), inputs, out, **options)
    return out


def instructions(code):
    """The text of each instruction."""
    lines = code.assembly.partition(".section")[0].splitlines()
    return [line.strip() for line in lines if line[:1] == "\t" and line[1:2].isalpha()]


def count(code, prefix):
    return sum(line.startswith(prefix) for line in instructions(code))


def loop_body(code):
    """The lines from where the last branch leads back to, up to that branch."""
    lines = [line.strip() for line in code.assembly.partition(".section")[0].splitlines()]
    end = max(i for i, line in enumerate(lines) if line.startswith(("s_cbranch", "s_branch")))
    return lines[lines.index(lines[end].split()[-1] + ":", 0, end) : end]
