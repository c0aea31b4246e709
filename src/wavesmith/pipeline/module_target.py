"""Which target, and which code object version, a module is to be compiled for."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError, Unsupported
from wavesmith.isa.target import Target, find_target
from wavesmith.lower.attributes import node_numbers
from wavesmith.reader.syntax import Definition, Module

_COMPILED: Final = ("gfx942", "gfx1100")
_DEFAULT_VERSION: Final = 6


def choose_target(module: Module, kernels: list[Definition], asked: str) -> Target:
    machine, _, system = module.triple.partition("-")
    if machine and not (machine == "amdgcn" or machine.startswith("amdgpu")):
        raise Unsupported(f"the triple {module.triple} is not that of an AMD GPU")
    if "amdpal" in system or "mesa" in system:
        raise Unsupported(f"the triple {module.triple} is not supported; only amdhsa is")
    named = {kernel.attributes.get("target-cpu", "") for kernel in kernels} - {""}
    if len(named) > 1 and not asked:
        raise InputError(f"the kernels name several targets: {', '.join(sorted(named))}")
    name = asked or "".join(named) or _processor_of(machine)
    if not name:
        raise InputError("the input names no target; give one, such as --target gfx942")
    target = find_target(name)
    if target.name not in _COMPILED:
        raise Unsupported(f"IR compiles for {' and '.join(_COMPILED)}, not for {target.name}")
    for kernel in kernels:
        _check_kernel(kernel, target)
    return target


def _processor_of(machine: str) -> str:
    """Newer triples name it: amdgpu9.42 is gfx942, and amdgpu11.00 is gfx1100."""
    version = machine.removeprefix("amdgpu")
    return "gfx" + version.replace(".", "") if "." in version else ""


def _check_kernel(kernel: Definition, target: Target) -> None:
    """IR that was made for one wave size has that size folded into its arithmetic."""
    features = kernel.attributes.get("target-features", "").split(",")
    for size in (32, 64):
        if f"+wavefrontsize{size}" in features and size != target.wave_size:
            problem = f"@{kernel.name} is for waves of {size} lanes"
            raise Unsupported(f"{problem}, which are not supported on {target.name}", kernel.line)
    if "+tgsplit" in features:
        raise Unsupported("the feature tgsplit is not supported", kernel.line)


def code_object_version(module: Module) -> int:
    for flag in module.node("!llvm.module.flags"):
        if '!"amdhsa_code_object_version"' in module.node(flag):
            version = (node_numbers(module, flag) or [0])[-1] // 100
            if version not in (5, 6):
                raise Unsupported(f"code object version {version} is not supported; 5 and 6 are")
            return version
    return _DEFAULT_VERSION
