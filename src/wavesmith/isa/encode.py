"""Instructions to bytes.

Requires: physical registers.
Ensures:  an operand or modifier that does not fit raises InputError; nothing is cut to size.
          A Label or Symbol is written as 0 for the code object writer to fill in: a branch's in
          the low 16 bits, any other in the literal, which is the last dword.

Rules that the bits could express but hardware does not allow are in `isa.validate`.
"""

from __future__ import annotations

from struct import pack
from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir.core import Inst, Label
from wavesmith.ir.op import AGPR, INLINE, LABEL, LITERAL, SGPR, VGPR
from wavesmith.ir.operands import A0, NULL, REGISTERS, V0, VCC, Imm, Source, Symbol, Use
from wavesmith.isa.constants import LITERAL_CODE, Literal, source_constants
from wavesmith.isa.layout import (
    CONSTANT,
    DUAL_Y,
    EXPORTED,
    IMMEDIATE,
    IMPLIED,
    LOW_128,
    PLAIN,
    SDWA_MASK,
    SDWA_SOURCE,
    MachineOp,
    Operand,
    machine,
)
from wavesmith.isa.registers import SIZELESS, register_name, scalar_exists, swap_scalar_code
from wavesmith.isa.sizes import IMPOSSIBLE, UNKNOWN, varying_size
from wavesmith.isa.target import Target

_FORMATS: Final = ["", "<I", "<2I", "<3I", "<4I"]
_NO_LITERAL: Final = -1
_RELOCATED: Final = 1 << 32  # a literal that equals no other


def encode(inst: Inst, target: Target) -> bytes:
    words = encode_words(inst, target)
    return pack(_FORMATS[len(words)], *words)


def encode_words(inst: Inst, target: Target) -> list[int]:
    op = machine(inst.op)
    layout = op.layout
    if len(inst.defs) != len(layout.defs) or len(inst.srcs) != len(layout.srcs):
        raise _misfit(inst, f"takes {len(op.defs)} destinations and {len(op.srcs)} sources")
    words = op.words.copy()
    if inst.mods:
        _put_modifiers(words, inst, op)
    has_agprs = False
    for index, dest in enumerate(inst.defs):
        _put_register(words, inst, layout.defs[index], dest.reg, dest.size, target)
        has_agprs = has_agprs or dest.reg >= A0
    literal = _NO_LITERAL
    for index, src in enumerate(inst.srcs):
        operand = layout.srcs[index]
        if operand.tied >= 0:
            _check_tie(inst, op, operand, src)
        if isinstance(src, Use):
            _put_register(words, inst, operand, src.reg, src.size, target)
            has_agprs = has_agprs or src.reg >= A0
            continue
        needed = _put_constant(words, inst, operand, index, src)
        if needed != _NO_LITERAL:
            if literal != _NO_LITERAL and (needed != literal or needed == _RELOCATED):
                raise _misfit(inst, "has room for only one literal")
            literal = needed
    if has_agprs:
        _put_agpr_bits(words, inst, op)
    if literal != _NO_LITERAL:
        words.append(literal & 0xFFFFFFFF)
    return words


def size_bytes(inst: Inst) -> int:
    """The length of its encoding. The registers need not be assigned yet."""
    op = machine(inst.op)
    for index, src in enumerate(inst.srcs):
        if needs_literal(op.layout.srcs[index], index, src, inst.mods):
            return 4 * len(op.words) + 4
    return 4 * len(op.words)


def needs_literal(operand: Operand, index: int, src: Source, mods: dict[str, int]) -> bool:
    """Whether source `index` takes the dword after the instruction."""
    if operand.codec == CONSTANT:
        return True
    if operand.codec == IMMEDIATE:
        return False
    if isinstance(src, Imm) and not isinstance(src, Literal):
        return src.bits not in source_constants(operand, index, mods).codes
    return isinstance(src, (Literal, Symbol))


def _misfit(inst: Inst, problem: str) -> InputError:
    return InputError(f"{inst.op.mnemonic} {problem}", inst.line)


def _put_modifiers(words: list[int], inst: Inst, op: MachineOp) -> None:
    for name, value in inst.mods.items():
        modifier = op.layout.modifiers.get(name)
        if modifier is None:
            if value:
                raise _misfit(inst, f"has no {name} modifier")
            continue
        if not modifier.low <= value <= modifier.high:
            raise _misfit(inst, f"takes {name} from {modifier.low} to {modifier.high}, not {value}")
        if value > 0 and value & ~modifier.allowed:
            raise _misfit(inst, f"cannot have {name} {value:#b}")
        modifier.field.flip(words, (value + modifier.bias) ^ (modifier.default + modifier.bias))


def _check_tie(inst: Inst, op: MachineOp, operand: Operand, src: Source) -> None:
    if not isinstance(src, Use) or src.reg != inst.defs[operand.tied].reg:
        raise _misfit(inst, f"needs {operand.name} in the same register as its destination")
    if operand.half and operand.codec == IMPLIED:
        op_sel = inst.mods.get("op_sel", 0)
        dest_half = op.layout.defs[operand.tied].half
        if bool(op_sel & operand.half) != bool(op_sel & dest_half):
            raise _misfit(inst, f"needs {operand.name} in the same half as its destination")


