"""Check a finished code object against the hardware's rules that no emulator would notice.

These are the rules about a kernel as a whole: what it uses against what its descriptor grants,
how it is set up, and where it lies. Those about one instruction come from `isa.validate`.
"""

from __future__ import annotations

from collections.abc import Iterator

from wavesmith.codeobject import descriptor
from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.codeobject.reader import CodeObject
from wavesmith.codeobject.routines import Routine
from wavesmith.errors import InputError
from wavesmith.ir.core import Inst
from wavesmith.ir.op import BRANCH, SCRATCH, SMEM
from wavesmith.ir.operands import A0, FLAT_SCRATCH, REGISTERS, V0, VCC, Def, Use
from wavesmith.isa.encode import size_bytes
from wavesmith.isa.validate import validate

_SYSTEM_SGPRS = [f"system_sgpr_workgroup_{name}" for name in ("id_x", "id_y", "id_z", "info")]
_WAVE_OFFSET = "system_sgpr_private_segment_wavefront_offset"
_INITIALIZED_SGPRS = 16  # the least that gfx1100 starts correctly in wave32
# Metadata that repeats a field of the descriptor.
_REPEATED = {
    ".group_segment_fixed_size": "group_segment_fixed_size",
    ".private_segment_fixed_size": "private_segment_fixed_size",
    ".uses_dynamic_stack": "uses_dynamic_stack",
}


def validate_object(code: CodeObject) -> list[str]:
    """One message for each broken rule, starting with the kernel's or function's name."""
    faults = [
        _at(routine, inst.offset_bytes, fault)
        for routine in code.routines.values()
        for inst in routine.insts()
        for fault in validate(inst, routine.target)
    ]
    return faults + validate_kernels(code)


def validate_kernels(code: CodeObject) -> list[str]:
    """The same without the rules about one instruction, some of which are stricter than llc."""
    faults: list[str] = []
    for routine in code.routines.values():
        faults += [_at(routine, offset, fault) for offset, fault in _code_faults(routine)]
    for name, kernel in code.kernels.items():
        usage = _Usage(code.routines[name])
        for rules in (_registers, _metadata, _launch, _scratch, _preload):
            faults += [f"{name}: {fault}" for fault in rules(kernel, usage)]
    return faults + list(_end_padding(code))


class _Usage:
    """What a kernel and everything that it calls touch."""

    def __init__(self, routine: Routine) -> None:
        self.routine = routine
        self.insts: list[Inst] = []
        found, work = {routine}, [routine]
        while work:
            current = work.pop()
            self.insts += current.insts()
            work += [callee for callee in set(current.calls.values()) if callee not in found]
            found.update(work)
        self.read = _registers_of([use for inst in self.insts for use in inst.reads()])
        self.written = _registers_of([write for inst in self.insts for write in inst.writes()])
        self.touched = self.read | self.written
        self.sgprs = self._count(0, routine.target.sgprs)
        self.vgprs = self._count(V0, A0)
        self.agprs = self._count(A0, REGISTERS)

    def _count(self, first: int, end: int) -> int:
        return max((reg + 1 - first for reg in self.touched if first <= reg < end), default=0)


def _registers_of(operands: list[Use] | list[Def]) -> set[int]:
    ranges = {(operand.reg, operand.size) for operand in operands}
    return {reg for first, size in ranges for reg in range(first, first + size)}


def _at(routine: Routine, offset_bytes: int, fault: str) -> str:
    return f"{routine.name}{routine.section.address + offset_bytes - routine.address:+#x}: {fault}"


def _code_faults(routine: Routine) -> Iterator[tuple[int, str]]:
    yield from routine.gaps
    for block in routine.code.blocks:
        if routine.target.has("getpc_zero_extends"):
            yield from _unextended_pcs(block.insts)
        last = block.insts[-1] if block.insts else None
        if last and not block.succs and not last.op.flags & BRANCH and not routine.gaps:
            yield last.offset_bytes, "the code runs on past its end"


def _unextended_pcs(insts: list[Inst]) -> Iterator[tuple[int, str]]:
    high_halves: set[int] = set()
    for inst in insts:
        if high_halves:
            if inst.op.base != "s_sext_i32_i16" and high_halves & _registers_of(inst.reads()):
                yield inst.offset_bytes, "the high half from s_getpc_b64 needs s_sext_i32_i16"
            high_halves -= _registers_of(inst.writes())
        if inst.op.base == "s_getpc_b64":
            high_halves.add(inst.defs[0].reg + 1)


def _registers(kernel: KernelInfo, usage: _Usage) -> Iterator[str]:
    fields, target = kernel.descriptor, kernel.target
    try:
        descriptor.complete_directives(fields, target)
    except InputError as error:
        yield error.message
    allocated = fields["next_free_vgpr"]
    granted = min(fields.get("accum_offset", allocated), allocated)
    if usage.vgprs > granted:
        yield f"uses {usage.vgprs} VGPRs, but the descriptor grants {granted}"
    if usage.agprs > allocated - granted:
        yield f"uses {usage.agprs} AGPRs, but the descriptor grants {allocated - granted}"
    if target.has("cdna"):
        extra = target.extra_sgprs(VCC in usage.touched, FLAT_SCRATCH in usage.written)
        needed = max(usage.sgprs + extra, _initialized_sgprs(kernel) + fields.get(_WAVE_OFFSET, 0))
        granted = descriptor.allocated_sgprs(kernel.descriptor_bytes, target)
        if needed > granted:
            yield f"needs {needed} SGPRs in all, but the descriptor grants {granted}"
    if target.waves_by_vgprs(allocated) < target.min_waves(kernel.max_group_size):
        yield f"a workgroup of {kernel.max_group_size} does not fit with {allocated} VGPRs a wave"


