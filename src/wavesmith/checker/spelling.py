"""Waits as counts by counter name: read from an instruction, and written as assembly."""

from __future__ import annotations

from typing import Final

from wavesmith.checker.fault import NEEDLESS, Fault
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import NULL, Imm, Use
from wavesmith.isa import fields
from wavesmith.isa.counters import ACCEPTED
from wavesmith.isa.fields import Packing
from wavesmith.isa.target import Target

NO_WAITS: Final[dict[str, int]] = {}
ALU_COUNTERS: Final = fields.DEPCTR.limits

_LIMITS: Final = {
    name: {counter.name: counter.maximum for counter in table.counters} | ALU_COUNTERS
    for name, table in ACCEPTED.items()
}
_PACKINGS: Final = {
    "s_waitcnt_depctr": fields.DEPCTR,
    "s_wait_loadcnt_dscnt": fields.LOADCNT_DSCNT,
    "s_wait_storecnt_dscnt": fields.STORECNT_DSCNT,
}
_SINGLES: Final = [
    *[f"s_waitcnt_{name}cnt" for name in ("vm", "vs", "lgkm", "exp")],
    *[f"s_wait_{name}cnt" for name in ("load", "store", "sample", "bvh", "ds", "km", "exp")],
]
WAIT_OPCODES: Final = frozenset(["s_waitcnt", "s_wait_idle", *_PACKINGS, *_SINGLES])

# Other instructions make some waits through fields of their own.
_FIELDS: Final = {
    "wait_exp": "expcnt",
    "wait_vdst": "va_vdst",
    "wait_va_vdst": "va_vdst",
    "wait_vm_vsrc": "vm_vsrc",
}


def waits_for_everything(inst: Inst, target: Target) -> bool:
    """With split counters, s_waitcnt is s_wait_idle and ignores its operand (RDNA4 §16.5)."""
    base = inst.op.base
    return base == "s_wait_idle" or (base == "s_waitcnt" and target.has("split_counters"))


def waits_of(inst: Inst, target: Target) -> dict[str, int]:
    """The counters that the instruction waits for. A counter at its maximum is left out."""
    limits = _LIMITS[target.name]
    if waits_for_everything(inst, target):
        return dict.fromkeys(limits, 0)
    return {name: n for name, n in _counts(inst, target).items() if n < limits[name]}


def _counts(inst: Inst, target: Target) -> dict[str, int]:
    op = inst.op
    if op.base not in WAIT_OPCODES:
        counts = {_FIELDS[name]: inst.mods.get(name, 0) for name in op.modifiers if name in _FIELDS}
        if counts.get("vm_vsrc"):  # one bit, which is set for no wait
            del counts["vm_vsrc"]
        return counts
    register, count = inst.srcs[0], inst.srcs[-1]
    if not isinstance(count, Imm) or (isinstance(register, Use) and register.reg != NULL):
        return {}  # the count is not known until the code runs
    packing = packing_of(op.base, target)
    return packing.unpack(count.bits) if packing else {op.base.rpartition("_")[2]: count.bits}


def packing_of(opcode: str, target: Target) -> Packing | None:
    return fields.waitcnt(target) if opcode == "s_waitcnt" else _PACKINGS.get(opcode)


def spell_waits(waits: dict[str, int], target: Target) -> list[str]:
    """The fewest instructions that make these waits."""
    left = dict(waits)
    lines: list[str] = []
    if target.has("split_counters"):
        for name in ("loadcnt", "storecnt"):
            if name in left and "dscnt" in left:
                lines.append(f"s_wait_{name}_dscnt {left.pop(name) << 8 | left.pop('dscnt'):#x}")
        lines += [f"s_wait_{name} {n:#x}" for name, n in left.items() if name not in ALU_COUNTERS]
    else:
        named = [f"{name}({left[name]})" for name in fields.waitcnt(target).limits if name in left]
        lines += [f"s_waitcnt {' '.join(named)}"] if named else []
        lines += [f"s_waitcnt_vscnt null, {left['vscnt']:#x}"] if "vscnt" in left else []
    alu = [f"depctr_{name}({left[name]})" for name in ALU_COUNTERS if name in left]
    opcode = "s_wait_alu" if target.has("split_counters") else "s_waitcnt_depctr"
    return [*lines, f"{opcode} {' '.join(alu)}"] if alu else lines


def spell_nops(states: int) -> list[str]:
    return [f"s_nop {min(left, 16) - 1}" for left in range(states, 0, -16)]


def spell_mend(waits: dict[str, int], states: int, insert: str, target: Target) -> list[str]:
    """Each instruction is a wait state, so the others shorten the s_nop."""
    lines = spell_waits(waits, target) + ([insert] if insert else [])
    return lines + spell_nops(states - len(lines))


def mend_of(fault: Fault, target: Target) -> list[str]:
    return spell_mend(fault.waits, fault.states, fault.insert, target)


def sentence(fault: Fault, target: Target, where: str = "") -> str:
    """A fault in one line. `where` is the place of its cause."""
    text = f"{fault.inst.op.mnemonic} {fault.reason}"
    if fault.cause is not None:
        text += f" {fault.cause.op.mnemonic}" + (f" at {where}" if where else "")
    asides = [aside for aside in (fault.rule, fault.source) if aside]
    text += f" ({'; '.join(asides)})" if asides else ""
    mend = " and ".join([f"`{line}`" for line in mend_of(fault, target)])
    if fault.kind in NEEDLESS:
        return f"{text}; {mend} would do" if mend else f"{text}; it could go"
    return f"{text}; add {mend} before it" if mend else text