def _put_register(
    words: list[int], inst: Inst, operand: Operand, reg: int, size: int, target: Target
) -> None:
    if size != operand.size or operand.varies:
        _check_size(inst, operand, reg, size, target)
    if reg >= A0:
        fits = bool(operand.accepts & AGPR) and reg + size <= REGISTERS
        code = reg - A0 + V0
    elif reg >= V0:
        fits = bool(operand.accepts & VGPR) and reg + size <= A0
        code = reg
    else:
        fits = bool(operand.accepts & SGPR) and scalar_exists(reg, size, target)
        code = swap_scalar_code(reg, target)
    if fits and operand.codec != PLAIN:
        code = _recode(inst, operand, reg, code)
    # A field that takes only vector registers has no bit 8 to say so.
    if not fits or code & ~(operand.field.covered | V0):
        raise _misfit(inst, f"cannot take {register_name(reg, size, target)} as {operand.name}")
    operand.field.flip(words, code)


def _check_size(inst: Inst, operand: Operand, reg: int, size: int, target: Target) -> None:
    wanted = operand.size
    if operand.varies:
        wanted = varying_size(machine(inst.op), operand, inst.mods, target)
    if wanted == IMPOSSIBLE:
        raise _misfit(inst, f"has modifiers that do not go with its {operand.name}")
    if (
        size != wanted
        and wanted != UNKNOWN
        and not (reg in SIZELESS and (size == 1 or reg == NULL))
    ):
        name = register_name(reg, size, target)
        raise _misfit(inst, f"needs {32 * wanted} bits as {operand.name}, not {name}")


def _recode(inst: Inst, operand: Operand, reg: int, code: int) -> int:
    """The field's value where it is not the plain operand code; -1 if there is none."""
    codec = operand.codec
    if codec == IMPLIED:
        return 0 if operand.fixed < 0 or reg == operand.fixed else -1
    if codec == LOW_128 and reg >= V0:
        if code & 128:
            return -1
        return code | 128 if inst.mods.get("op_sel", 0) & operand.half else code
    if codec == LOW_128:
        return -1 if inst.mods.get("op_sel", 0) & operand.half else code
    if codec == SDWA_SOURCE:
        return code ^ V0
    if codec == SDWA_MASK:
        return 0 if reg == VCC else code | 128 if code < 128 else -1
    if codec == DUAL_Y:
        return code & ~1 if (reg ^ inst.defs[0].reg) & 1 else -1
    return code


def _put_constant(words: list[int], inst: Inst, operand: Operand, index: int, src: Source) -> int:
    """Write a source that is not a register, and return the literal that it needs."""
    codec = operand.codec
    if isinstance(src, (Label, Symbol)) and operand.accepts & LABEL:
        return _NO_LITERAL
    if isinstance(src, Symbol):
        code, literal = LITERAL_CODE, _RELOCATED
    elif not isinstance(src, Imm):
        raise _misfit(inst, f"cannot take a {type(src).__name__} as {operand.name}")
    elif codec == IMMEDIATE or codec == EXPORTED:
        if src.bits & ~(operand.field.covered if codec == IMMEDIATE else 0):
            raise _misfit(inst, f"cannot take {src.bits:#x} as {operand.name}")
        operand.field.flip(words, src.bits)
        return _NO_LITERAL
    else:
        constants = source_constants(operand, index, inst.mods)
        code, literal = constants.codes.get(src.bits, LITERAL_CODE), _NO_LITERAL
        if code == LITERAL_CODE or codec == CONSTANT or isinstance(src, Literal):
            code, literal = LITERAL_CODE, constants.to_literal(src.bits)
            if literal < 0:
                raise _misfit(inst, f"cannot make {src.bits:#x} from a 32-bit literal")
    if codec != CONSTANT and not operand.accepts & (LITERAL if code == LITERAL_CODE else INLINE):
        kind = "literal" if operand.accepts & INLINE else "constant"
        raise _misfit(inst, f"cannot take a {kind} as {operand.name}")
    if codec == LOW_128 and inst.mods.get("op_sel", 0) & operand.half:
        raise _misfit(inst, f"cannot take the high half of a constant as {operand.name}")
    operand.field.flip(words, code | V0 if codec == SDWA_SOURCE else code)
    return literal


def _put_agpr_bits(words: list[int], inst: Inst, op: MachineOp) -> None:
    chosen: dict[int, bool] = {}
    placed = [(op.layout.defs[index], dest.reg) for index, dest in enumerate(inst.defs)]
    for index, src in enumerate(inst.srcs):
        if isinstance(src, Use):
            placed.append((op.layout.srcs[index], src.reg))
    for operand, reg in placed:
        bit = operand.agpr_bit
        if bit < 0:
            continue
        if chosen.setdefault(bit, reg >= A0) != (reg >= A0):
            raise _misfit(inst, f"needs {operand.name} in the same file as its other data")
        if reg >= A0:
            words[bit >> 5] |= 1 << (bit & 31)
