"""Inline assembly becomes one instruction whose slots are its constraints.

The text is read only after registers are assigned; see `finish.inline_assembly`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir import generic as g
from wavesmith.ir.kernel import AssemblyOp
from wavesmith.ir.op import AGPR, EARLY_CLOBBER, EFFECTS, FIELD, LOADS, SGPR, STORES, VGPR, Slot
from wavesmith.ir.operands import A0, V0, VCC, Source
from wavesmith.lower.bits import from_dwords, sign_extend, to_dwords
from wavesmith.lower.context import Context
from wavesmith.reader import types
from wavesmith.reader.syntax import Statement, Value
from wavesmith.reader.tokens import is_number
from wavesmith.reader.types import Type

_FILES: Final = {"s": (SGPR, 0), "r": (SGPR, 0), "v": (VGPR, V0), "a": (AGPR, A0)}
_CONSTANTS: Final = ("i", "n", "I", "J", "A", "B", "C")
# We keep nothing in these from one instruction to the next but one.
_FREE_TO_CLOBBER: Final = ("scc", "m0", "cc", "dirflag", "fpsr", "flags")


def lower_inline_assembly(c: Context, s: Statement) -> list[Source]:
    b = c.b
    constraints = [word.strip() for word in s.words["constraints"].split(",") if word.strip()]
    outputs = [word[1:] for word in constraints if word[0] == "="]
    inputs = [word for word in constraints if word[0] not in "=~"]
    output_types = s.type.fields if s.type.kind == types.STRUCT else [s.type] * (s.type.parts > 0)
    if len(outputs) != len(output_types) or len(inputs) != len(s.operands):
        raise InputError("the constraints do not match the assembly's operands", s.line)
    op = AssemblyOp(s.detail, EFFECTS | LOADS | STORES if "sideeffect" in s.words else 0)
    op.outputs = len(outputs)
    for word, type in zip(outputs, output_types, strict=True):
        op.flags |= EARLY_CLOBBER if word.startswith("&") else 0
        op.defs.append(_slot(c, word.lstrip("&"), type))
    srcs = [_input(c, op, word, value) for word, value in zip(inputs, s.operands, strict=True)]
    for word in constraints:
        if word[0] == "~":
            _add_clobber(c, op, word[1:].lower())
    inst = b.emit_machine(op, srcs, flags=g.CROSS_LANE | g.PER_LANE)
    parts: list[Source] = []
    for result, type in zip(inst.results, output_types, strict=False):
        parts += [result] if result.width == 1 else from_dwords(b, b.split(result), type)
    return parts


def save_registers(c: Context) -> list[tuple[int, Source]]:
    """Before an inlined call. Assembly may leave a value in a register that callees must keep."""
    saved: list[tuple[int, Source]] = []
    for reg in c.frame.clobbered:
        if _is_callee_saved(reg):
            op = AssemblyOp("", EFFECTS)
            op.defs = [_whole_register(reg)]
            saved.append((reg, c.b.emit_machine(op, [], flags=g.PER_LANE).results[0]))
    return saved


def restore_registers(c: Context, saved: list[tuple[int, Source]]) -> None:
    for reg, value in saved:
        op = AssemblyOp("", EFFECTS)
        op.srcs = [_whole_register(reg)]
        c.b.emit_machine(op, [value])


def _is_callee_saved(reg: int) -> bool:
    """In LLVM's calling convention, every other run of eight."""
    if reg >= V0:
        return reg >= A0 + 32 or (V0 + 40 <= reg < A0 and reg // 8 % 2 == 1)
    return 30 <= reg < 40 or (48 <= reg < VCC and reg // 8 % 2 == 0)


def _whole_register(reg: int) -> Slot:
    slot = Slot("pinned", 1, AGPR if reg >= A0 else VGPR if reg >= V0 else SGPR, "")
    slot.fixed = reg
    return slot


def _input(c: Context, op: AssemblyOp, word: str, value: Value) -> Source:
    b = c.b
    if word in _CONSTANTS:
        c.number(value)
        op.srcs.append(Slot("constant", 1, FIELD, ""))
        return sign_extend(b, c.one(value), value.type.bits)
    if is_number(word) and int(word) < op.outputs:
        output = op.defs[int(word)]
        slot = Slot("tied", output.size, output.accepts, output.type)
        slot.tied = int(word)
        slot.fixed = output.fixed
        if slot.type != "mask" and slot.size != (value.type.bits + 31) // 32:
            raise InputError(f"the input tied to ${word} has another size", b.line)
    else:
        slot = _slot(c, word, value.type)
    op.srcs.append(slot)
    return c.one(value) if slot.type == "mask" else b.join(to_dwords(b, c.get(value), value.type))


def _slot(c: Context, word: str, type: Type) -> Slot:
    if not type.bits:
        raise c.refuse(f"an assembly operand of type {type.name}")
    slot = _pinned(c, word.lower()) if word.startswith("{") else None
    if slot is None:
        if (
            word[:1] not in _FILES
            or not word.isalpha()
            or (word[0] == "a" and not c.b.has("agprs"))
        ):
            raise c.refuse(f"the assembly constraint '{word}'")
        slot = Slot("operand", 0, _FILES[word[0]][0], "")
    size = (type.bits + 31) // 32
    if type.bits == 1 and slot.accepts == SGPR:
        size, slot.type = c.b.target.mask_size, "mask"
    if slot.size not in (0, size):
        raise InputError(f"{word} cannot hold a {type.name}", c.b.line)
    slot.size = size
    return slot


def _pinned(c: Context, word: str) -> Slot:
    """The registers of `{v3}`, `{s[4:5]}` or `{vcc}`."""
    target = c.b.target
    name = word.strip("{}").replace("gpr", "")
    if name in ("vcc", "vcc_lo"):
        slot = Slot("pinned", target.mask_size if name == "vcc" else 1, SGPR, "")
        slot.fixed = VCC
        return slot
    numbers = name[1:].strip("[]").split(":")
    if name[:1] not in ("s", "v", "a") or not all(is_number(n) for n in numbers):
        raise c.refuse(f"the assembly constraint '{word}'")
    accepts, base = _FILES[name[0]]
    first, last = int(numbers[0]), int(numbers[-1])
    count = target.sgprs if accepts == SGPR else target.vgprs if accepts == VGPR else target.agprs
    if not first <= last < count:
        raise InputError(f"{target.name} has no register {name}", c.b.line)
    slot = Slot("pinned", last - first + 1, accepts, "")
    slot.fixed = base + first
    return slot


def _add_clobber(c: Context, op: AssemblyOp, word: str) -> None:
    """A clobbered register is a result that nothing reads."""
    if word == "{memory}":
        op.flags |= EFFECTS | LOADS | STORES
    elif word.strip("{}") not in _FREE_TO_CLOBBER:
        slot = _pinned(c, word)
        for reg in range(slot.fixed, slot.fixed + slot.size):
            if reg not in c.frame.clobbered:
                c.frame.clobbered.append(reg)
        if not any(other.fixed == slot.fixed for other in op.defs):
            op.defs.append(slot)
            op.flags |= EARLY_CLOBBER
