"""Which target, and which code object version, a module is to be compiled for."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError, Unsupported
from wavesmith.isa.target import Target, find_target, settings_of_features, with_settings
from wavesmith.lower.attributes import node_numbers
from wavesmith.reader.syntax import Definition, Module

_ID_SETTINGS: Final = ("sramecc", "xnack")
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
    for kernel in kernels:  # one that names no xnack or sramecc runs under any
        signs = settings_of_features(kernel.attributes.get("target-features", ""))
        shared = {key: sign for key, sign in signs.items() if key in _ID_SETTINGS}
        for key, sign in shared.items():
            if key not in asked.lower() and key in name and key + sign not in name:
                raise InputError(f"the kernels disagree on {key}", kernel.line)
        name = with_settings(name, shared)
    targets = [_target_of(kernel, name) for kernel in kernels]
    for kernel, target in zip(kernels, targets, strict=True):
        if target.full_id != targets[0].full_id:
            first = f"@{kernels[0].name} for {targets[0].full_id}"
            problem = f"@{kernel.name} is for {target.full_id}, but {first}"
            raise Unsupported(f"{problem}; compile them apart", kernel.line)
    return targets[0]


def _processor_of(machine: str) -> str:
    """Newer triples name it: amdgpu9.42 is gfx942, and amdgpu11.00 is gfx1100."""
    version = machine.removeprefix("amdgpu")
    return "gfx" + version.replace(".", "") if "." in version else ""


def _target_of(kernel: Definition, id: str) -> Target:
    """The kernel's features fill in the settings that the id leaves open."""
    features = kernel.attributes.get("target-features", "")
    if "+tgsplit" in features.split(","):
        raise Unsupported("the feature tgsplit is not supported", kernel.line)
    signs = settings_of_features(features)
    target = find_target(id)
    # IR that was made for one wave size has that size folded into its arithmetic.
    if "wavefrontsize64" in signs:
        size = 64 if signs["wavefrontsize64"] == "+" else 32
        is_open = target.has("wave32") and "wavefrontsize64" not in id.lower()
        if size != target.wave_size and not is_open:
            problem = f"@{kernel.name} is for waves of {size} lanes"
            raise Unsupported(f"{problem}, which are not supported on {id}", kernel.line)
    return find_target(with_settings(id, signs)) if signs else target


def code_object_version(module: Module) -> int:
    for flag in module.node("!llvm.module.flags"):
        if '!"amdhsa_code_object_version"' in module.node(flag):
            version = (node_numbers(module, flag) or [0])[-1] // 100
            if version not in (5, 6):
                raise Unsupported(f"code object version {version} is not supported; 5 and 6 are")
            return version
    return _DEFAULT_VERSION
