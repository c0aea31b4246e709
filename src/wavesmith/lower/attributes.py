"""What a kernel's attributes and metadata ask of the stages."""

from __future__ import annotations

from wavesmith.errors import InputError
from wavesmith.ir.kernel import KernelFunction
from wavesmith.isa.target import Target
from wavesmith.reader.syntax import Definition, Module
from wavesmith.reader.tokens import is_number


def read_attributes(module: Module, definition: Definition, target: Target) -> KernelFunction:
    kernel = KernelFunction(definition.name, definition.line)
    attributes = definition.attributes
    kernel.max_workgroup_size = (_numbers(definition, "amdgpu-flat-work-group-size") or [1024])[-1]
    shape = node_numbers(module, attributes.get("!reqd_work_group_size", ""))
    if len(shape) == 3:
        kernel.required_shape = shape
        kernel.max_workgroup_size = shape[0] * shape[1] * shape[2]
        kernel.metadata[".reqd_workgroup_size"] = shape
    hint = node_numbers(module, attributes.get("!work_group_size_hint", ""))
    if len(hint) == 3:
        kernel.metadata[".workgroup_size_hint"] = hint
    if not 0 < kernel.max_workgroup_size <= target.max_workgroup_size:
        limit = target.max_workgroup_size
        raise InputError(f"a workgroup has 1 to {limit} work-items", definition.line)

    waves = _numbers(definition, "amdgpu-waves-per-eu")
    kernel.min_waves = waves[0] if waves else 1
    kernel.max_waves = waves[1] if len(waves) > 1 else 0
    # Where AGPRs share the file, LLVM takes the number once for each kind.
    kernel.vgpr_cap = sum(_numbers(definition, "amdgpu-num-vgpr")) * (2 if target.agprs else 1)
    kernel.sgpr_cap = sum(_numbers(definition, "amdgpu-num-sgpr"))

    general, _, single = attributes.get("denormal_fpenv", "").partition("float:")
    general = attributes.get("denormal-fp-math", general)
    kernel.flushes_f16_f64 = _flushes(general)
    kernel.flushes_f32 = _flushes(attributes.get("denormal-fp-math-f32", single or general))

    if attributes.get("uniform-work-group-size", "false") != "false":
        kernel.metadata[".uniform_work_group_size"] = 1
    versions = module.node("!opencl.ocl.version")
    if versions:
        kernel.metadata[".language"] = "OpenCL C"
        kernel.metadata[".language_version"] = node_numbers(module, versions[0])
    return kernel


def node_numbers(module: Module, reference: str) -> list[int]:
    words = [item.split()[-1] for item in module.node(reference)]
    return [int(word) for word in words if is_number(word)]


def _numbers(definition: Definition, name: str) -> list[int]:
    text = definition.attributes.get(name, "")
    words = [word.strip() for word in text.split(",")] if text else []
    if not all(is_number(word) for word in words):
        raise InputError(f'"{name}" takes numbers, not "{text}"', definition.line)
    return [int(word) for word in words]


def _flushes(mode: str) -> bool:
    """A mode names what happens to results and then to sources. Flushing is never owed, so we
    flush only if both allow it."""
    words = mode.replace("|", " ").replace(",", " ").split()
    return bool(words) and all(word.replace("-", "") == "preservesign" for word in words)