def _metadata(kernel: KernelInfo, usage: _Usage) -> Iterator[str]:
    stated, fields = kernel.metadata, kernel.descriptor
    if not stated:
        yield "has no metadata, so a runtime cannot find it"
        return
    expected = {key: fields[name] for key, name in _REPEATED.items()}
    expected[".wavefront_size"] = kernel.wave_size
    if fields["kernarg_size"]:  # 0 means that the descriptor does not say
        expected[".kernarg_segment_size"] = fields["kernarg_size"]
    for key, value in expected.items():
        if stated.get(key, value) != value:
            yield f"the metadata's {key} is {stated[key]}, but the descriptor says {value}"
    counts = {
        ".vgpr_count": kernel.target.total_vgprs(usage.vgprs, usage.agprs),
        ".agpr_count": usage.agprs,
        ".sgpr_count": usage.sgprs,
    }
    for key, used in counts.items():
        if stated.get(key, used) < used:
            yield f"the metadata's {key} is {stated[key]}, but the code uses {used}"
    if any(arg[".offset"] + arg[".size"] > kernel.kernarg_bytes for arg in kernel.args):
        yield "an argument lies beyond .kernarg_segment_size"


def _initialized_sgprs(kernel: KernelInfo) -> int:
    fields = kernel.descriptor
    return fields["user_sgpr_count"] + sum(fields[name] for name in _SYSTEM_SGPRS)


def _launch(kernel: KernelInfo, usage: _Usage) -> Iterator[str]:
    target = kernel.target
    if kernel.entry_address % target.kernel_align_bytes:
        yield f"its code is not aligned to {target.kernel_align_bytes} bytes"
    if kernel.descriptor_address % descriptor.DESCRIPTOR_BYTES:
        yield f"its descriptor is not aligned to {descriptor.DESCRIPTOR_BYTES} bytes"
    if kernel.descriptor["user_sgpr_count"] > target.max_user_sgprs:
        yield f"has more than {target.max_user_sgprs} user SGPRs"
    if target.has("user_sgpr_init16_bug") and kernel.wave_size == 32:
        if _initialized_sgprs(kernel) < _INITIALIZED_SGPRS:
            yield f"must enable {_INITIALIZED_SGPRS} user and system SGPRs on {target.name}"
    if kernel.lds_bytes > target.lds_bytes:
        yield f"takes {kernel.lds_bytes} bytes of LDS, and {target.name} has {target.lds_bytes}"
    if kernel.scratch_bytes > target.max_scratch_bytes:
        yield f"takes more than {target.max_scratch_bytes} bytes of scratch a lane"


def _scratch(kernel: KernelInfo, usage: _Usage) -> Iterator[str]:
    fields = kernel.descriptor
    reserved = kernel.scratch_bytes or fields["uses_dynamic_stack"]
    accessed = any(inst.op.flags & SCRATCH for inst in usage.insts)
    if accessed and not reserved:
        yield "has scratch instructions, but its private segment has size 0"
    if not reserved:
        return
    if not fields.get("enable_private_segment", fields.get(_WAVE_OFFSET)):
        yield "has a private segment, but the descriptor does not enable it"
    elif not kernel.target.has("architected_flat_scratch"):
        if _initialized_sgprs(kernel) not in usage.read:
            yield "never adds the wave's offset to its scratch address"
        if accessed and not (
            fields["user_sgpr_flat_scratch_init"] and FLAT_SCRATCH in usage.written
        ):
            yield "has scratch instructions, but does not set up FLAT_SCRATCH"


def _preload(kernel: KernelInfo, usage: _Usage) -> Iterator[str]:
    """Older firmware preloads nothing and skips nothing, so the skipped code must do the loads."""
    count = kernel.descriptor.get("user_sgpr_kernarg_preload_length", 0)
    if not count:
        return
    skip_bytes = kernel.target.kernarg_preload_skip_bytes
    entry = kernel.entry_address - usage.routine.section.address + skip_bytes
    skipped = [inst for inst in usage.routine.insts() if inst.offset_bytes < entry]
    loaded = _registers_of([d for inst in skipped if inst.op.flags & SMEM for d in inst.defs])
    end = descriptor.enabled_user_sgprs(kernel.descriptor)
    if not loaded.issuperset(range(end - count, end)):
        yield f"its first {skip_bytes} bytes do not load s[{end - count}:{end - 1}]"
    blocks = usage.routine.code.blocks
    if not any(b.insts and b.insts[0].offset_bytes == entry and b.preds for b in blocks):
        yield f"its first {skip_bytes} bytes do not lead to the code after them"


def _end_padding(code: CodeObject) -> Iterator[str]:
    target = code.target
    padding = target.end_padding_word.to_bytes(4, "little") * (target.end_padding_bytes // 4)
    for section in code.sections:
        insts = [i for r in code.routines.values() if r.section is section for i in r.insts()]
        if insts:
            last = max(insts, key=lambda inst: inst.offset_bytes)
            tail = section.data[last.offset_bytes + size_bytes(last) :]
            if not tail.endswith(padding) or section.size_bytes % target.end_align_bytes:
                yield f"{section.name} does not end in {len(padding)} aligned bytes of padding"
