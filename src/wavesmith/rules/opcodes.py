"""The opcodes that rules may name: their signatures, widths and targets."""

from __future__ import annotations

from functools import cache

from wavesmith.ir import generic as g
from wavesmith.ir.op import DOT, FIELD, SGPR, VGPR, Op
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import TARGET_NAMES, Target, find_target
from wavesmith.rules.model import REPLACE, IllTyped, Instruction

WIDTHS: tuple[int, ...] = (1, 16, 32, 64)
TUPLE, SPLIT = g.TUPLE.name, g.SPLIT.name
GENERIC = {op.name: op for op in g.OPS if g.SIGNATURES[op.index] or op in (g.TUPLE, g.SPLIT)}
_FLOATS = ("fadd", "fmul", "fma", "fmin", "fmax", "fcmp", "fneg", "fabs")
# What T can be in each opcode, where that is not 32 or 64.
_DOMAINS = {
    **dict.fromkeys(("and", "or", "xor"), (1, 32, 64)),
    **dict.fromkeys(_FLOATS, (16, 32, 64)),
    "select": WIDTHS,
}
_MODIFIERS = ("clamp", "op_sel", "op_sel_hi", "neg", "bitop3")
_MODIFIER_BITS = {"clamp": 1, "bitop3": 8}  # the others have one for each source
_HALVES = ("b16", "f16", "bf16")


def is_machine(opcode: str) -> bool:
    return opcode.startswith(("v_", "s_"))


def is_opcode(word: str) -> bool:
    return word in GENERIC or word == REPLACE or is_machine(word)


def domain(opcode: str) -> tuple[int, ...]:
    """The widths that the opcode's type variable can have."""
    return _DOMAINS.get(opcode, (32, 64))


@cache
def targets() -> tuple[Target, ...]:
    return tuple(find_target(name) for name in TARGET_NAMES)


def machine_op(name: str, target: Target) -> Op | None:
    table = opcodes(target)
    return table.get(name + "_e64") or table.get(name)


def has(target: Target, name: str) -> bool:
    """What the guard `has(name)` says."""
    return machine_op(name, target) is not None if is_machine(name) else name in target.features


def signature(inst: Instruction) -> str:
    if inst.opcode == REPLACE:
        return "T -> T"
    if inst.opcode == TUPLE:  # two dwords are a `pack`
        return f"32 32 32 32... -> {32 * len(inst.sources)}"
    if inst.opcode == SPLIT:
        return f"{32 * max(len(inst.results), 3)} -> 32 32 32 32..."
    if inst.opcode in GENERIC:
        return g.SIGNATURES[GENERIC[inst.opcode].index]
    return _machine_signature(inst)


def _machine_signature(inst: Instruction) -> str:
    line = inst.results[0].line
    found = [machine_op(inst.opcode, target) for target in targets() if is_machine(inst.opcode)]
    ops = [op for op in found if op is not None]
    if not ops:
        raise IllTyped(f"there is no opcode '{inst.opcode}'", line)
    for op in ops:
        if reason := _unusable(op, inst):
            raise IllTyped(f"a rule cannot make {inst.opcode}: {reason}", line)
    # A source is a whole dword if a modifier picks its half, or if any target takes it so.
    picked = 7 if "_mix" in inst.opcode else dict(inst.modifiers).get("op_sel", 0)
    sources = [
        max(32 * (picked >> index & 1), *(_width(slot.type, slot.size) for slot in column))
        for index, column in enumerate(zip(*(op.srcs for op in ops), strict=False))
    ]
    results = [_width(slot.type, slot.size) for slot in ops[0].defs[: len(inst.results)]]
    return f"{' '.join(map(str, sources))} -> {' '.join(map(str, results))}"


def _width(type: str, size: int) -> int:
    return 1 if type == "mask" else 16 if type in _HALVES else 32 * size


def _unusable(op: Op, inst: Instruction) -> str:
    if not op.defs or op.base.startswith("v_cmpx") or "exec" in op.base or op.base != inst.opcode:
        return "it does not just compute a value"
    if any(slot.accepts & FIELD or not slot.accepts & (SGPR | VGPR) for slot in op.defs + op.srcs):
        return "it has an operand that is not an ordinary register"
    for name, value in inst.modifiers:
        # Negations of floats are folded in after selection, which expects to find none.
        is_sign = name == "neg" and "_iu" not in op.base
        is_barred = is_sign or (name.startswith("op_sel") and op.flags & DOT)
        if name not in _MODIFIERS or name not in op.modifiers or is_barred:
            return f"it takes no modifier '{name}' here"
        if value >> _MODIFIER_BITS.get(name, len(op.srcs)):
            return f"{name}={value} is too large"
    return ""
